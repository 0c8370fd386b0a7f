"""How each column's values are spread, so that later rows can be held against them."""

from collections.abc import Iterable, Mapping
from typing import TypeAlias

import numpy as np
from attrs import frozen
from toolz import dissoc

from purtree.base.frozen import FrozenDict
from purtree.base.values import Floats
from purtree.core.data.dataset import Dataset
from purtree.core.data.schema import Feature, Schema
from purtree.core.data.weighting import Design

_BINS = 10
_DECILES = np.arange(1, _BINS) / _BINS
_MOST_ROWS = 1e200  # Beyond any weights, and within what tests of chance can take.
_SORTED = 10_000  # The deciles of a longer table come from so many of its rows.


@frozen
class Profile:
    """How a column's values were spread, in independent rows.

    `marks` are the tops of a measure's bins, or the codes of the commonest categories. `counts`
    has an entry for each mark, then one for all other values, and last one for missing values.
    """

    marks: tuple[float, ...]
    counts: tuple[float, ...]

    def suits(self, feature: Feature) -> bool:
        marks, counts = self.marks, self.counts
        is_sound = len(counts) == len(marks) + 2 < 256 and min(counts) >= 0
        is_sound = is_sound and 0 < sum(counts) < _MOST_ROWS
        codes = range(len(feature.categories))
        is_known = not feature.is_discrete or all(mark in codes for mark in marks)
        return is_sound and is_known and list(marks) == sorted(set(marks))


Profiles: TypeAlias = Mapping[str, Profile]


def profiles_within(profiles: Profiles, schema: Schema) -> Profiles:
    """Without those of columns whose categories a model does not keep."""
    gone = [f.name for f in schema.features if f.name in profiles and f.is_open]
    return FrozenDict(dissoc(dict(profiles), *gone)) if gone else profiles


def binned(feature: Feature, marks: Floats, values: Floats, weights: Floats) -> Floats:
    """The weight of the values in each bin of a profile."""
    if feature.is_discrete:
        places = np.full(len(feature.categories) + 1, len(marks))
        places[marks.astype(np.intp)] = np.arange(len(marks))
        bins = places[np.fmax(values, -1).astype(np.intp)]
    else:
        bins = (values > marks[:, None]).sum(axis=0, dtype=np.uint8)
    bins[np.isnan(values)] = len(marks) + 1
    return np.bincount(bins, weights, len(marks) + 2).astype(np.float64)


def _marks(feature: Feature, values: Floats, weights: Floats) -> Floats:
    known = ~np.isnan(values)
    values, weights = values[known], weights[known]
    if not len(values):
        return values
    if feature.is_discrete:
        sizes = np.bincount(values.astype(np.intp), weights)
        return np.sort(np.argsort(-sizes, kind="stable")[:_BINS]).astype(np.float64)
    order = values.argsort()
    below = weights[order].cumsum()
    return np.unique(values[order[below.searchsorted(_DECILES * below[-1])]])


def independent_weights(data: Dataset) -> Floats:
    """The weights in independent rows. A column may be the same throughout a group."""
    return data.weights if data.schema.sampling.is_plain else data.weights / Design(data, 1).unit()


def profiles_of(data: Dataset, names: Iterable[str]) -> Profiles:
    weights = independent_weights(data)
    some = np.arange(len(data))
    if len(data) > _SORTED:
        some = np.random.default_rng(0).integers(len(data), size=_SORTED)
    profiles = {}
    for name in names:
        feature, values = data.encoded(name)
        marks = _marks(feature, values[some], weights[some])
        counts = binned(feature, marks, values, weights)
        profiles[name] = Profile(tuple(marks.tolist()), tuple(counts.tolist()))
    return FrozenDict(profiles)
