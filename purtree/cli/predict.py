"""Give a model's answer for each row of a table, and the rate of any event, as CSV.

examples:
  purtree predict model.json new.csv
  purtree predict model.json new.csv --keep --proba --rule -o answers.csv
"""

from argparse import Namespace
from collections.abc import Sequence

import numpy as np

import purtree as pt
from purtree.apps.answers import fired_for
from purtree.base.checks import listing, require_name, unused
from purtree.base.errors import note
from purtree.base.values import Answers, as_text
from purtree.cli import inputs, models
from purtree.cli.console import OUTPUT, RAW, emit
from purtree.cli.flags import flag, refuse, switch
from purtree.cli.values import items
from purtree.core.rules.model import gives_rates
from purtree.formats.csv import csv_text
from purtree.formats.tables.batches import are_test_rows
from purtree.formats.tables.conform import encode_rows
from purtree.formats.tables.table import Table

USUAL = "--keep --proba --rule --encoding --output"
FLAGS = (
    models.ANY_MODEL,
    flag("rows", reads=True, metavar="FILE", help="the table, or - for standard input"),
    flag(
        "--keep", nargs="*", metavar="COLUMN", help="put these columns, or all, before the answer"
    ),
    switch("--proba", "add each class's probability"),
    switch("--rule", "add the number of the rule that fired, and any name"),
    flag("--missing", choices=("route", "blend"), default="route", help="blend mixes as C4.5 does"),
    flag(
        "--unknown",
        choices=("check", "route", "warn", "error"),
        default="check",
        help="route answers even rows that the model cannot read",
    ),
    RAW,
    OUTPUT,
    *models.LOADING,
)


def _note_new_blanks(model: pt.Tree | pt.RuleList, table: Table) -> None:
    """No training row showed where these should go."""
    complete = [name for name, f in model.tested.items() if f.complete and not f.is_discrete]
    if not complete or are_test_rows(table, model.schema):
        return
    columns = encode_rows(table, model, {})[1]
    if blank := [name for name in complete if np.isnan(columns[name]).any()]:
        note(
            f"There are missing values in {listing(blank)}, which had none in training. "
            "They follow the conditions marked †."
        )


def run(arguments: Namespace) -> None:
    if arguments.missing == "blend":
        refuse(arguments, ["rule"], "does not go with --missing blend, which mixes several rules")
    model = models.rules_source(arguments)
    model = pt.to_rules(model) if isinstance(model, pt.decide.Solution) else model
    table = inputs.table(arguments.rows, arguments, model.tested)
    table = table.with_blanks or table
    named = [
        require_name(n, table.names, "--keep column") for n in items(arguments.keep, table.names)
    ]
    kept = [] if arguments.keep is None else named or table.names
    columns: dict[str, Sequence[object]] = {name: table.cells(name) for name in kept}

    def add(name: str, values: Answers) -> None:
        columns[unused(name, columns)] = values.tolist()

    answers = pt.predict(model, table, missing=arguments.missing, unknown=arguments.unknown)
    add("prediction", answers)
    _note_new_blanks(model, table)
    event = model.schema.event
    if arguments.proba or (event is not None and gives_rates(pt.to_rules(model))):
        shares = pt.predict_proba(model, table, missing=arguments.missing, unknown="route")
        for label, column in zip(model.schema.classes, shares.T, strict=True):
            if arguments.proba or label == event:
                add(f"p_{as_text(label)}", column)
    if arguments.rule:
        rules = pt.to_rules(model)
        found = fired_for(rules, table, {})
        add("rule", np.array([rule.number for rule in rules])[found])
        if rules.is_named:
            add("name", np.array([rule.name for rule in rules], dtype=object)[found])
    text = csv_text([columns, *zip(*columns.values(), strict=True)], raw=arguments.raw)
    emit(text, arguments.output)
