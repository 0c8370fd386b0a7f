"""The rules that every form of the search obeys.

Each takes numbers or arrays of them, so the loop, the whole-array search and the listing of a
column's divisions all call the one definition.
"""

from typing import Any, TypeAlias

import numpy as np

from purtree.base.kernels import helper, where
from purtree.base.values import TOLERANCE
from purtree.core.grow.rows import SearchRules

Each: TypeAlias = Any  # One number or truth value, or an array with one for each split.

EXHAUSTIVE = 12  # Up to this many categories, every grouping is tried.
ORDERINGS = 8  # Above it, categories are ordered by the share of this many classes in turn.
SAME_WEIGHT = 1e-10  # Branches whose weights differ by this share are equally heavy.
_ROUNDING = 1e-13  # A branch with less of its node's weight cannot be told from an empty one.
_SHARE_STEPS = 1e9  # Shares are rounded to so many steps, so that equal ones sort as equal.
_WHOLE_POWERS = 60  # From this power of 2 on, a float does not notice that 1 is taken away.


@helper
def slack_of(rules: SearchRules, weight: Each) -> Each:
    """Weights at a node, and falls in its cost, that are this close count as equal."""
    return rules.epsilon or TOLERANCE * weight


@helper
def tie_of(rules: SearchRules, weight: Each) -> Each:
    """Splits of a node whose costs are this close are tied, and the first is taken."""
    return (rules.epsilon or TOLERANCE) * weight


@helper
def least_branch(
    rules: SearchRules, least_leaf: float, classes: int, is_cut: Each, weight: Each, divided: Each
) -> Each:
    """What a branch must weigh, at a node of this `weight` of which so much is `divided`."""
    slack = slack_of(rules, weight)
    least: Each = least_leaf
    if rules.least_share:
        share = rules.least_share * divided / classes
        applies = is_cut & (share >= least + slack)
        least = where(applies, np.minimum(share, rules.least_share_cap), least)
    return np.maximum(least - slack, _ROUNDING * weight)


@helper
def has_big_branches(rules: SearchRules, count: Each, small: Each, is_mended: Each) -> Each:
    """Whether enough of `count` branches reach the least size, when `small` of them fall short.

    `is_mended` tells whether one of those reaches it by taking the missing values.
    """
    if rules.big_branches:
        return count - small >= rules.big_branches
    return small == is_mended


@helper
def are_apart(low: Each, high: Each, gap: float) -> Each:
    """Whether a cut may fall between two neighbouring values."""
    return low + gap < high


@helper
def share_key(share: Each) -> Each:
    """What categories are sorted by."""
    return np.rint(share * _SHARE_STEPS)


@helper
def cut_choices(cuts: Each) -> Each:
    """log₂ of the number of cuts that were tried."""
    return np.log2(np.maximum(cuts, 1.0))


@helper
def grouping_choices(runs: Each) -> Each:
    """log₂ of the number of ways to put so many runs in two groups."""
    ways = 2.0 ** np.minimum(runs - 1.0, _WHOLE_POWERS) - 1
    return where(runs < _WHOLE_POWERS, cut_choices(ways), runs - 1.0)


@helper
def multiway_choices(branches: Each) -> Each:
    """A split pays one bit for each branch after the second."""
    return branches - 2.0


@helper
def penalty_of(rules: SearchRules, split_penalty: float, is_entropy_cut: bool) -> float:
    """What a split pays for each bit of its choices."""
    return max(split_penalty, rules.threshold_charge) if is_entropy_cut else split_penalty


@helper
def charge_of(choices: Each, penalty: float, weight: Each) -> Each:
    """What is taken from a split's gain."""
    return choices * (penalty / weight)


@helper
def gain_of(rules: SearchRules, fall: Each, weight: Each) -> Each:
    """The fall in cost for each unit of weight. A fall within the slack is none."""
    return where(fall > slack_of(rules, weight), fall / weight, 0.0)


@helper
def gains_enough(rules: SearchRules, is_cut: bool, gain: Each) -> Each:
    """Whether a split is still a candidate once it has paid its charge."""
    return gain >= (rules.least_threshold_gain if is_cut else -np.inf)


@helper
def heavier_side(below: Each, divided: Each) -> Each:
    """True for the right side of a split in two. A tie goes to the left."""
    return 2 * below < divided * (1 - TOLERANCE)


@helper
def missing_branch(is_multiway: bool, has_missing: Each, best: Each, heavier: Each) -> Each:
    """Missing values join the `best` branch. Where a split in two saw none, the heavier side."""
    return where(is_multiway | has_missing, best, heavier)
