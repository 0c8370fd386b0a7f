"""The columns of rules that come with a table, which decides each one's kind."""

import math
from collections.abc import Sequence

from attrs import evolve

from purtree.base import checks
from purtree.base.checks import find_name, require_name
from purtree.base.errors import DataError, warn
from purtree.base.values import as_text
from purtree.core.data.schema import Feature, Schema
from purtree.formats.tables.build import table_feature
from purtree.formats.tables.cells.deciding import read_columns
from purtree.formats.tables.table import Table
from purtree.formats.typed.grammar import ORDER_SIGNS, Clause, statements
from purtree.formats.typed.lines import is_printed
from purtree.formats.typed.new_words import require_plain
from purtree.formats.typed.reading import notations_in
from purtree.formats.typed.scanner import Vocabulary, Word
from purtree.formats.typed.shown import (
    by_column,
    categories_of,
    kind_of,
    needs_all,
    new_target,
    printed_as_codes,
    values_of,
)

_MANY = 200  # A column with more categories is left out of the model, unless a rule tests it.
_MOST_CLASSES = 20  # A target with more numbers than this is a regression's.


def _as_categories(table: Table, name: str) -> Feature:
    return table_feature(table, name, Feature(name, "categorical"))


def _widened(feature: Feature, words: Sequence[Word], exact: bool) -> Feature:
    """A table that is only being answered need not hold every category."""
    known = Vocabulary(map(as_text, feature.categories))
    absent = [w for w in words if not known.find(w.text) and math.isnan(feature.encode(w.text))]
    for text, word in {word.text: word for word in absent}.items():
        require_plain(word, "category", exact)
        nearest = checks.suggest(text, feature.categories)
        warn(f"line {word.place.line}: no row has {text!r} in {feature.name!r}. {nearest}")
    return (
        evolve(feature, categories=categories_of(absent, feature.categories)) if absent else feature
    )


def _target(table: Table, seen: Feature) -> Feature:
    if seen.kind != "numeric":
        return seen if seen.is_discrete else _as_categories(table, seen.name)
    [(_, column)] = read_columns(table, {seen.name: seen})
    values = column.used_levels()
    is_measured = len(values) > _MOST_CLASSES or any(value % 1 for value in values)
    return seen if is_measured else _as_categories(table, seen.name)


def _needs_numbers(clauses: Sequence[Clause]) -> bool:
    """Whether a column that could not be read would answer otherwise if it were taken as text."""
    is_measured = kind_of(values_of(clauses)) != "categorical"
    return any(c.sign in ORDER_SIGNS or (is_measured and needs_all(c)) for c in clauses)


def as_written(table: Table, text: str) -> Table:
    """The table, read as the text's READ lines say."""
    given = {find_name(name, table.names) or name: own for name, own in notations_in(text).items()}
    origin = table.origin and evolve(table.origin, notations=given)
    return evolve(table, origin=origin)


def schema_in_table(text: str, table: Table, target: str | None, *, is_whole: bool) -> Schema:
    """The table decides each column's kind. If it `is_whole`, rules may add no category to it."""
    seen, faults, table = {}, {}, as_written(table, text)
    for name in table.names:
        try:
            seen[name] = table_feature(table, name, None)
        except DataError as fault:
            seen[name], faults[name] = Feature(name), fault
    found, exact = statements(text, seen, None), is_printed(text)
    subject = next((s.subject.text for s in found if s.subject), "")
    target = (
        require_name(target, table.names, "target column")
        if target
        else subject and find_name(subject, table.names)
    )
    used, features = by_column(found), []
    for name, feature in seen.items():
        clauses = used.get(name, [])
        if name == target or (not clauses and (name in faults or len(feature.categories) > _MANY)):
            continue
        are_codes = exact and bool(clauses) and printed_as_codes(clauses, found)
        if name in faults and not are_codes and _needs_numbers(clauses):
            raise faults[name]
        if name in faults or (are_codes and not feature.is_discrete):
            feature = _as_categories(table, name)
            if name not in faults and any(map(needs_all, clauses)):
                warn(f"{name!r} is printed as codes, so a number that is new counts as missing.")
        is_open = feature.is_discrete and not is_whole
        features.append(_widened(feature, values_of(clauses), exact) if is_open else feature)
    if not target:
        return Schema(features, new_target(found, table.names, exact))
    outcome = _as_categories(table, target) if target in faults else _target(table, seen[target])
    if is_whole or not outcome.is_discrete:
        return Schema(features, outcome)
    found = statements(text, seen, outcome)
    named = [s.answer for s in found if s.subject and find_name(s.subject.text, [target])]
    return Schema(features, _widened(outcome, named, exact))
