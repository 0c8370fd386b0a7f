"""The working of an induction."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np
from attrs import frozen

from purtree.apps.teach.blackboard import Blackboard
from purtree.apps.teach.notation import fixed, impurity_line, places, row_set, some, split_text
from purtree.apps.teach.remarks import tie_text, tied_classes
from purtree.apps.teach.visits import MOST_COLUMNS, Visit, WorkedSplit, visited
from purtree.base.blocks import Block, Grid, Heading
from purtree.base.phrases import amount, shown
from purtree.base.tables import cut_short
from purtree.core.data.dataset import Dataset
from purtree.core.data.schema import Schema
from purtree.core.grow.options import Recipe
from purtree.core.tree.phrases import counts_text, stats_text
from purtree.core.tree.record import Tree
from purtree.core.tree.steps import step_text


@frozen
class _Teacher:
    """Writes about the nodes of one tree in one language."""

    tree: Tree
    schema: Schema  # The tree's, with the categories of every column.
    say: Mapping[str, str]
    full: bool
    has_gaps: bool

    def lesson(self, recipe: Recipe, visits: Sequence[Visit], n_nodes: int) -> Iterator[Block]:
        say = self.say
        classes = self.tree.classes
        yield Heading(say["growing"], 1)
        order = say["growing by"].format(classes=say["list comma"].join(map(shown, classes)))
        opening = [step_text(recipe.step(), say), order if classes else say["growing numbers"]]
        if recipe.criterion.impurity_name == "entropy":
            opening.append(say["base two"])
        yield say["space"].join(opening)
        if self.tree.fractional and (self.tree.layout.weighted % 1).any():
            yield say["sharing"]
        ordered = sorted(visits, key=lambda visit: tuple(visit.path))
        names = places(self.schema, say, [(visit.path, visit.best) for visit in ordered])
        for number, (visit, name) in enumerate(zip(ordered, names, strict=True), 1):
            yield Heading(say["numbered node"].format(n=number, name=name))
            yield from self._visit(recipe, visit)
        yield from cut_short(range(n_nodes), len(visits), say)

    def _visit(self, recipe: Recipe, visit: Visit) -> Iterator[Block]:
        say = self.say
        notes = []
        yield say["rows"].format(stats=stats_text(visit.stats, self.tree.classes, say))
        if visit.rows is not None:
            yield f"D = {row_set(visit.rows, say)}"
        board = Blackboard(recipe.criterion, visit, self.tree.fractional, say)
        if self.full and visit.candidates and not visit.divisions:
            notes.append(say["in brief"])
        elif visit.candidates:
            impurity = None
            if not recipe.criterion.score:
                of = "(D)" if self.full else ""
                impurity = impurity_line(visit.stats, recipe.criterion.impurity_name, of)
            if impurity:
                yield impurity.formula
            if self.full:
                yield from board.workings()
            yield self._candidates(recipe, visit.candidates, impurity.value if impurity else None)
            if self.full:
                yield from board.average()
            tried = {candidate.test.feature for candidate in visit.candidates}
            if self.full and len(tried) == MOST_COLUMNS:
                notes.append(say["only best"].format(n=MOST_COLUMNS))
            elif left_out := [name for name in self.schema.positions if name not in tried]:
                names = some(list(map(shown, left_out)), say["list comma"])
                has_thresholds = any(not self.schema.feature(n).is_discrete for n in left_out)
                is_charged = has_thresholds and recipe.algorithm.rules.threshold_charge
                sentence = say["no candidate c45" if is_charged else "no candidate"]
                notes.append(sentence.format(names=names))
        if math.isfinite(visit.least_gain) and not all(c.eligible for c in visit.candidates):
            notes.append(say["required"].format(gain=fixed(visit.least_gain)))
        tied = [candidate.test for candidate in visit.candidates if candidate.tied]
        if tied and visit.best:
            names = say["list comma"].join(shown(test.feature) for test in (visit.best, *tied))
            tie = say["tie preferred" if visit.best.feature in recipe.prefer else "tie"]
            notes.append(tie.format(names=names, name=shown(visit.best.feature)))
        if visit.held_out:
            leaf, split = map(amount, visit.held_out)
            notes.append(say["held out"].format(leaf=leaf, split=split))
        if visit.best and not visit.reason:
            notes.append(say["chosen"].format(name=split_text(visit.best, self.schema, self.say)))
        else:
            label = self.tree.prediction(visit.path)
            label = amount(label, 4) if self.full and not self.tree.classes else shown(label)
            answer = f"{shown(self.schema.target.name)} = {label}"
            stop = "one class" if visit.reason == "pure" and self.tree.classes else visit.reason
            reason = say.get(f"stop {stop}", stop)
            notes.append(say["leaf"].format(conclusion=answer, reason=reason))
            if classes := tied_classes(self.tree, self.tree.index_of(visit.path)):
                notes.append(tie_text(self.tree, classes, say))
        yield say["space"].join(notes)
        if self.full and visit.best and not visit.reason:
            yield from board.shared_out(visit.best)

    def _candidates(
        self, recipe: Recipe, found: Sequence[WorkedSplit], before: float | None
    ) -> Grid:
        columns: dict[str, Callable[[WorkedSplit], float]] = {}
        name = "custom" if recipe.criterion.score else recipe.criterion.impurity_name
        shares = self.full and self.tree.fractional and self.has_gaps
        if before is not None and not shares:
            columns[f"after {recipe.criterion.impurity_name}"] = lambda c: (
                before - c.gain - c.charge
            )
        if any(candidate.charge for candidate in found):
            columns["charge"] = lambda c: c.charge
        columns[f"gain {name}"] = lambda c: c.gain
        if recipe.criterion.as_ratio:
            columns |= {"information": lambda c: c.split_information, "ratio": lambda c: c.score}
        rows = [
            [
                split_text(c.test, self.schema, self.say),
                *(fixed(figure(c)) for figure in columns.values()),
                some(list(map(counts_text, c.branches)), " "),
            ]
            for c in found
        ]
        header = [self.say[key] for key in ("split", *columns, "branches")]
        return Grid(header, rows, "<" + ">" * len(columns) + "<")


def growth(
    recipe: Recipe, data: Dataset, say: Mapping[str, str], most: int, full: bool
) -> tuple[Tree, list[Block]]:
    """The tree of some rows, and a section for each of its first nodes."""
    tree, visits, n_nodes = visited(recipe, data, most, full)
    teacher = _Teacher(tree, data.schema, say, full, bool(np.isnan(data.values).any()))
    return tree, list(teacher.lesson(recipe, visits, n_nodes))
