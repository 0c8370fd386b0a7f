"""What a comparison of two models finds, and its tables."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from attrs import evolve, field, frozen
from toolz import dissoc

from purtree.apps.judge.scores import Score, score_table
from purtree.apps.judge.totals import Totals, paired_totals
from purtree.base.blocks import Block
from purtree.base.choices import TextStyle
from purtree.base.display import Listed, Row, Say, Tabled, shown_fields
from purtree.base.frozen import FrozenDict
from purtree.base.phrases import amount, percent, rounded, shown, whole
from purtree.base.remedies import remedy, worded
from purtree.base.tables import Column, Table, cut_short
from purtree.base.values import Answer, ratio
from purtree.core.data.notation import Notation
from purtree.core.data.schema import Schema
from purtree.core.rules.plain import as_flag
from purtree.core.rules.text import settings_text
from purtree.core.tree.algebra import Region, is_vacuous, rejoined
from purtree.core.tree.conditions import MARK, Condition, predicate
from purtree.formats.json import shown_condition

_LISTED = 50  # Regions, and swaps.
_LISTED_RATES = 10  # Nearly every rate or mean of a retrained model differs.
_LISTED_EXAMPLES = 3


@frozen
class Swap(Row):
    """The rows that move from one answer to another, the events among them, and their rate."""

    before: Answer
    after: Answer
    rows: float
    events: float | None
    rate: float | None = field(default=None, repr=False, kw_only=True)

    @classmethod
    def tabulate(cls, rows: Sequence["Swap"], say: Say) -> Table:
        return Swaps(rows, "answer").table(say)

    def as_json(self) -> object:
        return shown_fields(self) if self.rate is None else shown_fields(self, "rate")


@frozen(eq=False, repr=False)
class Swaps(Listed[Swap]):
    """The swap set. The models were compared `by` their answers, names or rates."""

    by: str
    of_numbers: bool = False

    def table(self, say: Say, style: TextStyle = "exact") -> Table:
        rate = Column("rate", say["rate"], percent).shown_if(self and self[0].rate is not None)
        most = _most(self)
        return Table(self, [*_move_columns(self, say), rate], (), cut_short(self, most, say), most)


@frozen
class Difference(Row):
    """A region whose answer changes, the rules that answer there, and any rows and events in it."""

    before: Answer
    after: Answer
    old_rule: int
    new_rule: int
    rows: float | None
    events: float | None
    _parts: tuple[Region, ...] = field(repr=False, hash=False)

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return rejoined(condition for part in self._parts for condition in part.values())


@frozen(eq=False, repr=False)
class Differences(Listed[Difference]):
    """The regions of a `schema` in which two models differ, `by` their answers, names or rates."""

    schema: Schema
    by: str
    of_numbers: bool = False

    def table(self, say: Say, style: TextStyle = "exact", most: int = 0) -> Table:
        most = most or _most(self)

        def premise(region: Difference) -> str:
            features = ((c, self.schema.feature(c.feature)) for c in region.conditions)
            texts = [
                predicate(as_flag(c, f), f, say, shown(f.name))
                for c, f in features
                if not is_vacuous(c, f)
            ]
            return f" {say['and']} ".join(texts) or say["all rows"]

        columns = [
            Column("old_rule", f"{say['before']} #"),
            Column("new_rule", f"{say['after']} #"),
            Column(None, say["rules"], str, get=lambda r: f"{r.old_rule} → {r.new_rule}"),
            *_move_columns(self, say),
            Column("conditions", say["region"], str, "<", premise),
        ]
        after = cut_short(self, most, say)
        if any(MARK in premise(region) for region in self[:most]):
            after.append(say["footnote"])
        return Table(self, columns, after=after, most=most)

    def as_json(self) -> object:
        def conditions(region: Difference) -> list[object]:
            return [shown_condition(c, self.schema.feature(c.feature)) for c in region.conditions]

        return [shown_fields(region) | {"conditions": conditions(region)} for region in self]


@frozen(repr=False)
class Comparison(Tabled):
    """The disjoint regions where two models differ and, given some `rows`, the swap set.

    Where the regions are too many to list, they are `partial`. `read_differently` names the
    columns in which the models give one cell of a file two values. `entered` and `left` name those
    that only the new model tests, and only the old. `scores` and `totals` are on the rows, by
    "old" and "new".
    `judged` lists what had to be the same, of "answer", "name" and "rate". The regions are those of
    the first that is not. `rates_differ` says that equal answers come with other rates.
    """

    regions: Differences
    swaps: Swaps
    rows: float | None
    partial: bool = field(default=False, kw_only=True)
    entered: tuple[str, ...] = field(default=(), kw_only=True)
    left: tuple[str, ...] = field(default=(), kw_only=True)
    scores: Mapping[str, Score] = field(default=FrozenDict(), kw_only=True, hash=False)
    rates_differ: bool = field(default=False, kw_only=True)
    totals: Mapping[str, Totals] = field(default=FrozenDict(), kw_only=True, hash=False)
    readings: Mapping[str, tuple[Notation, Notation]] = field(
        default=FrozenDict(), kw_only=True, hash=False
    )
    tolerance: float = field(default=0, kw_only=True)
    judged: tuple[str, ...] = field(default=("answer",), kw_only=True)

    @property
    def read_differently(self) -> tuple[str, ...]:
        return tuple(self.readings)

    @property
    def equivalent(self) -> bool:
        return not (self.regions or self.swaps or self.partial or self.readings)

    def __repr__(self) -> str:
        return f"Comparison(equivalent={self.equivalent}, {len(self.regions)} regions)"

    def table(self, say: Say, style: TextStyle = "exact") -> Table:
        regions = self.regions.table(say, most=_LISTED_EXAMPLES if self.partial else 0)
        return evolve(regions, before=list(_summary(self, say)))

    def as_json(self) -> object:
        found = dissoc(shown_fields(self, "read_differently"), "readings", "tolerance")
        return {"equivalent": self.equivalent, "by": self.regions.by, **found}


def _most(moves: Swaps | Differences) -> int:
    return _LISTED_RATES if moves.by == "rate" or moves.of_numbers else _LISTED


def _telling_apart(moves: Swaps | Differences) -> Callable[[float], str]:
    """Rounding to the fewest digits with which each answer is seen to move."""
    for digits in range(4, 16):
        write = partial(rounded, digits=digits)
        if all(write(move.before) != write(move.after) for move in moves):
            return write
    return shown


def _size_of_moves(swaps: Swaps, say: Mapping[str, str]) -> str:
    steps = np.array([swap.after - swap.before for swap in swaps])
    rows = [swap.rows for swap in swaps]
    net = np.average(steps, weights=rows)  # After pruning it is zero, but for rounding.
    return say["size of moves"].format(
        mean=rounded(np.average(abs(steps), weights=rows), digits=3),
        most=rounded(abs(steps).max(), digits=3),
        net=rounded(net if abs(net) > 1e-6 * abs(steps).max() else 0, digits=3),
    )


def _move_columns(moves: Swaps | Differences, say: Mapping[str, str]) -> list[Column]:
    by_rate = moves.by == "rate"
    answer: Callable[[Any], str]
    answer = (lambda rate: f"{amount(100 * rate, 2)}%") if by_rate else shown
    align = "<"
    if moves.of_numbers:
        answer, align = _telling_apart(moves[: _most(moves)]), ">"
    return [
        Column("before", say["before"], answer, align),
        Column("after", say["after"], answer, align),
        Column("rows", say["n rows"], whole).shown_if(moves and moves[0].rows is not None),
        Column("events", say["events"], whole).shown_if(moves and moves[0].events is not None),
    ]


def _verdict(change: Comparison, say: Mapping[str, str]) -> Iterator[str]:
    by = change.regions.by
    if by != change.judged[0]:
        yield say[f"other {by}s"]
    if change.equivalent:
        yield say["same " + " and ".join(each for each in change.judged if each != "name")]
    elif change.partial:
        yield say["too many regions" if change.regions or change.swaps else "undecided"]
    elif change.regions:
        yield say["differ"].format(n=f"{len(change.regions):,}")
    else:
        yield say["same rules"]
    if change.tolerance:
        yield say["within"].format(n=amount(change.tolerance, 6))
    if change.rates_differ and change.equivalent:
        yield worded(say["rates differ"].format(by=remedy("by", "rate")))
    if change.rows is not None and not change.equivalent:
        moved = sum(swap.rows for swap in change.swaps)
        share = percent(ratio(moved, change.rows))
        yield say[f"moved {by}"].format(n=whole(moved), rows=whole(change.rows), share=share)
    if change.swaps and change.swaps.of_numbers:
        yield _size_of_moves(change.swaps, say)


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
    if change.swaps and not (change.swaps.of_numbers and change.regions):  # They would repeat.
        yield from change.swaps.blocks(say)
