"""Minimum error pruning (Niblett and Bratko, 1986; Cestnik and Bratko, 1991)."""

from collections.abc import Mapping

import numpy as np
from attrs import frozen

from purtree.base import checks
from purtree.base.choices import Priors
from purtree.base.errors import OptionError
from purtree.base.values import Floats
from purtree.core.data.schema import class_code
from purtree.core.prune.pruner import Pruner
from purtree.core.prune.sweeps import Sweep
from purtree.core.tree.costs import ByClass, losses
from purtree.core.tree.record import Tree, require_tree


@frozen
class MinimumError(Pruner):
    m: float | None
    priors: str | tuple[tuple[object, float], ...]
    method = "minimum_error"

    def sweep(self, tree: Tree) -> Sweep:
        layout = require_tree(tree, "Minimum error pruning", classification=True).layout
        m = len(tree.classes) if self.m is None else self.m
        sizes = np.maximum(layout.weights + m, 1e-300)
        shares = (layout.weighted + m * self._priors(tree)) / sizes[:, None]
        expected = losses(shares, layout.labels, layout.cost_matrix).tolist()
        return Sweep(lambda site: expected[site.index], upward=True, per_row=True)

    def _priors(self, tree: Tree) -> Floats:
        if isinstance(self.priors, str):
            priors = (
                tree.layout.weighted[0] if self.priors == "training" else np.ones(len(tree.classes))
            )
        else:
            priors = np.zeros(len(tree.classes))
            for label, prior in self.priors:
                priors[class_code(tree.schema.target, label, "priors")] = prior
        return np.asarray(priors / priors.sum())


def minimum_error(m: float | None = None, *, priors: ByClass | Priors | None = None) -> Pruner:
    """Bottom-up, make a leaf wherever its expected error is no more than its children's.

    A class with n of a node's N rows has probability (n + m·prior)/(N + m). By default m is the
    number of classes and priors are "uniform", which is Niblett and Bratko's estimate. Given `m`,
    priors default to the "training" shares. They may also be a dict that sums to 1.

    >>> import purtree as pt
    >>> [root] = pt.prune.minimum_error().verdicts(pt.from_counts([(9, 2), (1, 8)]))
    >>> root.as_leaf, round(root.as_subtree, 4), root.action
    (0.5, 0.2087, 'kept')
    """
    m = None if m is None else checks.number("m", m, 0)
    if not isinstance(priors, Mapping):
        named = checks.one_of("priors, if not a dict,", priors, (None, "uniform", "training"))
        return MinimumError(m, named or ("uniform" if m is None else "training"))
    pairs = tuple(
        (label, checks.number(f"priors[{label!r}]", p, 0, 1)) for label, p in priors.items()
    )
    if abs(sum(prior for _, prior in pairs) - 1) > 1e-6:
        raise OptionError(f"priors must sum to 1, not {sum(prior for _, prior in pairs):g}.")
    return MinimumError(m, pairs)
