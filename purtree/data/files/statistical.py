"""Reading the files of Stata, SPSS and SAS, with their value labels."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from purtree._checks import listing
from purtree._guest import ignoring
from purtree.data.files import readstat
from purtree.data.files.calendars import dated
from purtree.data.files.header import Sought
from purtree.data.notation import Notation
from purtree.data.options import remedy
from purtree.data.schema import Feature
from purtree.data.table import Column, Origin, Table, factorize
from purtree.data.values import as_text, plain
from purtree.errors import DataError, warn


def reader(kind: str) -> Callable[[bytes, Origin, Sought], Table]:
    """The reader for one of pyreadstat's formats."""

    def read(content: bytes, origin: Origin, _sought: Sought) -> Table:
        columns, about = readstat.parsed(kind, content, origin)
        labels = about.variable_value_labels
        if kind == "sas7bdat" and (catalogue := _catalogue(Path(origin.name))):
            options = {"output_format": "dict", "encoding": origin.options.encoding}
            formats = readstat.library().read_sas7bcat(catalogue, **options)[1].value_labels
            labels = {name: formats.get(form, {}) for name, form in about.variable_to_label.items()}

        def cells(name: str, wanted: Feature | None = None) -> Sequence[Any]:
            return dated(name, columns[name], kind, about.original_variable_types[name], wanted)

        def shown(name: str) -> Sequence[Any]:
            with (
                suppress(DataError),
                ignoring(UserWarning),
            ):  # Only a column that is used is judged.
                return cells(name)
            return columns[name]

        def column(name: str, wanted: Feature | None) -> Column:
            codes, values = factorize(None if v == "" else plain(v) for v in cells(name, wanted))
            as_numbers = wanted is not None and wanted.kind == "numeric"
            own = {} if as_numbers else labels.get(name, {})
            notation = origin.options.over(wanted.notation if wanted else Notation(), name)
            return _labelled(name, Column(codes, values), own, notation.missing_values)

        size = len(next(iter(columns.values()), ()))
        return Table(list(columns), size, column, shown)

    return read


def _catalogue(path: Path) -> Path | None:
    """SAS keeps value labels in a file of their own, beside the table."""
    beside = (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat"))
    return next(filter(Path.is_file, beside), None)


def _labelled(
    name: str, column: Column, labels: Mapping[object, str], absent: Collection[str]
) -> Column:
    """Categories in the order of their codes, if every value has a label; else the values."""
    used = [value for value in column.used_levels() if as_text(value) not in absent]
    named = {value: labels[value] for value in used if value in labels}
    if len(named) < len(used) or not named:
        if named:
            warn(
                f"Column {name!r} has labels only for some values, such as "
                f"{listing(f'{as_text(value)} = {label}' for value, label in named.items())}, so "
                "it is read without them. If those mean missing, give "
                f"{remedy('missing_values', list(map(as_text, named)))}."
            )
        return column
    order = {label: None for value, label in labels.items() if as_text(value) not in absent}
    codes = {label: code for code, label in enumerate(order)}
    found = np.array([codes[named[v]] if v in named else -1 for v in column.levels or ()])
    return Column(found[column.values], list(order), declared=True)
