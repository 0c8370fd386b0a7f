"""Timing, tables and the data that the benchmarks share."""

import gc
import json
import multiprocessing
import os
import re
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from sklearn.datasets import make_classification

import purtree as pt


def seconds(action, repeats=3):
    """The best of some runs, the first of which may compile."""
    times = []
    for _ in range(repeats):
        gc.collect()
        start = time.perf_counter()
        result = action()
        times.append(time.perf_counter() - start)
        del result
    return min(times)


def apart(function, *arguments):
    """Call a function in a fresh process, whose peak memory is then its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def peak_bytes():
    """The most memory that this process has held, on Linux."""
    return 1024 * int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def show(heading, rows):
    def line(cells):
        texts = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells)
        print(f"| {' | '.join(texts)} |", flush=True)

    line(heading)
    print("|---" * len(heading) + "|")
    for row in rows:
        line(row)
    print()


def generated(rows):
    return make_classification(rows, 20, n_informative=10, flip_y=0.05, random_state=0)


def columns(x, y=None):
    named = {f"x{i}": column for i, column in enumerate(x.T)}
    return named if y is None else {**named, "y": y}


def reference_path(name):
    if "PURTREE_SHARED" not in os.environ:
        sys.exit("This benchmark needs PURTREE_SHARED to name the folder of reference data.")
    return Path(os.environ["PURTREE_SHARED"], "reference", name)


def reference(name):
    stored = json.loads(reference_path(f"{name}.json").read_text())
    data = pt.dataset(reference_path(f"{name}.arff"), stored["target"], task=stored["task"])
    return data, stored


def j48(data):
    return pt.prune.error_based(raise_with=data)(pt.prune.collapse()(pt.c45(data)))
