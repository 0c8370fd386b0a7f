import itertools
import math
import subprocess
import sys

import numpy as np
import pytest
from attrs import evolve
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from support import quiet, rows_of, shape, table
from support.strategies import fitted

import purtree as pt
from purtree import examples, export, metrics
from purtree.base import kernels as _compile
from purtree.core.data.schema import Sampling
from purtree.core.grow.search import divide, scan
from purtree.testing import datasets
from purtree.testing.strategies import TASKS, learners, sources


def summary(tree):
    return {
        tuple(sorted(c.feature + c.values[0] for c in r.conditions)): (r.conclusion, r.support)
        for r in pt.to_rules(tree)
    }


@pytest.mark.parametrize("grow", [lambda data: pt.id3(data, min_gain=0.001), pt.c45])
def test_loan_rules(grow):
    assert summary(grow(examples.loan())) == {
        ("有自己的房子是",): ("是", 6),
        ("有工作是", "有自己的房子否"): ("是", 3),
        ("有工作否", "有自己的房子否"): ("否", 6),
    }


def features_by_path(tree):
    found = {}

    def below(site):
        node, labels = site
        if node.children:
            found[labels] = node.feature
        return [(child, (*labels, node.test.groups[b][0])) for b, child in enumerate(node.children)]

    list(pt.walk((tree.root, ()), below))
    return found


def test_watermelon_trees():
    data = examples.watermelon()
    tree = pt.id3(data)
    assert features_by_path(tree) == {
        (): "纹理",
        ("清晰",): "根蒂",
        ("清晰", "稍蜷缩"): "色泽",
        ("清晰", "稍蜷缩", "乌黑"): "触感",
        ("稍模糊",): "触感",
    }
    assert (tree.depth, tree.n_leaves, len(pt.to_rules(tree))) == (4, 8, 9)
    melon = {"纹理": "清晰", "根蒂": "稍蜷缩", "色泽": "浅白", "触感": "软粘"}
    assert list(pt.predict(tree, melon)) == ["是"]
    shallow = pt.id3(data, max_depth=2)
    assert shallow.n_leaves == 6
    assert pt.predict_proba(shallow, melon)[0] == approx([2 / 3, 1 / 3])
    stump = pt.id3(data, min_gain=0.4)
    assert (stump.root, stump.prediction(), stump.depth) == (pt.Leaf((8, 9)), "否", 0)


def test_prefer_breaks_the_books_tie():
    train, valid = examples.watermelon_train(), examples.watermelon_valid()
    assert pt.id3(train).root.feature == "色泽"
    tree = pt.id3(train, prefer=["脐部"])
    assert (tree.root.feature, tree.n_leaves) == ("脐部", 8)
    assert sum(pt.predict(tree, valid) != valid.column("是否好瓜")) == 4


def test_weather_rules():
    tree = pt.id3(examples.weather())
    assert features_by_path(tree) == {(): "Outlook", ("sunny",): "Humidity", ("rain",): "Windy"}
    assert len(pt.to_rules(tree)) == 5


def test_textbook_cuts_are_decimal_midpoints():
    assert pt.id3(examples.watermelon_numeric()).root.test.cuts == (0.2065,)
    weather = examples.weather_numeric()
    humidity = table(x=weather.column("Humidity"), y=weather.column("Play"))
    assert pt.cart(humidity).root.test.cuts == (82.5,)


@given(
    st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=2, max_size=2, unique=True),
    st.booleans(),
)
def test_any_two_values_are_separated(values, adjacent):
    low, high = sorted(values)
    high = math.nextafter(low, math.inf) if adjacent else high
    [cut] = pt.cart(table(x=[low, high], y=["a", "b"])).root.test.cuts
    assert low <= cut < high


@pytest.mark.parametrize(
    ("x", "cut"),
    [
        ([0.001, 0.002], "0.0015"),
        ([0, 1e-7], "5e-08"),
        ([1700000000, 1700000030], "1700000015"),
        ([1e308, 1.6e308], "1.3e+308"),
    ],
)
def test_close_and_huge_values(x, cut):
    tree = pt.cart(table(x=x, y=["a", "b"]))
    assert list(pt.predict(tree, {"x": x})) == ["a", "b"]
    assert f"x ≤ {cut} " in export.to_text(tree)


