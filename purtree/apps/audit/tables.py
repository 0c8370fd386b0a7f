"""How a model differs from another, and how its rows have drifted."""

import math
from collections.abc import Iterator, Mapping, Sequence
from operator import attrgetter

from attrs import evolve

from purtree.apps.audit.comparison import Comparison, Difference
from purtree.apps.audit.swaps import Swap
from purtree.apps.judge.drift import ColumnDrift, Drift, SegmentDrift
from purtree.apps.judge.score_tables import score_table
from purtree.apps.judge.segment_table import interval_columns, premise_column, rule_columns
from purtree.apps.judge.segments import ratio
from purtree.apps.judge.total_tables import paired_totals
from purtree.base.blocks import Block
from purtree.base.phrases import amount, percent, shown, whole
from purtree.base.remedies import remedy, worded
from purtree.base.tables import Column, Table, cut_short
from purtree.core.rules.plain import rule_notes
from purtree.core.rules.reading import settings_text
from purtree.core.tree.algebra import is_vacuous
from purtree.core.tree.conditions import MARK, predicate

_LISTED = 50  # Regions, and swaps.
_LISTED_RATES = 10  # Nearly every rate of a retrained model differs, and the summary says more.
_LISTED_EXAMPLES = 3


def _most(moves: Sequence[Swap | Difference]) -> int:
    return _LISTED_RATES if moves and moves[0]._by == "rate" else _LISTED


def _move_columns(moves: Sequence[Swap | Difference], say: Mapping[str, str]) -> list[Column]:
    by_rate = any(move._by == "rate" for move in moves[:1])
    answer = (lambda rate: f"{amount(100 * rate, 2)}%") if by_rate else shown
    return [
        Column("before", say["before"], answer, "<"),
        Column("after", say["after"], answer, "<"),
        Column("rows", say["n rows"], whole).shown_if(moves and moves[0].rows is not None),
        Column("events", say["events"], whole).shown_if(moves and moves[0].events is not None),
    ]


def swap_table(swaps: Sequence[Swap], say: Mapping[str, str]) -> Table:
    rate = Column("rate", say["rate"], percent).shown_if(swaps and swaps[0].rate is not None)
    most = _most(swaps)
    return Table(swaps, [*_move_columns(swaps, say), rate], (), cut_short(swaps, most, say), most)


def region_table(regions: Sequence[Difference], say: Mapping[str, str], most: int = 0) -> Table:
    most = most or _most(regions)

    def premise(region: Difference) -> str:
        features = ((c, region._schema.feature(c.feature)) for c in region.conditions)
        texts = [predicate(c, f, say, shown(f.name)) for c, f in features if not is_vacuous(c, f)]
        return f" {say['and']} ".join(texts) or say["all rows"]

    columns = [
        Column("old_rule", f"{say['before']} #"),
        Column("new_rule", f"{say['after']} #"),
        Column(None, say["rules"], str, get=lambda r: f"{r.old_rule} → {r.new_rule}"),
        *_move_columns(regions, say),
        Column("conditions", say["region"], str, "<", premise),
    ]
    after = cut_short(regions, most, say)
    if any(MARK in premise(region) for region in regions[:most]):
        after.append(say["footnote"])
    return Table(regions, columns, after=after, most=most)


def _verdict(change: Comparison, say: Mapping[str, str]) -> Iterator[str]:
    if change.equivalent:
        yield say[f"same {change._by}"]
    elif change.partial:
        yield say["too many regions" if change.regions or change.swaps else "undecided"]
    elif change.regions:
        yield say["differ"].format(n=f"{len(change.regions):,}")
    else:
        yield say["same rules"]
    if change._tolerance:
        yield say["within"].format(n=amount(change._tolerance, 6))
    if change.rates_differ:
        yield worded(say["rates differ"].format(by=remedy("by", "rate")))
    if change.rows is not None and not change.equivalent:
        moved = sum(swap.rows for swap in change.swaps)
        share = percent(ratio(moved, change.rows))
        yield say["moved"].format(n=whole(moved), rows=whole(change.rows), share=share)


