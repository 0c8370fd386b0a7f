"""Writing the bins of a DuckDB relation to a Parquet file, a batch of rows at a time."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np

from purtree.base.kernels import available_threads
from purtree.base.values import Floats, Ints

_CELLS_A_BATCH = 2_000_000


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
