"""The tables of a decision model's analyses."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import pairwise
from operator import attrgetter, itemgetter
from typing import Any

from attrs import evolve

from purtree.apps.decisions.breakpoints import Breakpoint
from purtree.apps.decisions.frontier import Alternative
from purtree.apps.decisions.information import Finding, Information
from purtree.apps.decisions.sensitivity import Case, Swing
from purtree.apps.decisions.simulate import Simulation
from purtree.base.blocks import Block, Grid, Heading
from purtree.base.phrases import percent, shown
from purtree.base.tables import Column, Table, cut_short, optional, other_fields
from purtree.core.expected.arithmetic import Number, tied
from purtree.core.expected.solve import Strategy
from purtree.core.expected.text import decimals_for, exactly, money, plan, probability, rounded

_LISTED = 200  # Strategies on a frontier.
_DIGITS = 6  # Of a step in cost or effect, so that the ICER follows from what is printed.
_NAMED = 12  # Chances of which a test says nothing.


def _chances(write: Callable[[Any], str]) -> Callable[[Iterable[tuple[object, Number]]], str]:
    return lambda pairs: ", ".join(f"{write(name)} ({probability(p)})" for name, p in pairs)


def strategy_table(found: Sequence[Strategy], say: Mapping[str, str]) -> Table:
    differs = any(s.value != s.expected_value for s in found)  # Else one column says both.
    columns = [
        Column("value", say["worth"], money).shown_if(differs),
        Column("expected_value", say["value"], money),
        Column("chance_of_loss", say["loss"], lambda chance: percent(float(chance))),
        Column("choices", say["strategy"], plan, "<"),
        Column("profile", say["profile"], _chances(money), "<"),
    ]
    return Table(found, columns, [Heading(say["strategies"])])


def case_table(cases: Sequence[Case], say: Mapping[str, str]) -> Table:
    valid = next((case for case in cases if not case.fault), cases[0])

    def spread(field: str) -> list[Column]:
        """A column for each name in a field of named numbers."""

        def number(name: str, case: Case) -> Number | None:
            pairs: dict[str, Number] = dict(getattr(case, field))
            return pairs.get(name)

        names = [name for name, _ in getattr(valid, field)]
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
    return Table(cases, columns, [Heading(say["sensitivity"])])


def swing_table(swings: Sequence[Swing], say: Mapping[str, str]) -> Table:
    columns = [
        Column("parameter", say["parameter"], str, "<"),
        Column("low", say["low"], money, get=lambda swing: swing.low.parameters[0][1]),
        Column("high", say["high"], money, get=lambda swing: swing.high.parameters[0][1]),
        Column("low_value", say["at low"], money, get=attrgetter("low.value")),
        Column("high_value", say["at high"], money, get=attrgetter("high.value")),
        Column("size", say["swing"], money),
    ]
    columns += other_fields(Swing, columns, say)
    if not (swings and swings[0].lead):
        return Table(swings, [c for c in columns if c.field != "lead"], [Heading(say["tornado"])])
    lead = f"{lead_name(swings[0], say)}{say['colon']}{money(swings[0].base)}"
    return Table(swings, columns, [Heading(say["tornado"]), lead, say["values are leads"]])


def lead_name(swing: Swing, say: Mapping[str, str]) -> str:
    one, other = map(shown, swing.lead)
    return say["lead of"].format(one=one, other=other)


def breakpoint_table(changes: Sequence[Breakpoint], say: Mapping[str, str]) -> Table:
    columns = [
        Column("parameter", say["parameter"], str, "<"),
        Column("at", say["at"], exactly),
        Column("below", say["below"], plan, "<"),
        Column("above", say["above"], plan, "<"),
    ]
    after = [] if changes else [say["no change"]]
    return Table(changes, columns, [Heading(say["breakpoints"])], after)


def finding_table(findings: Sequence[Finding], say: Mapping[str, str]) -> Table:
    columns = [
        Column("result", say["finding"], shown, "<"),
        Column("probability", say["probability"], probability),
        Column("value", say["worth"], money, get=attrgetter("solution.value")),
        Column("posterior", say["posterior"], _chances(shown), "<"),
        Column("choices", say["policy"], plan, "<", attrgetter("solution.strategy.choices")),
    ]
    return Table(findings, columns)


def information_table(test: Information, say: Mapping[str, str]) -> Table:
    numbers = {key: money(getattr(test, key)) for key in ("value", "informed", "without")}
    model = test.findings[0].solution.model
    by_utility = model.utility is not None or model.risk_tolerance is not None
    key = "informed utility" if by_utility else "informed"
    summary = say[key].format(name=shown(test.uncertainty), **numbers)
    if by_utility:
        fee = "no fee" if test.price is None else "fee"
        summary += say["space"] + say[fee].format(price=money(test.price or 0))
    if test.independent:
        others = say["comma"].join(map(shown, test.independent[:_NAMED]))
        if len(test.independent) > _NAMED:
            others += "…"
        summary += say["space"] + say["independent"].format(names=others)
    return evolve(finding_table(test.findings, say), before=[Heading(say["informing"]), summary])


def _finely(steps: Iterable[Number]) -> Callable[[Any], str]:
    """Writing with enough decimals to show the smallest of some steps."""
    decimals = max([2, *(decimals_for(step, _DIGITS) for step in steps)])
    return optional(partial(rounded, decimals=decimals), "")


def _gaps(numbers: Iterable[Number]) -> list[Number]:
    return [high - low for low, high in pairwise(sorted(numbers)) if not tied(low, high)]


def frontier_table(table: Sequence[Alternative], say: Mapping[str, str]) -> Table:
    cost, effect = map(shown, table[0]._axes)
    costs, effects = ([getattr(r, name) for r in table[:_LISTED]] for name in ("cost", "effect"))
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
        table, columns, [Heading(say["frontier"])], cut_short(table, _LISTED, say), _LISTED
    )


def simulation_table(found: Simulation, say: Mapping[str, str]) -> Table:
    names = ("mean", "standard_error", "low", "high", "evpi")
    summary = say["simulated"].format(
        n=f"{found.draws:,}",
        plan=plan(found.solution.strategy.choices),
        **{name: money(getattr(found, name)) for name in names},
    )
    columns = [
        Column("best", say["best in"], percent, get=itemgetter(1)),
        Column("option", say["option"], shown, "<", itemgetter(0)),
    ]
    after: list[Block] = []
    if found.acceptability:
        rows = [[money(price), *map(percent, own.values())] for price, own in found.acceptability]
        header = [say["unit price"], *map(shown, found.best)]
        after = [Heading(say["acceptability"]), Grid(header, rows, ">" * len(header))]
    return Table(list(found.best.items()), columns, [Heading(say["simulation"]), summary], after)
