"""Choosing from a payoff table, by each of the criteria that need no tree."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from pathlib import PurePath
from typing import Any, NamedTuple, TypeAlias, Unpack, get_args

from attrs import field, frozen

from purtree.base import checks
from purtree.base.blocks import Block, Grid, Heading
from purtree.base.checks import listing, short
from purtree.base.choices import TextStyle
from purtree.base.display import Say, Tabled
from purtree.base.errors import ModelError, OptionError, warn
from purtree.base.files import FilePath
from purtree.base.frozen import FrozenDict, frozen_dict
from purtree.base.phrases import shown
from purtree.base.remedies import remedy
from purtree.base.tables import Column, Table
from purtree.core.expected.arithmetic import Expression, Number, divide, tidy, tied
from purtree.core.expected.attitude import expectation
from purtree.core.expected.beliefs import shares_of
from purtree.core.expected.figures import setting
from purtree.core.expected.model import Fork, Goal, Model, configured, has_utility
from purtree.core.expected.resolve import resolve
from purtree.core.expected.text import money, probability
from purtree.formats.decisions.load import load
from purtree.formats.decisions.payoff_file import payoffs_in
from purtree.formats.tables.options import ReadOptions

Payoffs: TypeAlias = Mapping[Any, Mapping[Any, Number]]  # By option, and then by state.
PayoffSource: TypeAlias = Mapping[Any, Mapping[Any, Expression]] | FilePath | Model | Fork

_MODEL_SUFFIXES = (".yaml", ".yml", ".json")
_SHAPE = "A payoff table is one decision, each of whose options ends or meets the same one chance"

Probabilities: TypeAlias = Mapping[Any, Expression] | Iterable[Expression]
_Row: TypeAlias = Mapping[Any, Number]


class PayoffTable(NamedTuple):
    payoffs: Payoffs
    probabilities: Mapping[Any, Expression] | None = None
    goal: Goal = "max"


def payoff_table(
    source: PayoffSource, options: Mapping[str, Any], states_in_rows: bool
) -> PayoffTable:
    """`options` are those for reading a file."""
    given = {**options, "states_in_rows": True} if states_in_rows else options
    if isinstance(source, str | os.PathLike):
        if PurePath(source).suffix.lower() in _MODEL_SUFFIXES and given.keys() <= {"encoding"}:
            return _of_model(load(source, **options))
        payoffs, shares = payoffs_in(source, options, states_in_rows)
        return PayoffTable(_checked(payoffs), shares)
    if given:
        raise OptionError(f"{listing(given)}: these options are for reading files.")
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
    if has_utility(model):
        warn("The criteria compare the amounts themselves, and leave out the model's utility.")
    payoffs = {option.branch: dict.fromkeys(states, option.sunk) for option in options}
    for name, ends in gambles.items():
        payoffs[name] |= {end.branch: end.sunk for end in ends}
    known = {state: share for state, share in states.items() if share is not None}
    return PayoffTable(payoffs, known or None, model.goal)


@frozen
class Ranking:
    """Each option's value by one criterion, and the best options: several if they tie."""

    values: Mapping[Any, Number] = field(converter=frozen_dict)
    best: tuple[Any, ...]


def _frozen_rows(table: Payoffs) -> Payoffs:
    return FrozenDict({option: FrozenDict(row) for option, row in table.items()})


class _NoCriterionError(OptionError, KeyError):
    __str__ = OptionError.__str__