def test_missing_values_get_a_rule_or_a_side():
    tree = pt.cart(table(x=[1, 2, None, None], y=list("aabb")))
    assert pt.to_rules(tree)[1].conditions == (pt.IsMissing("x"),)
    assert "IF x is missing THEN y = b" in export.to_text(tree)
    low, high = (export.to_text(pt.cart(table(x=[1, 2, None], y=list(y)))) for y in ("aba", "abb"))
    assert "x ≤ 1.5 †" in low and "x > 1.5 THEN" in low
    assert "x > 1.5 †" in high and "x ≤ 1.5 THEN" in high


def test_only_blend_mixes_branches():
    tree = pt.c45(table(x=[0] * 60 + [1] * 40, y=["a"] * 45 + ["b"] * 55))
    assert list(pt.predict(tree, {"x": [None]})) == ["a"]
    assert list(pt.predict(tree, {"x": [None]}, missing="blend")) == ["b"]
    assert pt.predict_proba(tree, {"x": [None]}, missing="blend")[0] == approx([0.45, 0.55])


def test_integer_classes_stay_integers():
    answers = pt.predict(pt.cart(table(x=[1, 2], y=[0, 1])), {"x": [1, 2]})
    assert answers.dtype.kind == "i" and answers.tolist() == [0, 1]


def test_a_leaf_minimum_can_move_the_cut_off_the_boundary():
    for criterion in ("gini", "gain"):
        tree = pt.cart(
            table(x=[1, 2, 3, 4, 5, 6], y=list("abbbbb")), min_samples_leaf=2, criterion=criterion
        )
        assert tree.root.test.cuts == (2.5,)


def test_a_leaf_minimum_can_need_a_grouping_that_no_ordering_finds():
    tree = pt.cart(table(x=list("pqqqqr"), y=list("aabbbb")), min_samples_leaf=2)
    assert tree.root.test.groups == (("p", "r"), ("q",))


def test_many_categories_are_grouped_by_the_heuristic():
    names = [f"c{i:02}" for i in range(30)]
    data = table(x=names * 4, y=["abc"[i % 3] for i in range(30)] * 4)
    tree = pt.cart(data)
    assert tree.n_leaves == 3
    assert list(pt.predict(tree, data)) == data.column("y")


@pytest.mark.parametrize("grow", [pt.id3, pt.c45, pt.cart])
def test_a_column_with_thousands_of_categories(grow):
    rng = np.random.default_rng(0)
    codes, side = rng.integers(0, 1500, 15000), rng.integers(0, 2, 15000)
    data = table(
        side=side,
        x=[f"c{c + 1500 * s}" for c, s in zip(codes, side, strict=True)],
        y=np.where(side, 2, codes % 2),
    )
    tree = grow(data, prefer=["side"])
    assert (
        list(pt.predict(tree, data))
        == data.column("y")
        == list(pt.predict(pt.to_rules(tree), data))
    )


def test_growth_stops_at_identical_rows_but_not_at_zero_gain():
    assert pt.cart(table(x=[1, 1], y=["a", "b"])).n_leaves == 1
    assert pt.cart(table(a=[0, 0, 1, 1], b=[0, 1, 0, 1], y=[0, 1, 1, 0])).n_leaves == 4
    assert pt.cart(table(y=["a", "b"])).n_leaves == 1


def test_ordinal_groups_keep_their_order():
    sizes = ["S", "M", "L"]
    columns = {"x": sizes * 2, "y": list("abaaba")}
    assert pt.cart(quiet(columns)).root.test.groups == (("L", "S"), ("M",))
    assert pt.cart(quiet(columns, ordinal={"x": sizes})).root.test.groups == (("S",), ("M", "L"))


def test_interval_splits_at_given_and_learned_cuts():
    data = table(x=[*range(1, 10), None], y=list("aaabbbaaab"))
    assert pt.id3(data, cuts={"x": 5}).root.test == pt.Cuts("x", (3.5, 6.5), 1)
    given_cuts = pt.id3(data, cuts={"x": [3, 6, 20]})
    assert [child.counts for child in given_cuts.root.children] == [(3, 0), (0, 4), (3, 0), (0, 0)]


def test_class_weights_and_costs():
    data = table(x=[0] * 10, y=["a"] * 8 + ["b"] * 2)
    assert pt.cart(data, class_weight="balanced").class_weight == (5 / 8, 5 / 2)
    assert pt.cart(data, class_weight="balanced").root.stats == (8, 2)
    assert pt.cart(data, class_weight={"b": 5}).prediction() == "b"
    assert pt.cart(data, costs={("b", "a"): 10}).prediction() == "b"
    assert pt.cart(data, costs={("a", "b"): 10}).prediction() == "a"


