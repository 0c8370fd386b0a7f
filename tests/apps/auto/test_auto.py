"""`auto` finds known structure in generated tables, and returns an ordinary tree."""

import numpy as np
import pytest
from support import reference, table

import purtree as pt
from purtree import edit, evaluation, examples


def generated(concept, rows, seed=0, noise=0.1, **roles):
    rng = np.random.default_rng(seed)
    x = rng.random((5, rows))
    y = concept(x) ^ (rng.random(rows) < noise)
    return table(**{f"x{i}": column for i, column in enumerate(x)}, y=y, **roles)


def corner(x):
    return (x[0] > 0.3) & (x[1] > 0.4)


def xor(x):
    return (x[0] > 0.5) ^ (x[1] > 0.5)


@pytest.mark.parametrize(("concept", "rows"), [(corner, 400), (corner, 6000), (xor, 2000)])
def test_it_learns_the_concept_and_not_the_noise(concept, rows):
    tree = pt.auto(generated(concept, rows))
    assert evaluation.score(tree, generated(concept, 5000, seed=1, noise=0)).accuracy > 0.93
    assert tree.n_leaves <= 25


def test_pure_noise_gives_one_leaf():
    assert pt.auto(generated(lambda x: x[0] > 1, 3000, noise=0.3)).n_leaves == 1


def test_regression_finds_the_steps():
    rng = np.random.default_rng(0)
    x, other = rng.random((2, 600))
    y = np.floor(3 * x) + rng.normal(0, 0.2, 600)
    tree = pt.auto(table(x=x, other=other, y=y, task="regression"))
    answers = pt.predict(tree, {"x": [0.1, 0.5, 0.9], "other": [0.5] * 3})
    assert answers == pytest.approx([0, 1, 2], abs=0.1)
    assert tree.n_leaves <= 6


@pytest.mark.parametrize("name", ["glass", "soybean", "labor", "cpu"])
@pytest.mark.parametrize("budget", [None, 1, 5])
def test_the_tree_is_ordinary_and_within_its_budget(name, budget, tmp_path):
    data, _ = reference(name)
    tree = pt.auto(data, max_leaves=budget)
    assert tree.n_leaves <= (budget or len(data))
    assert tree.root.weight == len(data)
    assert evaluation.score(tree).cost == pytest.approx(evaluation.score(tree, data).cost)
    assert edit.diff(tree, edit.refresh(tree, data)) == ()
    pt.save(tree, tmp_path / "model.json")
    loaded = pt.load(tmp_path / "model.json")
    assert (loaded, loaded.history) == (tree, tree.history)
    assert dict(tree.history[-1].settings)["max_leaves"] == budget


def test_the_seed_decides_and_threads_do_not():
    data = generated(corner, 300)
    assert pt.auto(data, seed=3, threads=1) == pt.auto(data, seed=3, threads=2)


def test_options_hold_for_the_result():
    tree = pt.auto(generated(xor, 1000), max_depth=3, min_samples_leaf=50)
    assert tree.depth <= 3
    assert min(rule.support for rule in pt.to_rules(tree)) >= 50


def test_costs_shift_the_answers():
    data = generated(corner, 500, noise=0.3)
    assert set(pt.predict(pt.auto(data, costs={(True, False): 50}), data)) == {True}


def test_progress_runs_to_its_end():
    steps = []
    pt.auto(generated(corner, 100), progress=lambda *step: steps.append(step))
    assert steps == [(done, len(steps)) for done in range(1, len(steps) + 1)]
    assert steps


def test_a_textbook_table_gets_the_textbooks_tree():
    assert pt.auto(examples.loan()).root == pt.id3(examples.loan()).root


@pytest.mark.parametrize(
    "columns",
    [
        {"y": ["a", "b"] * 30},
        {"x": [1] * 60, "y": ["a", "b"] * 30},
        {"x": [None] * 60, "y": ["a", "b"] * 30},
        {"x": list(range(60)), "y": ["a"] * 60},
        {"x": list(range(60)), "y": [1.5] * 60, "task": "regression"},
        {"x": [1], "y": ["a"]},
        {"x": [1], "y": [2.5], "task": "regression"},
    ],
)
def test_nothing_to_learn(columns):
    assert pt.auto(table(**columns)).n_leaves == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [({"max_leaves": 0}, "max_leaves"), ({"seed": -1}, "seed"), ({"depth": 2}, "max_depth")],
)
def test_bad_options(options, message):
    with pytest.raises(pt.PurtreeError, match=message):
        pt.auto(generated(corner, 100), **options)


