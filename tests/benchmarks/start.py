"""Starting"""

import os
import subprocess
import sys
import tempfile

from measuring import reference_path, seconds, show

EVERYTHING = """
import numpy as np, purtree as pt
x = np.random.default_rng(0).random((3, 2_000_000))
columns = {"a": x[0], "b": np.where(x[1] > 0.1, x[1], np.nan), "c": x[2] > 0.5, "y": x[0] > x[1]}
data = pt.dataset(columns, "y")
pt.predict(pt.cart(data, max_depth=3), data)
"""
FIRST_FIT = """
import sys, time
import numpy as np
from sklearn.datasets import make_classification
from sklearn.tree import DecisionTreeClassifier
x, y = make_classification(200_000, 20, n_informative=10, flip_y=0.05, random_state=0)
depth = int(sys.argv[1]) or None
start = time.process_time()
import purtree as pt
columns = {f"x{i}": column for i, column in enumerate(x.T)}
pt.cart(pt.dataset({**columns, "y": y}, "y"), max_depth=depth)
middle = time.process_time()
DecisionTreeClassifier(max_depth=depth).fit(x, y)
print(middle - start, time.process_time() - middle)
"""
# What a user would write instead of `purtree fit`.
SCRIPT = """
import sys
import numpy as np, pandas as pd
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeClassifier, export_text
frame = pd.read_csv(sys.argv[1])
x, y = pd.get_dummies(frame.drop(columns="class")), frame["class"]
grid = {"ccp_alpha": np.linspace(0, 0.02, 15)}
best = GridSearchCV(DecisionTreeClassifier(random_state=0), grid, cv=5).fit(x, y).best_estimator_
print(export_text(best, feature_names=list(x.columns)))
"""


def timed(*arguments, cache=None):
    """A whole process on one core, with an empty cache of compiled code unless one is given."""

    def once():
        with tempfile.TemporaryDirectory() as empty:
            environment = {**os.environ, "NUMBA_CACHE_DIR": cache or empty}
            subprocess.run(
                [sys.executable, *arguments], check=True, env=environment, capture_output=True
            )

    return seconds(once)


def first_fit(depth):
    """Our seconds with nothing compiled yet, scikit-learn's, and their ratio."""
    with tempfile.TemporaryDirectory() as empty:
        environment = {**os.environ, "NUMBA_CACHE_DIR": empty}
        command = [sys.executable, "-c", FIRST_FIT, str(depth)]
        ours, theirs = map(float, subprocess.check_output(command, env=environment).split())
    return ours, theirs, theirs / ours


def run():
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    table = reference_path("credit-g.csv")
    fit, script = ["-m", "purtree", "fit", table, "--target", "class"], timed("-c", SCRIPT, table)
    with tempfile.TemporaryDirectory() as cache:
        times = {"The first time": timed(*fit), "Again": timed(*fit, cache=cache)}
        compiling = timed("-c", EVERYTHING) - timed("-c", EVERYTHING, cache=cache)
        times["After a large table has compiled the loops"] = timed(*fit, cache=cache)
        heading = ["`purtree fit credit-g.csv`", "Seconds", "The script, s", "Times as fast"]
        show(heading, ([name, time, script, script / time] for name, time in times.items()))
        rows = [
            ("`purtree --help`", timed("-m", "purtree", "--help")),
            ("`purtree fit --example loan`", timed("-m", "purtree", "fit", "--example", "loan")),
            ("Compiling, once", compiling),
        ]
    show(["", "Seconds"], rows)
    heading = ["The first fit, 200,000 × 20", "Seconds", "scikit-learn, s", "Times as fast"]
    show(heading, [("Depth 8", *first_fit(8)), ("Full depth", *first_fit(0))])