def test_the_first_class_wins_a_tie():
    assert pt.cart(table(x=[0, 0], y=["b", "a"])).prediction() == "a"
    assert pt.cart(table(x=[0, 0], y=["a", "b"], classes=["b", "a"])).prediction() == "b"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"criterion": "gin"}, "criterion must be one of"),
        ({"criterion": "variance"}, "does not serve classification"),
        ({"criterion": lambda counts: math.nan}, "not a finite number"),
        ({"max_depth": -1}, "max_depth"),
        ({"max_dept": 1}, "Did you mean 'max_depth'"),
        ({"min_samples_leaf": "2"}, "min_samples_leaf"),
        ({"prefer": ["Outlok"]}, "Did you mean 'Outlook'"),
        ({"costs": {("yes", "maybe"): 1}}, "'maybe', which is no class"),
        ({"costs": {("yes", "no"): -1}}, "costs"),
        ({"class_weight": {"yes": 0, "no": 0}}, "no row"),
        ({"cuts": {"Outlook": 3}}, "holds categories"),
    ],
)
def test_bad_options_are_named(options, words):
    with pytest.raises(pt.PurtreeError, match=words):
        pt.cart(examples.weather(), **options)


def naive_partitions(feature, values, multiway):
    """Every way to divide rows by one column, each as a branch number for each row."""
    known = sorted({v for v in values if v is not None}, key=feature.encode)
    if feature.is_discrete and multiway:
        ways = [{**{v: i for i, v in enumerate(known)}, None: m} for m in range(len(known))]
    elif feature.kind == "categorical":
        sides = itertools.product((0, 1), repeat=len(known) + 1)
        ways = [dict(zip([*known, None], side, strict=True)) for side in sides]
    else:
        ways = [
            {**{v: int(i >= cut) for i, v in enumerate(known)}, None: m}
            for cut in range(len(known) + 1)
            for m in (0, 1)
        ]
    return [[way[value] for value in values] for way in ways]


def naive_gain(data, branches, impurity, least):
    def cost(rows):
        y, weights = data.y[rows], data.weights[rows]
        if data.classes:
            return weights.sum() * impurity(np.bincount(y.astype(int), weights))
        return weights.sum() * metrics.variance(y, weights=weights)

    parts = [np.flatnonzero(np.array(branches) == b) for b in set(branches)]
    if len(parts) < 2 or min(data.weights[part].sum() for part in parts) < least:
        return -math.inf
    return (cost(np.arange(len(data))) - sum(map(cost, parts))) / data.weights.sum()


def root_of_variance(counts):
    return math.sqrt(metrics.gini(counts))


NAIVE = {
    "gini": metrics.gini,
    "gain": metrics.entropy,
    "error": metrics.classification_error,
    root_of_variance: root_of_variance,
}


@given(
    datasets(None, kinds=("numeric", "text", "ordinal", "date"), max_rows=20),
    st.sampled_from(list(NAIVE)),
    st.sampled_from([1, 2, 4]),
    st.booleans(),
)
def test_the_search_finds_the_best_split_of_a_naive_one(data, criterion, least, multiway):
    data = evolve(data, identifiers=(), schema=evolve(data.schema, sampling=Sampling()))
    options = {"min_samples_leaf": least, "splits": "multiway" if multiway else "binary"}
    tree = pt.cart(
        data,
        criterion=criterion if data.classes else None,
        max_depth=1,
        min_samples_split=0,
        **options,
    )
    best = {
        f.name: max(
            [-math.inf]
            + [
                naive_gain(data, b, NAIVE[criterion], least)
                for b in naive_partitions(f, data.column(f.name), multiway)
            ]
        )
        for f in data.schema.features
    }
    top = max(best.values())
    if not tree.root.children:
        assert top == -math.inf or len(set(data.y)) == 1
        return
    branches = [pt.why(tree, row).rule.number for row in rows_of(data)]
    assert naive_gain(data, branches, NAIVE[criterion], least) == approx(top, abs=1e-7)
    assert tree.root.feature == next(name for name, gain in best.items() if gain >= top - 1e-7)


@given(datasets(None), st.data())
def test_every_subtree_is_the_tree_of_its_rows(data, draw):
    """So the order that is handed down is the order that sorting again would give."""
    grow = draw.draw(st.sampled_from([pt.cart, pt.id3]))
    tree, stump = grow(data), grow(data, max_depth=1)
    numbers = np.array([pt.why(stump, row).rule.number for row in rows_of(data)])
    children = [child for child in tree.root.children if child.weight]
    for child, number in zip(children, sorted(set(numbers)), strict=False):
        again = grow(data.take(numbers == number)).root
        assert [getattr(n, "test", None) for n in pt.walk(child)] == [
            getattr(n, "test", None) for n in pt.walk(again)
        ]


