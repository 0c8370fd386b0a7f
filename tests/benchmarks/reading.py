"""Reading"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import seconds, show

import purtree as pt

_ALONE = """
import sys, time
start = time.process_time()
{}
print(time.process_time() - start, open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""
_READERS = (
    "import purtree; purtree.dataset(sys.argv[1], 'y')",
    "import pandas; pandas.read_csv(sys.argv[1])",
)


def mixed(rows):
    """Numbers, text and dates, some with blanks."""
    rng, table = np.random.default_rng(0), {}
    for i in range(10):
        numbers = (rng.normal(size=rows) * 10 ** (i % 4)).round(i % 3)
        table[f"x{i}"] = np.where(rng.random(rows) < 0.1 * (i % 2), np.nan, numbers)
    for i in range(8):
        table[f"t{i}"] = rng.choice(["", *(f"kind {k}" for k in range(3 * 2**i))], rows)
    for i in range(2):
        table[f"d{i}"] = (np.datetime64("2015-01-01") + rng.integers(3000, size=rows)).astype(str)
    return pd.DataFrame(table).assign(y=rng.choice(["no", "yes"], rows))


def numeric(rows, width):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(rows, width)).round(3)).add_prefix("x")
    return table.assign(y=rng.choice(["no", "yes"], rows))


TABLES = {
    "150 × 20, mixed": lambda: mixed(150),
    "500 × 5,000": lambda: numeric(500, 5000),
    "300,000 × 20, mixed": lambda: mixed(300_000),
    "1,000,000 × 20": lambda: numeric(1_000_000, 20),
}


def cost(code, path):
    """Seconds of CPU, with the imports, and the most megabytes, in a fresh process."""
    printed = subprocess.check_output([sys.executable, "-c", _ALONE.format(code), path])
    time, kilobytes = map(float, printed.split())
    return time, round(kilobytes / 1024)


def run():
    with tempfile.TemporaryDirectory() as folder:
        path, rows = Path(folder, "table.csv"), []
        for name, make in TABLES.items():
            make().to_csv(path, index=False)
            rows.append((name, *(figure for code in _READERS for figure in cost(code, path))))
    show(["CSV file", "`dataset`, s", "MB", "`pandas.read_csv`, s", "MB"], rows)
    rng, rows = np.random.default_rng(0), []
    text = [f"word {i % 100_000}" for i in rng.permutation(200_000)]
    recipes = (pt.id3, pt.c45, pt.cart, pt.auto)
    for classes in (2, 5):
        table = {"text": text, "x": rng.random(200_000), "y": rng.integers(classes, size=200_000)}
        data = pt.dataset(table, "y")
        rows.append((classes, *(seconds(lambda f=f, d=data: f(d), 1) for f in recipes)))
    names = [f"`{recipe.__name__}`, s" for recipe in recipes]
    show(["Random classes, 100,000 categories in 200,000 rows", *names], rows)
