"""Rows that chose a tree give it no interval and no limit, however they come back."""

import numpy as np
import pytest
from attrs import evolve

import purtree as pt
from purtree import edit, evaluation, prune


def noise(size, seed, blanks=0.0, **more):
    random = np.random.default_rng(seed)
    columns = {name: random.normal(size=size).round(3) for name in "abc"}
    for values in columns.values():
        values[random.random(size) < blanks] = np.nan
    return {**columns, "y": (random.random(size) < 0.3).astype(int), **more}


def rows(*arguments, **more):
    return pt.dataset(noise(*arguments, **more), "y")


def has_intervals(model, data):
    return any(segment.low is not None for segment in evaluation.segments(model, data))


@pytest.mark.parametrize(
    "learn",
    [pt.c45, lambda data: edit.route_missing(pt.cart(data, max_depth=4), "riskiest")],
)
def test_training_rows_are_known_though_their_missing_values_go_another_way(learn):
    table = noise(1200, 2, 0.15)
    table["y"] |= np.nan_to_num(table["a"]) * np.nan_to_num(table["b"] + 1) > 0.5
    train, other = evaluation.train_test_split(pt.dataset(table, "y"), 0.5)
    tree = learn(train)
    for model in (tree, pt.to_rules(tree)):
        assert not has_intervals(model, train)
        assert has_intervals(model, other)
    with pytest.raises(pt.PurtreeError, match="did not choose the tree"):
        edit.cut_off(tree, train, max_rate=0.27)


def test_all_but_one_of_the_training_rows_give_no_interval():
    train = rows(600, 0)
    assert not has_intervals(pt.cart(train, max_depth=5), train.take(range(599)))


@pytest.mark.parametrize("scale", [1e-10, 10])
def test_the_scale_of_weights_does_not_change_which_rows_are_known(scale):
    weights = np.random.default_rng(1).uniform(0.5, 2, 300)
    tree = pt.cart(pt.dataset(noise(300, 0, w=weights), "y", weights="w"), max_depth=3)
    assert not has_intervals(tree, noise(300, 0, w=weights * scale))
    assert has_intervals(tree, noise(300, 3, w=weights * scale))


def test_rows_that_pruned_a_tree_cannot_set_its_cut_off():
    valid = noise(600, 100)
    tree = prune.reduced_error(valid)(pt.cart(rows(600, 0)))
    with pytest.raises(pt.PurtreeError, match="steer or prune"):
        edit.cut_off(tree, valid, payoffs={0: 1, 1: -2.6})
    assert edit.cut_off(tree, noise(600, 7), payoffs={0: 1, 1: -2.6}).actions


def test_a_count_of_three_is_held_out_as_three_copied_rows_are():
    counted = pt.dataset(noise(150, 0, n=[3] * 150), "y", weights="n", weighting="counts")
    copied = rows(150, 0).take(np.arange(150).repeat(3))
    found, expected = (evaluation.cross_validate(pt.cart, each) for each in (counted, copied))
    assert found.accuracy == pytest.approx(expected.accuracy)
    assert found.accuracy < 0.7


def test_the_scale_of_weights_does_not_change_a_generalized_list():
    def generalized(weight):
        table = noise(200, 0, w=[weight] * 200)
        data = pt.dataset(table, "y", weights="w", weighting="sample")
        return [rule.conditions for rule in pt.generalize(pt.to_rules(pt.cart(data)), data)]

    assert generalized(1500) == generalized(1)


def test_true_is_not_one():
    numbers, flags = (
        pt.cart(pt.dataset({"x": [1, 2], "y": y}, "y")) for y in ([0, 1], [False, True])
    )
    assert numbers != flags


TREE = pt.from_counts({"k": {"a": (76, 4), "b": (14, 6)}}, classes=["good", "bad"], target="y")


