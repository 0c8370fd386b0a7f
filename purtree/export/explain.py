"""Worked solutions: an induction, a pruning or a rollback, as a teacher would write it out."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, Unpack

from attrs import evolve

from purtree import _checks
from purtree.data.dataset import Dataset
from purtree.decide import Branch, Model, Solution, solve
from purtree.decide._arithmetic import Number, evaluate
from purtree.decide._model import Fork
from purtree.decide._resolve import path_to
from purtree.errors import OptionError
from purtree.export.decisions import SIGNS, discount_note, money, policy_blocks, worth_name
from purtree.export.document import Block, Formula, Grid, Heading, written
from purtree.export.phrases import amount, shown
from purtree.export.text import rule_blocks
from purtree.export.words import words
from purtree.export.working import Teacher, pruning
from purtree.induction.grow import grow
from purtree.induction.recipe import GrowOptions, make_recipe
from purtree.induction.trace import Visit
from purtree.rules.extract import tree_rules
from purtree.sql.remote import EngineDataset
from purtree.tree.record import Tree
from purtree.tree.traversal import walk


def explain(
    subject: Dataset | Tree | Solution | Model,
    algorithm: str = "id3",
    *,
    pruner: Callable[[Tree], Tree] | None = None,
    lang: str = "en",
    format: str = "text",
    max_nodes: int = 200,
    **options: Unpack[GrowOptions],
) -> str:
    """Every step with its numbers, as "text" or as "markdown" with LaTeX formulas.

    For a dataset, that is the growth of a tree by `algorithm` and `options`, and then each verdict
    of `pruner`. For a tree it is the pruning alone, and for a decision model the rollback. Each
    part shows at most `max_nodes` nodes.

    >>> import purtree as pt
    >>> print(pt.explain(pt.examples.loan()))
    Growing the tree
    ...
        H = − 9/15·log₂(9/15) − 6/15·log₂(6/15) = 0.9710
    ...
    """
    say, most = words(lang), _checks.integer("max_nodes", max_nodes, 1)
    _checks.one_of("format", format, ("text", "markdown"))
    if isinstance(subject, EngineDataset):
        raise OptionError("Explaining growth needs the rows in memory, and they are in an engine.")
    blocks: list[Block] = []
    if isinstance(subject, Dataset):
        visits: list[Visit] = []
        recipe = make_recipe(algorithm, subject.schema.target, options)
        subject = grow(evolve(recipe, observe=visits.append, observed=most), subject)
        blocks += Teacher(subject, say).growth(recipe, visits, most)
    elif options or (pruner is None) == isinstance(subject, Tree):
        raise OptionError(
            "explain takes a dataset, to show growth; a tree with pruner=; or a decision model."
        )
    if not isinstance(subject, Tree):
        solution = subject if isinstance(subject, Solution) else solve(subject)
        return written(_rollback(solution, say, most), format)
    if pruner is not None:
        subject, steps = pruning(subject, pruner, say, most)
        blocks += steps
    rules = rule_blocks(tree_rules(subject), say)
    return written([*blocks, Heading(say["rules"], 1), *rules], format)


def _signed(number: Number) -> str:
    return f"({money(number)})" if number < 0 else money(number)


def _payment(solution: Solution, branch: Branch, paid: Number) -> str:
    """A branch's amount, worked out from the problem's figures where they make it up."""
    once, yearly, years = (
        evaluate(figure, solution.parameters)
        for figure in (branch.amount, branch.yearly, branch.years)
    )
    if not yearly or once + yearly * years != paid:
        return money(paid)
    return f"{f'{money(once)} + ' if once else ''}{_signed(yearly)} × {years} = {money(paid)}"


def _rollback(solution: Solution, say: Mapping[str, str], most: int) -> Iterator[Block]:
    nodes, model = solution.nodes, solution.model

    def onward(place: tuple[int, Any]) -> list[tuple[int, Any]]:
        index, fork = place
        branches = {branch.name: branch.then for branch in fork.branches}
        below = reversed(nodes[index].children)
        return [(i, branches[nodes[i].branch]) for i in below if nodes[i].children]

    forks = list(walk((0, model.root), onward))[::-1] if isinstance(model.root, Fork) else []
    yield Heading(say["rollback"], 1)
    yield from discount_note(solution, say)
    for index, fork in forks[-most:]:
        node, branches = nodes[index], {branch.name: branch for branch in fork.branches}
        where = " > ".join(map(shown, path_to(nodes, index))) or say["root"]
        yield Heading(f"{SIGNS[node.kind]} {shown(node.name)}{say['colon']}{where}")
        options = [nodes[child] for child in node.children]
        rows = [
            [
                shown(o.branch),
                _payment(solution, branches[o.branch], o.amount),
                money(o.value),
                money(o.branch_value),
            ]
            for o in options
        ]
        yield Grid([say[key] for key in ("branch", "amount", "afterwards", "worth")], rows, "<>>>")
        worths = ", ".join(money(option.branch_value) for option in options)
        terms = " + ".join(
            f"{amount(o.probability or 0, 4)} × {_signed(o.branch_value)}" for o in options
        )
        if node.kind == "decision":
            working = f"{model.goal}({worths})"
        elif model.criterion != "expected":
            least = (model.criterion == "maximin") == (model.goal == "max")
            working = f"{'min' if least else 'max'}({worths})"
        else:
            working = (
                terms if worth_name(solution, say) == say["worth expected"] else f"CE({terms})"
            )
        text = f"{working} = {money(node.value)}"
        yield Formula(text, ("\\" if text.startswith("m") else "") + text.replace("×", r"\times"))
        if node.best:
            names = [shown(nodes[child].branch) for child in node.best]
            tie = [say["tie"].format(names=say["comma"].join(names))] * (len(names) > 1)
            yield say["space"].join([*tie, say["choose"].format(option=names[0])])
    if len(forks) > most:
        yield say["cut short"].format(n=len(forks) - most)
    yield from policy_blocks(solution, say)
