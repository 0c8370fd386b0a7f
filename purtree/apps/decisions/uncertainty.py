"""Bayes' rule and several payoffs as blocks of a document."""

from collections.abc import Mapping

from purtree.apps.decisions.frontier import weighted
from purtree.apps.decisions.revisions import Revision, revisions
from purtree.base.blocks import Block, Grid, Heading
from purtree.base.phrases import shown
from purtree.base.tables import cut_short
from purtree.core.expected.beliefs import posterior
from purtree.core.expected.payments import payments_of
from purtree.core.expected.resolve import lacks_probabilities, resolve
from purtree.core.expected.solve import Solution, worth_of
from purtree.core.expected.text import exactly, money, probability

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
