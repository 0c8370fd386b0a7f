"""What changes between two models: over all possible rows, and for some real ones."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
from attrs import field, frozen
from toolz import groupby

from purtree import _checks
from purtree._display import Results, Tabled
from purtree.audit.joint import on_common_columns
from purtree.audit.overlay import Overlap, disagreements
from purtree.data.conform import event_weights, perhaps_labelled
from purtree.data.dataset import Dataset
from purtree.data.schema import Schema, event_code, with_event
from purtree.data.values import Answer, as_text
from purtree.evaluation._scores import event_schema
from purtree.models import RuleSource, to_rules
from purtree.rules.match import class_shares, fired, has_shares
from purtree.rules.records import RuleList
from purtree.rules.regions import Region
from purtree.tree.conditions import Condition, holds, rejoined


@frozen
class Difference:
    """A region whose answer changes, the rules that answer there, and any rows and events in it."""

    before: Answer
    after: Answer
    old_rule: int
    new_rule: int
    rows: float | None
    events: float | None
    _parts: tuple[Region, ...] = field(repr=False, eq=False)
    _schema: Schema = field(repr=False, eq=False)
    _by: str = field(repr=False, eq=False)

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return rejoined(condition for part in self._parts for condition in part.values())


@frozen
class Swap:
    """The rows, and the events among them, that move from one answer to another."""

    before: Answer
    after: Answer
    rows: float
    events: float | None
    _by: str = field(default="answer", repr=False, eq=False, kw_only=True)


@frozen(repr=False)
class Comparison(Tabled):
    """The disjoint regions where two models differ and, given some `rows`, the swap set."""

    regions: Results[Difference]
    swaps: Results[Swap]
    rows: float | None
    _schema: Schema
    _by: str

    @property
    def equivalent(self) -> bool:
        return not self.regions

    def __repr__(self) -> str:
        return f"Comparison(equivalent={self.equivalent}, {len(self.regions)} regions)"


def _rates(rules: RuleList, event: object) -> list[Answer]:
    code = event_code(with_event(rules.schema, event), "Comparing rates")
    return [float(f"{rate:.12g}") for rate in class_shares(rules, "Comparing rates")[:, code]]


def _counter(
    old: RuleList, new: RuleList, data: Dataset | None
) -> Callable[[Overlap], tuple[float | None, float | None]]:
    """How to find the rows and the events in a region."""
    if data is None:
        return lambda _: (None, None)
    columns = dict(zip(data.features, data.values, strict=True))
    pairs = fired(old, len(data), columns) * len(new) + fired(new, len(data), columns)
    order = pairs.argsort(kind="stable")
    keys, starts = np.unique(pairs[order], return_index=True)
    groups = dict(zip(keys.tolist(), np.split(order, starts[1:]), strict=True))
    events = event_weights(data)

    def count(overlap: Overlap) -> tuple[float, float | None]:
        rows = groups.get(overlap[0] * len(new) + overlap[1])
        if rows is None:
            return 0.0, None if events is None else 0.0
        for name, condition in overlap[2][0].items():
            rows = rows[holds(condition, data.schema.feature(name), columns[name][rows])]
        return float(data.weights[rows].sum()), None if events is None else float(
            events[rows].sum()
        )

    return count


def _swaps(regions: Iterable[Difference]) -> Iterator[Swap]:
    for move, own in groupby(lambda r: (r.before, r.after), (r for r in regions if r.rows)).items():
        events = None if own[0].events is None else sum(region.events for region in own)
        yield Swap(move[0], move[1], sum(region.rows for region in own), events, by=own[0]._by)


def compare(
    old: RuleSource,
    new: RuleSource,
    rows: object = None,
    *,
    by: str = "answer",
    event: object = None,
    weights: str | None = None,
) -> Comparison:
    """Whether any possible row tells two models apart, and where. Missing and unseen values count.

    Given `rows`, which need no target, the regions with most of them come first. Events are counted
    where the rows have outcomes. With `by="rate"`, the models' rates of the event are compared.

    >>> import purtree as pt
    >>> data = pt.examples.weather()
    >>> change = pt.compare(pt.id3(data), pt.id3(data, max_depth=1), data, event="no")
    >>> change.equivalent, change.swaps[0]
    (False, Swap(before='no', after='yes', rows=2.0, events=2.0))
    """
    old, new = on_common_columns(to_rules(old), to_rules(new))
    old._by_priority("compare")
    new._by_priority("compare")
    labelled = max(old._labelled, new._labelled, key=lambda schema: schema.event is not None)
    schema = event_schema(labelled, event, rows)
    if _checks.one_of("by", by, ("answer", "rate")) == "rate":
        before, after = _rates(old, schema.event), _rates(new, schema.event)
    else:
        before, after = ([rule.conclusion for rule in rules] for rules in (old, new))
    found = disagreements(old, new, list(map(as_text, before)), list(map(as_text, after)))
    data = None if rows is None else perhaps_labelled(rows, schema, schema.positions, weights)
    count = _counter(old, new, data)
    numbers = [[rule.number for rule in rules] for rules in (old, new)]
    regions = [
        Difference(
            before[i],
            after[j],
            numbers[0][i],
            numbers[1][j],
            *count((i, j, parts)),
            parts,
            schema,
            by,
        )
        for i, j, parts in found
    ]
    if data is None:
        return Comparison(Results(regions, Difference), Results((), Swap), None, schema, by)
    regions.sort(key=lambda region: -(region.rows or 0))
    swaps = sorted(_swaps(regions), key=lambda swap: -swap.rows)
    return Comparison(
        Results(regions, Difference), Results(swaps, Swap), float(data.weights.sum()), schema, by
    )


def have_rates(old: RuleSource, new: RuleSource) -> bool:
    """Whether two models give rates of one event, in which they may differ with equal answers."""
    both = to_rules(old), to_rules(new)
    events = {rules.schema.event for rules in both} - {None}
    return len(events) == 1 and all(has_shares(r) and events <= set(r.schema.classes) for r in both)
