"""Show where two models differ. The exit status is 0 if they are equivalent, and else 1.

examples:
  purtree compare in-force.json policy.txt loans.csv
  purtree compare old.json new.json --by rate
"""

from argparse import Namespace
from contextlib import suppress

import purtree as pt
from purtree.audit.comparison import have_rates
from purtree.cli import _console, _inputs, _models
from purtree.cli._flags import flag, given
from purtree.document.records import json_text
from purtree.document.subjects import blocks_of
from purtree.document.words import words
from purtree.errors import ModelError, warn
from purtree.models import RuleSource

FLAGS = (
    _models.MODEL.but(metavar="OLD"),
    flag("other", reads=True, metavar="NEW", help="another"),
    flag("rows", reads=True, nargs="?", metavar="FILE", help="rows to count the changes on"),
    flag("--by", choices=("answer", "rate"), default="answer", help="what must be the same"),
    *_console.document_flags("text", "markdown", "json"),
    *_models.JUDGING,
)


def _both(arguments: Namespace) -> tuple[RuleSource, RuleSource]:
    """A file of rules takes its columns from a saved model beside it."""
    paths = (arguments.source, arguments.other)
    saved = {
        path: _models.rules_source(arguments, path)
        for path in paths
        if not _inputs.holds_rules(path, arguments)
    }
    beside = next(iter(saved.values()), None)

    def model(path: str) -> RuleSource:
        return saved[path] if path in saved else _models.rules_source(arguments, path, beside)

    return model(arguments.source), model(arguments.other)


def run(arguments: Namespace) -> int:
    say = words(arguments.lang)
    old, new = _both(arguments)
    rows = arguments.rows and _inputs.table(arguments.rows, arguments, pt.to_rules(old)._tested)
    change = pt.compare(old, new, rows, **given(arguments, ("by", "weights")))
    if arguments.format == "json":
        _console.emit(json_text(change), arguments.output)
    else:
        _console.emit_blocks(blocks_of(change, say), arguments)
    unsaid = change.equivalent and arguments.by == "answer" and have_rates(old, new)
    with suppress(ModelError):  # Rates may differ in too many regions to list.
        unsaid = unsaid and not pt.compare(old, new, by="rate").equivalent
    if unsaid:
        warn("The answers are the same, but the rates are not. See --by rate.")
    return 0 if change.equivalent else 1
