"""Short digests by which a tree's history recognises some rows, without keeping any."""

import hashlib
import zlib
from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from purtree.base.values import Floats, as_text
from purtree.core.data.dataset import Dataset


def _digest(rows: Dataset, name: str) -> str:
    """Of how much weight each value has, whatever the order of the rows or of the categories."""
    feature, values = rows.encoded(name)
    is_known = ~np.isnan(values)
    values = values[is_known] + 0.0
    if feature.is_discrete:
        codes = [zlib.crc32(as_text(own).encode(errors="replace")) for own in feature.categories]
        values = np.array(codes, dtype=float)[values.astype(np.intp)]
    distinct, places = np.unique(values, return_inverse=True)
    weights = np.bincount(places, rows.weights[is_known]).astype(np.float32)
    return hashlib.sha256(distinct.tobytes() + weights.tobytes()).hexdigest()[:8]


def digests(rows: Dataset, read: Collection[str]) -> tuple[str, ...]:
    """One for the target and one for each feature, which is empty unless it was read."""
    schema = rows.schema
    features = (_digest(rows, name) if name in read else "" for name in schema.positions)
    return _digest(rows, schema.target.name), *features


def hashed(values: Floats, salt: int) -> NDArray[np.uint64]:
    """Bits that differ from column to column, so that a row's sum stands for the row."""
    bits = np.where(np.isnan(values), np.inf, values + 0.0).view(np.uint64)
    bits = (bits ^ (bits >> 32)) + np.uint64(salt + 1)
    bits *= np.uint64(0x9E3779B97F4A7C15)
    return np.asarray((bits ^ (bits >> 29)) * np.uint64(0xBF58476D1CE4E5B9))
