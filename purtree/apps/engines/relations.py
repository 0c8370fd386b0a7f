"""DuckDB relations and Spark frames behind the few operations that counting needs.

Queries are chains of projections and aggregations on the user's own object. They name no table,
so a connection that can only read is enough. Only `binned` stores anything, while its block lasts.
"""

import glob
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar, Self, cast

from attrs import evolve, frozen
from numpy.typing import NDArray

from purtree.apps.engines.bins import packed_bins, write_bins
from purtree.base import checks
from purtree.base.errors import DataError, EngineError, PurtreeError
from purtree.base.values import Floats
from purtree.formats.sql.columns import Family, SqlColumn
from purtree.formats.sql.dialects import DUCKDB, SPARK, Dialect
from purtree.formats.sql.spelling import name_sql

TEMPORAL: tuple[Family, ...] = ("day", "naive", "zoned")
FRACTIONS: tuple[Family, ...] = ("double", "narrow")
NUMBERS: tuple[Family, ...] = ("integer", *FRACTIONS)
_KNOWN: tuple[Family, ...] = (*TEMPORAL, *NUMBERS, "clock", "truth", "text")

_PORTABLE = {"hugeint": "DECIMAL(38)", "uhugeint": "DECIMAL(38)", "uuid": "VARCHAR"}
_THREADS = "COUNT(*), current_setting('threads') AS n"


@contextmanager
def reporting(engine: str) -> Iterator[None]:
    try:
        yield
    except (PurtreeError, Warning, MemoryError):
        raise
    except Exception as cause:  # Each engine, and each bridge to it, has errors of its own.
        lines = [line.strip() for line in str(cause).splitlines() if line.strip()]
        raise EngineError(f"{engine} failed: {' '.join(lines[:2])[:400]}") from cause


@frozen(eq=False)
class Relation(ABC):
    """Rows in an engine. `forms` holds the templates in which the two engines differ."""

    native: Any
    engine: ClassVar[str]
    sql: ClassVar[Dialect]
    forms: ClassVar[Mapping[str, str]]

    def form(self, name: str, *parts: object) -> str:
        return self.forms[name].format(*parts)

    def select(self, *expressions: str) -> Self:
        with reporting(self.engine):
            return evolve(self, native=self._select(expressions))

    def where(self, condition: str) -> Self:
        with reporting(self.engine):
            return evolve(self, native=self.native.filter(self.form("where", condition)))

    def grouped(self, keys: Sequence[str], *aggregates: str) -> Self:
        with reporting(self.engine):
            return evolve(self, native=self._grouped(keys, aggregates))

    def first(self, count: int) -> Self:
        return evolve(self, native=self.native.limit(count))

    def fetch(self) -> dict[str, NDArray[Any]]:
        """Run the query. A NULL number comes back as NaN."""
        with reporting(self.engine):
            table = self._arrow()
            return {name: table[name].to_numpy() for name in table.column_names}

    def types(self) -> dict[str, str]:
        """The family of each column's type. A type that cannot be read goes by its own name."""
        with reporting(self.engine):
            return dict(zip(self.native.columns, self._types(), strict=True))

    @cached_property
    def _families(self) -> Mapping[str, str]:
        return self.types()

    def column(self, name: str) -> SqlColumn:
        types = self._families
        found = checks.find_name(name, list(types))
        if found is None:
            raise DataError(f"The rows have no column {name!r}. {checks.suggest(name, types)}")
        if types[found] not in _KNOWN:
            raise DataError(f"Column {found!r} has the type {types[found]}. Cast it or ignore it.")
        return SqlColumn(name_sql(found, self.sql), cast(Family, types[found]))

    def declared(self, name: str) -> Sequence[str]:
        """The categories that a column's type lists, in order."""
        return ()

    @abstractmethod
    def binned(self, edges: Mapping[str, Floats]) -> AbstractContextManager["Relation"]:
        """A stored copy, with each value of some columns replaced by the number of edges below."""

    @abstractmethod
    def _select(self, expressions: Sequence[str]) -> Any: ...
    @abstractmethod
    def _grouped(self, keys: Sequence[str], aggregates: Sequence[str]) -> Any: ...
    @abstractmethod
    def _arrow(self) -> Any: ...
    @abstractmethod
    def _types(self) -> list[str]: ...