def test_a_table_of_frequencies_is_as_good_as_its_rows():
    cells = {"a": list("ppqq"), "b": list("rsrs"), "y": [0, 1, 1, 0]}
    data = table(**cells, n=[50, 40, 60, 70], weights="n")
    tree = pt.auto(data)
    assert (list(pt.predict(tree, data)), tree.root.weight) == (cells["y"], 220)


def test_a_budget_leaves_room_for_a_rare_class_that_weighs_most():
    y = ["a"] * 50 + ["b"] * 40 + ["c"] * 10
    tree = pt.auto(table(x=y, y=y), max_leaves=2, class_weight={"c": 100})
    assert list(pt.predict(tree, {"x": ["a", "c"]})) == ["a", "c"]


@pytest.mark.parametrize(("prefer", "used"), [([], "metres"), (["feet"], "feet")])
def test_of_columns_that_rank_alike_one_is_used(prefer, used):
    x, z, luck = np.random.default_rng(0).random((3, 300))
    data = table(metres=x, feet=x / 0.3048, z=z, y=x + z + luck / 4 > 1.1)
    rules = pt.to_rules(pt.auto(data, prefer=prefer))
    assert {condition.feature for rule in rules for condition in rule.conditions} == {used, "z"}


def test_a_little_noise_seldom_gives_rules():
    tables = (generated(lambda x: x[0] > 1, 100, seed, noise=0.5) for seed in range(9))
    assert np.median([pt.auto(data).n_leaves for data in tables]) <= 2


def test_numpy_settings_can_be_saved(tmp_path):
    pt.save(pt.auto(examples.loan(), np.int64(2), np.int64(1)), tmp_path / "model.json")
    assert pt.load(tmp_path / "model.json").n_leaves == 2


def test_a_regressions_tree_does_not_depend_on_its_unit():
    rng = np.random.default_rng(0)
    x = rng.random(300)
    y = np.floor(4 * x) + rng.normal(0, 0.3, 300)
    sizes = [
        pt.auto(pt.dataset({"x": x, "y": y * unit}, "y", task="regression")).n_leaves
        for unit in (1 / 1024, 1, 1024)
    ]
    assert sizes == [4, 4, 4]


def test_a_few_rows_of_noise_are_seldom_split_for_an_event():
    def noise(seed):
        rng = np.random.default_rng(seed)
        rows = {f"x{i}": rng.normal(size=39) for i in range(5)}
        return pt.dataset(rows | {"y": rng.random(39) < 0.4}, "y", event=True)

    assert sum(pt.auto(noise(seed)).depth > 0 for seed in range(20)) <= 2


def test_a_large_table_has_its_small_nodes_split_only_where_that_pays():
    rng = np.random.default_rng(0)
    x = rng.random(12_000)

    def fitted(y):
        tree = pt.auto(pt.dataset({"x": x, "y": y}, "y"))
        return tree, dict(tree.history[0].settings).get("min_samples_split", 2)

    tree, least = fitted(x + rng.normal(0, 0.05, len(x)) > 0.5)
    assert (tree.n_leaves, least) == (2, 24)
    # A tenth of the rows lie in stripes of 8, which no node of 24 could tell apart.
    ranks = x.argsort().argsort()
    tree, least = fitted((ranks < 1200) & (ranks // 8 % 2 == 0))
    assert least < 16
    assert pt.evaluation.score(tree).accuracy > 0.995


def test_a_regression_is_the_tree_that_its_history_tells_of():
    """Growing stops early, but only where pruning would have removed the splits."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(3, 3000))
    y = np.exp(x[0]) + x[1] + rng.normal(0, 0.2, 3000)
    data = pt.dataset({"a": x[0], "b": x[1], "c": x[2], "y": y}, "y", task="regression")
    tree = pt.auto(data)
    grown, pruned = (dict(step.settings) for step in tree.history[:2])
    again = pt.prune.cost_complexity(pruned["alpha"])(pt.cart(data, **grown))
    assert tree.n_leaves > 10
    assert [r.conditions for r in pt.to_rules(tree)] == [r.conditions for r in pt.to_rules(again)]
