"""Where missing values go in a split that is made by hand."""

from typing import Literal, TypeAlias

import numpy as np
from attrs import evolve

from purtree.base import checks
from purtree.base.errors import OptionError
from purtree.base.values import Floats
from purtree.core.grow.criteria import Criterion
from purtree.core.tree.costs import first_least
from purtree.core.tree.splits import Test, with_missing_branch
from purtree.core.tree.stats import Moments, Stats, as_matrix
from purtree.core.tree.subset import Subset

MissingSide: TypeAlias = int | Literal["best", "apart"]


def as_division(branches: list[Stats]) -> Floats:
    """Some branches as the one row of a table of `Divisions`."""
    table = as_matrix(branches)
    return table[None, :, :2] if isinstance(branches[0], Moments) else table[None]


def with_side(test: Test, side: MissingSide, rows: Subset, criterion: Criterion) -> Test:
    apart = with_missing_branch(test)
    if side == "apart":
        return apart
    sides = range(apart.n_branches - 1)
    if side != "best":
        if isinstance(side, str) or checks.integer("missing", side) not in sides:
            raise OptionError(
                f'missing must be a branch from 0 to {sides[-1]}, "best" or "apart", not {side!r}.'
            )
        return evolve(test, missing=int(side))
    # The test's own side comes first, so that it wins a tie.
    ordered = sorted(sides, key=lambda branch: branch != test.missing)
    tests = [evolve(test, missing=branch) for branch in ordered]
    divisions = np.concatenate([as_division(rows.branching(t, False).stats()) for t in tests])
    with np.errstate(invalid="ignore"):  # A constant target has no variance to gain a share of.
        gains = np.nan_to_num(criterion.gains(divisions, rows.stats()))
    return tests[int(first_least(-gains))]