@frozen(eq=False)
class DuckRelation(Relation):
    engine, sql = "DuckDB", DUCKDB
    forms: ClassVar[Mapping[str, str]] = {
        "array": "[{0}]",
        "numbers": "CAST('[{0}]' AS DOUBLE[])",
        "item": "{0}[{1} + 1]",
        "position": "list_position({0}, {1})",
        "spread": "UNNEST(range({1})) AS col, UNNEST({0}) AS v",
        "where": "{0}",
        "hash": "hash({0})",
        **dict.fromkeys(
            TEMPORAL,
            "CASE WHEN isinf({0}) THEN CAST('Infinity' AS DOUBLE) ELSE epoch_us({0}) END",
        ),
        "clock": "epoch_us({0})",
    }

    def declared(self, name: str) -> Sequence[str]:
        kind = self.native.types[self.native.columns.index(name)]
        return list(kind.children[0][1]) if kind.id == "enum" else ()

    @contextmanager
    def binned(self, edges: Mapping[str, Floats]) -> Iterator[Relation]:
        """The copy is a temporary file, since the user's database may be one that only reads."""
        import duckdb

        with ExitStack() as stack:
            with reporting(self.engine):
                folder = stack.enter_context(TemporaryDirectory(prefix="purtree-"))
                write_bins(self.native, edges, path := str(Path(folder, "bins.parquet")))
                [(threads,)] = self.native.limit(0).aggregate(_THREADS).project("n").fetchall()
                settings: dict[str, Any] = {"temp_directory": folder, "threads": threads}
                own = stack.enter_context(duckdb.connect(config=settings))
                own.execute("SET enable_progress_bar = false")
                copy = DuckRelation(own.read_parquet(glob.escape(path)))
            yield copy

    def _select(self, expressions: Sequence[str]) -> Any:
        return self.native.project(", ".join(expressions))

    def _grouped(self, keys: Sequence[str], aggregates: Sequence[str]) -> Any:
        return self.native.aggregate(", ".join([*keys, *aggregates]), ", ".join(keys))

    def _arrow(self) -> Any:
        """Under `arrow_lossless_conversion`, some types would come as bytes, or as 0 and 1."""
        arrow = checks.optional("pyarrow", "duckdb", "Counting in DuckDB")
        kinds = {n: kind.id for n, kind in zip(self.native.columns, self.native.types, strict=True)}
        casts = (
            f"CAST(#{place} AS {_PORTABLE[kind]})" if kind in _PORTABLE else f"#{place}"
            for place, kind in enumerate(kinds.values(), 1)
        )
        is_portable = _PORTABLE.keys().isdisjoint(kinds.values())
        table = arrow.table(self.native if is_portable else self._select(list(casts)))
        columns = (
            column.cast("int8").cast("bool") if kind == "boolean" else column
            for column, kind in zip(table.columns, kinds.values(), strict=True)
        )
        return arrow.table(list(columns), list(kinds))

    def _types(self) -> list[str]:
        known = {"float": "narrow", "double": "double", "decimal": "double", "boolean": "truth"}
        known |= {"varchar": "text", "enum": "text", "uuid": "text", "date": "day", "time": "clock"}
        known |= {f"timestamp{unit}": "naive" for unit in ("", "_s", "_ms", "_ns")}
        known |= {"timestamp with time zone": "zoned"}
        return [
            "integer" if kind.id.endswith(("int", "integer")) else known.get(kind.id, str(kind))
            for kind in self.native.types
        ]


@frozen(eq=False)
class SparkRelation(Relation):
    engine, sql = "Spark", SPARK
    forms: ClassVar[Mapping[str, str]] = {
        "array": "array({0})",
        "numbers": "CAST(split('{0}', ',') AS ARRAY<DOUBLE>)",
        "item": "get({0}, CAST({1} AS INT))",
        "position": "array_position({0}, {1})",
        "spread": "posexplode({0}) AS (col, v)",
        # Spark's planner takes 2ⁿ steps over a filter on n renamed columns, unless it looks random.
        "where": "spark_partition_id() >= IF({0}, 0, 2147483647)",
        "hash": "xxhash64({0})",
        "day": "unix_date({0}) * 86400000000",
        "naive": "timestampdiff(MICROSECOND, TIMESTAMP_NTZ '1970-01-01 00:00:00', {0})",
        "zoned": "unix_micros({0})",
    }

    @contextmanager
    def binned(self, edges: Mapping[str, Floats]) -> Iterator[Relation]:
        with reporting(self.engine):
            packed, unpacking = packed_bins(self.native, edges)
            copy = packed.persist()
        try:
            with reporting(self.engine):
                copy.count()  # Fills the cache.
                rows = SparkRelation(copy.selectExpr(*unpacking))
            yield rows
        finally:
            with suppress(Exception):  # A session that has stopped has dropped it.
                copy.unpersist()

    def _select(self, expressions: Sequence[str]) -> Any:
        return self.native.selectExpr(*expressions)

    def _grouped(self, keys: Sequence[str], aggregates: Sequence[str]) -> Any:
        from pyspark.sql.functions import expr

        return self.native.groupBy(*keys).agg(*map(expr, aggregates))

    def _arrow(self) -> Any:
        checks.optional("pyarrow", "spark", "Counting in Spark")
        return self.native.toArrow()

    def _types(self) -> list[str]:
        known = dict.fromkeys(("tinyint", "smallint", "int", "bigint"), "integer")
        known |= {"float": "narrow", "double": "double", "decimal": "double"}
        known |= dict.fromkeys(("string", "varchar", "char"), "text")
        known |= {"boolean": "truth", "date": "day", "timestamp_ntz": "naive", "timestamp": "zoned"}
        return [known.get(re.split("[( ]", kind)[0], kind) for _, kind in self.native.dtypes]


def as_relation(source: object) -> Relation | None:
    """The rows of a DuckDB relation or a Spark frame, found without importing either."""
    kind = type(source)
    if kind.__name__ == "DuckDBPyRelation":
        return DuckRelation(source)
    is_spark = kind.__module__.startswith("pyspark.sql") and hasattr(source, "selectExpr")
    return SparkRelation(source) if is_spark else None
