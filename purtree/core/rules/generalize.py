"""Fewer and simpler rules by pessimistic error on data, after C4.5rules (Quinlan, 1993)."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from attrs import field, frozen
from numpy.typing import NDArray

from purtree.base.checks import checked_confidence
from purtree.base.errors import OptionError
from purtree.base.values import TOLERANCE, Floats, Ints
from purtree.core.data.dataset import Dataset
from purtree.core.data.weighting import design_of
from purtree.core.metrics import upper_errors
from purtree.core.rules.model import has_classes
from purtree.core.rules.records import Rule, RuleList
from purtree.core.tree.algebra import halves, holds, rejoined
from purtree.core.tree.conditions import Condition
from purtree.core.tree.costs import cost_matrix, losses, unit_cost
from purtree.core.tree.counting import Source, in_memory
from purtree.core.tree.stats import Counts

_DEFAULTS = 3  # The commonest classes, each of which is tried as the default.


class _Draft(NamedTuple):
    conditions: tuple[Condition, ...]
    label: int
    rows: Ints
    rate: float
    parts: frozenset[Condition] = frozenset()


@frozen(eq=False)
class _Judge:
    """Pessimistic errors on some rows. `prices[label]` holds each row's cost under that label."""

    weights: Floats
    prices: Floats
    confidence: float
    fails: Callable[[Condition], NDArray[np.bool_]]
    known: dict[object, _Draft] = field(factory=dict)  # Neighbouring rules often widen alike.

    def bound(self, weight: float, errors: float) -> float:
        return upper_errors(max(weight, 0), max(errors, 0), self.confidence) if weight > 1e-9 else 0

    def rate(self, weight: float, errors: float) -> float:
        return self.bound(weight, errors) / weight if weight > 0 else math.inf

    def widened(self, conditions: Iterable[Condition], label: int) -> _Draft:
        """Drop the condition that helps least, for as long as the error rate does not rise."""
        parts = [half for condition in conditions for half in halves(condition)]
        failing = [self.fails(part) for part in parts]
        # The number of parts that each row fails, and the sum of their numbers: for one, which.
        misses, blame = np.zeros((2, len(self.weights)), dtype=np.int16)
        numbers, seen = list(range(len(parts))), []
        for number, failed in enumerate(failing):
            misses += failed
            blame += failed * np.int16(number)
        while (key := (frozenset(parts[n] for n in numbers), label)) not in self.known:
            seen.append(key)
            close = np.flatnonzero(misses <= 1)
            slots = blame[close] + misses[close]
            weights, prices = (
                np.bincount(slots, amounts[close], len(parts) + 1).tolist()
                for amounts in (self.weights, self.prices[label])
            )
            rate = self.rate(weights[0], prices[0])
            rates = [
                self.rate(weights[0] + weights[n + 1], prices[0] + prices[n + 1]) for n in numbers
            ]
            if len(numbers) < 2 or min(rates) > rate * (1 + TOLERANCE):
                conditions = rejoined(parts[n] for n in numbers)
                self.known[key] = _Draft(conditions, label, close[slots == 0], rate, key[0])
                break
            worst = numbers.pop(rates.index(min(rates)))
            misses -= failing[worst]
            blame -= failing[worst] * np.int16(worst)
        self.known.update(dict.fromkeys(seen, self.known[key]))
        return self.known[key]._replace(
            conditions=rejoined(p for p in parts if p in self.known[key].parts)
        )

    def owners(self, drafts: Sequence[_Draft]) -> Ints:
        owners = np.empty(len(self.weights), dtype=np.intp)
        for position in reversed(range(len(drafts))):
            owners[drafts[position].rows] = position
        return owners

    def thinned(self, drafts: list[_Draft]) -> tuple[float, list[_Draft]]:
        """Drop, last first, each rule whose rows the later rules would serve as well.

        A rule costs the pessimistic errors on the rows that it gets. The last draft is the
        default. The result comes with its total cost.
        """
        while True:
            owners, size = self.owners(drafts), len(drafts)
            labels = np.array([draft.label for draft in drafts])
            weights = np.bincount(owners, self.weights, size)
            errors = np.bincount(owners, self.prices[labels[owners], np.arange(len(owners))], size)
            heirs, kept = np.full(len(owners), size - 1), [size - 1]
            for position in reversed(range(size - 1)):
                draft = drafts[position]
                rows = draft.rows[owners[draft.rows] == position]
                takers, which = np.unique(heirs[rows], return_inverse=True)
                prices = self.prices[labels[heirs[rows]], rows]
                more_weights = weights[takers] + np.bincount(which, self.weights[rows])
                more_errors = errors[takers] + np.bincount(which, prices)
                now = sum(self.bound(weights[i], errors[i]) for i in (position, *takers))
                after = sum(map(self.bound, more_weights, more_errors))
                if after <= now * (1 + TOLERANCE):
                    weights[takers], errors[takers] = more_weights, more_errors
                else:
                    heirs[draft.rows] = position
                    kept.append(position)
            if len(kept) == size:
                return sum(map(self.bound, weights, errors)), drafts
            drafts = [drafts[position] for position in reversed(kept)]


