"""Answers that could be wrong without a word: each is right, or there is a message."""

import datetime as dt
import itertools
import math
import re
from decimal import Decimal
from functools import partial
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from pytest import approx
from support import quiet, table
from support.databases import Database, by_python

import purtree as pt
from purtree import decide, edit, evaluation, examples, export, metrics, prune
from purtree.evaluation._resampling import assign_folds
from purtree.induction.cart import CART
from purtree.induction.options import make_recipe
from purtree.selection.born_again import convene, imitate

LOANS = {"approve": {"good": 100, "bad": -500}, "decline": {"good": 0, "bad": 0}}


def test_class_weights_steer_learning_and_leave_the_counts_true():
    data = table(x=[1] * 100, y=["bad"] * 5 + ["good"] * 95)
    tree = pt.cart(data, class_weight="balanced")
    [rule] = decide.best_actions(tree, LOANS)
    assert (rule.conclusion, rule.value, rule.support) == ("approve", approx(70), 100)
    assert evaluation.score(tree) == evaluation.score(tree, data)
    assert "bad × 5, good × 95" in export.to_text(pt.why(tree, {"x": 1}))
    assert "weighted by class: bad × 10" in export.to_text(tree)
    assert "Support (weighted)" in export.to_csv(tree)
    assert "n = 100 · 5.0%" in export.to_svg(tree)
    with pytest.raises(pt.PurtreeError, match="erased"):
        decide.best_actions(pt.cart(data, class_weight={"bad": 0}), LOANS)


WEATHER = examples.weather()
PRUNERS = [
    prune.collapse(),
    prune.pessimistic(),
    prune.minimum_error(),
    prune.error_based(),
    prune.error_based(raise_with=WEATHER),
    prune.reduced_error(WEATHER),
    prune.cost_complexity(1),
    prune.bottom_up(lambda site: 1),
]


@pytest.mark.parametrize("pruner", PRUNERS)
def test_no_pruner_reverses_an_override(pruner):
    edited = edit.relabel(pt.id3(WEATHER), [1, 0], "no")
    assert pruner(edited).prediction([1, 0]) == "no"


@pytest.mark.parametrize(
    "cut", [prune.max_depth(1), prune.max_leaves(1), prune.cost_complexity_path]
)
def test_a_limit_on_size_says_that_it_removed_one(cut):
    with pytest.warns(pt.PurtreeWarning, match="set by hand"):
        cut(edit.relabel(pt.id3(WEATHER), [1, 0], "no"))


def test_a_huge_cost_makes_no_tie():
    costs = {("a", "c"): 1e9, ("b", "c"): 1e9}
    tree = pt.from_counts([(48, 52, 0), (9, 1, 0)], classes=list("abc"), costs=costs)
    assert [tree.prediction([0]), tree.prediction([1])] == ["b", "a"]
    assert prune.collapse()(tree) is tree
    payoffs = {
        "x": {"a": 1, "b": 0, "c": 0},
        "y": {"a": 0, "b": 1, "c": 0},
        "z": dict.fromkeys("abc", -1e12),
    }
    assert [rule.conclusion for rule in decide.best_actions(tree, payoffs)] == ["y", "x"]


def test_payoffs_that_cancel_still_tie():
    payoffs = {"wait": {0: 0, 1: 0}, "act": {0: 0.9, 1: -0.3}}
    for order in (payoffs, dict(reversed(payoffs.items()))):
        assert decide.best_actions(pt.from_counts((1, 3)), order)[0].conclusion == next(iter(order))


@pytest.mark.parametrize("x", [[1, 2, 3, 4], [1, 2, 3, 3]])
def test_an_outlier_makes_no_tie(x):
    tree = pt.cart(table(x=x, y=[1, 2, 2, 999_999], task="regression"))
    assert prune.max_leaves(3)(tree).n_leaves == 3


def test_one_category_against_the_rest():
    gini = [
        metrics.weighted_gini(examples.loan(), "年龄", threshold=v)
        for v in ("青年", "中年", "老年")
    ]
    assert gini == approx([0.44, 0.48, 0.44])
    with pytest.raises(pt.PurtreeError, match="no value of"):
        metrics.weighted_gini(examples.loan(), "年龄", threshold="少年")


SCHEMA = pt.Schema(
    [pt.Feature("x"), pt.Feature("c", "categorical", ("a", "b"))],
    pt.Feature("y", "categorical", ("no", "yes")),
)
WRITERS = [export.to_text, export.to_sql, export.to_python, export.to_pmml, export.to_json]
WRITERS += [export.to_csv, pt.shorten, lambda model: pt.predict(model, {"x": 1, "c": "a"})]


