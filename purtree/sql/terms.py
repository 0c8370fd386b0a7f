"""A condition as SQL: true for exactly the rows that meet it, and false or NULL for the others."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal

import numpy as np
from toolz import partition_all

from purtree.data.schema import Feature
from purtree.data.values import DAY, Value, as_datetime, as_text
from purtree.errors import ModelError
from purtree.sql.columns import SqlColumn
from purtree.sql.dialects import Dialect
from purtree.sql.spelling import as_double, number_sql, value_sql
from purtree.tree.conditions import Condition, Interval, OneOf, comparisons, excluded

_EXACT_INTEGERS = 1 << 53
_LARGEST_NARROW = 0x7F7FFFFF  # As bits.


def term(condition: Condition, feature: Feature, column: SqlColumn, dialect: Dialect) -> str:
    if not feature.is_discrete:
        return _range(condition, feature, column, dialect)
    allowed = condition if isinstance(condition, OneOf) else OneOf(feature.name, (), True)
    listed = excluded(allowed, feature) if allowed.missing else allowed.values
    if not listed:
        return "1 = 1"
    subject, literals = _categories(listed, feature, column, dialect)
    single, several = ("<>", "NOT IN") if allowed.missing else ("=", "IN")
    tests = [
        f"{subject} {several} ({', '.join(some)})" if some[1:] else f"{subject} {single} {some[0]}"
        for some in partition_all(dialect.longest_list or len(literals), literals)
    ]
    if allowed.missing:
        return f"({' AND '.join(tests)} OR {column.sql} IS NULL)"
    return f"({' OR '.join(tests)})" if tests[1:] else tests[0]


def _categories(
    values: Sequence[Value], feature: Feature, column: SqlColumn, dialect: Dialect
) -> tuple[str, list[str]]:
    """What to compare, and the literals that stand for some categories."""
    x, family = column
    every = feature.categories
    exact = dialect.text.format(x=x)
    example = every[0]

    def literals(items: Iterable[Value]) -> list[str]:
        return [value_sql(item, dialect) for item in dict.fromkeys(items)]

    if isinstance(example, str):
        if any(str(category).endswith(" ") for category in every):
            if dialect.ignores_padding and len({str(c).rstrip(" ") for c in every}) < len(every):
                raise ModelError(
                    f"Categories of {feature.name!r} differ only in trailing spaces, which "
                    f"{dialect.spelling} ignores. Trim them before learning."
                )
            exact = (dialect.padded_text or dialect.text).format(x=x)
        return exact, literals(values)
    texts = [text for value in values for text in _spellings(value, example)]
    if any(type(category) is int and abs(category) >= _EXACT_INTEGERS for category in every):
        return f"CAST({x} AS TEXT)" if dialect.any_type else exact, literals(texts)
    if dialect.any_type:
        return x, literals([*values, *texts])
    if family == "text":
        return exact, literals(texts)
    if family is None and dialect.has_positions:
        if isinstance(example, bool):  # A BIT column gives a byte.
            return exact, [*literals(texts), *(f"X'0{int(value)}'" for value in values)]
        return x, literals(map(as_text, values))  # Beside a number, these become numbers.
    if family == "truth" and not isinstance(example, bool):
        return _truth_as_number(x), literals(values)
    if family == "narrow":
        return x, literals(float(np.float32(value)) for value in values)
    as_numbers = family not in (None, "truth") and isinstance(example, bool)
    return x, literals(map(int, values) if as_numbers else values)


def _spellings(value: Value, example: Value) -> list[str]:
    """The texts that `predict` takes for a truth value or a code."""
    text = as_text(value)
    return [text, text.title(), text.upper(), str(int(value))] if type(example) is bool else [text]


def _truth_as_number(column: str) -> str:
    return f"CAST({column} AS INTEGER)"


def _range(condition: Condition, feature: Feature, column: SqlColumn, dialect: Dialect) -> str:
    x = column.sql
    terms = []
    absent = [f"{x} IS NULL"] if condition.missing else []
    bounds = comparisons(condition) if isinstance(condition, Interval) else None
    if bounds is not None:
        compare = _compare_number if feature.kind == "numeric" else _compare_time
        terms = [compare(column, *bound, feature, dialect) for bound in bounds]
        terms = terms or [f"{x} IS NOT NULL"]
    if dialect.is_nan and feature.kind == "numeric" and column.family not in ("truth", "integer"):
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
    elif family == "truth":
        x = _truth_as_number(x)
    elif family == "decimal" or (family != "double" and abs(bound) >= _EXACT_INTEGERS):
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
    """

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
    zoned = column.family == "zoned" or (column.family in (None, "text") and feature.notation.zoned)
    # Centuries from now, a float64 stands for several microseconds.
    micros = _edge(sign, bound, range(int(bound) - 64, int(bound) + 65), float)
    form = "zoned" if zoned else "naive"
    if feature.kind == "time":
        form = "clock"
    whole_days = feature.kind == "date" and column.family != "naive" and not bound % DAY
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
        seconds=Decimal(micros).scaleb(-6).quantize(Decimal("0.000001")),
    )
