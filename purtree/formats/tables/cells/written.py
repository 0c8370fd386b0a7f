"""One column of a file with its cells tidied, and the faults that can be found in it."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TypeAlias

import numpy as np
from attrs import evolve, frozen
from toolz import concat, groupby, unique

from purtree.base.checks import listing, short
from purtree.base.errors import DataError
from purtree.base.remedies import recoding, remedy
from purtree.base.values import Ints, as_text
from purtree.core.data.notation import MISSING, MISSING_MEASURES, Notation
from purtree.core.data.spellings import tidy
from purtree.formats.tables.table import Cell, Cells, Column, Origin, Table, factorize

SPREADSHEET_ERROR = re.compile(r"#[A-Z/0_]+[!?]?|#+|Err:\d+")

_DIVIDES_A_FLAG = re.compile("[,，=]")
_FEW_LINES = 3
_NAMED = 30  # The most columns, cells or lines that a message lists.


@frozen(eq=False)
class Written:
    """A column's distinct cells, each row's position among them, and how they are to be read.

    A cell that means missing is empty.
    """

    name: str
    cells: Sequence[Cell]
    codes: Ints
    notation: Notation
    origin: Origin
    table: Table
    is_settled: bool = False  # A model or an option has said what kind of column it is.

    @cached_property
    def counts(self) -> dict[Cell, int]:
        counts = np.bincount(self.codes, minlength=len(self.cells)).tolist()
        return dict(zip(self.cells, counts, strict=True))

    @cached_property
    def filled(self) -> list[Cell]:
        """The cells that would have to be values in a column of numbers or dates."""
        return [
            c for c in self.cells if not isinstance(c, str) or c.lower() not in MISSING_MEASURES
        ]

    def line_of(self, cell: Cell) -> int:
        return self.table.line(int(np.argmax(self.codes == self.cells.index(cell))))

    def about(self, cell: Cell) -> str:
        where = f"{self.origin.name}, line {self.line_of(cell)}"
        return f"{where}: {short(cell)} in column {self.name!r}"

    def column(self, values: Mapping[Cell, object], notation: Notation) -> Column:
        return Column(self.codes, [values.get(cell) for cell in self.cells], notation=notation)

    @property
    def as_categories(self) -> str:
        return remedy("categorical", [self.name])


def tidied(name: str, cells: Cells, notation: Notation, origin: Origin, table: Table) -> Written:
    """The cells without outer spaces, recoded, and empty where they mean missing."""
    swaps = dict.fromkeys(MISSING, "") | dict(evolve(notation, labels=()).swaps)

    def tidy_cell(cell: Cell) -> Cell:
        if isinstance(cell, str):
            return swaps.get(text := tidy(cell), text)
        return swaps.get(as_text(cell), cell)

    merged, distinct = factorize(map(tidy_cell, cells.distinct))
    return Written(name, distinct, merged[cells.codes], notation, origin, table)


Advice: TypeAlias = Callable[[Sequence["CellError"]], str]


class CellError(DataError):
    """Some cells of a column cannot be read. Columns with one problem share one piece of advice."""

    def __init__(self, column: Written, cells: Sequence[Cell], problem: str, advice: Advice | str):
        self.column = column
        self.cells = cells
        self.problem = problem
        self.advice = advice

    @property
    def message(self) -> str:
        return refusal([self])


def refusal(faults: Sequence[DataError]) -> str:
    """One message for all the faults, with a line for each kind."""
    lines = [fault.message for fault in faults if not isinstance(fault, CellError)][:_NAMED]
    in_cells = (fault for fault in faults if isinstance(fault, CellError))
    for first, *others in groupby(lambda fault: fault.problem, in_cells).values():
        parts = [f"{first.column.about(first.cells[0])} {first.problem}."]
        if others:
            named = [f"{short(f.cells[0])} in {f.column.name!r}" for f in others[:_NAMED]]
            more = f" and {len(others) - _NAMED} more columns" if len(others) > _NAMED else ""
            parts.append(f"The same holds for {', '.join(named)}{more}.")
        advice = first.advice if isinstance(first.advice, str) else first.advice([first, *others])
        lines.append(" ".join([*parts, advice]).rstrip())
    return "\n".join(lines)


def keep_as_categories(faults: Sequence[CellError]) -> str:
    return remedy("categorical", [fault.column.name for fault in faults])


def stray(column: Written, cells: Sequence[Cell], kind: str) -> CellError:
    """The fault of cells that are not what the rest of their column is."""
    return CellError(column, cells, f"is not {kind}", _advice_on_strays)


def _advice_on_strays(faults: Sequence[CellError]) -> str:
    origin = faults[0].column.origin
    if origin.only_numbers:
        return "Mend the cell."
    words = list(unique(as_text(cell) for fault in faults for cell in fault.cells))
    advice = [f"If {listing(words, 5)} can only mean missing, give {_as_missing(faults)}."]
    if all(fault.column.is_settled for fault in faults):
        advice += [f"To put other values in their place, give {remedy('recode')}."]
    else:
        advice += [f"For categories, give {keep_as_categories(faults)}."]
    if all(sum(f.column.counts[cell] for cell in f.cells) <= _FEW_LINES for f in faults):
        lines = {fault.column.line_of(cell) for fault in faults for cell in fault.cells}
        advice += [f"For a line of units, totals or notes, give {origin.options.skipping(lines)}."]
    return " ".join(advice)


def _as_missing(faults: Sequence[CellError]) -> str:
    """The option that empties these cells, and none in a column where they are values."""
    own = {fault.column.name: list(map(as_text, fault.cells[:_NAMED])) for fault in faults}
    words = list(unique(concat(own.values())))
    if any(map(_DIVIDES_A_FLAG.search, words)):
        return " and ".join(recoding(name, dict.fromkeys(own[name], "")) for name in own)
    table = faults[0].column.table
    others = (_texts(table, name) for name in table.names if name not in own)
    is_safe = all(map(set(words).isdisjoint, others))
    return remedy("missing_values", words[:_NAMED] if is_safe else own)


def _texts(table: Table, name: str) -> Iterator[str]:
    with suppress(DataError):  # Such a column must be ignored anyway.
        if isinstance(found := table.column(name, None), Cells):
            yield from (tidy(cell) for cell in found.distinct if isinstance(cell, str))


def only(notation: Notation, **own: object) -> Notation:
    """The part of a notation that holds for every kind of column, with a kind's own part."""
    shared = Notation(
        missing_values=notation.missing_values, recode=notation.recode, labels=notation.labels
    )
    return evolve(shared, **own)  # type: ignore[arg-type]
