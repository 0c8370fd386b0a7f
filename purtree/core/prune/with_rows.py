"""Pruners of one's own that need the training rows, or rows that were held out for pruning."""

import inspect
from collections.abc import Callable, Sequence
from typing import NoReturn, TypeAlias

from attrs import frozen

from purtree.base import checks
from purtree.base.errors import OptionError
from purtree.core.data.dataset import Dataset
from purtree.core.prune.pruner import Pruner, chain
from purtree.core.tree.record import Tree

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
