"""Many draws of a number at once, which pass through the same arithmetic as one."""

from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any

import numpy as np


class Draws(np.ndarray[tuple[int], np.dtype[np.float64]]):
    """An array that takes exact numbers for floats, where NumPy would make objects of them."""

    def __array_ufunc__(self, ufunc: Any, method: Any, *inputs: Any, **options: Any) -> Any:
        plain = (np.asarray(x) if isinstance(x, np.ndarray) else float(x) for x in inputs)
        with np.errstate(all="ignore"):  # What is not finite is refused where it is bounded.
            result = getattr(ufunc, method)(
                *plain, **{k: v for k, v in options.items() if k != "out"}
            )
        return result.view(Draws) if isinstance(result, np.ndarray) else result


def are_draws(*values: object) -> bool:
    return Draws in map(type, values)


def anywhere(truth: object) -> bool:
    """Whether something holds, or holds in any draw."""
    return bool(truth.any() if isinstance(truth, Draws) else truth)


def least(*values: Any) -> Any:
    return reduce(np.minimum, _draws_first(values)) if are_draws(*values) else min(values)


def greatest(*values: Any) -> Any:
    return reduce(np.maximum, _draws_first(values)) if are_draws(*values) else max(values)


def _draws_first(values: Iterable[object]) -> list[Any]:
    return sorted(values, key=lambda value: not are_draws(value))


def extreme(value: Any, pick: Callable[..., Any]) -> float:
    """A number to show in a message: itself, or the `min` or `max` of its draws."""
    return float(pick(value.tolist()) if are_draws(value) else value)
