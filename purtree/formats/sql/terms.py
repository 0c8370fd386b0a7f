"""A condition as SQL: true for exactly the rows that meet it, and false or NULL for the others."""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

import numpy as np
from toolz import partition_all

from purtree.base.errors import ModelError
from purtree.base.remedies import remedy
from purtree.base.values import DAY, Value, as_datetime, as_text, significant
from purtree.core.data.notation import SECONDS
from purtree.core.data.schema import Feature
from purtree.core.tree.conditions import Condition, Interval, OneOf, comparisons, excluded
from purtree.formats.sql.columns import SqlColumn, keeps_padding
from purtree.formats.sql.dialects import Dialect
from purtree.formats.sql.spelling import as_double, cast_form, number_sql, value_sql

_EXACT_INTEGERS = 1 << 53
_LARGEST_NARROW = 0x7F7FFFFF  # As bits.
_PRINTED = re.compile(r"[tf]|\d+(\.\d+){3}|[\da-f.]*(:[\da-f.]*){2,}")  # A truth or an address.
_ESCAPES = {r"\0": "\0", r"\t": "\t", r"\n": "\n", r"\\": "\\", "0x00": "\0", "0x01": "\1"}
_TRUTHS = {
    word: number
    for pair in (("false", "true"), ("f", "t"), ("no", "yes"), ("n", "y"), ("0", "1"))
    for number, word in enumerate(pair)
}

_Operands: TypeAlias = tuple[
    str, list[str]
]  # What to compare, and the literals for some categories.


def term(condition: Condition, feature: Feature, column: SqlColumn, dialect: Dialect) -> str:
    if not feature.is_discrete:
        return _range(condition, feature, column, dialect)
    allowed = condition if isinstance(condition, OneOf) else OneOf(feature.name, (), True)
    listed = excluded(allowed, feature) if allowed.missing else allowed.values
    if not listed:
        return "1 = 1"
    _refuse_null_as_word(allowed, feature, column, dialect)
    test = {str: _texts, bool: _truths}.get(type(feature.categories[0]), _codes)
    subject, literals = test(listed, feature, column, dialect)
    single, several = ("<>", "NOT IN") if allowed.missing else ("=", "IN")
    tests = [
        f"{subject} {several} ({', '.join(some)})" if some[1:] else f"{subject} {single} {some[0]}"
        for some in partition_all(dialect.longest_list or len(literals), literals)
    ]
    if allowed.missing:
        nullable = subject if test is _codes else column.sql
        return f"({' AND '.join(tests)} OR {nullable} IS NULL)"
    return f"({' OR '.join(tests)})" if tests[1:] else tests[0]


def _refuse_null_as_word(
    allowed: OneOf, feature: Feature, column: SqlColumn, dialect: Dialect
) -> None:
    """The category NULL is most likely what a client made of missing values, if there were none."""
    doubtful = dialect.prints_null and feature.complete and column.family is None
    if doubtful and "NULL" in feature.codes and ("NULL" in allowed.values) != allowed.missing:
        raise ModelError(
            f"The model takes 'NULL' in {feature.name!r} for a category, but {dialect.spelling}'s "
            "client writes missing values so. Learn again with "
            f"{remedy('missing_values', ['NULL'])}. If it is real text, give the column's type "
            f"with {remedy('types', {feature.name: 'text'})}."
        )


def _literals(values: Iterable[Value], dialect: Dialect) -> list[str]:
    return [value_sql(value, dialect) for value in dict.fromkeys(values)]


