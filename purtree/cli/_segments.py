"""Give each rule's rows, events and rate, in training or on a table.

examples:
  purtree segments model.json held-out.csv
  purtree segments model.json held-out.csv --event bad -o segments.csv --chart gains.png
"""

from argparse import Namespace

import purtree as pt
from purtree import export
from purtree.cli import _console, _inputs, _models
from purtree.cli._flags import flag, given
from purtree.document.subjects import blocks_of
from purtree.document.words import words
from purtree.models import labelled_schema

FLAGS = (
    _models.MODEL,
    flag(
        "rows",
        reads=True,
        nargs="?",
        metavar="FILE",
        help="labelled rows; by default the training counts are used",
    ),
    *_models.JUDGING,
    _models.CONFIDENCE,
    _console.CHART.but(help="draw gains, ROC and calibration, as .png, .svg or .pdf"),
    *_console.document_flags("text", "markdown", "csv", "json"),
)


def run(arguments: Namespace) -> None:
    words(arguments.lang)
    model = _models.learned_model(arguments)
    rows = arguments.rows and _inputs.labelled(arguments.rows, labelled_schema(model), arguments)
    found = pt.evaluation.segments(model, rows, **given(arguments, ["confidence"]))
    if arguments.format in ("text", "markdown"):
        _console.emit_blocks(blocks_of(found, words(arguments.lang)), arguments)
    elif arguments.format == "csv":
        _console.emit(export.to_csv(found, lang=arguments.lang), arguments.output)
    else:
        _console.emit(export.to_json(found), arguments.output)
    if arguments.chart:
        _console.emit_chart(found, arguments.chart, arguments.lang)
