"""The lines that hold rules, apart from comments and from what `to_text` puts round the rules."""

import re
from collections.abc import Iterator
from functools import cache

from purtree.base.words import in_every_language
from purtree.formats.typed.reading import READ_LINE
from purtree.formats.typed.scanner import Place

# Control characters other than a tab, and those that change the order in which a line is shown.
_HIDDEN = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_BLANK = r'(?:"(?:[^"\\]|\\.)*"|[^"<>=≤≥≠])+?'  # Names that hold a sign are printed in quotes.
_COUNTS = ("title", "title 1")
_ORDERS = ("match one", "match first", "match last")
_ORIGINS = ("origin shortened", "origin generalized")
_NOTES = ("footnote", "weighted", "weighted, as stored")  # The last is in text of release 0.1.
_PARTIAL = ("left out", "match view")


def _sentences(keys: tuple[str, ...]) -> str:
    """A pattern for any of some sentences of the exact style."""
    forms = (re.escape(form) for key in keys for form in in_every_language(key))
    counted = (form.replace(r"\{n\}", r"\d+") for form in forms)
    return "|".join(re.sub(r"\\{\w+\\}", lambda _: _BLANK, form) for form in counted)


@cache
def _pattern(*parts: tuple[str, ...]) -> re.Pattern[str]:
    """One sentence of each part."""
    return re.compile(r"\s*".join(f"(?:{_sentences(keys)})" for keys in parts))


def _is_title(line: str) -> bool:
    forms = [(_COUNTS, _ORDERS), (_COUNTS, _ORDERS, _ORIGINS), (("match last",),)]
    return bool(_pattern(_ORDERS).search(line)) and any(
        _pattern(*form).fullmatch(line) for form in forms
    )


def is_printed(text: str) -> bool:
    """Whether the text has the title that `to_text` gives it, and so is in the exact style."""
    return any(_is_title(line.strip()) for line in text.removeprefix("\ufeff").splitlines())


def rule_lines(text: str, opening: re.Pattern[str]) -> Iterator[tuple[int, str]]:
    """The numbered lines. Whatever Unicode takes for the end of a line ends one."""
    for number, line in enumerate(text.removeprefix("\ufeff").splitlines(), 1):
        if not line.isprintable() and (hidden := _HIDDEN.search(line)):
            Place(number, hidden.start() + 1).refuse(
                f"here is the invisible character U+{ord(hidden[0]):04X}. Delete it."
            )
        bare = line.strip()
        if (
            not bare
            or bare.startswith(("#", "＃", "//"))
            or _is_title(bare)
            or READ_LINE.match(bare)
        ):
            continue
        if opening.match(bare):
            yield number, line
        elif _pattern(_PARTIAL).search(bare):
            Place(number, 1).refuse(
                "this text is for reading, and leaves out part of the model. Start from the whole "
                "list in the exact style, which is the default."
            )
        elif not _pattern((*_NOTES, *_COUNTS)).fullmatch(bare):
            yield number, line
