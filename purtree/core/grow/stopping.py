"""The reasons for which a node becomes a leaf.

To add one, name it in `partition.StopReason` and test for it below. A worked solution calls it
by that name until base/vocabulary/en.toml has a "stop NAME" entry for it.
"""

from purtree.base.values import TOLERANCE
from purtree.core.grow.options import Recipe
from purtree.core.grow.partition import Partition, StopReason
from purtree.core.grow.proposal import Proposal
from purtree.core.tree.splits import Test
from purtree.core.tree.stats import Moments, Stats, scale_of


def reason_to_stop(recipe: Recipe, stats: Stats, depth: int) -> StopReason | None:
    """Why a node is not even searched for a split."""
    if isinstance(stats, Moments):
        weight, is_pure = stats.weight, stats.variance <= 0
    else:
        weight, is_pure = sum(stats.counts), recipe.algorithm.is_pure(stats.counts)
    if weight <= 0:
        return "empty"
    if is_pure:
        return "pure"
    if recipe.max_depth is not None and depth >= recipe.max_depth:
        return "max_depth"
    weight += recipe.algorithm.rules.epsilon or TOLERANCE * weight
    if weight < recipe.min_samples_split or weight < 2 * recipe.min_samples_leaf:
        return "too_few"
    if isinstance(stats, Moments) and weight * stats.variance < recipe.min_error:
        return "min_gain"
    return None


def reason_to_refuse(recipe: Recipe, part: Partition, test: Test) -> StopReason | None:
    """Why a node's best split is not made."""
    may_fall_short = part.score < recipe.min_gain and (
        recipe.min_gain or not recipe.criterion.score
    )
    if may_fall_short and part.score + TOLERANCE * scale_of(part.stats) < recipe.min_gain:
        return "min_gain"
    if part.held_out:
        as_leaf, as_split = part.held_out.errors(part.stats, test, part.branches(test))
        if as_split >= as_leaf * (1 - TOLERANCE):
            return "validation"
    if recipe.stop and recipe.stop(
        Proposal(part.path, part.stats, test, part.branches(test), part.score)
    ):
        return "stop"
    return None
