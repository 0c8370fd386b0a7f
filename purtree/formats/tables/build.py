"""From a source and the roles of its columns to a dataset."""

import datetime as dt
import os
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from attrs import evolve, frozen
from pyrsistent import PMap, PVector

from purtree.base import checks
from purtree.base.checks import find_name, require_name
from purtree.base.errors import DataError, OptionError, note, warn
from purtree.base.remedies import remedy
from purtree.base.values import (
    SECOND,
    Answers,
    Bools,
    Floats,
    Ints,
    as_number,
    as_text,
    converter,
    plain,
)
from purtree.core.data.dataset import Dataset
from purtree.core.data.schema import Feature, Kind, Sampling, Schema, Weighting, declared_categories
from purtree.core.data.unknown import near_matches
from purtree.core.data.weighting import checked_weighting, with_meaning
from purtree.formats.tables import identifiers, kinds
from purtree.formats.tables.cells.deciding import read_columns
from purtree.formats.tables.cells.stored import as_trained, at_any_width, with_width
from purtree.formats.tables.cells.written import refusal
from purtree.formats.tables.frames import dataset_table, memory_table
from purtree.formats.tables.options import reading
from purtree.formats.tables.table import Column, Table

_LARGEST_TARGET = 1e100  # Sums of squares must stay finite.
_MOST_NAMED = 1000  # Rows. Only a worked solution shows their names.
_PANDAS_INDEX = re.compile(r"__index_level_\d+__")


def open_table(
    source: object, options: Mapping[str, object], sought: Collection[str] = ()
) -> Table:
    """The source as a table. In a file, the `sought` columns help to find the header."""
    if isinstance(source, Table):
        return source
    checked = reading(options)
    if isinstance(source, str | os.PathLike):
        from purtree.formats.tables.files.formats import file_table  # It is slow to load.

        table = file_table(source, checked, sought)
        checked.require_columns(table.names)
        return table
    if options:
        raise OptionError(f"{checks.listing(options)}: these options are for reading files.")
    return dataset_table(source) if isinstance(source, Dataset) else memory_table(_listed(source))


def _listed(source: object) -> object:
    """A persistent vector as a list. A persistent map has no order, so its columns are sorted."""
    if isinstance(source, PMap):
        return {name: source[name] for name in sorted(source, key=str)}
    if isinstance(source, list | tuple | PVector):
        return [row if type(row) is dict else _listed(row) for row in source]
    return source


@frozen
class Roles:
    """What each column is for. `declared` holds the features whose kind the user gave."""

    target: str
    features: tuple[str, ...]
    declared: Mapping[str, Feature]
    regression: bool
    sampling: Sampling

    @property
    def weights(self) -> str | None:
        return self.sampling.weights


def assign_roles(
    names: Sequence[str],
    *,
    target: str,
    ignore: Iterable[str] = (),
    categorical: Iterable[str] = (),
    numeric: Iterable[str] = (),
    ordinal: Mapping[str, Iterable[object]] | None = None,
    classes: Iterable[object] | None = None,
    weights: str | None = None,
    weighting: Weighting | None = None,
    groups: str | None = None,
    task: str = "classification",
    row_names: str | None = None,
) -> Roles:
    def find(name: object, option: str) -> str:
        if isinstance(name, bool) or not isinstance(name, str | int):
            raise OptionError(f"{option} takes the name of a column, not {checks.short(name)}.")
        return require_name(str(name), names, f"{option} column")

    regression = checks.one_of("task", task, ("classification", "regression")) == "regression"
    target = find(target, "target")
    weights = None if weights is None else find(weights, "weights")
    groups = None if groups is None else find(groups, "groups")
    if groups in (target, weights or target):
        raise OptionError(
            f"The groups' column {groups!r} cannot also be the target or the weights."
        )
    ignored = {find(name, "ignore") for name in checks.names(ignore)}
    if target in ignored or target == weights:
        raise OptionError(f"The target {target!r} cannot also be ignored or hold the weights.")
    declared = {
        find(n, "categorical"): Feature("", "categorical") for n in checks.names(categorical)
    }
    declared |= {find(name, "numeric"): Feature("") for name in checks.names(numeric)}
    for name, levels in checks.instance("ordinal", ordinal or {}, Mapping).items():  # type: ignore[type-abstract]
        order = declared_categories(f"ordinal[{name!r}]", levels)
        declared[find(name, "ordinal")] = Feature("", "ordinal", order)
    if classes is not None:
        declared[target] = Feature("", "categorical", declared_categories("classes", classes))
    if regression:
        if target in declared and declared[target].is_discrete:
            raise OptionError('task="regression" needs a numeric target, without classes.')
        declared[target] = Feature("")
    ignored |= {row_names or "", *filter(_PANDAS_INDEX.fullmatch, names)} - {"", *declared}
    features = tuple(name for name in names if name not in {*ignored, target, weights, groups})
    named = {name: evolve(feature, name=name) for name, feature in declared.items()}
    sampling = Sampling(weights=weights, weighting=weighting, groups=groups)
    return Roles(target, features, named, regression, sampling)


