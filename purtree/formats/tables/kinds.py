"""The feature that a typed column gives."""

import datetime as dt

import numpy as np
from attrs import evolve

from purtree.base.checks import MAX_CATEGORIES, MAX_CLASSES, check_limit, listing
from purtree.base.errors import DataError, warn
from purtree.base.remedies import remedy
from purtree.base.values import DAY, as_number
from purtree.core.data.schema import Feature, as_categories, is_number
from purtree.formats.tables.table import Column

_USUAL_CLASSES = 50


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
        span = max(levels, default=0) - min(levels, default=0)
        spread = len(levels) > max(5, 0.7 * n_rows) and span >= len(levels)
        sparse = len(levels) > _USUAL_CLASSES and span > 2 * len(levels)  # Codes are seldom so.
        if many or spread or sparse or any(level % 1 for level in levels):
            raise DataError(f"The target {name!r} is continuous: {listing(levels, 4)}. {advice}")
        if len(levels) > _USUAL_CLASSES:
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
