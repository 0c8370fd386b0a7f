"""The options that name models, and the reading of them: trees, rule lists, rules and decisions."""

import re
from argparse import Namespace
from collections.abc import Collection
from pathlib import Path
from typing import Any

import purtree as pt
from purtree.base import checks
from purtree.base.errors import ModelError, OptionError
from purtree.base.files import decode, read_bytes
from purtree.base.remedies import Remedy
from purtree.cli import inputs, learning
from purtree.cli.flags import LIST, Flag, flag, given, group, refuse, share, switch
from purtree.cli.inputs import FACTORIES
from purtree.cli.values import by_column, number, pairs
from purtree.core.data.schema import with_event
from purtree.core.expected.solve import RuleSource
from purtree.core.rules.model import for_event
from purtree.formats.tables.conform import conform
from purtree.formats.tables.files.formats import is_table
from purtree.formats.typed.columns import schema_in_table, schema_in_text
from purtree.formats.typed.grammar import MAX_CHARACTERS
from purtree.formats.typed.rules import read_rules

_DECISION_KEY = re.compile(rb'"(SilverDecisions|trees?)"\s*:')

MODEL = flag("source", reads=True, metavar="MODEL", help="a saved model, or a file of rules")
ANY_MODEL = MODEL.but(help="a saved model, a file of rules, or a decision model")
FACTORY = flag("--example", choices=FACTORIES, help="the factory decision, in a language")
CONFIDENCE = flag("--confidence", type=share, metavar="X", help="of the intervals (0.95)")


def _payoffs(texts: list[str], _: Collection[str]) -> dict[str, float]:
    given = pairs(texts, "--payoffs", "CLASS=GAIN")
    return {label: number(gain, "--payoffs") for label, gain in given}


TITLES = flag(
    "--titles",
    parse=by_column("--titles", "COLUMN=TITLE"),
    metavar="COLUMN=TITLE",
    help="what to call some columns; by default a file's variable labels",
    **LIST,
)
# Each is a keyword of `totals`.
MONEY = (
    flag("--amount", metavar="COLUMN", help="each row's value, such as the size of a loan"),
    flag(
        "--payoffs",
        parse=_payoffs,
        metavar="CLASS=GAIN",
        help="what a taken row gains, or each unit of its amount",
        **LIST,
    ),
)
POSITIVE = flag(
    "--positive", metavar="ANSWER", help="what counts as a positive test, for sensitivity", **LIST
)
DIRECTION = (
    switch("--highest-first", "take the highest rates first, as a campaign does"),
    switch("--lowest-first", "take the lowest rates first, as a lender does"),
)


def direction(arguments: Namespace) -> dict[str, Any]:
    if arguments.highest_first:
        refuse(arguments, ["lowest_first"], "does not go with --highest-first")
        return {"highest_first": True}
    return {"highest_first": False} if arguments.lowest_first else {}


# For a command that has --target already.
RULES_FILE = group(
    "for a file of rules",
    flag(
        "--like",
        reads=True,
        metavar="FILE",
        help="a model or a table that has its columns and categories",
    ),
    flag("--rules-encoding", metavar="ENCODING", help="utf-8 by default"),
)
_OUTCOME = inputs.TARGET.but(help="the outcome, if the rules do not name it")
# For a command that takes a model and never learns one.
LOADING = (group(RULES_FILE.title, *RULES_FILE.flags, _OUTCOME), inputs.READING)
# For trying a model on a table.
JUDGING = (
    inputs.EVENT.but(help="the class whose rate is wanted, if not the model's"),
    inputs.WEIGHTS.but(help="how many rows each row counts as; by default the model's column"),
    inputs.WEIGHTING,
    *LOADING,
)