@frozen
class Criteria(Tabled, Mapping[str, Ranking]):
    """A ranking under each criterion's name, with the tables that they were worked out from.

    The names are "maximin", "maximax", "hurwicz", "laplace", "regret" and, given probabilities,
    "expected". A regret is what an option falls short of the best one in the same state.
    Given probabilities, `expected_losses` has each option's expected regret, and `evpi`, the value
    of perfect information, is the least of those. `informed` is the expected value with it.
    """

    rankings: Mapping[str, Ranking] = field(converter=frozen_dict)
    payoffs: Payoffs = field(converter=_frozen_rows)
    regrets: Payoffs = field(converter=_frozen_rows)
    probabilities: Mapping[Any, Number] = field(converter=frozen_dict)
    optimism: Number
    goal: Goal
    expected_losses: Mapping[Any, Number] = field(factory=dict, converter=frozen_dict)
    informed: Number | None = None
    evpi: Number | None = None

    def __getitem__(self, name: str) -> Ranking:
        if name in self.rankings:
            return self.rankings[name]
        if name == "expected":
            raise _NoCriterionError(
                f"An expected value needs probabilities. Give {remedy('probabilities')}."
            )
        advice = checks.suggest(name, self.rankings)
        raise _NoCriterionError(f"There is no criterion {name!r}. {advice}")

    def __iter__(self) -> Iterator[str]:
        return iter(self.rankings)

    def __len__(self) -> int:
        return len(self.rankings)

    def table(self, say: Say, style: TextStyle = "exact") -> Table:
        names = {name: criterion_name(self, name, say) for name in self}

        def best_by(option: object) -> str:
            return ", ".join(name for name in self if option in self[name].best)

        columns = [
            Column("option", say["option"], shown, "<", lambda option: option),
            *(Column(n, names[n], money, get=self[n].values.get) for n in self),
            Column("best_by", say["best by"], get=best_by),
        ]
        before = payoff_table_blocks(self, say)
        if "regret" in self:
            before += [Heading(say["regrets"]), *regret_blocks(self, say)]
        choices = [[names[name], best_options(self, name, say)] for name in self]
        after: list[Block] = [Grid([say["criterion of choice"], say["best option"]], choices, "<<")]
        after += information_blocks(self, say)
        return Table(list(self.payoffs), columns, [*before, Heading(say["criteria"])], after)


def _ranking(table: Payoffs, value: Callable[[_Row], Number], pick: Callable[..., Any]) -> Ranking:
    values = {option: tidy(value(row)) for option, row in table.items()}
    top = pick(values.values())
    return Ranking(values, tuple(option for option in values if tied(values[option], top)))


def _shares(given: Probabilities, states: list[Any]) -> _Row:
    if hasattr(given, "items"):  # A pandas Series, too, goes by its names.
        given = dict(given.items())
    elif isinstance(given, Iterable) and not isinstance(given, Set | str):
        listed = list(given)
        given = dict(zip(states, listed, strict=True)) if len(listed) == len(states) else {}
    if not isinstance(given, Mapping) or sorted(map(str, given)) != sorted(map(str, states)):
        raise OptionError(f"probabilities needs one for each of {checks.listing(states)}.")
    try:
        shares = shares_of(((str(state), share) for state, share in given.items()), {})
    except ModelError as cause:
        raise OptionError(f"In the payoff table, {cause}.") from None
    return {state: shares[str(state)] for state in states}


