"""The words of exported text, which vocabulary/ holds in one file for each language."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

from purtree import _checks
from purtree.errors import OptionError

_LANGUAGES = {
    "en": "en",
    "zh": "zh-Hans",
    "zh-CN": "zh-Hans",
    "zh-Hans": "zh-Hans",
    "zh-TW": "zh-Hant",
    "zh-Hant": "zh-Hant",
    "zh-HK": "zh-Hant",
}


def words(lang: str, *, lecture: bool = False) -> Mapping[str, str]:
    """For a `lecture`, an entry "lecture KEY", in the textbooks' terms, stands in for KEY."""
    known = {name.lower(): tag for name, tag in _LANGUAGES.items()}
    tag = known.get(str(lang).lower().replace("_", "-"))
    if tag is None:
        raise OptionError(f"lang must be one of {_checks.listing(_LANGUAGES)}, not {lang!r}.")
    say = _vocabulary(tag)
    return (
        {**say, **{key: say[f"lecture {key}"] for key in say if f"lecture {key}" in say}}
        if lecture
        else say
    )


@cache
def _vocabulary(tag: str) -> Mapping[str, str]:
    return {**_entries("en"), **_entries(tag)}


def _entries(tag: str) -> dict[str, str]:
    import tomllib

    file = Path(__file__).with_name("vocabulary") / f"{tag}.toml"
    return tomllib.loads(file.read_text(encoding="utf-8"))


def in_every_language(key: str) -> tuple[str, ...]:
    return tuple(_vocabulary(tag)[key] for tag in dict.fromkeys(_LANGUAGES.values()))
