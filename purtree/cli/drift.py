"""Hold new rows against training: each rule's share and rate or mean, and each tested column.

examples:
  # exit status 1 if an index is above 0.25, or a rate or a mean has changed:
  purtree drift model.json this-month.csv
  purtree drift model.json this-month.csv --limit 0.1
"""

from argparse import Namespace

import purtree as pt
from purtree.base import checks
from purtree.base.errors import OptionError, warn
from purtree.cli import console, inputs, models
from purtree.cli.flags import flag, given, switch
from purtree.formats.tables.conform import perhaps_labelled

_USUAL_LIMIT = 0.25
USUAL = "--limit --confidence --encoding --output --format --lang"
FLAGS = (
    models.MODEL,
    flag("rows", reads=True, metavar="FILE", help="the new rows"),
    flag(
        "--limit",
        type=float,
        metavar="PSI",
        help="the most for the rules' index, and for a changed column's (0.25)",
    ),
    switch("--check-rates", "refuse rows whose rates cannot be checked"),
    models.CONFIDENCE,
    *console.document_flags("text", "markdown", "json"),
    *models.JUDGING,
)


def run(arguments: Namespace) -> int:
    model = models.learned_model(arguments)
    limit = (
        _USUAL_LIMIT if arguments.limit is None else checks.number("--limit", arguments.limit, 0)
    )
    table = inputs.table(arguments.rows, arguments, model.tested)
    schema = inputs.weighed(model.schema, arguments)
    rows = perhaps_labelled(table, schema, model.tested, arguments.weights, numbers_too=True)
    found = pt.evaluation.drift(model, rows, **given(arguments, ["confidence"]))
    if arguments.check_rates and not found.segments.has_outcomes:
        raise OptionError(
            "--check-rates needs an event or a number, and rows whose outcome is known."
        )
    console.emit_result(found, arguments)
    # A small batch passes the usual limit by chance alone.
    is_past = found.psi > limit and (found.changed or arguments.limit is not None)
    if is_past:
        warn(f"The index {found.psi:.4f} is above the limit of {limit:g}.")
    shifted = [column for column in found.columns if column.changed and column.psi > limit]
    for column in shifted:
        warn(
            f"The index {column.psi:.4f} of column {column.name!r} is above the limit of "
            f"{limit:g} (missing: {column.missing_then:.0%} → {column.missing_now:.0%})."
        )
    moved = found.outside or any(segment.outside for segment in found.segments)
    return 1 if is_past or shifted or moved else 0
