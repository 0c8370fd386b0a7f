"""The library leaves the process, and a user's connection, as it found them."""

import csv
import decimal
import gc
import locale
import logging
import os
import pickle
import random
import signal
import sys
import threading
import warnings

import duckdb
import matplotlib
import numpy as np
import openpyxl
import pytest
import yaml
from numba.core import event

import purtree as pt
from purtree import examples
from purtree.base import kernels as _compile
from purtree.base.errors import ignoring


def settings_of_the_process():
    loggers = [logging.getLogger(), logging.getLogger("purtree")]
    return {
        "warnings": (list(warnings.filters), warnings.showwarning),
        "logging": [(log.level, list(log.handlers), log.propagate) for log in loggers],
        "matplotlib": dict(dict.items(matplotlib.rcParams)),
        "csv": (csv.field_size_limit(), csv.list_dialects()),
        "decimal": (decimal.getcontext().prec, decimal.getcontext().rounding),
        "collector": (gc.isenabled(), gc.get_threshold()),
        "locale": locale.setlocale(locale.LC_ALL),
        "interpreter": (sys.getrecursionlimit(), sys.get_int_max_str_digits(), list(sys.path)),
        "interrupt": signal.getsignal(signal.SIGINT),
        "numpy": (np.geterr(), np.get_printoptions()),
        "random": (random.getstate(), pickle.dumps(np.random.get_state())),
        "environment": (dict(os.environ), os.getcwd()),
        "yaml": (dict(yaml.SafeLoader.yaml_constructors), dict(yaml.SafeDumper.yaml_representers)),
        "numba": list(event._registered["numba:compile"]),
    }


def add_one(values):
    values[0] += 1


def use_everything(folder):
    book = openpyxl.Workbook()
    for row in [("x", "y"), (1.5, "a"), (2.5, "b")]:
        book.active.append(row)
    book.save(folder / "rows.xlsx")
    (folder / "rows.csv").write_text("x,y\n1.5,a\n2.5,b\n")
    for name in ("rows.xlsx", "rows.csv"):
        tree = pt.cart(pt.dataset(folder / name, "y"))
    pt.save(tree, folder / "tree.json")
    pt.export.to_sql(pt.load(folder / "tree.json"))
    pt.export.to_html(pt.c45(examples.loan()), examples.loan())
    pt.export.to_chart("impurities")
    pt.decide.save(examples.factory(), folder / "factory.yaml")
    pt.decide.solve(pt.decide.load(folder / "factory.yaml"))
    _compile.Kernel(add_one, add_one).compiled()(np.zeros(1))


def test_the_process_keeps_its_settings(tmp_path):
    with warnings.catch_warnings():  # Some libraries add filters when they are first imported.
        pt.export.to_chart("impurities")
        pt.export.to_sql(pt.cart(examples.loan()))
        _compile.Kernel(add_one, add_one).compiled()(np.zeros(1))
    before = settings_of_the_process()
    use_everything(tmp_path)
    assert settings_of_the_process() == before


def test_two_threads_that_hide_warnings_leave_no_filter():
    before = list(warnings.filters)
    entered = threading.Event()
    first_has_left = threading.Event()

    def second():
        with ignoring(UserWarning):
            entered.set()
            first_has_left.wait()

    thread = threading.Thread(target=second)
    with ignoring(UserWarning):
        thread.start()
        entered.wait(0.05)
    first_has_left.set()
    thread.join()
    assert warnings.filters == before


@pytest.mark.parametrize("listing", ["settings", "views", "tables", "databases", "variables"])
def test_a_duckdb_connection_keeps_its_state(listing):
    with duckdb.connect() as connection:
        rows = connection.sql("SELECT i AS x, i > 4 AS y FROM range(9) t(i)")
        before = connection.sql(f"FROM duckdb_{listing}()").fetchall()
        tree = pt.cart(pt.dataset(rows, "y"))
        assert pt.predict(tree, rows).filter("prediction <> y").fetchall() == []
        assert connection.sql(f"FROM duckdb_{listing}()").fetchall() == before
