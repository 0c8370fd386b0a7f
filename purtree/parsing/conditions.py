"""What a clause means for a column."""

import math
import re

from purtree import _checks
from purtree.data.schema import Feature, Schema
from purtree.data.values import Value, as_clock, as_microseconds, as_number
from purtree.parsing.grammar import ORDER_SIGNS, Clause
from purtree.parsing.scanner import Word, folded
from purtree.tree.conditions import Condition, Interval, IsMissing, OneOf, excluded, one_of

_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
_WRITTEN = {"date": "a date such as 2024-12-31", "time": "a time such as 08:30"}
_WRITTEN["timestamp"] = "a time such as 2024-12-31 08:30"


def number_in(word: Word, feature: Feature) -> float | None:
    """A number as the exact style writes it, perhaps with grouped digits or the column's unit."""
    text = folded(word.text.replace(feature.notation.unit or " ", ""))
    if "," in text and _GROUPED.fullmatch(text) and feature.notation.decimal != ",":
        text = text.replace(",", "")
    number = as_number(text)
    return number if number is not None and math.isfinite(number) else None


def _bound(word: Word, feature: Feature) -> float:
    if feature.is_temporal:
        measure = as_clock if feature.kind == "time" else as_microseconds
        bound, wanted = measure(folded(word.text)), _WRITTEN[feature.kind]
    else:
        bound, wanted = number_in(word, feature), "a number such as 1234.5"
    if bound is None:
        word.place.refuse(f"{feature.name!r} needs {wanted}, not {_checks.short(word.text)}.")
    return bound


def category_in(word: Word, feature: Feature, advice: str = "") -> Value:
    known: Value | None = feature.decode(feature.encode(word.text))
    if known is None:
        nearest = _checks.suggest(word.text, feature.categories)
        word.place.refuse(
            f"{_checks.short(word.text)} is no category of {feature.name!r}. {nearest} {advice}"
        )
    return known


def _interval(clause: Clause, feature: Feature) -> Interval:
    name, sign = feature.name, clause.sign
    if sign == "known":
        return Interval(name, missing=clause.marked)
    if sign not in (*ORDER_SIGNS, "="):
        clause.name.place.refuse(
            f"{name!r} is {feature.kind}, so it takes <, <=, >, >= or =, and not {sign!r}. Write a "
            "rule for each range, or read the column as categorical."
        )
    bound, closed = _bound(clause.values[0], feature), "=" in sign
    if sign.startswith("<"):
        return Interval(name, high=bound, high_closed=closed, missing=clause.marked)
    high = bound if sign == "=" else math.inf
    return Interval(name, bound, high, low_closed=closed, missing=clause.marked)


def _categories(clause: Clause, feature: Feature) -> tuple[Value, ...]:
    sign, named = clause.sign, [category_in(word, feature) for word in clause.values]
    if sign in ("=", "in"):
        return tuple(dict.fromkeys(named))
    if sign not in ORDER_SIGNS:
        return excluded(OneOf(feature.name, tuple(named)), feature)
    if feature.kind != "ordinal":
        clause.name.place.refuse(
            f"the categories of {feature.name!r} have no order. List them, as in {{a, b}}, or "
            "declare one with ordinal= (--ordinal COLUMN=A,B,C)."
        )
    code = feature.codes[named[0]]
    cut = code + 1 if sign in ("<=", ">") else code
    return feature.categories[:cut] if sign.startswith("<") else feature.categories[cut:]


def condition_of(clause: Clause, schema: Schema) -> Condition:
    name = clause.name
    if name.text not in schema.positions:
        nearest = _checks.suggest(name.text, schema.positions)
        what = "the target" if name.text == schema.target.name else "no column"
        name.place.refuse(f"{_checks.short(name.text)} is {what}. {nearest}")
    feature = schema.feature(name.text)
    if clause.sign == "missing":
        return IsMissing(feature.name)
    if not feature.is_discrete:
        return _interval(clause, feature)
    condition = one_of(feature.name, _categories(clause, feature), clause.marked)
    return condition or name.place.refuse(f"no category of {feature.name!r} meets this condition.")
