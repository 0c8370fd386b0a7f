"""The mean of a number in each line of a ledger: its interval, and whether it has moved.

Student's interval is too short for skewed numbers such as prices, since a sample that lacks the
rare large values has both a low mean and a low variance. So a line's variance is never taken to be
below that of a second sample, where there is one, and the deviate is widened for few rows.
"""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from attrs import frozen

from purtree.apps.judge.basis import basis_of, follows_training
from purtree.apps.judge.chance import chance_of_deviate, student
from purtree.apps.judge.rated import Basis
from purtree.base.values import TOLERANCE, Floats
from purtree.core.rules.ledger import Ledger, training_ledger
from purtree.core.rules.records import RuleList

_FEWEST = 2 - 1e-9  # Independent rows, for a variance.
# A standard error grows by this over the root of the rows: with a second sample's variance, and
# without. Both give 95% or more for log-normal numbers, from 2 rows on.
_SKEW, _SKEW_ALONE = 1, 2
_CHOSEN = 1.3  # On the rows that chose a rule, what it grows to however many they are.
# The unusual rows that a line may lack: by chance, and because growing split them off.
_UNSEEN, _SPLIT_OFF = 6, 20
_LENT = 5  # With a second sample, the variance of fewer rows is trusted as that of so many.


def _variances(ledger: Ledger, unseen: float) -> Floats:
    """Each line's, unbiased, but at least what so many `unseen` rows of the usual spread give."""
    sizes, own = ledger.sizes, ledger.stats[:, 2]
    freedom = np.maximum(sizes - 1, 0)
    unbiased = own * sizes / np.where(freedom > 1e-9, freedom, np.inf)
    usual = (unbiased @ freedom) / (freedom.sum() or 1)
    return np.asarray(np.maximum(unbiased, usual * unseen / np.maximum(sizes, unseen)))


@frozen(eq=False)
class Means:
    """A ledger of a numeric target. It answers for means as `EventRates` does for rates."""

    ledger: Ledger
    confidence: float

    @property
    def rules(self) -> RuleList:
        return self.ledger.rules

    @cached_property
    def basis(self) -> Basis:
        return basis_of(self.ledger)

    @cached_property
    def observed(self) -> Floats:
        return np.where(self.ledger.rows > 0, self.ledger.stats[:, 1], np.nan)

    @property
    def totals(self) -> Floats:
        return np.asarray(self.ledger.rows * self.ledger.stats[:, 1])

    @cached_property
    def predicted(self) -> Floats:
        """The model's number for each rule. An action stands for the mean that it was set by."""
        if self.rules.concludes == "number":
            return np.array([rule.conclusion for rule in self.rules], dtype=np.float64)
        return np.array([getattr(rule.stats, "mean", math.nan) for rule in self.rules])

    @cached_property
    def _second_sample(self) -> Ledger | None:
        return None if follows_training(self.ledger) else training_ledger(self.rules)

    @cached_property
    def variances(self) -> Floats:
        own = _variances(self.ledger, _UNSEEN if self.basis == "other rows" else _SPLIT_OFF)
        second = self._second_sample
        return own if second is None else np.maximum(own, _variances(second, _UNSEEN))

    @cached_property
    def plausible(self) -> Floats:
        """A row of the observed means, and more of what they may be without the search's luck."""
        if self.basis == "other rows":
            return self.observed[None]
        overall = self.totals.sum() / self.ledger.rows.sum()
        doubted = [rule.doubted[0] if rule.doubted else overall for rule in self.rules]
        return np.array([self.observed, self.predicted, doubted])

    def bounds(self, position: int) -> tuple[float | None, float | None]:
        """None for one row, and on the rows that chose the rules unless that is allowed for."""
        size = self.ledger.sizes.item(position)
        if self.basis == "flattered" or size < _FEWEST:
            return None, None
        if self.basis == "calibrated":
            widening = _CHOSEN + _SKEW / math.sqrt(size)
        else:
            size = max(size / self.ledger.crowding([position]), _FEWEST)
            widening = 1 + (_SKEW if self._second_sample else _SKEW_ALONE) / math.sqrt(size)
        error = math.sqrt(self.variances[position] / size) * widening
        lent = min(self._second_sample.sizes[position], _LENT) if self._second_sample else 0
        reach = error * student(max(size - 1, lent - 1, 1), self.confidence)
        centres = self.plausible[:, position].tolist()
        return min(centres) - reach, max(centres) + reach

    def excludes(self, position: int, mean: float) -> bool:
        low, high = self.bounds(position)
        return low is not None and high is not None and not low <= mean <= high


def chance_of_move(then: Means, now: Means, members: Sequence[int]) -> float:
    """The chance that some rules' new rows have a mean so far from what training would give them.

    This is Welch's test (1947) within the rules, so a change in their shares alone moves nothing.
    """
    rows = now.ledger.rows[members]
    shares = rows / rows.sum()
    sizes = np.array([then.ledger.sizes[members], now.ledger.sizes[members]])
    has_enough = sizes.sum(axis=1).min() >= _FEWEST
    sizes /= now.ledger.crowding(members)  # The training rows are taken to be grouped alike.
    centres = (then.plausible[:, members] @ shares).tolist()
    mean = float(shares @ now.observed[members])
    gap = max(min(centres) - mean, mean - max(centres))
    if not has_enough or gap <= TOLERANCE * abs(mean):
        return 1.0
    worth = 1 / (shares**2 / sizes).sum(axis=1)  # The independent rows of each side.
    freedom = max((1 / worth).sum() ** 2 / (1 / worth**2 / np.maximum(worth - 1, 1)).sum(), 1)
    error = math.sqrt((shares**2 * now.variances[members] / sizes).sum())
    error *= 1 + _SKEW / math.sqrt(freedom + 1)
    return chance_of_deviate(gap / error if error else math.inf, freedom)
