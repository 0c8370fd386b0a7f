"""Waiting for auto"""

import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import show

import purtree as pt

WORK = [
    ("two classes", 30_000),
    ("20 classes", 30_000),
    ("a number", 30_000),
    ("a number", 300_000),
]
RPART = """
library(rpart)
rows <- read.csv(commandArgs(TRUE)[1], stringsAsFactors = TRUE, na.strings = "")
for (name in grep("^date", names(rows))) rows[[name]] <- as.numeric(as.Date(rows[[name]]))
cat(system.time(rpart(y ~ ., rows, xval = 5, cp = 0.001))[["user.self"]])
"""


def mixed(size, target, seed=0):
    """12 columns of numbers, 6 of text and 2 of dates. Every third has blanks."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(12, size))
    codes = [rng.integers(levels, size=size) for levels in (2, 3, 5, 8, 12, 16)]
    days = rng.integers(1500, size=(2, size))
    score = x[0] + np.sin(2 * x[1]) + x[2] * (x[3] > 0) + 0.5 * x[4] + days[0] / 1000
    score += 0.8 * (codes[2] % 2) + 0.5 * (codes[4] % 3) + rng.normal(0, 0.7, size)
    columns = {f"number{n}": own.round(n % 4 + 1) for n, own in enumerate(x)}
    columns |= {f"text{n}": np.char.add("kind ", own.astype(str)) for n, own in enumerate(codes)}
    columns |= {f"date{n}": np.datetime64("2020-01-01") + own for n, own in enumerate(days)}
    frame = pd.DataFrame(columns)
    for name in frame.columns[::3]:
        frame[name] = frame[name].mask(rng.random(size) < 0.08)
    if target == "a number":
        return frame.assign(y=score)
    classes = 2 if target == "two classes" else 20
    return frame.assign(y=np.char.add("class ", pd.qcut(score, classes, labels=False).astype(str)))


def rpart_seconds(frame):
    if not shutil.which("Rscript"):
        return "-"
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(path := Path(folder, "rows.csv"), index=False)
        return float(subprocess.check_output(["Rscript", "-e", RPART, path]))


def auto_figures(frame, target):
    """Seconds of the processor, leaves, and the accuracy or R² on new rows."""
    data = pt.dataset(frame, "y", task="regression" if target == "a number" else "classification")
    start = time.process_time()
    tree = pt.auto(data, threads=1)
    spent = time.process_time() - start
    score = pt.evaluation.score(tree, mixed(50_000, target, seed=99))
    return spent, tree.n_leaves, score.accuracy if tree.classes else score.r2


def line(target, size):
    frame = mixed(size, target)
    return [target, size, *auto_figures(frame, target), rpart_seconds(frame)]


def run():
    for target, size in WORK[:3]:  # Compiling is not timed.
        auto_figures(mixed(size, target), target)
    heading = ["Target", "Rows", "`auto`, s", "Leaves", "Accuracy or R²", "rpart, s"]
    show(heading, (line(*work) for work in WORK))
