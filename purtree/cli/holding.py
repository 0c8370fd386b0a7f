"""Holding some of a table's rows out of training, and writing the two parts as files."""

import datetime as dt
from argparse import Namespace
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from attrs import evolve

import purtree as pt
from purtree.apps.judge.dealing import train_test_split
from purtree.base.checks import require_name
from purtree.base.errors import DataError, OptionError, warn
from purtree.base.values import DAY, Bools, Ints
from purtree.cli import inputs
from purtree.cli.console import RAW, emit, encoded, log
from purtree.cli.flags import Arguments, flag, group, refuse, switch
from purtree.cli.replacing import require_replaceable
from purtree.cli.values import pair
from purtree.core.data.schema import Feature
from purtree.formats.csv import csv_text
from purtree.formats.tables.build import is_present, open_table, row_weights, table_feature
from purtree.formats.tables.cells.deciding import read_columns
from purtree.formats.tables.cells.times import period_in
from purtree.formats.tables.conform import conform
from purtree.formats.tables.frames import dataset_table
from purtree.formats.tables.table import Table
from purtree.formats.tables.typed import threshold_in, typed_number

_FORMS = "a share between 0 and 1, such as 0.25, or COLUMN=LAST, such as opened=2024-12-31"
_KEEP = switch("--keep-hold-out-column", "let the tree test that column too")

FLAGS = group(
    "holding rows out",
    flag(
        "--hold-out",
        metavar="SHARE|COLUMN=LAST",
        help="test on a random share of the rows, or on those after a date or number",
    ),
    _KEEP,
    flag(
        "--save-parts",
        writes=True,
        nargs=2,
        metavar=("TRAIN", "TEST"),
        help="write the two parts as CSV files",
    ),
    RAW,
)


class Parts(NamedTuple):
    """The `row_names` of each part are the positions of its rows in the table."""

    table: Table
    whole: pt.Dataset
    train: pt.Dataset
    test: pt.Dataset


def check(arguments: Namespace) -> None:
    if arguments.hold_out is None:
        refuse(arguments, ["save_parts"], "goes with --hold-out")
    else:
        refuse(arguments, ["engine"], "does not go with --hold-out, which needs rows in memory")
    if "=" not in (arguments.hold_out or ""):
        refuse(arguments, [_KEEP], "goes with --hold-out COLUMN=LAST")
    if not arguments.save_parts:
        refuse(arguments, [RAW], "goes with --save-parts")
    for path in arguments.save_parts or ():
        if Path(path).suffix.lower() != ".csv":
            raise OptionError(f"--save-parts takes files that end in .csv, not {path}.")


def divided(arguments: Namespace) -> Parts:
    parts = _by_column(arguments) if "=" in arguments.hold_out else _at_random(arguments)
    if parts.table.weights is not None and not arguments.weights:
        refuse(arguments, ["save_parts"], "cannot write weights that are in no column")
    log.info(
        "Held out %s rows, and kept %s to learn from.",
        size_text(parts.test),
        size_text(parts.train),
    )
    return parts


def size_text(data: pt.Dataset) -> str:
    return f"{data.weights.sum() if _is_counted(data) else len(data):,.0f}"


def _is_counted(data: pt.Dataset) -> bool:
    return data.schema.sampling.weighting == "counts"


def _source(arguments: Namespace) -> Table:
    return inputs.table(arguments.source, arguments, [arguments.target])


def _positions(table: Table, data: pt.Dataset) -> Ints:
    """Those of the table's rows that have a target and a weight."""
    if len(data) == table.n_rows:
        return np.arange(len(data))
    target, weights = data.schema.target, data.schema.sampling.weights
    wanted = {target.name: target} | ({weights: Feature(weights)} if weights else {})
    columns = dict(read_columns(table, wanted))
    is_used = is_present(columns[target.name]) & (row_weights(table, weights, columns) > 0)
    return np.flatnonzero(is_used)


def _at_random(arguments: Namespace) -> Parts:
    share = typed_number(arguments.hold_out)
    if share is None or not 0 < share < 1:
        raise OptionError(f"--hold-out takes {_FORMS}, not {arguments.hold_out!r}.")
    data = inputs.training(arguments)
    table = dataset_table(data) if arguments.example else _source(arguments)
    data = evolve(data, row_names=_positions(table, data))
    return Parts(table, data, *train_test_split(data, share, seed=arguments.seed or 0))


