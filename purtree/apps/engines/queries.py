"""The one query builder: encoding columns, routing rows to nodes, and counting them in bins."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import starmap
from typing import TypeVar

import numpy as np
from attrs import astuple, evolve, frozen

from purtree.apps.engines.relations import FRACTIONS, TEMPORAL, Relation
from purtree.base.errors import DataError, OptionError
from purtree.base.values import Floats, Ints
from purtree.core.data.notation import MISSING, MISSING_MEASURES
from purtree.core.data.schema import Feature
from purtree.core.rules.records import RuleList
from purtree.core.tree.algebra import branch_conditions
from purtree.core.tree.conditions import Condition, Interval, OneOf, comparisons
from purtree.core.tree.splits import Test
from purtree.core.tree.stats import Moments, Stats, count_rows
from purtree.core.tree.traversal import fold
from purtree.formats.sql.columns import Family
from purtree.formats.sql.spelling import joined, number_sql, value_sql
from purtree.formats.sql.text import SqlText
from purtree.formats.stored_values import is_text

N = TypeVar("N")

MAX_DEPTH = 100  # The CASE that routes a row is nested as deep as the tree.


def as_text_sql(rows: Relation, column: str) -> str:
    """Whatever the column's collation, letter case then counts."""
    return rows.sql.text.format(x=f"CAST({column} AS STRING)")


def require_typed(feature: Feature, kind: Family | None) -> None:
    """Refuse a column of measures that the engine would not read as a file's are read."""
    if feature.is_discrete:
        return
    timed = kind in (*TEMPORAL, "clock")
    is_unread = kind == "text" and feature.notation.sample
    if is_unread or feature.is_temporal != timed or (feature.kind == "time") != (kind == "clock"):
        wanted = {"numeric": "numbers", "time": "times of day"}.get(feature.kind, "dates")
        raise DataError(f"Column {feature.name!r} must hold {wanted}. Cast it.")


def encoded(rows: Relation, feature: Feature) -> str:
    """A column as the doubles that `Feature.read` gives to its values, with NULL for missing."""
    column, kind = rows.column(feature.name)
    require_typed(feature, kind)
    if kind == "narrow" and not feature.notation.widened:
        column = f"CAST({column} AS STRING)"  # It prints the decimal that it stands for.
    if feature.is_discrete:
        number = _position(rows, column, kind, feature)
        null = f"{column} IS NULL"
        points = {}
    else:
        number = rows.form(str(kind), column) if feature.is_temporal else column
        if kind == "text":
            words = {
                *MISSING_MEASURES,
                *(word.lower() for word in (*MISSING, *feature.notation.missing_values)),
            }
            absent = ", ".join(value_sql(word, rows.sql) for word in sorted(words))
            word = f"LOWER(TRIM(CAST({column} AS STRING)))"
            number = f"CASE WHEN {word} NOT IN ({absent}) THEN {column} END"
        number = f"CAST({number} AS DOUBLE)"
        if kind in (*FRACTIONS, "text"):
            number = f"NULLIF({number}, CAST('NaN' AS DOUBLE))"
        null = f"{number} IS NULL"
        points = {
            f"{number} = {value_sql(old, rows.sql)}": new
            for old, new in feature.replaced.items()
            if not isinstance(old, str)
        }
    if "" in feature.replaced:
        points[null] = feature.replaced[""]
    cases = (
        f"WHEN {test} THEN {'NULL' if new != new else number_sql(float(new), rows.sql)}"
        for test, new in points.items()
    )
    return f"CASE {' '.join(cases)} ELSE {number} END" if points else number


def _position(rows: Relation, column: str, kind: Family | None, feature: Feature) -> str:
    """The position of a column's value among a feature's categories."""
    if not feature.categories:
        return "CAST(NULL AS DOUBLE)"
    cells = {cell: code for cell, code in feature.spellings.cells.items() if code == code}
    is_long = any(type(value) is int and abs(value) >= 2**53 for value in feature.categories)
    if is_text(feature) or (kind == "integer" and is_long):
        text = SqlText(feature, column, rows.sql)
        known, column = rows.form("array", ", ".join(map(text.literal, cells))), text.subject
    else:
        known, column = _numbers(rows, map(float, cells)), f"TRY_CAST({column} AS DOUBLE)"
    place = f"NULLIF({rows.form('position', known, column)}, 0) - 1"
    if list(cells.values()) == list(range(len(cells))):
        return f"CAST({place} AS DOUBLE)"
    return rows.form("item", _numbers(rows, map(float, cells.values())), place)


