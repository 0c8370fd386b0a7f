"""scikit-learn's fitted trees as purtree's."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
from attrs import evolve
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from purtree.base import checks
from purtree.base.checks import unused
from purtree.base.choices import ImpurityName
from purtree.base.errors import OptionError, note, warn
from purtree.base.values import Floats
from purtree.core.data.dataset import Dataset
from purtree.core.data.schema import Feature, Schema, as_categories
from purtree.core.expected.arithmetic import bisected
from purtree.core.metrics import IMPURITIES
from purtree.core.tree.nodes import Leaf, Node, Split, with_children
from purtree.core.tree.record import Step, Tree
from purtree.core.tree.splits import Cuts
from purtree.core.tree.stats import Moments, Stats, count_rows, merge
from purtree.core.tree.traversal import fold
from purtree.edit import refresh
from purtree.sklearn.categories import feature_of, groups_at, levels_of


def _widened(threshold: float) -> float:
    """The greatest float64 that is still at most the threshold after rounding to float32."""
    below = np.float32(threshold)
    if float(below) > threshold:
        below = np.nextafter(below, np.float32(-np.inf))
    halfway = (float(below) + float(np.nextafter(below, np.float32(np.inf)))) / 2
    return halfway if np.float32(halfway) == below else float(np.nextafter(halfway, -np.inf))


def _share_with(impurity: float, criterion: str) -> float:
    """The smaller of the two shares that give two classes this impurity."""
    measure = IMPURITIES["gini" if criterion == "gini" else "entropy"]
    return bisected(lambda p: bool(measure(np.array([p, 1 - p])) < impurity), 0.0, 0.5, 60)[0]


def _unclipped(estimator: Any, counted: bool) -> Floats:
    """The true class shares, of which a monotonic tree keeps only the impurities.

    An impurity leaves a choice of two shares. Children take those that add up to their parent.
    """
    theirs = estimator.tree_
    weights = theirs.weighted_n_node_samples
    clipped = theirs.value[:, 0, 0]
    smaller = [_share_with(i, estimator.criterion) for i in theirs.impurity]
    shares = clipped.copy()
    doubt = False
    for node in np.flatnonzero(theirs.children_left >= 0):
        pair = [theirs.children_left[node], theirs.children_right[node]]
        options = np.array(list(product(*((smaller[i], 1 - smaller[i]) for i in pair))))
        misfit = np.abs(options @ weights[pair] / weights[node] - shares[node]).round(6)
        distance = np.abs(options - clipped[pair]).sum(axis=1).round(6)
        first, *others = np.lexsort((distance, misfit))
        shares[pair] = options[first]
        unclipped = np.isclose(options[first], clipped[pair]).any()
        rivals = [i for i in others if misfit[i] == misfit[first] and not unclipped]
        doubt = doubt or not np.allclose(options[rivals], options[first], atol=1e-6)
    if doubt and not counted:
        raise OptionError("This monotonic tree does not show its counts. Give its rows as data=.")
    return np.column_stack((shares, 1 - shares))


def _class_factors(estimator: Any, weighted: Floats) -> Floats:
    """What scikit-learn multiplied each class's rows by. It does not keep "balanced" factors."""
    if isinstance(given := estimator.class_weight, Mapping):
        factors = np.array([given.get(label, 1) for label in estimator.classes_], np.float64)
        if factors.all():
            return factors
    else:
        rows = estimator.tree_.n_node_samples
        shares, _, rank, _ = np.linalg.lstsq(weighted, rows, rcond=None)
        if rank == len(shares) and np.allclose(weighted @ shares, rows, rtol=1e-6):
            return np.asarray(1 / shares)
    raise OptionError("This tree's class weights hide its true counts. Give its rows as data=.")


def _stats(estimator: Any, counted: bool) -> list[Stats]:
    theirs = estimator.tree_
    bounded = np.any(getattr(estimator, "monotonic_cst", None))
    weights = theirs.weighted_n_node_samples
    values = theirs.value[:, 0]
    if not hasattr(estimator, "classes_"):
        squared = estimator.criterion in ("squared_error", "friedman_mse")
        variances = np.maximum(theirs.impurity, 0) * squared
        return list(map(Moments, weights.tolist(), values[:, 0].tolist(), variances.tolist()))
    shares = (
        _unclipped(estimator, counted) if bounded else values / values.sum(axis=1, keepdims=True)
    )
    counts, error = shares * weights[:, None], 1e-6 if bounded else 1e-12
    if estimator.class_weight is not None and not counted:
        counts, error = counts / _class_factors(estimator, counts), max(error, 1e-9)
    whole = np.abs(counts - counts.round()) <= error * counts.sum(axis=1, keepdims=True)
    return count_rows(np.where(whole.all(axis=1, keepdims=True), counts.round(), counts))


