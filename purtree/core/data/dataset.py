"""A table encoded for learning."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from attrs import astuple, evolve, field, frozen
from numpy.typing import ArrayLike

from purtree.base import checks
from purtree.base.errors import DataError
from purtree.base.frozen import FrozenDict, read_only
from purtree.base.values import Answers, Floats, Ints, Value
from purtree.core.data.schema import Feature, Schema


@frozen(eq=False, repr=False)
class Dataset:
    """Typed, read-only columns with a target and row weights. Build one with `purtree.dataset`.

    `values` has a row for each feature. A category or class is held as its position in the
    schema, and a missing value as NaN. `identifiers` names the features that only tell rows
    apart, which learning leaves out. Those that are `counters` may also be years, and only `auto`
    leaves them out. `row_names` are the table's own, if not 1, 2, 3 and so on.
    `groups` numbers the rows that belong together, such as one patient's visits.

    Two datasets are equal if they hold the same rows, however their files wrote the cells.
    """

    schema: Schema
    values: Floats = field(converter=read_only)
    y: Floats = field(converter=read_only)
    weights: Floats = field(converter=read_only)
    identifiers: tuple[str, ...] = ()
    row_names: Answers | None = field(default=None, converter=read_only)
    groups: Ints | None = field(default=None, converter=read_only)
    counters: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.y)

    def __repr__(self) -> str:
        size = f"{len(self)} rows, {len(self.features)} features"
        return f"Dataset({size}, target={self.schema.target.name!r}, task={self.schema.task!r})"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Dataset):
            return NotImplemented
        pairs = (self.values, other.values), (self.y, other.y), (self.weights, other.weights)
        return (
            self._meaning == other._meaning
            and np.array_equal(self.groups, other.groups)  # type: ignore[arg-type]
            and all(np.array_equal(mine, theirs, equal_nan=True) for mine, theirs in pairs)
        )

    def __hash__(self) -> int:
        return hash((self._meaning, len(self)))

    @property
    def _meaning(self) -> tuple[object, ...]:
        schema = self.schema
        return _outline(schema), schema.event, schema.sampling.weighting == "sample"

    def __reduce__(self) -> tuple[Any, ...]:
        return Dataset, astuple(self, recurse=False)

    @property
    def features(self) -> tuple[str, ...]:
        return tuple(self.schema.positions)

    @property
    def classes(self) -> tuple[Value, ...]:
        return self.schema.classes

    @cached_property
    def columns(self) -> Mapping[str, Floats]:
        """The encoded values of each feature."""
        return FrozenDict(zip(self.features, self.values, strict=True))

    def is_read_as(self, schema: Schema) -> bool:
        """Whether it has a model's features, and no code that the model would yet replace."""
        own, wanted = self.schema.features, schema.features
        return own is wanted or (len(own) == len(wanted) and all(map(_serves, own, wanted)))

    def suits(self, schema: Schema) -> bool:
        """Whether it has a model's target too."""
        return _serves(self.schema.target, schema.target) and self.is_read_as(schema)

    def under(self, schema: Schema, needed: Collection[str], what: str) -> "Dataset":
        """The rows as a `Source` for a model that they suit."""
        if not self.suits(schema):
            raise DataError(f"{what} has other columns than the model.")
        pairs = zip(self.schema.features, schema.features, strict=True)
        features = [own if wanted.is_open else wanted for own, wanted in pairs]
        return evolve(self, schema=evolve(schema, features=features, sampling=self.schema.sampling))

    def blanked(self, names: Collection[str]) -> "Dataset":
        """The rows without values in some columns, which nothing can then be learned from."""
        if not names:
            return self
        values = np.array(self.values)
        values[[self.schema.positions[name] for name in names]] = np.nan
        features = [
            evolve(f, categories=()) if f.name in names else f for f in self.schema.features
        ]
        schema = evolve(self.schema, features=features)
        return evolve(self, schema=schema, values=values, identifiers=(), counters=())

    def column(self, name: str) -> list[Any]:
        """The values of a feature or of the target, with None where one is missing."""
        feature, numbers = self.encoded(name)
        return [feature.decode(number) for number in numbers.tolist()]

    def take(self, rows: ArrayLike) -> "Dataset":
        """The rows at the given positions, or where a mask is true, under the same schema."""
        index = np.asarray(rows)
        index = np.flatnonzero(index) if index.dtype == bool else index.astype(np.intp)
        values = self.values.take(index, axis=1)
        return evolve(
            self,
            values=values,
            y=self.y[index],
            weights=self.weights[index],
            row_names=self.names_of(index),
            groups=None if self.groups is None else self.groups[index],
        )

    def names_of(self, rows: Ints) -> Answers:
        return np.asarray(rows + 1 if self.row_names is None else self.row_names[rows])

    def encoded(self, name: str) -> tuple[Feature, Floats]:
        if name == self.schema.target.name:
            return self.schema.target, self.y
        return self.schema.feature(name), self.values[self.schema.position(name)]


def _serves(own: Feature, wanted: Feature) -> bool:
    if (own.name, own.kind) != (wanted.name, wanted.kind):
        return False
    has_codes_left = own.notation != wanted.notation and wanted.replaced
    return wanted.is_open or (own.categories == wanted.categories and not has_codes_left)


def _outline(schema: Schema) -> tuple[object, ...]:
    """What the numbers stand for, in the target and then in each feature."""
    return tuple((f.name, f.kind, f.categories) for f in (schema.target, *schema.features))


def require_dataset(data: object) -> Dataset:
    return checks.instance(
        "data", data, Dataset, "Build one with purtree.dataset(source, target=…)."
    )


def label_array(labels: Sequence[object]) -> Answers:
    """Labels as an array: of numbers or booleans where they are such, else of objects."""
    if labels and len(set(map(type, labels))) == 1 and not isinstance(labels[0], str):
        array = np.array(labels)
        if array.dtype.kind != "f" or isinstance(labels[0], float):  # Huge integers would round.
            return array
    return np.array(labels, dtype=object)