def _numbers(rows: Relation, numbers: Iterable[float]) -> str:
    return rows.form("numbers", ",".join(map(repr, numbers)).replace("inf", "Infinity"))


def spread(rows: Relation, kept: Sequence[str], columns: Sequence[str]) -> Relation:
    """A row for each of some columns, with the column's position as col and its value as v."""
    return rows.select(
        *kept, rows.form("spread", rows.form("array", ", ".join(columns)), len(columns))
    )


def _meeting(
    rows: Relation, alias: str, feature: Feature, condition: Condition, tops: Floats | None
) -> str:
    """The least SQL for an encoded column, since Java leaves long methods uncompiled."""
    if isinstance(condition, OneOf):
        codes = ", ".join(str(feature.codes[value]) for value in condition.values)
        return f"{alias} IN ({codes})" if codes else "FALSE"
    if not isinstance(condition, Interval):
        return f"{alias} IS NULL"

    def term(sign: str, bound: float) -> str:
        if tops is None:
            return f"{alias} {sign} {number_sql(bound, rows.sql)}"
        first_above = tops.searchsorted(bound, "right" if sign in ("<=", ">") else "left")
        return f"{alias} {'<' if '<' in sign else '>='} {first_above}"

    return " AND ".join(starmap(term, comparisons(condition))) or f"{alias} IS NOT NULL"


def routing(
    rows: Relation,
    features: Mapping[str, tuple[str, Feature]],
    root: N,
    below: Callable[[N], tuple[Test, Sequence[N]] | int | None],
    bins: Mapping[str, Floats] | None = None,
) -> str:
    """An expression on encoded columns that gives each row a number, or NULL.

    `below` gives a node's test and children, or its number. `features` has each column's alias.
    Where the columns hold the numbers of bins, `bins` has the value that stands for each.
    """

    def children(place: tuple[N, int]) -> list[tuple[N, int]]:
        found = below(place[0])
        if place[1] > MAX_DEPTH:
            raise OptionError(f"In an engine a tree has a depth of at most {MAX_DEPTH}.")
        return [(child, place[1] + 1) for child in found[1]] if isinstance(found, tuple) else []

    def combine(place: tuple[N, int], results: tuple[str, ...]) -> str:
        found = below(place[0])
        if not isinstance(found, tuple):
            return "NULL" if found is None else str(found)
        test, cases = found[0], []
        (alias, feature), other = features[test.feature], results[test.missing or 0]
        for condition, result in zip(branch_conditions(test, feature), results, strict=True):
            if condition is None or result == other:
                continue
            term = _meeting(rows, alias, feature, condition, bins[feature.name] if bins else None)
            cases.append(f"WHEN {term} THEN {result}")
        return f"CASE {' '.join(cases)} ELSE {other} END" if cases else other

    return fold(combine, (root, 0), children)


def matching(rows: Relation, features: Mapping[str, tuple[str, Feature]], rules: RuleList) -> str:
    """As `routing`, for the position of the rule that answers for each row."""

    def term(condition: Condition) -> str:
        alias, feature = features[condition.feature]
        known = _meeting(rows, alias, feature, condition, None)
        return f"({alias} IS NULL OR {known})" if condition.missing else known

    positions = range(len(rules))
    *earlier, last = reversed(positions) if rules.match == "last" else positions
    cases = [
        f"WHEN {joined(list(map(term, rules[own].conditions)) or ['TRUE'], 'AND')} THEN {own}"
        for own in earlier
    ]
    return f"CASE {' '.join(cases)} ELSE {last} END" if cases else str(last)


