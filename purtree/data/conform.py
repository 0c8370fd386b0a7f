"""Reading new rows under the schema of a model, whose column types rule."""

import logging
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
from attrs import evolve

from purtree._checks import listing, suggest
from purtree.data.build import has_target, open_table, row_weights
from purtree.data.dataset import Dataset, dataset_table
from purtree.data.schema import Feature, Schema, find_name
from purtree.data.table import Column, Table
from purtree.data.values import Floats, as_text
from purtree.errors import DataError, warn

_MANY = 5  # Rows.


def column_for(table: Table, feature: Feature, role: str = "which the model tests") -> Column:
    name = find_name(feature.name, table.names)
    if name is None:
        advice = suggest(feature.name, table.names)
        raise DataError(f"The rows have no column {feature.name!r}, {role}. {advice}")
    return table.column(name, feature)


def encode_rows(
    source: Any, schema: Schema, tested: Collection[str], options: Mapping[str, Any]
) -> tuple[int, dict[str, Floats]]:
    """The number of rows and the encoded columns that a model tests."""
    if isinstance(source, Dataset) and source.schema.features == schema.features:
        return len(source), {name: source.values[schema.positions[name]] for name in tested}
    table = open_table(source, options)
    if table.blank_lines:
        warn(f"Lines with only empty cells get no answer: {listing(table.blank_lines)}.")
    if not table.n_rows:
        return 0, {name: np.empty(0) for name in tested}
    return table.n_rows, {name: _encoded(table, schema.feature(name)) for name in tested}


def _encoded(table: Table, feature: Feature) -> Floats:
    """Unknown categories are normal, and only logged, unless the column has nothing else."""
    column = column_for(table, feature)
    values = column.encode(feature)
    if feature.is_discrete and (absent := np.isnan(values)).any():
        unknown = column.take(np.flatnonzero(absent)).used_levels()
        note = f"Column {feature.name!r} holds {listing(unknown)}, which the model does not know"
        if len(unknown) > 1 and table.n_rows >= _MANY and absent.all():
            warn(f"{note}, and none of its own {listing(feature.categories)}.")
        elif unknown:
            logging.getLogger("purtree").info("%s: read as missing.", note)
    return values


def conform(
    source: Any, schema: Schema, needed: Collection[str], what: str, weights: str | None = None
) -> Dataset:
    """Labelled rows under the schema, with any class that it lacks added after its own.

    Features that are not needed are left missing.
    """
    if isinstance(source, Dataset) and source.schema == schema and len(source):
        return source
    table = dataset_table(source) if isinstance(source, Dataset) else open_table(source, {})
    if not table.n_rows:
        raise DataError(f"{what} has no rows.")
    target = schema.target
    labels = column_for(table, target, "the target")
    rows = np.flatnonzero(has_target(labels, target.name))
    if not len(rows):
        raise DataError(f"{what} has no rows with a value of {target.name!r}.")
    labels = labels.take(rows)
    y = np.array(labels.encode(target))
    if target.is_discrete and np.isnan(y).any():
        labels = labels.leveled()
        levels, unseen = labels.levels or (), np.isnan(y)
        codes, y[unseen] = np.unique(labels.values[unseen], return_inverse=True)
        y[unseen] += len(target.categories)
        new = [as_text(levels[code]) for code in codes]
        warn(f"{what} has classes that the model lacks, which count as errors: {listing(new)}.")
        target = evolve(target, categories=(*target.categories, *new))
    values = np.full((len(schema.features), len(rows)), np.nan)
    for name in needed:
        feature = schema.feature(name)
        values[schema.positions[name]] = column_for(table, feature).encode(feature)[rows]
    counted = source.weights if isinstance(source, Dataset) else row_weights(table, weights)
    return Dataset(evolve(schema, target=target), values, y, counted[rows])
