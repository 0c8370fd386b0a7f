"""What each option pays in each state of the world: from a dict, a file or a model."""

import os
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any, NamedTuple, TypeAlias

from purtree.base.checks import listing, short
from purtree.base.errors import ModelError, OptionError, warn
from purtree.base.files import FilePath
from purtree.core.expected.arithmetic import Expression, Number
from purtree.core.expected.model import Fork, Goal, Model, configured
from purtree.core.expected.parameters import setting
from purtree.core.expected.resolve import resolve
from purtree.formats.decisions.load import load
from purtree.formats.decisions.payoff_file import payoffs_in

Payoffs: TypeAlias = Mapping[Any, Mapping[Any, Number]]  # By option, and then by state.
PayoffSource: TypeAlias = Mapping[Any, Mapping[Any, Expression]] | FilePath | Model | Fork

_MODEL_SUFFIXES = (".yaml", ".yml", ".json")
_SHAPE = "A payoff table is one decision, each of whose options ends or meets the same one chance"


class PayoffTable(NamedTuple):
    payoffs: Payoffs
    probabilities: Mapping[Any, Expression] | None = None
    goal: Goal = "max"


def payoff_table(source: PayoffSource, options: Mapping[str, Any]) -> PayoffTable:
    """`options` are those for reading a file."""
    if isinstance(source, str | os.PathLike):
        if PurePath(source).suffix.lower() in _MODEL_SUFFIXES and options.keys() <= {"encoding"}:
            return _of_model(load(source, **options))
        payoffs, shares = payoffs_in(source, options)
        return PayoffTable(_checked(payoffs), shares)
    if options:
        raise OptionError(f"{listing(options)}: these options are for reading files.")
    if isinstance(source, Model | Fork):
        return _of_model(configured(source, {}))
    return PayoffTable(_checked(source))


def _checked(given: object) -> Payoffs:
    """Exact payoffs, with the states of every option in one order."""
    if not isinstance(given, Mapping) or not all(isinstance(r, Mapping) for r in given.values()):
        forms = "{option: {state: payoff}}, a file or a model"
        raise OptionError(f"A payoff table is {forms}, not {short(given)}.")
    states = dict.fromkeys(state for row in given.values() for state in row)
    if not states:
        raise OptionError("A payoff table needs at least one option and one state.")
    for option, row in given.items():
        if lacking := [state for state in states if state not in row]:
            raise OptionError(f"The option {option!r} has no payoff for {listing(lacking)}.")
    return {
        option: {s: setting(f"The payoff of {option!r} in {s!r}", row[s], {}) for s in states}
        for option, row in given.items()
    }


def _of_model(model: Model) -> PayoffTable:
    stops = resolve(configured(model, {"criterion": "maximin"})).stops
    options = [stops[index] for index in stops[0].children]
    gambles = {o.branch: [stops[index] for index in o.children] for o in options if o.children}
    if stops[0].kind != "decision" or not gambles:
        raise ModelError(f"{_SHAPE}. This model does not start with a decision and a chance.")
    for option in options:
        ends = gambles.get(option.branch, ())
        if option.kind == "decision" or any(end.children for end in ends):
            raise ModelError(f"{_SHAPE}. More than that follows {option.branch!r}.")
    shares = {name: {end.branch: end.probability for end in ends} for name, ends in gambles.items()}
    first, states = next(iter(shares.items()))
    if other := next((name for name in shares if shares[name] != states), None):
        raise ModelError(f"{_SHAPE}. {first!r} and {other!r} differ in results or probabilities.")
    if model.utility is not None or model.risk_tolerance is not None:
        warn("The criteria compare the amounts themselves, and leave out the model's utility.")
    payoffs = {option.branch: dict.fromkeys(states, option.sunk) for option in options}
    for name, ends in gambles.items():
        payoffs[name] |= {end.branch: end.sunk for end in ends}
    known = {state: share for state, share in states.items() if share is not None}
    return PayoffTable(payoffs, known or None, model.goal)
