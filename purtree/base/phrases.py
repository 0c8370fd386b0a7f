"""Names, values and numbers as people read them."""

import json
import math
import re
import unicodedata
from fractions import Fraction

from purtree.base.languages import KEYWORDS
from purtree.base.values import as_text

NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
KEYWORD = re.compile(f"{KEYWORDS.quoted_in_answers}|[<>≤≥]", re.IGNORECASE)
CONNECTIVE = re.compile(KEYWORDS.connective, re.IGNORECASE)
# Characters that count as printable, and show nothing.
_UNSEEN = re.compile("(?<=[!-~])[\ufe00-\ufe0f]|[\u034f\u115f\u1160\u17b4\u17b5\u2800\u3164\uffa0]")
_TOKEN = r"[-+]?\w+(?:(?:[-+/&'’·]|(?<=\d)[,:](?=\d)|(?<=[!-~])\.(?=[!-~]))\w+)*(?:[-%％#]|\+*)"
_TOKENS = re.compile(f"{_TOKEN}(?: {_TOKEN})*")
_AWKWARD = re.compile(r'^$|^\s|\s$|[,{}"<>=≤≥≠†\\]|' + KEYWORDS.quoted_in_names)


def shown(value: object) -> str:
    """A name or value, in quotes and with escapes if it could be misread."""
    text = as_text(value)
    if text.isprintable() and not _AWKWARD.search(text):
        return text
    quoted = json.dumps(text, ensure_ascii=False)
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in quoted)


def is_plain(text: str) -> bool:
    """Whether this is only words and numbers between single blanks, and joins no clauses.

    >>> [is_plain(text) for text in ("stay home", "A+", "$1,500", "queue #1", "go unless wet")]
    [True, True, True, False, False]
    """
    kinds = ("Mn", "Mc", "Sc", "So")  # Accents, currencies and pictures count as letters.
    letters = "".join("字" if unicodedata.category(c) in kinds else c for c in text)
    return bool(_TOKENS.fullmatch(letters)) and not (
        CONNECTIVE.search(text) or _UNSEEN.search(text)
    )


def amount(number: float | Fraction, digits: int = 2) -> str:
    """A statistic, rounded to some decimals but to no fewer than two significant digits."""
    value = float(number)
    if not math.isfinite(value):
        return str(value).replace("inf", "∞")
    if abs(value) >= 1e15 or 0 < abs(value) < 10 ** (1 - digits):
        return f"{value:.{max(digits - 1, 2)}g}"
    return f"{value + 0.0:.{digits}f}".rstrip("0").rstrip(".")


def rounded(number: float, error: float = 0, digits: int = 4) -> str:
    """A measured number, to the last digit that its standard error leaves some meaning.

    It keeps at least two significant digits. Without an error it has so many `digits`.

    >>> rounded(102866.246, 2400), rounded(0.01234, 5), rounded(102866.246)
    ('102,900', '0.012', '102,900')
    """
    if not math.isfinite(number):
        return "-"
    if not number:
        return "0"
    leading = math.floor(math.log10(abs(number)))
    last = leading + 1 - digits
    if 0 < error < math.inf:
        last = max(min(math.floor(math.log10(error / 3)), leading - 1), leading - 14)
    if not -7 < leading < 15:
        return f"{number:.{leading - last}e}"
    text = f"{round(number, -last):,.{max(-last, 0)}f}"
    return text if error or last >= 0 else text.rstrip("0").rstrip(".")


def whole(number: float) -> str:
    return f"{round(number, 1):,}".removesuffix(".0")


def percent(share: float) -> str:
    """A share, which reads 100% or 0% only if it is that."""
    if math.isnan(share):
        return "-"
    if 1e-9 < share < 1 - 1e-9:
        share = min(max(share, 0.001), 0.999)
    return f"{share:.1%}"
