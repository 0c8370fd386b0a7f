"""The values of a parameter at which the best policy changes."""

from collections.abc import Collection, Sequence
from fractions import Fraction
from typing import Any, Unpack

from attrs import evolve, frozen

from purtree.apps.decisions.sensitivity import default_range, solved_at
from purtree.base import checks
from purtree.base.blocks import Heading
from purtree.base.display import Results, Row, Say
from purtree.base.errors import OptionError
from purtree.base.tables import Column, Table
from purtree.base.values import significant
from purtree.core.expected.arithmetic import Expression, Number, tidy
from purtree.core.expected.figures import parameter_values, setting
from purtree.core.expected.model import Fork, Model, ModelNode, Settings, configured
from purtree.core.expected.solve import Choice
from purtree.core.expected.text import exactly, plan
from purtree.core.tree.traversal import Sprout, unfold

_GRID = 64  # A policy that wins only between two neighbouring grid points may be missed.
_HALVINGS = 80  # Enough to tell a fraction with 10 digits below the line from its neighbours.


@frozen
class Breakpoint(Row):
    """A parameter's value at which the best policy changes, and the policies on either side."""

    parameter: str
    at: Number
    below: tuple[Choice, ...]
    above: tuple[Choice, ...]

    @classmethod
    def tabulate(cls, rows: Sequence["Breakpoint"], say: Say) -> Table:
        columns = [
            Column("parameter", say["parameter"], str, "<"),
            Column("at", say["at"], exactly),
            Column("below", say["below"], plan, "<"),
            Column("above", say["above"], plan, "<"),
        ]
        after = [] if rows else [say["no change"]]
        return Table(rows, columns, [Heading(say["breakpoints"])], after)


def _with_options(model: Model, choices: Collection[Choice]) -> Model:
    """The model without the options that are not among some choices."""
    taken = {(*choice.path, choice.option) for choice in choices}
    decided = {choice.path for choice in choices}

    def step(seed: tuple[ModelNode, tuple[str, ...]]) -> Sprout[ModelNode, Any]:
        node, path = seed
        if not isinstance(node, Fork):
            return lambda _: node, ()
        kept = [b for b in node.branches if path not in decided or (*path, b.name) in taken]

        def build(children: tuple[ModelNode, ...]) -> ModelNode:
            return evolve(node, branches=map(lambda b, then: evolve(b, then=then), kept, children))

        return build, [(branch.then, (*path, branch.name)) for branch in kept]

    root = unfold(step, (model.root, ()))
    # An option that is left out may hold the only node with the prior that a test needs.
    return model if model.tests else evolve(model, root=root)


def breakpoints(
    model: Model | ModelNode,
    parameter: str,
    low: Expression | None = None,
    high: Expression | None = None,
    **settings: Unpack[Settings],
) -> Results[Breakpoint]:
    """The values of a parameter, between `low` and `high`, at which the best policy changes.

    The range defaults to 0 to 1 for a value within those, else to 0 to twice the value, and stops
    where a probability would leave its range. Results are
    exact where they are simple fractions. None is missed if payoffs are linear in it.

    >>> import purtree as pt
    >>> [change.at for change in pt.decide.breakpoints(pt.examples.factory(), "p_good")]
    [Fraction(44, 61)]
    """
    chosen = configured(model, settings)
    usual = default_range(chosen, parameter)
    values = parameter_values(chosen)
    start, end = (
        Fraction(default if given is None else setting("The range", given, values))
        for given, default in zip((low, high), usual, strict=True)
    )
    if start >= end:
        raise OptionError(
            f"low must be below high, not {checks.short(low)} and {checks.short(high)}."
        )

    def policy(x: Fraction, among: Model = chosen) -> tuple[Choice, ...]:
        return solved_at(among, {parameter: x}).strategy.choices

    grid = [start + (end - start) * Fraction(i, _GRID) for i in range(_GRID + 1)]
    ahead = [(x, policy(x)) for x in reversed(grid)]
    found: list[Breakpoint] = []
    left, before = ahead.pop()
    while ahead:
        if ahead[-1][1] == before:
            left = ahead.pop()[0]
            continue
        # Halving needs only the two rivals. The whole model then shows if a third comes between.
        lower = left
        upper, last = ahead[-1]
        rivals = _with_options(chosen, {*before, *last})
        for _ in range(_HALVINGS):
            middle = (lower + upper) / 2
            lower, upper = (middle, upper) if policy(middle, rivals) == before else (lower, middle)
        after = policy(upper)
        if after != last and lower > left and (third := policy(lower)) != before:
            ahead.append((lower, third))
        else:
            simple = upper.limit_denominator(10**10)
            at = tidy(simple) if lower <= simple <= upper else significant(float(upper), 10)
            if found and abs(Fraction(found[-1].at - at)) <= (end - start) / 10**9:
                # That policy held at one point only.
                before = found.pop().below
            if start < at < end and before != after:
                found.append(Breakpoint(parameter, at, before, after))
            left, before = upper, after
    return Results(found, Breakpoint)
