"""Reading new rows under the schema of a model, whose column types and notations rule."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from attrs import evolve, frozen

from purtree.base.checks import find_name, listing, loosely, short, suggest
from purtree.base.errors import DataError, note
from purtree.base.values import DAY, Floats, Ints, as_text
from purtree.core.data.dataset import Dataset
from purtree.core.data.notation import SECONDS
from purtree.core.data.schema import Feature, Sampling, Schema
from purtree.core.data.units import is_worded
from purtree.core.data.unknown import Unknown, report_categories, report_labels
from purtree.core.data.weighting import with_meaning
from purtree.core.rules.model import Model
from purtree.formats.tables.batches import (
    ROUTE,
    Batch,
    are_test_rows,
    require_readable,
    unknown_counts,
)
from purtree.formats.tables.build import (
    has_target,
    is_present,
    open_table,
    row_groups,
    row_names,
    row_weights,
)
from purtree.formats.tables.cells.deciding import read_columns
from purtree.formats.tables.cells.stored import at_any_width
from purtree.formats.tables.identifiers import with_identifiers
from purtree.formats.tables.kinds import discrete_feature
from purtree.formats.tables.table import Column, Table

_MANY = 5  # Rows.


def _columns(table: Table, features: Iterable[Feature], model: Schema) -> dict[str, Column]:
    """The table's column for each feature, under the feature's name."""
    found = {feature: find_name(feature.name, table.names) for feature in features}
    if absent := [feature.name for feature, name in found.items() if name is None]:
        advice = suggest(absent[0], table.names)
        raise DataError(
            f"The rows have no column {listing(absent)}, which the model needs. {advice}"
        )
    wanted = {
        name or "": feature if feature.name in model.positions else at_any_width(feature)
        for feature, name in found.items()
    }
    read = dict(read_columns(table, wanted))
    columns = {feature.name: read[name or ""] for feature, name in found.items()}
    for feature in found:
        if columns[feature.name].notation.unit == SECONDS != feature.notation.unit:
            raise DataError(
                f"Column {feature.name!r} holds durations, but the model had numbers. "
                "Convert it to their unit."
            )
    _check_units([f for f in found if f.kind == "numeric"], columns)
    return columns


def _check_units(features: Iterable[Feature], columns: Mapping[str, Column]) -> None:
    """Refuse a unit other than the model's. Where it had none, 8.5% might mean 8.5 or 0.085."""
    faults = []
    for feature in features:
        column = columns[feature.name]
        own = column.notation.unit
        learned = feature.notation.unit
        if own and own != learned and (learned or own == "%" or is_worded(own)):
            had = short(learned) if learned else "plain numbers"
            faults.append(f"Column {feature.name!r} is in {short(own)}, but the model had {had}.")
    if faults:
        raise DataError(" ".join([*faults, "Convert it, and save it as plain numbers."]))


def _encoded(
    table: Table,
    columns: Mapping[str, Column],
    features: Iterable[Feature],
    reader: Model | None = None,
    policy: Unknown = "route",
    way: str = "",
) -> dict[str, Floats]:
    """The features' numbers. Given the model that is to read them, a batch may be refused."""
    batches = [Batch(f, columns[f.name], columns[f.name].encode(f)) for f in features]
    if reader is None or not (are_test_rows(table, reader.schema)):
        if reader is not None and policy != "route":
            tested = [batch for batch in batches if batch.feature.name in reader.tested]
            require_readable(reader, tested, is_file=bool(table.origin), way=way)
        for batch in batches:
            _report(batch, policy)
    return {batch.feature.name: batch.values for batch in batches}


def _report(batch: Batch, policy: Unknown) -> None:
    feature = batch.feature
    if feature.kind == "date" and (batch.values % DAY > 0).any():
        note(f"Column {feature.name!r} has times of day. The model had whole days, from midnight.")
    if unknown := unknown_counts(batch):
        nothing_else = len(unknown) > 1 and sum(unknown.values()) == len(batch.values) >= _MANY
        report_categories(feature, list(unknown), policy, nothing_else=nothing_else)


def encode_rows(
    source: Any, model: Model, options: Mapping[str, Any], unknown: Unknown = "route"
) -> tuple[int, dict[str, Floats]]:
    """The number of rows and the encoded columns that a model tests. `options` are for reading."""
    schema, tested = model.schema, model.tested
    if _is_encoded(source, schema):
        return len(source), {name: source.values[schema.positions[name]] for name in tested}
    table = open_table(source, options, tested)
    table = table.with_blanks or table
    if not table.n_rows:
        return 0, {name: np.empty(0) for name in tested}
    columns = _columns(table, tested.values(), schema)
    return table.n_rows, _encoded(table, columns, tested.values(), model, unknown, ROUTE)


def require_read_by(model: Model, source: object) -> None:
    """Refuse rows, with or without outcomes, that a model cannot read."""
    if not _is_encoded(source, model.schema):
        table = open_table(source, {}, model.tested)
        columns = _columns(table, model.tested.values(), model.schema)
        _encoded(table, columns, model.tested.values(), model, "check")


def _is_encoded(source: object, schema: Schema) -> bool:
    """Whether it is a dataset with the model's features, in the model's units."""
    if not (isinstance(source, Dataset) and source.is_read_as(schema)):
        return False
    own, wanted = source.schema.features, schema.features
    pairs = zip(own, wanted, strict=True)
    return own is wanted or all(a.notation.unit or not b.notation.unit for a, b in pairs)


