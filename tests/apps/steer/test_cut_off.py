"""Choosing a cut-off: by a share, a limit or payoffs."""

import contextlib

import duckdb
import numpy as np
import pyarrow as pa
import pytest
from attrs import evolve
from pytest import approx
from scipy.stats import beta
from support import quiet

import purtree as pt
from purtree import edit, evaluation
from purtree.apps.judge.exact import Proportion


def rows_of(cells):
    """A table with so many rows of each x and y."""
    rows = [(x, y) for x, own in cells.items() for y, n in own.items() for _ in range(n)]
    return dict(zip("xy", map(list, zip(*rows, strict=True)), strict=True))


def loans(*bad, each=100):
    return rows_of({x: {"bad": n, "good": each - n} for x, n in enumerate(bad, 1)})


ROWS = loans(1, 4, 20, 60)
DATA = quiet(ROWS, event="bad")
TREE = pt.cart(DATA, monotone={"x": "up"})
OTHER = loans(2, 8, 40, 120, each=200)
LENDING = {"good": 1, "bad": -3}


def taken(policy, xs=(1, 2, 3, 4)):
    return [x for x in xs if pt.predict(policy, {"x": x}) == policy.actions[0]]


@pytest.mark.parametrize(
    ("options", "xs"),
    [
        ({"share": 0.74}, [1, 2]),
        ({"share": 0.75}, [1, 2, 3]),
        ({"share": 0.5, "highest_first": True}, [3, 4]),
        ({"max_rate": 0.025, "confidence": None}, [1, 2]),
        ({"max_rate": 0.0382}, [1]),  # For 10 of 400, SciPy's bound is 0.03826.
        ({"max_rate": 0.0383}, [1, 2]),
        ({"max_rate": 0.0383, "confidence": 0.95}, [1]),
        ({"max_rate": 0.5, "share": 0.6}, [1, 2]),
        ({"max_rate": 1}, [1, 2, 3, 4]),
        ({"payoffs": LENDING}, [1, 2, 3]),
        ({"payoffs": LENDING, "share": 0.5}, [1, 2]),
        ({"payoffs": LENDING, "max_rate": 0.05}, [1, 2]),
        ({"payoffs": LENDING, "max_rate": 0.5}, [1, 2, 3]),
        ({"payoffs": LENDING, "max_rate": 0.5, "confidence": None}, [1, 2, 3]),
        ({"payoffs": {"good": 1, "bad": -99}}, [1]),  # It breaks even.
        ({"payoffs": {"good": 1, "bad": -200}}, []),
        ({"payoffs": {"good": 1, "bad": -200}, "max_rate": 0.5}, []),
        ({"payoffs": {"good": -40, "bad": 212}}, [3, 4]),
        ({"payoffs": {"good": -40, "bad": 212}, "share": 0.3}, [4]),
        ({"payoffs": {"good": -40, "bad": 212}, "highest_first": True}, [3, 4]),
        ({"payoffs": {"good": -40, "bad": 212}, "max_rate": 0.3}, [3]),
    ],
)
def test_a_cut_off_is_chosen_as_asked(options, xs, tmp_path):
    policy = edit.cut_off(TREE, OTHER, **options)
    assert taken(policy) == xs and policy.actions == ("approve", "decline")
    assert pt.predict_proba(policy, {"x": [1, 2, 3, 4]})[:, 0] == approx([0.01, 0.04, 0.2, 0.6])
    pt.save(policy, tmp_path / "policy.json")
    assert pt.load(tmp_path / "policy.json").history == policy.history
    assert policy.constraints == TREE.constraints


