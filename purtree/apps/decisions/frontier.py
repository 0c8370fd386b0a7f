"""Cost against effect: which strategies are worth their price, and at what price a unit."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import pairwise
from operator import attrgetter
from typing import Any, Literal, TypeAlias, Unpack

from attrs import evolve, field, frozen

from purtree.apps.decisions.strategies import strategies
from purtree.base.blocks import Heading
from purtree.base.checks import suggest
from purtree.base.choices import TextStyle
from purtree.base.display import Listed, Row, Say
from purtree.base.errors import OptionError
from purtree.base.phrases import shown
from purtree.base.tables import Column, Table, cut_short, optional
from purtree.core.expected.arithmetic import Number, divide, tidy, tied
from purtree.core.expected.figures import parameter_values, payments_of
from purtree.core.expected.model import Model, Settings, configured, sign_of, weighted
from purtree.core.expected.solve import Choice
from purtree.core.expected.text import decimals_for, money, plan, rounded

_Point: TypeAlias = tuple[Number, Number]  # A cost and an effect.


@frozen
class Alternative(Row):
    """A strategy with its expected cost and effect.

    `icer` is what a unit of effect costs beyond the last cheaper strategy that is not dominated.
    It is dominated "strictly" by one that costs no more and does no less, and "extendedly" by a
    mixture of two. The ICER is `added_cost` over `added_effect`.
    """

    choices: tuple[Choice, ...]
    cost: Number
    effect: Number
    icer: Number | None
    dominated: Literal["strictly", "extendedly"] | None
    added_cost: Number | None = field(default=None, kw_only=True)
    added_effect: Number | None = field(default=None, kw_only=True)

    @classmethod
    def tabulate(cls, rows: Sequence["Alternative"], say: Say) -> Table:
        return Frontier(rows).table(say)


@frozen(eq=False, repr=False)
class Frontier(Listed[Alternative]):
    """The strategies, and the names of the payoffs that are their cost and their effect."""

    cost: str = "cost"
    effect: str = "effect"

    def table(self, say: Say, style: TextStyle = "exact") -> Table:
        cost, effect = shown(self.cost), shown(self.effect)
        costs, effects = ([getattr(r, name) for r in self[:_LISTED]] for name in ("cost", "effect"))
        in_cost, in_effect = (_finely(_gaps(own) or own) for own in (costs, effects))
        how = optional(lambda way: say[f"dominated {way}"], "")
        columns = [
            Column("cost", cost, in_cost),
            Column("effect", effect, in_effect),
            Column(None, f"Δ {cost}", in_cost, get=attrgetter("added_cost")),
            Column(None, f"Δ {effect}", in_effect, get=attrgetter("added_effect")),
            Column("icer", "ICER", optional(money, "")),
            Column("dominated", say["dominated"], how, "<"),
            Column("choices", say["strategy"], plan, "<"),
            Column("added_cost", f"Δ {cost}"),
            Column("added_effect", f"Δ {effect}"),
        ]
        return Table(
            self, columns, [Heading(say["frontier"])], cut_short(self, _LISTED, say), _LISTED
        )


def cost_and_effect(model: Model, cost: str | None, effect: str | None) -> dict[str, int]:
    """The two payoffs, each with the sign that makes it a cost, or a good effect.

    Unless named, the cost is the first payoff that counts against, or else the first.
    """
    weights = payments_of(model, parameter_values(model)).weights
    if len(weights) < 2:
        raise OptionError(
            "This needs a model with two payoffs, as in payoffs: {cost: -1, qaly: 30000}."
        )
    sign = sign_of(model)
    cost = cost or min((n for n in weights if n != effect), key=lambda n: sign * weights[n] >= 0)
    effect = effect or next(name for name in weights if name != cost)
    for name in (cost, effect):
        if name not in weights:
            raise OptionError(f"The model has no payoff {name!r}. {suggest(name, weights)}")
    if cost == effect:
        raise OptionError("cost and effect must be two payoffs.")
    is_income = sign * weights[cost] > 0 and weights[effect] != 0
    return {cost: -1 if is_income else 1, effect: -1 if sign * weights[effect] < 0 else 1}


def _icer(cheaper: _Point, dearer: _Point) -> Number:
    return divide(dearer[0] - cheaper[0], dearer[1] - cheaper[1])


def _useful(cheapest_first: Iterable[_Point]) -> list[_Point]:
    """The points that do more than all before them."""
    useful: list[_Point] = []
    for point in cheapest_first:
        if not useful or point[1] > useful[-1][1]:
            useful.append(point)
    return useful


def _hull(useful: Iterable[_Point]) -> list[_Point]:
    """The points that no mixture of two others beats. Their ICERs never fall."""
    hull: list[_Point] = []
    for point in useful:
        while len(hull) > 1 and _icer(hull[-2], hull[-1]) > _icer(hull[-1], point):
            hull.pop()
        hull.append(point)
    return hull


def frontier(
    model: Model, cost: str | None = None, effect: str | None = None, **settings: Unpack[Settings]
) -> Frontier:
    """The cost-effectiveness table: every strategy, cheapest first, with its ICER or dominance.

    >>> from purtree.decide import Branch, Decision, Model, frontier
    >>> options = [Branch("none"), Branch("pill", amount={"cost": 900, "qaly": 0.3})]
    >>> model = Model(Decision("care", options), payoffs={"cost": -1, "qaly": 5000})
    >>> [row.icer for row in frontier(model)]
    [None, 3000]
    """
    chosen = configured(model, settings)
    signs = cost_and_effect(chosen, cost, effect)
    across, up = (f"−{name}" if sign < 0 else name for name, sign in signs.items())
    costs, effects = (
        {s.choices: s.expected_value for s in strategies(weighted(chosen, {name: sign}))}
        for name, sign in signs.items()
    )
    points = {choices: (costs[choices], effects[choices]) for choices in costs}
    ordered = sorted(points, key=lambda choices: (points[choices][0], -points[choices][1]))
    useful = _useful(points[choices] for choices in ordered)
    hull = _hull(useful)
    cheaper = {dearer: before for before, dearer in pairwise(hull)}
    standing: dict[_Point, Any] = dict.fromkeys(useful, "extendedly") | dict.fromkeys(hull)

    def alternative(choices: tuple[Choice, ...]) -> Alternative:
        point = points[choices]
        row = Alternative(choices, *point, None, standing.get(point, "strictly"))
        if (before := cheaper.get(point)) is None:
            return row
        return evolve(
            row,
            icer=_icer(before, point),
            added_cost=tidy(row.cost - before[0]),
            added_effect=tidy(row.effect - before[1]),
        )

    return Frontier(map(alternative, ordered), across, up)


_LISTED = 200  # Strategies on a frontier.
_DIGITS = 6  # Of a step in cost or effect, so that the ICER follows from what is printed.


def _finely(steps: Iterable[Number]) -> Callable[[Any], str]:
    """Writing with enough decimals to show the smallest of some steps."""
    decimals = max([2, *(decimals_for(step, _DIGITS) for step in steps)])
    return optional(partial(rounded, decimals=decimals), "")


def _gaps(numbers: Iterable[Number]) -> list[Number]:
    return [high - low for low, high in pairwise(sorted(numbers)) if not tied(low, high)]
