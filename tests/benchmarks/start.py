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
