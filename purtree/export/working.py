"""The working of an induction and of a pruning, from what the grower and the pruners recorded."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import cast

import numpy as np
from attrs import frozen

from purtree.export.document import Block, Formula, Grid, Heading
from purtree.export.phrases import amount, counts_text, predicate, shown, stats_text
from purtree.induction.recipe import Recipe
from purtree.induction.trace import Candidate, Visit
from purtree.metrics import IMPURITIES
from purtree.prune import Pruner, Verdict
from purtree.prune._pruner import Chain
from purtree.rules.extract import Known, narrowed
from purtree.tree.conditions import branch_conditions
from purtree.tree.record import Path, Tree
from purtree.tree.splits import Cuts, Test
from purtree.tree.stats import Moments, Stats

_SHOWN = 12  # Branches, or terms of a formula.

_COSTS = {
    "pessimistic": Formula(
        "E = e + 0.5·L,  s = √(E·(1 − E/N))", r"E = e + 0.5\,L,\quad s = \sqrt{E\,(1 - E/N)}"
    ),
    "minimum_error": Formula("E = 1 − (n + m·p)/(N + m)", r"E = 1 - \frac{n + m\,p}{N + m}"),
    "error_based": Formula("E = N·U(e, N)", r"E = N \cdot U_{CF}(e, N)"),
    "cost_complexity": Formula("C = (n/N)·I + α", r"C = \frac{n}{N}\,I + \alpha"),
}


def _fixed(number: float) -> str:
    usual = abs(number) < 1e-12 or 1e-3 <= abs(number) < 1e9
    return f"{round(number, 4) + 0.0:.4f}" if usual else amount(number, 4)


def _some(texts: Sequence[str], joint: str) -> str:
    return joint.join([*texts[:_SHOWN], *["…"] * (len(texts) > _SHOWN)])


def _impurity(stats: Stats, name: str) -> tuple[float, Formula] | None:
    """A node's impurity, and its formula with the counts put in."""
    if isinstance(stats, Moments):
        value = _fixed(stats.variance)
        return stats.variance, Formula(f"Var = {value}", rf"\mathrm{{Var}} = {value}")
    if name not in IMPURITIES:
        return None
    impurity, total = float(IMPURITIES[name](np.array([stats]))[0]), amount(sum(stats))
    counts = [amount(n) for n in ([max(stats)] if name == "error" else stats) if n]
    text, latex, plain_term, latex_term = {
        "entropy": ("H =", "H =", "− {0}·log₂({0})", r"- {0}\log_2{0}"),
        "gini": ("Gini = 1", r"\mathrm{Gini} = 1", "− ({0})²", r"- \left({0}\right)^2"),
        "error": ("E = 1", "E = 1", "− {0}", "- {0}"),
    }[name]
    terms = _some([plain_term.format(f"{n}/{total}") for n in counts], " ")
    fractions = _some([latex_term.format(rf"\frac{{{n}}}{{{total}}}") for n in counts], " ")
    value = _fixed(impurity)
    return impurity, Formula(f"{text} {terms} = {value}", f"{latex} {fractions} = {value}")


