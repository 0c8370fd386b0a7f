"""Starting"""

import os
import subprocess
import sys
import tempfile

from measuring import seconds, show

EVERYTHING = """
import numpy as np, purtree as pt
x = np.random.default_rng(0).random((3, 20_000))
columns = {"a": x[0], "b": np.where(x[1] > 0.1, x[1], np.nan), "c": x[2] > 0.5, "y": x[0] > x[1]}
data = pt.dataset(columns, "y")
pt.c45(data), pt.cart(pt.dataset(columns, "a", task="regression"))
pt.predict(pt.cart(data), data.take(np.arange(500_000) % 20_000))
"""


def run():
    with tempfile.TemporaryDirectory() as cache:

        def timed(*arguments, repeats=1):
            options = {"env": {**os.environ, "NUMBA_CACHE_DIR": cache}, "capture_output": True}
            command = [sys.executable, *arguments]
            return seconds(lambda: subprocess.run(command, check=True, **options), repeats)

        rows = [
            ("Python with `import purtree`", timed("-c", "import purtree", repeats=5)),
            ("`purtree fit --example loan`", timed("-m", "purtree", "fit", "--example", "loan")),
            ("Compiling every kernel, once", timed("-c", EVERYTHING) - timed("-c", EVERYTHING)),
        ]
    show(["", "Seconds"], rows)
