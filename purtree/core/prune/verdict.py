"""What a pruner decided, and why."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

from attrs import field, frozen

from purtree.base.display import Row
from purtree.core.tree.nodes import Node
from purtree.core.tree.record import Path
from purtree.core.tree.splits import Test
from purtree.core.tree.stats import Stats

Action: TypeAlias = Literal["kept", "pruned", "raised"]


class Term(NamedTuple):
    """A subtree as a verdict saw it: its root's weight and errors as a leaf, and its cost."""

    node: Node
    weight: float
    errors: float
    cost: float


@frozen
class Verdict(Row):
    """What a pruner decided at one split, and the numbers that it compared.

    A subtree is pruned when `as_leaf` is at most `as_subtree + margin`. `as_raised` is the cost
    with the heaviest child in the node's place, where that was considered. `terms` are those of the
    node as a leaf, and then of each child.
    """

    method: str
    path: Path
    action: Action
    as_leaf: float
    as_subtree: float
    margin: float
    test: Test = field(repr=False)
    stats: Stats = field(repr=False)
    as_raised: float | None = None
    terms: tuple[Term, ...] = field(default=(), kw_only=True, repr=False)

    @property
    def pruned(self) -> bool:
        return self.action == "pruned"


class Pruned(NamedTuple):
    """A pruned subtree, with the verdicts that were asked for."""

    root: Node
    verdicts: Sequence[Verdict]
