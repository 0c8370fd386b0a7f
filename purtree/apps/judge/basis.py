"""Whether the rows of a ledger chose its rules, as far as their counts can show."""

import math

import numpy as np

from purtree.apps.judge.chance import chance_of_likeness, chi_square_below
from purtree.apps.judge.exact import chance_of_at_most
from purtree.apps.judge.rated import Basis
from purtree.base.values import Floats
from purtree.core.rules.ledger import Ledger, training_ledger
from purtree.core.rules.records import RuleList

BEYOND_CHANCE = 0.001
_MOST_TYPED = 32  # A longer text of rules was surely learned, perhaps from the rows that count it.
TELLING = 6  # With fewer counts, being in proportion to those of training shows nothing.


def _effective(ledger: Ledger) -> Floats:
    """The statistics in independent rows, which no scale of the weights changes."""
    if ledger.classes:
        return np.asarray(ledger.stats / ledger.units[:, None])
    return np.column_stack([ledger.sizes, ledger.stats[:, 1:]])


def _chance_of_nesting(fewer: Floats, more: Floats) -> float:
    """Where no count exceeds that of the larger sample, the chance of that if they were apart."""
    if (fewer > more).any():
        return 1.0
    share = fewer.sum() / (fewer.sum() + more.sum())
    return math.prod(chance_of_at_most(n // 2, n, share) for n in (fewer + more).tolist())


def _is_too_alike(trained: Ledger, counted: Ledger) -> bool:
    """Whether the counts follow those of training more closely than a new sample's would.

    A part of the training rows does, and so does a table that holds them all. A few counts can be
    in proportion by design, so they must be nearly the same numbers too.
    """
    fewer, more = sorted(map(_effective, (trained, counted)), key=np.sum)
    if _chance_of_nesting(fewer.ravel(), more.ravel()) < BEYOND_CHANCE:
        return True
    if np.count_nonzero(more) < 2 * TELLING and fewer.sum() < 0.9 * more.sum():
        return False
    # A design may fix the sizes of the rules, so the classes within them must be alike too.
    chances = chance_of_likeness(fewer.ravel(), more.ravel()), chance_of_likeness(fewer, more)
    return max(chances) < BEYOND_CHANCE


def _are_means_too_alike(trained: Ledger, counted: Ledger) -> bool:
    """As `_is_too_alike`, for a number. No rule of the smaller sample may have more rows."""
    fewer, more = sorted((trained.sizes, counted.sizes), key=np.sum)
    if (fewer > more + 1e-6).any() or (len(more) < 2 * TELLING and fewer.sum() < 0.9 * more.sum()):
        return False
    (_, then, spread), (_, now, _) = trained.stats.T, counted.stats.T
    telling = (fewer > 1) & (spread > 0)
    errors = spread[telling] * (1 / fewer[telling] + 1 / more[telling])
    statistic = float(((then - now)[telling] ** 2 / errors).sum())
    freedom = int(telling.sum())
    return freedom > 1 and chi_square_below(statistic, freedom) < BEYOND_CHANCE


def _differs_only_where_missing(trained: Ledger, counted: Ledger) -> bool:
    """C4.5 shares out a row with a missing value, and an edit may send it another way.

    The training rows still have training's totals, and those without a gap fit into its counts.
    """
    if counted.placement is None or not counted.rows.any():
        return False
    data, found, _ = counted.placement
    is_sample = data.schema.sampling.weighting == "sample"
    scale = trained.rows.sum() / counted.rows.sum() if is_sample else 1
    if not np.allclose(trained.stats.sum(axis=0), scale * counted.stats.sum(axis=0), atol=0):
        return False
    is_whole = ~np.isnan([data.y, *(data.columns[name] for name in counted.rules.tested)]).any(0)
    whole = np.zeros_like(trained.stats)
    np.add.at(whole, (found[is_whole], data.y[is_whole].astype(np.intp)), data.weights[is_whole])
    return bool((scale * whole <= trained.stats * (1 + 1e-6)).all())


def follows_training(ledger: Ledger) -> bool:
    """Whether the rows are those of training, or are mostly shared with them."""
    trained = ledger if ledger.is_own else training_ledger(ledger.rules)
    if trained is None or trained.stats.shape != ledger.stats.shape:
        return False
    if np.allclose(_effective(trained), _effective(ledger)):
        return True
    if not ledger.classes:
        return _are_means_too_alike(trained, ledger)
    return _differs_only_where_missing(trained, ledger) or _is_too_alike(trained, ledger)


def training_basis(rules: RuleList) -> Basis:
    if len(rules) == 1 or (rules.origin == "written" and len(rules) <= _MOST_TYPED):
        return "other rows"
    return "calibrated" if rules.calibrated else "flattered"


def basis_of(ledger: Ledger) -> Basis:
    return training_basis(ledger.rules) if follows_training(ledger) else "other rows"