def by_hand(*conditions, match="first"):
    rules = [pt.Rule(n + 1, own, ("yes", "no")[n % 2], 1) for n, own in enumerate(conditions)]
    return pt.RuleList(rules, SCHEMA, {}, match)


@pytest.mark.parametrize("write", WRITERS)
def test_a_hand_built_list_exports_or_is_refused(write):
    low, high = (pt.Interval("x", high=5),), (pt.Interval("x", 5, missing=True),)
    assert len(write(by_hand(low, ()))) and len(write(by_hand(low, high, match="one")))
    for rules, message in [
        (
            by_hand(low, (pt.Interval("x", 6, missing=True),)),
            "No rule matches a row in which x = 6",
        ),
        (by_hand(low, (pt.Interval("x", 5),), match="one"), "x is missing"),
        (by_hand(low, (), match="one"), "Rules 1 and 2 can match one row"),
        (by_hand((pt.OneOf("c", ("z",)),), ()), "Rule 1: 'z' is no category"),
        (by_hand((pt.OneOf("x", (1,)),), ()), "OneOf cannot test"),
        (by_hand((pt.IsMissing("q"),), ()), "no feature named 'q'"),
    ]:
        with pytest.raises(pt.PurtreeError, match=message):
            write(rules)


def test_a_hand_built_list_gives_its_answers():
    rules = by_hand((pt.Interval("x", high=5), pt.OneOf("c", ("a",))), ())
    rows = [{"x": 5, "c": "a"}, {"x": 6, "c": "a"}, {"x": None, "c": "a"}]
    assert by_python(rules, rows) == Database("sqlite")(rules, rows) == ["yes", "no", "no"]
    with pytest.raises(pt.PurtreeError, match="class counts"):
        pt.predict_proba(rules, rows)


@pytest.mark.parametrize(
    ("test", "n", "message"),
    [
        (pt.Cuts("x", [1], 0), 1, "1 children for 2 branches"),
        (pt.Cuts("z", [1], 0), 2, "no feature"),
        (pt.Groups("c", ["a", "z"], 0), 2, "no category"),
    ],
)
def test_a_faulty_hand_built_tree(test, n, message, tmp_path):
    tree = pt.Tree(pt.Split(test, (2, 2), [pt.Leaf((1, 1))] * n), SCHEMA)
    for use in (*WRITERS, export.to_svg, prune.collapse(), lambda t: pt.save(t, tmp_path / "m")):
        with pytest.raises(pt.PurtreeError, match=message):
            use(tree)
    assert not list(tmp_path.iterdir())


def test_a_sound_hand_built_tree(tmp_path):
    tree = pt.Tree(pt.Split(pt.Cuts("x", [1]), (2, 1), [pt.Leaf((0, 1)), pt.Leaf((2, 0))]), SCHEMA)
    pt.save(tree, tmp_path / "m.json")
    rows = [{"x": x, "c": None} for x in (None, 1, 2)]
    assert Database("sqlite")(tree, rows) == ["yes", "yes", "no"]
    assert pt.predict(pt.load(tmp_path / "m.json"), rows).tolist() == ["yes", "yes", "no"]


def test_values_that_python_or_numpy_would_merge():
    codes = [Decimal(10**19 + n) for n in range(3)]
    tree = pt.id3(table(c=codes, y=[0, 2**63 + 5, -1], categorical=["c", "y"]))
    rows = [{"c": code} for code in codes]
    assert pt.predict(tree, rows).tolist() == by_python(tree, rows) == [0, 2**63 + 5, -1]
    first = dt.datetime(2024, 11, 3, 1, 30, tzinfo=ZoneInfo("America/New_York"))
    twice = table(t=[first, first.replace(fold=1)], y=[0, 1])
    assert [moment.hour for moment in twice.column("t")] == [5, 6]
    for mixed in ([1, True, 2], [True, 1, 2]):
        with pytest.raises(pt.PurtreeError, match="not all numbers"):
            table(x=mixed, y=[0, 1, 0])
        assert table(x=[1, 2, 3], y=mixed).classes == ("1", "2", "true")


def test_pooled_probabilities_earn_a_warning():
    with pytest.warns(pt.PurtreeWarning, match="pools several leaves"):
        export.to_sql(pt.shorten(pt.id3(WEATHER)), output="probability")