def _texts(
    values: Sequence[Value], feature: Feature, column: SqlColumn, dialect: Dialect
) -> _Operands:
    x, family = column
    every = list(map(str, feature.categories))
    if family == "truth":
        truths = [_TRUTHS[text] for value in values if (text := str(value).lower()) in _TRUTHS]
        if not _TRUTHS.keys() & map(str.lower, every):
            raise ModelError(f"No category of {feature.name!r} is a spelling of true or false.")
        return dialect.truth_as_number.format(x=x), _literals(truths or [-1], dialect)
    if feature.notation.trimmed:
        x = f"TRIM({cast_form('text', dialect).format(x)})"
    form = dialect.text
    if keeps_padding(feature):
        if dialect.ignores_padding and len({text.rstrip(" ") for text in every}) < len(every):
            raise ModelError(
                f"Categories of {feature.name!r} differ only in trailing spaces, which "
                f"{dialect.spelling} ignores. Trim them before learning."
            )
        form = dialect.padded_text or form
    elif dialect.printed_text and any(map(_PRINTED.fullmatch, every)):
        form = dialect.printed_text
    stored = [_unescaped(str(value)) for value in values if dialect.prints_escapes]
    others = [f"X'{text.encode().hex()}'" for text in stored if text not in feature.codes]
    return form.format(x=x), _literals(values, dialect) + others


def _unescaped(printed: str) -> str:
    return re.sub(r"\\[0tn\\]|^0x0[01]$", lambda found: _ESCAPES[found[0]], printed)


def _truths(
    values: Sequence[Value], feature: Feature, column: SqlColumn, dialect: Dialect
) -> _Operands:
    x, family = column
    numbers = list(map(int, values))
    texts = [spell(as_text(value)) for value in values for spell in (str, str.title, str.upper)]
    texts += map(str, numbers)  # These are the texts that `predict` takes.
    if dialect.any_type:
        return x, _literals([*values, *texts], dialect)
    if family == "text":
        return dialect.text.format(x=x), _literals(texts, dialect)
    if family is None and dialect.has_positions:  # A BIT column gives a byte.
        return dialect.text.format(x=x), _literals(texts, dialect) + [f"X'0{n}'" for n in numbers]
    if family is None and dialect.truths_as_text:
        return dialect.text.format(x=x), _literals([*texts, *map("{}.0".format, numbers)], dialect)
    if family in (None, "truth"):
        return x, _literals(values, dialect)
    return _as_number(feature, column, dialect, is_flag=True).sql, _literals(numbers, dialect)


def _codes(
    values: Sequence[Value], feature: Feature, column: SqlColumn, dialect: Dialect
) -> _Operands:
    x, family = column
    every = feature.categories
    are_long = any(type(code) is int and abs(code) >= _EXACT_INTEGERS for code in every)
    if are_long or (family == "text" and not dialect.number):
        return dialect.text.format(x=x), _literals(map(as_text, values), dialect)
    x, family = _as_number(feature, column, dialect, is_flag=set(every) <= {0, 1})
    if family == "narrow":
        values = [float(np.float32(value)) for value in values]
    return x, _literals(values, dialect)


def _as_number(
    feature: Feature, column: SqlColumn, dialect: Dialect, *, is_flag: bool
) -> SqlColumn:
    """The column as a number. Of unknown type, it may be any that is printed as the cells were."""
    x, family = column
    is_priced = feature.notation.unit not in (None, "%", "‰", SECONDS)
    if dialect.seconds and family is None and feature.notation.unit == SECONDS:
        return SqlColumn(dialect.seconds.format(x=x), "double")
    if dialect.number and (dialect.any_type or family in (None, "text")):
        return SqlColumn(dialect.number.format(x=x), "double")
    if dialect.money and (family == "money" or (family is None and is_priced)):
        return SqlColumn(dialect.money.format(x=x), "double")
    if dialect.flag and family is None and is_flag:
        return SqlColumn(dialect.flag.format(x=x), "double")
    if family in ("truth", "bit"):
        return SqlColumn(dialect.truth_as_number.format(x=x), "integer")
    return column


