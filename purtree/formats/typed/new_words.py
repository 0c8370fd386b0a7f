"""Words that no column or class vouches for. One without quotes must be plainly a single word."""

import re
from collections.abc import Collection

from purtree.base.checks import short
from purtree.base.errors import warn
from purtree.base.phrases import CONNECTIVE, is_plain
from purtree.formats.typed.scanner import Word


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


def require_plain_name(word: Word) -> None:
    """Names are freer than values, since no table will have a column that was misread."""
    text = word.text
    is_cut = text.count("(") != text.count(")") or text.endswith(tuple("!！~:+-*/"))
    if not word.is_quoted and (is_cut or CONNECTIVE.search(text) or not text.isprintable()):
        word.place.refuse(
            f"{short(text)} may be more than a column's name. If it is one, put it in quotes."
        )