@settings(max_examples=5 * settings().max_examples)
@given(datasets(None), st.data())
def test_loops_arrays_and_compiled_kernels_agree(data, draw):
    grow, penalty = draw.draw(learners(data.schema.task)), draw.draw(st.sampled_from([0, 1]))
    numeric = [feature.name for feature in data.schema.features if not feature.is_discrete]
    more = {"cuts": {numeric[0]: 3}} if numeric and draw.draw(st.booleans()) else {}
    ways = [
        lambda kernel, _, only_loop=False: kernel.plain,
        lambda kernel, _, only_loop=False: kernel.plain if only_loop else kernel.by_arrays,
        lambda kernel, _, only_loop=False: kernel.compiled(),
    ]
    results = []
    for way in ways:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(_compile.Kernel, "pick", way)
            tree = grow(data, split_penalty=penalty, **more)
            results.append((tree, pt.predict(tree, data).tolist()))
    assert results[0] == results[1] == results[2]
    for kernel in (scan.SCAN, divide.DEAL, divide.ROUTE):
        assert len(kernel.compiled().jitted.signatures) <= 1


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_intervals_are_not_sought_where_a_column_has_no_values(task, monkeypatch):
    monkeypatch.setattr(_compile.Kernel, "pick", lambda kernel, *_, **__: kernel.plain)
    columns = {"x": [1.5, 2.5, None, None, None], "z": [0, 0, 1, 2, 2], "y": [0, 0, 1, 0, 0]}
    tree = pt.cart(quiet(columns, task=task), cuts={"x": 3})
    assert pt.predict(tree, columns).tolist() == columns["y"]


def same_tree(a, b):
    assert shape(a) == [approx(s) if isinstance(s, float) else s for s in shape(b)]
    assert [n.weight for n in pt.walk(a.root)] == approx([n.weight for n in pt.walk(b.root)])


@given(TASKS.flatmap(sources), st.data())
def test_a_weight_is_that_many_copies(source, draw):
    columns, options = source
    size = len(columns["y"])
    weights = draw.draw(st.lists(st.integers(0, 3), min_size=size, max_size=size).filter(any))
    copies = {
        name: [v for v, w in zip(values, weights, strict=True) for _ in range(w)]
        for name, values in columns.items()
    }
    grow = draw.draw(learners(options["task"]))
    weighted, repeated = (
        grow(quiet({**columns, "w": weights}, weights="w", weighting="counts", **options)),
        grow(quiet(copies, **options)),
    )
    assert weighted.schema.features == repeated.schema.features
    assert weighted.schema.target == repeated.schema.target
    same_tree(weighted, repeated)


@given(fitted())
def test_children_share_out_their_parents_weight(pair):
    tree, data = pair
    assert tree.root.weight == approx(data.weights.sum())
    for node in pt.walk(tree.root):
        if node.children:
            assert sum(child.weight for child in node.children) == approx(node.weight)


def test_threads_do_not_change_the_tree():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(8, 30_000))
    data = table(
        **{f"x{i}": column for i, column in enumerate(x)}, y=x[0] * x[1] + x[2], task="regression"
    )
    assert pt.cart(data, threads=1, max_depth=9) == pt.cart(data, threads=3, max_depth=9)


def test_the_hash_seed_does_not_change_the_tree(tmp_path):
    code = (
        "import purtree as pt, sys;"
        "d = pt.dataset({'p': [0, 1], 'q': [0, 1], 'y': ['a', 'b']}, 'y');"
        "assert pt.cart(d).root.feature == 'p'; assert 'numba' not in sys.modules;"
        "costs = {('是', '否'): 2, ('否', '是'): 3};"
        "pt.save(pt.cart(pt.examples.watermelon(), costs=costs), sys.argv[1])"
    )
    for seed in "123":
        subprocess.run(
            [sys.executable, "-X", "utf8", "-c", code, tmp_path / seed],
            env={"PYTHONHASHSEED": seed},
            check=True,
        )
    assert len({path.read_bytes() for path in tmp_path.iterdir()}) == 1


def test_a_share_given_as_a_size_is_refused():
    with pytest.raises(pt.PurtreeError, match=r"give min_share=0\.1"):
        pt.cart(pt.examples.loan(), min_samples_leaf=0.1)
