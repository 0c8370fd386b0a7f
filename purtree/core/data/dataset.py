"""A table encoded for learning."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from attrs import astuple, evolve, field, frozen
from numpy.typing import ArrayLike

from purtree.base import checks
from purtree.base.frozen import read_only
from purtree.base.values import Answers, Floats, Ints, Value
from purtree.core.data.schema import Feature, Schema
from purtree.formats.tables.table import Column, Table, factorize


@frozen(eq=False, repr=False)
class Dataset:
    """Typed, read-only columns with a target and row weights. Build one with `purtree.dataset`.

    `values` has a row for each feature. A category or class is held as its position in the
    schema, and a missing value as NaN. `identifiers` names the features that only tell rows
    apart, which `auto` leaves out. `row_names` are the table's own, if not 1, 2, 3 and so on.
    `groups` numbers the rows that belong together, such as one patient's visits.
    """

    schema: Schema
    values: Floats = field(converter=read_only)
    y: Floats = field(converter=read_only)
    weights: Floats = field(converter=read_only)
    identifiers: tuple[str, ...] = ()
    row_names: Answers | None = field(default=None, converter=read_only)
    groups: Ints | None = field(default=None, converter=read_only)

    def __len__(self) -> int:
        return len(self.y)

    def __repr__(self) -> str:
        size = f"{len(self)} rows, {len(self.features)} features"
        return f"Dataset({size}, target={self.schema.target.name!r}, task={self.schema.task!r})"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Dataset):
            return NotImplemented
        pairs = (self.values, other.values), (self.y, other.y), (self.weights, other.weights)
        return self.schema == other.schema and all(
            np.array_equal(mine, theirs, equal_nan=True) for mine, theirs in pairs
        )

    def __hash__(self) -> int:
        return hash((self.schema, len(self)))

    def __reduce__(self) -> tuple[Any, ...]:
        return Dataset, astuple(self, recurse=False)

    @property
    def features(self) -> tuple[str, ...]:
        return tuple(self.schema.positions)

    @property
    def classes(self) -> tuple[Value, ...]:
        return self.schema.classes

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


def require_dataset(data: object) -> Dataset:
    return checks.instance(
        "data", data, Dataset, "Build one with purtree.dataset(source, target=…)."
    )


def dataset_table(data: Dataset) -> Table:
    """A dataset as a table again, so that it can be encoded under another schema."""

    def column(name: str, _wanted: Feature | None) -> Column:
        feature, numbers = data.encoded(name)
        if feature.kind == "numeric":
            return Column(numbers)
        if feature.kind == "time":
            return Column(*factorize(data.column(name)))
        if feature.is_temporal:
            ticks = np.nan_to_num(numbers).astype(np.int64).view("datetime64[us]")
            return Column(np.where(np.isnan(numbers), np.datetime64("NaT", "us"), ticks))
        codes = np.nan_to_num(numbers, nan=-1).astype(np.int64)
        return Column(codes, feature.categories, True, feature.kind == "ordinal")

    return Table([*data.features, data.schema.target.name], len(data), column, data.column)


def label_array(labels: Sequence[object]) -> Answers:
    """Labels as an array: of numbers or booleans where they are such, else of objects."""
    if labels and len(set(map(type, labels))) == 1 and not isinstance(labels[0], str):
        array = np.array(labels)
        if array.dtype.kind != "f" or isinstance(labels[0], float):  # Huge integers would round.
            return array
    return np.array(labels, dtype=object)
