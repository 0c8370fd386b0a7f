"""Whether a model can read a batch of rows, judged by what its training rows were like.

Each refusal needs a fault that is both large and beyond chance, so a few odd rows pass.
"""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple

import numpy as np

from purtree.base.checks import listing, short, unused
from purtree.base.errors import DataError
from purtree.base.remedies import remedy
from purtree.base.values import Floats, as_text
from purtree.core.data.profiles import Profile
from purtree.core.data.schema import Feature, Schema
from purtree.core.data.units import is_multiple
from purtree.core.data.unknown import near_matches, unseen_value
from purtree.core.rules.model import Model, to_rules
from purtree.formats.tables.table import Column, Table

_BEYOND_CHANCE = 0.001
FEWEST = 3  # Odd rows.
_FEWEST_RESPELT = 5
_LONGEST_RUN = 100  # Rows. Blanks that are common come in runs, as in a table's earliest years.
_EXPECTED = 10  # Rows of a category, whose absence is then beyond chance.
_EXACT_ROWS = 1_000_000  # A larger batch has no error to speak of, and is scaled down to this.
_RARE = 0.05  # A share of odd rows that any batch may have, besides what training predicts.
_MOSTLY = 0.9
_FAR = 30  # A ratio of sizes that is nearer to a factor of 100 or 1,000 than to none.
_WELL_ABOVE = 3
_FEWEST_MARKS, _VARIED = 5, 20  # Different numbers that show a scale: in training, and in a batch.
_NARROW = 4  # The ratio of the last decile to the first.
_GLANCE = 100  # Rows, which nearly always show that nothing is amiss.


ROUTE = f"To answer the rows as they are, give {remedy('unknown', 'route')}."


class Batch(NamedTuple):
    """A tested column of some rows: as it was read, and as the model's numbers."""

    feature: Feature
    column: Column
    values: Floats


