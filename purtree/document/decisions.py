"""A solved decision model and its analyses as blocks of a document."""

import math
from collections.abc import Iterable, Mapping
from fractions import Fraction

from purtree.decide import Choice, Solution
from purtree.decide._arithmetic import Number
from purtree.decide._attitude import utility_of
from purtree.decide._parameters import setting
from purtree.decide._policy import policy_rules
from purtree.decide._utility import UtilityTable
from purtree.document.blocks import Block, Grid, Heading, indented
from purtree.document.phrases import amount, shown
from purtree.document.rules import rule_table

SIGNS = {"decision": "□", "chance": "○", "outcome": ""}


def money(number: Number) -> str:
    return (
        str(number) if isinstance(number, int) else amount(number, 4 if -100 < number < 100 else 2)
    )


def exactly(number: Number) -> str:
    rounded = isinstance(number, Fraction) and 10**4 % number.denominator
    return f"{number} ≈ {amount(number, 4)}" if rounded else amount(number, 4)


def utility_text(solution: Solution, total: Number) -> str:
    utility = utility_of(solution.model, solution.parameters, total)
    return "-" if math.isnan(utility) else amount(utility, 4)


def worth_name(solution: Solution, say: Mapping[str, str]) -> str:
    model = solution.model
    by_utility = model.utility is not None or model.risk_tolerance is not None
    return say[f"worth {'utility' if by_utility else model.criterion}"]


def discount_note(solution: Solution, say: Mapping[str, str]) -> list[Block]:
    rate = setting("discount", solution.model.discount, solution.parameters)
    return [say["discounted"].format(rate=f"{amount(100 * rate, 4)}%")] if rate else []


def standing(solution: Solution, index: int) -> str:
    """Whether the branch into a node is a "rejected" option, a "tied" one, or neither."""
    best = solution.nodes[solution.nodes[index].parent].best if index else ()
    return "" if not best or index == best[0] else "tied" if index in best else "rejected"


def solution_blocks(solution: Solution, say: Mapping[str, str], sunk: bool = False) -> list[Block]:
    nodes = solution.nodes

    rows = []
    for index, lead in indented(0, lambda index: nodes[index].children):
        node, status = nodes[index], standing(solution, index)
        parts = ["✗"] if status == "rejected" else []
        if index:
            parts.append(shown(node.branch))
        if status:
            parts.append(f"({say[status]})")
        parts += [SIGNS[node.kind], shown(node.name) if node.name else ""]
        rows.append(
            [
                money(node.total if sunk else node.branch_value),
                money(node.amount) if node.amount else "",
                "" if node.probability is None else amount(node.probability, 4),
                lead + " ".join(filter(None, parts)),
            ]
        )
    header = [say["total" if sunk else "worth"], say["amount"], say["probability"], say["branch"]]
    blocks: list[Block] = [Heading(shown(solution.model.name), 1)] if solution.model.name else []
    blocks += [f"{worth_name(solution, say)}{say['colon']}{money(solution.value)}"]
    if isinstance(solution.model.utility, UtilityTable):
        order = (index for index, _ in indented(0, lambda index: nodes[index].children))
        header = [say["utility"], *header]
        rows = [
            [utility_text(solution, nodes[i].total), *row]
            for i, row in zip(order, rows, strict=True)
        ]
    blocks.append(Grid(header, rows, ">" * (len(header) - 1) + "<"))
    if not sunk:
        blocks.append(say["legend"])
    return [*blocks, *discount_note(solution, say), *policy_blocks(solution, say)]


def policy_blocks(solution: Solution, say: Mapping[str, str]) -> list[Block]:
    return [Heading(say["policy"]), *rule_table(policy_rules(solution), say).blocks]


def plan(choices: Iterable[Choice]) -> str:
    """A strategy in a line: each option, after the results that lead to it."""
    made: set[tuple[str, ...]] = set()
    parts = []
    for choice in choices:
        path = choice.path
        results = [name for n, name in enumerate(path, 1) if path[:n] not in made]
        made.add((*path, choice.option))
        option = shown(choice.option)
        parts.append(f"{', '.join(map(shown, results))} → {option}" if results else option)
    return "; ".join(parts) or "-"
