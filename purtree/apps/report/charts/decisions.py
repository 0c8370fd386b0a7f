"""Drawing decision analyses on Matplotlib axes."""

import math
import textwrap
from collections.abc import Mapping, Sequence
from itertools import accumulate, cycle
from typing import TYPE_CHECKING

from toolz import groupby

from purtree.apps.decisions.frontier import Alternative, Frontier
from purtree.apps.decisions.sensitivity import Case, Swing, lead_name
from purtree.apps.decisions.simulate import Simulation
from purtree.apps.report.charts.policy_map import policy_map
from purtree.base.errors import OptionError
from purtree.base.phrases import shown
from purtree.core.expected.solve import Strategy
from purtree.core.expected.text import money, plan
from purtree.formats.pictures.colours import colour_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes
_SERIES = 8  # More lines than this cannot be told apart; the best are drawn.


def _label(text: str) -> str:
    # A legend leaves out a label that starts with an underscore.
    return " " + "\n".join(textwrap.wrap(text, 44 if text.isascii() else 24, max_lines=3))


def draw_profiles(axes: "Axes", strategies: Sequence[Strategy], say: Mapping[str, str]) -> None:
    drawn = strategies[:_SERIES]
    if any(math.isnan(strategy.expected_value) for strategy in drawn):
        raise OptionError("A chart of risk profiles needs probabilities.")
    ends = [float(s.profile[end][0]) for s in drawn for end in (0, -1)]
    margin = (max(ends) - min(ends)) / 20 or 1
    for strategy, style in zip(drawn, cycle(("-", "--", ":", "-."))):
        payoffs = [min(ends) - margin, *(float(x) for x, _ in strategy.profile), max(ends) + margin]
        chances = [0, *accumulate(float(p) for _, p in strategy.profile), 1]
        axes.step(payoffs, chances, style, where="post", label=_label(plan(strategy.choices)))
    axes.set(xlabel=say["payoff"], ylabel=say["cumulative"], title=say["profile"])


def _draw_regions(axes: "Axes", cases: Sequence[Case], say: Mapping[str, str]) -> None:
    across, up, regions = policy_map(cases)
    for number, (choices, inside) in enumerate(regions.items()):
        colour = "#dddddd" if choices is None else f"{colour_of(number)}99"
        label = say["invalid"] if choices is None else plan(choices)
        axes.contourf(across, up, inside, [0.5, 1.5], colors=[colour])
        axes.fill([], [], facecolor=colour, label=_label(label))  # For the legend.


def draw_cases(axes: "Axes", cases: Sequence[Case], say: Mapping[str, str]) -> None:
    names = [name for name, _ in cases[0].parameters]

    def along(some: Sequence[Case], position: int) -> list[float]:
        return [float(case.parameters[position][1]) for case in some]

    if len(names) > 2:
        raise OptionError("A sensitivity chart shows one or two parameters.")
    if len(names) == 2:
        _draw_regions(axes, cases, say)
    elif cases[0].options:
        for n, (option, _) in enumerate(cases[0].options[:_SERIES]):
            worths = [float(case.options[n][1]) for case in cases]
            axes.plot(along(cases, 0), worths, label=_label(shown(option)))
    else:
        axes.plot(along(cases, 0), [float(case.value) for case in cases], label=say["worth"])
    axes.set(xlabel=names[0], ylabel=[*names, say["worth"]][1], title=say["sensitivity"])


def draw_tornado(axes: "Axes", swings: Sequence[Swing], say: Mapping[str, str]) -> None:
    drawn = swings[:20][::-1]
    base = float(swings[0].base)
    for side, offset in (("low", 0.19), ("high", -0.19)):
        cases = [getattr(swing, side) for swing in drawn]
        places = [n + offset for n in range(len(drawn))]
        lengths = [float(c.value) - base for c in cases]
        bars = axes.barh(places, lengths, 0.38, left=base, label=say[side])
        axes.bar_label(
            bars, [money(case.parameters[0][1]) for case in cases], padding=3, fontsize=8
        )
    axes.axvline(base, color="black", linewidth=0.8)
    axes.use_sticky_edges = False
    axes.margins(x=0.12)
    axes.set_yticks(range(len(drawn)), [_label(swing.parameter) for swing in drawn])
    if swings[0].lead:
        axes.axvline(0, color="black", linewidth=0.8, linestyle="--")
    worth = lead_name(swings[0], say) if swings[0].lead else say["worth"]
    axes.set(xlabel=worth, title=say["tornado"])


def draw_frontier(axes: "Axes", table: Sequence[Alternative], say: Mapping[str, str]) -> None:
    for status, rows in groupby(lambda row: row.dominated, table).items():
        label = (
            f"{say['dominated']}{say['colon']}{say[f'dominated {status}']}"
            if status
            else say["efficient"]
        )
        style = {None: "o-", "extendedly": "^", "strictly": "x"}[status]
        axes.plot(
            [float(r.effect) for r in rows], [float(r.cost) for r in rows], style, label=label
        )
    for row in table if len(table) <= 12 else [row for row in table if not row.dominated][:12]:
        place = float(row.effect), float(row.cost)
        axes.annotate(
            _label(plan(row.choices)), place, (4, -11), textcoords="offset points", fontsize=8
        )
    axes.margins(0.15)
    axes.ticklabel_format(useOffset=False)
    named = table if isinstance(table, Frontier) else Frontier(table)
    axes.set(xlabel=shown(named.effect), ylabel=shown(named.cost), title=say["frontier"])


def draw_simulation(axes: "Axes", found: Sequence[Simulation], say: Mapping[str, str]) -> None:
    """The acceptability curve, or without one each option's share of the draws."""
    best = found[0].best
    curve = found[0].acceptability
    for option in (
        sorted(best, key=lambda o: -max(own[o] for _, own in curve))[:_SERIES] if curve else ()
    ):
        axes.plot(
            [price for price, _ in curve],
            [own[option] for _, own in curve],
            label=_label(shown(option)),
        )
    if curve:
        axes.set(xlabel=say["unit price"], ylabel=say["best in"], title=say["acceptability"])
    else:
        axes.barh([_label(shown(option)) for option in best][::-1], list(best.values())[::-1], 0.5)
        axes.set(xlabel=say["best in"], title=say["simulation"], xlim=(0, 1))
    (axes.yaxis if curve else axes.xaxis).set_major_formatter(lambda share, _: f"{share:.0%}")
