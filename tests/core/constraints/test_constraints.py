"""Business constraints hold in every tree that is grown, pruned, shrunk or edited under them."""

import random
import warnings
from contextlib import suppress
from itertools import product

import duckdb
import numpy as np
import pyarrow as pa
import pytest
from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st
from support import quiet, reference, shape, table
from support.strategies import fitted

import purtree as pt
from purtree import edit, evaluation, prune
from purtree.core.constraints.kinds import constraints_of
from purtree.core.tree.constraints import Constraints
from purtree.sklearn import TreeClassifier

VALUES = {"x": [0.0, 1, 2, 3], "o": ["S", "M", "L", "XL"], "c": ["p", "q", "r"]}
GRID = [
    dict(zip(VALUES, row, strict=True)) for row in product(*([*v, None] for v in VALUES.values()))
]


@st.composite
def constrained(draw):
    """A tree under two directions, and its rows."""
    rng = np.random.default_rng(draw(st.integers(0, 10_000)))
    rows = [{**GRID[i], "y": int(rng.integers(3))} for i in rng.integers(len(GRID), size=60)]
    numeric = draw(st.integers(0, 3)) == 0
    data = quiet(
        rows, ordinal={"o": VALUES["o"]}, **({"task": "regression"} if numeric else {"event": 1})
    )
    options = {
        "monotone": {name: draw(st.sampled_from(["up", "down"])) for name in "xo"},
        "splits": draw(st.sampled_from(["binary", "multiway"])),
        "cuts": draw(st.sampled_from([None, {"x": 3}])),
        "class_weight": None if numeric else draw(st.sampled_from([None, {0: 3}])),
    }
    with warnings.catch_warnings(action="ignore"):
        return draw(st.sampled_from([pt.cart, pt.id3, pt.c45][: 3 - numeric]))(
            data, **options
        ), data


def follows_directions(tree):
    answers = pt.predict_proba(tree, GRID)[:, 1] if tree.classes else pt.predict(tree, GRID)
    cube, ways = answers.reshape(5, 5, 4), dict(tree.constraints.monotone)
    steps = {"x": np.diff(cube[:4], axis=0), "o": np.diff(cube[:, :4], axis=1)}
    return all((steps[n] * (1 if ways[n] == "up" else -1) >= -1e-12).all() for n in steps)


@given(constrained(), st.integers(0, 10_000))
def test_directions_hold_after_every_pruner(grown, seed):
    (tree, data), chance = grown, random.Random(seed)
    pruners = [prune.chain(), prune.collapse(), prune.max_leaves(4), prune.cost_complexity(0.02)]
    pruners += [
        prune.reduced_error(data.take(range(20))),
        prune.bottom_up(lambda _: chance.gauss(0, 1)),
    ]
    if tree.classes:
        pruners += [prune.pessimistic(), prune.minimum_error(), prune.error_based(raise_with=data)]
    for pruner in pruners:
        assert follows_directions(pruner(tree))
        assert follows_directions(prune.shrink(5)(pruner(tree)))
        assert follows_directions(pruner(prune.shrink(5)(tree)))


@given(constrained(), st.integers(0, 10_000))
def test_an_edit_keeps_the_directions_or_is_refused(grown, seed):
    (tree, data), chance = grown, random.Random(seed)
    path = chance.choice(list(tree.paths()))
    for change in (
        lambda: edit.split_at(tree, path, pt.Cuts("x", [chance.choice([0.5, 1.5, 2.5])]), data),
        lambda: edit.split_at(tree, path, "c", data),
        lambda: edit.refresh(tree, data.take(range(40))),
        lambda: edit.relabel(tree, path, 2),
        lambda: edit.relabel(tree, path, 1),
    ):
        with suppress(pt.PurtreeError):
            edited = change()
            assert follows_directions(edited)
            assert follows_directions(prune.bottom_up(lambda _: chance.gauss(0, 1))(edited))


@given(constrained(), st.integers(0, 10_000))
def test_each_status_of_a_direction_is_true_of_every_row(grown, seed):
    """The label is forced on the leaf, as a released version allowed."""
    (tree, _), chance = grown, random.Random(seed)
    path = chance.choice([path for path in tree.paths() if not tree.at(path).children])
    free = edit.relabel(evolve(tree, constraints=Constraints()), path, chance.randrange(3))
    forced = evolve(free, constraints=tree.constraints, shrinkage=chance.choice([0, 5]))
    for demand in constraints_of(forced)[0].demands(forced):
        answers = pt.predict(forced, GRID)
        if tree.classes:
            is_label = "label" in demand.key
            answers = answers == 1 if is_label else pt.predict_proba(forced, GRID)[:, 1]
        cube = answers.astype(float).reshape(5, 5, 4)
        steps = np.diff(cube[:4], axis=0) if demand.column == "x" else np.diff(cube[:, :4], axis=1)
        assert demand.met == (steps * (1 if demand.key.endswith("up") else -1) >= -1e-9).all()


def test_a_label_against_a_direction_is_refused():
    data = quiet([{"x": x, "y": n < x} for x in (1, 2, 3) for n in range(10)])
    tree = pt.cart(data, monotone={"x": "up"})
    low, middle, high = (path for path in tree.paths() if not tree.at(path).children)
    for path in (low, middle):
        with pytest.raises(pt.PurtreeError, match=r"'up' of 'x'.*answer could go from True"):
            edit.relabel(tree, path, True)
    strict = edit.relabel(edit.relabel(tree, high, True), middle, True)
    assert pt.predict(strict, [{"x": x} for x in (1, 2, 3)]).tolist() == [False, True, True]
    with pytest.raises(pt.PurtreeError, match="would break"):
        edit.relabel(strict, high, False)


