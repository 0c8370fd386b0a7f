"""The ways of growing that `auto` chooses among, each up to the last step of pruning."""

from collections.abc import Mapping, Sequence

import numpy as np
from attrs import evolve, frozen

from purtree.apps.auto.born_again import imitate, settle
from purtree.base.values import significant
from purtree.core.constraints.kinds import KINDS
from purtree.core.data.dataset import Dataset
from purtree.core.grow.cart import CART
from purtree.core.grow.learning import grow_tree, stump
from purtree.core.grow.options import make_recipe
from purtree.core.metrics import upper_errors
from purtree.core.prune.collapse import collapse
from purtree.core.prune.cost_complexity import NodeCost, cost_complexity
from purtree.core.prune.error_based import ErrorBased
from purtree.core.prune.size import max_leaves as within_leaves
from purtree.core.tree.record import Tree

_CONFIDENCE = 0.05
_FOR_A_MEAN = 5  # The fewest rows whose mean is worth stating.


def price_unit(tree: Tree) -> float:
    """What a price for a leaf is a share of: a mistake's cost, or the target's variance."""
    layout = tree.layout
    return layout.unit_cost if tree.classes else layout.errors[0] / layout.weights[0]


@frozen(eq=False)
class Draft:
    """A tree within the budget, and what its leaves cost in cost-complexity pruning."""

    tree: Tree
    cost: NodeCost
    rows: Dataset

    def finish(self, price: float) -> Tree:
        alpha = significant(price * price_unit(self.tree), 3)
        pruned = cost_complexity(alpha, cost=self.cost)(self.tree)
        return collapse()(settle(pruned, self.rows))


def _pessimistic(tree: Tree) -> NodeCost:
    unit, prices = tree.layout.unit_cost, tree.layout.cost_matrix

    def cost(counts: tuple[float, ...]) -> float:
        weight = sum(counts)
        errors = float(np.dot(counts, prices).min()) / unit if tree.costs else weight - max(counts)
        return unit * upper_errors(weight, errors, _CONFIDENCE) / weight

    return cost


@frozen(eq=False)
class Drafter:
    options: Mapping[str, object]
    budget: int | None
    all_rows: float
    unit: float  # The weight of an independent row, in which auto's own limits are counted.
    least_to_split: float = 2  # Independent rows.

    @property
    def size(self) -> float:
        return self.all_rows / self.unit

    def row_weight(self, tree: Tree) -> float:
        """What an independent row weighs in a tree of all the rows, with any class weights."""
        return tree.site().weight / self.size

    def options_for(self, rows: Dataset) -> Mapping[str, object]:
        """The options with each constraint as it holds for only these rows."""
        share = min(float(rows.weights.sum()) / self.all_rows, 1)
        given = (KINDS[name](value) for name, value in self.options.items() if name in KINDS)
        least = {"min_samples_split": self.least_to_split * self.unit}
        return {
            **least,
            **self.options,
            **{each.name: each.for_fold(share).value for each in given},
        }

    def cautious(self, rows: Dataset) -> Draft:
        """Gain ratio with a charge for each column's many splits, and C4.5's pruning."""
        learned = self._nameable(rows)
        usual = {
            "criterion": "gain_ratio",
            "split_penalty": self.unit,
            "min_samples_leaf": 2 * self.unit,
        }
        recipe = make_recipe(CART, rows.schema.target, {**usual, **self.options_for(rows)})
        tree = grow_tree(recipe, learned)
        tree = ErrorBased(0.25, learned)(collapse()(tree))
        return self._within(settle(tree, rows), _pessimistic(tree), rows)

    def plain(self, rows: Dataset) -> Draft:
        """CART, which also finds columns that matter only together."""
        learned = self._nameable(rows)
        options = {"min_samples_leaf": self.unit, **self.options_for(rows)}
        tree = grow_tree(make_recipe(CART, rows.schema.target, options), learned)
        return self._within(tree if learned is rows else settle(tree, rows), "error", rows)

    def of_means(self, rows: Dataset, price: float) -> Draft:
        """CART, as far as a split could be worth the least price that a leaf will have."""
        options = {"min_samples_leaf": _FOR_A_MEAN * self.unit, **self.options_for(rows)}
        recipe = make_recipe(CART, rows.schema.target, options)
        least = price * stump(recipe, rows).layout.errors.item(0)
        return self._within(grow_tree(evolve(recipe, min_error=least), rows), "variance", rows)

    def taught(self, rows: Dataset, teachers: Sequence[Tree], rng: np.random.Generator) -> Draft:
        """CART on the rows and on many more that a committee labels."""
        recipe = make_recipe(
            CART, rows.schema.target, {**self.options_for(rows), "criterion": "gain"}
        )
        tree = imitate(recipe, self._nameable(rows), teachers, rng)
        return self._within(tree, "error", rows)

    def _nameable(self, rows: Dataset) -> Dataset:
        """The rows of the commonest classes, as many as the budget's leaves can name."""
        priced = any(map(self.options.get, ("class_weight", "costs", "monotone")))
        if self.budget is None or len(rows.classes) <= self.budget or priced:
            return rows
        sizes = np.bincount(rows.y.astype(np.intp), rows.weights)
        return rows.take(np.isin(rows.y, np.argsort(-sizes, kind="stable")[: self.budget]))

    def _within(self, tree: Tree, cost: NodeCost, rows: Dataset) -> Draft:
        if self.budget is not None:
            tree = within_leaves(self.budget, cost=cost)(tree)
        return Draft(tree, cost, rows)
