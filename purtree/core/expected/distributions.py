"""The distributions of uncertain parameters, from NumPy."""

import re
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from purtree.base.checks import short, suggest
from purtree.base.errors import ModelError
from purtree.base.values import Floats
from purtree.core.expected.arithmetic import evaluate, normal, require_arguments_apart
from purtree.core.expected.model import Model
from purtree.core.expected.resolve import Resolved, chances_of

_CALL = re.compile(r"(\w+)\s*\((.*)\)")
_ARGUMENTS = {
    "beta": "a, b",
    "uniform": "low, high",
    "triangular": "low, mode, high",
    "normal": "mean, sd",
    "lognormal": "mu, sigma",
    "gamma": "shape, scale",
    "dirichlet": "a count for each branch",
}
Sampler: TypeAlias = Callable[["np.random.Generator", int], Floats]


def _sampler(name: str, text: object, resolved: Resolved) -> Sampler:
    found = _CALL.fullmatch(normal(str(text)))
    if not found or found[1].lower() not in _ARGUMENTS:
        forms = ", ".join(f"{kind}({arguments})" for kind, arguments in _ARGUMENTS.items())
        raise ModelError(f"{short(text)} is none of {forms}. Within {{ }}, put it in quotes")
    kind = found[1].lower()
    texts = re.split(r",(?![^()]*\))", found[2])
    numbers: list[Any] = [float(evaluate(each, resolved.parameters)) for each in texts]
    if kind == "dirichlet" and name not in resolved.beliefs.priors:
        raise ModelError(
            f"a Dirichlet is for a chance node. {suggest(name, resolved.beliefs.priors)}"
        )
    if kind != "dirichlet" and normal(name) not in resolved.parameters:
        raise ModelError(f"it is no parameter. {suggest(name, resolved.parameters)}")
    wanted = len(
        resolved.beliefs.priors[name] if kind == "dirichlet" else _ARGUMENTS[kind].split(",")
    )
    require_arguments_apart(re.sub(r"\(.*?\)", "x", found[2]), wanted)
    if len(numbers) != wanted:
        raise ModelError(f"{kind} takes {wanted} numbers: {_ARGUMENTS[kind]}")

    def draw(generator: "np.random.Generator", size: int) -> Floats:
        return np.asarray(
            getattr(generator, kind)(*([numbers] if kind == "dirichlet" else numbers), size)
        )

    try:
        if (kind == "uniform" and numbers[0] > numbers[1]) or (
            kind == "dirichlet" and not any(numbers)
        ):
            raise ValueError("it has nothing to draw")
        draw(np.random.default_rng(0), 1)
    except ValueError as cause:
        raise ModelError(f"{kind}({_ARGUMENTS[kind]}) cannot take {found[2]}: {cause}") from None
    return draw


def sampler(model: Model, name: str, resolved: Resolved) -> Sampler:
    """How to draw a parameter, or the probabilities of a chance node."""
    try:
        orders = {tuple(b.name for b in node.branches) for node in chances_of(model).get(name, ())}
        if len(orders) > 1:
            raise ModelError(
                "a Dirichlet follows the order of the branches, and its nodes differ in that"
            )
        return _sampler(name, dict(model.uncertain)[name], resolved)
    except ModelError as cause:
        raise ModelError(f"{model._at('uncertain', name)}The uncertain {name!r}: {cause}") from None
