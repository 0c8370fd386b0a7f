"""What the step sees of a node: its rows' statistics, its best split, and any validation rows."""

from collections.abc import Sequence
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

from attrs import evolve, frozen
from pyrsistent import pvector
from pyrsistent.typing import PVector

from purtree.base.values import Floats, Ints
from purtree.core.constraints.base import Band
from purtree.core.constraints.kinds import Limits
from purtree.core.grow.algorithm import Winners
from purtree.core.grow.rows import Candidates, Rows, Searched
from purtree.core.tree.costs import labels_of, losses
from purtree.core.tree.record import Path
from purtree.core.tree.splits import Test
from purtree.core.tree.stats import Stats, as_matrix
from purtree.core.tree.subset import Subset


@frozen(eq=False)
class HeldOut:
    rows: Subset
    cost_matrix: Floats

    def divide(self, test: Test) -> list["HeldOut"]:
        return [evolve(self, rows=rows) for rows in self.rows.divide(test, fractional=False)]

    def errors(self, node: Stats, test: Test, branches: Sequence[Stats]) -> tuple[float, float]:
        """Their errors if a node with these training statistics is a leaf, and if it is split."""
        trained = as_matrix([stats if stats.weight else node for stats in (node, *branches)])
        held = as_matrix([part.rows.stats() for part in (self, *self.divide(test))])
        lost = losses(held, labels_of(trained, self.cost_matrix), self.cost_matrix)
        return float(lost[0]), float(lost[1:].sum())


StopReason: TypeAlias = Literal[
    "empty", "pure", "max_depth", "too_few", "no_split", "min_gain", "validation", "stop"
]


@frozen(eq=False)
class Lineage:
    """How the nodes of a level descend from the `top`, so that a path is made only on request.

    `steps` has for each level below the top its nodes' parents, and their branches there.
    """

    top: Path
    steps: PVector[tuple[Ints, Ints]] = pvector()

    def path(self, node: int) -> Path:
        upward = []
        for parents, branches in self.steps[::-1]:
            upward.append(branches.item(node))
            node = parents.item(node)
        return self.top.extend(upward[::-1])


@frozen(eq=False)
class Level:
    """The nodes at one depth: their rows, and what each brings down from the root."""

    rows: Rows
    lineage: Lineage
    held_out: Sequence[HeldOut | None]
    limits: Limits | None
    bands: Sequence[Band]

    @property
    def depth(self) -> int:
        return len(self.lineage.top) + len(self.lineage.steps)


@frozen(eq=False)
class Findings:
    """What the search of a level found. Its tables have a row for each of `nodes`."""

    level: Level
    searched: Searched
    nodes: Sequence[int]
    candidates: Candidates
    scores: Floats
    winners: Winners

    @cached_property
    def places(self) -> dict[int, int]:
        return {node: place for place, node in enumerate(self.nodes)}


class Partition(NamedTuple):
    """The rows at one node, which is number `node` of its level.

    `settled` is why it was not even searched. `best` is the winning split, if there is one, and
    `score` its value under the criterion.
    """

    stats: Stats
    held_out: HeldOut | None
    settled: StopReason | None
    best: Test | None
    score: float
    findings: Findings
    node: int

    @property
    def path(self) -> Path:
        return self.findings.level.lineage.path(self.node)

    def branches(self, test: Test) -> tuple[Stats, ...]:
        """The statistics of the children that a test would make."""
        return tuple(self.findings.searched.divide({self.node: test}).stats)

    def children(self, test: Test) -> list["Child"]:
        return [(self.findings, self.node, test)] * test.n_branches


# A node that is yet to be grown: the next branch of a test, at a node of the level above.
Child: TypeAlias = tuple[Findings, int, Test]


class Root(NamedTuple):
    """The node at which growing starts, and its place in the whole tree."""

    rows: Rows
    path: Path
    held_out: HeldOut | None = None
    limits: Limits | None = None
    band: Band = Band()
