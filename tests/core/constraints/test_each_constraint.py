"""What each constraint allows and demands, on trees that are built by hand."""

import math

import numpy as np
import pytest
from attrs import evolve
from support import table

import purtree as pt
from purtree import Cuts, Feature, Leaf, Schema, Split, Tree
from purtree.core.constraints.base import Band, Splits
from purtree.core.constraints.kinds import warn_of_unmet
from purtree.core.constraints.monotone import Monotone, divided_band
from purtree.core.constraints.round_to import RoundTo, rounded_up, roundest
from purtree.core.constraints.sizes import MinEvents, MinShare
from purtree.core.rules.model import for_event
from purtree.core.tree.constraints import Constraints
from purtree.errors import ModelError, OptionError

SCHEMA = Schema([Feature("x"), Feature("z")], Feature("y", "categorical", (0, 1)))
UP = Monotone((("x", "up"),))


def node(*parts, on="x"):
    children = [Leaf(part) if isinstance(part, tuple) else part for part in parts]
    counts = np.sum([child.counts for child in children], axis=0)
    return Split(Cuts(on, range(1, len(parts)), 0), counts, children)


def tree_of(*parts, **constraints):
    return Tree(node(*parts), SCHEMA, constraints=Constraints(**constraints))


def allows(constraint, *branches, band=Band(), ranked=True, class_weight=None, column="x"):
    ranks = np.full((1, len(branches) - 1), ranked)
    splits = Splits(column, np.array([branches], float), ranks, band, SCHEMA, class_weight, 20)
    return constraint.allows(splits).item()


def test_a_least_amount_is_of_observed_rows_in_each_branch_that_has_any():
    assert allows(MinShare(0.25), (4, 1), (0, 0), (5, 10))
    assert not allows(MinShare(0.26), (4, 1), (5, 10))
    assert allows(MinEvents(2), (1, 6), (0, 9), class_weight=(0, 3))
    assert not allows(MinEvents(2), (1, 5), (0, 9), class_weight=(0, 3))


def test_a_direction_allows_rates_that_follow_it_within_the_band():
    rising, down = [(3, 1), (1, 3)], Monotone((("x", "down"),))
    assert allows(UP, *rising) and allows(UP, (1, 1), (2, 2)) and not allows(down, *rising)
    assert allows(down, *rising, ranked=False) and allows(down, *rising, column="z")
    assert allows(UP, (3, 1), (0, 0), (1, 3)) and not allows(UP, (0, 0), *rising)
    bands = Band(0.25, 0.75), Band(0.26, 1), Band(0, 0.74)
    assert [allows(UP, *rising, band=band) for band in bands] == [True, False, False]


def test_a_band_is_divided_halfway_between_rates_or_means():
    counts, test = np.array([[3.0, 1], [0, 0], [1, 3]]), Cuts("x", [1, 2])
    assert divided_band(Band(0, 1), test, counts, SCHEMA, "up") == [
        (0, 0.375),
        (0.375, 0.625),
        (0.625, 1),
    ]
    means, numeric = np.array([[1.0, 8], [0, 0], [3, 4]]), evolve(SCHEMA, target=Feature("y"))
    assert divided_band(Band(), test, means, numeric, "down") == [
        (6.5, math.inf),
        (4.5, 6.5),
        (-math.inf, 4.5),
    ]


MIXED = (pt.Step("split_at", (("path", (0,)), ("other_rows", True))),)


@pytest.mark.parametrize(
    ("tree", "key", "met"),
    [
        (tree_of((1, 0), (6, 3)), "min_share", True),
        (tree_of((1, 0), (6, 4)), "min_share", False),
        (tree_of((1, 0), (0, 0), (6, 3)), "min_share filled", True),
        (tree_of((1, 0), (0, 0), node((0, 0), (6, 3), on="z")), "min_share", False),
        (tree_of(node((1, 0), (0, 0)), (6, 3)), "min_share", True),  # No row could get there.
        (evolve(tree_of((1, 0), (6, 3)), history=MIXED), "min_share", None),
        (evolve(tree_of((1, 0), (6, 4)), history=MIXED), "min_share", False),
    ],
)
def test_a_least_share_is_met_only_where_that_can_be_told(tree, key, met):
    assert list(MinShare(0.1).demands(tree)) == [(key, met, "", 10)]
    assert MinShare(0.1).survives_raising(tree) == (met is not False)


def test_there_must_be_room_for_two_leaves():
    stump = Tree(Leaf((6, 4)), SCHEMA)
    MinShare(0.5).require_room(stump)
    MinEvents(2).require_room(stump)
    assert MinEvents(6).for_fold(0.5) == MinEvents(3)
    for constraint in MinShare(0.51), MinEvents(2.1):
        with pytest.raises(OptionError, match="nothing to split"):
            constraint.require_room(stump)
    with pytest.raises(OptionError, match="class weight is 0"):
        UP.require_room(evolve(stump, class_weight=(0, 1)))


