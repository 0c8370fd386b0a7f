import itertools
import pickle

import pytest
import toolz
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from support import leaves, table
from support.strategies import fitted

import purtree as pt
from purtree import edit, evaluation, examples, metrics, prune
from purtree.testing.strategies import count_shapes


def ledger(pruner, tree):
    return [
        (v.test.feature, v.as_leaf, v.as_subtree, v.margin, v.action) for v in pruner.verdicts(tree)
    ]


def test_pessimistic_on_the_watermelon_tree():
    tree = pt.id3(examples.watermelon(), max_depth=3)
    assert ledger(prune.pessimistic(), tree) == [
        ("纹理", 8.5, 4.5, approx(1.819, abs=5e-4), "kept"),
        ("根蒂", 2.5, 3, approx(1.414, abs=5e-4), "pruned"),
        ("触感", 1.5, 1, approx(0.894, abs=5e-4), "pruned"),
    ]
    assert prune.pessimistic()(tree).n_leaves == 3


def test_trees_given_by_their_counts():
    assert ledger(prune.pessimistic(), pt.from_counts([(6, 3), [(3, 2), (0, 2)]])) == [
        ("x1", 7.5, 6.5, approx(1.9645, abs=5e-5), "pruned")
    ]
    tree = pt.from_counts([(9, 2), (1, 8)])
    assert ledger(prune.minimum_error(), tree) == [
        ("x1", 0.5, approx(11 / 20 * 3 / 13 + 9 / 20 * 2 / 11), 0, "kept")
    ]
    [verdict] = prune.minimum_error(4, priors={0: 0.75, 1: 0.25}).verdicts(tree)
    assert (verdict.as_leaf, verdict.as_subtree) == approx(
        (11 / 24, 11 / 20 * 3 / 15 + 9 / 20 * 4 / 13)
    )


def test_validation_rows_on_the_watermelon_tree():
    train, valid = examples.watermelon_train(), examples.watermelon_valid()
    tree = pt.id3(train, prefer=["脐部"])
    results = [
        tree,
        pt.id3(train, prefer=["脐部"], validation=valid),
        prune.reduced_error(valid)(tree),
        prune.reduced_error(valid, prune_ties=False)(tree),
    ]
    assert [(t.n_leaves, evaluation.score(t, valid).errors) for t in results] == [
        (8, 4),
        (3, 2),
        (3, 2),
        (5, 2),
    ]


def test_the_users_predicate_stops_growth():
    seen = []

    def stop(proposal):
        seen.append((proposal.depth, proposal.test.feature, proposal.branches))
        return proposal.weight < 10

    assert pt.id3(examples.loan(), stop=stop).n_leaves == 2
    assert seen == [(0, "有自己的房子", ((3, 6), (6, 0))), (1, "有工作", ((0, 6), (3, 0)))]


def test_collapse():
    tree = pt.cart(table(x=[0, 0, 0, 1, 1, 1], y=list("aaaaab")))
    assert (tree.n_leaves, prune.collapse()(tree).n_leaves) == (2, 1)


def test_costs_mean_the_same_everywhere():
    costs = {("b", "a"): 10, ("a", "b"): 1}
    data = table(x=[0] * 5 + [1] * 5, y=list("aaaab" * 2))
    tree = pt.cart(data, costs=costs)
    assert set(pt.predict(tree, data)) == {"b"}
    [verdict] = prune.reduced_error(data).verdicts(tree)
    assert (verdict.as_leaf, verdict.as_subtree) == (8, 8)
    assert prune.cost_complexity_path(tree)[0].cost == approx(0.8)
    assert evaluation.score(tree, data).cost == 8
    one_leaf = toolz.partial(pt.cart, costs=costs, max_depth=0)
    assert evaluation.cross_validate(one_leaf, data, folds=2).cost == 8
    # Both leaves have a majority of a, so only the costs make this split worth keeping.
    for pruner in (
        prune.collapse(),
        prune.pessimistic(),
        prune.minimum_error(),
        prune.error_based(),
    ):
        trees = [
            pt.from_counts([(80, 20), (100, 0)], classes=["a", "b"], costs=c) for c in (None, costs)
        ]
        assert [pruner(tree).n_leaves for tree in trees] == [1, 2]


COUNT_BASED = [
    prune.pessimistic(),
    prune.minimum_error(),
    prune.minimum_error(8),
    prune.error_based(),
]
ANY_TASK = [prune.collapse(), prune.cost_complexity(0.03), prune.max_depth(1), prune.max_leaves(3)]


@given(count_shapes(), st.sampled_from([*COUNT_BASED, prune.collapse()]))
def test_scaling_all_costs_changes_nothing(shape, pruner):
    costs = {(a, b): 7 for a in range(3) for b in range(3) if a != b}
    assert pruner(pt.from_counts(shape, costs=costs)).root == pruner(pt.from_counts(shape)).root