def _answering(tree: Tree, estimator: Any) -> Tree:
    """The tree with scikit-learn's answer as a label wherever its counts would give another."""
    theirs = estimator.tree_
    layout = tree.layout

    def below(pair: tuple[int, int]) -> Iterable[tuple[int, int]]:
        sides = theirs.children_left[pair[1]], theirs.children_right[pair[1]]
        return zip(layout.children[pair[0]], sides, strict=False)

    def combine(pair: tuple[int, int], children: tuple[Node, ...]) -> Node:
        node = layout.nodes[pair[0]]
        values = theirs.value[pair[1], 0]
        answer = float(values.argmax() if tree.classes else values[0])
        if children or math.isclose(answer, layout.labels[pair[0]], rel_tol=1e-12):
            return with_children(node, children)
        return Leaf(node.stats, tree.schema.target.decode(answer))

    return evolve(tree, root=fold(combine, (0, 0), below), history=(Step("from_sklearn"),))


def from_sklearn(
    estimator: object,
    *,
    features: Sequence[str] | None = None,
    target: str = "y",
    data: Dataset | None = None,
) -> Tree:
    """A fitted scikit-learn decision tree as a purtree Tree with the same predictions.

    scikit-learn rounds values to float32 before it compares them, so each threshold is moved to
    where that rounding tips. Features keep their names, or are x0, x1, … unless given.

    A regressor that is monotonic, or has another criterion than squared error, does not keep the
    means and variances of its nodes. Give its training rows as `data` to have them counted.
    Class weights leave their labels, and are taken out of the counts and probabilities.

    >>> from sklearn.tree import DecisionTreeClassifier
    >>> from_sklearn(DecisionTreeClassifier().fit([[1], [2]], ["a", "b"])).root.test
    Cuts(feature='x0', cuts=(1.5000000596046448,), missing=1, closed='right')
    """
    if not isinstance(estimator, DecisionTreeClassifier | DecisionTreeRegressor):
        raise OptionError(f"from_sklearn takes a decision tree, not {type(estimator).__name__}.")
    if getattr(estimator, "n_outputs_", None) != 1:
        raise OptionError("from_sklearn takes a tree that has been fitted to one target.")
    count = estimator.n_features_in_
    theirs = estimator.tree_
    usual = getattr(estimator, "feature_names_in_", [f"x{i}" for i in range(count)])
    names = checks.names(usual if features is None else features)
    if len(set(names)) != count or len(names) != count:
        raise OptionError(f"features must be {count} distinct names, not {checks.short(names)}.")
    classes = tuple(as_categories(getattr(estimator, "classes_", ())))
    left, right = theirs.children_left, theirs.children_right
    thresholds = theirs.threshold.tolist()
    columns = theirs.feature
    go_left = theirs.missing_go_to_left
    every = _stats(estimator, data is not None)
    levels = levels_of(estimator)
    inputs = [feature_of(name, levels.get(column)) for column, name in enumerate(names)]

    def combine(i: int, children: tuple[Node, ...]) -> Node:
        stats = every[i]
        if not children:
            return Leaf(stats)
        if data is not None:  # Counts in doubt may not add up, and the data will replace them.
            stats = merge([child.stats for child in children])
        if (column := columns[i]) in levels:
            return Split(groups_at(theirs, i, inputs[column], levels[column]), stats, children)
        cuts = () if thresholds[i] == np.inf else (_widened(thresholds[i]),)
        return Split(Cuts(names[column], cuts, 0 if go_left[i] else 1), stats, children)

    root = fold(combine, 0, lambda i: (left[i], right[i]) if left[i] >= 0 else ())
    goal = Feature(
        unused(target, dict.fromkeys(names)), "categorical" if classes else "numeric", classes
    )
    criterion: ImpurityName = "variance"
    if classes:
        criterion = "gini" if estimator.criterion == "gini" else "entropy"
    tree = Tree(root, Schema(inputs, goal), criterion)
    bounded = np.any(estimator.monotonic_cst)
    if data is not None:
        tree = refresh(tree, data)
    elif not classes and (bounded or estimator.criterion not in ("squared_error", "friedman_mse")):
        warn(
            "This regressor does not keep its nodes' means and variances. Its predictions carry "
            "over, but training scores and pruning need its training rows as data=."
        )
    if classes and bounded:
        note("The labels are scikit-learn's, and the probabilities the unclipped training shares.")
    return _answering(tree, estimator)
