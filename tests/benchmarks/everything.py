"""Every call, at three sizes"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import chdir

import pandas as pd
from measuring import show
from sklearn.tree import DecisionTreeClassifier
from waiting import mixed

import purtree as pt
from purtree import edit, evaluation, export, prune
from purtree.sklearn import TreeClassifier

SIZES = (150, 30_000, 300_000)
EVENT = "class 1"
COMMANDS = [
    "fit train.csv --target y -a cart --max-depth 6",
    "predict model.json test.csv --proba",
    "evaluate model.json test.csv",
    "segments model.json test.csv",
    "drift model.json test.csv",
    "compare model.json policy.json test.csv",
    "edit model.json --cut-off approve decline --max-rate 0.6 --data train.csv --test test.csv",
    "edit model.json --candidates root --data train.csv --test test.csv",
    "report policy.json --data train.csv --test test.csv -o report.html --force",
    "export model.json --format sql --gives probability",
    "verify model.json",
]


def processor_time():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def spent(action):
    """The better of two runs, the first of which may compile or import."""
    times = []
    for _ in range(2):
        start = processor_time()
        action()
        times.append(processor_time() - start)
    return min(times)


def on_rows(tree, policy, train, test):
    """The calls that take rows, in any form."""
    return {
        "dataset": lambda: pt.dataset(train, "y"),
        "predict": lambda: pt.predict(tree, test),
        "score": lambda: evaluation.score(tree, test),
        "segments": lambda: evaluation.segments(tree, test),
        "cutoffs": lambda: evaluation.cutoffs(tree, test),
        "diagnose": lambda: evaluation.diagnose(policy, test),
        "drift": lambda: evaluation.drift(tree, test),
        "score_rules": lambda: evaluation.score_rules(tree, test),
        "error_curve": lambda: evaluation.error_curve(tree, test),
        "compare": lambda: pt.compare(tree, prune.max_depth(3)(tree), test),
        "reduced_error": lambda: prune.reduced_error(test)(tree),
        "error_based": lambda: prune.error_based(raise_with=train)(tree),
        "generalize": lambda: pt.generalize(tree, train),
        "cut_off": lambda: edit.cut_off(tree, test, max_rate=0.6, data=train),
        "candidates": lambda: edit.candidates(tree, [], train, test),
        "split_at": lambda: edit.split_at(tree, [0], "number1", train),
        "refresh": lambda: edit.refresh(tree, test),
        "route_missing": lambda: edit.route_missing(tree, "riskiest", data=train),
        "to_svg": lambda: export.to_svg(tree, rows=test),
        "to_html": lambda: export.to_html(policy, train, test=test),
    }


def on_a_dataset(data):
    def shallow(rows):
        return pt.cart(rows, max_depth=6)

    return {
        "id3": lambda: pt.id3(data, max_depth=6),
        "c45": lambda: pt.c45(data, max_depth=6),
        "cart": lambda: shallow(data),
        "train_test_split": lambda: evaluation.train_test_split(data),
        "cross_validate": lambda: evaluation.cross_validate(shallow, data),
        "choose_alpha": lambda: evaluation.choose_alpha(shallow, data),
        "compare_pruners": lambda: evaluation.compare_pruners(data, shallow),
        "explain": lambda: pt.explain(data, "cart", max_depth=2),
    }


def on_estimators(frame):
    x, y = frame.select_dtypes("number"), frame["y"]
    for kind in (TreeClassifier, DecisionTreeClassifier):
        fitted = kind(max_depth=6).fit(x, y)
        yield f"{kind.__name__}.fit", lambda own=fitted: own.fit(x, y)
        yield f"{kind.__name__}.predict_proba", lambda own=fitted: own.predict_proba(x)


def command(line):
    words = [sys.executable, "-m", "purtree", *line.split()]
    done = subprocess.run(words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    assert done.returncode < 2, done.stderr


def work(size):
    frames = [mixed(size, "two classes", seed) for seed in (0, 1)]
    for frame, name in zip(frames, ("train.csv", "test.csv"), strict=True):
        frame.to_csv(name, index=False)
    data = pt.dataset("train.csv", "y", event=EVENT)
    tree = pt.cart(data, max_depth=6)
    policy = edit.cut_off(tree, share=0.5)
    pt.save(tree, "model.json")
    pt.save(policy, "policy.json")
    yield "pandas.read_csv", lambda: pd.read_csv("train.csv")
    for form, tables in (("files", ("train.csv", "test.csv")), ("frames", frames)):
        calls = on_rows(tree, policy, *tables)
        yield from ((f"{name}, on {form}", call) for name, call in calls.items())
    yield from on_a_dataset(data).items()
    yield from on_estimators(frames[0])
    yield from ((f"purtree {line}", lambda line=line: command(line)) for line in COMMANDS)


def run():
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    times = {}
    for size in SIZES:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            for name, call in work(size):
                times.setdefault(name, []).append(spent(call))
    heading = ["Seconds of one core", *(f"{size:,} rows" for size in SIZES)]
    show(heading, ([f"`{name}`", *own] for name, own in times.items()))
