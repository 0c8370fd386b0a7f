"""Reduced error pruning (Quinlan, 1987)."""

from attrs import frozen

from purtree.core.data.dataset import Dataset
from purtree.core.data.digest import digests
from purtree.core.prune.pruner import Pruner
from purtree.core.prune.sweeps import Sweep
from purtree.core.tree.counting import Source, node_losses
from purtree.core.tree.record import Step, Tree


@frozen
class ReducedError(Pruner):
    """Bottom-up, make a leaf wherever that makes no more errors on the validation rows."""

    valid: Source
    prune_ties: bool = True
    method = "reduced_error"

    def step_on(self, tree: Tree) -> Step:
        """With digests of the rows, since they are no longer held out from the pruned tree."""
        step = self.step()
        rows = self.valid.under(tree.schema.disclosing(()), tree.tested, "The validation set")
        if not isinstance(rows, Dataset):
            return step
        return Step(step.name, (*step.settings, ("digests", digests(rows, tree.tested))))

    def sweep(self, tree: Tree) -> Sweep:
        rows = self.valid.under(tree.schema, tree.tested, "The validation set")
        losses = node_losses(tree, rows)[0].tolist()
        return Sweep(
            lambda site: losses[site.index],
            upward=True,
            prune_ties=self.prune_ties,
            empty_too=True,
        )
