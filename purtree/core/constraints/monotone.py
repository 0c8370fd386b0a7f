"""The rate of the event, or a regression's answer, moves with a column only as was declared."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import Self, cast, get_args

import numpy as np
from attrs import evolve, frozen

from purtree.base import checks
from purtree.base.errors import ModelError, OptionError, warn
from purtree.base.remedies import remedy
from purtree.base.values import TOLERANCE, Bools, Floats
from purtree.core.constraints.base import Band, Constraint, Demand, Splits, by_feature
from purtree.core.data.schema import Feature, Schema, event_code
from purtree.core.tree.algebra import span
from purtree.core.tree.conditions import Condition, OneOf
from purtree.core.tree.constraints import Constraints, Direction
from purtree.core.tree.nodes import Split
from purtree.core.tree.phrases import path_text
from purtree.core.tree.record import Tree
from purtree.core.tree.regions import Regions, as_bits
from purtree.core.tree.router import intervals
from purtree.core.tree.splits import Test

_OPPOSITE: dict[Direction, Direction] = {"up": "down", "down": "up"}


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
                    f"one, of up to 1,000, with {remedy('ordinal')}."
                )
            checks.one_of(f"monotone[{feature.name!r}]", way, get_args(Direction))
            directions.append((feature.name, cast(Direction, way)))
        if directions and schema.classes:
            event_code(schema, cls.name)
        return cls(tuple(directions))

    def allows(self, splits: Splits) -> Bools:
        """Each branch stays in the node's band, and along a column with a direction follows it."""
        rates = _rates(splits.counts, splits.schema)
        sign = {"up": 1, "down": -1, None: 0}[dict(self.value).get(splits.column)]
        follows = ((np.diff(rates, axis=1) * sign >= 0) | ~splits.ranked).all(axis=1)
        inside = ((splits.band.low <= rates) & (rates <= splits.band.high)).all(axis=1)
        return np.asarray(inside & follows)

    def demands(self, tree: Tree) -> Iterable[Demand]:
        """Among several classes a rate may rise while another class wins, and that is not said."""
        leaves = tree.layout.rule_leaves.tolist()
        for column, way in self.value:
            holds = partial(_holds, tree, leaves, column, way)
            met = holds(_guarded_answers(tree))
            if not tree.classes:
                yield Demand(f"monotone {way}", met, column)
                continue
            yield Demand(f"monotone rate {way}", met, column)
            if tree.actions:
                continue
            if _says_event(tree)[leaves].any() or _overruled(tree).any():
                met = holds(_says_event(tree))
                if met or _overruled(tree).any():
                    yield Demand(f"monotone label {way}", met, column)

    def require_room(self, stump: Tree) -> None:
        if 0 in (stump.class_weight or ()):
            raise OptionError("monotone needs the rows of every class, and a class weight is 0.")

    def require_kept(self, tree: Tree, change: str) -> None:
        for column, way in self.value:
            if conflict := _rate_conflict(tree, column, way) or _label_conflict(tree, column, way):
                raise ModelError(
                    f"{change} would break the direction {way!r} of {column!r}: {conflict}."
                )

    def survives_raising(self, raised: Tree) -> bool:
        conflicts = (_label_conflict(raised, column, way) for column, way in self.value)
        return _is_separated(raised) and not any(conflicts)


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
    band: Band, test: Test, branches: Floats, schema: Schema, way: Direction
) -> list[Band]:
    """The band of each branch of a split on a column with a direction."""
    bands = [band] * len(branches)
    rates = _rates(branches, schema).tolist()
    for lower, upper in pairwise(_rising_branches(test, schema.feature(test.feature), way)):
        middle = (rates[lower] + rates[upper]) / 2
        bands[lower] = bands[lower]._replace(high=middle)
        bands[upper] = bands[upper]._replace(low=middle)
    return bands


def _guarded_answers(tree: Tree) -> Floats:
    """What a direction is about, at each node: the event's rate, or a regression's answer."""
    layout = tree.layout
    return layout.shares[:, event_code(tree.schema, "monotone")] if tree.classes else layout.labels


def _says_event(tree: Tree) -> Floats:
    """At each node, 1 if its answer is the event and otherwise 0."""
    return np.asarray(tree.layout.labels == event_code(tree.schema, "monotone"), np.float64)


