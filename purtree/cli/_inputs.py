"""The options that name tables and models, and the reading of them."""

import glob
import re
import tempfile
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, cast

import numpy as np
from attrs import evolve
from toolz import groupby

import purtree as pt
from purtree import _checks
from purtree.cli._console import log
from purtree.cli._words import LIST, given, items, line_numbers, names_of, pair, refuse
from purtree.data.build import open_table
from purtree.data.conform import conform
from purtree.data.files.formats import is_table
from purtree.data.options import FORMATS, ReadOptions
from purtree.data.schema import Schema, find_name, with_event
from purtree.data.table import Table
from purtree.document.blocks import Grid, written
from purtree.document.languages import LANGUAGES
from purtree.document.phrases import shown
from purtree.engines.dataset import EngineDataset
from purtree.engines.labelled import Labelled
from purtree.engines.relations import DuckRelation, Relation, reporting
from purtree.errors import DataError, OptionError
from purtree.parsing.grammar import looks_like_rules

_NOT_TABLES = ("cheat_new", "factory")
_EXAMPLES = tuple(name for name in pt.examples.__all__ if name not in _NOT_TABLES)
FACTORIES = {f"factory-{own.names[0]}".removesuffix("-en"): own.tag for own in LANGUAGES}
_DELIMITERS = {"tab": "\t", "\\t": "\t", "space": " "}
_LISTED = 60  # Columns in a summary.


def add_reading(parser: ArgumentParser, *, second: bool = False) -> None:
    group = parser.add_argument_group("reading files")
    add = group.add_argument
    add("--encoding", help="utf-8 by default; or gbk, big5, cp1252, utf-16, …")
    add(
        "--delimiter",
        type=lambda text: _DELIMITERS.get(text, text),
        help="',', ';', '|', tab or space",
    )
    add("--decimal", metavar="MARK", help="'.' or ','")
    add("--thousands", metavar="MARK", help="the mark between groups of digits")
    add("--missing-values", metavar="TEXT", help="more cells that mean missing", **LIST)
    add("--skip", type=line_numbers, metavar="LINES", help="lines to leave out, as in 1,2 or 1-3")
    add("--header", action=BooleanOptionalAction, help="whether the first line holds the names")
    add("--names", metavar="NAME", help="the columns' names, for a file without a header", **LIST)
    add("--sheet", help="the name or number of a workbook's sheet")
    add("--date-order", choices=("dmy", "mdy", "ymd"))
    add("--century", type=int, metavar="YEAR", help="the first of the years that 00 to 99 mean")
    add(
        "--recode",
        nargs=3,
        metavar=("COLUMN", "CELL", "NEW"),
        action="append",
        help="replace a cell",
    )
    add("--case", choices=("merge", "keep"), help="for categories that differ only in case")
    add("--file-format", choices=FORMATS, help="by default from the file's name, else csv")
    if second:
        add("--other-skip", type=line_numbers, metavar="LINES", help="--skip for --valid or --test")
        add("--other-sheet", metavar="SHEET", help="--sheet for --valid or --test")
    parser.set_defaults(reading=names_of(group))


def add_table(parser: ArgumentParser, what: str, *, engine: bool = False) -> None:
    parser.add_argument("source", nargs="?", metavar="FILE", help=what)
    parser.add_argument("--example", metavar="NAME", help=f"or one of: {', '.join(_EXAMPLES)}")
    group = parser.add_argument_group("columns")
    add = group.add_argument
    add("-t", "--target", metavar="COLUMN", help="the column to predict")
    add("--ignore", metavar="COLUMN", help="columns to leave out", **LIST)
    add("--categorical", metavar="COLUMN", help="columns to read as categories", **LIST)
    add("--numeric", metavar="COLUMN", help="columns to read as numbers", **LIST)
    add("--ordinal", metavar="COLUMN=A,B,C", action="append", help="categories that rank")
    add("--classes", metavar="CLASS", help="the classes in order; the first wins a tie", **LIST)
    add("--task", choices=("classification", "regression"))
    parser.set_defaults(roles=names_of(group))
    add("--event", metavar="CLASS", help="the class whose rate is wanted, such as bad")
    add("--weights", metavar="COLUMN", help="how many rows each row counts as")
    if engine:
        add("--engine", choices=("duckdb",), help="count the rows of Parquet files where they are")
        add("--bins", type=int, help="in an engine, the most cuts of a numeric column (256)")
    add_reading(parser, second=True)


def reading_options(arguments: Namespace) -> dict[str, Any]:
    options = given(arguments, ReadOptions.__annotations__)
    options |= {
        name: items(options[name]) for name in ("missing_values", "names") if name in options
    }
    if "recode" in options:
        columns = groupby(0, options["recode"])
        options["recode"] = {
            name: {old: new for _, old, new in own} for name, own in columns.items()
        }
    return options


def table(
    path: str, arguments: Namespace, sought: Collection[str], *, second: bool = False
) -> Table:
    options = reading_options(arguments)
    if second:  # Line numbers and sheets belong to one file.
        options |= {"skip": arguments.other_skip, "sheet": arguments.other_sheet}
    if glob.has_magic(path) and not Path(path).exists():
        raise DataError(f"There is no file {path}. A pattern needs fit --engine duckdb.")
    opened = vars(arguments).setdefault("opened", {})  # Standard input can be read only once.
    if (path, second) not in opened:
        opened[path, second] = open_table(path, options, sought)
    return cast(Table, opened[path, second])