def _summary(change: Comparison, say: Mapping[str, str]) -> Iterator[Block]:
    yield say["space"].join(_verdict(change, say))
    if change.equivalent and not (change.rates_differ or change.totals):
        return
    for name, notations in change.readings.items():
        old, new = (settings_text(own.decisive()) or say["plainly"] for own in notations)
        yield say["read differently"].format(name=shown(name), old=old, new=new)
    moves = {"columns entered": change.entered, "columns left": change.left}
    listed = {key: say["comma"].join(map(shown, names)) for key, names in moves.items() if names}
    if listed:
        yield say["space"].join(say[key].format(names=names) for key, names in listed.items())
    headings = {"old": say["before"], "new": say["after"]}
    if change.totals:
        yield from paired_totals(
            {headings[key]: own for key, own in change.totals.items()}, say
        ).blocks
    if change.scores:
        named = {headings[key]: score for key, score in change.scores.items()}
        yield score_table(named, say["model rate"], say).grid
    if change.swaps:
        yield from swap_table(change.swaps, say).blocks


def comparison_table(change: Comparison, say: Mapping[str, str]) -> Table:
    regions = region_table(change.regions, say, _LISTED_EXAMPLES if change.partial else 0)
    return evolve(regions, before=list(_summary(change, say)))


def _has_rates(segments: Sequence[SegmentDrift]) -> bool:
    return any(not math.isnan(s.rate_now) for s in segments)


def segment_drift_table(segments: Sequence[SegmentDrift], say: Mapping[str, str]) -> Table:
    def rate_now(segment: SegmentDrift) -> str:
        return percent(segment.rate_now) + (" !" if segment.outside else "  ")

    rules = segments[0]._rules
    rates = [
        Column("rate_then", say["rate then"], percent),
        *interval_columns(segments[0]._confidence, attrgetter("share_then"), say),
        Column("rate_now", say["rate now"]),
        Column(None, say["rate now"], str, get=rate_now),
        Column("outside", "!"),
    ]
    columns = [
        *rule_columns(rules, say),
        Column("rows", say["n rows"], whole),
        Column("share_then", say["share then"], percent),
        Column("share_now", say["share now"], percent),
        Column("psi", "PSI", "{:.4f}".format),
        *(column.shown_if(_has_rates(segments)) for column in rates),
        premise_column(rules, say),
    ]
    return Table(segments, columns, after=rule_notes(rules, say))


def column_drift_table(columns: Sequence[ColumnDrift], say: Mapping[str, str]) -> Table:
    def index(column: ColumnDrift) -> str:
        return f"{column.psi:.4f}" + (" !" if column.changed else "  ")

    def missing(column: ColumnDrift) -> str:
        return f"{percent(column.missing_then)} → {percent(column.missing_now)}"

    declared = [
        Column("name", say["column"], shown, "<"),
        Column("psi", "PSI"),
        Column(None, "PSI", str, get=index),
        Column("missing_then", say["missing then"]),
        Column("missing_now", say["missing now"]),
        Column(None, say["missing values"], str, get=missing),
        Column("changed", "!"),
    ]
    changed = say["comma"].join(shown(column.name) for column in columns if column.changed)
    opening = say["columns changed"].format(names=changed) if changed else say["columns kept"]
    return Table(columns, declared, [opening])


def drift_table(found: Drift, say: Mapping[str, str]) -> Table:
    opening = [say["psi"].format(psi=f"{found.psi:.4f}")]
    if found.empty:
        opening.append(say["empty segments"].format(rules=", ".join(map(str, found.empty))))
    if _has_rates(found.segments):
        left = ", ".join(str(s.rule.number) for s in found.segments if s.outside)
        opening.append(say["rates changed"].format(rules=left) if left else say["rates kept"])
    table = segment_drift_table(found.segments, say)
    after = list(table.after)
    if found.columns:
        after += column_drift_table(found.columns, say).blocks
    elif found._rules.tested:
        after.append(say["no profiles"])
    return evolve(table, before=[say["space"].join(opening)], after=after)
