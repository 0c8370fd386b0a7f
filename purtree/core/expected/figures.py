"""The values of a model's parameters, and what a branch pays, weighted and discounted."""

from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter
from typing import cast

from attrs import frozen
from pyrsistent import pmap

from purtree.base.checks import listing, suggest
from purtree.base.errors import ModelError
from purtree.core.expected.arithmetic import (
    Expression,
    Number,
    anywhere,
    are_draws,
    divide,
    evaluate,
    extreme,
    names_in,
    normal,
    power,
    tidy,
)
from purtree.core.expected.model import REST, Amount, Branch, Model, Outcome

_MAX_YEARS = 1000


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


@frozen(eq=False)
class Payments:
    parameters: Mapping[str, Number]
    weights: Mapping[str, Number]
    rate: Number

    def weighted(self, amount: Amount) -> Number:
        if not isinstance(amount, Mapping):
            value = evaluate(amount, self.parameters)
            if self.weights and anywhere(value != 0):
                raise ModelError(
                    f"say which payoff this is, as in {{{next(iter(self.weights))}: {amount}}}"
                )
            return value
        for name in amount:
            if name not in self.weights:
                advice = (
                    suggest(name, self.weights)[:-1] if self.weights else "List it under payoffs"
                )
                raise ModelError(f"the payoff {name!r} was never declared. {advice}")
        counted = (
            name
            for name, weight in self.weights.items()
            if name in amount and anywhere(weight != 0)
        )
        return tidy(
            sum(self.weights[name] * evaluate(amount[name], self.parameters) for name in counted)
        )

    def _discounted(self, value: Number, years: int) -> Number:
        return value * power(1 + self.rate, -years) if years and anywhere(self.rate != 0) else value

    def span(self, branch: Branch) -> int:
        years = evaluate(branch.years, self.parameters)
        if are_draws(years):
            raise ModelError("years must be whole, so they cannot be uncertain")
        if isinstance(branch.yearly, tuple):
            if years not in (0, len(branch.yearly)):
                raise ModelError(f"years is {years}, but yearly lists {len(branch.yearly)} amounts")
            years = len(branch.yearly)
        elif branch.yearly != 0 and branch.years == 0:
            years = -1
        if years % 1 or not 0 <= years <= _MAX_YEARS:
            raise ModelError(
                f"years must be a whole number up to {_MAX_YEARS}, and given with yearly"
            )
        return int(years)

    def present_value(self, branch: Branch, year: int) -> tuple[Number, int]:
        """What a branch that starts after so many years is worth now, and the year at its end."""
        value = self.weighted(branch.amount)
        span = self.span(branch)
        if isinstance(branch.yearly, tuple):
            value = value + sum(
                self._discounted(self.weighted(a), n) for n, a in enumerate(branch.yearly, 1)
            )
        elif span:
            annuity: Number = span
            if are_draws(self.rate):  # A draw may be 0.
                annuity = sum(self._discounted(1, n + 1) for n in range(span))
            elif self.rate:
                annuity = divide(1 - power(1 + self.rate, -span), self.rate)
            value = value + self.weighted(cast(Amount, branch.yearly)) * annuity
        if isinstance(branch.then, Outcome) and branch.then.value != 0:
            value = value + self._discounted(self.weighted(branch.then.value), span)
        return tidy(self._discounted(value, year)), year + span


def payments_of(model: Model, parameters: Mapping[str, Number]) -> Payments:
    rate = setting("discount", model.discount, parameters)
    if anywhere(rate < 0) or anywhere(rate > 1):
        wrong = extreme(rate, min if anywhere(rate < 0) else max)
        raise ModelError(f"discount is a yearly rate from 0 to 1, such as 0.1, not {wrong:g}.")
    weights = {
        name: setting(f"{model._at('payoffs', name)}The weight of {name!r}", weight, parameters)
        for name, weight in model.payoffs
    }
    return Payments(parameters, weights, rate)
