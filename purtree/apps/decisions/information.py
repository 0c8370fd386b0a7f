"""What it is worth to learn about an uncertainty before deciding anything."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from operator import attrgetter
from typing import TypeAlias, Unpack

from attrs import evolve, field, frozen
from toolz import dissoc

from purtree.apps.decisions.strategies import MAX_STEPS
from purtree.base import checks
from purtree.base.blocks import Heading
from purtree.base.checks import listing, suggest
from purtree.base.choices import TextStyle
from purtree.base.display import Results, Row, Say, Tabled, shown_fields
from purtree.base.errors import OptionError, PurtreeError, note, warn
from purtree.base.phrases import shown
from purtree.base.tables import Column, Table
from purtree.core.expected.arithmetic import Expression, Number, bisected, divide, tidy
from purtree.core.expected.attitude import attitude
from purtree.core.expected.beliefs import Known, posterior
from purtree.core.expected.figures import setting
from purtree.core.expected.model import Model, ModelNode, Settings, configured, has_utility, sign_of
from purtree.core.expected.resolve import Resolved, Stop, resolve
from purtree.core.expected.solve import Solution, roll_back, worth_of
from purtree.core.expected.text import chances_text, money, plan, probability
from purtree.core.expected.utility import UtilityTable

_HALVINGS = 45
_RUIN = -1e300  # The utility of a gain that has none, such as a debt under a logarithm.

MAX_WORLDS = 10_000
_NAMED = 12  # Chances of which a test says nothing.
Likelihoods: TypeAlias = Expression | Mapping[str, Mapping[str, Expression]]


def _extended(utility: Callable[[float], float], reach: Number) -> Callable[[float], float]:
    """A utility for the lower gains that a fee can lead to, if only under rejected options."""
    if isinstance(utility, UtilityTable):
        (low, at_low), (high, at_high) = utility.points[:2]
        lowest = low - reach, at_low - reach * (at_high - at_low) / (high - low)
        return UtilityTable((lowest, *utility.points))

    def anywhere(gain: float) -> float:
        try:
            value = float(utility(gain))
        except (ArithmeticError, TypeError, ValueError, PurtreeError):
            return _RUIN
        return value if math.isfinite(value) else _RUIN

    return anywhere


def _after_paying(solution: Solution, model: Model, paid: float) -> Solution:
    stops = [Stop(*(getattr(node, name) for name in Stop._fields)) for node in solution.nodes]
    charged = [stop._replace(sunk=stop.sunk + paid) for stop in stops]
    return roll_back(model, charged, solution.parameters)


def indifferent_fee(informed: Sequence[tuple[Solution, Number]], without: Number) -> float | None:
    """For a model with a utility, solved after each finding, which has the given probability.

    It is None if paying that much could leave a gain that the utility does not cover.
    """
    model, parameters = informed[0][0].model, informed[0][0].parameters
    assert model.utility is not None
    sign = sign_of(model)
    gains = [float(sign * node.sunk) for solution, _ in informed for node in solution.nodes]
    lenient = evolve(model, utility=_extended(model.utility, 2 * (max(gains) - min(gains))))

    def solved(fee: float) -> list[tuple[Solution, Number]]:
        return [(_after_paying(solution, lenient, -sign * fee), p) for solution, p in informed]

    def pays(fee: float) -> bool:
        gamble = [(solution.value, p) for solution, p in solved(fee)]
        return sign * attitude(lenient, parameters)(gamble, 0) > sign * without

    try:
        _, high = bisected(pays, 0.0, max(gains) - float(sign * without), _HALVINGS)
        ends = [(end, p * q) for own, p in solved(high) for end, q in own.strategy.profile]
        attitude(model, parameters)(ends, 0)  # The utility as it was given must cover these.
    except PurtreeError:
        return None
    return high


@frozen
class Finding(Row):
    """A result of a test: its probability, the beliefs that it leads to, and the best response."""

    result: str
    probability: Number
    posterior: tuple[tuple[str, Number], ...]
    solution: Solution

    @classmethod
    def tabulate(cls, rows: Sequence["Finding"], say: Say) -> Table:
        columns = [
            Column("result", say["finding"], shown, "<"),
            Column("probability", say["probability"], probability),
            Column("value", say["worth"], money, get=attrgetter("solution.value")),
            Column("posterior", say["posterior"], chances_text(shown), "<"),
            Column("choices", say["policy"], plan, "<", attrgetter("solution.strategy.choices")),
        ]
        return Table(rows, columns)

    def as_json(self) -> object:
        return shown_fields(self) | {"posterior": dict(self.posterior)}


@frozen
class Information(Tabled):
    """The value of a test, the model's value without it and with it, and its possible results.

    `independent` names the other chances, of which the test is taken to say nothing.
    """

    uncertainty: str
    value: Number
    without: Number
    informed: Number
    findings: Results[Finding]
    independent: tuple[str, ...] = field(default=(), kw_only=True)

    @cached_property
    def price(self) -> Number | None:
        """The most that is worth paying for the test. Only a `utility` makes it other than `value`.

        It is None if paying that much could leave a gain that the utility does not cover.
        """
        if self.findings[0].solution.model.utility is None or not self.value:
            return self.value
        return indifferent_fee([(f.solution, f.probability) for f in self.findings], self.without)

    def table(self, say: Say, style: TextStyle = "exact") -> Table:
        numbers = {key: money(getattr(self, key)) for key in ("value", "informed", "without")}
        by_utility = has_utility(self.findings[0].solution.model)
        key = "informed utility" if by_utility else "informed"
        summary = say[key].format(name=shown(self.uncertainty), **numbers)
        if by_utility:
            fee = "no fee" if self.price is None else "fee"
            summary += say["space"] + say[fee].format(price=money(self.price or 0))
        if self.independent:
            others = say["comma"].join(map(shown, self.independent[:_NAMED]))
            if len(self.independent) > _NAMED:
                others += "…"
            summary += say["space"] + say["independent"].format(names=others)
        return evolve(self.findings.table(say), before=[Heading(say["informing"]), summary])

    def as_json(self) -> object:
        found = shown_fields(self, "price")
        return found if self.independent else dissoc(found, "independent")


def _likelihoods(
    test: Likelihoods, prior: Mapping[str, Number], resolved: Resolved
) -> dict[str, dict[str, Number]]:
    if not isinstance(test, Mapping):
        right = setting("The test's accuracy", test, resolved.parameters)
        if not 0 <= right <= 1:
            raise OptionError(
                f"The test's accuracy must be from 0 to 1, or 0% to 100%, not {test}."
            )
        wrong = divide(1 - right, max(len(prior) - 1, 1))
        table = {
            truth: {said: right if said == truth else wrong for said in prior} for truth in prior
        }
    elif set(test) != set(prior) or not all(isinstance(row, Mapping) for row in test.values()):
        raise OptionError(
            f"The test needs a dict of its results' probabilities for each of {listing(prior)}."
        )
    else:
        table = {
            truth: {
                str(said): setting(f"The test, given {truth!r}", p, resolved.parameters)
                for said, p in row.items()
            }
            for truth, row in test.items()
        }
    for truth, row in table.items():
        if any(p < 0 for p in row.values()) or abs(float(sum(row.values())) - 1) > 1e-9:
            raise OptionError(
                f"Given {truth!r}, the test's probabilities must be at least 0 and sum to 1."
            )
    return table


def _asked(
    resolved: Resolved, uncertainty: str | Iterable[str]
) -> tuple[list[str], tuple[str, ...]]:
    """The chances that are to be learned, and those that are taken to be independent of them."""
    beliefs = resolved.beliefs
    names = list(dict.fromkeys(checks.names(uncertainty)))
    every = [*beliefs.priors, *beliefs.tests]
    for name in names or [""]:
        if name not in every:
            if any(stop.kind == "chance" and stop.name == name for stop in resolved.stops):
                raise OptionError(f"The value of information needs the probabilities of {name!r}.")
            raise OptionError(
                f"The model has no chance node named {name!r}. {suggest(name, every)}"
            )
    tested = {*names, *(beliefs.tests[name][0] for name in names if name in beliefs.tests)}
    others = tuple(name for name in beliefs.priors if name not in tested)
    for name in tested:
        if twins := [o for o in others if beliefs.priors[o] == beliefs.priors.get(name)]:
            warn(
                f"{listing(twins, 4)} and {name!r} have the same outcomes and probabilities, "
                "and are taken to be independent. If they are one event, give them one name."
            )
    if others:
        note(f"Learning {listing(names)} is taken to say nothing of {listing(others, 6)}.")
    return names, others


def _worlds(resolved: Resolved, names: Sequence[str]) -> list[tuple[Known, Number]]:
    """Each way in which some chances can turn out together, with its probability."""
    worlds: list[tuple[Known, Number]] = [({}, 1)]
    for name in names:
        size = len(worlds) * len(resolved.beliefs.shares(name, {}))
        if len(worlds) > 1 and (size > MAX_WORLDS or size * len(resolved.stops) > MAX_STEPS):
            raise OptionError(
                f"{listing(names)} pass the limit of {MAX_WORLDS:,} joint outcomes, or of "
                f"{MAX_STEPS:,} of those times the nodes."
            )
        worlds = [
            ({**known, name: result}, tidy(chance * p))
            for known, chance in worlds
            for result, p in resolved.beliefs.shares(name, known).items()
            if p
        ]
    return worlds


def _tested(model: Model, resolved: Resolved, name: str, test: Likelihoods) -> Iterator[Finding]:
    prior = resolved.beliefs.priors[name]
    table = _likelihoods(test, prior, resolved)
    for said in dict.fromkeys(said for row in table.values() for said in row):
        joint = {truth: p * table[truth].get(said, 0) for truth, p in prior.items()}
        if chance := tidy(sum(joint.values())):
            belief = posterior(prior, joint)
            stops = resolve(model, priors={name: belief}).stops
            yield Finding(
                said, chance, tuple(belief.items()), roll_back(model, stops, resolved.parameters)
            )


def _revealed(model: Model, resolved: Resolved, names: Sequence[str]) -> Iterator[Finding]:
    for known, chance in _worlds(resolved, names):
        solution = roll_back(model, resolve(model, known=known).stops, resolved.parameters)
        yield Finding(
            ", ".join(known.values()), chance, tuple((r, 1) for r in known.values()), solution
        )


def _gain(model: Model, informed: Number, without: Number) -> Number:
    gain = informed - without if model.goal == "max" else without - informed
    return tidy(max(gain, 0) if isinstance(gain, float) else gain)


def information(
    model: Model | ModelNode,
    uncertainty: str | Iterable[str],
    test: Likelihoods = 1,
    **settings: Unpack[Settings],
) -> Information:
    """What a test of an uncertainty, taken before any decision, would show and be worth.

    `test` is the chance that it names the true result, its errors being spread evenly; or
    `{true result: {what the test says: probability}}`. Beliefs follow by Bayes' rule. Under a
    utility, the value is the rise in the certainty equivalent, and the price is what one would pay.
    Several uncertainties can only be learned perfectly.

    For the one number that a perfect test is worth, `evpi` is enough.

    >>> import purtree as pt
    >>> survey = pt.decide.information(pt.examples.factory(), "demand", 0.8)
    >>> float(survey.value), [(f.result, float(f.probability)) for f in survey.findings]
    (206.4, [('good', 0.62), ('poor', 0.38)])
    """
    chosen = configured(model, settings)
    resolved = resolve(chosen)
    names, others = _asked(resolved, uncertainty)
    if len(names) == 1 and names[0] in resolved.beliefs.priors:
        findings = tuple(_tested(chosen, resolved, names[0], test))
    elif test == 1:
        findings = tuple(_revealed(chosen, resolved, names))
    else:
        raise OptionError("An imperfect test is of one uncertainty, which is not itself a test.")
    without = roll_back(chosen, resolved.stops, resolved.parameters).value
    informed = attitude(chosen, resolved.parameters)(
        [(f.solution.value, f.probability) for f in findings], 0
    )
    gain = _gain(chosen, informed, without)
    return Information(
        ", ".join(names), gain, without, informed, Results(findings, Finding), independent=others
    )


def evpi(
    model: Model | ModelNode, uncertainty: str | Iterable[str], **settings: Unpack[Settings]
) -> Number:
    """The expected value of perfect information: of knowing one chance, or several, beforehand.

    Chance nodes with other names are taken to be independent of them, unless they are their tests.
    Under a utility this is the rise in the certainty equivalent; `information` also has the price.

    >>> import purtree as pt
    >>> pt.decide.evpi(pt.examples.factory(), "demand")
    357
    """
    chosen = configured(model, settings)
    resolved = resolve(chosen)
    stops = resolved.stops
    names, _ = _asked(resolved, uncertainty)
    places = {(stop.parent, stop.branch): index for index, stop in enumerate(stops)}

    def knowing(known: Known) -> Number:
        def below(index: int) -> Sequence[int]:
            result = known.get(stops[index].name) if stops[index].kind == "chance" else None
            return stops[index].children if result is None else [places[index, result]]

        if resolved.beliefs.linked.isdisjoint(known):  # No other probability changes.
            return worth_of(chosen, stops, resolved.parameters, below)
        return roll_back(chosen, resolve(chosen, known=known).stops, resolved.parameters).value

    gamble = [(knowing(known), chance) for known, chance in _worlds(resolved, names)]
    return _gain(chosen, attitude(chosen, resolved.parameters)(gamble, 0), knowing({}))
