"""A column's text in the form in which its spellings are compared, and cells in that form."""

import re
from collections.abc import Iterable

from purtree.base.errors import ModelError
from purtree.core.data.schema import Feature
from purtree.core.data.spellings import Form, without_zeros
from purtree.formats.sql.dialects import Dialect
from purtree.formats.sql.spelling import value_sql
from purtree.formats.stored_values import has_codes

_PRINTED = re.compile(r"[tf]|\d+(\.\d+){3}|[\da-f.]*(:[\da-f.]*){2,}")  # A truth or an address.
# The capitals of Latin, Greek and Cyrillic that every database with Unicode lowers as Python does.
_CAPITALS = re.compile("[\xc0-\u012f\u0132-\u017e\u0391-\u03a1\u03a4-\u03a9\u0400-\u042f]")


class SqlText:
    """`subject` is the column. It equals one of the `literals` of each cell that it is read as."""

    def __init__(self, feature: Feature, column: str, dialect: Dialect) -> None:
        self._spellings = spellings = feature.spellings
        self._dialect = dialect
        self._has_codes = has_codes(feature)
        is_printed = dialect.printed_text and any(map(_PRINTED.fullmatch, spellings.cells))
        usual = (self._has_codes and dialect.text_of_codes) or dialect.text
        text = (dialect.printed_text if is_printed else usual).format(x=column)
        self.subject = self._formed(text, spellings.usual)
        if apart := list(filter(spellings.is_apart, spellings.cells)):
            if dialect.ignores_padding and not spellings.strict.trims:
                raise ModelError(
                    f"Categories of {feature.name!r} differ only in spaces, and {dialect.spelling} "
                    "ignores trailing spaces. Trim them before learning."
                )
            keys = dict.fromkeys(self._literal(cell, spellings.usual) for cell in apart)
            strict = self._formed(text, spellings.strict)
            is_apart = f"{self.subject} IN ({', '.join(keys)})"
            choice = f"CASE WHEN {is_apart} THEN {strict} ELSE {self.subject} END"
            self.subject = strict if len(apart) == len(spellings.cells) else choice

    def _formed(self, text: str, form: Form) -> str:
        text = self._dialect.trim.format(text) if form.trims else text
        text = f"LOWER({text})" if form.folds else text
        if form.cuts_zeros and self._has_codes:
            cut = self._dialect.cut.format(self._dialect.cut.format(text, "'0'"), "'.'")
            text = f"CASE WHEN {text} LIKE '%.%0' THEN {cut} ELSE {text} END"
        return self._dialect.compared.format(text)

    def _literal(self, cell: str, form: Form) -> str:
        """Databases differ in what they trim and lower, so in doubt they do it to both sides."""
        key = form.plainly(cell)
        if form.folds and self._dialect.lowers_unicode:
            key = _CAPITALS.sub(lambda capital: capital[0].lower(), key)
        may_lower = form.folds and self._dialect.lowers_unicode and key != key.lower()
        if may_lower or (form.trims and key != key.strip()):
            return self._formed(self._dialect.text.format(x=value_sql(cell, self._dialect)), form)
        is_cut = form.cuts_zeros and self._has_codes
        return value_sql(without_zeros(key) if is_cut else key, self._dialect)

    def literal(self, cell: str) -> str:
        return self._literal(cell, self._spellings.form_of(cell))

    def literals(self, cells: Iterable[str]) -> list[str]:
        return list(dict.fromkeys(map(self.literal, cells)))