def test_a_policy_and_its_rules_take_the_riskier_action_for_positive():
    goal = {"share": 0.8, "highest_first": False, "event": "bad"}
    policy = edit.cut_off(TREE, None, ("clear", "scan"), **goal)
    for model in (policy, pt.to_rules(policy)):
        assert evaluation.diagnose(model).sensitivity.value == 0.6


def test_a_cut_off_refuses_an_action_that_nearly_matches_a_class():
    with pytest.raises(pt.PurtreeError, match="nearly matches"):
        edit.cut_off(TREE, None, ("Good", "Bad"), share=0.8, highest_first=False, event="bad")


def test_a_chain_refuses_a_function_that_drops_a_policys_actions():
    policy = edit.cut_off(TREE, share=0.8, event="bad")
    with pytest.raises(pt.PurtreeError, match="without an action"):
        prune.chain(lambda tree: evolve(tree, root=pt.Leaf(tree.root.stats)))(policy)


def test_rules_are_not_scored_on_a_batch_with_a_renamed_category():
    tree = pt.id3(pt.dataset({"k": ["a", "b"] * 50, "y": [0, 1] * 50}, "y"))
    with pytest.raises(pt.PurtreeError, match="'z'"):
        evaluation.score_rules(tree, {"k": ["a", "z"] * 50, "y": [0, 1] * 50})


def test_drift_says_where_chance_explains_a_high_index():
    tree = pt.cart(rows(600, 0), max_depth=5)
    few, many = (str(evaluation.drift(tree, noise(size, 5))) for size in (40, 4000))
    assert "Chance can explain" in few
    assert "Chance can explain" not in many


def test_most_of_a_regressions_training_rows_get_no_intervals():
    def table(seed):
        x, y = np.random.default_rng(seed).normal(size=(2, 500))
        return pt.dataset({"x": x, "y": y}, "y", task="regression")

    def is_flattered(tree, data):
        return all(line.low is None for line in evaluation.segments(tree, data))

    trees = [pt.cart(table(seed), max_depth=3, min_samples_leaf=20) for seed in range(20)]
    assert all(is_flattered(t, table(n).take(np.arange(5, 500))) for n, t in enumerate(trees))
    assert not any(is_flattered(t, table(n + 20)) for n, t in enumerate(trees))
    shifted = evolve(table(0), y=table(0).y + 0.2).take(np.arange(5, 500))
    assert not is_flattered(trees[0], shifted)


@pytest.mark.parametrize("weight", [0.25, 0.5, 40.5])
def test_rerouted_training_rows_are_known_at_any_scale_of_their_weights(weight):
    def table(weight):
        x = np.where(np.arange(60) % 3, np.arange(60), np.nan)
        return {"x": x, "y": (x > 30) ^ (np.arange(60) % 7 == 0), "w": [weight] * 60}

    tree = pt.cart(pt.dataset(table(0.5), "y", weights="w", event=True), max_depth=1)
    rerouted = edit.route_missing(tree, "riskiest")
    assert rerouted != tree
    assert evaluation.diagnose(rerouted, table(weight)).sensitivity.low is None


def test_rows_without_weights_are_not_rescaled_to_look_like_training():
    tree = pt.from_counts({"k": {"a": (30, 10), "b": (10, 30)}}, classes=[0, 1], target="y")
    half = {"k": ["a"] * 20 + ["b"] * 20, "y": [0] * 15 + [1] * 5 + [0] * 5 + [1] * 15}
    assert evaluation.diagnose(tree, half, event=1).sensitivity.low is not None


def test_a_long_text_of_rules_gets_no_intervals_on_the_rows_that_count_it():
    data = rows(600, 0)
    for size, expected in ((32, True), (33, False)):
        text = "".join(f"IF x <= {n / size - 0.5} THEN r{n}\n" for n in range(1, size))
        typed = pt.parse_rules(
            f"{text}OTHERWISE other".replace(" x ", f" {data.features[0]} "), data
        )
        assert has_intervals(typed, data) is expected
