"""Changing a tree's tests and labels by hand."""

import math
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Unpack

import numpy as np
from attrs import evolve

from purtree.apps.steer.missing import MissingSide, with_side
from purtree.base import checks
from purtree.base.errors import DataError, OptionError, warn
from purtree.base.remedies import remedy
from purtree.base.values import as_text
from purtree.core.constraints.kinds import require_kept, warn_of_unmet
from purtree.core.data.dataset import Dataset
from purtree.core.data.profiles import profiles_of
from purtree.core.data.readings import require_apart
from purtree.core.data.schema import Feature, class_code
from purtree.core.grow.by_name import recorded_recipe
from purtree.core.grow.learning import best_test, in_fixed_order, regrow
from purtree.core.grow.options import GrowOptions
from purtree.core.tree.counting import observed
from purtree.core.tree.nodes import Leaf, Node, Split, with_children
from purtree.core.tree.phrases import path_text
from purtree.core.tree.policy import as_leaf
from purtree.core.tree.record import Path, PathLike, Step, Tree, require_tree
from purtree.core.tree.router import intervals
from purtree.core.tree.splits import Cuts, Groups, Test, branches_of
from purtree.core.tree.stats import are_alike, merge
from purtree.core.tree.subset import Subset, all_rows, heaviest
from purtree.core.tree.traversal import fold
from purtree.core.tree.validate import fault_of_test
from purtree.formats.tables.conform import conform
from purtree.formats.tables.typed import threshold_in


def _with_node(tree: Tree, path: Path, node: Node) -> Node:
    """The root of the tree with another node at a path. If its counts differ, so do those above."""
    line = list(accumulate(path, lambda above, b: above.children[b], initial=tree.root))
    recounted = not are_alike(node.stats, line.pop().stats)
    for above, branch in zip(reversed(line), reversed(path), strict=True):
        children = list(above.children)
        children[branch] = node
        stats = merge([child.stats for child in children]) if recounted else above.stats
        node = evolve(with_children(above, children), stats=stats)
    return node


def _observed_at(tree: Tree, path: Path, node: Node, data: Dataset) -> Node:
    """A new subtree with what is observed of the rows that would reach it at a path."""
    schema = evolve(tree.schema, features=data.schema.features)
    return observed(evolve(tree, root=_with_node(tree, path, node), schema=schema), data).at(path)


def replaced(
    tree: Tree,
    path: Path,
    node: Node,
    name: str,
    data: Dataset | None = None,
    /,
    **settings: object,
) -> Tree:
    """The edited tree. `data` has the categories and profile of any newly tested column."""
    if node == tree.at(path):
        return tree
    if not are_alike(node.stats, tree.at(path).stats, 1e-3):
        settings["other_rows"] = True
        if path:
            where = path_text(path)
            warn(f"These are not the training rows, so only the counts under {where} are theirs.")
    step = Step(name, (("path", tuple(map(int, path))), *settings.items()))
    edited = evolve(
        tree,
        root=_with_node(tree, path, node),
        schema=evolve(tree.schema, features=(data or tree).schema.features),
        history=(*tree.history, step),
        calibrated=tree.calibrated and data is None,  # What is grown again was not cross-validated.
    )
    if data is not None:
        new = profiles_of(data, [name for name in edited.tested if name not in tree.profiles])
        edited = evolve(edited, profiles={**tree.profiles, **new})
    require_kept(edited, name)
    warn_of_unmet(tree, edited, name)
    return edited


def prune_at(tree: Tree, path: PathLike) -> Tree:
    """The tree with a leaf at the path.

    Leaves with several actions must be given one first, with `assign`.

    >>> import purtree as pt
    >>> pt.edit.prune_at(pt.from_counts([(6, 3), [(3, 2), (0, 2)]]), [1]).root.children
    (Leaf(stats=(6.0, 3.0), label=None), Leaf(stats=(3.0, 4.0), label=None))
    """
    path = require_tree(tree, "prune_at").site(path).path
    node = tree.at(path)
    if not node.children:
        return tree
    return replaced(tree, path, as_leaf(tree, tree.index_of(path)), "prune_at")


def _inheriting(node: Node, old: Leaf) -> Node:
    """A new subtree whose leaves keep the action and the name of what it replaces."""

    def combine(own: Node, children: tuple[Node, ...]) -> Node:
        return with_children(own, children) if children else evolve(old, stats=own.stats)

    return fold(combine, node) if old.label or old.name else node


