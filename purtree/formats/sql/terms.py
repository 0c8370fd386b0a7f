"""A condition as SQL: true for exactly the rows that meet it, and false or NULL for the others."""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from itertools import starmap

import numpy as np
from attrs import evolve
from toolz import partition_all

from purtree.base.errors import ModelError
from purtree.base.remedies import remedy
from purtree.base.values import DAY, as_datetime, significant
from purtree.core.data.schema import Feature
from purtree.core.data.widths import twin
from purtree.core.tree.conditions import Condition, Interval, comparisons
from purtree.formats.sql.columns import DURATIONS, SqlColumn, is_zoned
from purtree.formats.sql.dialects import Dialect
from purtree.formats.sql.spelling import as_double, cast_form, number_sql, value_sql
from purtree.formats.sql.text import SqlText
from purtree.formats.stored_values import is_text, stored

_EXACT_INTEGERS = 1 << 53
_LARGEST_NARROW = 0x7F7FFFFF  # As bits.
_ESCAPES = {r"\0": "\0", r"\t": "\t", r"\n": "\n", r"\\": "\\", "0x00": "\0", "0x01": "\1"}
_WORDS = ("false", "true")
_TRUTHS = {
    word: number
    for pair in (("false", "true"), ("f", "t"), ("no", "yes"), ("n", "y"), ("0", "1"))
    for number, word in enumerate(pair)
}


