"""What each option pays in each state of the world: from a dict, a file or a model."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePath
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from attrs import evolve

from purtree._checks import listing, short
from purtree._files import FilePath
from purtree.data.build import open_table
from purtree.data.cells.deciding import read_columns
from purtree.data.schema import Feature
from purtree.data.table import Cells, Column, Table, factorize
from purtree.data.values import as_text
from purtree.decide._arithmetic import Expression, Number, evaluate
from purtree.decide._load import load
from purtree.decide._model import Fork, Goal, Model, configured
from purtree.decide._parameters import setting
from purtree.decide._resolve import resolve
from purtree.errors import DataError, ModelError, OptionError, note, warn

Payoffs: TypeAlias = Mapping[Any, Mapping[Any, Number]]  # By option, and then by state.
PayoffSource: TypeAlias = Mapping[Any, Mapping[Any, Expression]] | FilePath | Model | Fork

_MODEL_SUFFIXES = (".yaml", ".yml", ".json")
_PROBABILITY = re.compile(r"(prior )?(probabilit(y|ies)|probs?\.?)|.{0,4}[概機机]率", re.IGNORECASE)
_SHAPE = "A payoff table is one decision, each of whose options ends or meets the same one chance"


class PayoffTable(NamedTuple):
    payoffs: Payoffs
    probabilities: Mapping[Any, Expression] | None = None
    goal: Goal = "max"


def payoff_table(source: PayoffSource, options: Mapping[str, Any]) -> PayoffTable:
    """`options` are those for reading a file."""
    if isinstance(source, str | os.PathLike):
        if PurePath(source).suffix.lower() in _MODEL_SUFFIXES and options.keys() <= {"encoding"}:
            return _of_model(load(source, **options))
        return _of_file(open_table(source, options), str(source))
    if options:
        raise OptionError(f"{listing(options)}: these options are for reading files.")
    if isinstance(source, Model | Fork):
        return _of_model(configured(source, {}))
    return PayoffTable(_checked(source))


def _checked(given: object) -> Payoffs:
    """Exact payoffs, with the states of every option in one order."""
    if not isinstance(given, Mapping) or not all(isinstance(r, Mapping) for r in given.values()):
        forms = "{option: {state: payoff}}, a file or a model"
        raise OptionError(f"A payoff table is {forms}, not {short(given)}.")
    states = dict.fromkeys(state for row in given.values() for state in row)
    if not states:
        raise OptionError("A payoff table needs at least one option and one state.")
    for option, row in given.items():
        if lacking := [state for state in states if state not in row]:
            raise OptionError(f"The option {option!r} has no payoff for {listing(lacking)}.")
    return {
        option: {s: setting(f"The payoff of {option!r} in {s!r}", row[s], {}) for s in states}
        for option, row in given.items()
    }


def _of_model(model: Model) -> PayoffTable:
    stops = resolve(configured(model, {"criterion": "maximin"})).stops
    options = [stops[index] for index in stops[0].children]
    gambles = {o.branch: [stops[index] for index in o.children] for o in options if o.children}
    if stops[0].kind != "decision" or not gambles:
        raise ModelError(f"{_SHAPE}. This model does not start with a decision and a chance.")
    for option in options:
        ends = gambles.get(option.branch, ())
        if option.kind == "decision" or any(end.children for end in ends):
            raise ModelError(f"{_SHAPE}. More than that follows {option.branch!r}.")
    shares = {name: {end.branch: end.probability for end in ends} for name, ends in gambles.items()}
    first, states = next(iter(shares.items()))
    if other := next((name for name in shares if shares[name] != states), None):
        raise ModelError(f"{_SHAPE}. {first!r} and {other!r} differ in results or probabilities.")
    if model.utility is not None or model.risk_tolerance is not None:
        warn("The criteria compare the amounts themselves, and leave out the model's utility.")
    payoffs = {option.branch: dict.fromkeys(states, option.sunk) for option in options}
    for name, ends in gambles.items():
        payoffs[name] |= {end.branch: end.sunk for end in ends}
    known = {state: share for state, share in states.items() if share is not None}
    return PayoffTable(payoffs, known or None, model.goal)


def _of_file(table: Table, path: str) -> PayoffTable:
    """Options run down the first column, unless a column of probabilities shows that states do."""
    corner, *headings = table.names
    labels = _labels(table, corner)
    if column := next(filter(_PROBABILITY.fullmatch, headings), None):
        headings.remove(column)
        by_option = _numbers(table, headings, range(table.n_rows), labels)
        return PayoffTable(_checked(by_option), _shares(labels, table.cells(column)))
    across = [table.cells(name) for name in headings]
    lines = {label: [cells[row] for cells in across] for row, label in enumerate(labels)}
    line = _line_of_probabilities(lines, path)
    rows = [row for row, label in enumerate(labels) if label != line]
    by_state = _numbers(table, headings, rows, labels)
    payoffs = {labels[row]: {s: by_state[s][labels[row]] for s in headings} for row in rows}
    return PayoffTable(_checked(payoffs), None if line is None else _shares(headings, lines[line]))


def _labels(table: Table, column: str) -> list[str]:
    labels: dict[str, None] = {}
    for row, cell in enumerate(table.cells(column)):
        label = "" if cell is None else as_text(cell).strip()
        if not label or label in labels:
            raise DataError(
                f"{table.where(row)}: each row of a payoff table needs a name of its own in the "
                f"first column, and this has {short(label)}."
            )
        labels[label] = None
    return list(labels)


def _shares(states: Iterable[str], cells: Iterable[object]) -> dict[str, str]:
    """A probability has no thousands, so a comma in it is a decimal mark."""
    return {s: as_text(c).strip().replace(",", ".") for s, c in zip(states, cells, strict=True)}


def _sum_to_one(cells: Sequence[object]) -> bool:
    try:
        shares = [evaluate(as_text(cell).replace(",", "."), {}) for cell in cells]
    except ModelError:
        return False
    return sum(shares) == 1 and all(0 < share < 1 for share in shares)


def _line_of_probabilities(lines: Mapping[str, Sequence[object]], path: str) -> str | None:
    if named := next(filter(_PROBABILITY.fullmatch, lines), None):
        return named
    likely = [label for label, cells in lines.items() if _sum_to_one(cells)]
    if len(likely) != 1:
        return None
    if re.fullmatch(r"[Pp] ?([(（].*[)）])?", likely[0]):
        note(f"{path}: took the row {likely[0]!r} for the probabilities.")
        return likely[0]
    warn(
        f'{path}: {likely[0]!r} is taken for an option. Name a row of probabilities "probability".'
    )
    return None


def _numbers(
    table: Table, names: Sequence[str], rows: Sequence[int], labels: Sequence[str]
) -> dict[str, dict[str, float]]:
    """Some rows of some columns, by heading and then by label."""
    taken = np.array(rows, dtype=np.int64)

    def column(name: str, wanted: Feature | None) -> Column | Cells:
        found = table.column(name, wanted).take(taken)
        if isinstance(found, Column):
            return found
        # The cells of the other rows must not be read.
        return Cells(*factorize(found.distinct[code] for code in found.codes))

    part = evolve(
        table,
        n_rows=len(rows),
        column=column,
        cells=lambda name: [table.cells(name)[row] for row in rows],
        origin=table.origin and evolve(table.origin, line=lambda row: table.line(rows[row])),
    )
    wanted = {name: Feature(name, "numeric") for name in names}
    columns = dict(read_columns(part, wanted))
    values = {name: columns[name].encode(wanted[name]).tolist() for name in names}
    for name, own in values.items():
        if gaps := np.flatnonzero(~np.isfinite(own)).tolist():
            raise DataError(f"{part.where(gaps[0])}: the payoff under {name!r} is no number.")
    units = {columns[name].notation.unit: name for name in names if any(values[name])}
    if len(units) > 1:
        raise DataError(f"The payoffs under {listing(units.values())} are not in one unit.")
    return {n: {labels[row]: x for row, x in zip(rows, values[n], strict=True)} for n in names}
