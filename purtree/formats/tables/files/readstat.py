"""Calling pyreadstat, without its guesses at dates and encodings."""

import io
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from purtree.base.checks import optional
from purtree.base.encodings import advice
from purtree.base.errors import DataError, warn
from purtree.formats.tables.table import Origin

_UNICODE_STATA = re.compile(rb"<stata_dta><header><release>1(1[89]|[2-9])")  # Since Stata 14.
_OF_ENCODING = re.compile("encoding|byte sequence|codec")


def library() -> Any:
    return optional("pyreadstat", "stats", "Reading Stata, SPSS and SAS files")


def parsed(kind: str, content: bytes, origin: Origin) -> tuple[dict[str, list[Any]], Any]:
    """A file's columns as they are stored, and what it says about them."""
    pyreadstat = library()
    given = origin.options.encoding

    def read(encoding: str | None) -> Any:
        return getattr(pyreadstat, f"read_{kind}")(
            io.BytesIO(content),
            encoding=encoding,
            output_format="dict",
            disable_datetime_conversion=True,
            **({"user_missing": True} if kind == "sav" else {}),  # It then names those codes.
        )

    try:
        columns, about = read(given)
    except (pyreadstat.ReadstatError, UnicodeError) as cause:
        if not _OF_ENCODING.search(str(cause)):
            raise
        expected = given or "the encoding that its format implies"
        raise DataError(f"{origin.name} has text that is not in {expected}. {advice()}") from cause
    is_unnamed = kind == "dta" and not (given or _UNICODE_STATA.match(content))
    if is_unnamed and any(_foreign_texts(columns, about)):
        warn(f"{origin.name} does not name its encoding, and is read as cp1252. {advice()}")
    return columns, about


def _foreign_texts(columns: Mapping[str, Sequence[object]], about: Any) -> Iterator[str]:
    """The names, cells and value labels that are not ASCII."""
    worded = (
        own for name, own in columns.items() if about.readstat_variable_types[name] == "string"
    )
    labels = (own.values() for own in about.value_labels.values())
    for texts in (columns, *worded, *labels):
        yield from (t for t in dict.fromkeys(texts) if isinstance(t, str) and not t.isascii())
