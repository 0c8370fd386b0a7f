"""What weights mean, and how many independent rows some weighted or grouped rows are worth."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, get_args

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from purtree.base import checks
from purtree.base.errors import DataError, OptionError, note
from purtree.base.remedies import remedy
from purtree.base.values import Floats, Ints
from purtree.core.data.dataset import Dataset
from purtree.core.data.sampling import Sampling, Weighting

LONGEST_TALLY = 100_000  # Rows.
_VALUES_A_ROW = 2 / 3  # A column with more distinct values than this is not one of a tally,
_FEW_VALUES = 12  # unless they are no more than these.
_COMBINATIONS_A_ROW = 10  # A tally's rows fill a good part of all the combinations.


def checked_weighting(weighting: object, *, has_weights: bool) -> None:
    checks.one_of("weighting", weighting, (None, *get_args(Weighting)))
    if weighting and not has_weights:
        raise OptionError(
            f"{remedy('weighting')} says what weights mean. "
            f"Name their column with {remedy('weights')}."
        )


def _row_kinds(codes: Ints) -> Ints:
    return np.unique(codes, axis=1, return_inverse=True)[1].ravel()


def looks_tallied(columns: Sequence[NDArray[Any]], y: Floats, weights: Floats) -> bool:
    """No two rows are alike, although rows that were drawn one by one would have been.

    They would be if most rows differ from another only in the target, or if the columns have few
    values. But a weight that follows from the class alone is a sample's.
    """
    codes = np.array([np.unique(column, return_inverse=True)[1] for column in (*columns, y)])
    sizes = (codes.max(axis=1) + 1).tolist()
    if max(sizes) > max(_VALUES_A_ROW * len(y), _FEW_VALUES):
        return False
    if _row_kinds(codes).max() + 1 < len(y):
        return False
    kinds = _row_kinds(codes[:-1]) if len(columns) else np.zeros(len(y), np.intp)
    if weights[np.bincount(kinds)[kinds] > 1].sum() > weights.sum() / 2:
        return True
    by_class = len(y) > sizes[-1] == np.unique([y, weights], axis=1).shape[1]
    return not by_class and math.prod(sizes) <= _COMBINATIONS_A_ROW * len(y)


def meaning_of(asked: Sampling, *, is_whole: bool, is_tally: Callable[[], bool]) -> Sampling:
    """The meaning of some weights: the one that is asked for, or else one that is inferred."""
    if asked.weighting == "counts" and not is_whole:
        raise DataError(
            "Some weights are not whole numbers, so they are no counts. "
            f"For a sample's weights, give {remedy('weighting', 'sample')}."
        )
    if asked.weighting:
        return asked
    if is_whole and is_tally():
        note(
            "The weights were taken as counts of like rows. "
            f"If they are a sample's, give {remedy('weighting', 'sample')}."
        )
        return evolve(asked, weighting="counts")
    note(
        "The weights were taken as a sample's, so each row is one observation. "
        f"If they count like rows, give {remedy('weighting', 'counts')}."
    )
    return evolve(asked, weighting="sample")


def with_meaning(data: Dataset, asked: Sampling, unused: Iterable[Ints] = ()) -> Dataset:
    """The rows, with a meaning for their weights. They may be tallied by `unused` columns too."""

    def is_tally() -> bool:
        tries = (list(data.values) + list(more) for more in ((), unused))
        tallied = (looks_tallied(columns, data.y, data.weights) for columns in tries)
        return len(data) <= LONGEST_TALLY and any(tallied)

    if (data.weights != 1).any():
        asked = meaning_of(asked, is_whole=not (data.weights % 1).any(), is_tally=is_tally)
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


def design_of(data: Dataset) -> Design:
    """With the likeness of the target within groups: its intraclass correlation."""
    known = np.flatnonzero(~np.isnan(data.y))
    if data.groups is None or not len(known):
        return Design(data, 1.0)
    y, weights, groups = data.y[known], data.weights[known], data.groups[known]
    if data.classes:
        commonest = np.bincount(y.astype(np.intp), weights).argmax()
        event = data.schema.event
        y = y == (commonest if event is None else data.schema.target.codes[event])
    gaps = y - np.average(y, weights=weights)

    copies = weights if data.schema.sampling.weighting == "counts" else 1

    def pairs(amounts: Floats) -> float:
        """The sum of the products of two rows of one group. A count's copies are such rows."""
        return float((np.bincount(groups, amounts) ** 2).sum() - (amounts**2 / copies).sum())

    if_alike = pairs(weights) * np.average(gaps**2, weights=weights)
    return Design(data, min(max(pairs(weights * gaps) / if_alike, 0), 1) if if_alike > 0 else 1.0)
