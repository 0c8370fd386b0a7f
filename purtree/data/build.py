"""From a source and the roles of its columns to a dataset."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from attrs import evolve, frozen

from purtree import _checks
from purtree.data import kinds
from purtree.data.dataset import Dataset, dataset_table
from purtree.data.frames import memory_table
from purtree.data.options import reading
from purtree.data.schema import Feature, Schema, find_name, loosely, require_name
from purtree.data.table import Column, Table
from purtree.data.values import Floats, Ints, converter
from purtree.errors import DataError, OptionError, warn

_LARGEST_TARGET = 1e100  # Sums of squares must stay finite.


def open_table(source: Any, options: Mapping[str, Any]) -> Table:
    if isinstance(source, Table):
        return source
    checked = reading(options)
    if isinstance(source, str | os.PathLike):
        from purtree.data.formats import file_table

        return file_table(source, checked)
    if options:
        raise OptionError(f"{_checks.listing(options)}: these options are for reading files.")
    return dataset_table(source) if isinstance(source, Dataset) else memory_table(source)


@frozen
class Roles:
    """What each column is for. `declared` holds the features whose kind the user gave."""

    target: str
    features: tuple[str, ...]
    weights: str | None
    declared: Mapping[str, Feature]
    regression: bool


def assign_roles(
    names: Sequence[str],
    *,
    target: str,
    ignore: Iterable[str] = (),
    categorical: Iterable[str] = (),
    numeric: Iterable[str] = (),
    ordinal: Mapping[str, Iterable[Any]] | None = None,
    classes: Iterable[Any] | None = None,
    weights: str | None = None,
    task: str = "classification",
) -> Roles:
    def find(name: object, option: str) -> str:
        if isinstance(name, bool) or not isinstance(name, str | int):
            raise OptionError(f"{option} takes the name of a column, not {_checks.short(name)}.")
        return require_name(str(name), names, f"{option} column")

    regression = _checks.one_of("task", task, ("classification", "regression")) == "regression"
    target = find(target, "target")
    weights = None if weights is None else find(weights, "weights")
    ignored = {find(name, "ignore") for name in _checks.names(ignore)}
    if target in ignored or target == weights:
        raise OptionError(f"The target {target!r} cannot also be ignored or hold the weights.")
    declared = {
        find(n, "categorical"): Feature("", "categorical") for n in _checks.names(categorical)
    }
    declared |= {find(name, "numeric"): Feature("") for name in _checks.names(numeric)}
    for name, levels in _checks.instance("ordinal", ordinal or {}, Mapping).items():  # type: ignore[type-abstract]
        order = kinds.declared_categories(f"ordinal[{name!r}]", levels)
        declared[find(name, "ordinal")] = Feature("", "ordinal", order)
    if classes is not None:
        declared[target] = Feature("", "categorical", kinds.declared_categories("classes", classes))
    if regression:
        if target in declared and declared[target].is_discrete:
            raise OptionError('task="regression" needs a numeric target, without classes.')
        declared[target] = Feature("")
    features = tuple(name for name in names if name not in {*ignored, target, weights})
    named = {name: evolve(feature, name=name) for name, feature in declared.items()}
    return Roles(target, features, weights, named, regression)


def build_dataset(table: Table, **roles: Any) -> Dataset:
    if not table.n_rows:
        raise DataError("The table is empty: it has no rows.")
    _refuse_buried_header(table, roles["target"])
    plan = assign_roles(table.names, **roles)
    labels = table.column(plan.target, plan.declared.get(plan.target))
    weights = row_weights(table, plan.weights)
    kept = np.flatnonzero(has_target(labels, plan.target) & (weights > 0))
    if not len(kept):
        raise DataError(f"No row has both a value of {plan.target!r} and a weight above zero.")
    rows = None if len(kept) == table.n_rows else kept
    warn_of_light_weights(float(weights.sum()), len(kept))
    target, y = _target(table, plan, labels if rows is None else labels.take(rows), kept)
    values = np.empty((len(plan.features), len(kept)))
    features = []
    for position, name in enumerate(plan.features):
        declared = plan.declared.get(name)
        column = table.column(name, declared)
        column = column if rows is None else column.take(rows)
        if declared is None:
            feature = kinds.infer_feature(name, column)
            if feature.is_discrete and not (column.declared or table.is_text):
                kinds.warn_of_numbers_as_text(feature)
        else:
            open_ended = declared.kind == "categorical"
            feature = kinds.discrete_feature(name, column) if open_ended else declared
        values[position] = _encode(table, feature, column, kept)
        if table.is_text and np.isnan(values[position]).all():
            warn(f"Column {name!r} has no values. If it holds formulas, save their results.")
        kinds.warn_of_identifier(feature, values[position], alone=len(plan.features) == 1)
        features.append(feature)
    data = Dataset(Schema(features, target), values, y, weights[kept])
    if table.may_end_in_totals and kept[-1] == table.n_rows - 1:
        _refuse_totals(table, data)
    return data


def _refuse_buried_header(table: Table, target: object) -> None:
    if table.is_text and not find_name(str(target), table.names):
        for name in table.names:
            early = list(map(loosely, table.cells(name)[:20]))
            if loosely(str(target)) in early:
                raise DataError(
                    f"{table.where(early.index(loosely(str(target))))} looks like the header, "
                    f"since it names {target!r}. Leave out the lines above it with skip= (--skip)."
                )


def has_target(labels: Column, name: str) -> Any:
    """Which rows have a target, with a warning that counts the others."""
    if labels.levels is None:
        present = labels.values == labels.values
    else:
        present = np.array([*(level is not None for level in labels.levels), False])[labels.values]
    warn_of_dropped(int((~present).sum()), name)
    return present


def warn_of_dropped(count: int, target: str) -> None:
    if count:
        rows = "1 row has" if count == 1 else f"{count} rows have"
        warn(f"{rows} no value of the target {target!r}: dropped.")


def warn_of_light_weights(total: float, n_rows: int) -> None:
    if total < 0.5 * n_rows:
        warn(
            f"The weights sum to {total:.4g} over {n_rows} rows. Size limits and pruners count a "
            "weight of 1 as one row, so scale the weights to average about 1."
        )


def check_declared(feature: Feature, levels: Iterable[Any]) -> None:
    convert = converter(feature.categories[0])
    if unknown := [level for level in levels if convert(level) not in feature.codes]:
        raise DataError(
            f"Column {feature.name!r} holds {_checks.listing(unknown)}, but its declared values "
            f"are {_checks.listing(feature.categories)}."
        )


def row_weights(table: Table, name: str | None) -> Floats:
    if name is None:
        return np.ones(table.n_rows)
    weights = table.column(name, Feature(name)).encode(Feature(name))
    bad = np.flatnonzero(~((weights >= 0) & (weights <= _LARGEST_TARGET)))
    if len(bad):
        weight = weights[bad[0]]
        fault = "negative" if weight < 0 else "missing" if np.isnan(weight) else "too large"
        raise DataError(f"{table.where(int(bad[0]))}: the weight in column {name!r} is {fault}.")
    return weights


def _target(table: Table, plan: Roles, labels: Column, kept: Ints) -> tuple[Feature, Floats]:
    target, labels = plan.declared.get(plan.target), labels if plan.regression else labels.leveled()
    if not plan.regression and not (target and target.categories):
        target = kinds.class_feature(plan.target, labels, len(kept), confirmed=target is not None)
        marker = next((c for c in target.categories if c in ("?", "NA", "n/a", "N/A")), None)
        if marker and table.is_text and plan.target not in plan.declared:
            warn(
                f"{marker!r} is read as a class of {plan.target!r}. If it means missing, give "
                f"missing_values=[{marker!r}] (--missing-values)."
            )
    assert target is not None
    y = np.array(_encode(table, target, labels, kept))
    if np.abs(y).max() > _LARGEST_TARGET:
        raise DataError(f"The target {plan.target!r} has values beyond {_LARGEST_TARGET:g}.")
    return evolve(target, kind="numeric" if plan.regression else "categorical"), y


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
        raise DataError(
            f"{table.where(table.n_rows - 1)} holds the sums of the rows above it. Leave that line "
            'out with skip= (--skip), or keep it with skip=[] (--skip "").'
        )
