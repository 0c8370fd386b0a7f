"""The recursion that every algorithm shares: stop, or choose a split and grow each branch.

`step` says what becomes of one partition of the rows, and `unfold` applies it again and again. It
goes level by level, so that `partitions` can search all the nodes of a level in one batch.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

import numpy as np

from purtree.core.grow.levels import dealt_out, divided
from purtree.core.grow.options import Recipe
from purtree.core.grow.partition import Child, Findings, Partition, Root, StopReason
from purtree.core.grow.second_look import allowed
from purtree.core.grow.stopping import reason_to_refuse, reason_to_stop
from purtree.core.tree.nodes import Builder, Node
from purtree.core.tree.splits import Test
from purtree.core.tree.traversal import Sprout, unfold

T = TypeVar("T")


def partitions(recipe: Recipe, seeds: Sequence[Root | Child]) -> Iterator[Partition]:
    """For each node of a level: stop if there is a reason, or else choose its best split."""
    level = divided(seeds)
    depth = level.depth
    reasons = [reason_to_stop(recipe, stats, depth) for stats in level.rows.stats]
    unsettled = [node for node, reason in enumerate(reasons) if not reason]
    searched = level.rows.search(np.array(unsettled, dtype=np.int64))
    found = allowed(recipe, level, unsettled, searched.candidates)
    winners = recipe.algorithm.choose(found, recipe.criterion)
    scores = recipe.criterion.scores(found)
    return dealt_out(Findings(level, searched, unsettled, found, scores, winners), reasons)


def decide(recipe: Recipe, part: Partition) -> Test | StopReason:
    """The test that splits these rows, or the reason why they make a leaf."""
    if part.settled:
        return part.settled
    if part.best is None:
        return "no_split"
    return reason_to_refuse(recipe, part, part.best) or part.best


def step(recipe: Recipe, part: Partition) -> Sprout[Node, Child]:
    return carry_out(decide(recipe, part), part)


def carry_out(decision: Test | StopReason, part: Partition) -> Sprout[Node, Child]:
    """How to build the node once its children are grown, and those children."""
    if isinstance(decision, str):
        return Builder(None, part.stats), ()
    return Builder(decision, part.stats), part.children(decision)


def grow(recipe: Recipe, root: Root, step: Callable[[Recipe, Partition], Sprout[T, Child]]) -> T:
    """What a step builds from some rows: with `step` above, their tree."""
    seed: Root | Child = root
    return unfold(partial(step, recipe), seed, partial(partitions, recipe))
