"""The laws, over trees with every kind of setting, through the public names only."""

import copy
import re
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from functools import partial
from itertools import permutations

import attrs
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from support import leaves, quiet, shape
from support.databases import Database, by_python
from support.strategies import RANKS, cases, rows_for

import purtree as pt
from purtree import edit, evaluation, examples, export, prune

pytestmark = pytest.mark.filterwarnings("ignore::purtree.PurtreeWarning")

quick = settings(max_examples=settings().max_examples * 2 // 3)
RATED = cases("classification", event=True)


def pruners(tree, data):
    general = [prune.collapse()]
    if not tree.actions:  # A limit on size refuses to merge actions.
        general += [prune.max_depth(1), prune.max_leaves(3)]
    general += [prune.cost_complexity(0.02), prune.reduced_error(data.take(range(3)))]
    by_counts = [prune.pessimistic(), prune.minimum_error(), prune.error_based()]
    return general + by_counts * bool(tree.classes)


def model_hash(model):
    return re.search(r"purtree model (\w+)", export.to_sql(model, output="rule"))[1]


def answers(model, rows):
    return pt.predict(model, rows, unknown="route").tolist()


def alike(expected):
    return [approx(value) if isinstance(value, float) else value for value in expected]


def figures(result):
    """The public numbers of a result, in order."""
    if isinstance(result, int | float | np.number):
        return [float(result)]
    if isinstance(result, str | pt.Rule | pt.RuleList | pt.Tree | pt.Schema):
        return []
    if isinstance(result, Mapping):
        return figures(list(result.values()))
    if isinstance(result, Sequence | np.ndarray):
        return [number for part in result for number in figures(part)]
    fields = attrs.fields(type(result)) if attrs.has(type(result)) else ()
    return figures([getattr(result, f.name) for f in fields if not f.name.startswith("_")])


def same_figures(first, second):
    return figures(first) == approx(figures(second), nan_ok=True)


def test_the_strategy_draws_every_kind_of_setting():
    seen = set()

    @settings(max_examples=100)
    @given(cases())
    def note(case):
        tree = case.tree()
        if not tree.root.children:
            return
        ends = [tree.at(path) for path in leaves(tree)]
        held = {name: getattr(tree, name) for name in ("class_weight", "costs", "shrinkage")}
        held |= {name: getattr(tree.constraints, name) for name in constraints}
        held |= {"actions": tree.actions, "event": tree.event is not None}
        held |= {"label": any(leaf.label is not None for leaf in ends) and not tree.actions}
        held |= {"name": any(leaf.name for leaf in ends)}
        seen.update(name for name, value in held.items() if value)
        seen.update(case.reading.keys() - {"event"}, [case.reading.get("weighting")])
        seen.add(tree.schema.task)

    constraints = ["monotone", "min_share", "min_events", "round_to"]
    note()
    assert seen >= {
        *("classification", "regression", "class_weight", "costs", "event", "shrinkage"),
        *("label", "name", "actions", "groups", "counts", "sample", "missing_values", "recode"),
        *constraints,
    }


# Law 1: nothing is mutated.


@quick
@given(cases())
def test_pruners_and_edits_leave_their_input_and_share_what_they_keep(case):
    data, tree, columns = case.data(), case.tree(), copy.deepcopy(case.columns)
    before, text = copy.deepcopy(tree), export.to_json(tree)
    changed = []
    for pruner in pruners(tree, data):
        try:
            changed.append(pruner(tree))
        except pt.PurtreeError as refusal:
            assert tree.actions and "different actions" in str(refusal)
    with suppress(pt.PurtreeError):
        changed.append(edit.prune_at(tree, leaves(tree)[-1][:-1]))
    for new in changed:
        assert (new is tree) == (new == tree)
        for path in new.paths():
            assert (new.at(path) is tree.at(path)) == (new.at(path) == tree.at(path))
    assert (tree, export.to_json(tree), case.columns) == (before, text, columns)


@quick
@given(cases())
def test_nothing_that_a_record_gives_out_can_be_changed(case):
    def check(value):
        assert not isinstance(value, list | set | bytearray) and type(value) is not dict
        if isinstance(value, np.ndarray):
            assert not value.flags.writeable
        elif attrs.has(type(value)):
            for name in (f.name for f in attrs.fields(type(value)) if f.name[0] != "_"):
                with pytest.raises(AttributeError):
                    setattr(value, name, None)
                check(getattr(value, name))
        elif isinstance(value, Mapping):
            check(tuple(value.values()))
        elif isinstance(value, Sequence) and not isinstance(value, str):
            for part in value:
                check(part)

    check((case.data(), case.tree(), pt.to_rules(case.tree())))


# Law 2: the same data give the same tree.


@quick
@given(cases(), st.data())
def test_row_order_and_threads_change_no_tree(case, more):
    order = more.draw(st.permutations(range(len(case.columns["y"]))))
    threaded = attrs.evolve(case, learn=partial(case.learn, threads=2))
    tree, shuffled = case.tree(), case.tree(case.data(order))
    assert threaded.tree() == tree and model_hash(threaded.tree()) == model_hash(tree)
    assert shape(shuffled) == alike(shape(tree))
    assert not tree.classes or model_hash(shuffled) == model_hash(tree)


def test_row_order_changes_no_hash_of_a_regression():
    orders = permutations([0.1, 0.2, 3.0, 40.0])
    tables = (quiet({"x": [1] * 4, "y": list(y)}, task="regression") for y in orders)
    assert len({model_hash(pt.cart(data)) for data in tables}) == 1


# Law 3: the rules are the model.


@quick
@given(cases(), st.data())
def test_the_tree_its_rules_python_and_sqlite_agree(case, more):
    tree = case.tree()
    rules, rows = pt.to_rules(tree), more.draw(rows_for(tree))
    expected = answers(tree, rows)
    assert answers(rules, rows) == expected
    assert by_python(tree, rows) == expected
    with closing(Database("sqlite")) as database:
        assert database(tree, rows) == alike(expected)


@quick
@given(cases())
def test_the_cells_of_training_get_the_answers_of_its_rows(case):
    tree = case.tree()
    rows = [
        dict(zip(case.columns, r, strict=True)) for r in zip(*case.columns.values(), strict=True)
    ]
    expected = answers(tree, case.data())
    assert answers(tree, case.source()) == answers(pt.to_rules(tree), case.source()) == expected
    assert by_python(tree, rows) == expected


# Law 5: weights.


def weighted(case, weights, weighting):
    reading = case.reading | {"weights": "w", "weighting": weighting}
    return attrs.evolve(case, columns=case.columns | {"w": weights}, reading=reading)


@quick
@given(cases(), st.data())
def test_a_count_is_that_many_copies(case, more):
    counts = [more.draw(st.integers(1, 3)) for _ in case.columns["y"]]
    counted = weighted(case, [*counts, 0], "counts")
    spare = {name: [*cells, cells[0]] for name, cells in case.columns.items() if name != "w"}
    tree = attrs.evolve(counted, columns=counted.columns | spare).tree()
    copies = [row for row, count in enumerate(counts) for _ in range(count)]
    copied = case.tree(weighted(case, [1] * len(counts), "counts").data(copies))
    assert shape(tree) == alike(shape(copied))
    assert [n.weight for n in pt.walk(tree.root)] == approx(
        [n.weight for n in pt.walk(copied.root)]
    )


def test_the_scale_of_sampling_weights_changes_no_size_limit():
    columns, weights = {"x": [1, 2, 3, 4], "y": [*"abab"]}, np.array([0.5, 0.5, 2, 3.25])
    both = (quiet(columns | {"w": weights * k}, weights="w", weighting="sample") for k in (1, 64))
    small, large = map(pt.cart, both)
    assert shape(small) == shape(large)


def at_two_scales(case):
    """The case without size limits, under sampling weights and 64 times those."""
    unlimited = partial(case.learn, min_samples_leaf=0, min_samples_split=0, min_events=0)
    case = attrs.evolve(case, learn=unlimited)
    weights = [(0.5, 2, 3.25)[row % 3] for row in range(len(case.columns["y"]))]
    return [weighted(case, [w * k for w in weights], "sample") for k in (1, 64)]


@quick
@given(cases().map(at_two_scales))
def test_the_scale_of_sampling_weights_changes_no_split_or_interval(both):
    first, second = (case.tree() for case in both)
    assert shape(first) == alike(shape(second))
    if first.event is not None:
        assert same_figures(intervals(first), intervals(second))


@quick
@given(cases("classification").map(at_two_scales))
def test_the_scale_of_sampling_weights_changes_no_pruning(both):
    first, second = (case.tree() for case in both)
    small, large = (pruners(first, case.data()) for case in both)
    for one, other in zip(small, large, strict=True):
        assert shape(one(first)) == shape(other(second)), one


def intervals(model):
    return [(s.rate, s.predicted, s.low, s.high) for s in evaluation.segments(model)]


# Law 6: pruning and saving.


@quick
@given(cases())
def test_a_pruner_never_enlarges_a_tree(case):
    tree = case.tree()
    for pruner in pruners(tree, case.data()):
        pruned = pruner(tree)
        assert pruned.n_leaves <= tree.n_leaves and pruned.depth <= tree.depth


def reloaded(model, folders):
    pt.save(model, path := folders.getbasetemp() / "law.json")
    return pt.load(path)


@quick
@given(cases())
def test_saving_and_loading_gives_an_equal_model(tmp_path_factory, case):
    tree = case.tree()
    assert reloaded(tree, tmp_path_factory).history == tree.history
    for model in (tree, pt.to_rules(tree)):
        loaded = reloaded(model, tmp_path_factory)
        assert loaded == model and hash(loaded) == hash(model)
        assert_same_outputs(loaded, model, case.source())


# Law 7: counts are facts.


def class_totals(case):
    weights = case.columns.get("w", [1] * len(case.columns["y"]))
    pairs = list(zip(case.columns["y"], weights, strict=True))
    return {c: sum(w for y, w in pairs if y == c) for c in case.data().schema.classes}


@quick
@given(cases("classification"))
def test_shrinking_costs_and_overrides_change_no_counts(case):
    case = attrs.evolve(case, learn=partial(case.learn, class_weight=None))
    tree = case.tree()
    assert [n.counts for n in pt.walk(tree.root)] == [n.counts for n in pt.walk(case.grown().root)]
    assert list(tree.root.counts) == approx(list(class_totals(case).values()))


@quick
@given(cases("classification"))
def test_class_weights_change_no_counts(case):
    assert list(case.tree().root.counts) == approx(list(class_totals(case).values()))


def test_the_balanced_weather_counts_its_rows():
    assert tuple(pt.id3(examples.weather(), class_weight="balanced").root.counts) == (5, 9)


@quick
@given(RATED)
def test_segments_report_the_observed_rows_and_events(case):
    tree, totals = case.tree(), class_totals(case)
    for lines in (evaluation.segments(tree), evaluation.segments(tree, case.data())):
        assert sum(line.rows for line in lines) == approx(sum(totals.values()))
        assert sum(line.events for line in lines) == approx(totals[tree.event])
        assert all(line.rate == approx(line.events / line.rows) for line in lines if line.rows)


# Law 8: a declared direction holds.


@quick
@given(cases(directed=True), st.data())
def test_a_direction_holds_after_edits_pruners_and_shrinking(case, more):
    tree = case.tree()
    sign = 1 if dict(tree.constraints.monotone)["rank"] == "up" else -1
    ranks = sorted([-9.0, *RANKS, *map(float, range(7))])
    rows = [row | {"rank": rank} for row in more.draw(rows_for(tree)) for rank in ranks]
    pruned = [pruner(tree) for pruner in pruners(tree, case.data())]
    for model in (tree, *pruned, prune.shrink(3)(tree), prune.shrink(3)(pruned[2])):
        if tree.classes:
            rates = pt.predict_proba(model, rows, unknown="route")[
                :, tree.classes.index(tree.event)
            ]
        else:
            rates = pt.predict(model, rows, unknown="route")
        assert (sign * np.diff(rates.reshape(-1, len(ranks))) >= -1e-12).all()


# Law 9: text is the model.


@quick
@given(cases(), st.sampled_from(["en", "zh", "zh-TW"]), st.data())
def test_the_exact_text_gives_the_same_answers(case, lang, more):
    tree = case.tree()
    parsed = pt.parse_rules(export.to_text(tree, lang=lang), case.data())
    for rows in (more.draw(rows_for(tree)), case.source()):
        assert answers(parsed, rows) == answers(tree, rows)


# Law 11: equal is equal.


def assert_same_outputs(first, second, rows):
    assert answers(first, rows) == answers(second, rows)
    assert model_hash(first) == model_hash(second)
    for write in (export.to_text, export.to_json, export.to_python):
        assert write(first) == write(second)
    if first.schema.event is not None:
        assert same_figures(intervals(first), intervals(second))


def assert_unequal_or_alike(first, second, rows):
    if first == second:
        assert_same_outputs(first, second, rows)


def with_auto_step(tree):
    return attrs.evolve(tree, history=(*tree.history, pt.Step("auto")))


def rebuilt(tree):
    def rebuild(node, below):
        node = attrs.evolve(node, children=below) if below else node
        # Plain counts, where the record takes them, must say all that equality sees.
        return attrs.evolve(node, stats=tuple(node.stats))

    return attrs.evolve(tree, root=pt.fold(rebuild, tree.root))


@quick
@given(RATED)
def test_the_history_changes_no_output(case):
    tree = case.tree()
    assert_same_outputs(tree, with_auto_step(tree), case.source())


@quick
@given(RATED)
def test_equal_trees_of_either_weighting_are_alike(case):
    case = attrs.evolve(case, learn=partial(case.learn, min_events=0))  # A sample has too few.
    weights = [1 + 9 * (row % 3) for row in range(len(case.columns["y"]))]
    trees = (weighted(case, weights, kind).tree() for kind in ("counts", "sample"))
    assert_unequal_or_alike(*trees, case.source())


JUDGES = {
    "segments": evaluation.segments,
    "totals": evaluation.totals,
    "cutoffs": evaluation.cutoffs,
    "drift": evaluation.drift,
}


@pytest.mark.parametrize("name", JUDGES)
@settings(quick, max_examples=quick.max_examples // 2)
@given(case=RATED)
def test_a_tree_and_its_rules_are_judged_alike(name, case):
    tree, data = case.tree(), case.data()
    assert same_figures(JUDGES[name](tree, data), JUDGES[name](pt.to_rules(tree), data))


@pytest.mark.parametrize("judge", [evaluation.score, evaluation.score_rules])
@settings(quick, max_examples=quick.max_examples // 2)
@given(case=cases())
def test_a_tree_and_its_rules_get_one_score(judge, case):
    tree, data = case.tree(), case.data()
    assert same_figures(judge(tree, data), judge(pt.to_rules(tree), data))
    assert same_figures(evaluation.score(tree), evaluation.score(pt.to_rules(tree)))


def test_a_tree_and_its_rules_are_scored_with_one_size():
    data = examples.watermelon()
    tree = pt.id3(data)
    rules = pt.to_rules(tree)
    assert evaluation.score(tree, data).n_leaves == evaluation.score(rules, data).n_leaves


def loans():
    columns = {"x": [1] * 20 + [2] * 20, "y": ["good"] * 19 + ["bad"] * 13 + ["good"] * 8}
    return quiet(columns, event="bad")


def test_shrunk_trees_of_counts_and_of_a_sample():
    columns = {"x": [1, 2, 2, 2], "y": [*"abbb"], "w": [100] * 4}
    both = (quiet(columns, weights="w", weighting=kind) for kind in ("counts", "sample"))
    trees = (prune.shrink(20)(pt.cart(data)) for data in both)
    assert_unequal_or_alike(*trees, columns)


def test_trees_with_and_without_a_mark_for_missing(saved):
    path = saved("x,y\n1,a\n2,a\n3,a\n8,b\n9,b\n")
    trees = (pt.cart(quiet(path, **reading)) for reading in ({}, {"missing_values": ["999"]}))
    assert_unequal_or_alike(*trees, saved("x\n999\n", "later.csv"))


def test_a_step_added_to_the_history():
    tree = pt.cart(loans())
    assert_same_outputs(tree, with_auto_step(tree), loans())


def test_a_fold_that_rebuilds_the_counts():
    columns = {"x": [1, 1, 1, 2, 2, None], "y": [*"aabbba"], "w": [50.5, 20, 10, 70, 30, 40]}
    tree = pt.cart(quiet(columns, weights="w", weighting="sample", event="b"))
    twin = rebuilt(tree)
    if twin == tree:
        assert twin.root.n_missing == tree.root.n_missing
        assert_same_outputs(tree, twin, columns)


def test_reduced_error_on_a_dict_and_on_a_dataset():
    tree = pt.cart(quiet({"x": [1, 1, 2], "y": [*"aab"], "w": [1.5, 2, 3]}, weights="w"))
    valid = {"x": [1, 2, 2, 2], "y": [*"abaa"], "w": [1.5, 9, 1, 1]}
    plain, read = (prune.reduced_error(v)(tree) for v in (valid, quiet(valid, weights="w")))
    assert plain.n_leaves == read.n_leaves


def policy():
    return edit.cut_off(pt.cart(loans()), share=0.5)


def test_a_policy_and_its_rules_get_one_score():
    scores = (evaluation.score(model, loans()) for model in (policy(), pt.to_rules(policy())))
    assert same_figures(*scores)


def test_the_path_of_a_policy_keeps_its_actions():
    for stage in prune.cost_complexity_path(policy()):
        assert answers(stage.tree, loans()) == answers(policy(), loans())
        assert stage.n_leaves == stage.tree.n_leaves
    for stage in prune.cost_complexity_path(edit.assign(policy(), [], "decline")):
        assert set(answers(stage.tree, loans())) == {"decline"}


def test_rule_1_is_one_rule():
    data = examples.weather()
    texts = (str(pt.explain(data)), export.to_text(pt.to_rules(pt.id3(data))))
    worked, listed = (re.search(r"^1 .*(IF .*)", text, re.MULTILINE)[1] for text in texts)
    assert worked == listed
