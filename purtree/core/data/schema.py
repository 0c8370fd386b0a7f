"""What a table's columns are, and how its rows were drawn."""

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
from purtree.core.data.notation import MISSING, MISSING_MEASURES, Notation
from purtree.core.data.spellings import Spellings, spellings_of, tidy
from purtree.core.data.widths import as_written, twin

Weighting: TypeAlias = Literal["counts", "sample"]


@frozen(kw_only=True)
class Sampling:
    """How the rows were drawn: the columns of their weights and groups, and what a weight means.

    A count stands for that many rows, and a sample's weight for one row that speaks for several.
    """

    weights: str | None = None
    weighting: Weighting | None = None
    groups: str | None = None

    @property
    def is_plain(self) -> bool:
        """Whether each unit of weight is an independent row."""
        return self.weighting != "sample" and self.groups is None


Kind: TypeAlias = Literal["numeric", "categorical", "ordinal", "date", "timestamp", "time"]

# How a value of each ordered kind becomes a number, and what such values are called.
_MEASURES = {
    "numeric": (as_number, "numbers"),
    "date": (as_microseconds, "dates"),
    "timestamp": (as_microseconds, "dates"),
    "time": (as_clock, "times of day"),
}


def _typed(categories: tuple[Value, ...]) -> object:
    """Python takes True for 1, but as answers and in SQL they differ."""
    return categories, bool(categories) and isinstance(categories[0], bool)


@frozen
class Feature:
    """A column's name and kind, and the categories of a categorical or ordinal one.

    `notation` says how a file wrote its cells, `complete` that none was missing in training,
    `whole` that all were whole numbers or seconds, and `binary` that they were 0 and 1. Pictures
    and reports call the column by its `title`, if it has one.
    """

    name: str
    kind: Kind = "numeric"
    categories: tuple[Value, ...] = field(default=(), repr=short, converter=unlisted, eq=_typed)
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

    @derived
    def replaced(self) -> Mapping[Value, float]:
        """The stored values that stand for others, each with the number of the other.

        A category's cell or a word is given as text, a measure as its number, and a missing value
        as empty text.
        """
        found: dict[Value, float] = {}
        for cell, new in self.notation.swaps.items():
            number = self._written(new) if new else math.nan
            if number is None:  # No column of numbers or times can hold it.
                continue
            old = None if self.is_discrete or not cell else self._written(cell)
            if old is None or math.isnan(old):
                found[cell] = number
            elif old != number:
                found[old] = number
        if self.is_discrete:
            return found
        if self.notation.widened:
            found |= {own[0]: new for old, new in found.items() if (own := twin(old))}
        absent = {old: math.nan for old, new in found.items() if math.isnan(new)}
        return {old: absent.get(new, new) for old, new in found.items()}

    def _written(self, text: str) -> float | None:
        """The number of a value in an option, which may be in the column's notation."""
        with suppress(DataError):
            return self.encode(self.notation.bare(text) if self.kind == "numeric" else text)
        return self.notation.measure_in(text)

    @cached_property
    def spellings(self) -> Spellings:
        """Every text that is known to stand for a category, or for a missing value."""
        cells: dict[str, float] = {as_text(own): code for own, code in self.codes.items()}
        cells |= {str(int(own)): code for own, code in self.codes.items() if type(own) is bool}
        cells |= {str(cell): code for cell, code in self.replaced.items()}
        is_text = any(isinstance(own, str) for own in self.categories[:1])
        folds = self.notation.case != "keep" or not is_text
        return spellings_of(cells, self.notation.spellings, folds=folds)

    def read(self, value: object) -> float:
        """The number for a value as it is stored. Every route to an answer is derived from this."""
        if isinstance(value, np.float32) and not self.notation.widened:
            value = as_written(np.array([value]))[0]
        value = plain(value)
        if value is None:
            return self.replaced.get("", math.nan)
        if self.is_discrete:
            found = self.spellings.find(as_text(value))
            return self.encode(value) if found is None else found
        if isinstance(value, str):
            value = tidy(value)
            if value in self.replaced:
                return self.replaced[value]
            if value in MISSING or value.lower() in MISSING_MEASURES:
                return math.nan
        number = self.encode(value)
        return self.replaced.get(number, number)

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
            notation = evolve(feature.notation, labels=(), spellings=())
            return evolve(feature, categories=(), notation=notation)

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