def build_dataset(table: Table, **roles: Any) -> Dataset:
    if not table.n_rows:
        raise DataError("The table is empty: it has no rows.")
    plan = _with_own_weights(table, assign_roles(table.names, row_names=table.row_names, **roles))
    undeclared = set(plan.features).difference(plan.declared)
    table.review(undeclared)
    has_weights = bool(plan.weights) or table.weights is not None
    checked_weighting(plan.sampling.weighting, has_weights=has_weights)
    used = (*plan.features, plan.target, plan.weights, plan.sampling.groups)
    if table.row_names and table.row_names not in used:
        note("The first column has no heading and only names the rows: it is no feature.")
    wanted = {name: plan.declared.get(name) for name in (plan.target, *plan.features)}
    if plan.weights:
        wanted[plan.weights] = Feature(plan.weights)
    as_stored = {name: feature and at_any_width(feature) for name, feature in wanted.items()}
    columns = dict(read_columns(table, as_stored, None if plan.regression else plan.target))
    labels = columns.pop(plan.target)
    if any(isinstance(level, dt.time) for level in labels.levels or ()):
        [(_, labels)] = read_columns(table, {plan.target: Feature(plan.target, "categorical")})
    weights = row_weights(table, plan.weights, columns)
    kept = np.flatnonzero(has_target(labels, plan.target) & (weights > 0))
    if not len(kept):
        raise DataError(f"No row has both a value of {plan.target!r} and a weight above zero.")

    def kept_of(column: Column) -> Column:
        return column if len(kept) == table.n_rows else column.take(kept)

    target, y = _target(table, plan, kept_of(labels), kept, _rows_behind(weights[kept], plan))
    values = np.empty((len(plan.features), len(kept)))
    features = []
    faults = []
    for position, name in enumerate(plan.features):
        column = kept_of(columns.pop(name))
        try:
            features.append(_feature(table, name, wanted[name], column))
            values[position] = _encode(table, features[-1], column, kept)
            is_complete = not np.isnan(values[position].min())
            features[-1] = evolve(_surveyed(features[-1], values[position]), complete=is_complete)
            features[-1] = with_width(features[-1], values[position])
        except DataError as fault:
            faults.append(fault)
    if faults:
        raise DataError(refusal(faults))
    names = row_names(table, wanted, kept)
    groups = row_groups(table, plan.sampling.groups, kept, required=True)
    schema = Schema(features, target)
    data = Dataset(schema, values, y, weights[kept], (), names, groups)
    data = with_meaning(data, plan.sampling)
    if table.is_text:
        _check_text(table, data, ends_with_last_row=kept[-1] == table.n_rows - 1)
    data = identifiers.with_identifiers(data, undeclared)
    identifiers.note_identifiers(data)
    return data


