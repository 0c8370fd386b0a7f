"""The bins of an engine's rows: in a Parquet file for DuckDB, and packed for Spark's cache."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from toolz import partition_all

from purtree.base.kernels import available_threads
from purtree.base.values import Floats, Ints

_CELLS_A_BATCH = 2_000_000

if TYPE_CHECKING:
    from pyspark.sql import DataFrame
_EXACT_BITS = 53  # Bins are doubles while they are added up.


def _edges_below(edges: Floats, values: Floats) -> Ints:
    """As `edges.searchsorted(values)`, whose branches make it three times as slow."""
    step = 1 << len(edges).bit_length()
    padded, found = np.append(edges, np.full(step, np.inf)), np.zeros(len(values), np.intp)
    while step := step >> 1:
        found += step * (padded[step - 1 :].take(found, mode="wrap") < values)
    return found


def write_bins(rows: Any, edges: Mapping[str, Floats], path: str) -> None:
    import pyarrow as pa
    from pyarrow.parquet import ParquetWriter

    def column(batch: Any, name: str) -> Any:
        if name not in edges:
            return batch[name]
        values = batch[name].to_numpy(zero_copy_only=False)
        return pa.array(_edges_below(edges[name], values).astype(np.int32), mask=np.isnan(values))

    read = getattr(rows, "to_arrow_reader", None) or rows.fetch_arrow_reader  # Its older name.
    batches = read(_CELLS_A_BATCH // len(rows.columns))
    schema = pa.schema(f.with_type(pa.int32()) if f.name in edges else f for f in batches.schema)
    with (
        batches,
        ParquetWriter(path, schema, compression="none", write_statistics=False) as file,
        ThreadPoolExecutor(available_threads()) as pool,
    ):
        for batch in batches:
            file.write(pa.record_batch([*pool.map(partial(column, batch), schema.names)], schema))


def packed_bins(frame: "DataFrame", edges: Mapping[str, Floats]) -> tuple["DataFrame", list[str]]:
    """A frame with several columns' bins in each number, and the expressions that part them.

    Java leaves long methods uncompiled. The numbers are whole and never null, which keeps the code
    of those expressions short.
    """
    from pyspark.ml.feature import Bucketizer

    # A bucket holds its lower bound, and there must be two buckets.
    lows = {name: np.nextafter(own, np.inf).tolist() for name, own in edges.items() if len(own)}
    buckets = Bucketizer(
        splitsArray=[[-np.inf, *own, np.inf] for own in lows.values()],
        inputCols=list(lows),
        outputCols=[f"bin_{name}" for name in lows],
    )
    bins = {name: f"bin_{name}" if name in lows else f"0 * {name}" for name in edges}
    bits = (max(map(len, lows.values()), default=0) + 1).bit_length()
    missing, others = 2**bits - 1, [name for name in frame.columns if name not in edges]
    packing, unpacking = list(others), list(others)
    for n, names in enumerate(partition_all(_EXACT_BITS // bits, edges)):
        shifts = {name: place * bits for place, name in enumerate(names)}
        terms = (f"COALESCE({bins[name]}, {missing}) * {2**by}" for name, by in shifts.items())
        packing.append(f"COALESCE(CAST({' + '.join(terms)} AS BIGINT), 0) AS pack{n}")
        unpacking += (
            f"NULLIF(shiftright(pack{n}, {by}) & {missing}, {missing}) AS {name}"
            for name, by in shifts.items()
        )
    return (buckets.transform(frame) if lows else frame).selectExpr(*packing), unpacking
