"""A click in the workbench, on 100,000 training rows of 30 columns"""

import json
import time

from measuring import columns, show
from sklearn.datasets import make_classification

import purtree as pt
from purtree.apps.workbench.actions import act
from purtree.apps.workbench.start import opening_state
from purtree.apps.workbench.view import framing, page, picture

PART = 33_000  # Rows for validation, and as many for the test.
CLICKS = {
    "Choose the root": {"do": "select", "node": "root"},
    "Choose a node two levels down": {"do": "select", "node": "0.0"},
    "Show another column at the root": {"do": "column", "column": "x1"},
    "Apply a candidate at the root": {"do": "apply", "number": "2"},
    "Move the root's threshold": {"do": "threshold", "value": "0.5"},
    "Prune the root": {"do": "prune"},
    "Open the cut-offs": {"do": "tab", "tab": "decide"},
    "Grow two levels below the root": {"do": "grow", "levels": 2},
    "Resample at the root": {"do": "resample"},
}


def timed(state, action):
    """From the message to the JSON of all that is drawn again. Each run makes a new tree."""
    clock, processor = time.perf_counter(), time.process_time()
    after = act(state, **action)
    assert not after.is_refused, after.message
    json.dumps([page(after), framing(after) != framing(state) and picture(after)])
    return time.perf_counter() - clock, time.process_time() - processor


def run():
    x, y = make_classification(100_000 + 2 * PART, 30, n_informative=10, random_state=0)
    data = pt.dataset(columns(x, y), "y", event=1)
    valid, test = data.take(range(PART)), data.take(range(PART, 2 * PART))
    train = data.take(range(2 * PART, len(data)))
    tree = pt.prune.max_leaves(200)(pt.cart(train, max_depth=9, criterion="entropy"))
    state = opening_state(train, valid, tree, test, "en")
    rows = ([name, *min(timed(state, own) for _ in range(3))] for name, own in CLICKS.items())
    show([f"Click, on {tree.n_leaves} leaves", "Seconds", "Of processor time"], rows)
