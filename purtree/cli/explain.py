"""Write out an induction, a pruning or a rollback step by step, or say why a row got its answer.

examples:
  purtree explain --example loan --algorithm id3 --lang zh --detail full
  purtree explain --example watermelon-numeric -o lecture.tex --chart regions.png
  purtree explain loans.csv --target repaid --algorithm c45 --prune pep --format markdown
  purtree explain --example factory
  purtree explain payoffs.csv --criteria --optimism 0.6
  purtree explain model.json --row income=52000 owner=yes
  purtree explain model.json --row 17 --data new.csv
"""

from argparse import Namespace
from typing import Any, cast

import numpy as np
from attrs import evolve

import purtree as pt
from purtree.base import checks
from purtree.base.blocks import written
from purtree.base.checks import require_name, unused
from purtree.base.choices import AlgorithmName
from purtree.base.errors import OptionError
from purtree.base.words import words
from purtree.cli import console, inputs, learning, models, payoffs
from purtree.cli.flags import LIST, Flag, flag, given, group, refuse
from purtree.cli.values import pairs
from purtree.formats.tables.files.grid import grid_table
from purtree.formats.tables.files.header import Line
from purtree.formats.tables.options import reading
from purtree.formats.tables.table import Origin

USUAL = (
    "--example --target --algorithm --prune --valid --detail --row --data --output --format --lang"
)
FLAGS = (
    *inputs.table_flags("a table with --target, a saved tree, or a decision model"),
    flag("--row", metavar="COLUMN=VALUE", help="a row's values, or its number in --data", **LIST),
    flag(
        "--data", reads=True, metavar="FILE", help="the table that holds --row; its first row is 1"
    ),
    flag("--detail", choices=("brief", "full"), help="full writes out every line of the lecture"),
    console.CHART.but(help="draw the tree's regions; with no table, the impurities"),
    flag("--max-nodes", type=int, metavar="N", help="the most nodes to work through (200)"),
    *console.document_flags("text", "markdown", "latex"),
    models.RULES_FILE,
    group(payoffs.FLAGS.title, *payoffs.FLAGS.flags, payoffs.GOAL),
    *learning.learning_flags("id3"),
)


def _row(arguments: Namespace, rules: pt.RuleList) -> Any:
    if not arguments.data:
        names = list(rules.schema.positions)
        typed = list(pairs(arguments.row, "--row", "COLUMN=VALUE, or a number with --data", names))
        header = [require_name(name, names, "--row column") for name, _ in typed]
        # Read as a file's line is. One more cell keeps a row of missing values from being blank.
        lines = [
            Line(1, [*header, unused("row", names)]),
            Line(2, [*(value for _, value in typed), "1"]),
        ]
        return grid_table(lines, Origin("--row", reading(inputs.reading_options(arguments))), ())
    table = inputs.table(arguments.data, arguments, rules.tested)
    table = table.with_blanks or table
    text = " ".join(arguments.row)
    if not (text.isdecimal() and 1 <= int(text) <= table.n_rows):
        raise OptionError(f"With --data, --row is a number from 1 to {table.n_rows}, not {text}.")
    index = int(text) - 1
    return evolve(
        table,
        n_rows=1,
        with_blanks=None,
        column=lambda name, wanted: table.column(name, wanted).take(np.array([index])),
        cells=lambda name: [table.cells(name)[index]],
    )


def _worked(arguments: Namespace) -> str:
    settings = given(arguments, ("lang", "format", "max_nodes", "detail"))
    if given(arguments, payoffs.FLAGS.flags):
        unused: list[Flag | str] = [
            *inputs.ROLES,
            *learning.GROWING,
            *learning.PRUNING,
            "example",
            "chart",
        ]
        refuse(arguments, unused, "does not apply to a payoff table")
        if not arguments.source:
            raise OptionError("Name the file of the payoff table.")
        return pt.explain(payoffs.criteria(arguments, arguments.source), **settings)
    refuse(arguments, ["goal"], "goes with --criteria")
    prunes = learning.prunes(arguments)
    if inputs.wants_table(arguments):
        name = learning.algorithm(arguments, "id3")
        checks.one_of("For explain, --algorithm", name, ("id3", "c45", "cart"))
        data = inputs.training(arguments)
        valid = learning.validation(arguments, data.schema)
        options = learning.growth(arguments, data, valid)
        plan = learning.plan(arguments, learning.grower(arguments, name, options), data, valid)
        pruner = plan.pruner if prunes else None
        learning.note_held_out(plan, data)
        if arguments.chart:
            console.emit_chart(plan.pruner(plan.tree), arguments.chart, arguments.lang, plan.rows)
        return pt.explain(
            plan.rows, cast(AlgorithmName, name), pruner=pruner, **settings, **options
        )
    refuse(arguments, ["chart"], "needs a table")
    if arguments.example == "factory" and arguments.detail == "full":
        by_tag: dict[str, str] = {tag: example for example, tag in inputs.FACTORIES.items()}
        arguments.example = by_tag[words(arguments.lang)["tag"]]
    model = models.stored(arguments)
    refuse(arguments, models.learning_options(arguments), "is for learning from a table")
    if isinstance(model, pt.RuleList):
        raise OptionError("Rules have no working to show. Ask about one row with --row.")
    if not isinstance(model, pt.Tree):
        refuse(arguments, learning.PRUNING, "does not apply to a decision model")
        return pt.explain(model, **settings)
    if not prunes:
        raise OptionError("For a saved tree, give --row or --prune. Its growth needs the table.")
    valid = learning.validation(arguments, model.schema)
    return pt.explain(model, pruner=learning.pruner(arguments, valid), **settings)


def run(arguments: Namespace) -> None:
    say = words(arguments.lang)
    if arguments.chart and not (arguments.source or arguments.example):
        console.emit_chart("impurities", arguments.chart, arguments.lang)
        return
    if arguments.row:
        unused: list[Flag | str] = [
            *models.learning_options(arguments),
            *learning.PRUNING,
            *payoffs.FLAGS.flags,
            "goal",
            "detail",
            "chart",
        ]
        refuse(arguments, unused, "does not go with --row, which asks about a saved model")
        rules = pt.to_rules(models.rules_source(arguments))
        text = written(pt.why(rules, _row(arguments, rules)).blocks(say), arguments.format)
    else:
        refuse(arguments, ["data"], "goes with --row")
        text = _worked(arguments)
    console.emit(text, arguments.output)