@given(fitted(), st.data())
def test_laws_of_pruners(pair, draw):
    tree, data = pair
    snapshot = pickle.dumps(tree)
    choices = [*ANY_TASK, prune.reduced_error(data.take(slice_of(data)))] + COUNT_BASED * bool(
        tree.classes
    )
    pruner = draw.draw(st.sampled_from(choices))
    pruned = pruner(tree)
    assert pickle.loads(snapshot) == tree
    assert pruned.n_leaves <= tree.n_leaves and pruned.depth <= tree.depth
    assert (pruned is tree) == (pruned == tree)
    for path in pruned.paths():
        assert (pruned.at(path) is tree.at(path)) == (pruned.at(path) == tree.at(path))
    cut = [v.path for v in pruner.verdicts(tree) if v.pruned]
    assert toolz.reduce(edit.prune_at, sorted(cut, key=len, reverse=True), tree) == pruned
    assert pickle.loads(pickle.dumps(pruner)) == pruner
    if pruner != prune.pessimistic():  # Its margins grow as the subtrees below are cut.
        assert pruner(pruned) is pruned


def slice_of(data):
    return list(range(0, len(data), 2))


def subtrees(tree):
    """The leaves of every way to prune a tree, as lists of paths."""

    def below(path):
        return [(*path, branch) for branch in range(len(tree.at(path).children))]

    def combine(path, parts):
        return [[path]] + [list(toolz.concat(c)) for c in itertools.product(*parts) if parts]

    return pt.fold(combine, (), below)


def size(tree, paths):
    return sum(tree.at(path).weight > 0 for path in paths)


MEASURES = {"gini": metrics.gini, "entropy": metrics.entropy, "error": metrics.classification_error}


def cost_of(tree, paths, cost):
    return (
        sum(tree.at(p).weight * MEASURES[cost](tree.at(p).stats) for p in paths) / tree.root.weight
    )


@given(count_shapes(5), st.sampled_from(list(MEASURES)), st.sampled_from([0, 0.004, 0.02, 0.1]))
def test_cost_complexity_is_the_smallest_optimal_subtree(shape, cost, alpha):
    tree = pt.from_counts(shape)
    options = [
        (cost_of(tree, s, cost) + alpha * size(tree, s), size(tree, s)) for s in subtrees(tree)
    ]
    least = min(options)[0]
    pruned = prune.cost_complexity(alpha, cost=cost)(tree)
    assert cost_of(pruned, leaves(pruned), cost) + alpha * pruned.n_leaves == approx(least)
    assert pruned.n_leaves == min(n for value, n in options if value <= least + 1e-12)


@given(count_shapes(5), st.sampled_from(list(MEASURES)), st.integers(1, 7))
def test_max_leaves_is_the_best_subtree_within_the_budget(shape, cost, n):
    tree = pt.from_counts(shape)
    options = [
        (cost_of(tree, s, cost), size(tree, s)) for s in subtrees(tree) if size(tree, s) <= n
    ]
    pruned = prune.max_leaves(n, cost=cost)(tree)
    assert cost_of(pruned, leaves(pruned), cost) == approx(min(options)[0])
    assert pruned.n_leaves == min(k for value, k in options if value <= min(options)[0] + 1e-12)


@given(fitted(max_rows=16))
def test_reduced_error_is_the_smallest_optimal_subtree(pair):
    _, data = pair
    tree = pt.id3(data.take(slice_of(data)))

    def loss(candidate):
        answers, truth = pt.predict(candidate, data), data.column("y")
        return sum(
            w * (a != t if data.classes else (a - t) ** 2)
            for a, t, w in zip(answers, truth, data.weights, strict=True)
        )

    options = [toolz.reduce(edit.prune_at, paths, tree) for paths in subtrees(tree)]
    least, pruned = min(map(loss, options)), prune.reduced_error(data)(tree)
    assert loss(pruned) == approx(least)
    assert pruned.n_leaves == min(t.n_leaves for t in options if loss(t) <= least + 1e-9)


@pytest.mark.parametrize("pruner", COUNT_BASED)
def test_regression_is_refused_where_errors_are_counted(pruner):
    with pytest.raises(pt.PurtreeError, match="regression tree"):
        pruner(pt.cart(table(x=[1, 2], y=[0.5, 2], task="regression")))


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: prune.cost_complexity(-1), "alpha"),
        (lambda: prune.cost_complexity(0, cost="variance"), "does not serve"),
        (lambda: prune.error_based(0), "confidence"),
        (lambda: prune.error_based(25), "confidence"),
        (lambda: prune.error_based(raise_with=examples.weather().take([0, 2])), "grown on"),
        (lambda: prune.minimum_error(priors={"yes": 0.7}), "sum to 1"),
        (lambda: prune.max_leaves(0), "n must be"),
        (lambda: prune.reduced_error([]), "no rows"),
        (lambda: prune.reduced_error(examples.weather().take([])), "no rows"),
        (
            lambda: prune.reduced_error({"Outlook": ["rain"], "Windy": [True], "Play": ["no"]}),
            "'Humidity'",
        ),
        (lambda: prune.chain(prune.pessimistic), r"Call pessimistic\("),
        (lambda: prune.chain(str), "not a tree"),
    ],
)
def test_bad_input_is_named(make, words):
    with pytest.raises(pt.PurtreeError, match=words):
        make()(pt.id3(examples.weather()))
