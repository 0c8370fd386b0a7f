"""What is said of categories and labels that a model does not know."""

import difflib
import re
import unicodedata
from collections.abc import Mapping, Sequence
from itertools import count
from typing import Literal, NamedTuple, TypeAlias

from purtree.base.checks import listing, short, unused
from purtree.base.errors import DataError, note, warn
from purtree.base.remedies import recoding, remedy
from purtree.base.values import Value, as_text
from purtree.core.data.schema import Feature
from purtree.core.data.spellings import tidy

Unknown: TypeAlias = Literal["check", "route", "warn", "error"]

_MOST = 12  # Near matches in a message.
_FEW = 200  # Among more values than this, a likeness is chance, and takes long to find.
_ALIKE = 0.8  # difflib's ratio from which a word may be a slip for another.


class NearMatches(NamedTuple):
    """Unknown values, each with the known one that it is but for its `spelling`, or for `slips`."""

    column: str
    spelling: Mapping[str, str]
    slips: Mapping[str, str]

    @property
    def advice(self) -> str:
        pairs = dict([*self.spelling.items(), *self.slips.items()][:_MOST])
        likeness = ", ".join(
            f"{short(new)} nearly matches {short(old)}" for new, old in pairs.items()
        )
        mend = "If they are the same, mend the rows, or for a file give"
        return f" {likeness}. {mend} {recoding(self.column, pairs)}." if pairs else ""


def _is_slip(text: str, known: str) -> bool:
    """Whether one word is misspelt, and is not another word or the same with a prefix."""
    words = [re.findall(r"[^\W_]+", each.casefold()) for each in (text, known)]
    if len(words[0]) != len(words[1]):
        words = [["".join(each)] for each in words]
    differing = [sorted(pair, key=len) for pair in zip(*words, strict=True) if pair[0] != pair[1]]
    if len(differing) != 1:
        return False
    [(shorter, longer)] = differing
    if not (shorter + longer).isalpha() or longer[2:].endswith(shorter):
        return False
    is_shuffled = len(shorter) > 3 and sorted(shorter) == sorted(longer)
    matcher = difflib.SequenceMatcher(None, shorter, longer)
    return is_shuffled or (matcher.quick_ratio() >= _ALIKE and matcher.ratio() >= _ALIKE)


def near_matches(feature: Feature, unknown: Sequence[object]) -> NearMatches:
    known = {skeleton(text): text for text in map(as_text, feature.categories)}
    forms = {text: skeleton(text) for text in map(as_text, unknown)}
    spelling = {text: known[form] for text, form in forms.items() if form in known}
    others = list(known.values()) if len(known) <= _FEW else []
    slips = {
        text: near
        for text in list(forms)[:_FEW]
        if text not in spelling
        for near in others
        if _is_slip(text, near)
    }
    return NearMatches(feature.name, spelling, slips)


def report_categories(
    feature: Feature, unknown: Sequence[object], policy: Unknown, *, nothing_else: bool
) -> None:
    """Unknown categories are normal and only noted, unless they look like a mistake."""
    near = near_matches(feature, unknown)
    message = f"Column {feature.name!r} holds {listing(unknown)}, which the model does not know"
    if policy == "error":
        raise DataError(f"{message}.{near.advice}")
    if nothing_else:
        message += f", and none of its own {listing(feature.categories)}"
    say = warn if policy == "warn" or nothing_else or near.spelling else note
    say(f"{message}: read as missing.{near.advice}")


def report_labels(
    target: Feature, unknown: Sequence[object], what: str, *, nothing_else: bool
) -> None:
    """Unknown classes count as errors, but a score that is only a matter of spelling is refused."""
    near = near_matches(target, unknown)
    message = f"{what} has classes that the model lacks"
    if near.spelling or nothing_else:
        advice = near.advice or f" Map them with {remedy('recode')}."
        raise DataError(
            f"{message}: {listing(unknown)}. Its own are {listing(target.categories)}.{advice}"
        )
    warn(f"{message}, which count as errors: {listing(unknown)}.{near.advice}")


def unseen_value(feature: Feature) -> Value | None:
    """A value of the categories' own type that is none of them, and is not recoded."""
    taken = [*feature.categories, *feature.notation.swaps]
    if bool in map(type, feature.categories):
        return next((truth for truth in (False, True) if truth not in feature.codes), None)
    if all(isinstance(category, str) for category in feature.categories):
        return unused("unseen", [tidy(str(cell)).lower() for cell in taken])
    return next(code for code in count(999) if code not in taken and str(code) not in taken)


_SLIGHT = re.compile(r"[\s_'\"’“”\u0300-\u036f]|(?<=[^\W\d])[-.](?!$)|[.。,;]+$")


def skeleton(text: str) -> str:
    """The form in which texts agree that differ only in accents, case, spacing or a full stop."""
    return _SLIGHT.sub("", unicodedata.normalize("NFKD", text)).casefold() or text
