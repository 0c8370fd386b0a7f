"""Write test rows for a deployed model, or check the answers that it gave to them.

examples:
  purtree verify model.json -o rows.csv
  # exit status 1 if an answer is wrong or absent:
  purtree verify model.json answers.csv
  purtree verify model.json -o check.sql --dialect postgres --against deployed.sql
"""

from argparse import Namespace
from collections.abc import Sequence

import purtree as pt
from purtree.apps.answers import fired_for
from purtree.apps.audit.answers import (
    Answers,
    Cells,
    Fault,
    cell_of,
    fired_on,
    require_telling,
)
from purtree.apps.audit.precision import decimals_of
from purtree.apps.audit.script import check_script
from purtree.base import checks
from purtree.base.blocks import Block, Grid, written
from purtree.base.checks import unused
from purtree.base.errors import OptionError, PurtreeWarning, ignoring, warn
from purtree.base.files import decode, read_bytes
from purtree.base.phrases import shown
from purtree.base.values import Ints, plain
from purtree.cli import export, inputs, models
from purtree.cli.console import OUTPUT, RAW, emit, log, room
from purtree.cli.flags import flag, group, keywords, refuse
from purtree.cli.values import items, pair
from purtree.core.rules.fingerprint import fingerprint
from purtree.formats.csv import csv_text
from purtree.formats.sql.dialects import dialect_named
from purtree.formats.stored_values import preparation
from purtree.formats.tables.files.delimited import read_delimited
from purtree.formats.tables.options import Reading
from purtree.formats.tables.table import Origin

_LISTED = 20  # Wrong answers.

_SCRIPT = (
    flag("--against", reads=True, metavar="FILE", help="your own expression, to be checked"),
    *export.SQL,
)
USUAL = "--output --dialect --against --gives --columns --decimals"
FLAGS = (
    models.MODEL,
    flag(
        "answers",
        reads=True,
        nargs="?",
        metavar="ANSWERS",
        help="witness, with prediction, rule or probability",
    ),
    flag(
        "--decimals",
        action="append",
        metavar="[COLUMN=]N",
        help="the most that the other system keeps; all for floats",
    ),
    RAW,
    OUTPUT,
    group("for a script, as with -o check.sql", *_SCRIPT),
    *models.LOADING,
)


def _decimals(texts: list[str] | None, rules: pt.RuleList) -> dict[str, int | None]:
    def digits(text: str) -> int | None:
        if text != "all" and not text.isdecimal():
            raise OptionError(f"--decimals takes a number of digits, or all, not {text!r}.")
        return None if text == "all" else int(text)

    usual, own = None, {}
    for text in items(texts):
        if "=" in text:
            name, kept = pair(text, "--decimals", "COLUMN=N", rules.schema.positions)
            own[rules.schema.feature(name).name] = digits(kept)
        else:
            usual = digits(text)
    return decimals_of(rules, usual) | own


def _whole(rules: pt.RuleList, decimals: dict[str, int | None]) -> list[str]:
    return [name for name in rules.tested if decimals.get(name) == 0]


def _assumed(whole: Sequence[str]) -> list[str]:
    names = checks.listing(whole, len(whole))
    said = f"Taken as whole numbers or seconds: {names}. For others, give --decimals COLUMN=all."
    return [said] if whole else []


def _csv(rules: pt.RuleList, rows: Sequence[Cells], key: str, *, raw: bool) -> str:
    features = rules.schema.features
    lines = ([n, *(cell_of(row[f.name], f) for f in features)] for n, row in enumerate(rows, 1))
    return csv_text([[key, *rules.schema.positions], *lines], raw=raw)


def _fired_on_file(rules: pt.RuleList, text: str) -> Ints:
    table = read_delimited(
        text.encode(), Origin("The test rows", Reading(delimiter=",")), rules.tested
    )
    with ignoring(PurtreeWarning):
        return fired_for(rules, table, {})


def _grid(faults: Sequence[Fault], rules: pt.RuleList, rows: Sequence[Cells], found: Ints) -> Grid:
    def cells(fault: Fault) -> list[str]:
        rule, row = rules[int(found[fault.witness - 1])], rows[fault.witness - 1]
        values = ", ".join(
            f"{shown(c.feature)} = {'missing' if row[c.feature] is None else shown(row[c.feature])}"
            for c in rule.conditions
        )
        given = "nothing" if plain(fault.given) in (None, "") else shown(fault.given)
        right = shown(fault.expected)
        return [str(fault.witness), str(rule.number), fault.output, given, right, values]

    header = ["Witness", "Rule", "Column", "Given", "Expected", "Values"]
    return Grid(header, list(map(cells, faults[:_LISTED])), ">><<<<")


def _verdict(answers: Answers, text: str) -> tuple[list[Block], int]:
    """A copy may get the rows from the file or as values, but not each by turns."""
    rules, rows = answers.rules, answers.rows
    ways = _fired_on_file(rules, text), fired_on(rules, rows)
    tries = ((answers.faults(found), found) for found in ways)
    faults, found = min(tries, key=lambda each: len(each[0]))
    if faults:
        wrong = len({fault.witness for fault in faults})
        said = f"{wrong:,} of {len(rows):,} test rows did not get the model's answer."
        steps = preparation(rules)
        return [said, _grid(faults, rules, rows, found), *([" ".join(steps)] if steps else [])], 1
    outputs = (output.answers for output in answers.outputs.values())
    require_telling(rules, outputs, "Add the column probability or rule to the answers.")
    return [f"All {len(rows):,} test rows got the model's {' and '.join(answers.outputs)}."], 0


def _script(
    arguments: Namespace, rules: pt.RuleList, rows: Sequence[Cells], whole: list[str]
) -> str:
    options = keywords(arguments, export.SQL, rules.schema.positions)
    if path := arguments.against:
        content = read_bytes(path, OptionError)
        options["against"] = decode(content, arguments.encoding or "utf-8", path, OptionError)
    dialect = dialect_named(options.pop("dialect", "duckdb"))
    return check_script(rules, rows, whole, dialect, **options)


def run(arguments: Namespace) -> int:
    rules = pt.to_rules(models.rules_source(arguments))
    decimals = _decimals(arguments.decimals, rules)
    whole = _whole(rules, decimals)
    rows: Sequence[Cells] = pt.witnesses(rules, decimals=decimals)
    is_sql = (
        arguments.dialect or arguments.against or str(arguments.output).lower().endswith(".sql")
    )
    if is_sql and not arguments.answers:
        text = _script(arguments, rules, rows, whole)
    else:
        for_scripts = [each for each in _SCRIPT if not (each.dest == "label" and arguments.answers)]
        refuse(arguments, for_scripts, "is for a script, as with -o check.sql")
        key = unused("witness", rules.schema.positions)
        text = _csv(rules, rows, key, raw=arguments.raw)
        if arguments.answers:
            table = inputs.table(arguments.answers, arguments, [key])
            blocks, status = _verdict(Answers(table, key, rules, rows, arguments.label), text)
            emit(written([*blocks, *_assumed(whole)], room=room(arguments)), arguments.output)
            return status
        if text != _csv(rules, rows, key, raw=True):
            warn("Cells that look like formulas got a ' before them. For a database, give --raw.")
    log.info(
        "%s",
        " ".join([f"{len(rows)} test rows for the model {fingerprint(rules)}.", *_assumed(whole)]),
    )
    emit(text, arguments.output)
    return 0