@frozen(eq=False)
class CountTable:
    """A count table, in order of node, column, bin and class. The last bin, `width`, is missing.

    For regression `y` is a cell's mean, `squares` its summed squared deviations, and `low` and
    `high` its extremes.
    """

    node: Ints
    column: Ints
    bin: Ints
    y: Floats
    weight: Floats
    squares: Floats
    low: Floats
    high: Floats

    def take(self, index: object) -> "CountTable":
        return CountTable(*(part[index] for part in astuple(self, recurse=False)))

    def stats(self, n_classes: int, groups: Ints, n_groups: int) -> list[Stats]:
        """The statistics of groups of cells."""
        if n_classes:
            places = groups * n_classes + self.y.astype(np.intp)
            counts = np.bincount(places, self.weight, n_groups * n_classes).astype(np.float64)
            return count_rows(counts.reshape(n_groups, n_classes))
        weights = np.bincount(groups, self.weight, n_groups).astype(np.float64)
        low, high, filled = np.full(n_groups, np.inf), np.full(n_groups, -np.inf), weights > 0
        np.minimum.at(low, groups, self.low)
        np.maximum.at(high, groups, self.high)
        low, high, divisor = np.where(filled, low, 0), np.where(filled, high, 0), weights + ~filled
        means = np.clip(np.bincount(groups, self.weight * self.y, n_groups) / divisor, low, high)
        between = self.weight * (self.y - means[groups]) ** 2
        variances = np.bincount(groups, self.squares + between, n_groups) / divisor
        return list(map(Moments, weights.tolist(), means.tolist(), variances.tolist()))


def added(tables: Sequence[CountTable]) -> CountTable:
    """The sum of some tables of classes, without empty cells and those of node -1."""
    fields = zip(*(astuple(table, recurse=False) for table in tables), strict=True)
    cells = CountTable(*map(np.concatenate, fields))
    cells = cells.take(np.flatnonzero(cells.node >= 0))
    places = (cells.node, cells.column, cells.bin, cells.y.astype(np.intp))
    keys = np.ravel_multi_index(places, [int(part.max(initial=0)) + 1 for part in places])
    _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
    sums = np.bincount(groups, cells.weight).astype(np.float64)
    return evolve(cells.take(firsts), weight=sums).take(sums > 0)


def count(
    rows: Relation,
    node: str,
    n_classes: int,
    centres: Sequence[float],
    columns: Sequence[str] = (),
    width: int = 0,
) -> CountTable:
    """One aggregate query over rows with a target y, a weight w and columns of bins.

    Without columns there is a cell for each node and class. A numeric target is summed as its
    distance from the node's centre, which keeps the variance precise.
    """
    label = "CAST(y AS INT) AS y" if n_classes else "y"
    rows = rows.select(f"CAST({node} AS BIGINT) AS node", label, "w", *columns).where("node >= 0")
    key, sizes = "node", (len(columns) or 1, width + 1, n_classes or 1)
    if columns:
        rows = spread(rows, ("node", "y", "w"), columns)
        key = f"(node * {len(columns)} + col) * {width + 1} + COALESCE(CAST(v AS INT), {width})"
    if n_classes:
        rows = rows.select(f"({key}) * {n_classes} + y AS cell", "w")
        table = rows.grouped(["cell"], "SUM(w) AS weight").fetch()
    else:
        centre = rows.form("item", _numbers(rows, centres), "node")
        rows = rows.select(f"{key} AS cell", "y", "w", f"y - {centre} AS d")
        sums = "SUM(w) AS weight", "SUM(w * d) AS first", "SUM(w * d * d) AS second"
        table = rows.grouped(["cell"], *sums, "MIN(y) AS low", "MAX(y) AS high").fetch()
    order = table["cell"].argsort()
    table = {name: values[order] for name, values in table.items()}
    nodes, rest = np.divmod(table["cell"].astype(np.int64), np.prod(sizes))
    positions, bins, labels = np.unravel_index(rest, sizes)
    weight = table["weight"].astype(np.float64)
    if n_classes:
        y = labels.astype(np.float64)
        return CountTable(nodes, positions, bins, y, weight, np.zeros(len(y)), y, y)
    shift, low, high = table["first"] / weight, table["low"], table["high"]
    squares = np.maximum(table["second"] - weight * shift**2, 0) * (low < high)
    means = np.clip(np.asarray(centres)[nodes] + shift, low, high)
    return CountTable(nodes, positions, bins, means, weight, squares, low, high)
