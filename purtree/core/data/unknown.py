"""What is said of categories and labels that a model does not know."""

import difflib
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple, TypeAlias

from purtree.base.checks import listing, loosely, short
from purtree.base.errors import DataError, note, warn
from purtree.base.remedies import recoding, remedy
from purtree.base.values import as_text
from purtree.core.data.schema import Feature
from purtree.formats.tables.cells.categories import skeleton

Unknown: TypeAlias = Literal["route", "warn", "error"]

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


def near_matches(feature: Feature, unknown: Sequence[object]) -> NearMatches:
    known = {skeleton(text): text for text in map(as_text, feature.categories)}
    forms = {text: skeleton(text) for text in map(as_text, unknown)}
    spelling = {text: known[form] for text, form in forms.items() if form in known}
    words = [form for form in known if form.isalpha()] if len(known) <= _FEW else []
    slips = {
        text: known[near]
        for text, form in list(forms.items())[:_FEW]
        if text not in spelling and form.isalpha()
        for near in difflib.get_close_matches(form, words, 1, _ALIKE)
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
    # Case and outer spaces are the reader's to tidy; a frame's values are taken as they are.
    misspelt = any(loosely(new) != loosely(old) for new, old in near.spelling.items())
    say = warn if policy == "warn" or nothing_else or misspelt else note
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
