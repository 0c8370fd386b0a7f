"""Rules and results as CSV, for spreadsheets."""

import csv
import re
from collections.abc import Iterable
from functools import lru_cache, partial
from types import SimpleNamespace

from purtree.base.choices import Lang
from purtree.base.values import as_text, plain
from purtree.core.expected.solve import Solution
from purtree.core.rules.model import to_rules
from purtree.formats.text import table_of

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠].", re.DOTALL)
_SIGNED_NUMBER = re.compile(r"\s*[+-][\d.,]+([eE][+-]?\d+)?\s*")
_SIMPLE = (str, float, int)  # Equal values of one of these types are written alike.
_REMEMBERED = 1 << 14  # Cells. A model's answers are few, however many the rows.


def _cell(value: object, raw: bool) -> str:
    value = plain(value)
    text = "" if value is None else as_text(value)
    live = isinstance(value, str) and _FORMULA.match(text) and not _SIGNED_NUMBER.fullmatch(text)
    return f"'{text}" if live and not raw else text


def csv_text(rows: Iterable[Iterable[object]], *, raw: bool = False, delimiter: str = ",") -> str:
    """CSV in which text that a spreadsheet would run as a formula has an apostrophe before it."""
    recurring = lru_cache(_REMEMBERED, typed=True)(partial(_cell, raw=raw))
    cells = ([recurring(c) if type(c) in _SIMPLE else _cell(c, raw) for c in row] for row in rows)
    lines: list[str] = []
    # The writer's own line end, CR and LF, makes it quote both.
    csv.writer(SimpleNamespace(write=lines.append), delimiter=delimiter).writerows(cells)
    return "".join([f"{line[:-2]}\n" for line in lines])


def to_csv(rules: object, *, lang: Lang = "en") -> str:
    """A row for each rule, or each row of a result, unrounded. No cell can run as a formula.

    >>> import purtree as pt
    >>> print(pt.export.to_csv(pt.cart(pt.examples.weather_numeric(), max_depth=1)))
    #,Conditions,Play,Support,Confidence
    1,"Outlook in {sunny, rainy} (or missing)",no,10,0.5
    2,Outlook = overcast,yes,4,1
    <BLANKLINE>
    """
    table = table_of(to_rules(rules) if isinstance(rules, Solution) else rules, lang)
    return csv_text([table.headings, *zip(*table.data.values(), strict=True)])
