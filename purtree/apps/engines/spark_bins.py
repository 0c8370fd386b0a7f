"""Binning a Spark frame for its cache."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
from toolz import partition_all

from purtree.base.values import Floats

if TYPE_CHECKING:
    from pyspark.sql import DataFrame
_EXACT_BITS = 53  # Bins are doubles while they are added up.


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