def criteria(
    table: PayoffSource,
    optimism: Expression = 0.5,
    probabilities: Probabilities | None = None,
    *,
    goal: Goal | None = None,
    states_in_rows: bool = False,
    **options: Unpack[ReadOptions],
) -> Criteria:
    """The best options by maximin, maximax, Hurwicz, Laplace, least regret and expected value.

    `table` is `{option: {state: payoff}}`; a file with a row for each option, a column for each
    state and perhaps a row named "probability"; or a model of one decision and then one chance.
    `optimism` is the weight that Hurwicz gives to the best case. With `goal="min"` the payoffs are
    costs, so that an option's worst case is its highest. `states_in_rows` turns a file that has a
    row for each state.

    This is for one decision under one uncertainty, and sets all the criteria side by side. For a
    tree of several decisions, use `solve` with one `criterion`.

    >>> import purtree as pt
    >>> table = {"small": {"good": 100, "poor": 40}, "large": {"good": 150, "poor": -10}}
    >>> found = pt.decide.criteria(table, optimism=0.6)
    >>> found["hurwicz"].values, found["regret"].best
    ({'small': 76, 'large': 86}, ('small', 'large'))
    """
    hope = setting("optimism", optimism, {})
    if not 0 <= hope <= 1:
        raise OptionError(f"optimism must be from 0 to 1, not {optimism}.")
    payoffs, own_shares, own_goal = payoff_table(table, options, states_in_rows)
    aim = checks.one_of("goal", own_goal if goal is None else goal, get_args(Goal))
    best, worst = (max, min) if aim == "max" else (min, max)
    states = list(next(iter(payoffs.values())))
    given = own_shares if probabilities is None else probabilities
    shares = {} if given is None else _shares(given, states)

    ideal = {state: best(row[state] for row in payoffs.values()) for state in states}
    regrets = {
        option: {s: tidy(max(ideal[s] - row[s], row[s] - ideal[s])) for s in states}
        for option, row in payoffs.items()
    }
    values: dict[str, Callable[[_Row], Number]] = {
        "maximin": lambda row: worst(row.values()),
        "maximax": lambda row: best(row.values()),
        "hurwicz": lambda row: hope * best(row.values()) + (1 - hope) * worst(row.values()),
        "laplace": lambda row: divide(sum(row.values()), len(row)),
    }
    rankings = {name: _ranking(payoffs, value, best) for name, value in values.items()}
    rankings["regret"] = _ranking(regrets, lambda row: max(row.values()), min)
    if not shares:
        return Criteria(rankings, payoffs, regrets, shares, hope, aim)

    def expected(row: _Row) -> Number:
        return expectation([(row[state], shares[state]) for state in states])

    rankings["expected"] = _ranking(payoffs, expected, best)
    losses = {option: expected(row) for option, row in regrets.items()}
    evpi = min(losses.values())
    return Criteria(rankings, payoffs, regrets, shares, hope, aim, losses, expected(ideal), evpi)


def criterion_name(found: Criteria, name: str, say: Mapping[str, str]) -> str:
    """Of costs, the cautious choice is the minimax and the hopeful one the minimin."""
    key = f"criterion {name}"
    own = say.get(f"{key} of costs", say[key]) if found.goal == "min" else say[key]
    return own.format(optimism=probability(found.optimism))


def best_options(found: Criteria, name: str, say: Mapping[str, str]) -> str:
    return say["list comma"].join(map(shown, found[name].best))


def _grid(table: Payoffs, shares: Mapping[object, str], say: Mapping[str, str]) -> Grid:
    states = next(iter(table.values()))
    rows = [[shown(option), *map(money, row.values())] for option, row in table.items()]
    if shares:
        rows.append([say["probability"], *shares.values()])
    return Grid([say["option"], *map(shown, states)], rows, "<" + ">" * len(states))


def payoff_table_blocks(found: Criteria, say: Mapping[str, str]) -> list[Block]:
    shares = {state: probability(share) for state, share in found.probabilities.items()}
    options = say["options are"].format(options=say["list comma"].join(map(shown, found.payoffs)))
    return [Heading(say[f"payoff table {found.goal}"]), options, _grid(found.payoffs, shares, say)]


def regret_blocks(found: Criteria, say: Mapping[str, str]) -> list[Block]:
    return [say["regret is"], _grid(found.regrets, {}, say)]


def information_blocks(found: Criteria, say: Mapping[str, str]) -> list[Block]:
    if found.informed is None or found.evpi is None or "expected" not in found:
        return []
    rows = [[shown(option), money(loss)] for option, loss in found.expected_losses.items()]
    worth = say["perfect information"].format(
        informed=money(found.informed),
        best=money(found["expected"].values[found["expected"].best[0]]),
        evpi=money(found.evpi),
    )
    losses = Grid([say["option"], say["expected loss"]], rows, "<>")
    return [Heading(say["value of information"]), losses, worth]
