"""Write one self-contained HTML page about a model or a decision.

A table gets the tree that fit gives by default. For any other, fit it first.

examples:
  purtree report loans.csv --target repaid -o report.html
  purtree report model.json --test held-out.csv --earlier in-force.json -o report.html
  purtree report --example factory -o factory.html
"""

from argparse import Namespace
from typing import Any

import purtree as pt
from purtree.cli import console, inputs, models
from purtree.cli.fit import fitted
from purtree.cli.flags import flag, given, keywords, refuse

USUAL = (
    "--example --target --data --test --earlier --title --owner --purpose --amount --payoffs "
    "--output --lang"
)
FLAGS = (
    *inputs.table_flags("a table with --target, a saved model, rules, or a decision"),
    flag(
        "--data",
        reads=True,
        metavar="FILE",
        help="a saved model's training rows, to check --test against",
    ),
    flag("--test", reads=True, metavar="FILE", help="labelled rows to score the model on"),
    flag("--earlier", reads=True, metavar="MODEL", help="show what changes against this model"),
    flag("--title", metavar="TEXT", help="the page's heading"),
    flag("--owner", metavar="TEXT", help="who answers for the model"),
    flag("--purpose", metavar="TEXT", help="what the model is for"),
    *models.MONEY,
    models.POSITIVE,
    models.TITLES,
    console.OUTPUT,
    console.LANG,
    models.RULES_FILE,
)


def _files(arguments: Namespace, role: str) -> dict[str, str]:
    """The name of each source, where FILE has this role."""
    names = given(arguments, ("data", "test", "earlier"))
    return {role: arguments.source or f"--example {arguments.example}", **names}


def run(arguments: Namespace) -> None:
    data: object = None
    test: object = None
    model: Any
    if is_table := inputs.wants_table(arguments):
        refuse(arguments, ["data"], "is for a saved tree")
        data = rows = inputs.training(arguments)
        model = fitted(arguments, rows)
    else:
        model = models.rules_source(arguments)
        refuse(arguments, models.learning_options(arguments), "is for a table")
    if isinstance(model, pt.decide.Solution):
        refuse(
            arguments,
            ["data", "test", "earlier", "positive", "titles", *models.MONEY],
            "does not apply to a decision model",
        )
    if arguments.data:
        data = inputs.labelled(arguments.data, model.schema, arguments, reader=model)
    if arguments.test:
        test = inputs.labelled(arguments.test, model.schema, arguments, second=True, reader=model)
    earlier = arguments.earlier and models.learned_model(arguments, arguments.earlier, model)
    settings = given(arguments, ("lang", "title", "owner", "purpose"))
    settings["files"] = _files(arguments, "data" if is_table else "model")
    settings |= keywords(arguments, [*models.MONEY, models.POSITIVE, models.TITLES])
    page = pt.export.to_html(model, data, test=test, earlier=earlier, **settings)
    console.emit(page, arguments.output)
