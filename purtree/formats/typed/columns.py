"""The columns of typed rules. A table decides each one's kind, or else the form of the values."""

import math
import re
from collections.abc import Collection, Iterable, Sequence
from operator import attrgetter

from attrs import evolve
from toolz import groupby, unique

from purtree.base import checks
from purtree.base.checks import find_name, require_name, short, unused
from purtree.base.errors import DataError, warn
from purtree.base.phrases import CONNECTIVE, is_plain
from purtree.base.remedies import remedy
from purtree.base.values import Value, as_text
from purtree.core.data.schema import Feature, Kind, Schema
from purtree.core.data.unknown import near_matches
from purtree.formats.tables.build import table_feature
from purtree.formats.tables.cells.deciding import read_columns
from purtree.formats.tables.table import Table
from purtree.formats.typed.grammar import NEGATIONS, ORDER_SIGNS, Clause, Statement, statements
from purtree.formats.typed.lines import is_printed, notations_in
from purtree.formats.typed.scanner import Vocabulary, Word, folded

_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?(e[-+]?\d+)?", re.ASCII)
# The first form that all of a column's values have gives its kind. 007 is a code, and no number.
_FORMS: dict[Kind, str] = {
    "date": r"\d{4}-\d\d-\d\d",
    "timestamp": r"\d{4}-\d\d-\d\d.*",
    "time": r"\d\d:\d\d.*",
    "numeric": r"(?!0\d+$)[-+(]? ?\.?\d[\d.,'_ ]*(e[-+]?\d+)?\)?",
}
_TEXT = attrgetter("text", "is_quoted")
_LIKE = f"Give {remedy('purtree.parse_rules')} a model or a table that has the columns."

_MANY = 200  # A column with more categories is left out of the model, unless a rule tests it.
_MOST_CLASSES = 20  # A target with more numbers than this is a regression's.


def _is_phrase(text: str, known: Collection[str]) -> bool:
    """As `call and verify` and `refer (manual)`: plain parts, with no column or class in them."""
    parts = re.split(r" and |: | \((?=[^()]*\)$)", text, flags=re.IGNORECASE)
    parts[-1] = parts[-1].removesuffix(")") if " (" in text else parts[-1]
    is_apart = not any(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text, re.I) for name in known)
    return is_apart and all(map(is_plain, parts))


def require_plain(word: Word, what: str, exact: bool, known: Collection[str] | None = None) -> None:
    """`to_text` leaves out some quotes that a person needs, so its text earns only a warning."""
    if (
        word.is_quoted
        or is_plain(word.text)
        or (known is not None and _is_phrase(word.text, known))
    ):
        return
    if not exact or not word.text.isprintable():
        word.place.refuse(
            f"{short(word.text)} may be more than one {what}. If it is one, put it in double "
            "quotes. Conditions go before THEN, and a comment after ' # '."
        )
    warn(f"line {word.place.line}: all of {short(word.text)} is taken as one {what}.")


def _require_plain_name(word: Word) -> None:
    """Names are freer than values, since no table will have a column that was misread."""
    text = word.text
    is_cut = text.count("(") != text.count(")") or text.endswith(tuple("!！~:+-*/"))
    if not word.is_quoted and (is_cut or CONNECTIVE.search(text) or not text.isprintable()):
        word.place.refuse(
            f"{short(text)} may be more than a column's name. If it is one, put it in quotes."
        )


def _categories_of(words: Iterable[Word], others: Iterable[Value] = ()) -> tuple[Value, ...]:
    """Truth values or whole numbers if they are all written as such, and else text."""
    texts = tuple(dict.fromkeys([*map(as_text, others), *(word.text for word in words)]))
    if set(map(str.lower, texts)) <= {"true", "false"}:
        return (False, True)
    whole = all(re.fullmatch(r"0|-?[1-9]\d{0,30}", text, re.ASCII) for text in texts)
    return tuple(map(int, texts)) if whole else texts


def _by_column(found: Sequence[Statement]) -> dict[str, list[Clause]]:
    return dict(groupby(lambda clause: clause.name.text, (c for s in found for c in s.clauses)))


def _values_of(clauses: Sequence[Clause]) -> list[Word]:
    return [word for clause in clauses for word in clause.values]


def _kind_of(words: Sequence[Word]) -> Kind:
    texts = {folded(word.text).lower() for word in words}
    fitting = (k for k, form in _FORMS.items() if all(re.fullmatch(form, t) for t in texts))
    return next(fitting, "categorical") if texts else "numeric"


def _needs_all(clause: Clause) -> bool:
    """Whether its meaning depends on which categories are known."""
    return clause.marked or clause.sign not in ("=", "in")


def _printed_as_codes(clauses: Sequence[Clause], found: Sequence[Statement]) -> bool:
    """Whether `to_text` wrote these clauses for categories, though their values are numbers.

    It never gives numbers a set, and gives categories no order and no negation without †.
    """
    signs = {c.sign for c in clauses if not (c.marked and c.sign in NEGATIONS)}
    divide_all = all(statement.clauses for statement in found)
    return signs <= {"=", "in", "unknown"} and (divide_all or any(c.sign != "=" for c in clauses))


