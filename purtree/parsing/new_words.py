"""Words that no column or class vouches for. One without quotes must be plainly a single word."""

from purtree._checks import short
from purtree.document.phrases import CONNECTIVE, is_plain
from purtree.errors import warn
from purtree.parsing.scanner import Word


def require_plain(word: Word, what: str, exact: bool) -> None:
    """`to_text` leaves out some quotes that a person needs, so its text earns only a warning."""
    if word.is_quoted or is_plain(word.text):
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