def _is_improbable(odd: int, rows: int, seen: float, trained: float) -> bool:
    """Whether `odd` of `rows` are too many, where training had `seen` of `trained` like them.

    The chance is the upper tail of a beta-binomial, which allows for both samples' error.
    """
    a, b = seen + 1 + _RARE * trained, max(trained - seen, 0) + 1
    if odd < FEWEST or not trained or odd <= rows * a / (a + b):
        return False
    odd, rows = min(odd, odd * _EXACT_ROWS // rows), min(rows, _EXACT_ROWS)
    k = np.arange(rows)
    steps = np.log((rows - k) * (k + a) / ((k + 1) * (rows - k - 1 + b)))
    logs = np.concatenate([[0], steps.cumsum()])
    chances = np.exp(logs - logs.max())
    return bool(chances[odd:].sum() < _BEYOND_CHANCE * chances.sum())


def _seen_once(feature: Feature, profile: Profile) -> float:
    """At most how many training rows were alone in their category."""
    *listed, others, _ = profile.counts
    unlisted = len(feature.categories) - len(listed)
    return sum(count < 1.5 for count in listed) + min(others, unlisted)


def unknown_fault(
    model: Model, feature: Feature, counts: Mapping[object, int], rows: int
) -> str | None:
    """By Good and Turing, new categories are as common as those that training saw once.

    Twice as many are allowed. No single one of them is common, since training missed it.
    """
    if list(counts) in ([], [unseen_value(feature)]):
        return None
    profile = _profile(model, feature)
    once, trained = _seen_once(feature, profile), sum(profile.counts)
    total = sum(counts.values())
    are_many = _is_improbable(total, rows, 2 * once, trained + once)
    unknown = sorted(counts, key=counts.__getitem__, reverse=True)
    near, most = near_matches(feature, unknown), counts[unknown[0]]
    misspelt = {*near.spelling, *near.slips}
    respelt = sum(n for own, n in counts.items() if as_text(own) in misspelt)
    # Without training rows, nothing shows that it is the model that has the right spelling.
    is_respelt = respelt > _RARE * rows and respelt >= _FEWEST_RESPELT if trained else respelt
    is_common = _is_improbable(most, rows, math.log1p(once), trained)
    if not (are_many or is_common or is_respelt):
        return None
    advice = near.advice or (
        f" Its own are {listing(feature.categories)}. Mend the rows, or map a file's cells with "
        f"{remedy('recode')}, or name those that mean missing with {remedy('missing_values')}."
    )
    return (
        f"Column {feature.name!r} holds {listing(unknown)}, which the model does not know, in "
        f"{total:,} of {rows:,} rows.{advice}"
    )


def unknown_counts(batch: Batch) -> dict[object, int]:
    """The rows of each category that the model does not know."""
    absent = np.flatnonzero(np.isnan(batch.values)) if batch.feature.categories else ()
    if not len(absent):
        return {}
    column = batch.column.take(np.asarray(absent)).leveled()
    levels = [*(column.levels or ()), None]
    counts: Counter[object] = Counter()
    for code, rows in zip(*np.unique(column.values, return_counts=True), strict=True):
        if (level := levels[code]) is not None:
            counts[level if isinstance(level, Hashable) else str(level)] += int(rows)
    return counts


def _lost_a_category(batch: Batch, profile: Profile) -> bool:
    """Whether a common category is absent from a column that had no blanks, and so may be them."""
    if not batch.feature.is_discrete or profile.counts[-1]:
        return False
    expected = np.array(profile.counts[:-2]) * len(batch.values) / sum(profile.counts)
    return bool((expected[~np.isin(profile.marks, batch.values)] >= _EXPECTED).any())


def _blank_fault(batch: Batch, profile: Profile) -> str | None:
    rows, trained = len(batch.values), sum(profile.counts)
    blank = int(np.isnan(batch.values).sum()) - sum(unknown_counts(batch).values())
    had = profile.counts[-1]
    if had > trained / 3 and rows < _LONGEST_RUN:
        return None
    is_gone = blank == rows or (blank >= _MOSTLY * rows and had < trained / 2)
    is_gone = is_gone or _lost_a_category(batch, profile)
    if not (is_gone and _is_improbable(blank, rows, had, trained)):
        return None
    return (
        f"Column {batch.feature.name!r} is blank in {blank:,} of {rows:,} rows, and was in "
        f"{had / trained:.0%} of the training rows. Fill it in."
    )


def _is_rescaled(numbers: Floats, unit: str, profile: Profile) -> bool:
    """Whether numbers other than zero are of another size than those of training."""
    sizes, marks = abs(numbers), np.array(profile.marks)
    if not marks.any():
        return unit == "%" and len(sizes) >= FEWEST and bool(sizes.max() < 1)
    deciles = abs(marks[marks != 0])
    top = deciles.max()
    if unit == "%":
        is_small = sizes.max() < 2 and sizes.max() < top / 10
        is_far = is_small and sizes.max() < deciles.min() / 10
    else:
        is_small = np.quantile(sizes, _MOSTLY) < top / _FAR
        is_far = is_multiple(unit) and sizes.min() > top * _FAR
    counts = profile.counts[:-1]
    if is_small:
        low, high = marks.searchsorted([numbers.min(), numbers.max()])
        odd, seen = len(sizes), sum(counts[low : high + 1])
    else:
        odd, seen = int((sizes > top * _WELL_ABOVE).sum()), sum(counts) / 10  # Past a decile.
    is_most = 2 * odd > len(sizes)
    return bool(is_far) or (is_most and _is_improbable(odd, len(sizes), seen, sum(counts)))


def _unit_fault(batch: Batch, profile: Profile) -> str | None:
    feature, unit = batch.feature, batch.feature.notation.unit
    if not unit or feature.kind != "numeric" or batch.column.notation.unit:
        return None
    numbers = batch.values[np.isfinite(batch.values) & (batch.values != 0)]
    if not (len(numbers) and _is_rescaled(numbers, unit, profile)):
        return None
    advice = "multiply shares of 1 by 100" if unit == "%" else "convert it to that unit"
    return (
        f"Column {feature.name!r} has no unit, and numbers such as {np.median(numbers):g} lie far "
        f"from those of training, which were in {short(unit)}. Write the unit, or {advice}."
    )


def _scale_fault(batch: Batch, profile: Profile) -> str | None:
    """Many different numbers, all far from a column whose own were of about one size.

    In a column that is spread more widely, they might only be the end of a sorted table.
    """
    feature, deciles = batch.feature, profile.marks
    if feature.kind != "numeric" or feature.notation.unit or len(deciles) < _FEWEST_MARKS:
        return None
    if not 0 < max(deciles) <= _NARROW * min(deciles):
        return None
    for values in (batch.values[:_GLANCE], batch.values):
        sizes = abs(values[np.isfinite(values) & (values != 0)])
        if not ((sizes < min(deciles) / 10).all() or (sizes > max(deciles) * _FAR).all()):
            return None
    if len(np.unique(sizes)) < _VARIED:
        return None
    return (
        f"Column {batch.feature.name!r} seems to be on another scale. Its numbers are about "
        f"{np.median(sizes):g}, and training's were about {np.median(deciles):g}. Convert it."
    )


def _profile(model: Model, feature: Feature) -> Profile:
    """A model without profiles may still know how many rows it had, and if any were blank."""
    if feature.name in model.profiles:
        return model.profiles[feature.name]
    rows = sum(rule.support for rule in to_rules(model))
    return Profile((), (rows, 0) if feature.complete else (rows / 2, rows / 2))


def are_test_rows(table: Table, schema: Schema) -> bool:
    """Whether `verify` wrote the table, whose rows are odd on purpose."""
    key = unused("witness", schema.positions)
    return key in table.names and all(as_text(cell).isdecimal() for cell in table.cells(key))


def require_readable(model: Model, batches: Iterable[Batch], *, is_file: bool, way: str) -> None:
    """A frame's missing values are taken at their word. `way` says how to go on regardless."""
    checks = [_unit_fault, *([_blank_fault] if is_file else [])]
    faults = []
    for batch in batches:
        if len(batch.values) >= _VARIED and batch.feature.name in model.profiles:
            faults.append(_scale_fault(batch, model.profiles[batch.feature.name]))
        if batch.feature.notation.unit or np.isnan(batch.values).sum() >= FEWEST:
            faults += [
                unknown_fault(model, batch.feature, unknown_counts(batch), len(batch.values)),
                *(check(batch, _profile(model, batch.feature)) for check in checks),
            ]
    refuse(faults, way)


def refuse(faults: Iterable[str | None], way: str) -> None:
    if found := list(filter(None, faults)):
        raise DataError(" ".join([*found, way]).strip())