def test_only_what_a_change_has_broken_earns_a_warning():
    asked = {"min_events": 2, "round_to": [("x", 2.0), ("z", 1.0)]}
    before, after = tree_of((1, 2), (1, 2), **asked), tree_of((1, 1), (1, 3), **asked)
    assert list(RoundTo(before.constraints.round_to).demands(before)) == [
        ("round_to", False, "x", 2)
    ]
    with pytest.warns(pt.PurtreeWarning) as told:
        warn_of_unmet(before, after, "it")
    assert [str(w.message) for w in told] == ["After it, the tree no longer meets its min_events."]
    three = tree_of((1, 2), (1, 2), (1, 2))
    assert [d.met for unit in (0.1, 2) for d in RoundTo((("x", unit),)).demands(three)] == [
        True,
        False,
    ]


@pytest.mark.parametrize(
    ("tree", "demands"),
    [
        (tree_of((3, 1), (2, 1)), [("rate", True)]),
        (tree_of((3, 1), (6, 2)), [("rate", True)]),
        (tree_of((3, 1), (1, 3)), [("rate", True), ("label", True)]),
        (tree_of((1, 3), (3, 1)), [("rate", False)]),
        (tree_of(Leaf((3, 1), 1), (2, 1)), [("rate", True), ("label", False)]),
        (tree_of((3, 1), Leaf((1, 3), 0)), [("rate", True), ("label", True)]),
        (evolve(tree_of((3, 1), (1, 3)), actions=["go"]), [("rate", True)]),
    ],
)
def test_what_a_direction_says_of_rates_and_labels(tree, demands):
    assert [(d.key, d.met) for d in UP.demands(tree)] == [
        (f"monotone {k} up", m) for k, m in demands
    ]


@pytest.mark.parametrize(
    ("low", "high", "survives"),
    [
        (node((4, 0), (2, 2), on="z"), node((2, 2), (0, 4), on="z"), True),
        (node((4, 0), (1, 3), on="z"), node((2, 2), (0, 4), on="z"), False),
        (node((4, 0), (2, 2), on="z"), node((3, 1), (0, 4), on="z"), False),
        (Leaf((3, 1), 1), (2, 1), False),
    ],
)
def test_raising_must_leave_every_lower_node_below_every_higher(low, high, survives):
    assert UP.survives_raising(tree_of(low, high, monotone=UP.value)) == survives


def test_a_falling_rate_is_refused():
    with pytest.raises(ModelError, match=r"rate could go from 0\.75 at 0 to 0\.25 at 1"):
        UP.require_kept(tree_of((1, 3), (3, 1)), "It")


def test_directions_turn_with_the_event_or_are_dropped():
    tree = tree_of((3, 1), (1, 3), monotone=UP.value)
    turned = [for_event(tree, event).constraints.monotone for event in (0, 1, None)]
    assert turned == [(("x", "down"),), UP.value, UP.value]
    assert for_event(tree_of((3, 1), (1, 3)), 0).constraints == Constraints()
    schema = evolve(SCHEMA, target=Feature("y", "categorical", (0, 1, 2)), event=1)
    with pytest.warns(pt.PurtreeWarning, match="no longer hold"):
        assert (
            for_event(evolve(tree, root=Leaf((1, 1, 1)), schema=schema), 2).constraints
            == Constraints()
        )


@pytest.mark.parametrize("grow", [pt.cart, pt.c45, pt.id3, pt.auto])
@pytest.mark.parametrize("code", [-9999, 10**9])
def test_a_far_code_does_not_make_thresholds_coarse(grow, code):
    used = [n / 100 for n in range(1, 101)] + [code] * 10
    data = table(x=used, y=["bad" if x > 0.4 else "good" for x in used])
    tree = grow(data, round_to="auto")
    assert (tree.root.test.cuts, tree.n_leaves) == ((0.4,), 2)


def test_each_split_is_as_round_as_its_gain_allows():
    rng = np.random.default_rng(0)
    x = np.concatenate((rng.uniform(0, 1, 2000), rng.uniform(0, 100_000, 4000)))
    data = table(x=x, y=np.digitize(x, [0.3004, 60_040]))
    tree = pt.cart(data, round_to="auto", max_depth=2, min_samples_leaf=100)
    splits = (tree.at(path) for path in tree.paths() if tree.at(path).children)
    assert {0.3, 60_000} <= {split.test.cuts[0] for split in splits}


def test_a_round_threshold_holds_in_four_bytes_and_in_eight():
    ratios = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6]
    tree = pt.cart(table(x=np.float32(ratios), y=[*"aaabbb"]), round_to="auto")
    for column in (ratios, np.float32(ratios)):
        assert list(pt.predict(tree, {"x": column})) == [*"aaabbb"]


def test_values_are_rounded_up_to_a_multiple_as_it_is_written():
    data = table(x=[0.3, 0.31, 0.39, -0.25, None], y=[*"ababa"])
    assert rounded_up(data, {"x": 0.1}).column("x") == [0.3, 0.4, 0.4, -0.2, None]
    with pytest.raises(OptionError, match="too fine"):
        rounded_up(data, {"x": 1e-15})


@pytest.mark.parametrize(
    ("low", "high", "unit", "cut"),
    [
        (10, 20, 1, 10),
        (11, 20, 1, 15),
        (16, 20, 1, 18),
        (16, 21, 1, 20),
        (110, 480, 10, 300),
        (-730, -20, 10, -500),
        (-30, 900, 10, 0),
        (0.3, 0.4, 0.1, 0.3),
    ],
)
def test_a_threshold_is_the_roundest_multiple_nearest_the_middle(low, high, unit, cut):
    assert roundest(low, high, unit) == cut
