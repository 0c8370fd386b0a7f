"""What rules conclude: values of the target, or actions."""

import difflib
import re
from collections.abc import Sequence
from functools import cache, partial
from itertools import combinations

from toolz import unique

from purtree.base.checks import loosely, unused
from purtree.base.errors import note, warn
from purtree.base.values import Value, as_text
from purtree.core.data.schema import Feature, Schema
from purtree.core.data.unknown import near_matches
from purtree.formats.typed.columns import require_plain
from purtree.formats.typed.conditions import category_in, number_in
from purtree.formats.typed.grammar import Statement
from purtree.formats.typed.scanner import Word, folded

_COMPARED = 30  # Actions, in the search for a slip.
_COMPARING = re.compile(r" (?:is|equals|above|below|over|under) ", re.IGNORECASE)
_ACTION = "For an action, write it alone after THEN."


def _value(word: Word, target: Feature, exact: bool) -> Value | None:
    if not target.is_discrete:
        return number_in(word, target, exact)
    value: Value | None = target.decode(target.encode(word.text))
    return value


def _subject(found: Sequence[Statement], target: Feature) -> str | None:
    """The name of the actions, if the rules give them one."""
    named = [s.subject for s in found if s.subject and s.subject.text != target.name]
    for word in named:
        if word.text != named[0].text:
            word.place.refuse(f"line {named[0].place.line} concludes {named[0].text!r}, not this.")
    if named and (
        any(s.subject and s.subject.text == target.name for s in found)
        or (not named[0].is_quoted and target.name in named[0].text.split())
        or difflib.get_close_matches(named[0].text, [target.name], cutoff=0.8)
    ):
        named[0].place.refuse(f"{named[0].text!r} is not the target. Did you mean {target.name!r}?")
    return named[0].text if named else None


def _refuse_slips(strange: Sequence[Word], target: Feature) -> None:
    """Among rules that conclude classes, one misspelt class must not turn them all to actions."""
    near = near_matches(target, [word.text for word in strange])
    classes = list(map(as_text, target.categories))
    for word in strange:
        text = word.text.casefold()
        shuffled = next((c for c in classes if sorted(c.casefold()) == sorted(text)), None)
        if meant := near.spelling.get(word.text) or near.slips.get(word.text) or shuffled:
            word.place.refuse(
                f"{word.text!r} is no class of {target.name!r}. Did you mean {meant!r}?"
            )
    holding = [w for w in strange if set(re.findall(r"\w+", w.text)) & set(classes)]
    first, say = (holding or strange)[0], warn if holding else note
    say(f"line {first.place.line}: {first.text!r} is no class, so all conclusions are actions.")


def _refuse_sentences(word: Word, target: Feature) -> None:
    """Such as `not bad` and `y is bad`, which speak of a class and are no actions."""
    start = rf"(?:not\s|不是|非|{re.escape(target.name)}\s*(?:is\s(?:not\s)?|不?[是为為]|\s))\s*"
    found = re.fullmatch(f"{start}(.+)", word.text, re.IGNORECASE)
    if found and not word.is_quoted and found[1] in map(as_text, target.categories):
        word.place.refuse(
            f"{word.text!r} is no class of {target.name!r}. Name one, or put an action in quotes."
        )


def _refuse_conditions(word: Word, schema: Schema) -> None:
    """Such as `refer for age over 60`."""
    names = tuple(f" {name}" for name in schema.positions)
    for found in () if word.is_quoted else _COMPARING.finditer(word.text):
        if f" {word.text[: found.start()]}".endswith(names):
            word.place.refuse("conditions go before THEN. If this is one action, put it in quotes.")


def _require_clear(found: Sequence[Statement], schema: Schema, known: Feature, exact: bool) -> None:
    """Any words can be an action, so new ones must not hide a part of the rule."""
    target = schema.target
    vouched = {*map(as_text, (*target.categories, *known.categories))}
    for statement in unique(found, lambda own: id(own.answer)):
        if statement.subject and statement.subject.text not in (target.name, known.name):
            require_plain(statement.subject, "name", exact)
        if statement.answer.text not in vouched:
            require_plain(
                statement.answer,
                "conclusion",
                exact,
                [*schema.positions, *map(as_text, schema.classes)],
            )
            if not statement.subject:
                _refuse_sentences(statement.answer, target)
                _refuse_conditions(statement.answer, schema)


def _actions(words: Sequence[Word], known: Feature, exact: bool) -> tuple[str, ...]:
    """Two that are nearly the same must be known already, or be in quotes."""
    actions = tuple(dict.fromkeys(word.text for word in words))
    new = {word.text: word for word in words if not (word.is_quoted or word.text in known.codes)}
    for a, b in () if exact else combinations(actions[:_COMPARED], 2):
        forms = [loosely(folded(text)) for text in (a, b)]
        is_slip = (
            "".join(forms).isalpha()
            and difflib.SequenceMatcher(None, forms[0], forms[1]).ratio() > 0.9
        )
        if (is_slip or forms[0] == forms[1]) and (word := new.get(b) or new.get(a)):
            word.place.refuse(
                f"the actions {a!r} and {b!r} are nearly the same. Spell them alike or, if they "
                "are two, put both in quotes."
            )
    return actions


def conclusions_of(
    found: Sequence[Statement], schema: Schema, answers: Feature, exact: bool
) -> tuple[list[Value], Feature | None]:
    """Each rule's conclusion and, if these are actions, the column that they make.

    `answers` are those that are known already.
    """
    target, words = schema.target, [statement.answer for statement in found]
    subject, values = (
        _subject(found, target),
        list(map(cache(partial(_value, target=target, exact=exact)), words)),
    )
    known = [value for value in values if value is not None]
    if subject is None and len(known) == len(values):
        return known, None
    strange = [statement for statement, v in zip(found, values, strict=True) if v is None]
    for statement in strange if subject is None else ():
        if statement.subject and target.is_discrete:
            category_in(statement.answer, target, _ACTION)
        elif not target.is_discrete and (statement.subject or known):
            statement.answer.place.refuse(
                f"{target.name!r} needs a number, as the other rules give."
            )
    _require_clear(found, schema, answers, exact)
    if subject is None and known:
        _refuse_slips([statement.answer for statement in strange], target)
    name = subject or unused("action", [*schema.positions, target.name])
    return [word.text for word in words], Feature(
        name, "categorical", _actions(words, answers, exact)
    )
