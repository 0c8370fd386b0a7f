"""Deciding what kind of feature a column is, and noticing columns that are no features."""

import datetime as dt
import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from purtree._checks import listing, short
from purtree.data.limits import MAX_CATEGORIES, MAX_CLASSES, check_limit
from purtree.data.schema import Feature
from purtree.data.table import Column
from purtree.data.values import DAY, Floats, Value, as_number, as_text, plain
from purtree.errors import DataError, OptionError, warn

_IDENTIFIER = re.compile(
    r"(?i:(.*[_ .-])?(t?id|uu?id|no\.?|nr|index|row|key))|.*[a-z]I[dD]|.*(编号|編號|序号|序號)"
)


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def as_categories(values: Iterable[Any]) -> list[Value]:
    """The values in one type: booleans, numbers, or else text."""
    items = [plain(value) for value in values]
    if all(isinstance(item, bool) for item in items):
        return items
    if all(_is_number(item) and abs(item) < np.inf for item in items):
        whole = all(isinstance(item, int) or item.is_integer() for item in items)
        return [int(item) if whole else float(item) for item in items]
    return [as_text(item) for item in items]


def declared_categories(what: str, values: Iterable[Any]) -> tuple[Value, ...]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise OptionError(f"{what} must be a list of values, not {short(values)}.")
    items = list(values)
    categories = as_categories(items)
    if not items or len(set(categories)) < len(items) or any(plain(i) is None for i in items):
        raise OptionError(f"{what} must list distinct values, none missing, not {short(items)}.")
    return tuple(categories)


def discrete_feature(name: str, column: Column) -> Feature:
    levels = column.levels if column.declared and column.levels else column.used_levels()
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
    if all(map(_is_number, levels)):
        return Feature(name)
    if all(isinstance(level, dt.date) for level in levels):
        return _temporal(name, column)
    if not all(isinstance(level, str) for level in levels) and set(map(type, levels)) != {bool}:
        examples = {type(level): level for level in reversed(levels)}.values()
        raise DataError(
            f"Column {name!r} holds values such as {listing(examples)}, which are not all numbers, "
            f"all dates or all text. Mend or ignore it, or give categorical=[{name!r}]."
        )
    return discrete_feature(name, column)


def _temporal(name: str, column: Column) -> Feature:
    times = np.nan_to_num(column.encode(Feature(name, "timestamp"))) % DAY
    return Feature(name, "timestamp" if times.any() else "date")


def class_feature(name: str, column: Column, n_rows: int, *, confirmed: bool) -> Feature:
    """The target of a classification, unless it looks like a measurement."""
    levels = column.used_levels()
    advice = (
        'Give task="regression" (--task regression) to predict a number, or name it in '
        "categorical= (--categorical) if these are classes."
    )
    if not (confirmed or column.declared) and all(map(_is_number, levels)):
        many = len(levels) > max(20, n_rows / 5) or len(levels) > MAX_CLASSES
        if many or any(level % 1 for level in levels):
            raise DataError(f"The target {name!r} is continuous: {listing(levels, 4)}. {advice}")
        if len(levels) > 50:
            warn(f"The target {name!r} has {len(levels)} distinct numbers. {advice}")
    feature = discrete_feature(name, column)
    check_limit(f"The target {name!r} has too many classes", len(feature.categories), MAX_CLASSES)
    return Feature(name, "categorical", feature.categories)


def warn_of_numbers_as_text(feature: Feature) -> None:
    texts = [category for category in feature.categories if isinstance(category, str)]
    if len(texts) > 2 and 2 * sum(as_number(text) is not None for text in texts) > len(texts):
        warn(
            f"Column {feature.name!r} holds numbers as text, and is read as categories. Give "
            f"numeric=[{feature.name!r}], or confirm with categorical=[{feature.name!r}]."
        )


def warn_of_identifier(feature: Feature, values: Floats, *, alone: bool) -> None:
    n_rows = len(values)
    named = bool(_IDENTIFIER.fullmatch(feature.name))
    if n_rows < (5 if named else 10) or feature.is_temporal:
        return
    if feature.is_discrete:
        suspect = (
            len(feature.categories) >= 0.95 * n_rows and len(np.unique(values)) >= 0.95 * n_rows
        )
    elif named:
        suspect = not (values % 1).any() and len(np.unique(values)) == n_rows
    else:
        spans = float(values[-1]) - float(values[0]) == n_rows - 1
        suspect = not alone and spans and bool((np.diff(values) == 1).all())
    if suspect:
        warn(
            f"Column {feature.name!r} looks like a row identifier, from which nothing can be "
            f"learned. Leave it out with ignore=[{feature.name!r}] (--ignore)."
        )