def _guessed(clauses: Sequence[Clause], found: Sequence[Statement], exact: bool) -> Feature:
    name, words = clauses[0].name, _values_of(clauses)
    if not exact:
        _require_plain_name(name)
    if _kind_of(words) != "categorical" and not (exact and _printed_as_codes(clauses, found)):
        return Feature(name.text, _kind_of(words))
    if any(clause.sign in ORDER_SIGNS for clause in clauses):
        odd = next((word for word in words if _kind_of([word]) == "categorical"), words[0])
        odd.place.refuse(f"{odd.text!r} is no number, and no order is known for it. {_LIKE}")
    names_all = any(c.marked for c in clauses) and all(s.clauses for s in found)  # As a tree does.
    if not names_all and any(map(_needs_all, clauses)):
        name.place.refuse(f"what this means depends on the categories of {name.text!r}. {_LIKE}")
    for word in () if exact else words:
        require_plain(word, "category", exact)
    return Feature(name.text, "categorical", _categories_of(words))


def _new_target(found: Sequence[Statement], taken: Iterable[str], exact: bool) -> Feature:
    """What the rules conclude, where nothing else says what they may."""
    subjects = [] if exact else [s.subject for s in found if s.subject]
    for word in unique([*subjects, *(s.answer for s in found)], key=_TEXT):
        require_plain(word, "conclusion", exact, list(taken))
    name = next((s.subject.text for s in found if s.subject), unused("action", taken))
    answers = [statement.answer for statement in found]
    if all(_NUMBER.fullmatch(w.text) for w in answers) and any("." in w.text for w in answers):
        return Feature(name)
    return Feature(name, "categorical", _categories_of(answers))


def schema_in_text(text: str) -> Schema:
    found, exact = statements(text, {}, None), is_printed(text)
    features = [_guessed(clauses, found, exact) for clauses in _by_column(found).values()]
    if unchecked := [feature.name for feature in features if feature.is_discrete]:
        warn(
            f"Nothing shows whether the rules name all the categories of "
            f"{checks.listing(unchecked, 4)}, or spell them rightly. {_LIKE}"
        )
    return Schema(features, _new_target(found, _by_column(found), exact))


def with_named_categories(schema: Schema, found: Sequence[Statement], exact: bool) -> Schema:
    """A model keeps no categories of its untested columns, so only the rules can name those."""
    clauses = _by_column(found)

    def named(feature: Feature) -> Feature:
        own = clauses.get(feature.name, [])
        if not (feature.is_open and _values_of(own)):
            return feature
        if not exact and any(map(_needs_all, own)):
            own[0].name.place.refuse(
                f"the model keeps no categories of {feature.name!r}, which it does not test, and "
                f"this depends on them. Give {remedy('purtree.parse_rules')} the table."
            )
        return evolve(feature, categories=_categories_of(_values_of(own)))

    return evolve(schema, features=map(named, schema.features))


def _as_categories(table: Table, name: str) -> Feature:
    return table_feature(table, name, Feature(name, "categorical"))


def _widened(feature: Feature, words: Sequence[Word], exact: bool) -> Feature:
    """A table that is only being answered need not hold every category."""
    known = Vocabulary(map(as_text, feature.categories))
    absent = [w for w in words if not known.find(w.text) and math.isnan(feature.encode(w.text))]
    for text, word in {word.text: word for word in absent}.items():
        require_plain(word, "category", exact)
        near = near_matches(feature, [text])
        meant = near.spelling.get(text) or near.slips.get(text)
        if meant and not (exact and meant in {each.text for each in words}):
            word.place.refuse(
                f"no row has {text!r} in {feature.name!r}. Did you mean {meant!r}? If both are "
                f"categories, the rows do not show it. {_LIKE}"
            )
        nearest = checks.suggest(text, feature.categories)
        warn(f"line {word.place.line}: no row has {text!r} in {feature.name!r}. {nearest}")
    return (
        evolve(feature, categories=_categories_of(absent, feature.categories))
        if absent
        else feature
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
    is_measured = _kind_of(_values_of(clauses)) != "categorical"
    return any(c.sign in ORDER_SIGNS or (is_measured and _needs_all(c)) for c in clauses)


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
    used, features = _by_column(found), []
    for name, feature in seen.items():
        clauses = used.get(name, [])
        if name == target or (not clauses and (name in faults or len(feature.categories) > _MANY)):
            continue
        are_codes = exact and bool(clauses) and _printed_as_codes(clauses, found)
        if name in faults and not are_codes and _needs_numbers(clauses):
            raise faults[name]
        if name in faults or (are_codes and not feature.is_discrete):
            feature = _as_categories(table, name)
            if name not in faults and any(map(_needs_all, clauses)):
                warn(f"{name!r} is printed as codes, so a number that is new counts as missing.")
        is_open = feature.is_discrete and not is_whole
        features.append(_widened(feature, _values_of(clauses), exact) if is_open else feature)
    if not target:
        return Schema(features, _new_target(found, table.names, exact))
    outcome = _as_categories(table, target) if target in faults else _target(table, seen[target])
    if is_whole or not outcome.is_discrete:
        return Schema(features, outcome)
    found = statements(text, seen, outcome)
    named = [s.answer for s in found if s.subject and find_name(s.subject.text, [target])]
    return Schema(features, _widened(outcome, named, exact))
