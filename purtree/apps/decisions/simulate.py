"""Rolling a model back for many draws of its uncertain parameters at once."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from operator import itemgetter
from typing import Any, TypeAlias, Unpack

import numpy as np
from attrs import field, frozen

from purtree.apps.decisions.frontier import cost_and_effect
from purtree.base import checks
from purtree.base.blocks import Block, Grid, Heading
from purtree.base.choices import TextStyle
from purtree.base.display import Say, Tabled
from purtree.base.errors import ModelError, OptionError
from purtree.base.frozen import FrozenDict, frozen_dict, read_only
from purtree.base.phrases import percent, shown
from purtree.base.remedies import remedy
from purtree.base.tables import Column, Table
from purtree.base.values import Floats, Ints
from purtree.core.expected.arithmetic import Draws, Number, are_draws, normal
from purtree.core.expected.distributions import sampler
from purtree.core.expected.figures import payments_of
from purtree.core.expected.model import Model, Settings, configured, weighted
from purtree.core.expected.resolve import Resolved, Stop, resolve
from purtree.core.expected.solve import Solution, roll_back, worth_of
from purtree.core.expected.text import money, plan
from purtree.core.tree.costs import first_least

MAX_DRAWS = 10_000_000
MAX_WORK = 1_000_000_000  # Draws times nodes.
_BATCH = 11_000_000  # The same, in memory at one time.
_CURVE_DRAWS = 10_000
_PRICES = 21  # On the acceptability curve, from 0 to twice the model's own.
_Curve: TypeAlias = tuple[tuple[float, Mapping[str, float]], ...]


@frozen
class Simulation(Tabled):
    """What many draws show. `solution` is the policy that does best on average over them.

    `mean` is that policy's value, from `low` to `high` in 95% of the draws. `evpi` is what knowing
    the parameters would add. `best` has each first option's share of the draws in which it is
    best, and with two payoffs `acceptability` has those shares at each price for a unit of effect.
    """

    draws: int
    mean: float
    standard_error: float
    low: float
    high: float
    evpi: float
    best: Mapping[str, float] = field(converter=frozen_dict)
    acceptability: _Curve
    solution: Solution = field(repr=False)
    _run: "_Experiment" = field(kw_only=True, repr=False)

    @cached_property
    def values(self) -> Mapping[str, Floats]:
        """Each first option's value in each draw, with later decisions made to suit the draw."""
        run = self._run
        if not self.best:
            return FrozenDict()
        tables = [
            _option_values(run.model, run.resolved(run.model, batch).stops, _size(batch))
            for batch in run.batches(run.draws)
        ]
        return FrozenDict(zip(self.best, read_only(np.hstack(tables)), strict=True))

    def table(self, say: Say, style: TextStyle = "exact") -> Table:
        names = ("mean", "standard_error", "low", "high", "evpi")
        summary = say["simulated"].format(
            n=f"{self.draws:,}",
            plan=plan(self.solution.strategy.choices),
            **{name: money(getattr(self, name)) for name in names},
        )
        columns = [
            Column("best", say["best in"], percent, get=itemgetter(1)),
            Column("option", say["option"], shown, "<", itemgetter(0)),
        ]
        after: list[Block] = []
        if self.acceptability:
            rows = [
                [money(price), *map(percent, own.values())] for price, own in self.acceptability
            ]
            header = [say["unit price"], *map(shown, self.best)]
            after = [Heading(say["acceptability"]), Grid(header, rows, ">" * len(header))]
        return Table(list(self.best.items()), columns, [Heading(say["simulation"]), summary], after)