class Terms:
    """The terms for one column. `may_be_flag` is false where training had other than 0 and 1."""

    def __init__(
        self, feature: Feature, column: SqlColumn, dialect: Dialect, *, may_be_flag: bool = True
    ) -> None:
        self.feature = feature
        self.column = column
        self.dialect = dialect
        self.may_be_flag = may_be_flag
        self.text = SqlText(feature, column.sql, dialect) if is_text(feature) else None

    def __call__(self, condition: Condition) -> str:
        return (self._among if self.feature.is_discrete else self._within)(condition)

    def _among(self, condition: Condition) -> str:
        null, cells, _, _ = stored(condition, self.feature)
        self._refuse_null_as_word(cells)
        subject, literals = self._texts(self.text, cells) if self.text else self._codes(cells)
        single, several = ("<>", "NOT IN") if condition.missing else ("=", "IN")
        tests = [
            f"{subject} {several} ({', '.join(some)})"
            if some[1:]
            else f"{subject} {single} {some[0]}"
            for some in partition_all(self.dialect.longest_list or len(literals) or 1, literals)
        ]
        nullable = self.column.sql if self.text else subject
        if condition.missing:
            tests = [" AND ".join(tests) or f"{nullable} IS NOT NULL"]
        return _any([*tests, f"{nullable} IS NULL"] if null else tests)

    def _refuse_null_as_word(self, cells: Sequence[str]) -> None:
        """The category NULL is most likely what a client made of missing values."""
        name = self.feature.name
        doubtful = self.dialect.prints_null and self.feature.complete and not self.column.family
        if doubtful and "NULL" in self.feature.codes and "NULL" in cells:
            raise ModelError(
                f"The model takes 'NULL' in {name!r} for a category, but {self.dialect.spelling}'s "
                "client writes missing values so. Learn again with "
                f"{remedy('missing_values', ['NULL'])}. If it is real text, give the column's type "
                f"with {remedy('types', {name: 'text'})}."
            )

    def _texts(self, text: SqlText, cells: Sequence[str]) -> tuple[str, list[str]]:
        known = self.feature.spellings.cells
        others = []
        if self.column.family == "truth":
            if not _TRUTHS.keys() & map(str.lower, known):
                raise ModelError(f"No category of {self.feature.name!r} spells true or false.")
            truths = {_TRUTHS[cell.lower()] for cell in cells if cell.lower() in _TRUTHS}
            others = [
                spell(truth) for truth in sorted(truths) for spell in (str, _WORDS.__getitem__)
            ]
        if self.dialect.prints_escapes:
            others += map(_unescaped, cells)
        if isinstance(self.feature.categories[0], bool):
            bits = [cell for cell in cells if cell in ("0", "1")]
            # In MySQL, a BIT column gives a byte.
            others += [chr(int(bit)) if self.dialect.prints_escapes else f"{bit}.0" for bit in bits]
        return text.subject, text.literals(
            [*cells, *(cell for cell in others if cell not in known)]
        )

    def _codes(self, cells: Sequence[str]) -> tuple[str, list[str]]:
        every = self.feature.categories
        if any(type(code) is int and abs(code) >= _EXACT_INTEGERS for code in every):
            text = SqlText(self.feature, self.column.sql, self.dialect)
            return text.subject, text.literals(cells)
        values = [every[int(self.feature.spellings.cells[cell])] for cell in cells]
        if self._may_be_narrow():
            values += [own[0] for own in map(twin, values) if own and own[0] not in every]
        x = self._as_number(is_flag=set(every) <= {0, 1}).sql
        return x, [value_sql(value, self.dialect) for value in values]

    def _may_be_narrow(self) -> bool:
        return bool(self.dialect.narrow) and self.column.family in (None, "narrow")

    def _is_printed(self, bounds: Sequence[float]) -> bool:
        """Whether `as_printed` serves for fractions of either width, without further equalities."""
        own = self.feature
        if own.kind != "numeric" or own.whole or own.notation.widened or own.notation.unit:
            return False
        ends = [*bounds, *(old for old in own.replaced if isinstance(old, float))]
        are_short = all("e" not in repr(end) and significant(end, 6) == end for end in ends)
        return bool(self.dialect.as_printed) and not self.column.family and are_short

    def _as_number(self, *, is_flag: bool) -> SqlColumn:
        """The column as a number. Of unknown type, it may be any that is printed as cells were."""
        x, family = self.column
        dialect = self.dialect
        unit = self.feature.notation.unit
        is_open = family in (None, "text")
        if is_open and unit in DURATIONS and dialect.duration:
            return SqlColumn(dialect.duration.format(x=x, seconds=DURATIONS[unit]))
        if is_open and unit == "$" and dialect.dollars:
            return SqlColumn(dialect.dollars.format(x=x), "double")
        if dialect.number and (is_open or dialect.any_type):
            return SqlColumn(dialect.number.format(x=x), "double")
        if dialect.flag and family is None and is_flag and self.may_be_flag:
            return SqlColumn(dialect.flag.format(x=x), "double")
        if family == "text":
            number = f"NULLIF(TRIM({cast_form('text', dialect).format(x)}), '')"
            return SqlColumn(as_double(number, dialect), "double")
        if family == "money":
            return SqlColumn(f"CAST({x} AS DECIMAL(19, 4))", "decimal")
        if family in ("truth", "bit"):
            return SqlColumn(dialect.truth_as_number.format(x=x), "integer")
        return self.column

    def _within(self, condition: Condition) -> str:
        feature = self.feature
        dialect = self.dialect
        bounds = comparisons(condition) if isinstance(condition, Interval) else []
        column = self.column
        if feature.kind == "numeric":
            is_flag = feature.whole and all(0 <= bound <= 1 for _, bound in bounds)
            column = self._as_number(is_flag=is_flag)
        is_printed = self._is_printed([bound for _, bound in bounds])
        if is_printed:
            column = SqlColumn(dialect.as_printed.format(x=self.column.sql))
            dialect = evolve(dialect, needs_exponent=False)
        is_moved = column.family == "narrow" and not feature.replaced
        is_open = self._may_be_narrow() and not (is_printed or is_moved)
        null, _, also, but_not = stored(condition, feature, may_be_narrow=is_open)

        def compared(sign: str, bound: float) -> str:
            if feature.kind != "numeric":
                return _compare_time(column, sign, bound, feature, dialect)
            if is_moved and not feature.notation.widened:
                bound = narrow_bound(sign, bound, dialect.narrow_digits)
            return _compare_number(column, sign, bound, dialect)

        def equal(point: float) -> str:
            if feature.kind == "numeric":
                return compared("=", point)
            return f"{compared('>=', point)} AND {compared('<=', point)}"

        x = column.sql if feature.kind == "numeric" else dialect.time.format(x=column.sql)
        terms = list(starmap(compared, bounds))
        if isinstance(condition, Interval) and (not terms or (x != column.sql and not null)):
            terms.append(f"{x} IS NOT NULL")
        terms += [f"NOT ({equal(point)})" for point in but_not]
        absent = [f"{x} IS NULL"] if null else []
        if dialect.is_nan and feature.kind == "numeric" and column.family != "integer":
            open_above = isinstance(condition, Interval) and condition.high == math.inf
            passes = open_above and (dialect.nan_is_greatest or not bounds)
            if passes and not null:
                terms.append(dialect.not_nan.format(x=x))
            # Where the order of NaN is in doubt, it is named even if it might pass.
            if null and not (passes and (not bounds or not dialect.doubtful_nan)):
                absent.append(dialect.is_nan.format(x=x))
        known = [" AND ".join(terms)] if isinstance(condition, Interval) else []
        return _any([*known, *map(equal, also), *absent])


def _any(tests: Sequence[str]) -> str:
    return f"({' OR '.join(tests)})" if tests[1:] else "".join(tests) or "1 = 0"


def _unescaped(printed: str) -> str:
    return re.sub(r"\\[0tn\\]|^0x0[01]$", lambda found: _ESCAPES[found[0]], printed)


def _compare_number(column: SqlColumn, sign: str, bound: float, dialect: Dialect) -> str:
    x, family = column
    if family == "decimal" or (family != "double" and abs(bound) >= _EXACT_INTEGERS):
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
    zoned = feature.notation.zoned if dialect.any_type else is_zoned(feature, column)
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
