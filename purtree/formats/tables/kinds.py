"""The feature that a typed column gives, and noticing columns that are no features."""

import datetime as dt
import re
from collections.abc import Collection

import numpy as np
from attrs import evolve

from purtree.base.checks import MAX_CATEGORIES, MAX_CLASSES, check_limit, listing
from purtree.base.errors import DataError, warn
from purtree.base.remedies import remedy
from purtree.base.values import DAY, Floats, as_number
from purtree.core.data.dataset import Dataset
from purtree.core.data.schema import Feature, as_categories, is_number
from purtree.formats.tables.table import Column

_IDENTIFIER = re.compile(
    r"(?i:(.*[_ .-])?(t?id|uu?id|no\.?|nr|index|row|key)|unnamed: 0)|.*[a-z]I[dD]"
    r"|.*(编号|編號|序号|序號|学号|學號|工号|工號|单号|單號)"
)
# Fewer rows than these may all differ by chance.
_LEAST_NAMED = 5
_LEAST_ROWS = 10
_LEAST_SHUFFLED = 20
_MANY_CATEGORIES = 20
_ROWS_A_CATEGORY = 2.5  # With fewer on average, many categories only tell rows apart.


def discrete_feature(name: str, column: Column) -> Feature:
    listed = column.levels if column.declared and column.levels else column.used_levels()
    levels = [level for level in listed if level is not None]
    check_limit(
        f"Column {name!r} has too many categories", len(levels), MAX_CATEGORIES, "Ignore it."
    )
    distinct = list(dict.fromkeys(as_categories(levels)))
    categories = tuple(distinct if column.declared else sorted(distinct))
    return Feature(name, "ordinal" if column.ordered else "categorical", categories)


def infer_feature(name: str, column: Column) -> Feature:
    if column.declared or column.values.dtype == bool:
        return discrete_feature(name, column)
    if column.levels is None:
        return _temporal(name, column) if column.values.dtype.kind == "M" else Feature(name)
    levels = column.used_levels()
    if all(map(is_number, levels)):
        return Feature(name)
    if all(isinstance(level, dt.date) for level in levels):
        return _temporal(name, column)
    if all(isinstance(level, dt.time) for level in levels):
        return Feature(name, "time")
    if not all(isinstance(level, str) for level in levels) and set(map(type, levels)) != {bool}:
        examples = {type(level): level for level in reversed(levels)}.values()
        raise DataError(
            f"Column {name!r} holds values such as {listing(examples)}, which are not all numbers, "
            f"all dates or all text. Mend or ignore it, or give {remedy('categorical', [name])}."
        )
    return discrete_feature(name, column)


def _temporal(name: str, column: Column) -> Feature:
    times = np.nan_to_num(column.encode(Feature(name, "timestamp"))) % DAY
    return Feature(name, "timestamp" if times.any() else "date")


def class_feature(name: str, column: Column, n_rows: float, *, confirmed: bool) -> Feature:
    """The target of a classification, unless it looks like a measurement."""
    levels = column.used_levels()
    advice = (
        f"Give {remedy('task', 'regression')} to predict a number, or "
        f"{remedy('categorical', [name])} if these are classes."
    )
    if not (confirmed or column.declared) and all(map(is_number, levels)):
        many = len(levels) > max(20, n_rows / 5) or len(levels) > MAX_CLASSES
        spread = len(levels) > max(5, 0.7 * n_rows) and max(levels) - min(levels) >= len(levels)
        if many or spread or any(level % 1 for level in levels):
            raise DataError(f"The target {name!r} is continuous: {listing(levels, 4)}. {advice}")
        if len(levels) > 50:
            warn(f"The target {name!r} has {len(levels)} distinct numbers. {advice}")
    feature = discrete_feature(name, column)
    check_limit(f"The target {name!r} has too many classes", len(feature.categories), MAX_CLASSES)
    return evolve(feature, kind="categorical")


def warn_of_numbers_as_text(feature: Feature) -> None:
    texts = [category for category in feature.categories if isinstance(category, str)]
    if len(texts) > 2 and 2 * sum(as_number(text) is not None for text in texts) > len(texts):
        warn(
            f"Column {feature.name!r} holds numbers as text, and is read as categories. Give "
            f"{remedy('numeric', [feature.name])}, or confirm with "
            f"{remedy('categorical', [feature.name])}."
        )


def too_many_categories(categories: int, rows: float) -> bool:
    return categories >= _MANY_CATEGORIES and rows < _ROWS_A_CATEGORY * categories


def _is_counter(values: Floats, is_tally: bool) -> bool:
    """Whether whole numbers rise by one, or lie so close that a measurement would repeat one."""
    spread = float(values[-1]) - float(values[0])
    if len(values) >= _LEAST_ROWS and spread == len(values) - 1 and (np.diff(values) == 1).all():
        return True
    if len(values) < _LEAST_SHUFFLED or (values[:_LEAST_SHUFFLED] % 1).any() or is_tally:
        return False
    is_dense = float(values.max()) - float(values.min()) < 1.5 * len(values)
    return is_dense and len(np.unique(values // 1)) == len(values)


def _only_names_rows(feature: Feature, values: Floats, copies: Floats) -> bool:
    """Whether text, or numbers under a name such as "id", hardly ever repeat."""
    is_named = bool(_IDENTIFIER.fullmatch(feature.name))
    if len(values) < (_LEAST_NAMED if is_named else _LEAST_ROWS):
        return False
    if not (feature.kind == "categorical" or (is_named and feature.kind == "numeric")):
        return False
    known = ~np.isnan(values)
    if feature.is_discrete and len(feature.categories) < copies[known].sum() / _ROWS_A_CATEGORY:
        return False
    distinct, rows = np.unique(values[known]), float(copies[known].sum())
    if len(distinct) >= max(0.95 * rows, len(values) / 2) and not (distinct % 1).any():
        return True
    return feature.is_discrete and too_many_categories(len(distinct), rows)


def with_identifiers(data: Dataset, among: Collection[str]) -> Dataset:
    """The rows, knowing which of some columns only tell them apart."""
    is_tally = data.schema.sampling.weighting == "counts" and bool((data.weights > 1).any())
    copies = data.weights if is_tally else np.ones(len(data))
    found, counters = [], []
    for name, feature in data.schema.only(set(among)).items():
        values = data.columns[name]
        if _only_names_rows(feature, values, copies):
            found.append(name)
        elif feature.kind == "numeric" and len(data.values) > 1 and _is_counter(values, is_tally):
            found.append(name)
            counters.append(name)
    return evolve(data, identifiers=tuple(found), counters=tuple(counters))
