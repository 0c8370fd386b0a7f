"""The lines that a student writes at one node: each candidate, each branch, and their sum."""

import math
from collections.abc import Iterator, Mapping
from typing import cast

import numpy as np
from attrs import frozen

from purtree.apps.teach.notation import (
    SHOWN,
    fixed,
    impurity_line,
    picked,
    row_set,
    some,
    split_text,
    sub,
)
from purtree.apps.teach.visits import Visit, WorkedSplit
from purtree.base.blocks import Block, Grid, Heading, formula
from purtree.base.phrases import amount, shown
from purtree.base.tables import cut_short
from purtree.base.values import Bools
from purtree.core.grow.c45 import AVERAGE_GAIN_SLACK
from purtree.core.grow.criteria import Criterion
from purtree.core.rules.plain import as_flag
from purtree.core.tree.algebra import branch_conditions
from purtree.core.tree.conditions import MARK, predicate
from purtree.core.tree.phrases import counts_text
from purtree.core.tree.splits import Test
from purtree.core.tree.stats import Moments, as_stats, scale_of
from purtree.core.tree.subset import Subset

_CANDIDATES = 40  # Of one column.
_SYMBOLS = {"entropy": "H", "gini": "Gini", "error": "E", "variance": "Var"}


@frozen
class Blackboard:
    """`fractional` says that rows with a missing value are shared among the branches."""

    criterion: Criterion
    visit: Visit
    fractional: bool
    say: Mapping[str, str]

    @property
    def _rows(self) -> Subset:
        return cast(Subset, self.visit.rows)

    @property
    def _symbol(self) -> str | None:
        """That of the impurity, unless a user's function scores the splits."""
        return None if self.criterion.score else _SYMBOLS.get(self.criterion.impurity_name)

    def _absent(self, name: str) -> Bools:
        return np.isnan(self._rows.data.encoded(name)[1][self._rows.rows])

    def workings(self) -> Iterator[Block]:
        for candidate in self.visit.candidates:
            yield Heading(f"A = {shown(candidate.test.feature)}", 3)
            yield from self._best(candidate)
        yield Heading(self.say["summary"], 3)

    def _candidates(self, best: Test) -> Iterator[Block]:
        splits = self.visit.divisions[best.feature]
        say = self.say
        stats = self.visit.stats
        if len(splits.known) < 2:
            return
        gains = self.criterion.gains(splits.known, stats) * scale_of(stats)
        listed = np.sort(np.argsort(-gains, kind="stable")[:_CANDIDATES]).tolist()
        routed = not self.fractional and self._absent(best.feature).any()
        name = self.criterion.impurity_name if self._symbol else "custom"

        def row(number: int) -> list[str]:
            schema = self._rows.data.schema
            test = splits.test(number)
            branches = splits.known[number]
            label = split_text(test, schema, say)
            if routed:
                label += " " + say["with missing"].format(n=(test.missing or 0) + 1)
            figures = [gains.item(number)]
            if isinstance(stats, Moments):
                figures.insert(0, stats.variance - figures[0])
            elif self._symbol:
                own = self.criterion.impurities(branches)
                sizes = branches.sum(axis=1)
                figures[:0] = [*own.tolist(), float(own @ sizes / sizes.sum())]
            counts = " ".join(counts_text(as_stats(branch)) for branch in branches.tolist())
            return ["★" if test == best else "", label, *map(fixed, figures), counts]

        rows = list(map(row, listed))
        figures = [f"{self._symbol}(D₁)", f"{self._symbol}(D₂)", say.get(f"after {name}", "")]
        figures = [*figures, say[f"gain {name}"]][3 - len(rows[0]) :]
        yield say["candidates"].format(n=len(gains))
        yield Grid(["", say["split"], *figures, say["branches"]], rows, f"<<{'>' * len(figures)}<")
        yield from cut_short(gains.tolist(), _CANDIDATES, say)

    def _best(self, candidate: WorkedSplit) -> Iterator[Block]:
        test = candidate.test
        say = self.say
        name = self.criterion.impurity_name
        symbol = self._symbol
        absent = self._absent(test.feature) & self.fractional
        known = picked(self._rows, ~absent)
        whole = "K" if absent.any() else "D"
        total = self.visit.stats.weight
        size = float(known.weights.sum())
        before = impurity_line(known.stats(), name, f"({whole})")
        if absent.any():
            yield say["known rows"].format(rows=row_set(picked(self._rows, absent), say))
            yield formula(f"ρ = {amount(size)}/{amount(total)} = {fixed(size / total)}")
            if before and symbol:
                yield before.formula
        yield from self._candidates(test)
        feature = self._rows.data.schema.feature(test.feature)
        terms = []
        sizes = []
        parts = zip(known.divide(test, False), branch_conditions(test, feature), strict=True)
        reached = [(part, condition) for part, condition in parts if condition and len(part.rows)]
        for n, (part, condition) in enumerate(reached, 1):
            line = impurity_line(part.stats(), name, f"({whole}{sub(n)})")
            sizes.append(float(part.weights.sum()))
            terms.append(f"{amount(sizes[-1])}/{amount(size)} × {fixed(line.value if line else 0)}")
            if n <= SHOWN:
                where = predicate(
                    as_flag(condition, feature), feature, say, shown(feature.name), SHOWN
                )
                where = where.removesuffix(f" {MARK}")
                yield say["branch rows"].format(
                    name=whole + sub(n), condition=where, rows=row_set(part, say)
                )
                if line and symbol:
                    yield line.formula
        yield from cut_short(terms, SHOWN, say)
        if before and symbol:
            after = max(before.value - (candidate.gain + candidate.charge) * total / size, 0)
            yield formula(f"{symbol}({whole} | A) = {some(terms, ' + ')} = {fixed(after)}")
            fall = f"{fixed(before.value)} − {fixed(after)}"
            if absent.any():
                yield formula(f"Gain(K, A) = {fall} = {fixed(before.value - after)}")
                fall = f"{amount(size)}/{amount(total)} × {fixed(before.value - after)}"
            if candidate.charge:
                fall += f" − {fixed(candidate.charge)}"
                bits = candidate.charge * total / scale_of(self.visit.stats)
                yield say["charged"].format(n=fixed(bits))
                yield formula(
                    f"log₂({amount(2 ** min(bits, 999))}) / {amount(total)} = {fixed(bits / total)}"
                )
            yield formula(f"Gain(D, A) = {fall} = {fixed(candidate.gain)}")
        if self.criterion.as_ratio:
            if absent.any():
                sizes.append(total - size)
            shares = [f"{amount(n)}/{amount(total)}" for n in sizes]
            logs = [f"− {p}·log₂({p})" for p in shares]
            information = fixed(candidate.split_information)
            yield formula(f"SplitInfo(D, A) = {some(logs, ' ')} = {information}")
            ratio = f"{fixed(candidate.gain)}/{information} = {fixed(candidate.score)}"
            yield formula(f"GainRatio(D, A) = {ratio}")

    def average(self) -> Iterator[Block]:
        """C4.5's filter, where it applies."""
        gains = self.visit.averaged
        visit = self.visit
        if gains and math.isfinite(visit.least_gain):
            summed = some(list(map(fixed, gains)), " + ")
            mean = visit.least_gain + AVERAGE_GAIN_SLACK
            passing = [shown(c.test.feature) for c in visit.candidates if c.eligible]
            if visit.unaveraged:
                names = some(list(map(shown, visit.unaveraged)), self.say["list comma"])
                yield self.say["not averaged"].format(names=names)
            yield self.say["average"]
            yield formula(f"({summed}) / {len(gains)} = {fixed(mean)}")
            yield self.say["passes"].format(names=some(passing, self.say["list comma"]))

    def shared_out(self, test: Test) -> Iterator[Block]:
        absent = self._absent(test.feature)
        if self.fractional and absent.any():
            sizes = [part.weights.sum() for part in picked(self._rows, ~absent).divide(test, False)]
            shares = [f"{amount(size)}/{amount(sum(sizes))}" for size in sizes if size]
            rows = row_set(picked(self._rows, absent), self.say)
            yield self.say["shared out"].format(
                rows=rows, shares=some(shares, self.say["list comma"])
            )
