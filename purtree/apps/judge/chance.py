"""What chance alone can do to a rate or a mean."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from purtree.base.values import Floats


def wilson(events: float, rows: float, confidence: float) -> tuple[float, float]:
    """The score interval for a rate (Wilson, 1927)."""
    from statistics import NormalDist

    if not rows:
        return 0.0, 1.0
    z = NormalDist().inv_cdf(0.5 + confidence / 2)
    middle = (events + z * z / 2) / (rows + z * z)
    half = z * math.sqrt(max(events * (rows - events), 0) / rows + z * z / 4) / (rows + z * z)
    return middle - half if events else 0.0, middle + half if events < rows else 1.0


def _student_table(freedom: float) -> tuple[Floats, Floats]:
    """Angles θ, and the chance that Student's t lies within √ν·tan θ, for a freedom ν ≥ 1.

    The density of θ is in proportion to cos θ to the power ν − 1.
    """
    angles = np.linspace(0, min(math.pi / 2, 12 / math.sqrt(freedom)), 4001)
    areas = np.append(0, (np.cos((angles[1:] + angles[:-1]) / 2) ** (freedom - 1)).cumsum())
    return angles, areas / areas[-1]


def student(freedom: float, confidence: float) -> float:
    """The deviate within which Student's t lies with this chance."""
    angles, chances = _student_table(freedom)
    return math.sqrt(freedom) * math.tan(np.interp(confidence, chances, angles))


def chance_of_deviate(deviate: float, freedom: float) -> float:
    """The chance that Student's t lies further from zero than this."""
    angle = math.atan(deviate / math.sqrt(freedom))
    return 1 - float(np.interp(angle, *_student_table(freedom)))


def beyond_chance(chances: Sequence[float], alarms: float) -> list[bool]:
    """Which of several tests count, by the rule of Benjamini and Hochberg (1995).

    If nothing has changed, the chance that any does is at most `alarms`.
    """
    ranked = enumerate(sorted(chances), 1)
    limit = max((own for rank, own in ranked if own <= alarms * rank / len(chances)), default=-1)
    return [own <= limit for own in chances]


def chance_of_rise(then: float, rows_then: float, now: float, rows_now: float) -> float:
    """The chance of a rate as high as `now` or higher, if nothing has changed since `then`.

    This is Fisher's exact test (1935), one-sided. Counts need not be whole, and a rate that has
    not risen gives 1.
    """
    if not now > then:
        return 1.0
    a, b = now * rows_now, (1 - now) * rows_now
    c, d = then * rows_then, (1 - then) * rows_then
    margins = sum(math.lgamma(total + 1) for total in (a + b, c + d, a + c, b + d))
    cells = sum(math.lgamma(count + 1) for count in (a, b, c, d, a + b + c + d))
    # Each further table moves one event from then to now. Ten deviations on, none counts.
    moved = np.arange(min(int(min(b, c) + 1e-9), 50 + int(10 * math.sqrt(min(a, b, c, d)))))
    ratios = (b - moved) * (c - moved) / ((a + moved + 1) * (d + moved + 1))
    return min(math.exp(margins - cells) * float(1 + ratios.cumprod().sum()), 1.0)


def chance_of_change(
    then: tuple[float, float], rows_then: float, now: float, rows_now: float
) -> float:
    """As `chance_of_rise`, but either way, from a rate that lay anywhere in a range."""
    lowest, highest = then
    rise = chance_of_rise(highest, rows_then, now, rows_now)
    fall = chance_of_rise(1 - lowest, rows_then, 1 - now, rows_now)
    return min(2 * min(rise, fall), 1.0)


def chi_square_below(statistic: float, freedom: int) -> float:
    """By the series of the incomplete gamma function (DLMF 8.7.1), to ten deviations."""
    a, x = freedom / 2, statistic / 2
    if not 0 < x < a + 10 * math.sqrt(a) + 30:
        return float(x > 0)
    terms = (x / (a + np.arange(1, 200 + 30 * math.isqrt(freedom)))).cumprod()
    return min(math.exp(a * math.log(x) - x - math.lgamma(a + 1)) * float(1 + terms.sum()), 1.0)


def chance_of_likeness(first: Floats, second: Floats) -> float:
    """The chance that two independent samples' counts are as nearly in proportion as these.

    This is the lower tail of Pearson's statistic. Tables of counts are compared line by line.
    """
    statistic, freedom = 0.0, 0
    for own, other in zip(np.atleast_2d(first), np.atleast_2d(second), strict=True):
        if own.any() and other.any():
            table = np.array([own, other])[:, own + other > 0]
            expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
            statistic += float(((table - expected) ** 2 / expected).sum())
            freedom += table.shape[1] - 1
    return chi_square_below(statistic, freedom) if freedom else 1.0


def interval(rates: Iterable[float], size: float, confidence: float) -> tuple[float, float]:
    """The span of Wilson's intervals about some rates, for so many independent rows."""
    lows, highs = zip(*(wilson(rate * size, size, confidence) for rate in rates), strict=True)
    return min(lows), max(highs)
