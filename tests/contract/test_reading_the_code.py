"""What the manual says of the code is true of it."""

import importlib.util
import inspect
import re
import subprocess
import sys
from typing import get_args

import pytest
from hypothesis import given
from support import need, quiet, surface
from support.manual import ROOT

import purtree as pt
from purtree.apps.report.charts.chart import _PANELS
from purtree.base import choices
from purtree.base.languages import LANGUAGES, language_named
from purtree.core.grow.by_name import ALGORITHMS, algorithm_named
from purtree.core.tree.costs import _IMPURITY_OF
from purtree.formats.sql.dialects import _ALIASES, DIALECTS, dialect_named
from purtree.formats.sql.expression import OUTPUTS
from purtree.testing.strategies import sources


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


@pytest.mark.parametrize("path", sorted(ROOT.glob("purtree/core/grow/*.py")), ids=lambda p: p.name)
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
rows: float = sum(tree.root.counts) + sum(sum(node.counts) for node in tree.root.children)
purest = prune.bottom_up(lambda site: site.weight - max(site.counts))
"""
CHOICES = [  # A call, a word that it takes, and a slip.
    ("pt.cart(data, criterion={!r})", "log_loss", "ginni"),
    ("pt.auto(data, splits={!r})", "binary", "two"),
    ("pt.c45(data, class_weight={!r})", "balanced", "balance"),
    ("pt.id3(data, round_to={!r})", "auto", "automatic"),
    ("pt.id3(data, monotone={{'x': {!r}}})", "up", "rising"),
    ("pt.dataset('a.csv', 'y', task={!r})", "regression", "regress"),
    ("pt.dataset('a.csv', 'y', date_order={!r})", "dmy", "dym"),
    ("pt.predict(tree, 'a.csv', file_format={!r})", "xlsx", "excel"),
    ("pt.predict(tree, data, missing={!r})", "blend", "mix"),
    ("pt.from_counts([], criterion={!r})", "gain", "gian"),
    ("pt.explain(data, {!r})", "c45", "c4.5"),
    ("pt.explain(data, detail={!r})", "full", "all"),
    ("pt.explain(data, format={!r})", "latex", "tex"),
    ("pt.to_rules(tree).sorted_by({!r})", "length", "size"),
    ("prune.cost_complexity(0, cost={!r})", "gain", "entropie"),
    ("prune.minimum_error(priors={!r})", "training", "train"),
    ("pt.evaluation.cross_validate(pt.id3, data, missing={!r})", "blend", "mix"),
    ("pt.export.to_text(tree, lang={!r})", "zh_TW", "cn"),
    ("pt.export.to_text(tree, style={!r})", "plain", "simple"),
    ("pt.export.to_svg(tree, direction={!r})", "down", "left"),
    ("pt.export.to_sql(tree, {!r})", "postgresql", "postgress"),
    ("pt.export.to_sql(tree, output={!r})", "rule", "rules"),
    ("pt.export.to_sql(tree, output=[{!r}])", "name", "names"),
    ("pt.export.to_svg(tree, style={!r})", "plain", "simple"),
    ("pt.export.to_html(tree, files={{{!r}: 'a.csv'}})", "data", "train"),
    ("pt.dataset('a.csv', 'y', order={!r})", "table", "file"),
    ("pt.decide.solve(pt.examples.factory(), goal={!r})", "min", "least"),
    ("pt.decide.solve(pt.examples.factory(), criterion={!r})", "maximin", "minimax"),
    ("pt.export.to_chart(tree, kind={!r})", "roc", "auc"),
]


def test_strict_typing_passes_a_users_code_and_catches_each_misspelt_word(saved):
    need(importlib.util.find_spec("mypy"), "mypy")
    right = SCRIPT.splitlines() + [call.format(word) for call, word, _ in CHOICES]
    lines = right + [call.format(slip) for call, _, slip in CHOICES]
    command = [sys.executable, "-m", "mypy", "--strict", saved("\n".join(lines), "script.py")]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    refused = [lines[int(n) - 1] for n in re.findall(r"script.py:(\d+): error", done.stdout)]
    assert set(refused) == set(lines[len(right) :]), done.stdout


@pytest.mark.parametrize(
    ("words", "meaning", "table"),
    [
        (choices.Lang, language_named, LANGUAGES),
        (choices.DialectName, dialect_named, DIALECTS.values()),
        (choices.AlgorithmName, algorithm_named, ALGORITHMS.values()),
    ],
)
def test_the_types_name_all_that_there_is_and_nothing_else(words, meaning, table):
    assert {id(meaning(word)) for word in get_args(words)} == set(map(id, table))


def test_the_types_have_every_spelling():
    assert {name for own in LANGUAGES for name in own.names} <= set(get_args(choices.Lang))
    assert set(_ALIASES) <= set(get_args(choices.DialectName))
    assert set(OUTPUTS) == set(get_args(choices.SqlOutput))
    assert set(_IMPURITY_OF) == set(get_args(choices.CriterionName))
    assert {"means"}.union(*_PANELS.values()) == set(get_args(choices.ChartKind))


def test_an_option_whose_default_is_a_word_has_a_literal_type_unless_any_text_will_do():
    open_ended = {
        own.name
        for module in surface.MODULES
        for function in surface.public(module).values()
        if not (isinstance(function, type) and issubclass(function, BaseException))
        for own in inspect.signature(function).parameters.values()
        if isinstance(own.default, str) and "Literal" not in str(own.annotation)
    }
    assert open_ended == {"answers", "encoding", "name", "target", "title"}
