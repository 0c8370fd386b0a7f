"""Every strategy of a model."""

import math
from itertools import product
from typing import Any, Unpack

from purtree.base.display import Results
from purtree.base.errors import ModelError
from purtree.core.expected.model import Model, ModelNode, Settings, configured
from purtree.core.expected.resolve import resolve
from purtree.core.expected.solve import Choice, Strategy, strategy_of
from purtree.core.tree.traversal import fold, walk

MAX_STRATEGIES = 100_000
MAX_STEPS = 3_000_000  # The nodes that the strategies reach, added up.


def strategies(model: Model | ModelNode, **settings: Unpack[Settings]) -> Results[Strategy]:
    """Every way to choose at the decisions that can be reached, best first.

    >>> import purtree as pt
    >>> [s.value for s in pt.decide.strategies(pt.examples.factory())]
    [719, 680, 460]
    """
    chosen = configured(model, settings)
    resolved = resolve(chosen)
    stops = resolved.stops

    def size(index: int, parts: tuple[tuple[int, int], ...]) -> tuple[int, int]:
        counts = [count for count, _ in parts]
        choosing = stops[index].kind == "decision"
        count = sum(counts) if choosing else math.prod(counts)
        if count > MAX_STRATEGIES:
            raise ModelError(f"The model has more than the limit of {MAX_STRATEGIES:,} strategies.")
        steps = count + sum(s if choosing else s * (count // n) for n, s in parts)
        if steps > MAX_STEPS:
            raise ModelError(
                f"The strategies together reach more than the limit of {MAX_STEPS:,} nodes."
            )
        return count, steps

    def plans(index: int, parts: tuple[list[object], ...]) -> list[Any]:
        """Each plan is a node with the plans of the children that it reaches."""
        if stops[index].kind == "decision":
            return [(index, (plan,)) for part in parts for plan in part]
        return [(index, below) for below in product(*parts)]

    fold(size, 0, lambda index: stops[index].children)
    made: dict[int, Choice] = {}
    found = [
        strategy_of(
            stops,
            (index for index, _ in walk(plan, lambda p: p[1])),
            chosen,
            resolved.parameters,
            made,
        )
        for plan in fold(plans, 0, lambda index: stops[index].children)
    ]
    return Results(
        sorted(found, key=lambda strategy: strategy.value, reverse=chosen.goal == "max"), Strategy
    )
