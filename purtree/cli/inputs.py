"""The options that name tables and models, and the reading of them."""

import glob
import re
import tempfile
from argparse import BooleanOptionalAction, Namespace
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, cast

import numpy as np
from attrs import evolve

import purtree as pt
from purtree.apps.engines.dataset import EngineDataset
from purtree.apps.engines.labelled import Labelled
from purtree.apps.engines.relations import DuckRelation, Relation, reporting
from purtree.base import checks
from purtree.base.blocks import Block, Grid, written
from purtree.base.checks import find_name
from purtree.base.choices import Lang
from purtree.base.errors import DataError, OptionError
from purtree.base.languages import LANGUAGES
from purtree.base.phrases import shown
from purtree.cli.console import log
from purtree.cli.flags import LIST, Flag, Group, flag, group, keywords, refuse
from purtree.cli.values import items, line_numbers, listed, pairs
from purtree.core.data.schema import Schema, with_event
from purtree.core.data.weighting import checked_weighting
from purtree.core.rules.model import Model
from purtree.formats.tables.build import open_table
from purtree.formats.tables.conform import conform
from purtree.formats.tables.files.formats import is_table
from purtree.formats.tables.options import FORMATS
from purtree.formats.tables.table import Table
from purtree.formats.typed.grammar import looks_like_rules

_NOT_TABLES = ("cheat_new", "factory")
EXAMPLES = tuple(name for name in pt.examples.__all__ if name not in _NOT_TABLES)
FACTORIES: dict[str, Lang] = {
    f"factory-{own.names[0]}".removesuffix("-en"): cast(Lang, own.tag) for own in LANGUAGES
}
_DELIMITERS = {"tab": "\t", "\\t": "\t", "space": " "}
_LISTED = 60  # Columns in a summary.


def _delimiter(text: str) -> str:
    return _DELIMITERS.get(text, text)


def _texts(texts: list[str], _: Collection[str]) -> list[str]:
    return items(texts)


def _missing_words(texts: list[str], _: Collection[str]) -> dict[str | None, list[str]]:
    """In pdays=999,-1 both words are for that column."""
    by_column: dict[str | None, list[str]] = {}
    for text in texts:
        column = None
        name, equals, rest = text.partition("=")  # The first column's name may have commas.
        first, *others = items([rest]) or [""]
        for word in [f"{name}={first}", *others] if equals else items([text]):
            if named := re.fullmatch(r"([^=<>]*\w[^=<>]*)=(.+)", word):
                column, word = named[1].strip(), named[2].strip()
            by_column.setdefault(column, []).append(word)
    return by_column or {None: []}


def _recode(triples: list[list[str]], _: Collection[str]) -> dict[str, dict[str, str]]:
    columns: dict[str, dict[str, str]] = {}
    for name, old, new in triples:
        columns.setdefault(name, {})[old] = new
    return columns


def _ordinal(texts: list[str], columns: Collection[str]) -> dict[str, list[str]]:
    ranked = pairs(texts, "--ordinal", "COLUMN=A,B,C", columns)
    return {name: items([levels]) for name, levels in ranked}


def _classes(texts: list[str], _: Collection[str]) -> list[str] | None:
    return items(texts) or None


# Each is a keyword of every function that reads a file.
_READ_OPTIONS = (
    flag("--encoding", help="utf-8 by default; or gbk, big5, cp1252, utf-16, …"),
    flag("--delimiter", type=_delimiter, help='",", ";", "|", tab or space'),
    flag("--decimal", metavar="MARK", help='"." or ","'),
    flag("--thousands", metavar="MARK", help="the mark between groups of digits"),
    flag(
        "--missing-values",
        parse=_missing_words,
        metavar="[COLUMN=]TEXT",
        help="more cells that mean missing, in every column or in one",
        **LIST,
    ),
    flag("--skip", type=line_numbers, metavar="LINES", help="lines to leave out, as in 1,2 or 1-3"),
    flag("--header", action=BooleanOptionalAction, help="whether the first line holds the names"),
    flag(
        "--names",
        parse=_texts,
        metavar="NAME",
        help="the columns' names, for a file without a header",
        **LIST,
    ),
    flag("--sheet", help="the name or number of a workbook's sheet"),
    flag("--date-order", choices=("dmy", "mdy", "ymd"), help="of day, month and year in dates"),
    flag("--century", type=int, metavar="YEAR", help="the first of the years that 00 to 99 mean"),
    flag(
        "--recode",
        parse=_recode,
        nargs=3,
        metavar=("COLUMN", "CELL", "NEW"),
        action="append",
        help="replace a cell",
    ),
    flag("--case", choices=("merge", "keep"), help="for categories that differ only in case"),
    flag("--file-format", choices=FORMATS, help="by default from the file's name, else csv"),
)
# Line numbers and sheets belong to one file, so a second file has its own.
_OF_SECOND_FILE = (
    flag(
        "--other-skip",
        keyword="skip",
        type=line_numbers,
        metavar="LINES",
        help="--skip for --valid or --test",
    ),
    flag("--other-sheet", keyword="sheet", metavar="SHEET", help="--sheet for --valid or --test"),
)
READING = group("reading files", *_READ_OPTIONS)
_READING_TWO = group(READING.title, *_READ_OPTIONS, *_OF_SECOND_FILE)

