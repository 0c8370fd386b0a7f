"""Reading the files of Stata, SPSS and SAS, with their value labels and missing codes.

pyreadstat is called without its guesses at dates and encodings.
"""

import io
import math
import re
import struct
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from attrs import evolve
from toolz import concat, unique, valfilter

from purtree.base.checks import listing, optional
from purtree.base.errors import DataError, ignoring, warn
from purtree.base.files import advice
from purtree.base.remedies import remedy
from purtree.base.values import as_number, as_text, plain
from purtree.core.data.notation import Notation
from purtree.core.data.schema import Feature
from purtree.formats.tables.files.calendars import dated
from purtree.formats.tables.files.header import Sought
from purtree.formats.tables.table import Column, Origin, Table, factorize

_UNICODE_STATA = re.compile(rb"<stata_dta><header><release>1(1[89]|[2-9])")  # Since Stata 14.
_OF_ENCODING = re.compile("encoding|byte sequence|codec")
_WIDEST_RANGE = 100  # Of missing codes, for all its whole numbers to be remembered.


def reader(kind: str) -> Callable[[bytes, Origin, Sought], Table]:
    """The reader for one of pyreadstat's formats."""

    def read(content: bytes, origin: Origin, _sought: Sought) -> Table:
        columns, about = _parsed(kind, content, origin)
        labels = about.variable_value_labels
        if kind == "sas7bdat" and (catalogue := _catalogue(Path(origin.name))):
            options = {"output_format": "dict", "encoding": origin.options.encoding}
            formats = _library().read_sas7bcat(catalogue, **options)[1].value_labels
            labels = {name: formats.get(form, {}) for name, form in about.variable_to_label.items()}
        for name in (name for name in columns if about.readstat_variable_types[name] == "float"):
            columns[name] = [float(str(np.float32(v))) if v and v % 1 else v for v in columns[name]]

        @cache
        def stored(name: str) -> tuple[Sequence[Any], list[str]]:
            """A column without the codes that the file declares missing, and those codes."""
            if not (ranges := about.missing_ranges.get(name)):
                return columns[name], []
            codes = {plain(value) for value in (*columns[name], *labels.get(name, ()))} - {None}
            absent = _declared_missing(name, ranges, sorted(codes))
            return [None if as_text(value) in absent else value for value in columns[name]], absent

        def cells(name: str, wanted: Feature | None = None) -> Sequence[Any]:
            return dated(name, stored(name)[0], kind, about.original_variable_types[name], wanted)

        def shown(name: str) -> Sequence[Any]:
            """Only a column that is used earns a warning or a refusal."""
            with suppress(DataError), ignoring(UserWarning):
                return cells(name)
            return stored(name)[0]

        def column(name: str, wanted: Feature | None) -> Column:
            read, (numbers, absent) = cells(name, wanted), stored(name)
            codes, values = factorize(None if v == "" else plain(v) for v in read)
            declared = Notation(missing_values=tuple(absent if read is numbers else ()))
            own = _distinct(labels.get(name, {}), wanted)
            found = Column(codes, values, notation=declared)
            found = _labelled(found, own, origin.notation(name, wanted), wanted)
            is_ordinal = about.variable_measure.get(name) == "ordinal"
            return evolve(found, ordered=found.declared and is_ordinal)

        def strays(name: str) -> list[str]:
            codes = {as_text(plain(value)) for value in set(stored(name)[0])}
            codes -= {"", "None", *origin.notation(name, None).missing_values}
            return _strays(codes, set(map(as_text, _distinct(labels[name], None))))

        def review(used: Collection[str]) -> None:
            _warn_of_strays(
                valfilter(bool, {name: strays(name) for name in labels if name in used})
            )

        size = len(next(iter(columns.values()), ()))
        labelled = about.column_names_to_labels
        uses = Counter(labelled.values())  # A label that two columns share would confuse them.
        titles = {name: label for name, label in labelled.items() if label and uses[label] == 1}
        numeric = [name for name in columns if about.readstat_variable_types[name] != "string"]
        weights = _weight_column(content, numeric) if kind == "sav" else None
        return Table(
            list(columns), size, column, shown, titles=titles, weight_column=weights, review=review
        )

    return read