@pytest.mark.parametrize(
    ("rows", "options", "words"),
    [
        (OTHER, {"max_rate": 0.005, "confidence": None}, "lowest limit that one meets is 1.00%"),
        (OTHER, {"max_rate": 0.02}, "has 1.00% in 200 rows, so its true rate may be 2.64%. Raise"),
        (OTHER, {"share": 0.1}, "first takes 25.0%"),
        (OTHER, {"share": 0.5, "confidence": 0.8}, "is for max_rate"),
        (OTHER, {"max_rate": 0.1, "confidence": 1}, "between 0.5 and 1"),
        (OTHER, {"max_rate": 0.1, "highest_first": True}, "leave out highest_first=True"),
        (OTHER, {}, "needs share="),
        (OTHER, {"share": 0.5, "actions": ("go", "Go")}, "two actions"),
        (OTHER, {"share": 0.5, "actions": ("mail", "skip")}, "highest_first=True or"),
    ],
)
def test_what_cannot_be_met_is_said(rows, options, words):
    with pytest.raises(pt.PurtreeError, match=words):
        edit.cut_off(TREE, rows, **options)


@pytest.mark.parametrize(
    "goal", [{"max_rate": 0.1}, {"max_rate": 0.1, "confidence": None}, {"payoffs": LENDING}]
)
@pytest.mark.parametrize("rows", [None, ROWS, DATA.take(np.arange(399))])
def test_a_limit_or_a_profit_needs_rows_that_did_not_choose_the_tree(rows, goal):
    with pytest.raises(pt.PurtreeError, match="did not choose the tree"):
        edit.cut_off(TREE, rows, **goal)


def test_training_rows_that_c45_shared_among_branches_are_refused():
    rows = quiet({**ROWS, "x": [None if n % 7 == 0 else x for n, x in enumerate(ROWS["x"])]})
    with pytest.raises(pt.PurtreeError, match="did not choose the tree"):
        edit.cut_off(pt.c45(rows), rows, max_rate=0.2, event="bad")


def test_a_part_of_the_training_rows_and_a_table_that_holds_them_are_refused():
    everything = pt.examples.home_loans()
    train, held_out = everything.take(range(3000)), everything.take(range(3000, 6000))
    tree, small = pt.cart(train, min_samples_leaf=10), pt.cart(train, max_depth=1)
    for rows in (everything, everything.take(range(1500))):
        with pytest.raises(pt.PurtreeError, match="include training rows"):
            edit.cut_off(tree, rows, max_rate=0.1)
    with pytest.raises(pt.PurtreeError, match="than chance explains"):
        edit.cut_off(small, everything.take(range(2500, 6000)), max_rate=0.1, data=train)
    assert edit.cut_off(tree, held_out, max_rate=0.1, data=train).actions


@pytest.mark.parametrize("learn", [pt.cart, pt.id3, pt.auto])
def test_rows_that_stopped_the_growing_are_not_held_out(learn):
    valid = loans(3, 7, 41, 90, each=150)
    tree = learn(DATA, validation=valid)
    with pytest.raises(pt.PurtreeError, match="used to grow, steer or prune"):
        edit.cut_off(tree, valid, max_rate=0.1)
    assert edit.cut_off(tree, OTHER, max_rate=0.1).actions


def test_a_rule_that_clears_nobody_is_diagnosed_as_its_rules_are():
    rule = edit.cut_off(TREE, loans(30, 31, 32, 33), ("scan", "clear"), min_sensitivity=0.9)
    for model in (rule, pt.to_rules(rule)):
        assert evaluation.diagnose(model, OTHER).positive == ("scan",)
    unclear = edit.cut_off(TREE, loans(30, 31, 32, 33), ("red", "green"), min_sensitivity=0.9)
    with pytest.raises(pt.PurtreeError, match="count as a positive test"):
        evaluation.diagnose(unclear, OTHER)


@pytest.mark.parametrize(
    ("actions", "goal", "highest_first"),
    [
        (("decline", "approve"), {"max_rate": 0.1}, False),
        (("Discharge", "scan"), {"min_sensitivity": 0.9}, True),
        (("拒绝", "批准"), {"max_rate": 0.1}, False),
    ],
)
def test_actions_the_wrong_way_round_are_refused_until_confirmed(actions, goal, highest_first):
    with pytest.raises(pt.PurtreeError, match=f"Swap the actions.*highest_first={highest_first}"):
        edit.cut_off(TREE, OTHER, actions, **goal)
    swapped = edit.cut_off(TREE, OTHER, actions[::-1], **goal)
    confirmed = edit.cut_off(TREE, OTHER, actions, **goal, highest_first=highest_first)
    assert taken(swapped) == taken(confirmed)


