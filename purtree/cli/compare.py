"""Show where two models differ. The exit status is 0 if they are equivalent, and else 1.

examples:
  purtree compare in-force.json policy.txt loans.csv
  purtree compare old.json new.json loans.csv --tolerance 0.01
"""

from argparse import Namespace

from attrs import evolve

import purtree as pt
from purtree.cli import console, inputs, models
from purtree.cli.flags import flag, given, keywords, share
from purtree.core.expected.solve import RuleSource
from purtree.formats.tables.options import reading

USUAL = "--by --tolerance --amount --payoffs --like --output --format --lang"
FLAGS = (
    models.MODEL.but(metavar="OLD"),
    flag("other", reads=True, metavar="NEW", help="another"),
    flag("rows", reads=True, nargs="?", metavar="FILE", help="rows to count the changes on"),
    flag("--by", choices=("answer", "rate"), help="judge this alone, and not all that both give"),
    flag("--tolerance", type=share, metavar="X", help="rates this close are the same, as in 0.01"),
    *models.MONEY,
    *console.document_flags("text", "markdown", "json"),
    *models.JUDGING,
)


def _without_replacements(model: RuleSource, arguments: Namespace) -> pt.RuleList:
    """Only a text's own READ lines, or the flags, can make its cells missing or recode them."""
    rules, options = pt.to_rules(model), reading(inputs.reading_options(arguments))
    features = [
        evolve(f, notation=options.over(f.notation.without_replacements(), f.name))
        for f in rules.schema.features
    ]
    return rules.vouched(schema=evolve(rules.schema, features=features))


def _both(arguments: Namespace) -> tuple[RuleSource, RuleSource]:
    """A file of rules takes its columns from a saved model beside it, but not what it replaces."""
    paths = (arguments.source, arguments.other)
    saved = {
        path: models.rules_source(arguments, path)
        for path in paths
        if not inputs.holds_rules(path, arguments)
    }
    beside = next((_without_replacements(model, arguments) for model in saved.values()), None)

    def model(path: str) -> RuleSource:
        return saved[path] if path in saved else models.rules_source(arguments, path, beside)

    return model(arguments.source), model(arguments.other)


def run(arguments: Namespace) -> int:
    both = map(pt.to_rules, _both(arguments))
    old, new = (rules.vouched(schema=inputs.weighed(rules.schema, arguments)) for rules in both)
    rows = arguments.rows and inputs.table(arguments.rows, arguments, old.tested)
    change = pt.compare(
        old,
        new,
        rows,
        **given(arguments, ("by", "weights", "tolerance")),
        **keywords(arguments, models.MONEY),
    )
    console.emit_result(change, arguments)
    return 0 if change.equivalent else 1