TARGET = flag("-t", "--target", metavar="COLUMN", help="the column to predict")
EVENT = flag("--event", metavar="CLASS", help="the class whose rate is wanted, such as bad")
WEIGHTS = flag("--weights", metavar="COLUMN", help="how many rows each row counts as")
WEIGHTING = flag(
    "--weighting",
    choices=("counts", "sample"),
    help="what the weights are, which whole numbers do not show",
)
_ENGINE = flag(
    "--engine", choices=("duckdb",), help="count the rows of Parquet files where they are"
)
_ORDERS = (
    flag(
        "--classes",
        parse=_classes,
        metavar="CLASS",
        help="the classes in order; the first wins a tie",
        **LIST,
    ),
    flag(
        "--order", choices=("sorted", "table"), help="of categories; table is as they first appear"
    ),
)
# Each is a keyword of `dataset`.
ROLES = (
    TARGET,
    flag("--ignore", parse=listed, metavar="COLUMN", help="columns to leave out", **LIST),
    flag(
        "--categorical",
        parse=listed,
        metavar="COLUMN",
        help="columns to read as categories",
        **LIST,
    ),
    flag("--numeric", parse=listed, metavar="COLUMN", help="columns to read as numbers", **LIST),
    flag(
        "--ordinal",
        parse=_ordinal,
        metavar="COLUMN=A,B,C",
        action="append",
        help="categories that rank",
    ),
    *_ORDERS,
    flag("--task", choices=("classification", "regression"), help="predict a class or a number"),
    flag("--groups", metavar="COLUMN", help="whose rows stay together in folds, such as a patient"),
)


def table_flags(what: str, *, engine: bool = False) -> tuple[Flag | Group, ...]:
    """The flags of a command that can learn from a table. `what` describes its FILE."""
    columns = [*ROLES, EVENT, WEIGHTS, WEIGHTING]
    if engine:
        columns.append(_ENGINE)
    return (
        flag("source", reads=True, nargs="?", metavar="FILE", help=what),
        flag("--example", metavar="NAME", help=f"or one of: {', '.join(EXAMPLES)}"),
        group("columns", *columns),
        _READING_TWO,
    )


def reading_options(arguments: Namespace) -> dict[str, Any]:
    return keywords(arguments, _READ_OPTIONS)


def table(
    path: str, arguments: Namespace, sought: Collection[str], *, second: bool = False
) -> Table:
    options = reading_options(arguments)
    if second:
        options |= {each.keyword: each.value(arguments) for each in _OF_SECOND_FILE}
    if glob.has_magic(path) and not Path(path).exists():
        raise DataError(f"There is no file {path}. A pattern needs fit --engine duckdb.")
    opened = arguments.opened  # Standard input can be read only once.
    if (path, second) not in opened:
        opened[path, second] = open_table(path, options, sought)
    return cast(Table, opened[path, second])


def _relation(pattern: str, arguments: Namespace) -> Any:
    refuse(arguments, _READING_TWO.flags, "is for files read into memory, not for --engine")
    folder = f"{glob.escape(pattern)}/**/*.parquet"
    found = glob.glob(folder if Path(pattern).is_dir() else pattern, recursive=True)
    files = [pattern] if Path(pattern).is_file() else sorted(found)
    if not files:
        raise DataError(f"No Parquet file matches {pattern}.")
    duckdb = checks.optional("duckdb", "duckdb", "--engine duckdb")
    with reporting("DuckDB, which --engine gives Parquet files,"):
        return _connection(duckdb).read_parquet(list(map(glob.escape, files)), union_by_name=True)


@cache
def _connection(duckdb: Any) -> Any:
    """It is kept, since before DuckDB 1.5 a relation does not keep its connection open."""
    engine = duckdb.connect(config={"temp_directory": tempfile.gettempdir() + "/purtree"})
    return engine.execute("SET enable_progress_bar = false")


def weighed(schema: Schema, arguments: Namespace) -> Schema:
    """A model's schema, under which --weighting says what a table's weights mean."""
    if not arguments.weighting:
        return schema
    name = arguments.weights or schema.sampling.weights
    checked_weighting(arguments.weighting, has_weights=bool(name))
    sampling = evolve(schema.sampling, weights=name, weighting=arguments.weighting)
    return evolve(schema, sampling=sampling)