def _weight_column(content: bytes, numeric: Sequence[str]) -> str | None:
    """pyreadstat does not tell it. The header of SPSS counts to it in records of variables."""
    order = "<" if content[64] else ">"
    [index] = struct.unpack_from(f"{order}i", content, 76)
    place, found = 176, []
    for _ in range(index):
        _, width, has_label, n_missing = struct.unpack_from(f"{order}4i", content, place)
        found.append(width)
        label = 4 + struct.unpack_from(f"{order}I", content, place + 32)[0] if has_label else 0
        place += 32 + 4 * math.ceil(label / 4) + 8 * abs(n_missing)
    return numeric[found.count(0) - 1] if found[-1:] == [0] else None


def _catalogue(path: Path) -> Path | None:
    """SAS keeps value labels in a file of their own, beside the table."""
    beside = (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat"))
    return next(filter(Path.is_file, beside), None)


def _library() -> Any:
    return optional("pyreadstat", "stats", "Reading Stata, SPSS and SAS files")


def _parsed(kind: str, content: bytes, origin: Origin) -> tuple[dict[str, list[Any]], Any]:
    """A file's columns as they are stored, and what it says about them."""
    pyreadstat = _library()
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


def _declared_missing(
    name: str, ranges: Iterable[Mapping[str, Any]], codes: Collection[Any]
) -> list[str]:
    absent = []
    for span in ranges:
        low, high = span["lo"], span["hi"]
        absent += [
            code
            for code in codes
            if isinstance(code, str) == isinstance(low, str) and low <= code <= high
        ]
        if low == high:
            absent.append(low)
        elif high - low <= _WIDEST_RANGE:
            absent += range(math.ceil(low), math.floor(high) + 1)
        else:
            warn(
                f"Column {name!r} declares {low:g} to {high:g} missing, but a model remembers only "
                "those codes that are used here. Blank the others before an export is run on them."
            )
    return list(dict.fromkeys(map(as_text, absent)))


def _distinct(labels: Mapping[Any, str], wanted: Feature | None) -> dict[Any, str]:
    """The labels that are not blank, each with its code where another code shares it."""
    uses = Counter(labels.values())
    known = wanted.codes if wanted else {}
    return {
        code: label if uses[label] == 1 or label in known else f"{label} ({as_text(code)})"
        for code, label in labels.items()
        if label.strip()
    }


def _strays(codes: set[str], labelled: set[str]) -> list[str]:
    """Where only some codes have labels, the fewer kind. Labels at a scale's ends are no strays."""
    scale = sorted(codes, key=lambda code: as_number(code) or 0)
    if len(scale) > 4 and codes & labelled == {scale[0], scale[-1]}:
        return []
    fewer = min(codes & labelled, codes - labelled, key=len)
    return sorted(fewer)


def _warn_of_strays(strays: Mapping[str, list[str]]) -> None:
    if strays:
        warn(
            f"There are labels only for some values of {listing(strays)}, so none is "
            f"used. If {listing(unique(concat(strays.values())))} can only mean missing, give "
            f"{remedy('missing_values', strays)}; otherwise {remedy('numeric', list(strays))}."
        )


def _labelled(
    column: Column, labels: Mapping[Any, str], notation: Notation, wanted: Feature | None
) -> Column:
    """Categories in the order of their codes, if every value has a label; else the values.

    A model that has labels gets those of the values that have one, and a model of codes the codes.
    """
    levels = column.levels or ()
    absent = {*column.notation.missing_values, *notation.missing_values}
    used = [value for value in column.used_levels() if as_text(value) not in absent]
    kinds = {
        isinstance(value, str) for value in used
    }  # Stata labels its missing values by letters.
    names = {
        as_text(code): label
        for code, label in labels.items()
        if as_text(code) not in absent and isinstance(code, str) in (kinds or {False})
    }
    unnamed = [as_text(value) for value in used if as_text(value) not in names]
    is_known = wanted is not None and bool(wanted.categories)
    if len(unnamed) == len(used) or (wanted and not wanted.is_discrete):
        return column
    if wanted and is_known and not isinstance(wanted.categories[0], str):
        return column
    if unnamed and not is_known:
        return column
    places = {label: n for n, label in enumerate(dict.fromkeys([*names.values(), *unnamed]))}
    texts = (
        None if value is None or as_text(value) in absent else as_text(value) for value in levels
    )
    found = np.array([-1 if text is None else places[names.get(text, text)] for text in texts])
    own = Notation(labels=tuple(names.items()))
    return Column(found[column.values], list(places), declared=True, notation=own)
