"""What weights mean, and how many independent rows some weighted or grouped rows are worth."""

from typing import get_args

import numpy as np
from attrs import evolve, frozen

from purtree.base import checks
from purtree.base.errors import DataError, OptionError
from purtree.base.remedies import remedy
from purtree.base.values import Floats, Ints, ratio
from purtree.core.data.dataset import Dataset
from purtree.core.data.schema import Sampling, Weighting


def checked_weighting(weighting: object, *, has_weights: bool) -> None:
    checks.one_of("weighting", weighting, (None, *get_args(Weighting)))
    if weighting and not has_weights:
        raise OptionError(
            f"{remedy('weighting')} says what weights mean. "
            f"Name their column with {remedy('weights')}."
        )


def meaning_of(asked: Sampling, *, is_whole: bool) -> Sampling:
    """The meaning of weights that are not all 1. Only fractions speak for themselves."""
    if asked.weighting == "counts" and not is_whole:
        raise DataError(
            "Some weights are not whole numbers, so they are no counts. "
            f"For a sample's weights, give {remedy('weighting', 'sample')}."
        )
    if is_whole and not asked.weighting:
        raise DataError(
            "Whole weights can mean two things. If a row stands for that many identical rows, "
            f"give {remedy('weighting', 'counts')}. If each row is one observation of a survey "
            f"or a sample, give {remedy('weighting', 'sample')}."
        )
    return evolve(asked, weighting=asked.weighting or "sample")


def with_meaning(data: Dataset, asked: Sampling) -> Dataset:
    """The rows, with a meaning for their weights."""
    if not np.isin(data.weights, (0, 1)).all():
        asked = meaning_of(asked, is_whole=not (data.weights % 1).any())
    return evolve(data, schema=evolve(data.schema, sampling=asked))


@frozen(eq=False)
class Design:
    """A dataset's rows, of which two in one group are alike by `likeness`, from 0 to 1."""

    data: Dataset
    likeness: float

    def units(self, rows: Ints, parts: Ints, n_parts: int) -> Floats:
        """For each part of some rows, the weight that is worth one independent row.

        For a sample this is Σw² / Σw, which gives Kish's effective size (1965). Within a group,
        the products of two rows' weights count too, as far as those rows are alike.
        """
        data = self.data
        weights = data.weights[rows]
        is_sample = data.schema.sampling.weighting == "sample"
        squares = np.bincount(parts, weights**2 if is_sample else weights, n_parts)
        if data.groups is not None and len(rows):
            cells, places = np.unique(data.groups[rows] * n_parts + parts, return_inverse=True)
            together = np.bincount(cells % n_parts, np.bincount(places, weights) ** 2, n_parts)
            squares = squares + self.likeness * (together - squares)
        totals = np.bincount(parts, weights, n_parts)
        return np.asarray(squares / np.where(totals > 0, totals, np.nan))

    def unit(self, rows: Ints | None = None) -> float:
        rows = np.arange(len(self.data)) if rows is None else rows
        return self.units(rows, np.zeros(len(rows), np.intp), 1).item()

    def allowing_for(self, rows: Ints, values: Floats, parts: Ints | None = None) -> "Design":
        """This design, or one with the likeness of some rows' values if that is greater."""
        return Design(self.data, max(self.likeness, _likeness(self.data, rows, values, parts) or 0))


def _likeness(data: Dataset, rows: Ints, values: Floats, parts: Ints | None = None) -> float | None:
    """The intraclass correlation of some rows' values, each about the mean of its part."""
    if data.groups is None or not len(rows):
        return None
    weights, groups = data.weights[rows], data.groups[rows]
    parts = np.zeros(len(rows), np.intp) if parts is None else parts
    totals = np.bincount(parts, weights)
    means = np.bincount(parts, weights * values) / np.where(totals > 0, totals, 1)
    gaps = np.where(np.isclose(values, means[parts], rtol=1e-12, atol=0), 0, values - means[parts])
    copies = weights if data.schema.sampling.weighting == "counts" else 1

    def pairs(amounts: Floats) -> float:
        """The sum of the products of two rows of one group. A count's copies are such rows."""
        return float((np.bincount(groups, amounts) ** 2).sum() - (amounts**2 / copies).sum())

    if_alike = pairs(weights) * ratio(weights @ gaps**2, weights.sum())
    return min(max(pairs(weights * gaps) / if_alike, 0), 1) if if_alike > 0 else None


def outcomes_of(data: Dataset, rows: Ints) -> Floats:
    """Some rows' targets as numbers. A class counts as 1: the event, or else the commonest."""
    y = data.y[rows]
    if not (data.classes and len(rows)):
        return y
    commonest = np.bincount(y.astype(np.intp), data.weights[rows]).argmax()
    event = data.schema.event
    return np.where(y == (commonest if event is None else data.schema.target.codes[event]), 1.0, 0)


def design_of(data: Dataset) -> Design:
    """With the likeness of the target within groups."""
    if data.groups is None:
        return Design(data, 1.0)
    known = np.flatnonzero(~np.isnan(data.y))
    likeness = _likeness(data, known, outcomes_of(data, known))
    return Design(data, 1.0 if likeness is None else likeness)
