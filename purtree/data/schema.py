"""What a table's columns are: names, kinds and categories."""

import math
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, Literal, TypeAlias

from attrs import evolve, field, frozen
from pyrsistent import pvector
from pyrsistent.typing import PVector

from purtree._checks import listing, short, suggest
from purtree._frozen import Extended, FrozenDict, unlisted
from purtree.data.notation import Notation
from purtree.data.training import FileLayout, Profile, Sampling
from purtree.data.values import (
    Value,
    as_clock,
    as_datetime,
    as_microseconds,
    as_number,
    as_text,
    converter,
    plain,
)
from purtree.errors import DataError, OptionError

Kind: TypeAlias = Literal["numeric", "categorical", "ordinal", "date", "timestamp", "time"]

# How a value of each ordered kind becomes a number, and what such values are called.
_MEASURES = {
    "numeric": (as_number, "numbers"),
    "date": (as_microseconds, "dates"),
    "timestamp": (as_microseconds, "dates"),
    "time": (as_clock, "times of day"),
}


@frozen
class Feature(Extended):
    """A column's name and kind, and the categories of a categorical or ordinal one.

    `notation` says how a file wrote its cells, `complete` that none was missing in training, and
    `whole` that all were whole numbers or seconds. They are saved, but play no part in equality.
    """

    name: str
    kind: Kind = "numeric"
    categories: tuple[Value, ...] = field(default=(), repr=short, converter=unlisted)
    notation: Notation = field(default=Notation(), eq=False, repr=False, kw_only=True)
    complete: bool = field(default=False, eq=False, repr=False, kw_only=True)
    whole: bool = field(default=False, eq=False, repr=False, kw_only=True)

    @cached_property
    def is_discrete(self) -> bool:
        return self.kind in ("categorical", "ordinal")

    @property
    def is_temporal(self) -> bool:
        return self.kind in ("date", "timestamp", "time")

    @cached_property
    def codes(self) -> Mapping[Value, int]:
        """The position of each category."""
        return FrozenDict({category: code for code, category in enumerate(self.categories)})

    def encode(self, value: object) -> float:
        """The number that stands for a value: NaN if it is missing or an unknown category."""
        value = plain(value)
        if value is None or (type(value) is str and not value and not self.is_discrete):
            return math.nan
        if self.is_discrete:
            if not self.categories:
                return math.nan
            try:
                return self.codes.get(converter(self.categories[0])(value), math.nan)
            except TypeError:  # A list, say, which is no category.
                return math.nan
        measure, wanted = _MEASURES[self.kind]
        number = measure(value)
        if number is None and isinstance(value, str):
            number = self.notation.measure_in(value)
        if number is None:
            raise DataError(f"Column {self.name!r} holds {wanted}, but got {short(value)}.")
        return number

    def _replacements(self, *, raw: bool = False) -> dict[Value, float]:
        """The stored values that stand for others, each with the number of the other.

        A category's cell is given as text, and a measure's as its number. Where values that have
        been replaced could be replaced again, they are taken to have been, unless they are `raw`.
        """
        found: dict[Value, float] = {}
        for cell, new in self.notation.swaps().items():
            with suppress(DataError):  # No column of numbers or times can hold it.
                old, number = self._cell(cell), self._cell(new) if new else math.nan
                if repr(old) != repr(number) and (self.is_discrete or not math.isnan(old)):
                    found[cell if self.is_discrete else old] = number
        if self.is_discrete:
            repeats = any(not math.isnan(self.encode(cell)) for cell in found)
            return {} if repeats and not raw else found
        absent = {old: math.nan for old, new in found.items() if math.isnan(new)}
        found = {old: absent.get(new, new) for old, new in found.items()}
        return absent if not raw and any(new in found for new in found.values()) else found

    def _cell(self, text: str) -> float:
        has_comma = self.kind == "numeric" and self.notation.decimal == ","
        return self.encode(text.replace(".", "").replace(",", ".") if has_comma else text)

    @cached_property
    def _replaced(self) -> Mapping[Value, float]:
        found = self._replacements()
        spelled = {
            f"{cell}.0": code
            for cell, code in found.items()
            if self.is_discrete and str(cell).lstrip("-").isdecimal()
        }
        return {cell: code for cell, code in spelled.items() if cell not in self.codes} | found

    def _read(self, value: object) -> float:
        """As `encode`, for a row's value, which may be a code or a word for missing."""
        number = self.encode(value)
        if not self._replaced:
            return number
        return self._replaced.get(as_text(plain(value)) if self.is_discrete else number, number)

    def decode(self, number: float) -> Any:
        """The value that a number stands for: None if it is missing."""
        if math.isnan(number):
            return None
        if self.is_discrete:
            return self.categories[int(number)]
        if self.kind == "numeric":
            return float(number)
        moment = as_datetime(number)
        if self.kind == "time":
            return moment.time()
        midnight = moment.time() == moment.min.time()
        return moment.date() if self.kind == "date" and midnight else moment

    def spell(self, number: float) -> str:
        """The exact text of an encoded value."""
        return as_text(self.decode(number))


