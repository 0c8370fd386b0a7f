"""The values of a model's parameters."""

from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter

from pyrsistent import pmap

from purtree.base.checks import listing
from purtree.base.errors import ModelError
from purtree.core.expected.arithmetic import Expression, Number, evaluate, names_in, normal
from purtree.core.expected.model import REST, Model


def setting(what: str, value: Expression, parameters: Mapping[str, Number]) -> Number:
    try:
        return evaluate(value, parameters)
    except ModelError as cause:
        raise ModelError(f"{what}: {cause}.") from None


def parameter_values(model: Model, drawn: Mapping[str, Number] = pmap()) -> dict[str, Number]:
    """Those that are `drawn` have these values, and the others follow from them."""
    given = {normal(name): value for name, value in model.parameters}
    needs = {}
    for name, value in given.items():
        if not name.isidentifier() or name == REST:
            raise ModelError(f"{name!r} cannot name a parameter: use letters, digits and _.")
        try:
            needs[name] = sorted(names_in(value) & given.keys())
        except ModelError as cause:
            raise ModelError(f"The parameter {name!r}: {cause}.") from None
    values: dict[str, Number] = dict.fromkeys(given, 0)
    try:
        for name in TopologicalSorter(needs).static_order():
            values[name] = (
                drawn[name]
                if name in drawn
                else setting(f"The parameter {name!r}", given[name], values)
            )
    except CycleError as cycle:
        raise ModelError(
            f"The parameters {listing(cycle.args[1][1:])} depend on themselves."
        ) from None
    return values
