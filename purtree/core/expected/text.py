"""A solved decision model and its analyses as blocks of a document."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any, cast

from purtree.base.blocks import Block, Grid, Heading
from purtree.base.phrases import amount, percent, shown
from purtree.base.tables import Column, Table, cut_short
from purtree.core.expected.arithmetic import Number, tied
from purtree.core.expected.attitude import utility_of
from purtree.core.expected.beliefs import posterior
from purtree.core.expected.figures import payments_of, setting
from purtree.core.expected.model import Amount, Branch, Fork, Outcome, has_utility, weighted
from purtree.core.expected.policy import policy_rules
from purtree.core.expected.resolve import lacks_probabilities, resolve
from purtree.core.expected.revisions import Revision, revisions
from purtree.core.expected.solve import Choice, Solution, Strategy, worth_of
from purtree.core.expected.utility import UtilityTable
from purtree.core.rules.text import rule_table
from purtree.core.tree.traversal import indented

SIGNS = {"decision": "□", "chance": "○", "outcome": ""}
_SHORT = 9  # The characters of a fraction that is worth showing.
_TINY = 1e-9
_YEARS = 5  # The yearly amounts that a picture lists.


def decimals_for(size: Number, digits: int) -> int:
    """The decimals that show so many significant digits of a number."""
    if not size or not math.isfinite(size):
        return 0
    return digits - 1 - math.floor(math.log10(math.fabs(size)))


def probability(number: Number) -> str:
    """To four decimals, or four significant digits if that is more."""
    return "-" if math.isnan(number) else rounded(number, max(4, decimals_for(number, 4)))


def rounded(number: Number, decimals: int) -> str:
    if 0 < math.fabs(number) < _TINY:
        return f"{float(number):.{max(decimals - decimals_for(number, 0), 1)}g}"
    return amount(number, decimals)


def money(number: Number) -> str:
    if isinstance(number, int):
        return str(number)
    return amount(number, 2) if math.fabs(number) >= 100 else probability(number)


def signed(number: Number) -> str:
    """As a term of a sum or a product."""
    return f"({money(number)})" if number < 0 else money(number)


def exactly(number: Number) -> str:
    """With its fraction, if that is short and the decimals are not the whole of it."""
    text = probability(number)
    is_short = isinstance(number, Fraction) and len(str(abs(number))) <= _SHORT
    return f"{number} ≈ {text}" if is_short and Fraction(text) != number else text


def utility_text(solution: Solution, total: Number) -> str:
    return probability(utility_of(solution.model, solution.parameters, total))


def worth_name(solution: Solution, say: Mapping[str, str]) -> str:
    model = solution.model
    return say[f"worth {'utility' if has_utility(model) else model.criterion}"]


def discount_note(solution: Solution, say: Mapping[str, str]) -> list[Block]:
    rate = setting("discount", solution.model.discount, solution.parameters)
    return [say["discounted"].format(rate=f"{amount(100 * rate, 4)}%")] if rate else []


def standing(solution: Solution, index: int) -> str:
    """Whether the branch into a node is a "rejected" option, a "tied" one, or neither."""
    best = solution.nodes[solution.nodes[index].parent].best if index else ()
    return "" if not best or index == best[0] else "tied" if index in best else "rejected"


def branches_of(solution: Solution) -> list[Branch]:
    """For each node, the model's branch into it."""
    found = [Branch("", solution.model.root)]
    for index, node in enumerate(solution.nodes):
        if isinstance(fork := found[index].then, Fork):
            named = {branch.name: branch for branch in fork.branches}
            found += [named[solution.nodes[child].branch] for child in node.children]
    return found


def terms_of(solution: Solution, branch: Branch, paid: Number, say: Mapping[str, str]) -> list[str]:
    """What a branch pays, in the problem's own figures, and then `paid` if their sum differs."""
    payments = payments_of(solution.model, solution.parameters)
    once, years = payments.weighted(branch.amount), payments.span(branch)
    last = payments.weighted(branch.then.value) if isinstance(branch.then, Outcome) else 0
    terms = [_with_sign(once)] if once else []
    if isinstance(branch.yearly, tuple):
        flows = list(map(payments.weighted, branch.yearly))
        listed = [*map(money, flows[:_YEARS]), *(["…"] if flows[_YEARS:] else [])]
        terms.append(say["year by year"].format(amounts=", ".join(listed)))
    else:
        flows = [payments.weighted(cast(Amount, branch.yearly))] * years
        if any(flows):
            key = "for one year" if years == 1 else "a year"
            terms.append(say[key].format(amount=money(flows[0]), n=years))
    terms += [_with_sign(last)] if last else []
    if tied(once + sum(flows) + last, paid):
        return terms
    return [*terms, say["worth now" if payments.rate else "on average"].format(amount=money(paid))]


