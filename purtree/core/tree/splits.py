"""The tests that a split applies to a row."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np
from attrs import evolve, field, frozen
from numpy.typing import NDArray

from purtree.base.checks import short
from purtree.base.frozen import FrozenDict
from purtree.base.values import Floats, Value
from purtree.core.data.schema import Feature


def _cuts(cuts: Iterable[float]) -> tuple[float, ...]:
    if type(cuts) is tuple:
        return cuts
    return tuple(cuts) if isinstance(cuts, Iterable) and not isinstance(cuts, str) else (cuts,)


def _groups(groups: Iterable[Iterable[Value]]) -> tuple[tuple[Value, ...], ...]:
    return tuple(
        [(g,) if isinstance(g, str) or not isinstance(g, Iterable) else tuple(g) for g in groups]
    )


@frozen
class Cuts:
    """Rising thresholds that divide a numeric or date column into intervals, one a branch.

    With `closed="right"` a value on a threshold takes the lower branch (x ≤ 85), with "left"
    the upper one (x < 85). `missing` is the branch of a missing value, which may be an extra
    one after the intervals. Left as None in `edit.split_at`, it becomes the best.
    """

    feature: str
    cuts: tuple[float, ...] = field(converter=_cuts)
    missing: int | None = None
    closed: Literal["right", "left"] = "right"

    @property
    def n_branches(self) -> int:
        missing = self.missing or 0
        return (missing if missing > len(self.cuts) else len(self.cuts)) + 1


@frozen
class Groups:
    """Disjoint groups of categories, one a branch.

    `missing` is the branch of a missing value and of any category in no group. Left as None in
    `edit.split_at`, it becomes the best.
    """

    feature: str
    groups: tuple[tuple[Value, ...], ...] = field(converter=_groups, repr=short)
    missing: int | None = None

    @property
    def n_branches(self) -> int:
        return len(self.groups)

    @cached_property
    def branches(self) -> Mapping[Value, int]:
        """The branch of each listed category."""
        return FrozenDict({value: b for b, group in enumerate(self.groups) for value in group})


Test: TypeAlias = Cuts | Groups


def has_missing_branch(test: Test, feature: Feature) -> bool:
    """Whether missing values have the last branch to themselves."""
    if test.missing != test.n_branches - 1:
        return False
    if isinstance(test, Cuts):
        return test.missing > len(test.cuts)
    return not test.groups[-1] and len(test.branches) == len(feature.categories)


def with_missing_branch(test: Test) -> Test:
    if isinstance(test, Cuts):
        return evolve(test, missing=len(test.cuts) + 1)
    groups = [group for group in test.groups if group]
    return evolve(test, groups=[*groups, ()], missing=len(groups))


def branches_of(test: Test, feature: Feature, values: Floats, missing: int) -> NDArray[np.int32]:
    """The branch of each encoded value, with `missing` in place of the test's for NaN."""
    if isinstance(test, Groups):
        lookup = np.full(len(feature.categories) + 1, test.missing, dtype=np.int32)
        lookup[[feature.codes[value] for value in test.branches]] = list(test.branches.values())
        lookup[-1] = missing
        return lookup[np.fmax(values, -1).astype(np.intp)]
    if len(test.cuts) == 1:
        above = values > test.cuts[0] if test.closed == "right" else values >= test.cuts[0]
    else:
        side: Literal["left", "right"] = "left" if test.closed == "right" else "right"
        above = np.searchsorted(test.cuts, values, side)  # type: ignore[assignment]
    branches = above.astype(np.int32)
    branches[np.isnan(values)] = missing
    return branches
