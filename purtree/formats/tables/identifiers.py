"""Noticing columns that only tell rows or people apart, and so are no features."""

import re
from collections.abc import Collection
from functools import reduce
from typing import NamedTuple

import numpy as np
from attrs import evolve

from purtree.base.checks import listing
from purtree.base.errors import note
from purtree.base.remedies import remedy
from purtree.base.values import Floats
from purtree.core.data.dataset import Dataset
from purtree.core.data.digest import hashed
from purtree.core.data.schema import Feature

_IDENTIFIER = re.compile(
    r"(?i:(.*[_ .-])?(t?id|uu?id|no\.?|nr|index|row|key)|unnamed: 0)|.*[a-z]I[dD]"
    r"|.*(编号|編號|序号|序號|学号|學號|工号|工號|单号|單號)"
)
_SOMEONE = re.compile(  # A person or an account, whose rows may be several.
    r"((customer|cust|client|patient|member|employee|user|student|person|subject|borrower"
    r"|applicant|passenger|account|household|loan|first|last|full|sur)[_ .-]?)?(id|name|e-?mail)"
    r"|(客户|客戶|用户|用戶|会员|會員|患者|病人|员工|員工)?(姓名|编号|編號|id)|学号|學號|工号|工號",
    re.IGNORECASE,
)
# Fewer rows than these may all differ by chance.
_LEAST_NAMED = 5
_LEAST_ROWS = 10
_LEAST_SHUFFLED = 20
_MANY_CATEGORIES = 20
_MOST_COPIES = 50  # Rows to a category, beyond which no copies are looked for.
_ROWS_A_CATEGORY = 2.5  # With fewer on average, many categories only tell rows apart.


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


class Spread(NamedTuple):
    """`rows` are those with a value, each as often as its count says. `lines` are the table's."""

    distinct: int
    rows: float
    lines: int
    is_whole: bool


def _is_named(feature: Feature) -> bool:
    return bool(_IDENTIFIER.fullmatch(feature.name) or _SOMEONE.fullmatch(feature.name))


def may_identify(feature: Feature, distinct: float, rows: float) -> bool:
    """A first look, for which `distinct` need only be an upper bound."""
    if feature.kind not in ("categorical", "numeric"):
        return False
    is_varied = feature.is_discrete and distinct * _ROWS_A_CATEGORY >= rows
    return is_varied or _is_named(feature)


def identifies(feature: Feature, spread: Spread) -> bool:
    """Whether a tree that tested the column would learn each row or person by heart."""
    distinct, rows, lines, is_whole = spread
    if _SOMEONE.fullmatch(feature.name) and distinct >= _MANY_CATEGORIES and is_whole:
        return True
    is_named = bool(_IDENTIFIER.fullmatch(feature.name))
    if lines < (_LEAST_NAMED if is_named else _LEAST_ROWS) or not (is_named or feature.is_discrete):
        return False
    if distinct >= max(0.95 * rows, lines / 2) and is_whole:
        return True
    return feature.is_discrete and too_many_categories(distinct, rows)


def _only_names_rows(feature: Feature, values: Floats, copies: Floats) -> bool:
    if not (feature.is_discrete or _is_named(feature)):
        return False
    known = ~np.isnan(values)
    rows = float(copies[known].sum())
    if not may_identify(feature, len(feature.categories), rows):
        return False
    distinct = np.unique(values[known])
    return identifies(feature, Spread(len(distinct), rows, len(values), not (distinct % 1).any()))


def _names_copied_rows(data: Dataset, feature: Feature, copies: Floats) -> bool:
    """Whether text only tells apart the originals of rows that were copied.

    Rows that are equal by nature, as in a tally, are few without this column.
    """
    name, size = feature.name, len(feature.categories)
    if not (size >= _MANY_CATEGORIES and copies.sum() <= _MOST_COPIES * size):
        return False
    others = (values for other, values in data.columns.items() if other != name)
    rest = reduce(np.add, (hashed(own, salt) for salt, own in enumerate([data.y, *others], 1)))
    originals = np.unique(rest + hashed(data.columns[name], 0), return_index=True)[1]
    if len(originals) > copies.sum() / 1.5 or len(np.unique(rest)) < 0.8 * len(originals):
        return False
    return _only_names_rows(feature, data.columns[name][originals], np.ones(len(originals)))


def left_out_text(names: Collection[str]) -> str:
    return (
        f"Learning leaves out {listing(names)}, which can only tell rows apart. To use such a "
        f"column, name it in {remedy('categorical')} or {remedy('numeric')}."
    )


def note_identifiers(data: Dataset) -> None:
    names = [name for name in data.identifiers if name not in data.counters]
    advice = ""
    for name in filter(_SOMEONE.fullmatch, () if data.schema.sampling.groups else names):
        values = data.columns[name][~np.isnan(data.columns[name])]
        if 2 * len(np.unique(values)) <= len(values):
            advice = f" To keep each one's rows together, give {remedy('groups', name)}."
    if names:
        note(left_out_text(names) + advice)


def with_identifiers(data: Dataset, among: Collection[str]) -> Dataset:
    """The rows, knowing which of some columns only tell them apart."""
    is_tally = data.schema.sampling.weighting == "counts" and bool((data.weights > 1).any())
    copies = data.weights if is_tally else np.ones(len(data))
    found, counters = [], []
    for name, feature in data.schema.only(set(among)).items():
        values = data.columns[name]
        if _only_names_rows(feature, values, copies) or _names_copied_rows(data, feature, copies):
            found.append(name)
        elif feature.kind == "numeric" and len(data.values) > 1 and _is_counter(values, is_tally):
            found.append(name)
            counters.append(name)
    return evolve(data, identifiers=tuple(found), counters=tuple(counters))
