"""Reading the files of Stata, SPSS and SAS, with their value labels."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from purtree.base.errors import DataError
from purtree.base.guest import ignoring
from purtree.base.values import as_text, plain
from purtree.core.data.schema import Feature
from purtree.formats.tables.files import readstat
from purtree.formats.tables.files.calendars import dated
from purtree.formats.tables.files.header import Sought
from purtree.formats.tables.files.labels import declared_missing, labelled
from purtree.formats.tables.table import Column, Origin, Table, factorize


def reader(kind: str) -> Callable[[bytes, Origin, Sought], Table]:
    """The reader for one of pyreadstat's formats."""

    def read(content: bytes, origin: Origin, _sought: Sought) -> Table:
        columns, about = readstat.parsed(kind, content, origin)
        labels = about.variable_value_labels
        if kind == "sas7bdat" and (catalogue := _catalogue(Path(origin.name))):
            options = {"output_format": "dict", "encoding": origin.options.encoding}
            formats = readstat.library().read_sas7bcat(catalogue, **options)[1].value_labels
            labels = {name: formats.get(form, {}) for name, form in about.variable_to_label.items()}

        @cache
        def stored(name: str) -> tuple[Sequence[Any], list[str]]:
            """A column without the codes that the file declares missing, and those codes."""
            if not (ranges := about.missing_ranges.get(name)):
                return columns[name], []
            codes = {plain(value) for value in (*columns[name], *labels.get(name, ()))} - {None}
            absent = declared_missing(name, ranges, sorted(codes))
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
            own, notation = labels.get(name, {}), origin.notation(name, wanted)
            declared = absent if read is numbers else []
            return labelled(name, Column(codes, values), own, declared, notation, wanted)

        size = len(next(iter(columns.values()), ()))
        return Table(list(columns), size, column, shown)

    return read


def _catalogue(path: Path) -> Path | None:
    """SAS keeps value labels in a file of their own, beside the table."""
    beside = (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat"))
    return next(filter(Path.is_file, beside), None)
