"""How the value and the best policy depend on the parameters."""

import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import islice, product
from operator import attrgetter
from typing import Unpack

from attrs import evolve, field, frozen
from toolz import dissoc

from purtree.apps.decisions.strategies import MAX_STEPS
from purtree.base import checks
from purtree.base.blocks import Heading
from purtree.base.display import Results, Row, Say, shown_fields
from purtree.base.errors import ModelError, OptionError
from purtree.base.phrases import shown
from purtree.base.tables import Column, Table, optional, other_fields
from purtree.core.expected.arithmetic import Expression, Number, bisected, names_in, normal, tidy
from purtree.core.expected.figures import parameter_values
from purtree.core.expected.model import Model, ModelNode, Settings, configured, sign_of
from purtree.core.expected.resolve import resolve
from purtree.core.expected.solve import Choice, Solution, solve
from purtree.core.expected.text import money, plan

MAX_CASES = 100_000


@frozen
class Case(Row):
    """The result at some parameter values. `options` holds the worth of the first branches.

    In a grid, values that do not go together have a `fault`, and NaN for their `value`.
    """

    parameters: tuple[tuple[str, Number], ...]
    value: Number
    choices: tuple[Choice, ...]
    options: tuple[tuple[str, Number], ...]
    fault: str | None = field(default=None, kw_only=True)

    @classmethod
    def tabulate(cls, rows: Sequence["Case"], say: Say) -> Table:
        valid = min(rows, key=lambda case: bool(case.fault), default=None)

        def spread(field: str) -> list[Column]:
            """A column for each name in a field of named numbers."""

            def number(name: str, case: Case) -> Number | None:
                pairs: dict[str, Number] = dict(getattr(case, field))
                return pairs.get(name)

            names = [name for name, _ in getattr(valid, field, ())]
            return [Column(n, shown(n), optional(money), get=partial(number, n)) for n in names]

        def policy(case: Case) -> str:
            return say["invalid"] if case.fault else plan(case.choices)

        columns = [
            *spread("parameters"),
            *spread("options"),
            Column("value", say["worth"], optional(money)),
            Column("choices", say["policy"], str, "<", policy),
        ]
        columns += other_fields(Case, columns, say)
        return Table(rows, columns, [Heading(say["sensitivity"])])

    def as_json(self) -> object:
        found = shown_fields(self) | {
            "parameters": dict(self.parameters),
            "options": dict(self.options),
        }
        return found if self.fault else dissoc(found, "fault")


def _require_room(model: Model, cases: int) -> None:
    nodes = len(resolve(model).stops)
    if cases * nodes > MAX_STEPS:
        raise OptionError(
            f"{cases:,} cases of {nodes:,} nodes pass the limit of {MAX_STEPS:,} cases times "
            "nodes. Ask for fewer."
        )


def solved_at(model: Model, values: Mapping[str, Expression]) -> Solution:
    try:
        return solve(model, parameters=values)
    except ModelError as cause:
        shown = ", ".join(
            f"{k} = {v if isinstance(v, str) else f'{float(v):g}'}" for k, v in values.items()
        )
        raise ModelError(f"With {shown}: {cause}") from None


def _case(model: Model, values: Mapping[str, Expression]) -> Case:
    solution = solved_at(model, values)
    root = solution.nodes[0]
    options = [solution.nodes[child] for child in root.children if root.kind == "decision"]
    return Case(
        tuple((name, solution.parameters[normal(name)]) for name in values),
        solution.value,
        solution.strategy.choices,
        tuple((option.branch, option.total) for option in options),
    )


def _cell(model: Model, values: Mapping[str, Expression]) -> Case:
    try:
        return _case(model, values)
    except ModelError as cause:
        given = parameter_values(configured(model, {"parameters": values}))
        pairs = tuple((name, given[normal(name)]) for name in values)
        return Case(pairs, math.nan, (), (), fault=str(cause))


def usual_values(model: Model, parameter: str, steps: int = 10) -> list[Number]:
    low, high = (Fraction(end) for end in default_range(model, parameter))
    return [tidy(low + (high - low) * Fraction(step, steps)) for step in range(steps + 1)]


def sensitivity(
    model: Model | ModelNode,
    values: Mapping[str, Iterable[Expression]] | Iterable[str],
    **settings: Unpack[Settings],
) -> Results[Case]:
    """The result for every combination of these values: one-way for one parameter, two-way for two.

    Given only names, each takes 11 values over its usual range.

    >>> import purtree as pt
    >>> cases = pt.decide.sensitivity(pt.examples.factory(), {"p_good": [0, 0.5, 1]})
    >>> [case.value for case in cases]
    [320, 605, 1400]
    """
    chosen = configured(model, settings)
    if not isinstance(values, Mapping):
        values = {name: usual_values(chosen, name) for name in checks.names(values)}
    if not all(isinstance(v, Iterable) and not isinstance(v, str) for v in values.values()):
        raise OptionError("values must map each parameter to a list of its values.")
    lists = [list(islice(items, MAX_CASES + 1)) for items in values.values()]
    if not lists or not 0 < math.prod(map(len, lists)) <= MAX_CASES:
        raise OptionError(f"values must make from 1 to {MAX_CASES:,} cases.")
    _require_room(chosen, math.prod(map(len, lists)))
    judge = _cell if len(lists) > 1 else _case
    cases: Results[Case] = Results(
        (judge(chosen, dict(zip(values, picked, strict=True))) for picked in product(*lists)), Case
    )
    if all(case.fault for case in cases):
        raise ModelError(str(cases[0].fault))
    return cases


