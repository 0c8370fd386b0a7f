"""What the results that give a rate for each rule, or for groups of rules, have in common."""

from collections.abc import Callable, Mapping
from operator import attrgetter
from typing import Any, Literal, TypeAlias, TypeVar

from attrs import frozen

from purtree.base.display import Listed, Say
from purtree.base.phrases import amount, percent, shown
from purtree.base.tables import Column, optional
from purtree.core.rules.plain import Held, plain_premise
from purtree.core.rules.records import RuleList
from purtree.core.rules.text import exact_premise

# What an interval rests on: rows that did not choose the rules; or those that did, with or without
# an allowance for that.
Basis: TypeAlias = Literal["other rows", "calibrated", "flattered"]

R = TypeVar("R", covariant=True)


@frozen(eq=False, repr=False)
class Rated(Listed[R]):
    """Rows with rates: the rules that were counted, and the level and basis of the intervals."""

    rules: RuleList
    confidence: float
    basis: Basis


def event_text(rules: RuleList) -> str:
    return f"{shown(rules.schema.target.heading)} = {shown(rules.schema.event)}"


def interval_heading(confidence: float, say: Say) -> str:
    return say["interval"].format(level=amount(100 * confidence))


def interval_columns(
    confidence: float, has_rows: Callable[..., object], say: Mapping[str, str]
) -> list[Column]:
    """The bounds of a rate: two columns of data, and one for reading."""

    def text(record: Any) -> str:
        has_bounds = has_rows(record) and record.low is not None
        return f"{percent(record.low)[:-1]}–{percent(record.high)}" if has_bounds else "-"

    return [
        Column("low", say["lower"]),
        Column("high", say["upper"]),
        Column(None, interval_heading(confidence, say), str, get=text),
    ]


def rule_columns(rules: RuleList, say: Mapping[str, str]) -> list[Column]:
    """What names the rule of a record: its number, and as data its exact words."""
    premise = exact_premise(rules, say)
    return [
        Column("rule", "#", str, get=attrgetter("rule.number")),
        Column("conditions", say["conditions"], get=lambda record: premise(record.rule)),
        Column("conclusion", say["conclusion"], get=attrgetter("rule.conclusion")),
    ]


def name_column(rules: RuleList, say: Mapping[str, str]) -> Column:
    return Column(None, say["name"], optional(shown, ""), "<", attrgetter("rule.name")).shown_if(
        rules.is_named
    )


def premise_column(rules: RuleList, held: Callable[[Any], Held], say: Say) -> Column:
    premise = plain_premise(rules, say)
    return Column(None, say["segment"], str, "<", lambda record: premise(record.rule, held(record)))
