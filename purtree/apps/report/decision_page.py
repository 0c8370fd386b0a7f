"""What the report of a decision holds."""

from collections.abc import Iterator
from contextlib import suppress

from purtree.apps.decisions.breakpoints import Breakpoint, breakpoints
from purtree.apps.decisions.frontier import frontier
from purtree.apps.decisions.information import information
from purtree.apps.decisions.sensitivity import sensitivity, tornado, usual_values
from purtree.apps.decisions.simulate import simulate
from purtree.apps.decisions.strategies import strategies
from purtree.apps.report.charts.chart import chart_blocks
from purtree.base.blocks import Block, Picture
from purtree.base.choices import Lang
from purtree.base.display import Results
from purtree.base.errors import ModelError, OptionError
from purtree.base.words import words
from purtree.core.expected import text as decisions
from purtree.core.expected.resolve import lacks_probabilities
from purtree.core.expected.solve import Solution, Strategy
from purtree.core.expected.text import bayes_blocks, payoff_blocks
from purtree.formats.pictures.svg import to_svg

_LISTED = 20  # Strategies.
_VARIED = 3  # The parameters with the widest swing get a chart and their breakpoints.
_ANALYSED = 2_000  # A model with more nodes gets no analysis that solves it many times.


def decision_page(solution: Solution, lang: Lang) -> Iterator[Block]:
    say = words(lang)
    model = solution.model
    yield f"{decisions.worth_name(solution, say)}{say['colon']}{decisions.money(solution.value)}"
    yield from (*decisions.discount_note(solution, say), Picture(to_svg(solution, lang=lang)))
    yield from decisions.policy_blocks(solution, say)
    yield from (*payoff_blocks(solution, say), *bayes_blocks(solution, say))
    ranked: Results[Strategy] = Results([solution.strategy], Strategy)
    with suppress(ModelError):  # There are too many to list.
        ranked = strategies(model)
    yield from ranked[:_LISTED].blocks(say)
    if len(ranked) > _LISTED:
        yield say["cut short"].format(n=len(ranked) - _LISTED)
    has_probabilities = not lacks_probabilities(model)
    if has_probabilities:
        yield from chart_blocks(ranked, lang)
    if len(solution.nodes) > _ANALYSED:
        return
    with suppress(ModelError, OptionError):  # There are no two payoffs, or too many strategies.
        table = frontier(model)
        yield from (*table.blocks(say), *chart_blocks(table, lang))
    if model.uncertain and has_probabilities:
        found = simulate(model, criterion="expected")
        yield from (
            *found.blocks(say),
            *(chart_blocks(found, lang) if found.best else ()),
        )
    swings = tornado(model)
    if swings:
        yield from swings.blocks(say)
        yield from chart_blocks(swings, lang)
    changes: list[Breakpoint] = []
    charts = []
    for name in (swing.parameter for swing in swings[:_VARIED]):
        with suppress(ModelError, OptionError):  # Years, say, cannot take every value.
            changes += breakpoints(model, name)
            charts += chart_blocks(sensitivity(model, {name: usual_values(model, name, 40)}), lang)
    yield from (
        (*Results(changes, Breakpoint).blocks(say), *dict.fromkeys(charts)) if charts else ()
    )
    names = dict.fromkeys(node.name for node in solution.nodes if node.kind == "chance")
    if not has_probabilities:
        return
    for number, name in enumerate(list(names)[:_LISTED]):
        yield from information(model, name).blocks(say)[bool(number) :]
