"""C4.5 (Quinlan, 1993 and 1996), in every detail as Weka's J48 grows it.

It is ID3 with three changes. Columns are compared by gain ratio, Gain(D, A) / SplitInfo(D, A), so
that many values are no advantage. Numeric columns get thresholds. A row with a missing value is
shared among the branches. The rest of this file is the fine print, one rule to a name.

The recursion is in grow.py, and C4.5's pruning is `prune.collapse` and `prune.error_based`.
"""

from collections.abc import Sequence
from typing import Unpack

import numpy as np

from purtree.base.values import C45_EPSILON, Floats, Ints
from purtree.core.grow.algorithm import Algorithm, Winners, first_best
from purtree.core.grow.criteria import GAIN_RATIO, Criterion
from purtree.core.grow.learning import TrainingSet, learn
from purtree.core.grow.options import GrowOptions
from purtree.core.grow.rows import Attribute, Candidates, Search, SearchRules
from purtree.core.tree.record import Tree

# Choosing a column.

AVERAGE_GAIN_SLACK = 0.001  # A gain may fall this far short of the average.
MANY_VALUES = 0.3  # For each training row. A column with so many does not count in the average.


def highest_gain_ratio(found: Candidates, criterion: Criterion) -> Winners:
    """Among the splits with at least average gain, the one with the highest ratio.

    The ratio alone would favour a split that cuts off very few rows. A node is a leaf if no ratio
    is above zero.
    """
    scores, least_gain = criterion.scores(found), None
    if criterion.as_ratio:
        least_gain = average_gain(found) - AVERAGE_GAIN_SLACK
        scores = np.where(found.gain >= least_gain[:, None], scores, np.nan)
    columns = first_best(scores, found.search.order, margin=C45_EPSILON, above=C45_EPSILON)
    return Winners(columns, least_gain)


def average_gain(found: Candidates) -> Floats:
    """At each node, the mean gain of the columns that can split it: infinite if there is none."""
    gains = found.gain[:, without_many_values(found.search)]
    counts = np.count_nonzero(~np.isnan(gains), axis=1)
    return np.where(counts, np.nansum(gains, axis=1) / np.maximum(counts, 1), np.inf)


def without_many_values(search: Search) -> Ints:
    """The columns that count in the average. If all have many values, all of them count."""
    sizes = np.array([len(attribute.feature.categories) for attribute in search.attributes])
    many = (sizes > max(MANY_VALUES * search.weight - C45_EPSILON, 0)) & search.multiway
    few = search.order[~many[search.order]]
    return few if len(few) else search.order


def is_pure(counts: Sequence[float]) -> bool:
    """Shared rows leave crumbs of other classes, which are no reason to split."""
    return max(counts) > sum(counts) - C45_EPSILON


# Refusing a split.

LEAST_LEAF = 2  # Quinlan's M: the known rows that a branch needs in order to be big.
BIG_BRANCHES = 2  # A split needs so many big branches; the others may be small or empty.
LEAST_SHARE = 0.1  # Each side of a threshold needs this share of the rows per class, if over M,
LEAST_SHARE_CAP = 25.0  # but never more rows than this.
THRESHOLD_CHARGE = 1.0  # A threshold's gain pays log₂(cuts tried) / rows, and must stay positive.

# Placing a threshold.

LEAST_GAP = 1e-5  # No cut falls between values that are this close,
TINY_RANGE = 1e-3  # unless the column's whole range is this small. J48 lacks this exception.


def least_gap(attribute: Attribute) -> float:
    """Zero where the rule forbids no cut, which spares the search from checking it."""
    values = attribute.values
    if len(values) < 2 or float(values[-1]) - float(values[0]) <= TINY_RANGE:
        return 0.0
    with np.errstate(over="ignore"):
        return LEAST_GAP if (values[:-1] + LEAST_GAP >= values[1:]).any() else 0.0


def training_value(attribute: Attribute, low: float, high: float) -> float:
    """The greatest value in the whole training set that is not above the midpoint."""
    middle = low / 2 + high / 2 + (C45_EPSILON if high - low > LEAST_GAP else 0)
    values = attribute.values
    below = float(values[max(int(values.searchsorted(middle, "right")) - 1, 0)])
    return (below if low <= below < high else low) + 0.0


C45 = Algorithm(
    name="c45",
    criterion=GAIN_RATIO,
    splits="multiway",
    choose=highest_gain_ratio,
    threshold=training_value,
    min_samples_leaf=LEAST_LEAF,
    is_pure=is_pure,
    least_gap=least_gap,
    rules=SearchRules(
        epsilon=C45_EPSILON,
        share_missing=True,
        big_branches=BIG_BRANCHES,
        least_share=LEAST_SHARE,
        least_share_cap=LEAST_SHARE_CAP,
        threshold_charge=THRESHOLD_CHARGE,
        least_threshold_gain=C45_EPSILON,
    ),
    serves_regression=False,
)


def c45(data: TrainingSet, **options: Unpack[GrowOptions]) -> Tree:
    """An unpruned tree by gain ratio, as Weka's J48 grows it (Quinlan, 1993).

    Training rows with a missing value are shared among the branches; afterwards such a row takes
    the heaviest. A threshold is a value from the training data. `min_samples_leaf` is C4.5's M,
    2 by default: at least two branches must reach it. The options are those of `cart`.

    >>> import purtree as pt
    >>> pt.c45(pt.examples.loan())
    Tree(target='类别', 3 leaves, depth 2)
    """
    return learn(C45, data, options)
