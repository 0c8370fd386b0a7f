"""Learning a table's categories and bins from a few aggregate queries."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from attrs import evolve

from purtree.apps.engines.dataset import EngineDataset
from purtree.apps.engines.labelled import Labelled
from purtree.apps.engines.queries import as_text_sql, count, encoded, spread
from purtree.apps.engines.relations import FRACTIONS, NUMBERS, TEMPORAL, Relation
from purtree.base import checks
from purtree.base.checks import MAX_CLASSES, check_limit
from purtree.base.errors import DataError, OptionError, note
from purtree.base.remedies import remedy
from purtree.base.values import DAY, SECOND, Floats
from purtree.core.data.notation import Notation
from purtree.core.data.schema import Feature, Kind, Schema
from purtree.core.data.weighting import checked_weighting, meaning_of
from purtree.formats.sql.columns import Family
from purtree.formats.sql.spelling import as_double
from purtree.formats.tables import identifiers, kinds
from purtree.formats.tables.build import (
    Roles,
    assign_roles,
    check_declared,
    warn_of_dropped,
)
from purtree.formats.tables.cells.stored import at_any_width, with_width
from purtree.formats.tables.table import Column, check_unique

MAX_CATEGORIES = 10_000
MAX_COLUMNS = 1_000
MAX_BINS = 10_000
_SAMPLED_PER_BIN = 100
_KEPT = "labelled AND w > 0"
_PARSERS: Mapping[Family | None, Any] = {
    "integer": int,
    "double": float,
    "narrow": float,
    "truth": "true".__eq__,
}


def _guess(name: str, kind: Family | None, plan: Roles) -> Feature:
    """The feature as far as its declaration and type tell."""
    if name in plan.declared:
        return plan.declared[name]
    if kind == "clock" and name != plan.target:
        return Feature(name, "time")
    if name == plan.target or kind not in (*NUMBERS, *TEMPORAL):
        return Feature(name, "categorical")
    notation = Notation(zoned=kind == "zoned")
    return Feature(name, "timestamp" if kind in TEMPORAL else "numeric", notation=notation)


def _surveyed(feature: Feature, n: int, seen: Mapping[str, float]) -> Feature:
    is_whole = feature.kind != "date" and seen.get(f"fraction{n}") == 0
    is_binary = is_whole and (seen[f"least{n}"], seen[f"most{n}"]) == (0, 1)
    is_complete = seen[f"known{n}"] == seen["kept"]
    return evolve(feature, complete=is_complete, whole=is_whole, binary=is_binary)


def _overview(source: Labelled, features: Sequence[Feature], target: str) -> dict[str, float]:
    """The counts and extremes by which unfit columns are refused.

    Distinct values are estimated apart: beside that aggregate Spark interprets all others.
    """
    rows = source.rows
    columns, sums, estimates = [], [], []
    for n, feature in enumerate(features):
        column, kind = rows.column(feature.name)
        if feature.is_discrete:
            value = (
                encoded(rows, at_any_width(Feature(feature.name))) if kind in FRACTIONS else column
            )
            columns.append(f"{value} AS c{n}")
            estimates.append(f"approx_count_distinct(c{n}) AS distinct{n}")
        else:
            columns.append(f"{encoded(rows, feature)} AS c{n}")
            sums += [f"MAX(ABS(c{n})) AS most{n}", f"MIN(c{n}) AS least{n}"]
            unit = SECOND if feature.is_temporal else 1
            sums.append(f"MAX(CASE WHEN {_KEPT} THEN ABS(c{n} % {unit}) END) AS fraction{n}")
            if feature.kind == "timestamp":
                sums.append(f"MAX(CASE WHEN {_KEPT} THEN ABS(c{n} % {DAY}) END) AS clock{n}")
        sums.append(f"COUNT(CASE WHEN {_KEPT} THEN c{n} END) AS known{n}")
    totals = [
        "COUNT(*) AS total",
        "COUNT(CASE WHEN NOT labelled THEN 1 END) AS unlabelled",
        "COUNT(CASE WHEN w >= 0 AND w <= 1e100 THEN 1 END) AS weighed",
        "COUNT(CASE WHEN w <> FLOOR(w) THEN 1 END) AS fractional",
        "COUNT(CASE WHEN w <> 0 AND w <> 1 THEN 1 END) AS weighted",
        f"COUNT(CASE WHEN {_KEPT} THEN 1 END) AS kept",
    ]
    rows = rows.select(
        *columns, f"{source.weight()} AS w", f"({source.present(target)}) AS labelled"
    )
    tables = [rows.grouped([], *wanted).fetch() for wanted in (totals + sums, estimates) if wanted]
    return {name: float(value[0]) for table in tables for name, value in table.items()}


def _levels(rows: Relation, features: Sequence[Feature]) -> list[Column]:
    """The distinct values of some columns."""
    places = [rows.column(feature.name) for feature in features]
    widened = [as_double(c, rows.sql) if kind in FRACTIONS else c for c, kind in places]
    texts = spread(rows, (), [as_text_sql(rows, c) for c in widened]).where("v IS NOT NULL")
    table, found = texts.grouped(["col", "v"], "COUNT(*) AS n").fetch(), []
    for position, (feature, (_, kind)) in enumerate(zip(features, places, strict=True)):
        parsed = map(_PARSERS.get(kind, str), table["v"][table["col"] == position])
        used, declared = [value for value in parsed if value == value], rows.declared(feature.name)
        levels = list(declared or used)
        codes = {level: code for code, level in enumerate(levels)}
        found.append(Column(np.array([codes[v] for v in used], np.int64), levels, bool(declared)))
    return found


def _quantiles(rows: Relation, columns: Sequence[str], bins: int) -> list[tuple[Floats, bool]]:
    """For each column the greatest value of every bin, and whether those are all its values.

    No value weighs more than a bin's share, so that a very common one uses up no others' bins.
    """
    each, rising = "OVER (PARTITION BY col)", "OVER (PARTITION BY col ORDER BY v)"
    spread_out = spread(rows, ("w",), columns).where("v IS NOT NULL")
    values = spread_out.select("col", "v + 0 AS v", "w").grouped(["col", "v"], "SUM(w) AS w")
    capped = values.select("col", "v", f"LEAST(w, SUM(w) {each} / {bins}) AS capped")
    by_weight = f"FLOOR({bins} * (SUM(capped) {rising} - capped) / SUM(capped) {each} + 1e-7)"
    few = f"COUNT(*) {each} <= {bins}"
    chosen = f"CASE WHEN {few} THEN ROW_NUMBER() {rising} ELSE LEAST({by_weight}, {bins - 1}) END"
    binned = capped.select("col", "v", f"{chosen} AS bin")
    table = binned.grouped(["col", "bin"], "MAX(v) AS edge", "COUNT(*) AS n").fetch()
    own = [table["col"] == position for position in range(len(columns))]
    return [(np.sort(table["edge"][mask]), bool((table["n"][mask] == 1).all())) for mask in own]


def _bins(
    source: Labelled, schema: Schema, n_rows: int, bins: int
) -> dict[str, tuple[Floats, bool]]:
    """Quantiles come from a sample, but a column that seems to have few values is read whole."""
    rows, aliases = source.coded(schema, (f.name for f in schema.features if not f.is_discrete))
    names = {alias: name for name, (alias, _) in aliases.items()}
    found: dict[str, tuple[Floats, bool]] = {}
    if names and (stride := n_rows // (bins * _SAMPLED_PER_BIN)) > 1:
        # A hash picks the same rows whatever their order and however they are partitioned.
        sample = rows.where(f"{rows.form('hash', ', '.join(names))} % {stride} = 0")
        found = dict(zip(names, _quantiles(sample, list(names), bins), strict=True))
    if few := [alias for alias in names if alias not in found or found[alias][1]]:
        found |= zip(few, _quantiles(rows, few, bins), strict=True)
    return {name: found[alias] for alias, name in names.items()}


def _left_out(
    source: Labelled, features: Sequence[Feature], plan: Roles, seen: Mapping[str, float]
) -> list[str]:
    """The columns that only tell rows apart. The estimates of distinct values are rough."""
    suspects = {
        n: feature
        for n, feature in enumerate(features)
        if feature.name not in plan.declared
        and identifiers.may_identify(feature, 2 * seen.get(f"distinct{n}", 0), seen[f"known{n}"])
    }
    if not suspects:
        return []
    copies = source.weight() if plan.sampling.weighting == "counts" else "1"
    rows = source.kept(plan.target).select(
        *(f"{source.rows.column(feature.name).sql} AS c{n}" for n, feature in suspects.items()),
        f"{copies} AS copies",
    )
    distinct = (f"COUNT(DISTINCT c{n}) AS distinct{n}" for n in suspects)
    known = (f"SUM(CASE WHEN c{n} IS NULL THEN 0 ELSE copies END) AS known{n}" for n in suspects)
    found = rows.grouped([], *distinct, *known).fetch()

    def spread_of(n: int) -> identifiers.Spread:
        counts = int(found[f"distinct{n}"][0]), float(found[f"known{n}"][0]), int(seen["kept"])
        return identifiers.Spread(*counts, is_whole=not seen.get(f"fraction{n}"))

    return [own.name for n, own in suspects.items() if identifiers.identifies(own, spread_of(n))]


def _refuse_unfit(features: Sequence[Feature], plan: Roles, seen: Mapping[str, float]) -> None:
    if not seen["total"]:
        raise DataError("The table is empty: it has no rows.")
    if seen["weighed"] < seen["total"]:
        raise DataError(
            f"Column {plan.weights!r} has weights that are negative, missing or too large."
        )
    if not seen["kept"]:
        raise DataError(f"No row has both a value of {plan.target!r} and a weight above zero.")
    for n, feature in enumerate(features):
        is_target = feature.name == plan.target
        if seen.get(f"most{n}", 0) > (1e100 if is_target else math.nextafter(math.inf, 0)):
            raise DataError(f"Column {feature.name!r} has values that are infinite or too large.")
        limit, estimate = MAX_CLASSES if is_target else MAX_CATEGORIES, seen.get(f"distinct{n}", 0)
        if estimate > 1.5 * limit:  # Nearer the limit, the exact count decides.
            advice = 'For a number, give task="regression".' if is_target else "Ignore it."
            raise DataError(
                f"Column {feature.name!r} has too many categories: about {estimate:,.0f} is past "
                f"the limit of {limit:,}. {advice}"
            )


def engine_dataset(rows: Relation, bins: int, **roles: Any) -> EngineDataset:
    checks.number("bins", checks.integer("bins", bins, 2), 2, MAX_BINS)
    check_unique(rows.native.columns)
    plan = assign_roles(list(rows.types()), **roles)
    if plan.sampling.groups:
        raise OptionError(f"{remedy('groups')} is for folds, which need the rows in memory.")
    checked_weighting(plan.sampling.weighting, has_weights=bool(plan.weights))
    check_limit("Too many columns for an engine", len(plan.features), MAX_COLUMNS)
    source, names = Labelled(rows, plan.weights), [*plan.features, plan.target]
    kind_of = {name: rows.column(name).family for name in names}
    features = [at_any_width(_guess(name, kind_of[name], plan)) for name in names]
    seen = _overview(source, features, plan.target)
    _refuse_unfit(features, plan, seen)
    if left_out := _left_out(source, features[:-1], plan, seen):
        note(identifiers.left_out_text(left_out))
    warn_of_dropped(int(seen["unlabelled"]), plan.target)

    n_rows, discrete = int(seen["kept"]), [f for f in features if f.is_discrete]
    levels = iter(_levels(source.kept(plan.target), discrete) if discrete else ())
    for n, feature in enumerate(features):
        name = feature.name
        if feature.categories:
            check_declared(feature, next(levels).used_levels())
        elif feature.is_discrete and name == plan.target:
            features[n] = kinds.class_feature(
                name, next(levels), n_rows, confirmed=name in plan.declared
            )
        elif feature.is_discrete:
            features[n] = kinds.discrete_feature(name, next(levels))
            size = len(features[n].categories)
            check_limit(
                f"Column {name!r} has too many categories", size, MAX_CATEGORIES, "Ignore it."
            )
        elif feature.kind == "timestamp" and not seen[f"clock{n}"] > 0:
            features[n] = evolve(feature, kind="date")
        if feature.is_discrete:
            features[n] = with_width(features[n], np.empty(0))
    kind: Kind = "numeric" if plan.regression else "categorical"
    target = evolve(features[-1], kind=kind, notation=Notation())
    surveyed = (_surveyed(feature, n, seen) for n, feature in enumerate(features[:-1]))
    schema, sampling = Schema(surveyed, target), plan.sampling
    if plan.weights and seen["weighted"]:
        sampling = meaning_of(sampling, is_whole=not seen["fractional"])
    schema = evolve(schema, sampling=sampling)
    source = evolve(source, is_sample=sampling.weighting == "sample", is_weighed=True)

    labels = source.coded(schema, ())[0]
    cells = count(labels, "0", len(schema.classes), [0.0])
    if plan.regression:  # A second pass, about the mean.
        cells = count(labels, "0", 0, cells.y.tolist())
    binned = _bins(source, schema, n_rows, bins)
    # The edges show the numbers' width, but a sample of four-byte fractions cannot rule it out.
    measured = {
        name: with_width(schema.feature(name), edges)
        for name, (edges, exact) in binned.items()
        if exact or kind_of[name] != "narrow"
    }
    return EngineDataset(
        evolve(schema, features=[measured.get(f.name, f) for f in schema.features]),
        source,
        n_rows,
        cells.stats(len(schema.classes), cells.node, 1)[0],
        {name: edges for name, (edges, _) in binned.items()},
        frozenset(name for name, (_, exact) in binned.items() if exact),
        tuple(int(n_rows - seen[f"known{n}"]) for n in range(len(plan.features))),
        tuple(left_out),
    )