def relabel(tree: Tree, path: PathLike, label: object) -> Tree:
    """The tree in which the leaf at the path predicts `label`. Its counts stay as they are.

    Under a direction, an answer that a row could then lose or gain against it is refused.

    This sets one leaf's class, or its number in a regression. For classes, prefer `assign`, which
    also takes other actions, names and whole subtrees.

    >>> import purtree as pt
    >>> tree = pt.from_counts([(6, 0), (3, 2)], classes=["good", "bad"])
    >>> pt.edit.relabel(tree, [1], "bad").prediction([1])
    'bad'
    """
    path = require_tree(tree, "relabel").site(path).path
    node = tree.at(path)
    if not isinstance(node, Leaf):
        raise OptionError(
            f"The node at {path_text(path)} is a split. "
            f"Use {remedy('edit.prune_at')} to make it a leaf."
        )
    if tree.actions:
        raise OptionError(
            f"This tree is a policy, whose leaves have actions. Use {remedy('edit.assign')}."
        )
    if tree.classes:
        label = tree.classes[class_code(tree.schema.target, label, "relabel")]
    else:
        label = checks.number("label", label, -1e100, 1e100)
    same = label == tree.prediction(path)
    return tree if same else replaced(tree, path, evolve(node, label=label), "relabel")


def training_rows(tree: Tree, source: object, needed: Iterable[str], *wanted: str) -> Subset:
    """Rows to edit a tree on. A column that only tells them apart is blank unless `wanted`."""
    data = conform(source, tree.schema, list(needed), "The data", reader=tree)
    if data.classes != tree.classes:
        new = checks.listing(data.classes[len(tree.classes) :])
        raise DataError(f"The data has classes that the tree lacks: {new}.")
    unwanted = set(data.identifiers) - {*data.counters, *tree.tested, *wanted}
    subset = all_rows(tree, in_fixed_order(data.blanked(unwanted)))
    if not subset.weights.any():
        raise DataError("The data has no row with a weight above zero.")
    return subset


def rows_at(tree: Tree, path: Sequence[int], subset: Subset) -> Subset:
    node = tree.root
    for branch in path:
        assert isinstance(node, Split)
        subset, node = subset.divide(node.test, tree.fractional)[branch], node.children[branch]
    if not subset.weights.any():
        raise DataError(f"No row of the data reaches the node at {path_text(path)}.")
    return subset


def _moved(test: Test, feature: Feature, threshold: object) -> Test:
    given = threshold if isinstance(threshold, list | tuple) else [threshold]
    if isinstance(threshold, str) and isinstance(test, Cuts) and len(test.cuts) > 1:
        require_apart(threshold)
    values = [threshold_in(each, feature) for each in given]
    if not values or any(map(math.isnan, values)) or isinstance(threshold, bool):
        raise OptionError(f"{checks.short(threshold)} is no value of {feature.name!r}.")
    if isinstance(test, Groups):
        bounds, branches = intervals(test, feature)
        if feature.kind != "ordinal" or len(bounds) != 1 or test.n_branches != 2 or values[1:]:
            raise OptionError(f"This split of {feature.name!r} has no one threshold. See split_at.")
        end = int(values[0]) + 1
        sides = feature.categories[:end], feature.categories[end:]
        return evolve(test, groups=sides[:: -1 if branches[0] else 1])
    if len(values) == 1 and test.cuts:
        nearest = min(test.cuts, key=lambda cut: abs(cut - values[0]))
        values = [values[0] if cut == nearest else cut for cut in test.cuts]
    if len(values) != len(test.cuts):
        raise OptionError(f"This split has {len(test.cuts)} thresholds, not {len(values)}.")
    return evolve(test, cuts=tuple(values))


def move_threshold(tree: Tree, path: PathLike, threshold: object, data: Dataset) -> Tree:
    """The tree with another threshold at the path. All below it stays, and is recounted.

    Missing values keep their side. Of several thresholds the nearest moves, unless a list gives
    them all. For an ordinal column, give the last category of the lower side.

    `split_at` can also set a threshold, but it discards what was below and grows it again.

    >>> import purtree as pt
    >>> data = pt.dataset({"age": [20, 30, 40, 50], "y": [0, 0, 1, 1]}, "y")
    >>> pt.edit.move_threshold(pt.cart(data), [], 40, data).root.children[0]
    Leaf(stats=(2.0, 1.0), label=None)
    """
    path = require_tree(tree, "move_threshold").site(path).path
    node = tree.at(path)
    if not isinstance(node, Split):
        raise OptionError(f"The node at {path_text(path)} is a leaf, so it has no threshold.")
    feature = tree.schema.feature(node.feature)
    test = _moved(node.test, feature, threshold)
    if fault := fault_of_test(test, feature):
        raise OptionError(f"This threshold cannot be used: {fault}.")
    subset = rows_at(tree, path, training_rows(tree, data, tree.tested))
    moved = _observed_at(tree, path, evolve(node, test=test), subset.data)
    return replaced(tree, path, moved, "move_threshold", to=as_text(threshold))


