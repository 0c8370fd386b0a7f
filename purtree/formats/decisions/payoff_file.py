"""A payoff table in a file, as courses and spreadsheets lay one out."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np
from attrs import evolve

from purtree.base.checks import listing, short
from purtree.base.errors import DataError, ModelError, note, warn
from purtree.base.files import FilePath
from purtree.base.values import as_text
from purtree.core.data.schema import Feature
from purtree.core.expected.arithmetic import Number, evaluate
from purtree.formats.tables.build import open_table
from purtree.formats.tables.cells.deciding import read_columns
from purtree.formats.tables.table import Cells, Column, Table, factorize

_Numbers: TypeAlias = dict[str, dict[str, float]]
_Shares: TypeAlias = dict[str, Number | str]

_UNNAMED = "column 1"  # What the reader calls an empty corner.
_PROBABILITY = re.compile(
    r"(?i)(\w+ )?(probabilit(y|ies)\b.*|probs?\.?)|.{0,6}[概機机]率.*"
    r"|(pr?(_?[ij])?|chance) ?[(（].*[)）]"
)
_SYMBOL = re.compile(r"(?i)(pr?(_?[ij])?|chance)?")  # Such as P, or no name at all.
_IN_HEADING = re.compile(r"(?i)(.+?) ?[(（](?:p ?= ?|[概機]率 ?)?([\d.,/% ]+)[)）]")
# What a solved exercise has beside its payoffs.
_WORKING = re.compile(
    r"(?i)(emv|ev|expected (monetary )?(value|payoff|profit|cost)|m(ax|in)im(ax|in)|hurwicz|laplace"
    r"|(row|column) (min|max|average|mean)\w*|(\w+ )?regret"
    r"|期望(收益|[损損]益)?值?|最[大小]\w+值|\w+[准準][则則])( ?[(（].*)?"
)
_SUMMARY = re.compile(r"(?i)(min|max)(imum)?|mean|total|sum|最[大小]值|平均值|合[计計]")
_STATES = re.compile(r"(?i)states?( of nature)?|(自然)?[状狀][态態]")
# The reader's advice on categories and missing values, of which a payoff table has none.


def payoffs_in(path: FilePath, options: Mapping[str, Any]) -> tuple[_Numbers, _Shares | None]:
    """The payoffs by option and state, and any probabilities.

    Options run down the first column, unless a column of probabilities shows that states do.
    """
    table = _opened(path, options)
    if not table.n_rows:
        raise DataError(f"{path} has no rows, and a payoff table needs one for each option.")
    corner, *headings = _columns(table, path)
    labels = _texts(table, corner)
    if column := _named_probabilities(headings, path) or _lettered(table, headings):
        headings.remove(column)
        rows = _rows(table, labels, _without_working(labels, path))
        cells = _texts(table, column)
        _check_names(headings, rows, path)
        shares = _shares({state: cells[row] for state, row in rows.items()}, column, path)
        return _numbers(table, headings, rows), shares

    states = _without_working(headings, path)
    across = {state: _texts(table, state) for state in states}
    lines = [{state: cells[row] for state, cells in across.items()} for row in range(table.n_rows)]
    line = _row_of_probabilities(labels, lines, path)
    rows = _rows(table, labels, labels, but=line)
    _check_names(rows, states, path)
    _check_corner(corner, rows, path)
    by_state = _numbers(table, states, rows)
    payoffs = {option: {state: by_state[state][option] for state in states} for option in rows}
    if line is None:
        return payoffs, _shares_in_headings(states, path)
    return payoffs, _shares(lines[line], labels[line], table.where(line))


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


def _texts(table: Table, column: str) -> list[str]:
    return ["" if cell is None else as_text(cell).strip() for cell in table.cells(column)]


def _columns(table: Table, path: FilePath) -> list[str]:
    """The column of names and those of numbers, without a margin, row numbers or remarks."""
    names = list(table.names)
    while names[1:] and not any(_texts(table, names[0])):
        del names[0]
    is_numbered = names[0] == table.row_names and all(map(str.isdigit, _texts(table, names[0])))
    if is_numbered and names[1:] and all(text[:1].isalpha() for text in _texts(table, names[1])):
        del names[0]
    for name in names[1:]:
        whole = "".join(_texts(table, name))
        if any(map(str.isalpha, whole)) and not any(map(str.isdigit, whole)):
            if not any(text[:1].isalpha() for text in _texts(table, names[0])):
                raise DataError(f"{path}: the names under {name!r} must be the first column.")
            warn(f"{path}: left out the column {name!r}, which holds no numbers.")
            names.remove(name)
    return names


def _without_working(states: Sequence[str], path: FilePath) -> list[str]:
    if working := list(filter(_WORKING.fullmatch, states)):
        warn(f"{path}: took {listing(working)} for working, which is left out of the states.")
    return [state for state in states if state not in working]


def _check_names(options: Iterable[str], states: Iterable[str], path: FilePath) -> None:
    for name in options:
        if _WORKING.fullmatch(name) or _SUMMARY.fullmatch(name) or name.lower() == "best":
            warn(f"{path}: {name!r} is taken for an option. If it is working, remove it.")
    for name in filter(_SUMMARY.fullmatch, states):
        warn(f"{path}: {name!r} is taken for a state. If it is working, remove it.")


def _check_corner(corner: str, options: Iterable[str], path: FilePath) -> None:
    if _STATES.fullmatch(corner):
        warn(f'{path}: each row is taken for an option, as there is no "probability" column.')
    elif corner != _UNNAMED and not any(map(str.isalpha, "".join(options))):
        note(f"{path}: took the numbers under {corner!r} for the names of the options.")


def _rows(
    table: Table, labels: Sequence[str], wanted: Sequence[str], but: int | None = None
) -> dict[str, int]:
    rows: dict[str, int] = {}
    for row, label in enumerate(labels):
        if row == but or label not in wanted:
            continue
        if not label or label in rows:
            raise DataError(
                f"{table.where(row)}: each row of a payoff table needs a name of its own in the "
                f"first column, and this has {short(label) if label else 'none'}."
            )
        rows[label] = row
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


def _are_shares(cells: Iterable[str]) -> bool:
    return all(0 < (_share(cell) or 0) < 1 for cell in cells)


def _sum_to_one(cells: Iterable[str]) -> bool:
    shares = [_share(cell) or 0 for cell in cells]
    return sum(shares) == 1 and all(0 <= share < 1 for share in shares)


def _named_probabilities(names: Sequence[str], path: FilePath) -> str | None:
    named = list(filter(_PROBABILITY.fullmatch, names))
    if named[1:]:
        raise DataError(f"{path}: keep only one of {listing(named)}.")
    return named[0] if named else None


def _lettered(table: Table, headings: Sequence[str]) -> str | None:
    """A column of probabilities that is only called P."""
    likely = (name for name in headings if _SYMBOL.fullmatch(name))
    return next((name for name in likely if _sum_to_one(_texts(table, name))), None)


def _row_of_probabilities(
    labels: Sequence[str], lines: Sequence[Mapping[str, str]], path: FilePath
) -> int | None:
    if named := _named_probabilities(labels, path):
        return labels.index(named)
    likely = [row for row, line in enumerate(lines) if _sum_to_one(line.values())]
    if len(likely) != 1:
        for label, line in zip(labels, lines, strict=True):
            if label and _SYMBOL.fullmatch(label) and _are_shares(line.values()):
                warn(f"{path}: {label!r} is taken for an option, since its row does not sum to 1.")
        return None
    label = labels[likely[0]]
    if _SYMBOL.fullmatch(label):
        note(f"{path}: took the row that sums to 1 for the probabilities.")
        return likely[0]
    warn(f'{path}: {label!r} is taken for an option. Name a row of probabilities "probability".')
    return None


def _shares_in_headings(states: Sequence[str], path: FilePath) -> _Shares | None:
    """As in "Good (0.7)"."""
    found = {state: match[2] for state in states if (match := _IN_HEADING.fullmatch(state))}
    if len(found) < len(states):
        return None
    if not _sum_to_one(found.values()):
        if _are_shares(found.values()):
            warn(f"{path}: the shares in the headings do not sum to 1, and are left out.")
        return None
    note(f"{path}: took the probabilities from the headings.")
    return _shares(found, "", path)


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
