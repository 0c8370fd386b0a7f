"""A payoff table in a file, in one layout. What may be another layout is refused."""

import math
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from statistics import fmean
from typing import Any, NoReturn, TypeAlias

import numpy as np
from attrs import evolve

from purtree.base.checks import listing, short
from purtree.base.errors import DataError, ModelError
from purtree.base.files import FilePath
from purtree.base.remedies import remedy
from purtree.base.values import TOLERANCE, as_text
from purtree.core.data.schema import Feature
from purtree.core.expected.arithmetic import Number, evaluate
from purtree.formats.tables.build import open_table
from purtree.formats.tables.cells.deciding import read_columns
from purtree.formats.tables.files.grid import grid_table
from purtree.formats.tables.files.header import Line
from purtree.formats.tables.files.workbooks import as_cell
from purtree.formats.tables.table import Cells, Column, Table, factorize

_Numbers: TypeAlias = dict[str, dict[str, float]]
_Shares: TypeAlias = dict[str, Number | str]

_LAYOUT = (
    "A payoff table has a row for each option, with its name first, and a column for each state. "
    'One more row may be named "probability". If the rows are the states, give '
    + remedy("states_in_rows", True)
)
_UNNAMED = "column 1"  # What the reader calls an empty corner.
_PROBABILITY = re.compile(
    r"(?i)(\w+ )?(probabilit(y|ies)\b.*|probs?\.?)|.{0,6}[概機机]率.*"
    r"|(pr?(_?[ij])?|chance) ?[(（].*[)）]"
)
_ABOUT_CHANCE = re.compile(r"(?i)probab|\b(probs?|chances?|likelihoods?|odds)\b|[概機机]率")
_ENDS_IN_SHARE = re.compile(r"(?i).*[(（](p ?= ?)?(0?[.,]\d+|\d+/\d+|[\d.,]+ ?%)[)）]")
# What a solved exercise has beside its payoffs.
_WORKING = re.compile(
    r"(?i)(emv|ev|eol|expected( .+)?|m(ax|in)(im(um|ax|in))?|mean|totals?|sum|hurwicz|laplace"
    r"|(row|column) \w+|(\w+ )?regret|期望\w*|最[大小]\w*值|平均值|合[计計]|\w+[准準][则則])"
    r"( ?[(（].*)?"
)
_SUMMARIES: Mapping[str, Callable[[Sequence[float]], float]] = {
    "greatest": max,
    "least": min,
    "sum": sum,
    "mean": fmean,
}
_STATES = re.compile(r"(?i)states?( of nature)?|(自然)?[状狀][态態]")


def payoffs_in(
    path: FilePath, options: Mapping[str, Any], states_in_rows: bool
) -> tuple[_Numbers, _Shares | None]:
    """The payoffs by option and state, and any probabilities."""
    table = _opened(path, options)
    if states_in_rows:
        table = _turned(table)
    corner, *states = table.names
    rows = _rows(table, corner)
    named = next(filter(_PROBABILITY.fullmatch, rows), None)
    choices = {name: row for name, row in rows.items() if name != named}
    if not (choices and states):
        _refuse(path, "it has no options" if states else "it has no states")
    if fault := next(_faults_in_names(table, choices), None):
        _refuse(path, fault)
    by_state = _numbers(table, states, choices)
    payoffs = {option: {state: by_state[state][option] for state in states} for option in choices}
    faults = chain(_faults_in_figures(payoffs, "row"), _faults_in_figures(by_state, "column"))
    if fault := next(faults, None):
        _refuse(path, fault)
    if named is None:
        return payoffs, None
    cells = {state: _texts(table, state)[rows[named]] for state in states}
    return payoffs, _shares(cells, named, table.where(rows[named]))


def _refuse(place: FilePath, fault: str) -> NoReturn:
    raise DataError(f"{place}: {fault}. {_LAYOUT}.")


def _faults_in_names(table: Table, options: Collection[str]) -> Iterator[str]:
    """What the names show to be no option or no state."""
    corner, *states = table.names
    if _STATES.fullmatch(corner):
        yield f"the heading {corner!r} says that its rows are states"
    for name in (*options, *states):
        if _ABOUT_CHANCE.search(name) or _PROBABILITY.fullmatch(name):
            yield f"{name!r} seems to hold probabilities. Move them, or rename it"
        if _WORKING.fullmatch(name):
            yield f"{name!r} seems to be working. Remove it, or rename it"
    if all(map(_ENDS_IN_SHARE.fullmatch, states)):
        yield "its headings seem to hold probabilities. Move them, or rename the states"
    for state in states:
        if not re.search(r"\d", "".join(_texts(table, state))):
            yield f"the column {state!r} holds no numbers"
    are_numbers = not any(map(str.isalpha, "".join(options)))
    if are_numbers and corner != _UNNAMED and not re.search(r"\d", "".join(states)):
        yield f"{corner!r} may hold payoffs. If those numbers are names, leave its heading empty"


