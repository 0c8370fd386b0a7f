"""The rate of the event, or a regression's answer, moves with a column only as was declared."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Self, cast, get_args

import numpy as np
from attrs import evolve, frozen

from purtree import _checks
from purtree.constraints.base import Band, Constraint, Demand, Splits, by_feature
from purtree.data.schema import Feature, Schema, event_code
from purtree.data.values import TOLERANCE, Bools, Floats
from purtree.errors import ModelError, OptionError
from purtree.rules.extract import node_regions
from purtree.rules.regions import Regions, as_bits
from purtree.tree.conditions import Condition, OneOf, span
from purtree.tree.constraints import Direction
from purtree.tree.nodes import Split
from purtree.tree.record import Tree, layout_of
from purtree.tree.router import intervals
from purtree.tree.splits import Test
from purtree.tree.stats import Stats, as_matrix


@frozen
class Monotone(Constraint):
    value: tuple[tuple[str, Direction], ...]
    name = "monotone"

    @classmethod
    def checked(cls, given: object, schema: Schema) -> Self:
        directions = []
        for feature, way in by_feature(cls.name, given, schema):
            if feature.kind == "categorical" or len(feature.categories) > 1000:
                raise OptionError(
                    f"monotone names {feature.name!r}, whose categories have no order. Declare "
                    "one, of up to 1,000, with ordinal= (--ordinal COLUMN=A,B,C)."
                )
            _checks.one_of(f"monotone[{feature.name!r}]", way, get_args(Direction))
            directions.append((feature.name, cast(Direction, way)))
        if directions and schema.classes:
            event_code(schema, cls.name)
        return cls(tuple(directions))

    def allows(self, splits: Splits) -> Bools:
        """Each branch stays in the node's band, and along a column with a direction follows it."""
        rates = _rates(splits.branches, splits.schema)
        sign = {"up": 1, "down": -1, None: 0}[dict(self.value).get(splits.column)]
        follows = (np.diff(rates, axis=1) * sign >= 0).all(axis=1)
        inside = ((splits.band.low <= rates) & (rates <= splits.band.high)).all(axis=1)
        return np.asarray(inside & (follows | ~splits.ranked))

    def demands(self, tree: Tree) -> Iterable[Demand]:
        for column, way in self.value:
            yield Demand(f"monotone {way}", _conflict(tree, column, way) is None, column)

    def require_kept(self, tree: Tree, change: str) -> None:
        for column, way in self.value:
            if conflict := _conflict(tree, column, way):
                raise ModelError(
                    f"{change} would break the direction {way!r} of {column!r}: {conflict}."
                )

    def survives_raising(self, raised: Tree) -> bool:
        return _is_separated(raised)


def _rates(branches: Floats, schema: Schema) -> Floats:
    """The event's rate, or the mean. A branch without rows has that of the whole node."""
    if schema.classes:
        weights = branches.sum(axis=-1)
        sums = branches[..., event_code(schema, "monotone")]
    else:
        weights = branches[..., 0]
        sums = weights * branches[..., 1]
    whole = sums.sum(axis=-1, keepdims=True) / weights.sum(axis=-1, keepdims=True)
    return np.where(weights > 0, sums / np.where(weights > 0, weights, 1), whole)


def divided_band(
    band: Band, test: Test, branches: Sequence[Stats], schema: Schema, way: Direction
) -> list[Band]:
    """The band of each branch of a split on a column with a direction."""
    bands = [band] * len(branches)
    rates = _rates(as_matrix(branches), schema).tolist()
    for lower, upper in pairwise(_rising_branches(test, schema.feature(test.feature), way)):
        middle = (rates[lower] + rates[upper]) / 2
        bands[lower] = bands[lower]._replace(high=middle)
        bands[upper] = bands[upper]._replace(low=middle)
    return bands


def _guarded_answers(tree: Tree) -> Floats:
    """What a direction is about, at each node: the event's rate, or a regression's answer."""
    layout = layout_of(tree)
    return layout.shares[:, event_code(tree.schema, "monotone")] if tree.classes else layout.labels


def _rising_branches(test: Test, feature: Feature, way: Direction) -> Sequence[int]:
    """The branches that known values take, in the order in which the answer must not fall."""
    return intervals(test, feature)[1][:: 1 if way == "up" else -1]


def _is_separated(tree: Tree) -> bool:
    """Whether at each split with a direction, no node on a lower side is above one on a higher.

    Growing gives such trees. Their directions survive any pruning and any shrinking.
    """
    layout, ways = layout_of(tree), dict(tree.constraints.monotone)
    least = _guarded_answers(evolve(tree, shrinkage=0)).tolist()
    most = least.copy()
    for index in reversed(range(len(least))):
        node, below = layout.nodes[index], layout.children[index]
        if isinstance(node, Split) and node.feature in ways:
            order = _rising_branches(node.test, tree._tested[node.feature], ways[node.feature])
            if any(most[below[a]] > least[below[b]] for a, b in pairwise(order)):
                return False
        least[index] = min(least[i] for i in (index, *below))
        most[index] = max(most[i] for i in (index, *below))
    return True


def _ends(condition: Condition | None, feature: Feature) -> tuple[float, float]:
    if not isinstance(condition, OneOf):
        return span(condition, feature)
    codes = [feature.codes[value] for value in condition.values]
    return min(codes), max(codes)


def _conflict(tree: Tree, column: str, way: Direction) -> str | None:
    """How a tree breaks a direction, or would do so after some pruning.

    Two nodes conflict if raising the column alone can take a row from one to the other.
    """
    indices, regions = zip(*node_regions(tree), strict=True)
    answers = _guarded_answers(tree)[list(indices)]
    among = Regions(regions, tree._tested)
    feature = tree.schema.feature(column)
    signed = answers if way == "up" else -answers
    lows, highs = np.array([_ends(region.get(column), feature) for region in regions]).T
    for first in np.flatnonzero(lows <= highs).tolist():
        lower = signed < signed[first] - TOLERANCE * abs(signed[first])
        later = as_bits((highs > lows[first]) & (lows <= highs) & lower)
        later &= ~among.overlapping(regions[first], later)  # Its ancestors and descendants.
        others = {name: own for name, own in regions[first].items() if name != column}
        if clash := among.overlapping(others, later):
            paths = layout_of(tree).paths
            pair = first, clash.bit_length() - 1
            a, b = (f"{answers[i]:.4g} at {list(paths[indices[i]])}" for i in pair)
            subject = "rate" if tree.classes else "answer"
            return f"as it rises, the {subject} could go from {a} to {b}"
    return None
