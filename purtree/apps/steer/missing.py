"""Where missing values go in a split that is made by hand."""

from typing import Literal, TypeAlias

import numpy as np
from attrs import evolve

from purtree.base import checks
from purtree.base.errors import OptionError, note
from purtree.base.values import Floats
from purtree.core.constraints.base import without_weights
from purtree.core.grow.criteria import Criterion
from purtree.core.tree.record import Tree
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
    tests = [evolve(test, missing=branch) for branch in sides]
    divisions = np.concatenate([as_division(rows.branching(t, False).stats()) for t in tests])
    return tests[int(np.nan_to_num(criterion.gains(divisions, rows.stats())).argmax())]


def note_side(tree: Tree, test: Test, rows: Subset) -> None:
    """The largest branch can be the safest, and the missing rows the riskiest."""
    feature = rows.data.schema.feature(test.feature)
    lacks = np.isnan(rows.data.values[tree.schema.position(feature.name)][rows.rows])
    if not lacks.any():
        return
    absent, known = (
        Subset(rows.data, rows.rows[own], rows.weights[own]) for own in (lacks, ~lacks)
    )

    def described(stats: Stats) -> tuple[float, str]:
        if isinstance(stats, Moments):
            return stats.weight, f"a mean of {stats.mean:.4g}"
        counts = without_weights(np.array(stats.counts), tree.class_weight)
        code = len(counts) - 1 if tree.event is None else tree.classes.index(tree.event)
        return counts.sum(), f"{counts[code] / (counts.sum() or 1):.1%} {tree.classes[code]}"

    size, theirs = described(absent.stats())
    others = described(known.branching(test, False).stats()[test.missing or 0])[1]
    goes = "are shared out in training, and then go" if tree.fractional else "go"
    note(
        f"The {size:,.0f} rows that are missing {feature.name!r} have {theirs}. They {goes} to the "
        f"largest branch, {test.missing}, whose other rows have {others}. For another, give "
        f'missing={0 if test.missing else 1}, "best" or "apart" (on the command line, end the '
        "split with missing=best)."
    )
