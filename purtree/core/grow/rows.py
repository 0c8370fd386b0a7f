"""What growing asks of its rows, wherever they are kept.

`presorted` answers for rows in memory and `engines.counted` for rows in a database. Both work on
a whole level of the tree at once, and neither knows which algorithm is asking.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from typing import NamedTuple, Protocol, TypeAlias, runtime_checkable

import numpy as np
from attrs import frozen

from purtree.base.choices import ImpurityName
from purtree.base.values import Bools, Floats, Ints
from purtree.core.data.profiles import Profile
from purtree.core.data.schema import Feature, Schema
from purtree.core.tree.counting import Counting
from purtree.core.tree.splits import Test
from purtree.core.tree.stats import Stats

# "entropy", "gini", "error", "variance", or the user's function of class counts.
Impurity: TypeAlias = ImpurityName | Callable[[tuple[float, ...]], float]


class SearchRules(NamedTuple):
    """Numbers that the search for a column's best split obeys. The defaults ask for nothing."""

    epsilon: float = 0.0  # If set, weights and gains tie within it, in place of TOLERANCE.
    share_missing: bool = False  # Score the known values alone, and share out the other rows.
    big_branches: int = 0  # If set, only so many branches must reach the least size of a leaf.
    least_share: float = 0.0  # Each side of a threshold needs this share of the rows per class,
    least_share_cap: float = 0.0  # but never more rows than this.
    threshold_charge: float = 0.0  # A threshold's entropy gain pays this × log₂(cuts) / rows,
    least_threshold_gain: float = -math.inf  # and this much must be left.


@frozen(eq=False)
class Attribute:
    """A column of the training set. With `intervals`, it is split at those cuts or that often."""

    feature: Feature
    find_values: Callable[[], Floats]
    intervals: int | tuple[float, ...] | None = None

    @cached_property
    def values(self) -> Floats:
        """Its distinct values, in rising order."""
        return self.find_values()


@frozen(eq=False, kw_only=True)
class Search:
    """How splits are sought in a training set whose rows weigh `weight` in all.

    `threshold` places a cut between two neighbouring values, which must differ by more than the
    column's entry in `gaps`. `order` lists the columns, those that win ties first. In the
    columns that are `apart`, missing values get a branch of their own where they are enough.
    """

    schema: Schema
    attributes: Sequence[Attribute]
    weight: float
    order: Ints
    impurity: Impurity
    multiway: bool
    least_leaf: float
    split_penalty: float
    rules: SearchRules
    gaps: Floats
    threshold: Callable[[Attribute, float, float], float]
    wants_split_information: bool
    threads: int
    apart: Sequence[int] = ()


class Divisions(NamedTuple):
    """Every way in which one column may split one node, as tables by [division, branch].

    A branch is its class weights, or its weight and mean. `known` leaves out rows that are shared.
    `ranked` tells which divisions have their branches in the order of the column's values, by
    [division, pair of neighbouring branches]. Where they are thresholds, `ends` has the two values
    that each lies between.
    """

    branches: Floats
    known: Floats
    ranked: Bools
    test: Callable[[int], Test]
    ends: Floats | None = None


@frozen(eq=False)
class Candidates:
    """Each column's best split at some nodes, as tables indexed by [node, column].

    `gain` is the fall in impurity less the `charge`, or NaN where a column cannot split a node.
    In regression it is a share of the node's variance. `tests` gives the splits at some places,
    and `divisions` all the splits that one of them was chosen from, or else those with a further
    branch for missing values.
    """

    search: Search
    weights: Floats
    gain: Floats
    charge: Floats
    split_information: Floats
    tests: Callable[[Ints, Ints], Sequence[Test]]
    divisions: Callable[[int, int, bool], Divisions]

    @classmethod
    def none(cls, search: Search, n_nodes: int) -> "Candidates":
        """For a level with no node or no column to search."""
        nothing = np.full((n_nodes, len(search.attributes)), np.nan)
        return cls(
            search, np.ones(n_nodes), nothing, nothing, nothing, lambda *_: (), _no_divisions
        )


def _no_divisions(place: int, column: int, _apart: bool) -> Divisions:
    raise IndexError(place, column)


class Rows(Protocol):
    """The training rows at one level of a tree, divided among its nodes."""

    @property
    def stats(self) -> Sequence[Stats]:
        """The statistics of each node."""

    def search(self, nodes: Ints) -> "Searched":
        """Find each column's best split at some of the nodes."""


class Searched(Protocol):
    """A level whose rows have been searched, and so can be divided."""

    @property
    def candidates(self) -> Candidates: ...

    def divide(self, tests: Mapping[int, Test]) -> Rows:
        """The next level: the children of some searched nodes under their tests, in order."""


@runtime_checkable
class CountedSource(Counting, Protocol):
    """A training set that stays in an engine."""

    @property
    def schema(self) -> Schema: ...

    @property
    def stats(self) -> Stats: ...

    @property
    def profiles(self) -> Mapping[str, Profile]: ...

    def distinct(self, column: int) -> Floats:
        """The values that stand for a column's bins, in rising order."""

    def root(
        self, search: Search, class_weight: Sequence[float] | None, row_weight: float
    ) -> AbstractContextManager[Rows]:
        """All the rows as one node. Whatever is stored for them is dropped after the block."""