def _faults_in_figures(lines: _Numbers, kind: str) -> Iterator[str]:
    """The rows, or the columns, whose figures show that they may be no payoffs."""
    figures = {name: list(line.values()) for name, line in lines.items()}
    for name, own in figures.items():
        if min(own) >= 0 and max(own) < 1 and math.isclose(sum(own), 1):
            yield (
                f"the {kind} {name!r} sums to 1, as probabilities do. If it holds payoffs, write "
                "them all in another unit"
            )
    *others, last = figures.values()
    if len(others) < 2 or len(last) < 2 or last in others:
        return
    for what, summary in _SUMMARIES.items():
        if np.allclose(last, list(map(summary, zip(*others, strict=True))), rtol=TOLERANCE, atol=0):
            yield (
                f"the last {kind}, {list(lines)[-1]!r}, is the {what} of the others. Remove it, or "
                "if it is no working, move it before them"
            )


def _opened(path: FilePath, options: Mapping[str, Any]) -> Table:
    """States may be numbers, as demands are. An empty corner then shows that they are a header."""
    try:
        return open_table(path, options)
    except DataError:
        with suppress(DataError):
            if "header" not in options:
                table = open_table(path, {**options, "header": True})
                if table.names[0] == _UNNAMED:
                    return table
        raise


def _turned(table: Table) -> Table:
    """The table with its columns as rows. Its corner named the states, and is left empty."""
    assert table.origin
    corner, *others = table.names
    rows = [["", *_texts(table, corner)], *([name, *table.cells(name)] for name in others)]
    lines = [Line(number, list(map(as_cell, row))) for number, row in enumerate(rows, 1)]
    options = evolve(table.origin.options, header=True, names=None, skip=())
    origin = evolve(table.origin, name=f"{table.origin.name}, turned", options=options)
    return grid_table(lines, origin, ())


def _texts(table: Table, column: str) -> list[str]:
    return ["" if cell is None else as_text(cell).strip() for cell in table.cells(column)]


def _rows(table: Table, corner: str) -> dict[str, int]:
    rows: dict[str, int] = {}
    for row, name in enumerate(_texts(table, corner)):
        if not name or name in rows:
            has = short(name) if name else "none"
            _refuse(table.where(row), f"each row needs a name of its own, and this has {has}")
        rows[name] = row
    return rows


def _share(text: str) -> Number | None:
    """A probability has no thousands, so a comma in it is a decimal mark."""
    try:
        return evaluate(text.replace(",", "."), {})
    except ModelError:
        return None


def _shares(cells: Mapping[str, str], label: str, place: FilePath) -> _Shares:
    shares: _Shares = {}
    for state, text in cells.items():
        needs_sign = "%" in label and "%" not in text
        share = text if text == "rest" else _share(text + "%" if needs_sign else text)
        if share is None:
            raise DataError(f"{place}: the probability of {state!r} is no number.")
        shares[state] = share
    return shares


def _some_rows(table: Table, rows: Sequence[int]) -> Table:
    def column(name: str, wanted: Feature | None) -> Column | Cells:
        found = table.column(name, wanted).take(np.array(rows, dtype=np.int64))
        if isinstance(found, Column):
            return found
        # The cells of the other rows must not be read.
        return Cells(*factorize(found.distinct[code] for code in found.codes))

    return evolve(
        table,
        n_rows=len(rows),
        column=column,
        cells=lambda name: [table.cells(name)[row] for row in rows],
        origin=table.origin
        and evolve(table.origin, line=lambda row: table.line(rows[row]), only_numbers=True),
    )


def _numbers(table: Table, names: Sequence[str], rows: Mapping[str, int]) -> _Numbers:
    """Some rows of some columns, by heading and then by label."""
    part = _some_rows(table, list(rows.values()))
    wanted = {name: Feature(name, "numeric") for name in names}
    columns = dict(read_columns(part, wanted))
    values = {name: columns[name].encode(wanted[name]).tolist() for name in names}
    for name, own in values.items():
        if gaps := np.flatnonzero(~np.isfinite(own)).tolist():
            raise DataError(f"{part.where(gaps[0])}: the payoff under {name!r} is no number.")
    units = {columns[name].notation.unit: name for name in names if any(values[name])}
    if len(units) > 1:
        raise DataError(f"The payoffs under {listing(units.values())} are not in one unit.")
    return {name: dict(zip(rows, values[name], strict=True)) for name in names}