def test_leaves_in_order_are_not_enough():
    events = {(0, 0): 1, (0, 1): 6, (1, 0): 2, (1, 1): 9}
    rows = [{"x": x, "z": z, "y": n < k} for (x, z), k in events.items() for n in range(10)]
    data = quiet(rows)
    tree = pt.cart(data, monotone={"x": "up", "z": "up"})
    assert (tree.root.feature, tree.n_leaves) == ("z", 4)
    on_x = edit.split_at(tree, [], "x", data, max_depth=0)
    with pytest.raises(pt.PurtreeError, match=r"'up' of 'x'.*0\.35 at 0 to 0\.2 at 1\.0"):
        edit.split_at(on_x, [1], pt.Cuts("z", [0.5]), data)


@given(fitted(kinds=("numeric", "ordinal", "date")))
def test_a_constraint_that_does_not_bind_changes_no_first_split(grown):
    for grow in [pt.cart, pt.id3, pt.c45][: 2 + bool(grown[1].classes)]:
        with warnings.catch_warnings(action="ignore"):
            free, bound = (grow(grown[1], max_depth=1, min_share=s) for s in (0, 1e-9))
        assert shape(bound) == shape(free)


@pytest.mark.parametrize("grow", [pt.cart, pt.id3, pt.c45, pt.auto])
def test_least_shares_events_and_round_numbers(grow):
    data = reference("credit-g")[0]
    data = evolve(data, schema=evolve(data.schema, event="bad"))
    units = {"credit_amount": 500, "duration": 6, "age": 5}
    tree = grow(data, min_share=0.03, min_events=8, round_to=units, class_weight="balanced")
    filled = [s for s in evaluation.segments(tree, data) if s.rows]
    assert len(filled) > 3
    assert min(s.rows for s in filled) >= 30 and min(s.events for s in filled) >= 8
    tests = [node.test for node in pt.walk(tree.root) if node.children and node.feature in units]
    assert {test.cuts[0] % units[test.feature] for test in tests} == {0}
    assert edit.refresh(tree, data) is tree


def test_the_best_allowed_split_is_found_where_the_best_is_not_allowed():
    data = table(x=list(range(10)), y=[1, 1, 0, 0, 0, 0, 0, 1, 0, 1])
    cut = lambda **more: pt.cart(data, max_depth=1, **more).root.test.cuts[0]  # noqa: E731
    assert [cut(), cut(monotone={"x": "up"}), cut(min_share=0.3)] == [1.5, 8.5, 2.5]


def test_round_numbers():
    incomes = table(x=[12_345, 39_825, 40_000.5, 91_000], y=[0, 0, 1, 1])
    assert pt.cart(incomes, round_to="auto").root.test.cuts == (40_000,)
    rates = table(x=[0.1, 0.3, 0.31, 0.7], y=[0, 0, 1, 1])
    assert pt.c45(rates, round_to={"x": 0.1}).root.test.cuts == (0.3,)
    assert pt.cart(table(x=[431, 1720], y=[0, 1]), round_to={"x": 1}).root.test.cuts == (1000,)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"monotone": {"c": "up"}}, "no order"),
        ({"monotone": {"xx": "up"}}, "Did you mean 'x'"),
        ({"monotone": {"x": 1}}, "'up', 'down'"),
        ({"min_share": 5}, "from 0 to 1"),
        ({"min_share": 0.6}, "nothing to split"),
        ({"min_events": 2}, "only 2 events"),
        ({"round_to": {"c": 5}}, "no numbers"),
    ],
)
@pytest.mark.parametrize("grow", [pt.cart, pt.auto])
def test_messages(grow, options, message):
    with pytest.raises(pt.PurtreeError, match=message):
        grow(table(x=[1, 2, 3, 4], c=list("abab"), y=[0, 0, 1, 1]), **options)


def test_a_direction_against_the_data_or_without_an_event():
    with pytest.warns(pt.PurtreeWarning, match="no split was found within monotone"):
        pt.cart(table(x=[1, 2], y=[0, 1]), monotone={"x": "down"})
    with pytest.raises(pt.PurtreeError, match="event="):
        pt.cart(table(x=[1, 2], y=["bad", "good"]), monotone={"x": "down"})


def test_estimators_and_engines():
    rng = np.random.default_rng(0)
    X = rng.integers(0, 30, (400, 2)).astype(float)
    y = (X[:, 0] + rng.normal(0, 12, 400) > 15).astype(int)
    fitted_ = TreeClassifier(monotonic_cst=[1, 0], min_events=3).fit(X, y)
    rates = fitted_.predict_proba(np.array(list(product(range(30), range(30)))))[:, 1]
    assert (np.diff(rates.reshape(30, 30), axis=0) >= 0).all()
    remote = pt.dataset(
        duckdb.from_arrow(pa.table({"x0": X[:, 0], "x1": X[:, 1], "y": y})), "y", event=1
    )
    assert pt.cart(remote, monotone={"x0": "up"}, min_events=3) == fitted_.tree_
    with pytest.raises(pt.PurtreeError, match="round_to needs"):
        pt.cart(remote, round_to="auto")
