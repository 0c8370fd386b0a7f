"""The lines of a text that say how cells are read, as in: READ income: missing_values=["-999"]"""

import difflib
import json
import re
from typing import Any

from attrs import evolve

from purtree.base.checks import find_name, suggest
from purtree.base.errors import ModelError, PurtreeError, warn
from purtree.base.languages import KEYWORDS
from purtree.core.data.notation import Notation
from purtree.core.data.schema import Schema
from purtree.core.rules.reading import BARE_NAME
from purtree.formats.store.converting import structured
from purtree.formats.store.shapes import checked_notation
from purtree.formats.typed.scanner import Place

READ_LINE = re.compile(rf'\s*(?:{KEYWORDS.read}) +({BARE_NAME}|"(?:[^"\\]|\\.)*") *:')
_KEY = re.compile(r",? *(\w+) *= *")
_END = re.compile(r"\s*(?:\s# .*)?")
_EXAMPLE = 'as in READ income: missing_values=["-999"], decimal=","'


def _settings(line: str, at: int, number: int) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    while not (settings and _END.fullmatch(line, at)):
        key = _KEY.match(line, at)
        if not key or key[1] in settings:
            Place(number, at + 1).refuse(f"expected another setting, {_EXAMPLE}.")
        try:
            value, at = json.JSONDecoder().raw_decode(line, key.end())
        except (ValueError, RecursionError):
            Place(number, key.end() + 1).refuse(f"expected a value, {_EXAMPLE}.")
        settings[key[1]] = list(map(list, value.items())) if isinstance(value, dict) else value
    return settings


def notations_in(text: str) -> dict[str, Notation]:
    notations = {}
    for number, line in enumerate(text.removeprefix("\ufeff").splitlines(), 1):
        if not (opening := READ_LINE.match(line)):
            continue
        place, settings = Place(number, 1), _settings(line, opening.end(), number)
        try:
            name = json.loads(opening[1]) if opening[1][0] == '"' else opening[1]
            notation = checked_notation(structured(settings, Notation))
        except (PurtreeError, ValueError) as fault:
            place.refuse(str(fault))
        if name in notations:
            place.refuse(f"an earlier line says how {name!r} is read.")
        notations[name] = notation
    return notations


def as_read(schema: Schema, text: str) -> Schema:
    """The schema with the reading that a text gives, where it gives one."""
    features, names = list(schema.features), list(schema.positions)
    for name, notation in notations_in(text).items():
        if (known := find_name(name, names)) is None:
            advice = f"READ names {name!r}, which is no column here. {suggest(name, names)}"
            if difflib.get_close_matches(name.casefold(), [own.casefold() for own in names]):
                raise ModelError(advice)
            warn(advice)
            continue
        place = schema.positions[known]
        features[place] = evolve(features[place], notation=notation)
    return evolve(schema, features=features)
