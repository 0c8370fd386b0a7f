"""Unfolding the step over a dataset."""

from collections.abc import Mapping, Sequence

import numpy as np
from attrs import evolve

from purtree import _checks
from purtree._compile import available_threads
from purtree.data.conform import conform
from purtree.data.dataset import Dataset
from purtree.data.schema import Schema
from purtree.data.values import Floats
from purtree.errors import DataError, OptionError
from purtree.induction.grower import Grower
from purtree.induction.level import Brood, presort
from purtree.induction.recipe import Recipe
from purtree.induction.searcher import make_searcher
from purtree.induction.threads import Crew
from purtree.sql.remote import in_place
from purtree.tree.costs import checked_costs, class_code, cost_matrix
from purtree.tree.flow import Counting, Flow, whole_flow
from purtree.tree.nodes import Leaf, Node, Split
from purtree.tree.record import Tree
from purtree.tree.splits import Test


def blank_tree(recipe: Recipe, schema: Schema, counts: Sequence[float]) -> Tree:
    """A tree with all that the recipe records, whose root is yet to be grown."""
    return Tree(
        Leaf(()),
        schema,
        recipe.impurity,
        recipe.quinlan,
        checked_costs(schema.target, recipe.costs),
        _class_weight(recipe, schema, counts),
        (recipe.step(),),
    )


def _class_weight(
    recipe: Recipe, schema: Schema, counts: Sequence[float]
) -> tuple[float, ...] | None:
    given = recipe.class_weight
    if given is None:
        return None
    if not schema.classes:
        raise OptionError("class_weight needs classes, and the target is numeric.")
    if not isinstance(given, Mapping):
        _checks.one_of("class_weight, if not a dict,", given, ("balanced",))
        even = sum(counts) / sum(count > 0 for count in counts)
        return tuple(even / count if count else 1.0 for count in counts)
    factors = [1.0] * len(schema.classes)
    for label, factor in given.items():
        code = class_code(schema.target, label, "class_weight")
        factors[code] = _checks.number(f"class_weight[{label!r}]", factor, 0, 1e100)
    if not np.dot(factors, counts):
        raise OptionError("class_weight leaves no row with a weight above zero.")
    return tuple(factors)


def make_grower(recipe: Recipe, tree: Tree, data: Dataset) -> Grower:
    def distinct(column: int) -> Floats:
        values = data.values[column]
        return np.unique(values[~np.isnan(values)])

    searcher = make_searcher(recipe, tree.schema, float(tree._weights_of(data).sum()), distinct)
    return Grower(recipe, searcher, cost_matrix(tree.schema.target, tree.costs))


def sorted_rows(recipe: Recipe, flow: Flow) -> Brood:
    data, kept = flow.data, flow.weights > 0
    crew = Crew(recipe.threads or available_threads())
    return presort(data.schema, data.values, data.y, flow.rows[kept], flow.weights[kept], crew)


def held_out_rows(recipe: Recipe, tree: Tree) -> Flow | None:
    if recipe.validation is None:
        return None
    if isinstance(in_place(recipe.validation), Counting):
        raise OptionError("validation= needs rows in memory. Use prune.reduced_error instead.")
    schema = tree.schema
    return whole_flow(
        tree, conform(recipe.validation, schema, schema.positions, "The validation set")
    )


def grow(recipe: Recipe, data: Dataset) -> Tree:
    if not len(data):
        raise DataError("The dataset is empty: it has no rows.")
    width = len(data.classes)
    counts = np.bincount(data.y.astype(np.intp), data.weights, width).tolist() if width else []
    tree = blank_tree(recipe, data.schema, counts)
    held_out = held_out_rows(recipe, tree)
    rows = sorted_rows(recipe, whole_flow(tree, data))
    return evolve(tree, root=make_grower(recipe, tree, data).grow(rows, held_out))


def regrow(recipe: Recipe, tree: Tree, flows: Sequence[Flow], depth: int) -> tuple[Node, ...]:
    """A subtree for each of some parts of a dataset, to stand at this depth in the tree."""
    grower = make_grower(recipe, tree, flows[0].data)
    return tuple(
        grower.grow(sorted_rows(recipe, flow), None, depth)
        if flow.weights.any()
        else Leaf(flow.stats())
        for flow in flows
    )


def best_test(recipe: Recipe, tree: Tree, flow: Flow, column: int) -> Test | None:
    """One column's best split of some rows."""
    grower = make_grower(evolve(recipe, max_depth=1, min_gain=0, stop=None), tree, flow.data)
    alone = evolve(
        grower.searcher, order=np.array([column]), averaged=np.ones_like(grower.searcher.averaged)
    )
    root = evolve(grower, searcher=alone).grow(sorted_rows(recipe, flow))
    return root.test if isinstance(root, Split) else None