def _like(text: str, path: str, arguments: Namespace) -> pt.Dataset | RuleSource:
    if not is_table(path):
        model = _saved(path, arguments)
        return pt.decide.solve(model) if isinstance(model, pt.decide.Model) else model
    table = inputs.table(path, arguments, checks.names(arguments.target))
    schema = schema_in_table(text, table, arguments.target, is_whole=True)
    if schema.target.name not in table.names:
        raise OptionError(
            f"Name the outcome in {path} with --target: {checks.listing(table.names)}."
        )
    return conform(table, schema, schema.positions, path, arguments.weights)


def _typed(path: str, arguments: Namespace, other: RuleSource | None) -> pt.RuleList:
    """Columns come from --like, or another model, or else the rules and the command's table."""
    content = read_bytes(path, ModelError, 4 * MAX_CHARACTERS)
    text = decode(content, arguments.rules_encoding, path, ModelError, "rules_encoding")
    rows = arguments.rows or arguments.data or arguments.test
    try:
        if arguments.like:
            return pt.parse_rules(text, _like(text, arguments.like, arguments))
        if other is not None:
            return pt.parse_rules(text, other)
        if not rows:
            return read_rules(text, schema_in_text(text))
        table = inputs.table(rows, arguments, checks.names(arguments.target))
        return read_rules(text, schema_in_table(text, table, arguments.target, is_whole=False))
    except ModelError as fault:
        message = f"{path}: {fault.message}"
        if not arguments.like and Remedy("purtree.parse_rules") not in fault.remedies:
            message += " The columns can be taken from a model or table with --like."
        raise ModelError(message) from None


def _saved(path: str, arguments: Namespace) -> pt.Tree | pt.RuleList | pt.decide.Model:
    if is_table(path):
        can_learn = inputs.TARGET in arguments.flags
        advice = "Name its --target." if can_learn else "Make one with fit -o."
        if "criteria" in vars(arguments):
            advice += " For a payoff table, give --criteria."
        if path.lower().endswith(".txt"):
            advice += " If it holds rules that are not UTF-8, give --rules-encoding."
        raise OptionError(f"{path} is a table, not a model. {advice}")
    head = inputs.head_of(path)
    if Path(path).suffix.lower() in (".yaml", ".yml") or (
        _DECISION_KEY.search(head) and b'"purtree.' not in head
    ):
        return pt.decide.load(path, **given(arguments, ["encoding"]))
    return pt.load(path)


def stored(
    arguments: Namespace, path: str | None = None, other: RuleSource | None = None
) -> pt.Tree | pt.RuleList | pt.decide.Model:
    """The model in a file, by default in the command's first."""
    path = path or arguments.source
    if arguments.example in FACTORIES and path is None:
        return pt.examples.factory(FACTORIES[arguments.example])
    if path is None:
        raise OptionError("Give a FILE, or --example NAME.")
    is_typed = inputs.holds_rules(path, arguments)
    model = _typed(path, arguments, other) if is_typed else _saved(path, arguments)
    if isinstance(model, pt.decide.Model):
        return model
    event = with_event(model.schema, arguments.event).event
    return for_event(model, event)


def rules_source(
    arguments: Namespace, path: str | None = None, other: RuleSource | None = None
) -> RuleSource:
    """As `stored`, but with a decision model solved."""
    model = stored(arguments, path, other)
    return pt.decide.solve(model) if isinstance(model, pt.decide.Model) else model


def learned_model(
    arguments: Namespace, path: str | None = None, other: RuleSource | None = None
) -> pt.Tree | pt.RuleList:
    model = stored(arguments, path, other)
    if isinstance(model, pt.decide.Model):
        raise OptionError("That is a decision model, and this needs a tree. See purtree decide.")
    return model


def learning_options(arguments: Namespace) -> list[Flag]:
    """Those that make no sense for a model that is made already."""
    typed = arguments.like or (arguments.source and inputs.holds_rules(arguments.source, arguments))
    flags = [*inputs.ROLES, *learning.GROWING]
    if typed:
        flags.remove(inputs.TARGET)
    return flags