def _range(condition: Condition, feature: Feature, column: SqlColumn, dialect: Dialect) -> str:
    bounds = comparisons(condition) if isinstance(condition, Interval) else None
    if feature.kind == "numeric":
        is_flag = feature.whole and all(0 <= bound <= 1 for _, bound in bounds or ())
        column = _as_number(feature, column, dialect, is_flag=is_flag)
    x = column.sql if feature.kind == "numeric" else dialect.time.format(x=column.sql)
    terms = []
    absent = [f"{x} IS NULL"] if condition.missing else []
    if bounds is not None:
        compare = _compare_number if feature.kind == "numeric" else _compare_time
        terms = [compare(column, *bound, feature, dialect) for bound in bounds]
        if not terms or (x != column.sql and not condition.missing):
            terms.append(f"{x} IS NOT NULL")
    if dialect.is_nan and feature.kind == "numeric" and column.family != "integer":
        open_above = isinstance(condition, Interval) and condition.high == math.inf
        passes = open_above and (dialect.nan_is_greatest or not bounds)
        if passes and not condition.missing:
            terms.append(dialect.not_nan.format(x=x))
        # Where the order of NaN is in doubt, it is named even if it might pass.
        sure = passes and (not bounds or not dialect.doubtful_nan)
        if condition.missing and not sure:
            absent.append(dialect.is_nan.format(x=x))
    known = " AND ".join(terms)
    return f"({' OR '.join(filter(None, [known, *absent]))})" if absent else known


def _compare_number(
    column: SqlColumn, sign: str, bound: float, _feature: Feature, dialect: Dialect
) -> str:
    x, family = column
    if family == "narrow":
        bound = narrow_bound(sign, bound, dialect.narrow_digits)
    elif family in ("decimal", "money") or (family != "double" and abs(bound) >= _EXACT_INTEGERS):
        x = as_double(x, dialect)  # As `predict` rounds it.
    return f"{x} {sign} {number_sql(bound, dialect)}"


def _edge(sign: str, bound: float, steps: range, read: Callable[[int], float]) -> int:
    """The step that divides the others as a bound divides what they are read as."""
    if sign in ("<", ">="):
        return steps[min(bisect_left(steps, bound, key=read), len(steps) - 1)]
    return steps[max(bisect_right(steps, bound, key=read) - 1, 0)]


def narrow_bound(sign: str, bound: float, digits: int | None) -> float:
    """The bound for a column of float32, in which 0.2 is stored as 0.200000003 and read as 0.2.

    A bound with just those long digits was learned from values that a driver widened, and stays.
    One with more than the `digits` that a client prints was not learned from that client's values.
    """
    if digits and significant(bound, digits) != bound:
        digits = None

    def stored(step: int) -> np.float32:
        return np.float32(math.copysign(np.uint32(abs(step)).view(np.float32), step))

    def read(step: int) -> float:
        return float(f"{stored(step):.{digits}g}" if digits else str(stored(step)))

    if abs(bound) >= 3e38 or (not digits and float(np.float32(bound)) == bound):
        return bound
    return float(stored(_edge(sign, bound, range(-_LARGEST_NARROW, _LARGEST_NARROW), read)))


def _compare_time(
    column: SqlColumn, sign: str, bound: float, feature: Feature, dialect: Dialect
) -> str:
    follows_model = column.family in (None, "text", "local")
    zoned = feature.notation.zoned if follows_model else column.family == "zoned"
    # Centuries from now, a float64 stands for several microseconds.
    micros = _edge(sign, bound, range(int(bound) - 64, int(bound) + 65), float)
    form = "zoned" if zoned else "naive"
    if feature.kind == "time":
        form = "clock"
    whole_days = (
        feature.kind == "date" and column.family not in ("naive", "local") and not bound % DAY
    )
    if form == "naive" and (whole_days or column.family == "day"):
        days = -(-int(bound) // DAY) if sign in ("<", ">=") else int(bound) // DAY
        form = "day"
        micros = days * DAY
    moment = as_datetime(micros)
    if form != "clock" and moment.year not in dialect.years:
        raise ModelError(f"{dialect.spelling} cannot compare {feature.name!r} with {moment}.")
    text = moment.date().isoformat() if form == "day" else moment.isoformat(" ")
    if form in dialect.times_as_text:
        # ISO text comes with or without trailing zeros. A moment's longest spelling is the
        # greatest, and its shortest the least.
        text = moment.isoformat(" ", "microseconds")
        kept = 16 if form == "clock" else 10
        text = text[:kept] + text[kept:].rstrip(" 0:.") if sign in ("<", ">=") else text
    template: str = getattr(dialect, form)
    return template.format(
        x=column.sql,
        sign=sign,
        text=text[11:] if form == "clock" else text,
        micros=micros,
    )