def _vector(features: Iterable[Feature]) -> PVector[Feature]:
    return pvector(features)


@frozen
class Schema(Extended):
    """The features of a table and its target, whose categories are the classes.

    `event` is the class whose rate is wanted, if one was named. `sampling` says what the rows'
    weights and groups were. It is saved, as are the profiles that `drift` reads and the layout of
    the training file, but none plays a part in equality.
    """

    features: PVector[Feature] = field(converter=_vector)
    target: Feature
    event: Value | None = field(default=None, kw_only=True)
    sampling: Sampling = field(default=Sampling(), kw_only=True, eq=False, repr=False)
    _profiles: Mapping[str, Profile] = field(
        default=FrozenDict(), kw_only=True, eq=False, repr=False
    )
    _layout: FileLayout = field(default=FileLayout(), kw_only=True, eq=False, repr=False)
    # For a textbook's table, the order in which a worked solution lists each column's categories.
    _book_order: Mapping[str, tuple[Value, ...]] = field(
        default=FrozenDict(), kw_only=True, eq=False, repr=False
    )

    @property
    def classes(self) -> tuple[Value, ...]:
        return self.target.categories

    @property
    def task(self) -> Literal["classification", "regression"]:
        return "classification" if self.target.is_discrete else "regression"

    @cached_property
    def positions(self) -> Mapping[str, int]:
        return FrozenDict({feature.name: place for place, feature in enumerate(self.features)})

    def position(self, name: str) -> int:
        if name not in self.positions:
            name = require_name(name, list(self.positions), "feature")
        return self.positions[name]

    def feature(self, name: str) -> Feature:
        return self.features[self.position(name)]


def class_code(target: Feature, label: object, option: str) -> int:
    if not target.is_discrete:
        raise OptionError(f"{option} needs classes, and {target.name!r} is a numeric target.")
    code = target.encode(label)
    if code != code:
        advice = suggest(label, target.categories)
        raise OptionError(f"{option} names {label!r}, which is no class. {advice}")
    return int(code)


def with_event(schema: Schema, event: object) -> Schema:
    if event is None:
        return schema
    return evolve(schema, event=schema.classes[class_code(schema.target, event, "event")])


def event_code(schema: Schema, user: str) -> int:
    """The position of the event among the classes. Of 0 and 1, or false and true, it is plain."""
    if schema.event is not None or schema.classes in ((0, 1), (1, 0)) or not schema.classes:
        return class_code(schema.target, 1 if schema.event is None else schema.event, user)
    raise OptionError(
        f"{user} needs the class whose rate is wanted. Name one of {listing(schema.classes)} "
        "with event= (--event)."
    )


def loosely(text: str) -> str:
    """The form in which names and cells that differ only in case, spacing or accents agree."""
    return unicodedata.normalize("NFC", text).strip().casefold()


def find_name(name: str, names: Sequence[str]) -> str | None:
    """The name itself, or else the only one that is loosely the same."""
    if name in names:
        return name
    similar = [other for other in names if loosely(other) == loosely(str(name))]
    return similar[0] if len(similar) == 1 else None


def require_name(name: str, names: Sequence[str], role: str) -> str:
    found = find_name(name, names)
    if found is None:
        advice = suggest(name, names)
        if len(names) == 1 and name in names[0]:
            advice += " Cells must be divided by a comma, semicolon, tab, | or blanks, in ASCII."
        raise DataError(f"There is no {role} named {name!r}. {advice}")
    return found


def unused(name: str, taken: Iterable[str]) -> str:
    folded = {other.casefold() for other in taken}
    while name.casefold() in folded:
        name += "_"
    return name