def _with_own_weights(table: Table, plan: Roles) -> Roles:
    """The roles with the column by which the file is weighted, unless that was given another."""
    name = table.weight_column
    if name is None or plan.weights or name not in plan.features or name in plan.declared:
        return plan
    if not plan.sampling.weighting and not any(cell % 1 for cell in table.cells(name) if cell):
        raise DataError(
            f"The file is weighted by {name!r}. If a row stands for that many cases, give "
            f"{remedy('weights', name)} and {remedy('weighting', 'counts')}; for a survey's "
            f"weights, {remedy('weighting', 'sample')}; to use none, {remedy('ignore', [name])}."
        )
    note(f"The file is weighted by {name!r}.")
    features = tuple(other for other in plan.features if other != name)
    return evolve(plan, features=features, sampling=evolve(plan.sampling, weights=name))


def _rows_behind(weights: Floats, plan: Roles) -> float:
    return float(weights.sum()) if plan.sampling.weighting == "counts" else len(weights)


def _feature(table: Table, name: str, declared: Feature | None, column: Column) -> Feature:
    if declared is None:
        feature = kinds.infer_feature(name, column)
        if feature.is_discrete and not (column.declared or table.is_text):
            kinds.warn_of_numbers_as_text(feature)
    else:
        open_ended = declared.kind == "categorical"
        feature = kinds.discrete_feature(name, column) if open_ended else declared
    moments = column.levels if feature.is_temporal and column.levels else ()
    zoned = column.notation.zoned or any(getattr(moment, "tzinfo", None) for moment in moments)
    notation = evolve(column.notation, zoned=zoned)
    return as_trained(evolve(feature, notation=notation, title=table.titles.get(name, "")))


def row_names(table: Table, used: Collection[str], kept: Ints) -> Answers | None:
    """Those in an unused first column that numbers or names the rows, or else their positions."""
    if table.n_rows <= _MOST_NAMED and not find_name(table.names[0], list(used)):
        names = [as_text(plain(cell)).strip() for cell in table.cells(table.names[0])]
        measured = any(as_number(name) is not None and not name.isdecimal() for name in names)
        if len(set(names) - {"", "None"}) == len(names) and not measured:
            return np.array(names, dtype=object)[kept]
    return None if len(kept) == table.n_rows else np.asarray(kept + 1)


def table_feature(table: Table, name: str, declared: Feature | None) -> Feature:
    """What one column would be in a dataset."""
    [(_, column)] = read_columns(table, {name: declared})
    feature = _feature(table, name, declared, column)
    return _surveyed(feature, column.encode(feature))


def _surveyed(feature: Feature, values: Floats) -> Feature:
    is_whole = _is_whole(feature, values)
    is_count = is_whole and feature.kind == "numeric"
    is_binary = bool(is_count and np.nanmax(values) == 1 and np.nanmin(values) == 0)
    return evolve(feature, whole=is_whole, binary=is_binary)


def _is_whole(feature: Feature, values: Floats) -> bool:
    if feature.is_discrete or feature.kind == "date":
        return False
    scaled = values / SECOND if feature.is_temporal else values
    has_fraction = any((np.floor(part) < part).any() for part in (scaled[:100], scaled))
    return not (has_fraction or np.isnan(scaled).all())


def is_present(column: Column) -> Bools:
    if column.levels is None:
        return np.asarray(column.values == column.values)
    present = np.array([*(level is not None for level in column.levels), False])
    return np.asarray(present[column.values])


def has_target(labels: Column, name: str) -> Bools:
    """Which rows have a target, with a warning that counts the others."""
    present = is_present(labels)
    warn_of_dropped(int((~present).sum()), name)
    return present


def warn_of_dropped(count: int, target: str) -> None:
    if count:
        rows = "1 row has" if count == 1 else f"{count} rows have"
        warn(f"{rows} no value of the target {target!r}: dropped.")


def check_declared(feature: Feature, levels: Iterable[object]) -> None:
    convert = converter(feature.categories[0])
    if unknown := [level for level in levels if convert(level) not in feature.codes]:
        raise DataError(
            f"Column {feature.name!r} holds {checks.listing(unknown)}, but its declared values "
            f"are {checks.listing(feature.categories)}.{near_matches(feature, unknown).advice}"
        )


