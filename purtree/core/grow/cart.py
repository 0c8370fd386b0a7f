"""CART (Breiman, Friedman, Olshen and Stone, 1984).

1. If the rows all have one class or one value, or no column divides them, make a leaf.
2. Otherwise find each column's best division in two: a threshold, or two groups of categories.
3. Split where the weighted Gini index of the two sides is least, Σ |Dᵢ|/|D| · (1 − Σ pₖ²), which
   is where it falls most. For a numeric target, the variance takes the place of the Gini index.
4. Do the same with the rows of each side.

The recursion of steps 1 and 4 is in grow.py, and the book's pruning is `prune.cost_complexity`.
There are no surrogate splits: missing values take the side where they gain most.
"""

from typing import Unpack

from purtree.core.grow.algorithm import Algorithm, halfway, highest_score
from purtree.core.grow.criteria import GINI
from purtree.core.grow.learning import TrainingSet, learn
from purtree.core.grow.options import GrowOptions
from purtree.core.tree.record import Tree

CART = Algorithm(
    name="cart",
    criterion=GINI,
    splits="binary",
    choose=highest_score,
    threshold=halfway,
)


def cart(data: TrainingSet, **options: Unpack[GrowOptions]) -> Tree:
    """An unpruned binary tree for classification or regression (Breiman et al., 1984).

    Missing values take the side where they gain most, or a branch of their own. Sizes are sums of
    weights. Among tied columns the first wins, and among tied thresholds the lowest.

    Three pairs of options are alike. Use `costs` where mistakes have prices, since `class_weight`
    also changes the splits. Use `criterion` unless a split cannot be scored
    from its branches' impurities, which needs `score`. `min_share` is a business rule that the tree
    keeps and that edits must obey, and `min_samples_leaf` only limits growth.

    Options:
        criterion: "gini", "gain", "gain_ratio", "error", "variance", or a function from class
            counts to an impurity. With "gain_ratio", each column's split is found by gain and
            columns are compared by ratio.
        score: A function of the class counts of all the branches that have rows, one tuple for
            each. The split with the highest score wins, whatever the criterion.
        splits: "binary" or "multiway", for categorical and ordinal columns.
        cuts: Multiway numeric splits: each column's thresholds, or the most intervals to learn.
        max_depth, min_samples_split, min_samples_leaf: Limits on depth, node size and leaf size.
        min_gain: The least value of the criterion for which a node is split.
        split_penalty: Each column's gain pays this times log₂(its possible splits) over the rows.
        separate_missing: True, or some columns. Missing values get a further branch if enough.
        prefer: Columns that win ties, in order.
        validation: Rows whose error a split must lower.
        stop: A function of a `Proposal` that returns true to refuse the split.
        class_weight: A factor for each class's rows, or "balanced".
        costs: {(actual, predicted): cost}, which decides labels and pruning but not splits.
        monotone: {column: "up" or "down"}: how the event's rate, or the answer, may move with it.
        min_share, min_events: The least share of all rows in a leaf, and its least events.
        round_to: {column: unit}, of which its thresholds are multiples; or "auto".
        threads: How many to use on large nodes; by default the available cores, up to 8.

    >>> import purtree as pt
    >>> pt.cart(pt.examples.cheat_train(), prefer=["Income"]).root.test
    Cuts(feature='Income', cuts=(97.5,), missing=0, closed='right')
    """
    return learn(CART, data, options)
