"""Categories in the order in which a table first shows them, as a textbook lists them."""

from collections.abc import Collection
from typing import Literal, TypeAlias

import numpy as np
from attrs import evolve

from purtree.base.values import Floats, Value
from purtree.core.data.dataset import Dataset
from purtree.core.data.schema import Feature

Order: TypeAlias = Literal["sorted", "table"]


def _first_seen(feature: Feature, codes: Floats) -> tuple[Value, ...]:
    """The categories in order of first appearance. Those without rows come last."""
    used, rows = np.unique(codes[~np.isnan(codes)], return_index=True)
    seen = map(feature.decode, used[rows.argsort()].tolist())
    return tuple(dict.fromkeys([*seen, *feature.categories]))


def in_table_order(data: Dataset, settled: Collection[str]) -> Dataset:
    """The same rows. Ordinal columns and the `settled` ones keep the order that they have."""

    def recoded(feature: Feature, codes: Floats) -> tuple[Feature, Floats]:
        if feature.kind != "categorical" or feature.name in settled:
            return feature, codes
        ordered = evolve(feature, categories=_first_seen(feature, codes))
        new_codes = np.array([*map(ordered.codes.__getitem__, feature.categories), np.nan])
        return ordered, new_codes[np.nan_to_num(codes, nan=-1).astype(np.intp)]

    columns = list(map(recoded, data.schema.features, data.values))
    target, y = recoded(data.schema.target, data.y)
    features = [feature for feature, _ in columns]
    schema = evolve(data.schema, features=features, target=target)
    values = np.array([codes for _, codes in columns]).reshape(data.values.shape)
    return evolve(data, schema=schema, values=values, y=y)