@frozen
class Swing(Row):
    """The results at the two ends of a parameter's range, the others being as in the model.

    If `lead` names two options, each value is by how much the first is better than the second.
    """

    parameter: str
    low: Case
    high: Case
    base: Number
    lead: tuple[str, ...] = field(default=(), kw_only=True)

    @property
    def size(self) -> Number:
        return tidy(abs(self.high.value - self.low.value))

    @classmethod
    def tabulate(cls, rows: Sequence["Swing"], say: Say) -> Table:
        columns = [
            Column("parameter", say["parameter"], str, "<"),
            Column("low", say["low"], money, get=lambda swing: swing.low.parameters[0][1]),
            Column("high", say["high"], money, get=lambda swing: swing.high.parameters[0][1]),
            Column("low_value", say["at low"], money, get=attrgetter("low.value")),
            Column("high_value", say["at high"], money, get=attrgetter("high.value")),
            Column("size", say["swing"], money),
        ]
        columns += other_fields(Swing, columns, say)
        if not (rows and rows[0].lead):
            return Table(rows, [c for c in columns if c.field != "lead"], [Heading(say["tornado"])])
        lead = f"{lead_name(rows[0], say)}{say['colon']}{money(rows[0].base)}"
        return Table(rows, columns, [Heading(say["tornado"]), lead, say["values are leads"]])

    def as_json(self) -> object:
        found = shown_fields(self, "size")
        return found if self.lead else dissoc(found, "lead")


def _nearby(model: Model, name: str, value: Number, sign: int) -> Case:
    """The result 20% away, or as near to that as the model allows: years are whole, for one."""
    step = sign * max(value, -value) * Fraction(1, 5)
    for moved in (value + step, round(value + step), value + step / 2, value + step / 4):
        try:
            return _case(model, {name: moved})
        except ModelError:
            continue
    return _case(model, {name: value})


def _rivals(base: Case, lead: Iterable[str] | bool, sign: int) -> tuple[str, ...]:
    worths = dict(base.options)
    if len(worths) < 2:
        raise OptionError("lead needs a model that starts with a choice among options.")
    ranked = sorted(worths, key=lambda option: -sign * worths[option])
    names = tuple(ranked[:2] if isinstance(lead, bool) else checks.names(lead))
    for name in names:
        if name not in worths:
            raise OptionError(f"There is no first option {name!r}. {checks.suggest(name, worths)}")
    if len(names) != 2 or names[0] == names[1]:
        raise OptionError(f"lead takes two of {checks.listing(worths)}.")
    return names


def _as_leads(model: Model, swings: Iterable[Swing], lead: Iterable[str] | bool) -> list[Swing]:
    sign = sign_of(model)
    base = _case(model, {})
    one, other = rivals = _rivals(base, lead, sign)

    def ahead(case: Case) -> Case:
        worths = dict(case.options)
        return evolve(case, value=tidy(sign * (worths[one] - worths[other])))

    usual = ahead(base).value
    return [Swing(s.parameter, ahead(s.low), ahead(s.high), usual, lead=rivals) for s in swings]


def tornado(
    model: Model | ModelNode,
    ranges: Mapping[str, tuple[Expression, Expression]] | None = None,
    *,
    lead: Iterable[str] | bool = False,
    **settings: Unpack[Settings],
) -> Results[Swing]:
    """How far each parameter alone moves the value, widest first.

    Without `ranges`, every parameter that is a plain number moves by 20% either way. The value
    ignores a losing option. `lead` follows by how much one first option beats another instead: name
    the two, or give True for the best and the next best.

    >>> import purtree as pt
    >>> [swing] = pt.decide.tornado(pt.examples.factory(), {"p_good": (0.5, 0.9)})
    >>> swing.low.value, swing.high.value
    (605, 1160)
    """
    chosen = configured(model, settings)
    base = solve(chosen)
    _require_room(chosen, 2 * len(ranges or chosen.parameters))
    swings = []
    if ranges is None:
        for name in (name for name, value in chosen.parameters if not names_in(value)):
            low, high = (
                _nearby(chosen, name, base.parameters[normal(name)], sign) for sign in (-1, 1)
            )
            swings.append(Swing(name, low, high, base.value))
    for name, ends in (ranges or {}).items():
        cases = sensitivity(chosen, {name: ends})
        if len(cases) != 2:
            raise OptionError(f"The range of {name!r} must be a low and a high value.")
        swings.append(Swing(name, cases[0], cases[1], base.value))
    if lead:
        swings = _as_leads(chosen, swings, lead)
    return Results(sorted(swings, key=lambda swing: swing.size, reverse=True), Swing)


def _farthest(model: Model, parameter: str, value: Number, end: Number) -> Number:
    """How far a parameter can move toward an end before the model is no longer valid."""

    def is_valid(x: Number) -> bool:
        with suppress(ModelError):
            return bool(resolve(configured(model, {"parameters": {parameter: x}})))
        return False

    if is_valid(end):
        return end
    near, _ = bisected(is_valid, Fraction(value), Fraction(end), 45)
    simple = near.limit_denominator(10**6)
    return tidy(simple if is_valid(simple) else near)


def default_range(model: Model, parameter: str) -> tuple[Number, Number]:
    """0 to 1 for a value within those, else 0 to twice the value; as far as the model allows."""
    configured(model, {"parameters": {parameter: 0}})
    value = parameter_values(model)[normal(parameter)]
    ends = (0, 1) if 0 <= value <= 1 else (min(0, 2 * value), max(0, 2 * value))
    low, high = (_farthest(model, parameter, value, end) for end in ends)
    return (low, high) if low < high else ends


def lead_name(swing: Swing, say: Mapping[str, str]) -> str:
    one, other = map(shown, swing.lead)
    return say["lead of"].format(one=one, other=other)
