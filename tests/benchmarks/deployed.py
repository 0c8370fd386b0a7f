"""Deployed SQL"""

import sqlite3

import duckdb
import numpy as np
import pandas as pd
from attrs import evolve
from measuring import columns, generated, seconds, show

import purtree as pt

ROWS = 200_000


def run():
    x, y = generated(ROWS)
    frame = pd.DataFrame(columns(x.round(2)))
    for name in frame.columns[:5]:
        frame[name] = np.array(list("abcdef"))[pd.qcut(frame[name], 6, labels=False)]
    frame = frame.mask(np.random.default_rng(0).random(frame.shape) < 0.02)
    tree = pt.cart(pt.dataset(frame.assign(y=y)[:30_000], "y"), max_depth=14)
    rules = pt.to_rules(pt.prune.max_leaves(256)(tree))
    databases = {"sqlite": sqlite3.connect(":memory:"), "duckdb": duckdb.connect()}
    frame.to_sql("t", databases["sqlite"])
    databases["duckdb"].execute("SET threads = 1; CREATE TABLE t AS FROM frame")

    def timed(model, dialect):
        query = f"SELECT SUM({pt.export.to_sql(model, dialect)}) FROM t"
        return seconds(lambda: databases[dialect].execute(query).fetchall())

    def line(dialect):
        flat, nested = timed(evolve(rules, match="first"), dialect), timed(rules, dialect)
        return dialect, len(rules), flat, nested, flat / nested

    show(["Dialect", "Leaves", "A line a rule, s", "Nested, s", "Ratio"], map(line, databases))
