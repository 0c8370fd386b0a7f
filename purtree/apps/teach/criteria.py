"""The working of each criterion on a payoff table."""

from collections.abc import Iterable, Iterator, Mapping

from purtree.apps.decisions.criteria import (
    Criteria,
    best_options,
    criterion_name,
    payoff_table_blocks,
    regret_blocks,
)
from purtree.base.blocks import Block, Grid, Heading
from purtree.base.phrases import shown
from purtree.core.expected.arithmetic import Number
from purtree.core.expected.text import money, probability, signed


def _of_all(pick: str, numbers: Iterable[Number]) -> str:
    return f"{pick}({', '.join(map(money, numbers))})"


def _weighted(weights: Iterable[Number], numbers: Iterable[Number]) -> str:
    pairs = zip(weights, numbers, strict=True)
    return " + ".join(f"{probability(weight)} × {signed(number)}" for weight, number in pairs)


def _working(found: Criteria, name: str, option: object) -> str:
    row = found.payoffs[option].values()
    is_gain = found.goal == "max"
    match name:
        case "maximin":
            return _of_all("min" if is_gain else "max", row)
        case "maximax":
            return _of_all(found.goal, row)
        case "hurwicz":
            best_first = sorted((min(row), max(row)), reverse=is_gain)
            return _weighted((found.optimism, 1 - found.optimism), best_first)
        case "laplace":
            return f"({' + '.join(map(signed, row))}) / {len(row)}"
        case "regret":
            return _of_all("max", found.regrets[option].values())
        case _:
            return _weighted(found.probabilities.values(), row)


def criteria_working(found: Criteria, say: Mapping[str, str]) -> Iterator[Block]:
    yield Heading(say["criteria"], 1)
    yield from payoff_table_blocks(found, say)
    for name, ranking in found.items():
        yield Heading(criterion_name(found, name, say))
        if name == "regret":
            yield from regret_blocks(found, say)
        yield say[f"judge by {name}"]
        rows = [
            [shown(option), f"{_working(found, name, option)} = {money(value)}"]
            for option, value in ranking.values.items()
        ]
        yield Grid([say["option"], say["working"]], rows, "<<")
        pick = _of_all("min" if name == "regret" else found.goal, ranking.values.values())
        choice = say["choose any" if ranking.best[1:] else "choose"]
        chosen = choice.format(option=best_options(found, name, say))
        yield f"{pick} = {money(ranking.values[ranking.best[0]])}{say['colon']}{chosen}"