def _overruled(tree: Tree) -> Bools:
    """The leaves that were given the event as their answer, or had it taken from them."""
    own = tree.layout.own_labels == event_code(tree.schema, "monotone")
    return np.asarray(own != _says_event(tree))


def _rising_branches(test: Test, feature: Feature, way: Direction) -> Sequence[int]:
    """The branches that known values take, in the order in which the answer must not fall."""
    return intervals(test, feature)[1][:: 1 if way == "up" else -1]


def _is_separated(tree: Tree) -> bool:
    """Whether at each split with a direction, no node on a lower side is above one on a higher.

    Growing gives such trees. Their directions survive any pruning and any shrinking.
    """
    layout, ways = tree.layout, dict(tree.constraints.monotone)
    least = _guarded_answers(evolve(tree, shrinkage=0)).tolist()
    most = least.copy()
    for index in reversed(range(len(least))):
        node, below = layout.nodes[index], layout.children[index]
        if isinstance(node, Split) and node.feature in ways:
            order = _rising_branches(node.test, tree.tested[node.feature], ways[node.feature])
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


def _conflicts(
    tree: Tree, nodes: Sequence[int], column: str, way: Direction, answers: Floats
) -> Iterator[tuple[int, int]]:
    """Pairs of these nodes between which an answer moves against a direction.

    Raising the column alone can take a row from the first to the second.
    """
    regions = [tree.layout.regions[node] for node in nodes]
    among = Regions(regions, tree.tested)
    feature = tree.schema.feature(column)
    signed = answers[list(nodes)] * (1 if way == "up" else -1)
    lows, highs = np.array([_ends(region.get(column), feature) for region in regions]).T
    for first in np.flatnonzero(lows <= highs).tolist():
        lower = signed < signed[first] - TOLERANCE * abs(signed[first])
        later = as_bits((highs > lows[first]) & (lows <= highs) & lower)
        later &= ~among.overlapping(regions[first], later)  # Its ancestors and descendants.
        others = {name: own for name, own in regions[first].items() if name != column}
        clashes = among.overlapping(others, later)
        while clashes:
            second = clashes.bit_length() - 1
            yield nodes[first], nodes[second]
            clashes ^= 1 << second


def _holds(tree: Tree, nodes: Sequence[int], column: str, way: Direction, answers: Floats) -> bool:
    return not any(_conflicts(tree, nodes, column, way, answers))


def _rate_conflict(tree: Tree, column: str, way: Direction) -> str | None:
    """How a tree's rates or numbers break a direction, or would do so after some pruning."""
    answers, paths = _guarded_answers(tree), tree.layout.paths
    for pair in _conflicts(tree, list(tree.layout.regions), column, way, answers):
        a, b = (f"{answers[i]:.4g} at {path_text(paths[i])}" for i in pair)
        return f"as it rises, the {'rate' if tree.classes else 'answer'} could go from {a} to {b}"
    return None


def directions_for(tree: Tree, schema: Schema) -> Constraints:
    """The constraints under another event. As one of two classes rises, the other falls."""
    declared, user = tree.constraints.monotone, "A direction"
    if not (declared and tree.classes) or event_code(schema, user) == event_code(tree.schema, user):
        return tree.constraints
    if len(tree.classes) > 2:
        warn("The tree's directions were for the rate of another class, and no longer hold.")
        return evolve(tree.constraints, monotone=())
    return evolve(tree.constraints, monotone=tuple((c, _OPPOSITE[way]) for c, way in declared))


def _label_conflict(tree: Tree, column: str, way: Direction) -> str | None:
    """The same for the classes that leaves were given. No pruner cuts above such a leaf."""
    layout = tree.layout
    if not tree.classes or not (overruled := _overruled(tree)).any():
        return None
    uncut = layout.overridden - layout.overrides.keys()
    nodes = [node for node in layout.regions if node not in uncut]
    for pair in _conflicts(tree, nodes, column, way, _says_event(tree)):
        if overruled[list(pair)].any():
            paths = (list(layout.paths[i]) for i in pair)
            a, b = (f"{tree.prediction(path)!r} at {path_text(path)}" for path in paths)
            return f"as it rises, the answer could go from {a} to {b}"
    return None