def _with_sign(number: Number) -> str:
    return f"+{money(number)}" if number > 0 else money(number)


def solution_blocks(solution: Solution, say: Mapping[str, str], sunk: bool = False) -> list[Block]:
    nodes = solution.nodes
    has_table = isinstance(solution.model.utility, UtilityTable)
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
                "" if node.probability is None else probability(node.probability),
                lead + " ".join(filter(None, parts)),
            ]
        )
        if has_table:
            rows[-1].insert(0, utility_text(solution, node.total))
    header = [say["total" if sunk else "worth"], say["amount"], say["probability"], say["branch"]]
    if has_table:
        header.insert(0, say["utility"])
    blocks: list[Block] = [Heading(shown(solution.model.name), 1)] if solution.model.name else []
    blocks += [f"{worth_name(solution, say)}{say['colon']}{money(solution.value)}"]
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


_TABLES = 20  # Of Bayes' rule.


def _bayes_grid(found: Revision, say: Mapping[str, str]) -> Grid:
    rows = []
    for result, joint in found.joint.items():
        chance, belief = sum(joint.values()), posterior(found.prior, joint)
        for truth, prior in found.prior.items():
            figures = prior, found.likelihood[truth][result], joint[truth]
            revised = exactly(belief[truth]) if chance else "-"
            rows.append([shown(result), shown(truth), *map(probability, figures), revised])
        rows.append([shown(result), "Σ", "", "", probability(chance), ""])
    keys = ("prior", "likelihood", "joint", "revised")
    return Grid([shown(found.test), shown(found.of), *map(say.__getitem__, keys)], rows, "<<>>>>")


def bayes_blocks(solution: Solution, say: Mapping[str, str]) -> list[Block]:
    found, blocks = list(revisions(solution)), list[Block]()
    for each in found[:_TABLES]:
        given = f" {say['and']} ".join(f"{shown(n)} = {shown(result)}" for n, result in each.given)
        if given:
            blocks.append(say["after results"].format(given=given))
        blocks.append(_bayes_grid(each, say))
    blocks += cut_short(found, _TABLES, say)
    return [Heading(say["bayes"]), *blocks] if found else []


def payoff_blocks(solution: Solution, say: Mapping[str, str]) -> list[Block]:
    """What the policy is expected to give of each payoff, where several count."""
    model, rows = solution.model, []
    weights = payments_of(model, solution.parameters).weights
    if sum(map(bool, weights.values())) < 2 or lacks_probabilities(model):
        return []
    for name, weight in weights.items():
        alone = weighted(model, {name: 1})
        expected = worth_of(alone, resolve(alone).stops, {}, solution._taken)
        rows.append([shown(name), money(weight), money(expected)])
    header = [say["payoff kind"], say["payoff weight"], say["value"]]
    return [Heading(say["payoffs"]), say["weighted sum"], Grid(header, rows, "<>>")]


def whole_solution(solution: Solution, say: Mapping[str, str], sunk: bool = False) -> list[Block]:
    further = *payoff_blocks(solution, say), *bayes_blocks(solution, say)
    return [*solution_blocks(solution, say, sunk), *further]


def chances_text(write: Callable[[Any], str]) -> Callable[[Iterable[tuple[object, Number]]], str]:
    return lambda pairs: ", ".join(f"{write(name)} ({probability(p)})" for name, p in pairs)


def strategy_table(found: Sequence[Strategy], say: Mapping[str, str]) -> Table:
    differs = any(s.value != s.expected_value for s in found)  # Else one column says both.
    columns = [
        Column("value", say["worth"], money).shown_if(differs),
        Column("expected_value", say["value"], money),
        Column("chance_of_loss", say["loss"], lambda chance: percent(float(chance))),
        Column("choices", say["strategy"], plan, "<"),
        Column("profile", say["profile"], chances_text(money), "<"),
    ]
    return Table(found, columns, [Heading(say["strategies"])])