def test_a_share_must_be_told_its_direction_where_the_event_may_be_the_good_outcome():
    with pytest.raises(pt.PurtreeError, match="highest rates of y = good or the lowest"):
        edit.cut_off(TREE, share=0.5, event="good")
    assert taken(edit.cut_off(TREE, share=0.5, event="good", highest_first=True)) == [1, 2]


def test_rows_are_known_by_all_their_columns_and_only_in_memory():
    seen = edit.mark_seen(TREE, OTHER)
    reordered = loans(4, 6, 40, 120, each=200)  # The same values of x, and as many events.
    reordered["x"][0] = 2
    assert edit.cut_off(seen, reordered, max_rate=0.1).actions
    assert edit.cut_off(seen, duckdb.from_arrow(pa.table(reordered)), max_rate=0.1).actions


def test_each_of_several_seen_tables_is_known():
    third = loans(1, 2, 3, 4, each=150)
    seen = edit.mark_seen(edit.mark_seen(TREE, OTHER), third)
    for rows in (OTHER, third):
        with pytest.raises(pt.PurtreeError, match="used to grow, steer or prune"):
            edit.cut_off(seen, rows, max_rate=0.1)


def test_a_segment_without_rows_is_not_taken_between_two_that_are():
    gap = {name: own[:200] + own[400:] for name, own in OTHER.items()}
    for confidence in (0.9, None):
        assert taken(edit.cut_off(TREE, gap, max_rate=0.2, confidence=confidence)) == [1, 3]


def test_a_count_gives_the_confidence_of_that_many_rows():
    train, held_out = evaluation.train_test_split(pt.examples.home_loans(), 0.02)
    tree = pt.cart(train, min_samples_leaf=200)
    copied = held_out.take(np.arange(len(held_out)).repeat(10))
    counted = evolve(held_out, weights=held_out.weights * 10)
    assert edit.cut_off(tree, copied, max_rate=0.08) == edit.cut_off(tree, counted, max_rate=0.08)


def test_a_limit_of_one_in_a_hundred_needs_230_rows_without_an_event():
    with pytest.raises(pt.PurtreeError, match="needs 230 rows"):
        edit.cut_off(TREE, loans(0, each=229), max_rate=0.01)
    assert taken(edit.cut_off(TREE, loans(0, each=230), max_rate=0.01)) == [1]


