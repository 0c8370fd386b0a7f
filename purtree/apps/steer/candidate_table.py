"""The candidates at a node as a result, and a split as text that can be pasted."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Self

from attrs import evolve, field, frozen

from purtree.base.blocks import Block, Grid
from purtree.base.choices import TextStyle
from purtree.base.display import Listed, Row, Say
from purtree.base.phrases import amount, percent, shown, whole
from purtree.base.tables import Column, Table, cut_short, optional
from purtree.base.values import ratio
from purtree.core.data.schema import Feature, Schema
from purtree.core.rules.plain import Held, plain_predicate
from purtree.core.tree.algebra import branch_conditions
from purtree.core.tree.conditions import MARK
from purtree.core.tree.phrases import mean_writer, path_text
from purtree.core.tree.record import Tree
from purtree.core.tree.splits import Test
from purtree.core.tree.stats import Moments, Stats
from purtree.formats.typed.splits import split_text

_NAMED = 6  # Categories on a branch.
_BRANCHES = 8  # Of one candidate.


@frozen
class Candidate(Row):
    """A column's best split of a node, which `split_at` takes, and the counts of its branches.

    `gain` is by the tree's criterion, for each row at the node, and `held_out_gain` is the same on
    other rows. `share` and `held_out_share` are those gains as shares of the node's impurity. A
    gain ratio is one already, and a user's own score has none.
    `chosen` is the share of resamples in which growing would take this column.
    `blocked` names a constraint that forbids the split, and `allowed` is then the column's best
    split within the constraints, if it has one.
    """

    feature: str
    split: Test
    gain: float
    branches: tuple[Stats, ...]
    held_out_gain: float | None
    chosen: float | None
    blocked: str | None
    allowed: "Candidate | None" = field(repr=False)
    share: float | None = field(default=None, kw_only=True)
    held_out_share: float | None = field(default=None, kw_only=True)


@frozen(eq=False, repr=False)
class RankedSplits(Listed[Candidate]):
    """The candidates at the node of a `tree` that a `path` leads to, the best first.

    Text shows the best five. A slice shows all that it holds, so `found[:]` shows every one.
    """

    tree: Tree
    schema: Schema  # The tree's, with the categories of every column.
    path: tuple[int, ...]
    most: int | None = 5

    def with_rows(self, rows: Iterable[Any]) -> Self:
        return evolve(self, records=rows, most=None)

    def table(self, say: Say, style: TextStyle = "exact") -> Table:
        """For reading, each candidate takes a line for each branch."""
        if not self:
            return Candidate.tabulate((), say)
        tree = self.tree
        gain = optional(lambda number: amount(number, 4))
        share = optional(percent)
        has_shares, is_held = self[0].share is not None, self[0].held_out_gain is not None
        best = self[: self.most]
        as_mean = mean_writer(stats for own in best for stats in own.branches)
        columns = [
            Column("feature", say["column"], shown, "<"),
            Column("gain", say["gain"], gain).shown_if(not has_shares),
            Column("held_out_gain", say["held"], gain).shown_if(is_held and not has_shares),
            Column("share", say["gain share"], share).shown_if(has_shares),
            Column("held_out_share", say["held share"], share).shown_if(is_held and has_shares),
            Column("chosen", say["wins"], "{:.0%}".format).shown_if(self[0].chosen is not None),
            Column("blocked", say["blocked by"], optional(str, ""), "<").shown_if(
                any(f.blocked for f in best)
            ),
        ]
        listed = with_allowed(best)
        heads, rows = Table([own for _, own in listed], columns).grid, []
        for (number, own), head in zip(listed, heads.rows, strict=True):
            for place, branch in enumerate(
                _branches(own, tree, self.schema.feature(own.feature), as_mean, say)
            ):
                rows.append([*([""] * (len(head) + 1) if place else [number, *head]), *branch])
        outcome = say[
            "mean" if not tree.classes else "confidence" if tree.event is None else "rate"
        ]
        header = ["#", *heads.header, say["n rows"], outcome, say["branch"]]
        blocks: list[Block] = [
            say["candidates at"].format(path=path_text(self.path)),
            Grid(header, rows, f"<{heads.align}>><"),
            *([say["allowed instead"]] if len(listed) > len(best) else []),
            *cut_short(self, len(best), say),
        ]
        data = [
            Column(
                "split",
                say["split"],
                get=lambda own: split_text(own.split, self.schema.feature(own.feature)),
            ),
            Column("branches", say["branches"]),
        ]
        return Table(self, [*columns, *data], blocks, is_laid_out=True)


def _outcome(stats: Stats, tree: Tree, as_mean: Callable[[float], str]) -> str:
    if isinstance(stats, Moments):
        return as_mean(stats.mean)
    if tree.event is not None:
        return percent(ratio(stats[tree.classes.index(tree.event)], sum(stats)))
    return (
        f"{percent(ratio(max(stats), sum(stats)))} {shown(tree.classes[stats.index(max(stats))])}"
    )


def _branches(
    found: Candidate, tree: Tree, feature: Feature, as_mean: Callable[[float], str], say: Say
) -> Iterator[list[str]]:
    pairs = zip(branch_conditions(found.split, feature), found.branches, strict=True)
    filled = [(condition, stats) for condition, stats in pairs if condition and stats.weight]
    for condition, stats in filled[:_BRANCHES]:
        held = Held(stats.weight, stats.missing)
        text = plain_predicate(condition, feature, say, shown(feature.name), _NAMED, held)
        yield [whole(held.rows), _outcome(stats, tree, as_mean), text.removesuffix(f" {MARK}")]
    if len(filled) > _BRANCHES:
        yield ["", "", say["more branches"].format(n=len(filled) - _BRANCHES)]


def with_allowed(found: Sequence[Candidate]) -> list[tuple[str, Candidate]]:
    ranked = (
        (f"{n}{part}", own)
        for n, each in enumerate(found, 1)
        for part, own in (("", each), ("a", each.allowed))
    )
    return [(number, own) for number, own in ranked if own]
