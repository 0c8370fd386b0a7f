"""Give each rule's rows and its rate or mean, in training or on a table.

Of a model of classes without an event, give how often each rule is right on the table.
With --cutoffs, give what taking the safest segment, the two safest and so on would come to.

examples:
  purtree segments model.json held-out.csv
  purtree segments model.json held-out.csv --event bad -o segments.csv --chart gains.png
  purtree segments model.json held-out.csv --cutoffs --amount loan --payoffs good=0.1 bad=-0.6
"""

from argparse import Namespace
from collections.abc import Sequence

import purtree as pt
from purtree.apps.judge.counting import event_schema
from purtree.apps.judge.event_rates import event_or_none
from purtree.cli import console, inputs, models
from purtree.cli.flags import flag, given, group, keywords, refuse, switch

USUAL = (
    "--event --cutoffs --amount --payoffs --highest-first --chart --encoding --output "
    "--format --lang"
)
FLAGS = (
    models.MODEL,
    flag(
        "rows",
        reads=True,
        nargs="?",
        metavar="FILE",
        help="labelled rows; by default the training counts are used",
    ),
    group(
        "cut-offs",
        switch("--cutoffs", "a line for each cut-off, as the flags below imply"),
        *models.MONEY,
        *models.DIRECTION,
    ),
    *models.JUDGING,
    models.CONFIDENCE,
    console.CHART.but(
        help="draw gains, ROC and calibration, the means or the cut-offs, as .png, .svg or .pdf"
    ),
    *console.document_flags("text", "markdown", "csv", "json"),
)


def _has_only_labels(model: pt.Tree | pt.RuleList, rows: object) -> bool:
    schema = event_schema(model.schema, None, rows)
    return bool(schema.classes) and event_or_none(schema) is None and not model.actions


def run(arguments: Namespace) -> None:
    model = models.learned_model(arguments)
    rows = arguments.rows and inputs.labelled(arguments.rows, model.schema, arguments, reader=model)
    level, money = given(arguments, ["confidence"]), keywords(arguments, models.MONEY)
    found: Sequence[object]
    order = models.direction(arguments)
    if arguments.cutoffs or order or money:
        found = pt.evaluation.cutoffs(model, rows, **order, **money, **level)
    elif rows is not None and _has_only_labels(model, rows):
        refuse(arguments, ["confidence", "chart"], "needs an --event")
        found = pt.evaluation.score_rules(model, rows)
    else:
        found = pt.evaluation.segments(model, rows, **level)
    console.emit_result(found, arguments)
    if arguments.chart:
        console.emit_chart(found, arguments.chart, arguments.lang)
