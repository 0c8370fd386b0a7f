"""The regions of a plane of two parameters in which each policy is best."""

from collections.abc import Sequence
from itertools import product
from typing import TypeAlias

import numpy as np

from purtree.apps.decisions.sensitivity import Case
from purtree.base.values import Bools, Floats, Ints
from purtree.core.expected.solve import Choice

_POINTS = 600  # Along each axis.
_Choices: TypeAlias = tuple[Choice, ...] | None  # None where the values do not go together.


def _axis(values: Floats) -> tuple[Floats, list[tuple[Ints, Floats]]]:
    """Fine steps along it, and for each the given value on either side, with its weight."""
    margin = 0 if len(values) > 1 else abs(values[0]) / 10 or 1
    steps = np.linspace(values[0] - margin, values[-1] + margin, _POINTS)
    place = np.interp(steps, values, np.arange(len(values)))
    below, above = np.floor(place).astype(np.int64), np.ceil(place).astype(np.int64)
    return steps, [(below, 1 - (place - below)), (above, place - below)]


def _leads(case: Case, options: Sequence[str]) -> list[float]:
    """How far each first option is behind the best, as a negative number."""
    worths = dict(case.options)
    return [-abs(float(worths.get(option, np.nan) - case.value)) for option in options]


def policy_map(cases: Sequence[Case]) -> tuple[Floats, Floats, dict[_Choices, Bools]]:
    """Points across and up, and for each policy where it holds.

    Between cases, the first options' values are interpolated, so that a border lies where two are
    equal. Later choices are those of the nearest case that starts with the same option.
    """
    points = np.array([[float(value) for _, value in case.parameters] for case in cases])
    (xs, columns), (ys, rows) = (np.unique(own, return_inverse=True) for own in points.T)
    grid = np.full((len(ys), len(xs)), -1)  # A case that is absent is the last of each list.
    grid[rows, columns] = np.arange(len(cases))
    policies: list[_Choices] = [*(None if case.fault else case.choices for case in cases), None]
    options = list(dict.fromkeys(name for case in cases for name, _ in case.options)) or [""]
    leads = np.array([*(_leads(case, options) for case in cases), [np.nan] * len(options)])

    (across, sides), (up, levels) = _axis(xs), _axis(ys)
    pairs = list(product(levels, sides))
    corners = np.array([grid[np.ix_(row, column)] for (row, _), (column, _) in pairs])
    weights = np.array([np.outer(high, wide) for (_, high), (_, wide) in pairs])
    between = np.array([(own[corners] * weights).sum(axis=0) for own in leads.T])
    agrees = leads.argmax(axis=1)[corners] == between.argmax(axis=0)
    preferred = (weights + (agrees & np.isfinite(between[0]))).argmax(axis=0)
    nearest = np.take_along_axis(corners, preferred[None], axis=0)[0]

    numbers = {policy: number for number, policy in enumerate(dict.fromkeys(policies))}
    drawn = np.array([numbers[policy] for policy in policies])[nearest]
    return across, up, {policy: drawn == n for policy, n in numbers.items() if n in drawn}
