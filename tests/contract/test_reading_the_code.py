"""What the manual says of the code is true of it."""

import importlib.util
import re
import subprocess
import sys

import pytest
from hypothesis import given
from support import need, quiet
from support.manual import ROOT

import purtree as pt
from purtree.testing._strategies import sources


def manuals_id3():
    page = (ROOT / "docs" / "growing.md").read_text(encoding="utf-8")
    names = {"metrics": pt.metrics}
    exec(re.search(r"^def id3\(.*?\n\n", page, re.M | re.S)[0], names)
    return names["id3"]


def nested(tree, path=()):
    node = tree.at(path)
    if not node.children:
        return tree.prediction(path)
    groups = enumerate(node.test.groups)
    return {node.feature: {value: nested(tree, (*path, b)) for b, (value,) in groups}}


@given(sources(kinds=("text", "truth", "code", "awkward"), missing=False))
def test_the_plain_id3_of_the_manual_gives_the_same_tree(source):
    data = quiet(source[0], **source[1])
    assert manuals_id3()(data, data.features) == nested(pt.id3(data))


@pytest.mark.parametrize("path", sorted(ROOT.glob("purtree/induction/*.py")), ids=lambda p: p.name)
def test_the_top_of_induction_has_no_machinery(path):
    assert not re.search(
        r"\b(Any|Kernel|numba|purtree\.sql|purtree\.engines)\b", path.read_text("utf-8")
    )


SCRIPT = """
import purtree as pt
from purtree import metrics, prune

def cost(site: prune.Site) -> float:
    return site.weight * metrics.entropy(site.stats) + 1

def size(node: pt.Node, below: tuple[int, ...]) -> int:
    return 1 + sum(below)

weights: dict[str, float] = {"a": 2.0}
data = pt.dataset({"x": [1, 2], "y": ["a", "b"]}, "y").take([0, 1])
tree: pt.Tree = prune.chain(prune.bottom_up(cost))(pt.cart(data, class_weight=weights))
nodes: int = pt.fold(size, tree.root) + pt.fold(size, tree)
"""


def test_a_users_pruner_passes_strict_typing(saved):
    need(importlib.util.find_spec("mypy"), "mypy")
    command = [sys.executable, "-m", "mypy", "--strict", saved(SCRIPT, "script.py")]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout
