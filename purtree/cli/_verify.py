"""Write test rows for a deployed model, or check the answers that it gave to them.

examples:
  purtree verify model.json -o rows.csv
  purtree verify model.json answers.csv      # exit status 1 if an answer is wrong or absent
"""

import math
from argparse import Namespace
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

import purtree as pt
from purtree import _checks
from purtree.cli import _inputs, _models
from purtree.cli._console import OUTPUT, RAW, emit, log, room
from purtree.cli._flags import flag
from purtree.data.schema import find_name, unused
from purtree.data.table import Table
from purtree.data.values import Answer, as_code, as_number, as_text, as_truth, plain
from purtree.document.blocks import Block, Grid, written
from purtree.document.phrases import shown
from purtree.errors import DataError, warn
from purtree.export._csv import csv_text
from purtree.rules.fingerprint import fingerprint
from purtree.rules.match import fired, has_shares
from purtree.sql.expression import OUTPUTS, answers_of

_LISTED = 20  # Wrong answers.
_CLOSE = 1e-9  # Of a number's size.


FLAGS = (
    _models.MODEL,
    flag(
        "answers",
        reads=True,
        nargs="?",
        metavar="ANSWERS",
        help="witness, with prediction, rule or probability",
    ),
    flag("--decimals", type=int, metavar="N", help="the most that the other system keeps"),
    RAW,
    OUTPUT,
    *_models.LOADING,
)


class _Fault(NamedTuple):
    witness: int
    output: str
    given: object
    expected: Answer


def _expected(rules: pt.RuleList, rows: list[dict[str, Answer]]) -> dict[str, list[Answer]]:
    """What each column that a deployed copy can give should hold."""
    columns = {
        name: np.array([feature.encode(row[name]) for row in rows], dtype=np.float64)
        for name, feature in rules._tested.items()
    }
    found = fired(rules, len(rows), columns).tolist()
    rated = has_shares(rules) and (rules.schema.event is not None or len(rules.schema.classes) == 2)
    whole = rules._sound(origin="tree")  # Pooled rates are what is deployed: no warning.
    outputs = {
        name: answers_of(whole if rated else rules, name, None)
        for name in OUTPUTS
        if rated or name != "probability"
    }
    return {name: [answers[position] for position in found] for name, answers in outputs.items()}


def _agrees(given: object, expected: Answer) -> bool:
    text = as_text(given).strip()
    if isinstance(expected, str):
        return expected in (given, text, text.removeprefix("'"))
    if isinstance(expected, bool):
        return bool(as_truth({"t": "true", "f": "false"}.get(text, text)) == expected)
    number = as_number(text)
    return number is not None and math.isclose(number, expected, rel_tol=_CLOSE)


def _faults(
    table: Table, key: str, expected: Mapping[str, Sequence[Answer]], names: Mapping[str, str]
) -> Iterator[_Fault]:
    size = len(expected["rule"])
    found = find_name(key, table.names)
    if found is None:
        raise DataError(f"The answers need the column {key!r}, which numbers the test rows.")
    numbers = [as_code(as_text(plain(cell)).strip()) for cell in table.cells(found)]
    if strange := [number for number in numbers if number not in range(1, size + 1)]:
        raise DataError(
            f"There are {size} test rows, but the answers name {_checks.listing(strange, 3)}. "
            "Were they written for another model, or with other --decimals?"
        )
    for output, name in names.items():
        for number, cell in zip(map(int, numbers), table.cells(name), strict=True):
            if not _agrees(cell, expected[output][number - 1]):
                yield _Fault(number, output, cell, expected[output][number - 1])
    first = next(iter(names))
    for number in sorted(set(range(1, size + 1)) - set(numbers)):
        yield _Fault(number, first, None, expected[first][number - 1])


def _check(
    arguments: Namespace, rules: pt.RuleList, rows: list[dict[str, Answer]], key: str
) -> int:
    table = _inputs.table(arguments.answers, arguments, [key])
    expected = _expected(rules, rows)
    taken = [*rules.schema.positions, rules.schema.target.name]
    found = {output: find_name(unused(output, taken), table.names) for output in expected}
    if not (names := {output: name for output, name in found.items() if name}):
        raise DataError(f"The answers need one of the columns {_checks.listing(expected)}.")
    faults = sorted(_faults(table, key, expected, names), key=lambda fault: fault.witness)
    by_number = {rule.number: rule for rule in rules}

    def cells(fault: _Fault) -> list[str]:
        rule = by_number[expected["rule"][fault.witness - 1]]
        row = rows[fault.witness - 1]
        values = ", ".join(
            f"{shown(c.feature)} = {'missing' if row[c.feature] is None else shown(row[c.feature])}"
            for c in rule.conditions
        )
        given = "nothing" if plain(fault.given) in (None, "") else shown(fault.given)
        right = shown(fault.expected)
        return [str(fault.witness), str(rule.number), fault.output, given, right, values]

    header = ["Witness", "Rule", "Column", "Given", "Expected", "Values"]
    blocks: list[Block] = [f"All {len(rows):,} test rows got the model's {' and '.join(names)}."]
    if faults:
        wrong = len({fault.witness for fault in faults})
        blocks = [f"{wrong:,} of {len(rows):,} test rows did not get the model's answer."]
        blocks.append(Grid(header, [cells(fault) for fault in faults[:_LISTED]], ">><<<<"))
    emit(written(blocks, room=room(arguments)), arguments.output)
    return int(bool(faults))


def run(arguments: Namespace) -> int:
    rules = pt.to_rules(_models.rules_source(arguments))
    rows = pt.witnesses(rules, decimals=arguments.decimals)
    key = unused("witness", rules.schema.positions)
    if arguments.answers:
        return _check(arguments, rules, rows, key)
    lines: list[list[object]] = [
        [key, *rules.schema.positions],
        *([n, *row.values()] for n, row in enumerate(rows, 1)),
    ]
    text = csv_text(lines, raw=arguments.raw)
    if text != csv_text(lines, raw=True):
        warn("Some cells look like formulas, and got a ' before them. For a database, give --raw.")
    log.info("%s test rows for the model %s.", len(rows), fingerprint(rules))
    emit(text, arguments.output)
    return 0
