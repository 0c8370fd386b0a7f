"""What the results that give a rate or a mean for each rule, or for several, have in common."""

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
from purtree.core.tree.phrases import mean_writer

# What an interval rests on: rows that did not choose the rules; or those that did, with or without
# an allowance for that.
Basis: TypeAlias = Literal["other rows", "calibrated", "flattered"]

R = TypeVar("R", covariant=True)


@frozen(eq=False, repr=False)
class Rated(Listed[R]):
    """Rows with rates or means: the rules that were counted, and the intervals' level and basis."""

    rules: RuleList
    confidence: float
    basis: Basis

    @property
    def measure(self) -> Literal["rate", "mean"]:
        return "rate" if self.rules.schema.classes else "mean"

    def writer(self) -> Callable[[float], str]:
        """How its rates or means are written for reading."""
        if self.measure == "rate":
            return percent
        return mean_writer(rule.stats for rule in self.rules)


def event_text(rules: RuleList) -> str:
    return f"{shown(rules.schema.target.heading)} = {shown(rules.schema.event)}"


def interval_heading(confidence: float, say: Say) -> str:
    return say["interval"].format(level=amount(100 * confidence))


def interval_columns(
    confidence: float,
    has_rows: Callable[..., object],
    say: Mapping[str, str],
    write: Callable[[float], str] = percent,
) -> list[Column]:
    """The bounds of a rate or a mean: two columns of data, and one for reading."""

    def text(record: Any) -> str:
        if not has_rows(record) or record.low is None:
            return "-"
        low, high = write(record.low), write(record.high)
        if write is percent:
            return f"{low[:-1]}–{high}"
        return say["from to"].format(low=low, high=high)  # A dash would read as a sign.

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
