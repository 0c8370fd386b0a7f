"""What a table's columns are: names, kinds and categories."""

import math
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np
from attrs import evolve, field, frozen
from pyrsistent import pvector
from pyrsistent.typing import PVector

from purtree.base.checks import listing, require_name, short, suggest
from purtree.base.errors import DataError, OptionError
from purtree.base.frozen import FrozenDict, derived, unlisted
from purtree.base.remedies import remedy
from purtree.base.values import (
    Value,
    as_clock,
    as_datetime,
    as_microseconds,
    as_number,
    as_text,
    converter,
    plain,
)
from purtree.core.data.notation import Notation
from purtree.core.data.sampling import Sampling

Kind: TypeAlias = Literal["numeric", "categorical", "ordinal", "date", "timestamp", "time"]

# How a value of each ordered kind becomes a number, and what such values are called.
_MEASURES = {
    "numeric": (as_number, "numbers"),
    "date": (as_microseconds, "dates"),
    "timestamp": (as_microseconds, "dates"),
    "time": (as_clock, "times of day"),
}


@frozen
class Feature:
    """A column's name and kind, and the categories of a categorical or ordinal one.

    `notation` says how a file wrote its cells, `complete` that none was missing in training,
    `whole` that all were whole numbers or seconds, and `binary` that they were 0 and 1. Pictures
    and reports call the column by its `title`, if it has one.
    """

    name: str
    kind: Kind = "numeric"
    categories: tuple[Value, ...] = field(default=(), repr=short, converter=unlisted)
    notation: Notation = field(default=Notation(), repr=False, kw_only=True)
    complete: bool = field(default=False, repr=False, kw_only=True)
    whole: bool = field(default=False, repr=False, kw_only=True)
    binary: bool = field(default=False, repr=False, kw_only=True)
    title: str = field(default="", repr=False, kw_only=True)

    @property
    def heading(self) -> str:
        """What a reader knows the column as."""
        return self.title or self.name

    @cached_property
    def is_discrete(self) -> bool:
        return self.kind in ("categorical", "ordinal")

    @property
    def is_open(self) -> bool:
        """Whether it is yet to be given categories, as a model's untested column is."""
        return self.kind == "categorical" and not self.categories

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

    def replacements(self, *, raw: bool = False) -> dict[Value, float]:
        """The stored values that stand for others, each with the number of the other.

        A category's cell is given as text, and a measure's as its number. Where values that have
        been replaced could be replaced again, they are taken to have been, unless they are `raw`.
        """
        found: dict[Value, float] = {}
        for cell, new in self.notation.swaps().items():
            with suppress(DataError):  # No column of numbers or times can hold it.
                old, number = self.cell(cell), self.cell(new) if new else math.nan
                if repr(old) != repr(number) and (self.is_discrete or not math.isnan(old)):
                    found[cell if self.is_discrete else old] = number
        if self.is_discrete:
            repeats = any(not math.isnan(self.encode(cell)) for cell in found)
            return {} if repeats and not raw else found
        absent = {old: math.nan for old, new in found.items() if math.isnan(new)}
        found = {old: absent.get(new, new) for old, new in found.items()}
        return absent if not raw and any(new in found for new in found.values()) else found

    def cell(self, text: str) -> float:
        has_comma = self.kind == "numeric" and self.notation.decimal == ","
        return self.encode(text.replace(".", "").replace(",", ".") if has_comma else text)

    @derived
    def replaced(self) -> Mapping[Value, float]:
        found = self.replacements()
        spelled = {
            f"{cell}.0": code
            for cell, code in found.items()
            if self.is_discrete and str(cell).lstrip("-").isdecimal()
        }
        free = {cell: code for cell, code in spelled.items() if cell not in self.codes}
        return FrozenDict(free | found)

    def read(self, value: object) -> float:
        """As `encode`, for a row's value, which may be a code or a word for missing."""
        number = self.encode(value)
        if not self.replaced:
            return number
        return self.replaced.get(as_text(plain(value)) if self.is_discrete else number, number)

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
class Schema:
    """The features of a table and its target, whose categories are the classes.

    `event` is the class whose rate is wanted, if one was named. `sampling` says what the rows'
    weights and groups were.
    """

    features: PVector[Feature] = field(converter=_vector)
    target: Feature
    event: Value | None = field(default=None, kw_only=True)
    sampling: Sampling = field(default=Sampling(), kw_only=True, repr=False)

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

    def disclosing(self, tested: Iterable[str]) -> "Schema":
        """The schema without the categories of untested columns, which may be people's names."""
        untested = {f.name for f in self.features if f.kind == "categorical" and f.categories}
        for name in tested if untested else ():
            untested.discard(name)
            if not untested:
                break
        if not untested:
            return self

        def bare(feature: Feature) -> Feature:
            return evolve(feature, categories=(), notation=evolve(feature.notation, labels=()))

        return evolve(self, features=[bare(f) if f.name in untested else f for f in self.features])

    def only(self, names: Collection[str]) -> Mapping[str, Feature]:
        """Some of the features by name, in the order of the columns."""
        return FrozenDict({each.name: each for each in self.features if each.name in names})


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
        f"with {remedy('event')}."
    )


def declared_categories(what: str, values: Iterable[object]) -> tuple[Value, ...]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise OptionError(f"{what} must be a list of values, not {short(values)}.")
    items = list(values)
    categories = as_categories(items)
    if not items or len(set(categories)) < len(items) or any(plain(i) is None for i in items):
        raise OptionError(f"{what} must list distinct values, none missing, not {short(items)}.")
    return tuple(categories)


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def as_categories(values: Iterable[object]) -> list[Value]:
    """The values in one type: booleans, numbers, or else text."""
    items = [plain(value) for value in values]
    if all(isinstance(item, bool) for item in items):
        return items
    if all(is_number(item) and abs(item) < np.inf for item in items):
        whole = all(isinstance(item, int) or item.is_integer() for item in items)
        if whole or all(float(item) == item for item in items):
            return [int(item) if whole else float(item) for item in items]
    return [as_text(item) for item in items]