@pytest.mark.parametrize("weight", [0.001, 1, 1500])
def test_sampling_weights_count_as_their_effective_rows(weight):
    """Weights of 1 and 3 in turn are worth four fifths of their rows."""

    def sample(n):
        rows = loans(0, each=n) | {"w": [weight, 3 * weight] * (n // 2)}
        return quiet(rows, weights="w", weighting="sample", task="classification")

    assert taken(edit.cut_off(TREE, sample(288), max_rate=0.01)) == [1]
    with pytest.raises(pt.PurtreeError, match="in 229 rows"):
        edit.cut_off(TREE, sample(286), max_rate=0.01)


@pytest.mark.parametrize(("hits", "rows"), [(0, 7), (3, 3), (2.5, 40.2), (900, 10**6), (51, 99)])
def test_the_bounds_are_those_of_scipy(hits, rows):
    found = Proportion(hits / rows, rows)
    assert found.low(0.9) == approx(beta.ppf(0.1, hits, rows - hits + 1) if hits else 0)
    assert found.high(0.9) == approx(beta.ppf(0.9, hits + 1, rows - hits) if hits < rows else 1)


@pytest.mark.parametrize(
    "goal", [{"max_rate": 0.5}, {"max_rate": 0.5, "confidence": None}, {"payoffs": LENDING}]
)
def test_a_segment_without_held_out_rows_is_not_taken(goal):
    rows = rows_of({1: {"good": 50}, 3: {"good": 45, "bad": 5}})
    assert taken(edit.cut_off(TREE, rows, **goal)) == [1, 3]


@pytest.mark.filterwarnings("ignore:.*classes that the model lacks")
def test_a_class_that_the_model_lacks_is_refused():
    rows = rows_of({1: {"good": 200}, 4: {"good": 80, "bad": 2, "written off": 118}})
    for judge in (
        lambda: edit.cut_off(TREE, rows, max_rate=0.1),
        lambda: evaluation.cutoffs(TREE, rows),
        lambda: evaluation.totals(edit.cut_off(TREE, share=0.5), rows),
    ):
        with pytest.raises(pt.errors.DataError, match="lacks: 'written off'"):
            judge()


def test_a_share_needs_no_outcomes():
    batch = {"x": [1, 3, 3, 3]}
    mailed = edit.cut_off(TREE, batch, ("mail", "skip"), share=0.75, highest_first=True)
    assert taken(mailed) == [3, 4]
    assert taken(edit.cut_off(TREE, batch | {"y": ["bad", None, None, None]}, share=0.5)) == [1]


def test_with_three_classes_each_segment_that_pays_is_taken():
    """The second band has the fewest losses, and yet it alone does not pay."""
    counts = {1: (90, 5, 5), 2: (20, 78, 2), 3: (80, 10, 10)}
    payoffs = {"paid": 1, "late": -1, "lost": -5}
    rows = rows_of({x: dict(zip(payoffs, own, strict=True)) for x, own in counts.items()})
    for event in ("lost", None):
        tree = pt.cart(quiet(rows, event=event))
        policy = edit.cut_off(tree, {k: own * 2 for k, own in rows.items()}, payoffs=payoffs)
        assert taken(policy, counts) == [1, 3]
        assert evaluation.totals(policy, rows, payoffs=payoffs)[0].profit == 80
    best = pt.decide.best_actions(tree, {"approve": payoffs, "decline": dict.fromkeys(payoffs, 0)})
    assert taken(best, counts) == [1, 3]


def test_a_segment_pays_by_its_amounts():
    rows = OTHER | {"loan": [30 if y == "bad" else 10 for y in OTHER["y"]]}
    assert taken(edit.cut_off(TREE, rows, payoffs=LENDING, amount="loan")) == [1, 2]


def test_a_limit_is_seldom_broken():
    """The true rate is 10% for the first three segments together, just above the limit."""
    rng, x = np.random.default_rng(0), np.repeat([1, 2, 3, 4], 300)
    chances = np.array([0.02, 0.08, 0.2, 0.6])[x - 1]
    draws = ({"x": x, "y": np.where(rng.random(1200) < chances, "bad", "good")} for _ in range(150))
    widths = [len(taken(edit.cut_off(TREE, rows, max_rate=0.099))) for rows in draws]
    assert np.mean(np.array(widths) > 2) <= 0.1 and min(widths) == 2


def test_many_cut_offs_just_past_the_limit_give_luck_no_more_chances():
    rng, x = np.random.default_rng(0), np.repeat(np.arange(30), 100)

    def draw():
        return {"x": x, "y": np.where(rng.random(len(x)) < 0.201, "bad", "good")}

    tree, broken = pt.cart(quiet(draw(), event="bad")), 0
    for _ in range(200):
        with contextlib.suppress(pt.errors.DataError):
            broken += bool(edit.cut_off(tree, draw(), max_rate=0.2))
    assert 5 <= broken <= 28  # At most 20 are expected, give or take 4.


def test_a_small_first_segment_does_not_end_the_search():
    """0 of 8 has the bound 0.25, 4 of 208 has 0.038, and 44 of 408 has 0.13."""
    rows = rows_of({1: {"good": 4}, 2: {"bad": 2, "good": 98}, 3: {"bad": 20, "good": 80}})
    tree = pt.cart(quiet(rows, event="bad"))
    held_out = {name: own * 2 for name, own in rows.items()}
    assert taken(edit.cut_off(tree, held_out, max_rate=0.05), (1, 2, 3)) == [1, 2]


SCAN = ("scan", "discharge")


@pytest.mark.parametrize(
    ("options", "scanned"),
    [
        ({"min_sensitivity": 0.98}, [1, 2, 3, 4]),
        ({"min_sensitivity": 0.9113}, [2, 3, 4]),  # For 160 of 170, SciPy's bound is 0.91088.
        ({"min_sensitivity": 0.9105}, [3, 4]),
        ({"min_sensitivity": 0.94, "confidence": None}, [3, 4]),
        ({"min_sensitivity": 1, "confidence": None}, [1, 2, 3, 4]),
        ({"min_sensitivity": 0.6, "highest_first": True}, [4]),
    ],
)
def test_a_sensitivity_clears_as_many_as_it_can(options, scanned):
    rule = edit.cut_off(TREE, OTHER, SCAN, **options)
    assert taken(rule) == scanned and rule.actions == SCAN
    assert evaluation.diagnose(rule, OTHER).positive == ("scan",)


def test_a_rule_that_clears_no_one_says_how_near_it_came(caplog):
    with caplog.at_level("INFO", "purtree"):
        rule = edit.cut_off(TREE, OTHER, SCAN, min_sensitivity=0.98)
    assert f"may be {beta.ppf(0.1, 168, 3):.1%}." in caplog.text and str(rule).count("scan") == 4


def test_a_third_action_leaves_open_what_is_positive():
    rule = edit.assign(edit.cut_off(TREE, OTHER, SCAN, min_sensitivity=0.9), [1], "operate")
    with pytest.raises(pt.PurtreeError, match="positive="):
        evaluation.diagnose(rule, OTHER)


def test_the_default_actions_approve_the_cleared():
    rule = edit.cut_off(TREE, OTHER, min_sensitivity=0.9)
    assert taken(rule) == [1, 2] and evaluation.diagnose(rule, OTHER).tp == 160


def test_a_segment_without_held_out_rows_is_not_cleared():
    rows = rows_of({2: {"good": 50}, 4: {"good": 5, "bad": 45}})
    assert taken(edit.cut_off(TREE, rows, SCAN, min_sensitivity=0.95)) == [1, 3, 4]


@pytest.mark.parametrize(
    ("rows", "options", "words"),
    [
        (loans(0, 0, 0, 44), {"min_sensitivity": 0.95}, "at least 45 events.* worth 44"),
        (loans(0, 0), {"min_sensitivity": 0.9}, "at least 22 events.* worth 0"),
        (loans(0, 0), {"min_sensitivity": 0.9, "confidence": None}, "have none"),
        (OTHER, {"min_sensitivity": 1}, "any number of events"),
        (ROWS, {"min_sensitivity": 0.9}, "did not choose the tree"),
        (OTHER, {"min_sensitivity": 0.9, "share": 0.5}, "alone decides"),
        (OTHER, {"min_sensitivity": 0.9, "payoffs": LENDING}, "alone decides"),
        (OTHER, {"min_sensitivity": 0.9, "highest_first": False}, "follows from the limit"),
    ],
)
def test_a_sensitivity_that_cannot_be_shown_is_refused(rows, options, words):
    with pytest.raises(pt.PurtreeError, match=words):
        edit.cut_off(TREE, rows, SCAN, **options)


def test_events_count_by_their_own_weights():
    """A study keeps every event, and one in twenty of the others."""
    rows = loans(0, 0, 0, 45)
    weights = [1 if y == "bad" else 20 for y in rows["y"]]
    study = quiet(rows | {"w": weights}, weights="w", weighting="sample")
    assert taken(edit.cut_off(TREE, study, SCAN, min_sensitivity=0.95)) == [4]


def test_a_sensitivity_is_seldom_missed():
    """To clear two segments gives a true sensitivity of 89.9%, just short of the limit."""
    rng, x = np.random.default_rng(0), np.repeat([1, 2, 3, 4], 200)
    chances = np.array([0.011, 0.09, 0.299, 0.6])[x - 1]
    draws = ({"x": x, "y": np.where(rng.random(800) < chances, "bad", "good")} for _ in range(150))
    scanned = [len(taken(edit.cut_off(TREE, rows, SCAN, min_sensitivity=0.9))) for rows in draws]
    assert 0 < np.mean(np.array(scanned) < 3) <= 0.1 and max(scanned) == 3


def test_payoffs_refuse_actions_that_would_approve_the_worst():
    backward = ("decline", "approve")
    with pytest.raises(pt.PurtreeError, match="highest rates would get 'approve'"):
        edit.cut_off(TREE, OTHER, backward, payoffs=LENDING)
    confirmed = edit.cut_off(TREE, OTHER, backward, payoffs=LENDING, highest_first=False)
    assert taken(confirmed) == [1, 2, 3]
    assert taken(edit.cut_off(TREE, OTHER, backward, payoffs={"good": -1, "bad": 3})) == [4]
    of_good = edit.cut_off(TREE, OTHER, backward, payoffs={"good": -1, "bad": 3}, event="good")
    assert taken(of_good) == [4]


def test_a_limit_on_the_good_outcome_must_be_confirmed():
    tree, rows = pt.cart(quiet(loans(20, 60, 80), event="good")), loans(44, 118, 165, each=200)
    for goal in ({"max_rate": 0.3}, {"share": 0.4}):
        with pytest.raises(pt.PurtreeError, match="highest_first=False"):
            edit.cut_off(tree, rows, **goal)
        assert taken(edit.cut_off(tree, rows, **goal, highest_first=False), (1, 2, 3)) == [3]
    assert taken(edit.cut_off(tree, rows, ("review", "skip"), max_rate=0.3), (1, 2, 3)) == [3]


def test_rows_that_were_picked_for_having_no_event_set_no_limit():
    with pytest.raises(pt.PurtreeError, match=r"None of these rows has y = bad.* expects 21\.2%"):
        edit.cut_off(TREE, loans(0, 0, 0, 0), max_rate=0.05)
    assert taken(edit.cut_off(TREE, loans(0, 0, each=1000), max_rate=0.05)) == [1, 2]
    assert taken(edit.cut_off(TREE, loans(0, 0, 0, 0, each=35), max_rate=0.1)) == [1, 2, 3, 4]


def test_undersampled_rows_need_their_weights():
    def undersampled(*bad):
        rows = rows_of({x: {"bad": n, "good": (200 - n) // 4} for x, n in enumerate(bad, 1)})
        return rows, {"w": [1 if y == "bad" else 4 for y in rows["y"]]}

    rows, weights = undersampled(4, 8, 40, 120)
    tree = pt.cart(quiet(rows | weights, weights="w", weighting="sample", event="bad"))
    rows, weights = undersampled(8, 16, 32, 100)
    with pytest.raises(pt.PurtreeError, match="weights in 'w', which these rows lack"):
        edit.cut_off(tree, rows, payoffs=LENDING)
    assert taken(edit.cut_off(tree, rows | weights, payoffs=LENDING)) == [1, 2, 3]
    assert taken(edit.cut_off(tree, rows | {"w": [1] * len(rows["y"])}, payoffs=LENDING)) == [1]
    assert taken(edit.cut_off(tree, loans(3, 9, 45, 130, each=200), payoffs=LENDING)) == [1, 2, 3]


def test_a_tree_of_mixed_counts_sets_no_limit():
    with pytest.warns(pt.PurtreeWarning, match="not the training rows"):
        mixed = edit.split_at(TREE, [0], "x", OTHER)
    with pytest.raises(pt.PurtreeError, match="counted other rows"):
        edit.cut_off(mixed, OTHER, max_rate=0.05)
    assert taken(edit.cut_off(edit.refresh(mixed, DATA), OTHER, max_rate=0.05)) == [1, 2]


def test_a_tree_of_one_leaf_is_told_that_more_rows_cannot_help():
    with pytest.raises(pt.PurtreeError, match="needs a tree with more leaves"):
        edit.cut_off(pt.cart(DATA, max_depth=0), OTHER, max_rate=0.05)
