"""The segment table."""

from collections.abc import Callable, Mapping, Sequence
from operator import attrgetter

from purtree.apps.judge.segments import Segment, ratio
from purtree.base.phrases import amount, percent, shown, whole
from purtree.base.tables import Column, Table, optional
from purtree.core.rules.plain import Held, plain_notes, plain_premise, uncounted
from purtree.core.rules.records import RuleList
from purtree.core.rules.text import exact_premise


def interval_columns(
    confidence: float, has_rows: Callable[..., object], say: Mapping[str, str]
) -> list[Column]:
    """The bounds of a rate: two columns of data, and one for reading."""

    def text(record: Segment) -> str:
        return f"{percent(record.low)[:-1]}–{percent(record.high)}" if has_rows(record) else "-"

    heading = say["interval"].format(level=amount(100 * confidence))
    return [
        Column("low", say["lower"]),
        Column("high", say["upper"]),
        Column(None, heading, str, get=text),
    ]


def rule_columns(rules: RuleList, say: Mapping[str, str]) -> list[Column]:
    """What names the rule of a record: its number, and as data its exact words."""
    premise = exact_premise(rules, say)
    return [
        Column("rule", "#", str, get=attrgetter("rule.number")),
        Column("conditions", say["conditions"], get=lambda record: premise(record.rule)),
        Column("conclusion", say["conclusion"], get=attrgetter("rule.conclusion")),
    ]


def _held(record: Segment) -> Held:
    return Held(record.rows, getattr(record, "_missing", {}))


def name_column(rules: RuleList, say: Mapping[str, str]) -> Column:
    return Column(None, say["name"], optional(shown, ""), "<", attrgetter("rule.name")).shown_if(
        rules.is_named
    )


def premise_column(rules: RuleList, say: Mapping[str, str]) -> Column:
    premise = plain_premise(rules, say)
    return Column(
        None, say["segment"], str, "<", lambda record: premise(record.rule, _held(record))
    )


def _notes(found: Sequence[Segment], shows_model: bool, say: Mapping[str, str]) -> list[str]:
    """What to make of the figures."""
    sentences = []
    basis = found[0]._basis
    if basis != "other rows":
        sentences.append(say[basis])
    if basis == "calibrated" and shows_model:
        sentences.append(say["expect model"])
    return [say["space"].join(sentences)] if sentences else []


def segment_table(found: Sequence[Segment], say: Mapping[str, str]) -> Table:
    rules = found[0]._rules
    rows = sum(s.rows for s in found)
    events = sum(s.events for s in found)
    event = f"{shown(rules.schema.target.name)} = {shown(rules.schema.event)}"
    opening = say["segments of"].format(
        event=event, events=whole(events), rows=whole(rows), rate=percent(ratio(events, rows))
    )
    if rules.match == "first":
        opening += say["space"] + say["by number"]
    differs = any(abs(s.predicted - s.rate) > 1e-9 for s in found)
    concludes = rules.concludes == "action" or rules.origin == "written"
    columns = [
        *rule_columns(rules, say),
        Column("rows", say["n rows"], whole),
        Column("share", say["share"], percent),
        Column("events", say["events"], whole),
        Column("rate", say["rate"], percent),
        *interval_columns(found[0]._confidence, attrgetter("rows"), say),
        Column("lift", say["lift"], optional("{:.2f}".format)),
        Column("captured", say["captured"], percent),
        Column("predicted", say["model rate"], percent).shown_if(differs),
        Column(None, say["conclusion"], shown, "<", attrgetter("rule.conclusion")).shown_if(
            concludes
        ),
        name_column(rules, say),
        premise_column(rules, say),
        *([Column("name", say["name"], get=attrgetter("rule.name"))] if rules.is_named else []),
    ]
    marked = (c for s in found for c in uncounted(s.rule.conditions, _held(s)))
    return Table(
        found,
        columns,
        [opening],
        [*_notes(found, differs, say), *plain_notes(marked, rules.tested, say)],
    )
