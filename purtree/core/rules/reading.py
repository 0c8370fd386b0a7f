"""The lines of exact text that say how a column's cells are read."""

import json
import re
from collections.abc import Mapping

from purtree.core.rules.records import RuleList

BARE_NAME = r"\w(?:[\w .-]*\w)?"


def json_word(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in text)


def settings_text(settings: Mapping[str, object]) -> str:
    """Settings by the names of the reader's options.

    >>> settings_text({"missing_values": ("-999",), "recode": (("m", "male"),)})
    'missing_values=["-999"], recode={"m": "male"}'
    """

    def spelled(value: object) -> str:
        are_pairs = isinstance(value, tuple | list) and not isinstance(value[0], str)
        return json_word(dict(value) if are_pairs else value)  # type: ignore[call-overload]

    return ", ".join(f"{key}={spelled(value)}" for key, value in settings.items())


def reading_lines(rules: RuleList, say: Mapping[str, str]) -> list[str]:
    return [
        f"{say['read']} {name if re.fullmatch(BARE_NAME, name) else json_word(name)}: "
        f"{settings_text(settings)}"
        for name, settings in rules.readings.items()
    ]
