"""Reading Parquet, with the times that other programs store in it as plain integers."""

import io
import json
from typing import Any

from attrs import evolve

from purtree.base.checks import optional
from purtree.base.errors import DataError
from purtree.core.data.schema import Feature
from purtree.formats.tables.files.header import Sought
from purtree.formats.tables.frames import memory_table
from purtree.formats.tables.table import Cells, Column, Origin, Table

_SPARK = b"org.apache.spark.sql.parquet.row.metadata"


def read_parquet(content: bytes, _origin: Origin, _sought: Sought) -> Table:
    parquet = optional("pyarrow.parquet", "arrow", "Reading Parquet")
    # As nanoseconds, the timestamps of Spark and Hive would wrap outside the years 1677 to 2262.
    rows = parquet.ParquetFile(io.BytesIO(content), coerce_int96_timestamp_unit="us").read()
    types = _foreign_types(rows.schema)
    table = memory_table(rows)

    def column(name: str, wanted: Feature | None) -> Column | Cells:
        own = types.get(name, "")
        if own.startswith(("pandas.period", "interval year", "interval month")):
            raise DataError(f"Column {name!r} has the type {own}. Save it as dates or numbers.")
        if own.startswith("interval"):
            return memory_table({name: rows[name].cast("duration[us]")}).column(name, wanted)
        return table.column(name, wanted)

    return evolve(table, column=column)


def _foreign_types(schema: Any) -> dict[str, str]:
    """The types that pandas and Spark note beside their columns."""
    extensions = {
        field.name: getattr(field.type, "extension_name", None)
        or (field.metadata or {}).get(b"ARROW:extension:name", b"").decode()
        for field in schema
    }
    noted = json.loads((schema.metadata or {}).get(_SPARK, "{}")).get("fields", ())
    return extensions | {field["name"]: str(field["type"]) for field in noted}
