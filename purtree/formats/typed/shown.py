"""What rules alone show of their columns: the form of the values decides each kind."""

import re
from collections.abc import Iterable, Sequence
from operator import attrgetter

from toolz import groupby, unique

from purtree.base import checks
from purtree.base.checks import unused
from purtree.base.errors import warn
from purtree.base.remedies import remedy
from purtree.base.values import Value, as_text
from purtree.core.data.schema import Feature, Kind, Schema
from purtree.formats.typed.grammar import NEGATIONS, ORDER_SIGNS, Clause, Statement, statements
from purtree.formats.typed.lines import is_printed
from purtree.formats.typed.new_words import require_plain, require_plain_name
from purtree.formats.typed.scanner import Word, folded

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


def categories_of(words: Iterable[Word], others: Iterable[Value] = ()) -> tuple[Value, ...]:
    """Truth values or whole numbers if they are all written as such, and else text."""
    texts = tuple(dict.fromkeys([*map(as_text, others), *(word.text for word in words)]))
    if set(map(str.lower, texts)) <= {"true", "false"}:
        return (False, True)
    whole = all(re.fullmatch(r"0|-?[1-9]\d{0,30}", text, re.ASCII) for text in texts)
    return tuple(map(int, texts)) if whole else texts


def by_column(found: Sequence[Statement]) -> dict[str, list[Clause]]:
    return dict(groupby(lambda clause: clause.name.text, (c for s in found for c in s.clauses)))


def values_of(clauses: Sequence[Clause]) -> list[Word]:
    return [word for clause in clauses for word in clause.values]


def kind_of(words: Sequence[Word]) -> Kind:
    texts = {folded(word.text).lower() for word in words}
    fitting = (k for k, form in _FORMS.items() if all(re.fullmatch(form, t) for t in texts))
    return next(fitting, "categorical") if texts else "numeric"


def needs_all(clause: Clause) -> bool:
    """Whether its meaning depends on which categories are known."""
    return clause.marked or clause.sign not in ("=", "in")


def printed_as_codes(clauses: Sequence[Clause], found: Sequence[Statement]) -> bool:
    """Whether `to_text` wrote these clauses for categories, though their values are numbers.

    It never gives numbers a set, and gives categories no order and no negation without †.
    """
    signs = {c.sign for c in clauses if not (c.marked and c.sign in NEGATIONS)}
    divide_all = all(statement.clauses for statement in found)
    return signs <= {"=", "in", "unknown"} and (divide_all or any(c.sign != "=" for c in clauses))


def _guessed(clauses: Sequence[Clause], found: Sequence[Statement], exact: bool) -> Feature:
    name, words = clauses[0].name, values_of(clauses)
    if not exact:
        require_plain_name(name)
    if kind_of(words) != "categorical" and not (exact and printed_as_codes(clauses, found)):
        return Feature(name.text, kind_of(words))
    if any(clause.sign in ORDER_SIGNS for clause in clauses):
        odd = next((word for word in words if kind_of([word]) == "categorical"), words[0])
        odd.place.refuse(f"{odd.text!r} is no number, and no order is known for it. {_LIKE}")
    names_all = any(c.marked for c in clauses) and all(s.clauses for s in found)  # As a tree does.
    if not names_all and any(map(needs_all, clauses)):
        name.place.refuse(f"what this means depends on the categories of {name.text!r}. {_LIKE}")
    for word in () if exact else words:
        require_plain(word, "category", exact)
    return Feature(name.text, "categorical", categories_of(words))


def new_target(found: Sequence[Statement], taken: Iterable[str], exact: bool) -> Feature:
    """What the rules conclude, where nothing else says what they may."""
    subjects = [] if exact else [s.subject for s in found if s.subject]
    for word in unique([*subjects, *(s.answer for s in found)], key=_TEXT):
        require_plain(word, "conclusion", exact, list(taken))
    name = next((s.subject.text for s in found if s.subject), unused("action", taken))
    answers = [statement.answer for statement in found]
    if all(_NUMBER.fullmatch(w.text) for w in answers) and any("." in w.text for w in answers):
        return Feature(name)
    return Feature(name, "categorical", categories_of(answers))


def schema_in_text(text: str) -> Schema:
    found, exact = statements(text, {}, None), is_printed(text)
    features = [_guessed(clauses, found, exact) for clauses in by_column(found).values()]
    if unchecked := [feature.name for feature in features if feature.is_discrete]:
        warn(
            f"Nothing shows whether the rules name all the categories of "
            f"{checks.listing(unchecked, 4)}, or spell them rightly. {_LIKE}"
        )
    return Schema(features, new_target(found, by_column(found), exact))
