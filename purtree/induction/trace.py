"""What the growing step tells those who watch it."""

from typing import Literal, TypeAlias

from attrs import frozen

from purtree.tree.record import Path
from purtree.tree.splits import Test
from purtree.tree.stats import Stats, weight_of

Reason: TypeAlias = Literal[
    "empty", "pure", "max_depth", "too_few", "no_split", "min_gain", "validation", "stop"
]


@frozen
class Proposal:
    """A split that is about to be made. A `stop=` function that returns true makes a leaf instead.

    `branches` holds the statistics of the children, and `score` the criterion's value.
    """

    path: Path
    stats: Stats
    test: Test
    branches: tuple[Stats, ...]
    score: float

    @property
    def depth(self) -> int:
        return len(self.path)

    @property
    def weight(self) -> float:
        return weight_of(self.stats)


@frozen
class Candidate:
    """A column's best split at a node. `gain` has already paid `charge` for the cuts tried."""

    test: Test
    branches: tuple[Stats, ...]
    gain: float
    charge: float
    information: float
    score: float
    eligible: bool
    tied: bool


@frozen
class Visit:
    """Everything that the step worked out at one node. A leaf has a `reason`."""

    path: Path
    stats: Stats
    candidates: tuple[Candidate, ...]
    required_gain: float | None
    chosen: Test | None
    held_out: tuple[float, float] | None
    reason: Reason | None