def _by_column(arguments: Namespace) -> Parts:
    if arguments.example or not (arguments.source and arguments.target):
        raise OptionError("--hold-out COLUMN=LAST needs a FILE with --target.")
    table = _source(arguments)
    typed, last = pair(arguments.hold_out, "--hold-out", _FORMS, table.names)
    name = require_name(typed, table.names, "--hold-out column")
    if name == require_name(arguments.target, table.names, "target column"):
        raise OptionError(f"--hold-out cannot divide the rows by the target {name!r}.")
    is_early, is_late = _sides(table, name, last)
    ignore = [*(arguments.ignore or ()), *([] if arguments.keep_hold_out_column else [name])]
    data = inputs.training(Arguments(**vars(arguments) | {"ignore": ignore}))
    rows = _positions(table, data)
    is_early, is_late = is_early[rows], is_late[rows]
    if undated := np.count_nonzero(~(is_early | is_late)):
        warn(f"Rows without a value of {name!r} are in neither part: {undated:,}.")
    if not (is_early.any() and is_late.any()):
        which = "No" if is_early.any() else "Every"
        raise DataError(f"{which} value of {name!r} is after {last}, so one part would be empty.")
    data = evolve(data, row_names=rows)
    is_held = _of_new_groups(data, is_early, is_late)
    return Parts(table, data, data.take(is_early), data.take(is_held))


def _sides(table: Table, name: str, last: str) -> tuple[Bools, Bools]:
    """Which rows are up to the last value, and which are after it. A day or a month is whole."""
    feature = table_feature(table, name, None)
    if feature.is_discrete:
        raise DataError(
            f"--hold-out needs dates or numbers, and column {name!r} holds categories. "
            "Write its cells as dates or months, such as 2024-09."
        )
    [(_, column)] = read_columns(table, {name: feature})
    values = column.encode(feature)
    if feature.is_temporal and (period := period_in(last)):
        last = str(np.datetime64(period[0], "M") + period[1] - np.timedelta64(1, "D"))
    if feature.kind == "timestamp" and _is_date(last):
        values = values // DAY * DAY
    limit = threshold_in(last, feature)
    if feature.notation.zoned:
        log.info("%r has time zones, so %s is in UTC unless it has an offset.", name, last)
    return values <= limit, values > limit


def _is_date(text: str) -> bool:
    with suppress(ValueError):
        return bool(dt.date.fromisoformat(text))
    return False


def _of_new_groups(data: pt.Dataset, is_early: Bools, is_late: Bools) -> Bools:
    """The late rows, without those whose group the tree learns from."""
    if data.groups is None:
        return is_late
    is_seen = is_late & np.isin(data.groups, data.groups[is_early])
    seen = f"Later rows whose group in {data.schema.sampling.groups!r} also has earlier rows"
    if (is_seen == is_late).all():
        raise DataError(f"{seen} cannot be held out, and there are no others. Leave out --groups.")
    if is_seen.any():
        warn(f"{seen} are in neither part: {np.count_nonzero(is_seen):,}.")
    return is_late & ~is_seen


def _cells(table: Table, part: pt.Dataset, name: str) -> Sequence[Any]:
    """A column as it was written. Counts may have been divided, and codes may have labels."""
    if _is_counted(part) and name == part.schema.sampling.weights:
        return part.weights.tolist()  # type: ignore[no-any-return]
    read = (*part.schema.features, part.schema.target)
    if not table.is_text and any(each.name == name and not each.is_temporal for each in read):
        return part.column(name)
    cells = table.cells(name)
    return [cells[row] for row in np.asarray(part.row_names).tolist()]


def save(table: Table, parts: Sequence[pt.Dataset], arguments: Namespace) -> None:
    """A text file's cells are only copied. Those of other files are kept from becoming formulas."""
    delimiter = table.origin.delimiter if table.origin else ""
    raw = arguments.raw or bool(delimiter)
    header = ["" if name == table.row_names else name for name in table.names]
    files = []
    for path, part in zip(arguments.save_parts, parts, strict=True):
        columns = [_cells(table, part, name) for name in table.names]
        rows = [header, *zip(*columns, strict=True)]
        text = csv_text(rows, raw=raw, delimiter=delimiter.replace(" ", "") or ",")
        files.append((path, part, content := encoded(text, path)))
        require_replaceable(path, content, is_data=True)
    for path, part, content in files:
        emit(content, path, is_data=True)
        if not _reads_back(path, part):
            advice = "" if raw else " If cells look like formulas, give --raw."
            warn(f"{path} does not read back as the same rows, so its figures may differ.{advice}")


def _reads_back(path: str, part: pt.Dataset) -> bool:
    with suppress(DataError):
        table = open_table(path, {}, [part.schema.target.name])
        again = conform(table, part.schema, part.features, path)
        return evolve(again, schema=part.schema) == part
    return False
