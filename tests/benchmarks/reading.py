"""Reading"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
from measuring import columns, generated, seconds, show

import purtree as pt


def run():
    with tempfile.TemporaryDirectory() as folder:
        path, rows = Path(folder, "table.csv"), []
        x, y = generated(1_000_000)
        for name, values in (("17 digits", x), ("3 decimals", x.round(3))):
            pl.DataFrame(columns(values, y)).write_csv(path)
            times = seconds(lambda: pt.dataset(path, "y")), seconds(lambda: pd.read_csv(path))
            rows.append((name, *times))
    show(["CSV of 1,000,000 × 20", "`dataset`, s", "`pandas.read_csv`, s"], rows)
    rng, rows = np.random.default_rng(0), []
    text = [f"word {i % 100_000}" for i in rng.permutation(200_000)]
    recipes = (pt.id3, pt.c45, pt.cart, pt.auto)
    for classes in (2, 5):
        table = {"text": text, "x": rng.random(200_000), "y": rng.integers(classes, size=200_000)}
        data = pt.dataset(table, "y")
        rows.append((classes, *(seconds(lambda f=f, d=data: f(d), 1) for f in recipes)))
    names = [f"`{recipe.__name__}`, s" for recipe in recipes]
    show(["Random classes, 100,000 categories in 200,000 rows", *names], rows)
