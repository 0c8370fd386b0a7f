"""More rows"""

import tempfile
from pathlib import Path

import numpy as np
from measuring import apart, columns, generated, peak_bytes, seconds, show

import purtree as pt


def grown(path, y):
    pt.cart(pt.dataset(columns(*generated(10_000)), "y"))  # Loads the kernels.
    idle, x = peak_bytes(), np.load(path)
    time = seconds(lambda: pt.cart(pt.dataset(columns(x, y), "y"), max_depth=8, threads=1))
    return time, peak_bytes() // 10**6, (peak_bytes() - idle) // 10**6, x.nbytes // 10**6


def run():
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for count in (200_000, 2_000_000):
            x, y = generated(count)
            np.save(Path(folder, "x.npy"), x)
            rows.append((f"{count:,}", *apart(grown, Path(folder, "x.npy"), y)))
    memory = ["Peak of the process, MB", "Above idle, MB", "The float64 table, MB"]
    show(["Rows", "Depth 8, s", *memory], rows)