def test_a_criterion_of_ones_own_can_be_compared_and_reported():
    learn = partial(pt.cart, criterion=metrics.gini)
    assert list(evaluation.compare_pruners(WEATHER, learn, folds=2))[-1] == "ccp"
    assert "does not keep" in export.to_html(learn(WEATHER), WEATHER)


@pytest.mark.parametrize(
    "make",
    [
        prune.bottom_up,
        prune.top_down,
        lambda f: prune.bottom_up(lambda site: 1, margin=f),
        lambda f: prune.cost_complexity(0, cost=f),
        lambda f: prune.max_leaves(2, cost=f),
    ],
)
def test_a_cost_that_is_no_number(make):
    with pytest.raises(pt.PurtreeError, match="number"):
        make(lambda *_: math.nan)(pt.id3(WEATHER))


def test_pictures_show_only_what_can_arrive():
    sizes = ["low", "mid", "high"]
    tree = pt.cart(table(size=sizes, y=list("abc"), ordinal={"size": sizes}))
    edges = re.findall(r'-> n\d+ \[label="(.*?)"', export.to_dot(tree))
    assert edges == ["low", "{mid, high} †", "mid †", "high"]


def test_mermaid_stays_within_its_limits():
    draw = np.random.default_rng(0).integers
    columns = {c: [f"category_{c}_{n}" for n in draw(0, 120, 3000)] for c in "abc"}
    text = export.to_mermaid(pt.cart(quiet({**columns, "y": draw(0, 2, 3000)})), max_nodes=5000)
    assert 30_000 < len(text) <= 50_000
    assert text.count("---") <= 500


def test_a_limit_is_checked_before_memory_is_taken():
    with pytest.raises(pt.PurtreeError, match="100,000 cases"):
        decide.sensitivity(examples.factory(), {"p_good": itertools.count()})


# Settings whose loss no other test would notice.


def test_validation_rows_count_with_the_class_weights():
    train = table(x=[0, 0, 0, 0, 0, 1], y=list("aaaaab"))
    valid = table(x=[1, 1, 1], y=list("aab"))  # The split makes two errors; a leaf makes one.
    sizes = [
        prune.reduced_error(valid)(pt.cart(train, class_weight={"b": w})).n_leaves for w in (1, 3)
    ]
    assert sizes == [1, 2]


def test_the_m_estimate_takes_the_training_priors():
    [root] = prune.minimum_error(4).verdicts(pt.from_counts([(6, 0), (0, 2)]))
    by_hand = (6 * (1 - (6 + 3) / 10) + 2 * (1 - (2 + 1) / 6)) / 8
    assert (root.as_leaf, root.as_subtree) == approx((0.25, by_hand))


def test_c45_leaves_columns_with_many_values_out_of_the_average():
    # `many` gains 1 bit at a ratio of 0.30, and `few` 0.40 bits at 0.43: less than their average.
    data = table(
        many=[f"v{n // 2}" for n in range(20)], few=list("p" * 7 + "q" * 13), y=[0] * 10 + [1] * 10
    )
    assert pt.c45(data).root.feature == "few"


def test_a_split_penalty_and_a_least_size_to_split():
    data = table(x=list(range(8)), c=list("aaaaabbb"), y=[0, 0, 0, 0, 1, 1, 1, 1])
    # x gains 1 bit and pays log₂(7)/8 = 0.35 for each unit of penalty; c gains 0.55 and pays none.
    assert [pt.id3(data, split_penalty=p).root.feature for p in (1, 2)] == ["x", "c"]
    assert [pt.cart(data, min_samples_split=n).n_leaves for n in (8, 9)] == [2, 1]


def test_a_committee_tries_random_columns_and_never_sees_the_fold_that_judges_it(monkeypatch):
    noise = np.random.default_rng(0).random((5, 60))
    data, lessons = quiet({**dict(zip("abcde", noise, strict=True)), "y": noise[0] > 0.5}), []
    folds = assign_folds(data, 5, 0)
    members = convene(
        make_recipe(CART, data.schema.target, {}), data, folds, np.random.default_rng(0)
    )
    assert len({member.tree.root.feature for member in members}) > 2
    assert {member.tree.root.weight for member in members} == {36}

    def noting(recipe, rows, teachers, *rest, **more):
        lessons.append((len(rows), len(teachers)))
        return imitate(recipe, rows, teachers, *rest, **more)

    monkeypatch.setattr("purtree.selection.strategies.imitate", noting)
    pt.auto(data)
    assert sorted(lessons) == [(48, 16)] * 5 + [(60, 40)]  # Two in five members omit each fold.