def _outcomes(labels: Column, target: Feature, what: str) -> tuple[Feature, Floats]:
    """The target with any class that it lacks added after its own, and the encoded labels."""
    y = np.array(labels.encode(target))
    if target.is_discrete and (unseen := np.isnan(y)).any():
        labels = labels.leveled()
        codes, y[unseen] = np.unique(labels.values[unseen], return_inverse=True)
        y[unseen] += len(target.categories)
        new = [as_text((labels.levels or ())[code]) for code in codes]
        report_labels(target, new, what, nothing_else=bool(unseen.all()))
        target = evolve(target, categories=(*target.categories, *new))
    return target, y


def perhaps_labelled(
    source: object,
    schema: Schema,
    needed: Collection[str],
    weights: str | None,
    *,
    numbers_too: bool = False,
) -> Dataset:
    """As `conform`, but for all rows: the target is NaN where its class is not known yet."""
    table = open_table(source, {}, needed)
    target = schema.target
    if not table.n_rows:
        raise DataError("The table has no rows.")
    labelled = (target.is_discrete or numbers_too) and find_name(target.name, table.names)
    columns = _columns(
        table, [*map(schema.feature, needed), *([target] if labelled else [])], schema
    )
    values = np.full((len(schema.features), table.n_rows), np.nan)
    y = np.full(table.n_rows, np.nan)
    for name, numbers in _encoded(table, columns, map(schema.feature, needed)).items():
        values[schema.positions[name]] = numbers
    if labelled and len(known := np.flatnonzero(is_present(columns[target.name]))):
        target, y[known] = _outcomes(columns[target.name].take(known), target, "The table")
    data = Dataset(evolve(schema, target=target), values, y, np.ones(table.n_rows))
    return _weighed(data, source, table, np.arange(table.n_rows), weights, must_say=False)


def weights_column(names: Sequence[str], remembered: Sampling) -> str | None:
    """The column of a table that holds the weights, if a model was trained with any."""
    if remembered.weights is None:
        return None
    found = find_name(remembered.weights, names)
    if found is None:
        note(
            f"The model was trained with the weights in {remembered.weights!r}. These rows have no "
            "such column, so each counts once."
        )
    return found


def _weighed(
    data: Dataset,
    source: object,
    table: Table,
    kept: Ints,
    named: str | None,
    *,
    must_say: bool = True,
) -> Dataset:
    """Some rows of a table with their weights and groups, in the model's columns unless `named`.

    Whole weights in a column that is named `must_say` what they mean, where there is a way to.
    """
    if isinstance(source, Dataset):
        schema = evolve(data.schema, sampling=source.schema.sampling)
        groups = None if source.groups is None else source.groups[kept]
        return evolve(data, schema=schema, weights=source.weights[kept], groups=groups)
    trained = data.schema.sampling
    name = named or weights_column(table.names, trained) or table.weight_column
    columns = _columns(table, [Feature(name)] if name else [], data.schema)
    if name and not named and not is_present(columns[name]).any():
        note(f"The model's column of weights, {name!r}, is empty here, so each row counts once.")
        name = None
    weights = row_weights(table, name, columns)[kept]
    grouping = find_name(trained.groups, table.names) if trained.groups else None
    is_same = loosely(name or "") == loosely(trained.weights or "")
    meaning = trained.weighting if is_same and (name or table.weights is not None) else None
    is_settled = meaning or (named and must_say)
    if (weights % 1).any() or not is_settled:  # A sample claims the least certainty.
        meaning = "sample" if (weights != 1).any() else None
    data = evolve(data, weights=weights, groups=row_groups(table, grouping, kept, required=False))
    return with_meaning(data, evolve(trained, weights=name, weighting=meaning, groups=grouping))


def _with_categories(feature: Feature, column: Column) -> Feature:
    """A column that a model does not test has no categories, and takes those of the rows."""
    if not feature.is_open:
        return feature
    return evolve(feature, categories=discrete_feature(feature.name, column).categories)


def conform(
    source: object,
    schema: Schema,
    needed: Collection[str],
    what: str,
    weights: str | None = None,
    *,
    reader: Model | None = None,
) -> Dataset:
    """Labelled rows under the schema, with any class that it lacks added after its own.

    Features that are not needed are left missing. Rows that the `reader` cannot read are refused.
    """
    is_suited = isinstance(source, Dataset) and len(source) and source.suits(schema)
    if isinstance(source, Dataset) and is_suited and _is_encoded(source, schema):
        return source.under(schema, needed, what)
    target = schema.target
    features = list(map(schema.feature, needed))
    table = open_table(source, {}, [target.name])
    if not table.n_rows:
        raise DataError(f"{what} has no rows.")
    columns = _columns(table, [target, *features], schema)
    doubtful = [f.name for f in features if f.is_open or f.kind == "numeric"]
    features = [_with_categories(feature, columns[feature.name]) for feature in features]
    read = {feature.name: feature for feature in features}
    schema = evolve(schema, features=[read.get(f.name, f) for f in schema.features])
    rows = np.flatnonzero(has_target(columns[target.name], target.name))
    if not len(rows):
        raise DataError(f"{what} has no rows with a value of {target.name!r}.")
    target, y = _outcomes(columns[target.name].take(rows), target, what)
    values = np.full((len(schema.features), len(rows)), np.nan)
    for name, numbers in _encoded(table, columns, features, reader, "check").items():
        values[schema.positions[name]] = numbers[rows]
    used = [*schema.positions, target.name, weights or schema.sampling.weights or ""]
    names = source.names_of(rows) if isinstance(source, Dataset) else row_names(table, used, rows)
    data = Dataset(evolve(schema, target=target), values, y, np.ones(len(rows)), (), names)
    return with_identifiers(_weighed(data, source, table, rows, weights), doubtful)


@frozen
class Unread:
    """A file, a frame or a dataset, which is read when a model says how."""

    rows: object

    def under(self, schema: Schema, needed: Collection[str], what: str) -> Dataset:
        return conform(self.rows, schema, needed, what)
