"""The working of a pruning, from the pruner's own verdicts."""

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from purtree.apps.teach.formulas import comparison, formulas_of
from purtree.apps.teach.notation import places
from purtree.apps.teach.weakest_links import loss, rounds
from purtree.base.blocks import Block, Formula, Grid, Heading, formula
from purtree.base.phrases import amount, shown
from purtree.base.tables import cut_short
from purtree.core.metrics import _normal_bound
from purtree.core.prune.cost_complexity import CostComplexity
from purtree.core.prune.error_based import ErrorBased
from purtree.core.prune.minimum_error import MinimumError
from purtree.core.prune.own import OwnPruner
from purtree.core.prune.pessimistic import Pessimistic
from purtree.core.prune.pruner import Chain, Pruner
from purtree.core.prune.sweeps import Verdict
from purtree.core.tree.phrases import counts_text
from purtree.core.tree.record import Tree
from purtree.core.tree.steps import settings_text

_COSTS = {
    "pessimistic": Formula(
        "E = e + 0.5·L,  s = √(E·(1 − E/N))", r"E = e + 0.5\,L,\quad s = \sqrt{E\,(1 - E/N)}"
    ),
    "minimum_error": Formula("E = 1 − (n + m·p)/(N + m)", r"E = 1 - \frac{n + m\,p}{N + m}"),
    "error_based": Formula("E = N·U(e, N)", r"E = N \cdot U_{CF}(e, N)"),
    "cost_complexity": Formula("C = (n/N)·I + α", r"C = \frac{n}{N}\,I + \alpha"),
}


def _rule(pruner: object, has_margin: bool) -> str:
    """The key of the sentence that says when this pruner makes a leaf."""
    if isinstance(pruner, Pessimistic):
        return "how within error"
    if has_margin:
        return "how within margin"
    prunes_ties = getattr(
        pruner.own if isinstance(pruner, OwnPruner) else pruner, "prune_ties", True
    )
    return "how" if prunes_ties else "how strictly"


def _verdicts(
    tree: Tree,
    verdicts: Sequence[Verdict],
    say: Mapping[str, str],
    most: int,
    pruner: object,
    full: bool,
) -> Iterator[Block]:
    method = verdicts[0].method
    decided = all(np.isinf(verdict.margin) for verdict in verdicts)
    has_margin = not decided and any(verdict.margin for verdict in verdicts)
    rule = "" if decided else say[_rule(pruner, has_margin)]
    yield say["space"].join([say.get(f"how {method}", ""), rule]).strip()
    if isinstance(pruner, Pessimistic) and pruner.step().settings:
        yield formula(f"E = e + {amount(pruner.penalty, 4)}·L,  s = √(E·(1 − E/N))")
    elif method in _COSTS:
        yield _COSTS[method]
    if isinstance(pruner, MinimumError) and full and (pruner.m, pruner.priors) == (None, "uniform"):
        yield formula("m = K,  p = 1/K,  E = (N − n + K − 1)/(N + K)")
    if isinstance(pruner, ErrorBased) and full:
        yield say["bound"].format(z=amount(_normal_bound(pruner.confidence)[1], 4))
        yield formula("f = (e + 0.5)/N,  U·(1 + z²/N) = f + z²/2N + z·√(f·(1 − f)/N + z²/4N²)")
    way = -1 if len(verdicts[0].path) else 1  # Bottom-up, a parent comes after its children.
    names = places(tree.schema, say, [(verdict.path, verdict.test) for verdict in verdicts[::way]])[
        ::way
    ]
    if full and not decided:
        lines = formulas_of(pruner, tree, say)
        yield say["symbols of subtree" if isinstance(pruner, Pessimistic) else "symbols"]
        for verdict, name in zip(verdicts[:most], names, strict=False):
            yield Heading(say["at node"].format(name=name))
            yield from (*lines(verdict), comparison(verdict))
            yield say[f"verdict {verdict.action}"].format(cost=amount(verdict.as_raised or 0, 4))
        yield Heading(say["verdict"])
    keys = ["as_leaf", "as_subtree"]
    if has_margin:
        keys.append("margin")
    if verdicts[0].as_raised is not None:
        keys.append("as_raised")
    rows = [
        [
            say[verdict.action],
            *(amount(getattr(verdict, key), 4) for key in keys),
            counts_text(verdict.stats),
            shown(verdict.test.feature),
            name,
        ]
        for verdict, name in zip(verdicts[:most], names, strict=False)
    ]
    header = [say[key.replace("_", " ")] for key in ("verdict", *keys, "counts", "split", "node")]
    if has_margin and isinstance(pruner, Pessimistic):
        header[header.index(say["margin"])] = say["field standard_error"]
    yield Grid(header, rows, "<" + ">" * len(keys) + "<<<")
    yield from cut_short(verdicts, most, say)


def pruning(
    tree: Tree, pruner: Callable[[Tree], Tree], say: Mapping[str, str], most: int, full: bool
) -> tuple[Tree, list[Block]]:
    """The pruned tree, and a section for each step of the pruner."""
    blocks: list[Block] = []
    if isinstance(pruner, Chain):
        for step in pruner.steps:
            tree, more = pruning(tree, step, say, most, full)
            blocks += more
        return tree, blocks
    pruned, verdicts = Chain((pruner,)).prune(tree, explain=True)
    name = getattr(pruner, "method", None) or getattr(pruner, "name", None)
    name = str(name or getattr(pruner, "__name__", type(pruner).__name__))
    title = say[name] if name in _COSTS or name == "reduced_error" else shown(name)
    title = say.get(f"name {name}", title)
    blocks.append(Heading(say["pruning"].format(name=title), 1))
    if isinstance(pruner, Pruner) and hasattr(pruner, "method") and pruner.step().settings:
        blocks += filter(None, [settings_text(pruner.step(), say)])
    if isinstance(pruner, CostComplexity) and full and tree.depth:
        blocks += rounds(tree, pruner.cost, pruner.alpha, say)
        blocks.append(Heading(f"α = {amount(pruner.alpha, 4)}"))
    blocks += _verdicts(tree, verdicts, say, most, pruner, full) if verdicts else ()
    if isinstance(pruner, CostComplexity) and full:
        for key, each in (("loss before", tree), ("loss after", pruned)):
            blocks += [say[key], *loss(each, pruner.cost, pruner.alpha)]
    return pruned, [
        *blocks,
        say["leaves change"].format(before=tree.n_leaves, after=pruned.n_leaves),
    ]
