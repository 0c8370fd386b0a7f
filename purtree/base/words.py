"""The words of exported text, which vocabulary/ holds in one file for each language."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

from purtree.base.languages import LANGUAGES, language_named

_FOLDER = Path(__file__).with_name("vocabulary")


def words(lang: str, *, lecture: bool = False) -> Mapping[str, str]:
    """For a `lecture`, an entry "lecture KEY", in the textbooks' terms, stands in for KEY."""
    say = _vocabulary(language_named(lang).tag)
    if lecture:
        return {key: say.get(f"lecture {key}", text) for key, text in say.items()}
    return say


def in_every_language(key: str) -> tuple[str, ...]:
    return tuple(_vocabulary(language.tag)[key] for language in LANGUAGES)


@cache
def _vocabulary(tag: str) -> Mapping[str, str]:
    import tomllib

    own = tomllib.loads((_FOLDER / f"{tag}.toml").read_text(encoding="utf-8"))
    english = {} if tag == "en" else _vocabulary("en")
    return {**english, **own, "tag": tag}