def split_at(
    tree: Tree,
    path: PathLike,
    split: Test | str,
    data: Dataset,
    *,
    missing: MissingSide | None = None,
    **options: Unpack[GrowOptions],
) -> Tree:
    """The tree with this split at the path, and subtrees regrown below it from the data.

    `split` is a `Cuts` or a `Groups`, or a column's name for that column's best split. The tree's
    own growing settings are used unless `options` override them, and what is regrown is not
    pruned. `max_depth=0` regrows nothing.

    Missing values take the split's own branch for them, or else the "best": the one where they gain
    most, and the largest if there are none. `missing` may instead give a branch's number, or
    "apart" for a branch of their own.

    >>> import purtree as pt
    >>> data = pt.examples.cheat_train()
    >>> below_85 = pt.Cuts("Income", [85], closed="left")
    >>> pt.edit.split_at(pt.cart(data), [], below_85, data, max_depth=0).root.children[0]
    Leaf(stats=(3.0, 0.0), label=None)
    """
    path = require_tree(tree, "split_at").site(path).path
    recipe = recorded_recipe(tree, options)
    named = split if isinstance(split, str) else getattr(split, "feature", "")
    subset = rows_at(tree, path, training_rows(tree, data, tree.schema.positions, named))
    if isinstance(split, str):
        test = best_test(recipe, tree, subset, tree.schema.position(split))
        if test is None:
            raise DataError(f"{split!r} cannot split the rows at {path_text(path)}.")
    else:
        test = _completed(split, subset)
    if missing is None and not isinstance(split, str) and split.missing is None:
        missing = "best"
    if missing is not None:
        test = with_side(test, missing, subset, recipe.criterion)
    children = regrow(recipe, tree, test, subset, path)
    stats = merge([child.stats for child in children])
    grown = _inheriting(Split(test, stats, children), as_leaf(tree, tree.index_of(path)))
    return replaced(
        tree, path, _observed_at(tree, path, grown, subset.data), "split_at", subset.data
    )


def _completed(split: Test, subset: Subset) -> Test:
    """The user's test in the column's own values, with a branch for missing ones."""
    if not isinstance(split, Cuts | Groups):
        raise OptionError(f"split must be a Cuts, a Groups or a column's name, not {split!r}.")
    schema = subset.data.schema
    feature = schema.feature(split.feature)
    test: Test = evolve(split, feature=feature.name, missing=split.missing or 0)
    if isinstance(test, Cuts) and not feature.is_discrete:
        # A candidate's test has a date as the number that stands for it.
        cuts = (cut if isinstance(cut, float) else threshold_in(cut, feature) for cut in test.cuts)
        test = evolve(test, cuts=tuple(cuts))
    elif isinstance(test, Groups) and feature.is_discrete:
        own = {value: feature.decode(feature.encode(value)) for value in test.branches}
        test = evolve(
            test, groups=[[v if own[v] is None else own[v] for v in g] for g in test.groups]
        )
    if fault := fault_of_test(test, feature):
        raise OptionError(f"This split cannot be used: {fault}.")
    if split.missing is not None:
        return test
    values = subset.data.values[schema.position(feature.name)][subset.rows]
    branches = branches_of(
        evolve(test, missing=-1) if isinstance(test, Groups) else test, feature, values, -1
    )
    weights = np.bincount(branches + 1, subset.weights, test.n_branches + 1)[1:]
    return evolve(test, missing=heaviest(weights.tolist()))


def refresh(tree: Tree, data: Dataset) -> Tree:
    """The same tests with the counts of new rows, and so perhaps new predictions.

    >>> import purtree as pt
    >>> tree = pt.cart(pt.examples.cheat_train())
    >>> sum(tree.root.counts), sum(pt.edit.refresh(tree, pt.examples.cheat_test()).root.counts)
    (10.0, 6.0)
    """
    rows = training_rows(require_tree(tree, "refresh"), data, tree.tested).data
    root = observed(tree, rows).root
    if root is tree.root:
        return tree
    own = rows.schema.sampling
    sampling = evolve(own, weights=own.weights or tree.schema.sampling.weights)  # For later tables.
    schema, profiles = evolve(tree.schema, sampling=sampling), profiles_of(rows, tree.tested)
    refreshed = evolve(tree, schema=schema, profiles=profiles).changed(root, Step("refresh"))
    return require_kept(refreshed, "refresh")
