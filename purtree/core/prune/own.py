"""Pruners of a user's own: from a cost function, or from a function that needs rows."""

import inspect
from collections.abc import Callable, Sequence
from typing import NoReturn, TypeAlias

from attrs import frozen

from purtree.base import checks
from purtree.base.errors import OptionError
from purtree.core.data.dataset import Dataset
from purtree.core.prune.pruner import Pruner, chain
from purtree.core.prune.sweeps import Cost, Margin, Sweep
from purtree.core.tree.record import Step, Tree


@frozen
class OwnPruner(Pruner):
    name: str
    own: Sweep

    def sweep(self, tree: Tree) -> Sweep:
        return self.own

    def step(self) -> Step:
        return Step(self.name)


def _own(upward: bool, cost: Cost, margin: Margin, prune_ties: bool, name: str) -> Pruner:
    if not callable(cost):
        raise OptionError(f"cost must be a function of a Site, not {cost!r}.")
    checked = margin if callable(margin) else checks.number("margin", margin)
    return OwnPruner(str(name), Sweep(cost, upward=upward, margin=checked, prune_ties=prune_ties))


def bottom_up(
    cost: Cost, *, margin: Margin = 0, prune_ties: bool = True, name: str = "bottom_up"
) -> Pruner:
    """A pruner that works up from the leaves, and so judges subtrees as already pruned.

    `cost(site)` is what a node would cost as a leaf. A subtree costs the sum over its leaves that
    have rows, and becomes a leaf if that costs at most `margin` more. The margin may be a function
    of the site and the subtree's cost.

    >>> import purtree as pt
    >>> one_error_a_leaf = pt.prune.bottom_up(lambda site: site.errors + 1)
    >>> one_error_a_leaf(pt.from_counts([(9, 0), [(3, 2), (0, 2)]])).n_leaves
    1
    """
    return _own(True, cost, margin, prune_ties, name)


def top_down(
    cost: Cost, *, margin: Margin = 0, prune_ties: bool = True, name: str = "top_down"
) -> Pruner:
    """As `bottom_up`, but working down from the root, and so judging subtrees whole.

    >>> import purtree as pt
    >>> one_error_a_leaf = pt.prune.top_down(lambda site: site.errors + 1)
    >>> one_error_a_leaf(pt.from_counts([(9, 0), [(1, 4), (0, 4)]])).n_leaves
    2
    """
    return _own(False, cost, margin, prune_ties, name)


HELD_OUT = 1 / 3  # The share of the rows that Quinlan's trials kept for pruning.

Maker: TypeAlias = Callable[[Dataset, Dataset], Callable[[Tree], Tree]]


@frozen
class WithRows(Pruner):
    make: Maker
    hold_out: float

    def given(self, train: Dataset, valid: Dataset | None = None) -> Pruner:
        if not self.hold_out:
            valid = checks.instance("train", train, Dataset).take([])
        elif valid is None:
            raise OptionError("This pruner needs rows to prune on: given(train, valid).")
        made = self.make(train, valid)
        if not callable(made):
            raise OptionError(
                "The function in with_rows must return a pruner, which is a function from tree to "
                f"tree, and it returned {checks.short(made)}."
            )
        return chain(made)

    def hold_outs(self) -> Sequence[float]:
        return [self.hold_out]

    def prune(self, tree: Tree, *, explain: bool) -> NoReturn:
        raise OptionError(
            "This pruner has no rows yet. Write pruner.given(train, valid)(tree), or leave that to "
            "evaluation.compare_pruners."
        )


def with_rows(make: Maker, *, hold_out: float = HELD_OUT) -> Pruner:
    """A pruner that waits for its rows: `make(train, valid)` gives a function from tree to tree.

    In each fold, `evaluation.compare_pruners` keeps the share `hold_out` of the training rows as
    `valid`, and grows the tree on the rest, `train`. With `hold_out=0` the tree is grown on them
    all, and `valid` is empty. Anywhere else, hand over the rows with `Pruner.given`.

    >>> import purtree as pt
    >>> mine = pt.prune.with_rows(lambda train, valid: pt.prune.reduced_error(valid))
    >>> train, valid = pt.examples.watermelon_train(), pt.examples.watermelon_valid()
    >>> mine.given(train, valid)(pt.id3(train, prefer=["脐部"])).n_leaves
    3
    """
    if not callable(make) or isinstance(make, Pruner):
        raise OptionError(
            f"with_rows takes a function of (train, valid), not {checks.short(make)}."
        )
    try:
        inspect.signature(make).bind("train", "valid")
    except TypeError as fault:
        raise OptionError(f"with_rows takes a function of (train, valid): {fault}.") from fault
    if (share := checks.number("hold_out", hold_out, 0, 1)) == 1:
        raise OptionError("hold_out=1 leaves no rows to grow the tree on.")
    return WithRows(make, share)
