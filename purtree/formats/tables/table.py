"""A table as it was read, before the kinds of its columns are decided."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import count
from typing import Any, TypeAlias

import numpy as np
from attrs import evolve, field, frozen
from numpy.typing import NDArray

from purtree.base.checks import MAX_COLUMNS, MAX_ROWS, check_limit, listing
from purtree.base.errors import DataError
from purtree.base.frozen import FrozenDict
from purtree.base.values import Floats, Ints, plain
from purtree.core.data.notation import Notation
from purtree.core.data.schema import Feature
from purtree.formats.tables.options import Reading


@frozen(eq=False)
class Column:
    """Numbers or datetimes in `values`; or, with `levels`, positions among those (-1: missing).

    `declared` says that the source gave the levels and their order, `ordered` that they rank.
    """

    values: NDArray[Any]
    levels: Sequence[Any] | None = None
    declared: bool = False
    ordered: bool = False
    notation: Notation = field(factory=Notation)

    def leveled(self) -> "Column":
        """The same column as positions among its distinct values."""
        if self.levels is not None:
            return self
        distinct = np.unique(self.values)
        levels = [plain(value) for value in distinct]
        return evolve(self, values=distinct.searchsorted(self.values), levels=levels)

    def take(self, rows: Ints) -> "Column":
        return evolve(self, values=self.values[rows])

    def _occurring(self) -> list[Any]:
        """The levels of a leveled column, with None in place of any that no row has."""
        levels = self.levels or ()
        counts = np.bincount(self.values + 1, minlength=len(levels) + 1)[1:].tolist()
        return [level if rows else None for level, rows in zip(levels, counts, strict=True)]

    def used_levels(self) -> list[Any]:
        """The values that occur, other than missing ones."""
        return [level for level in self.leveled()._occurring() if level is not None]

    def encode(self, feature: Feature) -> Floats:
        """The column as the numbers that the feature gives to its values."""
        if self.levels is None:
            dtype = self.values.dtype.kind
            if feature.kind == "numeric" and dtype != "M":
                return self.values.astype(np.float64, copy=False)
            if feature.kind in ("date", "timestamp") and dtype == "M":
                ticks = self.values.astype("datetime64[us]").astype(np.int64)
                return np.where(np.isnat(self.values), np.nan, ticks)
        column = self.leveled()
        # Among measures, a word may be left over from rows that were dropped.
        levels = (column.levels or ()) if feature.is_discrete else column._occurring()
        numbers = np.array([*map(feature.encode, levels), np.nan], dtype=np.float64)
        return numbers.take(column.values)


def factorize(values: Iterable[object]) -> tuple[Ints, list[Any]]:
    """The position of each value among the distinct ones, and those in order of appearance."""
    seen: dict[Any, int] = defaultdict(count().__next__)
    return np.fromiter(map(seen.__getitem__, values), np.int64), list(seen)


Cell: TypeAlias = str | float  # Text to be read, or a number that its file has typed.


@frozen(eq=False)
class Cells:
    """A column that is yet to be read: its distinct cells, and each row's position among them."""

    codes: Ints
    distinct: Sequence[Cell]

    def take(self, rows: Ints) -> "Cells":
        return Cells(self.codes[rows], self.distinct)


@frozen(eq=False)
class Origin:
    """The file that a table came from. `line` finds a row's line, where rows are lines.

    `notations` are those of columns whose kind is not known yet.
    """

    name: str
    options: Reading
    line: Callable[[int], int] | None = None
    delimiter: str = ""
    notations: Mapping[str, Notation] = FrozenDict()
    only_numbers: bool = False  # As payoffs are, so categories and missing values are no remedy.

    def notation(self, name: str, wanted: Feature | None) -> Notation:
        """How a column is to be read: as a model remembers, under what the options say."""
        known = self.notations.get(name, wanted.notation if wanted else Notation())
        return self.options.over(known, name)


@frozen(eq=False)
class Table:
    """Named columns that are converted only when asked for.

    `column(name, wanted)` gives a typed column or its cells; the wanted feature is only a hint.
    `cells(name)` gives the values as the source has them. `with_blanks` is the table with those
    lines too that hold only empty cells. `row_names` is a column that only labels the rows. The
    file itself may give them `weights`, or say which column is its `weight_column`. `review` warns
    of doubts about the columns that are used as features. `titles` are its variable labels.
    """

    names: Sequence[str] = field()
    n_rows: int
    column: Callable[[str, Feature | None], Column | Cells]
    cells: Callable[[str], Sequence[Any]]
    origin: Origin | None = None
    with_blanks: "Table | None" = None
    row_names: str | None = None
    weights: Floats | None = None
    titles: Mapping[str, str] = FrozenDict()
    weight_column: str | None = None
    review: Callable[[Collection[str]], None] = lambda _used: None

    @property
    def is_text(self) -> bool:
        return bool(self.origin and self.origin.line)

    def line(self, row: int) -> int:
        return self.origin.line(row) if self.origin and self.origin.line else row + 1

    def where(self, row: int) -> str:
        if self.origin and self.is_text:
            return f"{self.origin.name}, line {self.line(row)}"
        return f"row {row + 1}"

    @names.validator
    def _check(self, _attribute: object, names: Sequence[str]) -> None:
        check_limit("Too many columns", len(names), MAX_COLUMNS)
        check_limit("Too many rows", self.n_rows, MAX_ROWS, "Use DuckDB or Spark.")
        check_unique(names)


def check_unique(names: Iterable[str]) -> None:
    repeated = [name for name, times in Counter(names).items() if times > 1]
    if repeated:
        raise DataError(f"Duplicate column names: {listing(repeated)}. Rename one of each pair.")
