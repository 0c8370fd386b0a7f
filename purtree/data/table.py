"""A table as it was read, before its columns are encoded."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import count
from typing import Any

import numpy as np
from attrs import field, frozen
from numpy.typing import NDArray

from purtree._checks import listing
from purtree.data.limits import MAX_COLUMNS, MAX_ROWS, check_limit
from purtree.data.schema import Feature
from purtree.data.values import Floats, Ints, plain
from purtree.errors import DataError


@frozen(eq=False)
class Column:
    """Numbers or datetimes in `values`; or, with `levels`, positions among those (-1: missing).

    `declared` says that the source gave the levels and their order, `ordered` that they rank.
    """

    values: NDArray[Any]
    levels: Sequence[Any] | None = None
    declared: bool = False
    ordered: bool = False

    def leveled(self) -> "Column":
        """The same column as positions among its distinct values."""
        if self.levels is not None:
            return self
        distinct = np.unique(self.values)
        return Column(distinct.searchsorted(self.values), [plain(value) for value in distinct])

    def take(self, rows: Ints) -> "Column":
        return Column(self.values[rows], self.levels, self.declared, self.ordered)

    def used_levels(self) -> list[Any]:
        """The values that occur, other than missing ones."""
        column = self.leveled()
        levels = column.levels or ()
        counts = np.bincount(column.values + 1, minlength=len(levels) + 1)[1:]
        return [levels[i] for i in np.flatnonzero(counts).tolist() if levels[i] is not None]

    def encode(self, feature: Feature) -> Floats:
        """The column as the numbers that the feature gives to its values."""
        if self.levels is None:
            dtype = self.values.dtype.kind
            if feature.kind == "numeric" and dtype != "M":
                return self.values.astype(np.float64, copy=False)
            if feature.is_temporal and dtype == "M":
                ticks = self.values.astype("datetime64[us]").astype(np.int64)
                return np.where(np.isnat(self.values), np.nan, ticks)
        column = self.leveled()
        numbers = np.array([*map(feature.encode, column.levels or ()), np.nan], dtype=np.float64)
        return numbers.take(column.values)


def factorize(values: Iterable[Any]) -> tuple[Ints, list[Any]]:
    """The position of each value among the distinct ones, and those in order of appearance."""
    seen: dict[Any, int] = defaultdict(count().__next__)
    return np.fromiter(map(seen.__getitem__, values), np.int64), list(seen)


def _row(position: int) -> str:
    return f"row {position + 1}"


@frozen(eq=False)
class Table:
    """Named columns that are converted only when asked for.

    `column(name, wanted)` follows the kind of the wanted feature, or infers one given None.
    `cells(name)` gives the values as the source has them, and `where` names a row in messages.
    `blank_lines` are a file's inner lines that were left out for holding only empty cells.
    """

    names: Sequence[str] = field()
    n_rows: int
    column: Callable[[str, Feature | None], Column]
    cells: Callable[[str], Sequence[Any]]
    where: Callable[[int], str] = _row
    is_text: bool = False
    may_end_in_totals: bool = False
    blank_lines: Sequence[int] = ()

    @names.validator
    def _check(self, _attribute: object, names: Sequence[str]) -> None:
        check_limit("Too many columns", len(names), MAX_COLUMNS)
        check_limit("Too many rows", self.n_rows, MAX_ROWS, "Use DuckDB or Spark.")
        check_unique(names)


def check_unique(names: Iterable[str]) -> None:
    repeated = [name for name, times in Counter(names).items() if times > 1]
    if repeated:
        raise DataError(f"Duplicate column names: {listing(repeated)}. Rename one of each pair.")