def labelled(
    path: str,
    schema: Schema,
    arguments: Namespace,
    *,
    second: bool = False,
    reader: Model | None = None,
) -> object:
    """Rows to judge a model on, with their weights if they have that column."""
    weights = arguments.weights
    schema = weighed(schema, arguments)
    rows: Relation | Table
    if arguments.engine:
        rows = DuckRelation(_relation(path, arguments))
        names = list(rows.types())
    else:
        rows = table(path, arguments, [schema.target.name], second=second)
        names = list(rows.names)
    found = weights and find_name(weights, names)
    if weights and not found:
        if not second:
            raise DataError(f"{path} has no column {weights!r}. {checks.suggest(weights, names)}")
        log.warning("warning: %s has no column %r, so each of its rows counts once.", path, weights)
    if not isinstance(rows, Table):
        return Labelled(rows, found).under(schema, (), path)
    present = [feature for feature in schema.features if find_name(feature.name, names)]
    if arguments.amount and not find_name(arguments.amount, list(schema.positions)):
        present.append(pt.Feature(arguments.amount))
    narrowed = evolve(schema, features=present)  # Its user reports a column that it lacks.
    if not (found or arguments.weighting):
        return rows
    return conform(rows, narrowed, narrowed.positions, path, found, reader=reader)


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
    if arguments.rules_encoding:
        return True
    return looks_like_rules(head_of(path).replace(b"\0", b"").decode(errors="ignore"))


def wants_table(arguments: Namespace) -> bool:
    """Whether FILE is a table to learn from, and not a model."""
    path = arguments.source
    if path and (
        holds_rules(path, arguments) or re.match(rb'\s*{\s*"format": "purtree', head_of(path))
    ):
        return False
    return bool(arguments.target or arguments.example not in (None, *FACTORIES))


def example_named(name: str) -> pt.Dataset:
    known = checks.one_of("--example", name.replace("-", "_"), EXAMPLES)
    return cast(pt.Dataset, getattr(pt.examples, known)())


def _reordered(example: pt.Dataset, orders: dict[str, Any]) -> pt.Dataset:
    if not orders:
        return example
    options: dict[str, Any] = {"classes": example.classes, "event": example.schema.event, **orders}
    data: pt.Dataset = pt.dataset(example, example.schema.target.name, **options)
    return evolve(data, row_names=example.row_names)


def training(arguments: Namespace) -> pt.Dataset:
    """The table to learn from, of which a summary is noted."""
    if (arguments.source is None) == (arguments.example is None):
        raise OptionError("Give a FILE with --target, or else --example NAME.")
    if arguments.example:
        unused = [*ROLES, *_READING_TWO.flags, WEIGHTS, WEIGHTING, _ENGINE]
        refuse(arguments, [f for f in unused if f not in _ORDERS], "does not go with --example")
        example = _reordered(example_named(arguments.example), keywords(arguments, _ORDERS))
        example = evolve(example, schema=with_event(example.schema, arguments.event))
        _summarise(example, f"the example {arguments.example}")
        return example
    if arguments.engine:
        source = _relation(arguments.source, arguments)
        names = source.columns
    else:
        source = table(arguments.source, arguments, checks.names(arguments.target))
        names = source.names
    if arguments.target is None:
        raise OptionError(f"Name the column to predict with --target: {checks.listing(names, 30)}.")
    options = keywords(arguments, (*ROLES, EVENT, WEIGHTS, WEIGHTING), names)
    data: pt.Dataset = pt.dataset(source, **options)
    _summarise(data, "standard input" if arguments.source == "-" else arguments.source)
    return data


def _summarise(data: pt.Dataset | EngineDataset, name: str) -> None:
    target = data.schema.target
    features = data.schema.features
    if isinstance(data, EngineDataset):
        missing = list(data.missing)
    else:
        missing = [int(np.isnan(column).sum()) for column in data.values]

    def kind(feature: pt.Feature) -> str:
        detail = f"{len(feature.categories):,}" if feature.is_discrete else feature.notation.unit
        return f"{feature.kind} ({detail})" if detail else feature.kind

    rows = [
        [shown(f.name), kind(f), f"{n:,}" if n else ""]
        for f, n in zip(features, missing, strict=True)
    ]
    classes = f"classes {checks.listing(data.classes)}" if data.classes else "numbers"
    blocks: list[Block] = [
        f"Read {len(data):,} rows from {name}. The target {target.name!r} holds {classes}.",
        Grid(["Column", "Type", "Missing" if any(missing) else ""], rows[:_LISTED], "<<>"),
    ]
    if rest := Counter(feature.kind for feature in features[_LISTED:]):
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in rest.items())
        blocks.append(f"More columns: {kinds}, with {sum(missing[_LISTED:]):,} missing values.")
    log.info("%s", written(blocks))
