"""What a user's `stop=` function is shown."""

from attrs import frozen

from purtree.core.tree.record import Path
from purtree.core.tree.splits import Test
from purtree.core.tree.stats import Stats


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
        return self.stats.weight
