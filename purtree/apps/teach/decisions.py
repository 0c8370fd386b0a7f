"""The working of a decision: its rollback, or each criterion on its payoff table."""

from collections.abc import Iterable, Iterator, Mapping
from typing import cast

from attrs import evolve

from purtree.apps.decisions.criteria import (
    Criteria,
    best_options,
    criterion_name,
    information_blocks,
    payoff_table_blocks,
    regret_blocks,
)
from purtree.apps.teach.notation import some
from purtree.base.blocks import Block, Formula, Grid, Heading, formula
from purtree.base.phrases import amount, shown
from purtree.base.tables import cut_short
from purtree.core.expected.arithmetic import Number
from purtree.core.expected.figures import payments_of
from purtree.core.expected.model import Amount, Branch, Outcome, has_utility
from purtree.core.expected.resolve import path_to
from purtree.core.expected.solve import Solution
from purtree.core.expected.text import (
    SIGNS,
    bayes_blocks,
    branches_of,
    discount_note,
    money,
    payoff_blocks,
    policy_blocks,
    probability,
    signed,
    utility_text,
)
from purtree.core.tree.traversal import walk


def _payment(solution: Solution, branch: Branch, paid: Number) -> str:
    """A branch's amount, worked out from the problem's figures where they make it up."""
    payments = payments_of(solution.model, solution.parameters)
    once = payments.weighted(branch.amount)
    years = payments.span(branch)
    if isinstance(branch.yearly, tuple):
        if payments.present_value(evolve(branch, then=Outcome()), 0)[0] != paid:
            return money(paid)
        terms = [money(once)] if once else []
        for year, flow in enumerate(branch.yearly, 1):
            discount = f"/{amount(1 + payments.rate, 4)}^{year}" if payments.rate else ""
            terms.append(signed(payments.weighted(flow)) + discount)
        return f"{some(terms, ' + ')} = {money(paid)}"
    yearly = payments.weighted(cast(Amount, branch.yearly))
    if not yearly or once + yearly * years != paid:
        return money(paid)
    first = f"{money(once)} + " if once else ""
    return f"{first}{signed(yearly)} × {years} = {money(paid)}"


def rollback(solution: Solution, say: Mapping[str, str], most: int) -> Iterator[Block]:
    nodes = solution.nodes
    model = solution.model

    branches = branches_of(solution)
    last_first = walk(0, lambda index: nodes[index].children[::-1])
    forks = [index for index in last_first if nodes[index].children][::-1]
    yield Heading(say["rollback"], 1)
    yield from (
        *discount_note(solution, say),
        *payoff_blocks(solution, say),
        *bayes_blocks(solution, say),
    )
    by_utility = has_utility(model)
    for index in forks[-most:]:
        node = nodes[index]
        where = " > ".join(map(shown, path_to(nodes, index))) or say["root"]
        yield Heading(f"{SIGNS[node.kind]} {shown(node.name)}{say['colon']}{where}")
        options = [nodes[child] for child in node.children]
        rows = [
            [
                shown(o.branch),
                _payment(solution, branches[child], o.amount),
                money(o.value),
                money(o.branch_value),
            ]
            for child, o in zip(node.children, options, strict=True)
        ]
        keys = ["branch", "amount", "afterwards", "worth"]
        if by_utility:
            keys += ["total", "utility"]
            rows = [
                [*row, money(o.total), utility_text(solution, o.total)]
                for row, o in zip(rows, options, strict=True)
            ]
        yield Grid([say[key] for key in keys], rows, "<" + ">" * (len(keys) - 1))
        if by_utility and node.kind == "chance":
            parts = (
                f"{probability(o.probability or 0)} × {row[-1]}"
                for o, row in zip(options, rows, strict=True)
            )
            yield formula(
                f"EU = {' + '.join(parts)} = {utility_text(solution, node.total)}".replace(
                    "× -", "× −"
                )
            )
        worths = [option.branch_value for option in options]
        if node.kind == "decision":
            working = _of_all(model.goal, worths)
        elif model.criterion != "expected":
            least = (model.criterion == "maximin") == (model.goal == "max")
            possible = (option.branch_value for option in options if option.probability != 0)
            working = _of_all("min" if least else "max", possible)
        else:
            terms = _weighted((option.probability or 0 for option in options), worths)
            working = f"CE({terms})" if by_utility else terms
        text = f"{working} = {money(node.value)}"
        yield Formula(text, ("\\" if text.startswith("m") else "") + text.replace("×", r"\times"))
        if node.best:
            names = [shown(nodes[child].branch) for child in node.best]
            tie = [say["tie"].format(names=say["comma"].join(names))] if len(names) > 1 else []
            yield say["space"].join([*tie, say["choose"].format(option=names[0])])
    yield from cut_short(forks, most, say)
    yield from policy_blocks(solution, say)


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
    yield from information_blocks(found, say)
