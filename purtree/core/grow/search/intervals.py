"""Multiway splits of a numeric column, at given or learned cuts."""

import math

import numpy as np
from attrs import evolve, frozen

from purtree.base.values import TOLERANCE, Floats, Ints
from purtree.core.grow.search.candidates import Scanner
from purtree.core.grow.search.layout import ABSENT, NEW, SortedLevel, entries_of, values_of
from purtree.core.grow.search.search import MULTIWAY, ORDERED, Findings
from purtree.core.tree.splits import Cuts


@frozen(eq=False)
class NodeColumn:
    """One column of one node, whose entries are scanned in pieces and in other runs."""

    scanner: Scanner
    level: SortedLevel
    node: int
    column: int
    variance: Floats

    def intervals(self, wanted: int | tuple[float, ...]) -> tuple[Findings, Cuts] | None:
        """The split at these cuts, or into at most so many intervals, if it is allowed."""
        search = self.scanner.search
        attribute = search.attributes[self.column]
        entries = entries_of(self.level, self.node, self.column)
        known = entries[entries & ABSENT == 0]
        values = values_of(self.level, self.node, self.column, known)
        if isinstance(wanted, int):
            gaps = (values[at - 1 : at + 1].tolist() for at in self._starts(known, wanted))
            wanted = tuple(search.threshold(attribute, *gap) for gap in gaps)
        branches = np.searchsorted(wanted, values)
        merged = entries.copy()  # Each interval becomes one run.
        merged[1 : len(known)] = known[1:] & ~NEW | (branches[1:] != branches[:-1])
        found = self._scan(merged, MULTIWAY)
        if math.isnan(found.gain.item()):
            return None
        missing = int(np.unique(branches)[found.missing.item()])
        return found, Cuts(attribute.feature.name, wanted, missing)

    def _scan(self, entries: Ints, way: int) -> Findings:
        values, y, members, _, _ = self.level
        one = slice(self.column, self.column + 1)
        settings = self.scanner.settings
        members = members._replace(bounds=members.bounds[self.node : self.node + 2])
        spans = np.array([0, len(entries)], dtype=np.int64)
        alone = SortedLevel(values[one], y, members, entries.reshape(1, -1), spans)
        settings = settings._replace(ways=np.array([way], dtype=np.int64), gaps=settings.gaps[one])
        return evolve(self.scanner, settings=settings).scan(
            alone, np.zeros(1, np.int64), self.variance
        )

    def _starts(self, known: Ints, most: int) -> list[int]:
        """The positions at which intervals start: each time, the cut that lowers the cost most."""
        members = self.level.members
        weights = members.weights[members.bounds[self.node] :][known >> 2]

        def best(start: int, end: int) -> tuple[float, int]:
            found = self._scan(known[start:end], ORDERED)
            fall = found.gain.item() * float(weights[start:end].sum())
            return (-math.inf, start) if math.isnan(fall) else (fall, start + found.at.item())

        tie = TOLERANCE * float(weights.sum())
        pieces = {(0, len(known)): best(0, len(known))}
        while len(pieces) < most:
            top = max(fall for fall, _ in pieces.values())
            if top == -math.inf or (top <= tie and len(pieces) > 1):
                break
            start, end = min(piece for piece, (fall, _) in pieces.items() if fall >= top - tie)
            at = pieces.pop((start, end))[1]
            pieces |= {(start, at): best(start, at), (at, end): best(at, end)}
        return sorted(start for start, _ in pieces)[1:]
