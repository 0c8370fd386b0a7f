"""Hold each rule's share of new rows, and its rate, against training. The rows need no outcomes.

examples:
  purtree drift model.json this-month.csv
  purtree drift model.json this-month.csv --limit 0.25 --check-rates   # exit status 1 if not met
"""

import math
from argparse import Namespace

import purtree as pt
from purtree import _checks
from purtree.cli import _console, _inputs, _models
from purtree.cli._flags import flag, given, switch
from purtree.document.records import json_text
from purtree.document.subjects import blocks_of
from purtree.document.words import words
from purtree.errors import OptionError, warn

FLAGS = (
    _models.MODEL,
    flag("rows", reads=True, metavar="FILE", help="the new rows"),
    flag(
        "--limit", type=float, metavar="PSI", help="exit with status 1 if the index is above this"
    ),
    switch("--check-rates", "or if a rate has left its interval"),
    _models.CONFIDENCE,
    *_console.document_flags("text", "markdown", "json"),
    *_models.JUDGING,
)


def run(arguments: Namespace) -> int:
    say = words(arguments.lang)
    model = _models.learned_model(arguments)
    limit = math.inf if arguments.limit is None else _checks.number("--limit", arguments.limit, 0)
    rows = _inputs.table(arguments.rows, arguments, model._tested)
    found = pt.evaluation.drift(model, rows, **given(arguments, ("confidence", "weights")))
    if arguments.check_rates and all(math.isnan(s.rate_now) for s in found.segments):
        raise OptionError("--check-rates needs an event, and rows whose outcome is known.")
    if arguments.format == "json":
        _console.emit(json_text(found), arguments.output)
    else:
        _console.emit_blocks(blocks_of(found, say), arguments)
    if found.psi > limit:
        warn(f"The index {found.psi:.4f} is above the limit of {limit:g}.")
        return 1
    if arguments.check_rates and any(segment.outside for segment in found.segments):
        return 1
    return 0