def row_weights(table: Table, name: str | None, columns: Mapping[str, Column]) -> Floats:
    """Those in the named column, or else those of the file itself."""
    if name is not None:
        weights = columns[name].encode(Feature(name))
    else:
        weights = np.ones(table.n_rows) if table.weights is None else table.weights
    bad = np.flatnonzero(~((weights >= 0) & (weights <= _LARGEST_TARGET)))
    if len(bad):
        weight = weights[bad[0]]
        fault = "negative" if weight < 0 else "missing" if np.isnan(weight) else "too large"
        place = f" in column {name!r}" if name else ""
        raise DataError(f"{table.where(int(bad[0]))}: the weight{place} is {fault}.")
    return weights


def row_groups(table: Table, name: str | None, kept: Ints, *, required: bool) -> Ints | None:
    """The number of each kept row's group. Unless one is `required`, a row may stand alone."""
    if name is None:
        return None
    [(_, column)] = read_columns(table, {name: Feature(name, "categorical")})
    column = column.take(kept).leveled()
    present = is_present(column)
    if required and len(absent := kept[~present]):
        raise DataError(f"{table.where(int(absent[0]))}: the group in column {name!r} is missing.")
    return np.unique(np.where(present, column.values, -1 - kept), return_inverse=True)[1]


def _target(
    table: Table, plan: Roles, labels: Column, kept: Ints, n_rows: float
) -> tuple[Feature, Floats]:
    target = plan.declared.get(plan.target)
    if not plan.regression:
        labels = labels.leveled()
    if not plan.regression and not (target and target.categories):
        target = kinds.class_feature(plan.target, labels, n_rows, confirmed=target is not None)
    assert target is not None
    y = np.array(_encode(table, target, labels, kept))
    if np.abs(y).max() > _LARGEST_TARGET:
        raise DataError(f"The target {plan.target!r} has values beyond {_LARGEST_TARGET:g}.")
    kind: Kind = "numeric" if plan.regression else "categorical"
    title = table.titles.get(plan.target, "")
    notation = evolve(labels.notation, spellings=())
    return evolve(target, kind=kind, notation=notation, title=title), y


def _encode(table: Table, feature: Feature, column: Column, kept: Ints) -> Floats:
    if feature.categories:
        check_declared(feature, column.used_levels())
    values = column.encode(feature)
    infinite = np.isinf(values)
    if infinite.any():
        raise DataError(
            f"{table.where(int(kept[infinite.argmax()]))}: column {feature.name!r} is infinite. "
            "Replace that with a number or a missing value."
        )
    return values


def _check_text(table: Table, data: Dataset, *, ends_with_last_row: bool) -> None:
    empty = [name for name, v in zip(data.features, data.values, strict=True) if np.isnan(v).all()]
    if empty:
        names = checks.listing(empty)
        warn(f"Column {names} has no values. If it holds formulas, save their results.")
    if ends_with_last_row and table.origin and table.origin.options.skip is None:
        _refuse_totals(table, data)


def _refuse_totals(table: Table, data: Dataset) -> None:
    """Refuse a last row that holds the sums of every numeric column."""
    features = [*data.schema.features, data.schema.target]
    columns = [
        column
        for feature, column in zip(features, [*data.values, data.y], strict=True)
        if feature.kind == "numeric" and not np.isnan(column[-1])
    ]
    with np.errstate(over="ignore", invalid="ignore"):
        sums = all(
            np.isclose(np.nansum(column[:-1]), column[-1], rtol=1e-6, atol=0) for column in columns
        )
    if sums and sum(np.count_nonzero(column[:-1] > 0) for column in columns) >= 8:
        last = table.n_rows - 1
        raise DataError(
            f"{table.where(last)} holds the sums of the rows above it. Leave it out with "
            f"{remedy('skip', [table.line(last)])}, or keep it with {remedy('skip', [])}."
        )
