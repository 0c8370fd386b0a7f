"""The lines of a text: those that hold rules, and those that say how cells are read.

One of the latter is: READ income: missing_values=["-999"]
"""

import difflib
import json
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from attrs import evolve

from purtree.base.checks import find_name, suggest
from purtree.base.errors import ModelError, PurtreeError, warn
from purtree.base.languages import KEYWORDS
from purtree.base.words import in_every_language
from purtree.core.data.notation import Notation
from purtree.core.data.schema import Schema
from purtree.core.rules.text import BARE_NAME
from purtree.formats.store.converting import structured
from purtree.formats.store.shapes import checked_notation
from purtree.formats.typed.scanner import Place

READ_LINE = re.compile(rf'\s*(?:{KEYWORDS.read}) +({BARE_NAME}|"(?:[^"\\]|\\.)*") *:')
_KEY = re.compile(r",? *(\w+) *= *")
_END = re.compile(r"\s*(?:\s# .*)?")
_EXAMPLE = 'as in READ income: missing_values=["-999"], decimal=","'

# Control characters other than a tab, and those that change the order in which a line is shown.
_HIDDEN = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_BLANK = r'(?:"(?:[^"\\]|\\.)*"|[^"<>=≤≥≠])+?'  # Names that hold a sign are printed in quotes.
_COUNTS = ("title", "title 1")
_ORDERS = ("match one", "match first", "match last")
_ORIGINS = ("origin shortened", "origin generalized")
_NOTES = ("footnote", "weighted", "weighted, as stored")  # The last is in text of release 0.1.
_PARTIAL = ("left out", "only flags", "rounded", "match view")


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
        seen = features[place].notation  # The text does not say how training's cells looked.
        own = evolve(notation, spellings=seen.spellings, shape=seen.shape)
        features[place] = evolve(features[place], notation=own)
    return evolve(schema, features=features)


def _sentences(keys: tuple[str, ...]) -> str:
    """A pattern for any of some sentences of the exact style."""
    forms = (re.escape(form) for key in keys for form in in_every_language(key))
    counted = (form.replace(r"\{n\}", r"\d+") for form in forms)
    return "|".join(re.sub(r"\\{\w+\\}", lambda _: _BLANK, form) for form in counted)


@cache
def _pattern(*parts: tuple[str, ...]) -> re.Pattern[str]:
    """One sentence of each part."""
    return re.compile(r"\s*".join(f"(?:{_sentences(keys)})" for keys in parts))


def _is_title(line: str) -> bool:
    forms = [(_COUNTS, _ORDERS), (_COUNTS, _ORDERS, _ORIGINS), (("match last",),)]
    return bool(_pattern(_ORDERS).search(line)) and any(
        _pattern(*form).fullmatch(line) for form in forms
    )


def is_printed(text: str) -> bool:
    """Whether the text has the title that `to_text` gives it, and so is in the exact style."""
    return any(_is_title(line.strip()) for line in text.removeprefix("\ufeff").splitlines())


def rule_lines(text: str, opening: re.Pattern[str]) -> Iterator[tuple[int, str]]:
    """The numbered lines. Whatever Unicode takes for the end of a line ends one."""
    for number, line in enumerate(text.removeprefix("\ufeff").splitlines(), 1):
        if not line.isprintable() and (hidden := _HIDDEN.search(line)):
            Place(number, hidden.start() + 1).refuse(
                f"here is the invisible character U+{ord(hidden[0]):04X}. Delete it."
            )
        bare = line.strip()
        if (
            not bare
            or bare.startswith(("#", "＃", "//"))
            or _is_title(bare)
            or READ_LINE.match(bare)
        ):
            continue
        if opening.match(bare):
            yield number, line
        elif _pattern(_PARTIAL).search(bare):
            Place(number, 1).refuse(
                "this text is for reading, and leaves out part of the model. Start from the whole "
                "list in the exact style, which is the default."
            )
        elif not _pattern((*_NOTES, *_COUNTS)).fullmatch(bare):
            yield number, line