@frozen
class Teacher:
    """Writes about the nodes of one tree in one language."""

    tree: Tree
    say: Mapping[str, str]

    def places(self, tests: Sequence[tuple[Path, Test | None]]) -> list[str]:
        """Each node as the conditions that lead to it. Parents must come before their children."""
        above: dict[tuple[int, ...], tuple[Known, Test | None]] = {}
        names, schema = [], self.tree.schema
        for path, test in tests:
            steps = tuple(path)
            known, parent = above[steps[:-1]] if steps else ({}, None)
            if parent is not None:
                feature = schema.feature(parent.feature)
                condition = branch_conditions(parent, feature)[steps[-1]]
                known = narrowed(known, condition, feature) or known
            above[steps] = known, test
            texts = [predicate(c, schema.feature(n), self.say, shown(n)) for n, c in known.items()]
            names.append(f" {self.say['and']} ".join(texts) or self.say["root"])
        return names

    def split(self, test: Test) -> str:
        if isinstance(test, Cuts):
            cuts = list(map(self.tree.schema.feature(test.feature).spell, test.cuts))
            sign = "≤" if test.closed == "right" else "<"
            ending = f"{sign} {_some(cuts, ', ')}" if cuts else self.say["is known"]
            return f"{shown(test.feature)} {ending}"
        groups = [_some(list(map(shown, g)), ", ") or self.say["missing"] for g in test.groups]
        return f"{shown(test.feature)}{self.say['colon']}{_some(groups, ' | ')}"

    def growth(self, recipe: Recipe, visits: Sequence[Visit], most: int) -> Iterator[Block]:
        say, classes = self.say, self.tree.classes
        yield Heading(say["growing"], 1)
        opening = say["growing by" if classes else "growing numbers"]
        yield opening.format(recipe=recipe.step(), classes=", ".join(map(shown, classes)))
        if recipe.quinlan and any(n % 1 for v in visits for n in cast(tuple[float, ...], v.stats)):
            yield say["sharing"]
        ordered = sorted(visits[:most], key=lambda visit: tuple(visit.path))
        names = self.places([(visit.path, visit.chosen) for visit in ordered])
        for number, (visit, name) in enumerate(zip(ordered, names, strict=True), 1):
            yield Heading(f"{say['node']} {number}{say['colon']}{name}")
            yield from self._visit(recipe, visit)
        if len(visits) > most:
            yield say["cut short"].format(n=len(visits) - most)

    def _visit(self, recipe: Recipe, visit: Visit) -> Iterator[Block]:
        say, notes = self.say, []
        yield say["rows"].format(stats=stats_text(visit.stats, self.tree.classes, say))
        if visit.candidates:
            impurity = _impurity(visit.stats, recipe.impurity)
            yield from impurity[1:] if impurity else ()
            yield self._candidates(recipe, visit.candidates, impurity[0] if impurity else None)
            tried = {candidate.test.feature for candidate in visit.candidates}
            if left_out := [name for name in self.tree.schema.positions if name not in tried]:
                names = _some(list(map(shown, left_out)), say["comma"])
                notes.append(
                    say["no candidate c45" if recipe.quinlan else "no candidate"].format(
                        names=names
                    )
                )
        if visit.required_gain is not None and not all(c.eligible for c in visit.candidates):
            notes.append(say["required"].format(gain=_fixed(visit.required_gain)))
        tied = [candidate.test for candidate in visit.candidates if candidate.tied]
        if tied and visit.chosen:
            names = say["comma"].join(shown(test.feature) for test in (visit.chosen, *tied))
            notes.append(say["tie"].format(names=names))
        if visit.held_out:
            leaf, split = map(amount, visit.held_out)
            notes.append(say["held out"].format(leaf=leaf, split=split))
        if visit.chosen and not visit.reason:
            notes.append(say["chosen"].format(name=self.split(visit.chosen)))
        else:
            answer = (
                f"{shown(self.tree.schema.target.name)} = {shown(self.tree.prediction(visit.path))}"
            )
            notes.append(say["leaf"].format(conclusion=answer, reason=say[f"stop {visit.reason}"]))
        yield say["space"].join(notes)

    def _candidates(self, recipe: Recipe, found: Sequence[Candidate], before: float | None) -> Grid:
        columns: dict[str, Callable[[Candidate], float]] = {}
        if before is not None:
            columns[f"after {recipe.impurity}"] = lambda c: before - c.gain - c.charge
        if any(candidate.charge for candidate in found):
            columns["charge"] = lambda c: c.charge
        columns["gain"] = lambda c: c.gain
        if recipe.criterion == "gain_ratio":
            columns |= {"information": lambda c: c.information, "ratio": lambda c: c.score}
        rows = [
            [
                self.split(c.test),
                *(_fixed(figure(c)) for figure in columns.values()),
                _some(list(map(counts_text, c.branches)), " "),
            ]
            for c in found
        ]
        header = [self.say[key] for key in ("split", *columns, "branches")]
        return Grid(header, rows, "<" + ">" * len(columns) + "<")

    def verdicts(self, ledger: Sequence[Verdict], most: int) -> Iterator[Block]:
        say, method = self.say, ledger[0].method
        decided = all(np.isinf(verdict.margin) for verdict in ledger)
        parts = [say.get(f"how {method}", ""), "" if decided else say["how"]]
        yield say["space"].join(parts).strip()
        yield from [_COSTS[method]] if method in _COSTS else ()
        way = -1 if len(ledger[0].path) else 1  # Bottom-up, a parent comes after its children.
        names = self.places([(verdict.path, verdict.test) for verdict in ledger[::way]])[::way]
        keys = ["as_leaf", "as_subtree"]
        keys += ["margin"] * (not decided and any(verdict.margin for verdict in ledger))
        keys += ["as_raised"] * (ledger[0].as_raised is not None)
        rows = [
            [
                say[verdict.action],
                *(amount(getattr(verdict, key), 4) for key in keys),
                counts_text(verdict.stats),
                shown(verdict.test.feature),
                name,
            ]
            for verdict, name in zip(ledger[:most], names, strict=False)
        ]
        header = [
            say[key.replace("_", " ")] for key in ("verdict", *keys, "counts", "split", "node")
        ]
        yield Grid(header, rows, "<" + ">" * len(keys) + "<<<")
        if len(ledger) > most:
            yield say["cut short"].format(n=len(ledger) - most)


def pruning(
    tree: Tree, pruner: Callable[[Tree], Tree], say: Mapping[str, str], most: int
) -> tuple[Tree, list[Block]]:
    """The pruned tree, and a section for each step of the pruner."""
    blocks: list[Block] = []
    if isinstance(pruner, Chain):
        for step in pruner.steps:
            tree, more = pruning(tree, step, say, most)
            blocks += more
        return tree, blocks
    ledger: list[Verdict] = []
    pruned = Chain((pruner,))._prune(tree, ledger)
    name = getattr(pruner, "method", None) or getattr(pruner, "name", None)
    name = str(name or getattr(pruner, "__name__", type(pruner).__name__))
    title = say[name] if name in _COSTS or name == "reduced_error" else shown(name)
    blocks.append(Heading(say["pruning"].format(name=title), 1))
    if isinstance(pruner, Pruner) and hasattr(pruner, "method") and pruner._step().settings:
        blocks.append(str(pruner._step()))
    blocks += Teacher(tree, say).verdicts(ledger, most) if ledger else ()
    return pruned, [
        *blocks,
        say["leaves change"].format(before=tree.n_leaves, after=pruned.n_leaves),
    ]
