"""ID3, C4.5 and CART: three sets of defaults for one step."""

from collections.abc import Mapping
from typing import Any, Unpack

from purtree import _checks
from purtree.data.dataset import Dataset
from purtree.errors import warn
from purtree.induction.counted import grow_counted
from purtree.induction.grow import grow
from purtree.induction.recipe import GrowOptions, make_recipe
from purtree.sql.remote import EngineDataset
from purtree.tree.record import Tree


def learn(algorithm: str, data: Any, options: Mapping[str, Any]) -> Tree:
    if isinstance(data, EngineDataset):
        return grow_counted(make_recipe(algorithm, data.schema.target, options), data)
    _checks.instance("data", data, Dataset, "Build one with purtree.dataset(source, target=…).")
    recipe = make_recipe(algorithm, data.schema.target, options)
    for name in ("min_samples_leaf", "min_samples_split"):
        least = getattr(recipe, name)
        if 0 < least < 1 and not recipe.quinlan and data.weights.min(initial=1) >= 1:
            warn(f"{name}={least} limits nothing: it is a number of rows, not a share of them.")
    return grow(recipe, data)


def id3(data: Dataset | EngineDataset, **options: Unpack[GrowOptions]) -> Tree:
    """An unpruned tree by information gain, with one branch for each category (Quinlan, 1986).

    A categorical column is used once on a path, and a numeric one gets thresholds. Missing values
    take the branch where they gain most. The options are those of `cart`.

    >>> import purtree as pt
    >>> pt.id3(pt.examples.weather()).root.feature
    'Outlook'
    """
    return learn("id3", data, options)


def c45(data: Dataset | EngineDataset, **options: Unpack[GrowOptions]) -> Tree:
    """An unpruned tree by gain ratio, as Weka's J48 grows it (Quinlan, 1993).

    Training rows with a missing value are shared among the branches; afterwards such a row takes
    the heaviest. A threshold is a value from the training data. `min_samples_leaf` is C4.5's M,
    2 by default: at least two branches must reach it. The options are those of `cart`.

    >>> import purtree as pt
    >>> pt.c45(pt.examples.loan())
    Tree(target='类别', 3 leaves, depth 2)
    """
    return learn("c45", data, options)


def cart(data: Dataset | EngineDataset, **options: Unpack[GrowOptions]) -> Tree:
    """An unpruned binary tree for classification or regression (Breiman et al., 1984).

    Missing values take the side where they gain most, or a branch of their own. Sizes are sums of
    weights. Among tied columns the first wins, and among tied thresholds the lowest.

    Options:
        criterion: "gini", "gain", "gain_ratio", "error", "variance", or a function from class
            counts to an impurity. With "gain_ratio", each column's split is found by gain and
            columns are compared by ratio.
        splits: "binary" or "multiway", for categorical and ordinal columns.
        cuts: Multiway numeric splits: each column's thresholds, or the most intervals to learn.
        max_depth, min_samples_split, min_samples_leaf: Limits on depth, node size and leaf size.
        min_gain: The least value of the criterion for which a node is split.
        split_penalty: Each column's gain pays this times log₂(its possible splits) over the rows.
        prefer: Columns that win ties, in order.
        validation: Rows whose error a split must lower.
        stop: A function of a `Proposal` that returns true to refuse the split.
        class_weight: A factor for each class's rows, or "balanced".
        costs: {(actual, predicted): cost}, which decides labels and pruning but not splits.
        threads: How many to use on large nodes; by default the available cores, up to 8.

    >>> import purtree as pt
    >>> pt.cart(pt.examples.cheat_train(), prefer=["Income"]).root.test
    Cuts(feature='Income', cuts=(97.5,), missing=0, closed='right')
    """
    return learn("cart", data, options)