@frozen
class _Experiment:
    model: Model
    base: Resolved = field(eq=False)  # It follows from the model.
    draws: int
    seed: int

    def batches(self, most: int) -> Iterator[dict[str, Floats]]:
        """The same draws each time. Each uncertain name has a stream of its own."""
        streams = {
            name: (
                sampler(self.model, name, self.base),
                np.random.default_rng([self.seed, *name.encode()]),
            )
            for name, _ in self.model.uncertain
        }
        size = max(_BATCH // max(len(self.base.stops), 60), 100)
        count = min(self.draws, most)
        for start in range(0, count, size):
            yield {
                n: draw(stream, min(size, count - start)) for n, (draw, stream) in streams.items()
            }

    def _resolved(self, model: Model, batch: Mapping[str, Floats]) -> Resolved:
        columns: dict[str, Any] = {name: own.T.copy().view(Draws) for name, own in batch.items()}
        priors = {
            name: dict(zip(self.base.beliefs.priors[name], own, strict=True))
            for name, own in columns.items()
            if own.ndim == 2
        }
        drawn = {normal(name): own for name, own in columns.items() if name not in priors}
        return resolve(model, priors=priors, drawn=drawn)

    def resolved(self, model: Model, batch: Mapping[str, Floats]) -> Resolved:
        """A fault is laid to the first distribution that causes one alone."""
        try:
            return self._resolved(model, batch)
        except ModelError as together:
            for name in batch:
                try:
                    self._resolved(model, {name: batch[name]})
                except ModelError as alone:
                    place = f"{model._at('uncertain', name)}A draw of {name!r} is out of range"
                    raise ModelError(
                        f"{place}. {alone} Use a distribution that stays within it."
                    ) from None
            raise ModelError(f"Some draws are out of range together. {together}") from None


def _size(batch: Mapping[str, Floats]) -> int:
    return len(next(iter(batch.values())))


def _each(value: Number, size: int) -> Floats:
    return np.asarray(value) if are_draws(value) else np.full(size, float(value))


def _option_values(model: Model, stops: Sequence[Stop], size: int) -> Floats:
    """A row for each first option, or a single row if no decision comes first."""
    starts = stops[0].children if stops[0].kind == "decision" else range(1)
    return np.array([_each(worth_of(model, stops, {}, start=start), size) for start in starts])


def _rolled(model: Model, stops: Sequence[Stop], size: int) -> tuple[Floats, Ints]:
    """Each draw's value, and the number of draws in which each first option is best."""
    table = _option_values(model, stops, size)
    firsts = first_least((table if model.goal == "min" else -table).T)
    return table[firsts, np.arange(size)], np.bincount(firsts, minlength=len(table))


def _path_sums(stops: Sequence[Stop], size: int) -> Floats:
    """For each node, the summed chance of reaching it, and that times its branch's amount."""
    reach: list[Number] = []
    for stop in stops:
        above = reach[stop.parent] if reach else 1
        reach.append(above if stop.probability is None else above * stop.probability)
    pairs = zip(reach, stops, strict=True)
    return np.array([[_each(x, size).sum() for x in (r, r * stop.amount)] for r, stop in pairs])


def _averaged(base: Sequence[Stop], sums: Floats) -> list[Stop]:
    """The nodes as one sees them who knows only the distributions, and learns from each result."""
    stops: list[Stop] = []
    for stop, (reach, paid) in zip(base, sums.tolist(), strict=True):
        above = sums.item(stop.parent, 0)
        share = reach / above if stop.probability is not None and above else stop.probability
        amount = paid / reach if reach else float(stop.amount)
        sunk = amount + (stops[stop.parent].sunk if stops else 0)
        stops.append(stop._replace(probability=share, amount=amount, sunk=sunk))
    return stops


def _shares(stops: Sequence[Stop], wins: Ints) -> Mapping[str, float]:
    options = stops[0].children if stops[0].kind == "decision" else ()
    pairs = zip(options, wins, strict=False)
    return FrozenDict({stops[i].branch: float(n / wins.sum()) for i, n in pairs})


def _acceptability(run: _Experiment, prices: Iterable[float] | None) -> _Curve:
    model = run.model
    stops = run.base.stops
    if len(model.payoffs) != 2 or stops[0].kind != "decision":
        if prices is not None:
            raise OptionError(
                "prices needs a model that has two payoffs and starts with a decision."
            )
        return ()
    cost, effect = signs = cost_and_effect(model, None, None)
    weights = payments_of(model, run.base.parameters).weights
    usual = abs(float(weights[effect] / weights[cost])) if weights[cost] and weights[effect] else 1
    given = np.linspace(0, 2 * usual, _PRICES).tolist() if prices is None else prices
    listed = [checks.number("A price", price) for price in given]
    wins = np.zeros((len(listed), len(stops[0].children)), dtype=np.int64)
    plain = weighted(model, {})
    for batch in run.batches(_CURVE_DRAWS):
        costs, effects = (
            run.resolved(weighted(model, {n: signs[n]}), batch).stops for n in (cost, effect)
        )
        for row, price in zip(wins, listed, strict=True):
            net = [
                c._replace(amount=price * e.amount - c.amount)
                for c, e in zip(costs, effects, strict=True)
            ]
            row += _rolled(plain, net, _size(batch))[1]
    return tuple((price, _shares(stops, row)) for price, row in zip(listed, wins, strict=True))


def simulate(
    model: Model,
    draws: int = 10_000,
    seed: int = 0,
    *,
    prices: Iterable[float] | None = None,
    **settings: Unpack[Settings],
) -> Simulation:
    """The model under seeded draws of its uncertain parameters, by expected value.

    `prices` are those of a unit of effect, for the acceptability curve of two payoffs.

    >>> import purtree as pt
    >>> demand = {"p_good": "beta(7, 3)"}
    >>> found = pt.decide.simulate(pt.examples.factory(), 100_000, uncertain=demand)
    >>> round(found.best["build the large plant"], 2), round(found.evpi)
    (0.48, 83)
    """
    chosen = configured(model, settings)
    if not chosen.uncertain:
        raise OptionError('simulate needs a distribution, as in uncertain: {p: "beta(7, 3)"}.')
    if (chosen.criterion, chosen.risk_tolerance, chosen.utility) != ("expected", None, None):
        raise OptionError(
            "simulate works by expected value, and this model has a utility or another criterion. "
            f"To set that aside, give {remedy('criterion', 'expected')}."
        )
    run = _Experiment(
        chosen, resolve(chosen), checks.integer("draws", draws, 2), checks.integer("seed", seed)
    )
    if run.draws > min(MAX_DRAWS, MAX_WORK // len(run.base.stops)):
        raise OptionError(f"The limit is {MAX_DRAWS:,} draws, and {MAX_WORK:,} draws times nodes.")
    informed = []
    wins = []
    sums = []
    for batch in run.batches(run.draws):
        stops = run.resolved(chosen, batch).stops
        values, won = _rolled(chosen, stops, _size(batch))
        informed.append(values)
        wins.append(won)
        sums.append(_path_sums(stops, _size(batch)))
    solution = roll_back(
        chosen, _averaged(run.base.stops, np.sum(sums, axis=0)), run.base.parameters
    )

    values = np.concatenate(
        [
            _each(
                worth_of(chosen, run.resolved(chosen, batch).stops, {}, solution._taken),
                _size(batch),
            )
            for batch in run.batches(run.draws)
        ]
    )
    low, high = np.quantile(values, [0.025, 0.975]).tolist()
    return Simulation(
        run.draws,
        float(values.mean()),
        float(values.std(ddof=1) / math.sqrt(run.draws)),
        low,
        high,
        float(np.abs(np.concatenate(informed) - values).mean()),
        _shares(run.base.stops, np.sum(wins, axis=0)),
        _acceptability(run, prices),
        solution,
        run=run,
    )