def _judge(rules: RuleList, data: Dataset, confidence: float) -> _Judge:
    matrix = cost_matrix(rules.schema.target, rules.costs)
    single = np.eye(len(data.classes))
    prices = np.array([losses(single, np.full(len(single), k), matrix) for k in range(len(matrix))])

    @lru_cache(maxsize=256)
    def fails(condition: Condition) -> NDArray[np.bool_]:
        values = data.values[data.schema.positions[condition.feature]]
        return ~holds(condition, rules.tested[condition.feature], values)

    weights = data.weights / design_of(data).unit()
    priced = prices[:, data.y.astype(np.intp)] * weights / unit_cost(matrix)
    return _Judge(weights, priced, confidence, fails)


def generalized(rules: RuleList, source: Source, confidence: float) -> RuleList:
    rules.by_priority("generalize")
    if not has_classes(rules):
        raise OptionError("generalize needs the rules of a classification tree.")
    confidence = checked_confidence(confidence)
    data = in_memory(source, rules.schema, rules.tested, "The data")
    judge, target = _judge(rules, data, confidence), rules.schema.target
    distinct = {}
    for rule in rules:
        if rule.conditions and rule.support > 0:
            draft = judge.widened(rule.conditions, target.codes[rule.conclusion])
            distinct[frozenset(draft.conditions), draft.label] = draft
    drafts = sorted(distinct.values(), key=lambda draft: draft.rate)
    cheapest = judge.prices.sum(axis=1).argsort(kind="stable")[:_DEFAULTS].tolist()
    defaults = [_Draft((), label, np.arange(len(data)), 0) for label in cheapest]
    trials = [judge.thinned([*drafts, default]) for default in defaults]
    kept = min(trials, key=lambda trial: trial[0])[1]

    owners, width = judge.owners(kept), len(data.classes)
    cells = np.bincount(owners * width + data.y.astype(np.intp), data.weights, len(kept) * width)
    table, made = cells.reshape(-1, width), []
    units = design_of(data).units(np.arange(len(data)), owners, len(kept)).tolist()
    for number, (draft, counts) in enumerate(zip(kept, table, strict=True), 1):
        known = counts[: len(target.categories)]
        stats = known if known.any() else table.sum(axis=0)[: len(known)]  # As in `counted`.
        share = float(known[draft.label] / (counts.sum() or 1))
        label, support = target.categories[draft.label], float(counts.sum())
        own = Counts(tuple(map(float, stats)), unit=units[number - 1] if support else 1.0)
        made.append(Rule(number, draft.conditions, label, support, share, own))
    return rules.vouched(
        rules=made, match="first", origin="generalized", class_weight=None, calibrated=False
    )