def _relation(pattern: str, arguments: Namespace) -> Any:
    refuse(arguments, arguments.reading, "is for files read into memory, not for --engine")
    folder = f"{glob.escape(pattern)}/**/*.parquet"
    found = glob.glob(folder if Path(pattern).is_dir() else pattern, recursive=True)
    files = [pattern] if Path(pattern).is_file() else sorted(found)
    if not files:
        raise DataError(f"No Parquet file matches {pattern}.")
    duckdb = _checks.optional("duckdb", "duckdb", "--engine duckdb")
    with reporting("DuckDB, which --engine gives Parquet files,"):
        return _connection(duckdb).read_parquet(list(map(glob.escape, files)), union_by_name=True)


@cache
def _connection(duckdb: Any) -> Any:
    """It is kept, since before DuckDB 1.5 a relation does not keep its connection open."""
    engine = duckdb.connect(config={"temp_directory": tempfile.gettempdir() + "/purtree"})
    return engine.execute("SET enable_progress_bar = false")


def labelled(path: str, schema: Schema, arguments: Namespace, *, second: bool = False) -> object:
    """Rows to judge a model on, with their weights if they have that column."""
    weights = getattr(arguments, "weights", None)
    rows: Relation | Table
    if getattr(arguments, "engine", None):
        rows = DuckRelation(_relation(path, arguments))
        names = list(rows.types())
    else:
        rows = table(path, arguments, [schema.target.name], second=second)
        names = list(rows.names)
    found = weights and find_name(weights, names)
    if weights and not found:
        if not second:
            raise DataError(f"{path} has no column {weights!r}. {_checks.suggest(weights, names)}")
        log.warning("warning: %s has no column %r, so each of its rows counts once.", path, weights)
    if not isinstance(rows, Table):
        return Labelled(rows, found)
    if not found:
        return rows
    present = [feature for feature in schema.features if find_name(feature.name, names)]
    narrowed = Schema(present, schema.target)  # What uses the rows reports a column that it lacks.
    return conform(rows, narrowed, narrowed.positions, path, found)


def head_of(path: str) -> bytes:
    """The start of a file. A pipe is left unread."""
    with suppress(OSError, ValueError):
        if Path(path).is_file():
            with Path(path).open("rb") as file:
                return file.read(1 << 20)
    return b""


def holds_rules(path: str, arguments: Namespace) -> bool:
    """Whether a file is one of rules as text. A .txt file may also be a table."""
    suffix = Path(path).suffix.lower()
    if suffix in (".rules", ".json", ".yaml", ".yml") or (suffix != ".txt" and is_table(path)):
        return suffix == ".rules"
    named = getattr(arguments, "rules_encoding", None)
    return bool(named) or looks_like_rules(
        head_of(path).replace(b"\0", b"").decode(errors="ignore")
    )


def wants_table(arguments: Namespace) -> bool:
    """Whether FILE is a table to learn from, and not a model."""
    path = arguments.source
    if path and (
        holds_rules(path, arguments) or re.match(rb'\s*{\s*"format": "purtree', head_of(path))
    ):
        return False
    return bool(arguments.target or arguments.example not in (None, *FACTORIES))


def training(arguments: Namespace) -> pt.Dataset:
    """The table to learn from, of which a summary is noted."""
    if (arguments.source is None) == (arguments.example is None):
        raise OptionError("Give a FILE with --target, or else --example NAME.")
    if arguments.example:
        options = [*arguments.roles, *arguments.reading, "weights", "engine", "bins"]
        refuse(arguments, options, "does not go with --example")
        name = _checks.one_of("--example", arguments.example.replace("-", "_"), _EXAMPLES)
        example: pt.Dataset = getattr(pt.examples, name)()
        example = evolve(example, schema=with_event(example.schema, arguments.event))
        _summarise(example, f"the example {name}")
        return example
    if getattr(arguments, "engine", None):
        source = _relation(arguments.source, arguments)
        names = source.columns
    else:
        refuse(arguments, ["bins"], "goes with --engine")
        source = table(arguments.source, arguments, _checks.names(arguments.target))
        names = source.names
    if arguments.target is None:
        raise OptionError(
            f"Name the column to predict with --target: {_checks.listing(names, 30)}."
        )
    ranked = [pair(text, "--ordinal", "COLUMN=A,B,C", names) for text in arguments.ordinal or ()]
    data: pt.Dataset = pt.dataset(
        source,
        arguments.target,
        ignore=items(arguments.ignore, names),
        categorical=items(arguments.categorical, names),
        numeric=items(arguments.numeric, names),
        ordinal={name: items([levels]) for name, levels in ranked},
        classes=items(arguments.classes) or None,
        **given(arguments, ("weights", "task", "bins", "event")),
    )
    _summarise(data, "standard input" if arguments.source == "-" else arguments.source)
    return data


def _summarise(data: pt.Dataset | EngineDataset, name: str) -> None:
    target, features = data.schema.target, data.schema.features
    if isinstance(data, EngineDataset):
        missing = list(data.missing)
    else:
        missing = [int(np.isnan(column).sum()) for column in data.values]

    def kind(feature: pt.Feature) -> str:
        detail = f"{len(feature.categories):,}" if feature.is_discrete else feature.notation.unit
        return f"{feature.kind} ({detail})" if detail else feature.kind

    rows = [[shown(f.name), kind(f), f"{n:,}"] for f, n in zip(features, missing, strict=True)]
    classes = f"classes {_checks.listing(data.classes)}" if data.classes else "numbers"
    blocks = [
        f"Read {len(data):,} rows from {name}. The target {target.name!r} holds {classes}.",
        Grid(["Column", "Type", "Missing"], rows[:_LISTED], "<<>"),
    ]
    if rest := Counter(feature.kind for feature in features[_LISTED:]):
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in rest.items())
        blocks.append(f"More columns: {kinds}, with {sum(missing[_LISTED:]):,} missing values.")
    log.info("%s", written(blocks))  # type: ignore[arg-type]
