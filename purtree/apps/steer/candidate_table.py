"""The candidates at a node as a result, and a split as text that can be pasted."""

from collections.abc import Iterator, Mapping, Sequence

from attrs import field, frozen

from purtree.base.blocks import Block, Grid
from purtree.base.choices import TextStyle
from purtree.base.display import Listed, Row, Say
from purtree.base.phrases import amount, percent, shown, whole
from purtree.base.tables import Column, Table, optional
from purtree.base.values import ratio
from purtree.core.data.schema import Feature, Schema
from purtree.core.rules.plain import Held, plain_predicate
from purtree.core.tree.algebra import branch_conditions
from purtree.core.tree.conditions import MARK
from purtree.core.tree.phrases import path_text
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
    other rows. `chosen` is the share of resamples in which growing would take this column.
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


@frozen(eq=False, repr=False)
class RankedSplits(Listed[Candidate]):
    """The candidates at the node of a `tree` that a `path` leads to, the best first."""

    tree: Tree
    schema: Schema  # The tree's, with the categories of every column.
    path: tuple[int, ...]

    def table(self, say: Say, style: TextStyle = "exact") -> Table:
        """For reading, each candidate takes a line for each branch."""
        if not self:
            return Candidate.tabulate((), say)
        tree = self.tree
        gain = optional(lambda number: amount(number, 4))
        columns = [
            Column("feature", say["column"], shown, "<"),
            Column("gain", say["gain"], gain),
            Column("held_out_gain", say["held"], gain).shown_if(self[0].held_out_gain is not None),
            Column("chosen", say["wins"], "{:.0%}".format).shown_if(self[0].chosen is not None),
            Column("blocked", say["blocked by"], optional(str, ""), "<").shown_if(
                any(f.blocked for f in self)
            ),
        ]
        listed = with_allowed(self)
        heads, rows = Table([own for _, own in listed], columns).grid, []
        for (number, own), head in zip(listed, heads.rows, strict=True):
            for place, branch in enumerate(
                _branches(own, tree, self.schema.feature(own.feature), say)
            ):
                rows.append([*([""] * (len(head) + 1) if place else [number, *head]), *branch])
        outcome = say[
            "mean" if not tree.classes else "confidence" if tree.event is None else "rate"
        ]
        header = ["#", *heads.header, say["n rows"], outcome, say["branch"]]
        blocks: list[Block] = [
            say["candidates at"].format(path=path_text(self.path)),
            Grid(header, rows, f"<{heads.align}>><"),
            *([say["allowed instead"]] if len(listed) > len(self) else []),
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


def _outcome(stats: Stats, tree: Tree) -> str:
    if isinstance(stats, Moments):
        return amount(stats.mean, 4)
    if tree.event is not None:
        return percent(ratio(stats[tree.classes.index(tree.event)], sum(stats)))
    return (
        f"{percent(ratio(max(stats), sum(stats)))} {shown(tree.classes[stats.index(max(stats))])}"
    )


def _branches(
    found: Candidate, tree: Tree, feature: Feature, say: Mapping[str, str]
) -> Iterator[list[str]]:
    pairs = zip(branch_conditions(found.split, feature), found.branches, strict=True)
    filled = [(condition, stats) for condition, stats in pairs if condition and stats.weight]
    for condition, stats in filled[:_BRANCHES]:
        held = Held(stats.weight, stats.missing)
        text = plain_predicate(condition, feature, say, shown(feature.name), _NAMED, held)
        yield [whole(held.rows), _outcome(stats, tree), text.removesuffix(f" {MARK}")]
    if len(filled) > _BRANCHES:
        yield ["", "", say["more branches"].format(n=len(filled) - _BRANCHES)]


def with_allowed(found: Sequence[Candidate]) -> list[tuple[str, Candidate]]:
    ranked = (
        (f"{n}{part}", own)
        for n, each in enumerate(found, 1)
        for part, own in (("", each), ("a", each.allowed))
    )
    return [(number, own) for number, own in ranked if own]
