"""Each column's best split, in both forms of the search, against trying every split by hand."""

import math
from functools import cache
from itertools import pairwise, product

import numpy as np
import pytest
from attrs import evolve
from pytest import approx
from support import quiet

import purtree as pt
from purtree.base.kernels import Kernel
from purtree.core.grow.by_name import algorithm_named
from purtree.core.grow.learning import start
from purtree.core.grow.options import make_recipe
from purtree.core.grow.search import array_scan, candidates, scan, split_rules

FORMS = {
    "loop": lambda kernel, _, only_loop=False: kernel.plain,
    "arrays": lambda kernel, _, only_loop=False: kernel.plain if only_loop else kernel.by_arrays,
}
IMPURITIES = {
    "gini": lambda shares: 1 - shares @ shares,
    "gain": lambda shares: -sum(p * math.log2(p) for p in shares if p),
    "error": lambda shares: 1 - shares.max(),
}
IMPURITIES["gain_ratio"] = entropy = IMPURITIES["gain"]
SHARED = -1  # The branch of a row that C4.5 shares out.


@pytest.fixture(params=FORMS)
def form(request, monkeypatch):
    monkeypatch.setattr(Kernel, "pick", FORMS[request.param])


@cache
def table_of(seed, classes, size=24):
    """Each kind of column, with and without gaps. Rows are unweighted, doubled or uneven."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(size) % (classes or 7)

    def column(values, gaps=0.0):
        codes = np.where(rng.random(size) < 0.4, y, rng.integers(99, size=size)) % len(values)
        return [None if rng.random() < gaps else values[code] for code in codes]

    columns = {
        "fine": column(np.arange(15.0).tolist()),
        "coarse": column([0.5, 2.0, 3.0, 7.0], 0.25),
        "rank": column("SMLX", 0.2 * (seed % 2)),
        "kind": column("pqrs"),
        "gappy": column("pqr", 0.25),
        "y": y if classes else y * 1.5 + 10,
        "w": [np.ones(size), rng.integers(1, 4, size), np.full(size, 2)][seed % 3],
    }
    task = "classification" if classes else "regression"
    return quiet(columns, weights="w", weighting="counts", ordinal={"rank": [*"SMLX"]}, task=task)


def at_root(name, data, **options):
    recipe = make_recipe(algorithm_named(name), data.schema.target, options)
    with start(recipe, data) as (_, root):
        return root.rows.search(np.zeros(1, np.int64)).candidates


def best_test(found, column):
    return found.tests(np.array([0]), np.array([column]))[0]


def branches_by(test, values, shared=False):
    def branch(value):
        if value is None:
            return SHARED if shared else test.missing
        if isinstance(test, pt.Cuts):
            return sum(value > cut for cut in test.cuts)
        return next(b for b, group in enumerate(test.groups) if value in group)

    return np.array(list(map(branch, values)))


def cost_of(data, rows, criterion):
    y, weights = data.y[rows], data.weights[rows]
    if data.classes:
        shares = np.bincount(y.astype(int), weights) / weights.sum()
        return weights.sum() * IMPURITIES[criterion](shares)
    return weights @ (y - weights @ y / weights.sum()) ** 2


def gain_of(data, branches, criterion):
    """For a numeric target, as a share of the variance."""
    parts = [branches == b for b in set(branches) - {SHARED}]
    after = sum(cost_of(data, part, criterion) for part in parts)
    unit = data.weights.sum() if data.classes else cost_of(data, slice(None), criterion)
    return (cost_of(data, branches != SHARED, criterion) - after) / unit


def sizes_of(data, branches):
    return np.array([data.weights[branches == b].sum() for b in sorted(set(branches) - {SHARED})])


def every_split(feature, values, multiway, shared=False):
    """The branch of each row under each split, in the order in which ties are won."""
    known = sorted(set(values) - {None}, key=feature.encode)
    gap = [None] * (None in values and not shared)
    if feature.is_discrete and multiway:
        own = {value: branch for branch, value in enumerate(known)}
        ways = [own | dict.fromkeys(gap, b) for b in range(len(known) if gap else 1)]
    elif feature.kind == "categorical":
        runs = known + gap
        sides = product([0], *[(0, 1)] * (len(runs) - 1))
        ways = [dict(zip(runs, side, strict=True)) for side in sides if any(side)]
    else:
        cuts = [{v: int(i >= n) for i, v in enumerate(known)} for n in range(1, len(known) + 1)]
        ways = [cut | dict.fromkeys(gap, 1) for cut in (cuts if gap else cuts[:-1])]
        ways += [cut | {None: 0} for cut in cuts[:-1] if gap]
    return [np.array([way.get(value, SHARED) for value in values]) for way in ways]


def split_information(data, branches):
    sizes = np.bincount(branches + 1, data.weights)
    return entropy(sizes / sizes.sum())


SETTINGS = [(0, "variance"), *product((2, 3), ("gini", "gain", "gain_ratio", "error"))]


@cache
def best_by_hand(seed, classes, criterion, multiway, least):
    data, best = table_of(seed, classes), []
    for feature in data.schema.features:
        splits = every_split(feature, data.column(feature.name), multiway)
        splits = [split for split in splits if sizes_of(data, split).min() >= least]
        gains = [gain_of(data, split, criterion) for split in splits]
        top = max(gains, default=math.nan)
        best.append((top, [s for s, g in zip(splits, gains, strict=True) if g > top - 1e-9]))
    return best


@pytest.mark.parametrize(("classes", "criterion"), SETTINGS)
def test_each_column_has_the_first_of_its_best_splits(form, classes, criterion):
    for seed, least in enumerate([1, 1, 1, 4, 7, 6, 9, 5, 12, 3, 10, 8]):
        data, splits = table_of(seed, classes), "binary" if seed % 4 < 3 else "multiway"
        found = at_root("cart", data, criterion=criterion, splits=splits, min_samples_leaf=least)
        expected = best_by_hand(seed, classes, criterion, splits == "multiway", least)
        assert found.gain[0].tolist() == approx([top for top, _ in expected], nan_ok=True)
        assert found.weights.tolist() == [data.weights.sum()]
        for column, (feature, (_, tied)) in enumerate(
            zip(data.schema.features, expected, strict=True)
        ):
            if not tied:
                continue
            test, values = best_test(found, column), data.column(feature.name)
            branches = np.unique(branches_by(test, values), return_inverse=True)[1]
            is_cut = feature.kind == "numeric" or (feature.kind == "ordinal" and splits == "binary")
            assert branches.tolist() in [split.tolist() for split in (tied[:1] if is_cut else tied)]
            if None not in values:
                sizes = np.bincount(branches_by(test, values), data.weights)
                assert test.missing == sizes.argmax()
            if criterion == "gain_ratio":
                assert found.split_information[0, column] == approx(
                    split_information(data, branches)
                )


@pytest.mark.parametrize("splits", ["binary", "multiway"])
@pytest.mark.parametrize(("classes", "size"), [(2, 24), (3, 24), (2, 60)])
def test_c45_scores_the_known_rows_and_charges_for_its_cuts(form, classes, size, splits):
    for seed in range(6):
        data, least = table_of(seed, classes, size), 2 + seed // 3 * 3
        found = at_root("c45", data, splits=splits, min_samples_leaf=least)
        for column, feature in enumerate(data.schema.features):
            values = data.column(feature.name)
            is_cut = feature.kind == "numeric" or (feature.kind == "ordinal" and splits == "binary")
            known = data.weights[[value is not None for value in values]].sum()
            needed = max(least, known / 10 / classes * is_cut) - 1e-9
            tried = every_split(feature, values, splits == "multiway", shared=True)
            tried = [split for split in tried if (sizes_of(data, split) >= needed).sum() >= 2]
            charge = math.log2(len(tried) or 1) / data.weights.sum() * is_cut
            top = max((gain_of(data, split, "gain") for split in tried), default=math.nan) - charge
            if math.isnan(top) or (is_cut and top < 1e-6):
                assert math.isnan(found.gain[0, column])
                continue
            branches = branches_by(best_test(found, column), values, shared=True)
            assert gain_of(data, branches, "gain") - charge == approx(top)
            assert (found.gain[0, column], found.charge[0, column]) == approx((top, charge))
            assert found.split_information[0, column] == approx(split_information(data, branches))


@pytest.mark.parametrize(("classes", "criterion"), [(0, "variance"), (2, "gini"), (3, "gain")])
def test_a_penalty_is_paid_for_each_bit_of_a_columns_choices(form, classes, criterion):
    data = table_of(0, classes)
    fine, kinds = (len(set(data.column(name))) for name in ("fine", "kind"))
    for splits, bits in ("binary", math.log2(2 ** (kinds - 1) - 1)), ("multiway", kinds - 2):
        free, paying = (
            at_root("cart", data, criterion=criterion, splits=splits, split_penalty=penalty)
            for penalty in (0, 3)
        )
        assert paying.charge[0, [0, 3]] == approx([3 * math.log2(fine - 1) / 24, 3 * bits / 24])
        assert paying.gain + paying.charge == approx(free.gain)


def tallies_by(data, branches, count):
    """For each branch its class weights, or its weight and mean."""
    rows = [(data.y[branches == b], data.weights[branches == b]) for b in range(count)]
    if data.classes:
        return np.array([np.bincount(y.astype(int), w, len(data.classes)) for y, w in rows])
    return np.array([(w.sum(), w @ y / (w.sum() or 1)) for y, w in rows])


def check_listing(data, listed, values, shared=False):
    """The tables are those of the tests. Give the rows' branches under each."""
    tests = list(map(listed.test, range(len(listed.known))))
    splits = [branches_by(test, values, shared) for test in tests]
    for test, split, known in zip(tests, splits, listed.known, strict=True):
        weights = known.sum(axis=1) if data.classes else known[:, 0]
        filled = np.unique(split[split != SHARED])
        assert known[weights > 0] == approx(tallies_by(data, split, test.n_branches)[filled])
    return splits


@pytest.mark.parametrize(("name", "classes"), [("cart", 0), ("cart", 3), ("c45", 2)])
def test_every_division_in_two_is_listed(name, classes):
    for seed, least in enumerate([2, 6, 8]):
        data, shared = table_of(seed, classes), name == "c45"
        found = at_root(name, data, splits="binary", min_samples_leaf=least)
        for column, feature in enumerate(data.schema.features):
            values, listed = data.column(feature.name), found.divisions(0, column, False)
            splits = check_listing(data, listed, values, shared)
            every = every_split(feature, values, False, shared)
            expected = [split for split in every if sizes_of(data, split).min() >= least]
            assert sorted(map(list, splits)) == sorted(map(list, expected))
            is_known = np.array([value is not None for value in values])
            has_order = feature.kind != "categorical"
            assert listed.ranked[:, 0].tolist() == [
                has_order and len(set(split[is_known])) == 2 for split in splits
            ]
            for branches, known in zip(listed.branches, listed.known, strict=True):
                absent = tallies_by(data, is_known, 1)[0] * shared
                shares = known.sum(axis=1, keepdims=True) / known.sum()
                assert branches == approx(known + shares * absent)


@pytest.mark.parametrize(("name", "classes"), [("cart", 0), ("cart", 3), ("c45", 2)])
@pytest.mark.parametrize("splits", ["binary", "multiway"])
def test_missing_values_have_the_last_branch_if_they_are_enough(name, classes, splits):
    for seed, least in product(range(2), [2, 5, 6, 7]):
        data = table_of(seed, classes)
        found = at_root(name, data, splits=splits, min_samples_leaf=least)
        for column, feature in enumerate(data.schema.features):
            is_multiway, values = (
                feature.is_discrete and splits != "binary",
                data.column(feature.name),
            )
            if is_multiway and math.isnan(found.gain[0, column]):
                continue
            listed = found.divisions(0, column, True)
            known = every_split(feature, values, is_multiway, shared=True)
            known += [-np.array([value is None for value in values], int)] * (not is_multiway)
            expected = [
                np.where(split < 0, split.max() + 1, split)
                for split in known
                if data.weights[split < 0].sum() >= least
                and (sizes_of(data, split).min() >= least or (is_multiway and name == "c45"))
            ]
            made = [
                np.unique(s, return_inverse=True)[1] for s in check_listing(data, listed, values)
            ]
            assert sorted(map(list, made)) == sorted(map(list, expected))
            assert listed.branches == approx(listed.known)
            for number, ranked in enumerate(listed.ranked.tolist()):
                pairs = (listed.test(number).n_branches - 2) * (feature.kind != "categorical")
                assert ranked == [pair < pairs for pair in range(len(ranked))]


@pytest.mark.parametrize("name", ["id3", "c45"])
def test_a_split_with_a_branch_each_is_listed_alone(name):
    data = table_of(1, 3)
    found = at_root(name, data)
    for column, is_ranked in (2, True), (4, False):
        listed = found.divisions(0, column, False)
        check_listing(data, listed, data.column(data.features[column]), name == "c45")
        assert (listed.test(0), listed.ranked.all()) == (best_test(found, column), is_ranked)


def many_categories(seed, classes, count):
    rng = np.random.default_rng(seed)
    cells = list(product([f"k{n:02}" for n in range(count)], range(classes)))
    weights = rng.integers(1, 1000, (count, classes)) * rng.permutation(np.arange(5, 5 + classes))
    kinds, y = zip(*cells, strict=True)
    columns = {"k": kinds, "y": y, "w": weights.ravel()}
    return quiet(columns, weights="w", weighting="counts", task="classification"), weights


def ordered_groupings(counts):
    """The right sides of cutting the categories in the order of each common class's share."""
    rates = counts / counts.sum(axis=1, keepdims=True)
    common = np.argsort(-counts.sum(axis=0), kind="stable")[:8]
    ranks = [rates[:, k].argsort(kind="stable").argsort() for k in sorted(common)]
    return [rank >= cut for rank in ranks for cut in range(1, len(counts))]


def gini_after(counts, right, least=1):
    sides = counts[right].sum(axis=0), counts[~right].sum(axis=0)
    if min(map(sum, sides)) < least:
        return math.inf
    return sum(side.sum() - side @ side / side.sum() for side in sides)


@pytest.mark.parametrize(("classes", "share"), [(2, 0), (2, 0.47), (3, 0), (4, 0.45), (11, 0)])
def test_many_categories_are_ordered_and_then_moved_singly(form, classes, share):
    for seed in range(4):
        data, counts = many_categories(seed, classes, 13 + 3 * seed)
        least = max(share * counts.sum(), 1)
        right = min(ordered_groupings(counts), key=lambda side: gini_after(counts, side, least))
        if gini_after(counts, right, least) == math.inf:
            continue
        for _, category in product(range(3), range(len(counts))):
            moved = right ^ (np.arange(len(counts)) == category)
            right = min(right, moved, key=lambda side: gini_after(counts, side, least))
        test = best_test(at_root("cart", data, min_samples_leaf=least), 0)
        categories = data.schema.features[0].categories
        assert branches_by(test, categories).tolist() == (right != right[0]).tolist()


@pytest.mark.parametrize("classes", [2, 3, 11])
def test_many_categories_are_listed_by_their_orderings(classes):
    data, counts = many_categories(0, classes, 13)
    listed = at_root("cart", data).divisions(0, 0, False)
    splits = check_listing(data, listed, data.column("k"))
    assert len(splits) == 12 * {2: 1, 3: 3, 11: 8}[classes]
    assert {tuple(split[::classes] != split[0]) for split in splits} == {
        tuple(right != right[0]) for right in ordered_groupings(counts)
    }


def test_twelve_categories_are_grouped_in_every_way(form):
    data, counts = many_categories(13, 11, 12)
    found = at_root("cart", data)
    least = min(gini_after(counts, np.array([0, *s], bool)) for s in product((0, 1), repeat=11))
    right = branches_by(best_test(found, 0), data.schema.features[0].categories) > 0
    assert gini_after(counts, right) == approx(least)
    listed = found.divisions(0, 0, False)
    assert len(listed.known) == 2**11 - 1
    assert listed.test(0).groups[1] == ("k01",)


@pytest.mark.parametrize(("classes", "criterion"), [(0, "variance"), (3, "gini")])
@pytest.mark.parametrize("name", ["fine", "coarse"])
def test_intervals_are_learned_by_the_best_cut_each_time(form, classes, criterion, name):
    for seed, most in enumerate([2, 3, 4, 5, 3, 4]):
        data = table_of(seed, classes)
        values = data.columns[name]
        known, cuts = np.unique(values[~np.isnan(values)]), []

        def gain(tried, data=data, values=values):
            branches = np.where(np.isnan(values), SHARED, np.searchsorted(sorted(tried), values))
            return round(gain_of(data, branches, criterion), 9)

        for _ in range(most - 1):
            further = max(([*cuts, (a + b) / 2] for a, b in pairwise(known)), key=gain)
            cuts = further if gain(further) > gain(cuts) else cuts
        found, column = at_root("cart", data, cuts={name: most}), data.features.index(name)
        assert best_test(found, column).cuts == tuple(sorted(cuts))
        tests = [pt.Cuts(name, sorted(cuts), missing) for missing in range(len(cuts) + 1)]
        gains = {t: gain_of(data, branches_by(t, data.column(name)), criterion) for t in tests}
        assert gains[best_test(found, column)] == approx(max(gains.values()))
        assert found.gain[0, column] == approx(max(gains.values()))


def test_intervals_that_gain_nothing_are_not_added_to_the_first(form):
    data = quiet({"x": [1, 1, 2, 2, 3, 3], "y": [*"ababab"]})
    assert best_test(at_root("cart", data, cuts={"x": 3}), 0).cuts == (1.5,)


@pytest.mark.parametrize(
    ("learn", "classes", "options"),
    [
        (pt.cart, 0, {"split_penalty": 0.1}),
        (pt.cart, 0, {"splits": "multiway"}),
        (pt.cart, 2, {"min_samples_leaf": 3, "split_penalty": 0.1}),
        (pt.cart, 3, {"criterion": "gain_ratio"}),
        (pt.cart, 3, {"criterion": "error", "cuts": {"fine": 5}}),
        (pt.id3, 3, {"min_samples_leaf": 2, "criterion": "gain_ratio"}),
        (pt.c45, 2, {}),
        (pt.c45, 2, {"criterion": "gini", "split_penalty": 0.1}),
        (pt.c45, 3, {"splits": "binary", "cuts": {"coarse": 4}}),
    ],
)
def test_both_forms_grow_one_tree_whose_counts_are_those_of_its_rows(
    monkeypatch, learn, classes, options
):
    for seed in range(3):
        data, trees = table_of(seed, classes, 60), []
        for pick in FORMS.values():
            monkeypatch.setattr(Kernel, "pick", pick)
            trees.append(learn(data, **options))
        assert trees[0] == trees[1]
        assert trees[0].depth > 1
        assert pt.edit.refresh(trees[0], data).layout.observed == approx(trees[0].layout.observed)


@pytest.mark.parametrize("name", ["cart", "id3", "c45"])
@pytest.mark.parametrize("classes", [2, 3])
def test_the_arrays_leave_no_ordinary_column_to_the_slow_loop(monkeypatch, name, classes):
    monkeypatch.setattr(Kernel, "pick", FORMS["arrays"])
    monkeypatch.setattr(scan.SCAN, "plain", None)
    for seed, least in product(range(6), [1, 8]):
        found = at_root(name, table_of(seed, classes), min_samples_leaf=least)
        assert found.gain.shape == (1, 5)


def test_a_test_of_very_many_categories_lists_only_those_with_rows(form, monkeypatch):
    columns = {"k": [*"abbd", None], "y": [*"xyyzx"]}
    data = quiet(columns, ordinal={"k": [*"abcd"]})
    whole = data.take(range(4))
    grouped = quiet({"k": [*"abbdc"], "y": [*"xyyyx"]}).take(range(4))
    monkeypatch.setattr(candidates, "MAX_LISTED", 4)
    assert best_test(at_root("id3", whole), 0) == pt.Groups("k", "abcd", 1)
    assert best_test(at_root("cart", grouped), 0) == pt.Groups("k", ["a", [*"bcd"]], 1)
    monkeypatch.setattr(candidates, "MAX_LISTED", 3)
    assert best_test(at_root("id3", data), 0) == pt.Groups("k", "abd", 0)
    assert best_test(at_root("id3", whole), 0) == pt.Groups("k", [*"abd", ()], 3)
    assert best_test(at_root("cart", grouped), 0) == pt.Groups("k", ["a", [*"bd"]], 1)
    monkeypatch.setattr(candidates, "MAX_LISTED", 2)
    full = quiet({"k": [*"abb", "c"], "y": [*"xyyz"]})
    assert best_test(at_root("id3", full), 0) == pt.Groups("k", "abc", 1)


def test_an_ordinal_column_is_cut_halfway_through_the_ranks_without_rows(form):
    data = quiet({"k": [*"bbf"], "y": [*"xxy"]}, ordinal={"k": [*"abcdefg"]})
    assert best_test(at_root("cart", data), 0) == pt.Groups("k", [[*"abcd"], [*"efg"]], 0)


@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
def test_ties_do_not_depend_on_the_unit_or_the_origin_of_the_target(form, unit):
    y = [(value + 1000) * unit for value in (0.1, 0.7, 0.7, 0.1)]
    data = quiet({"x": [1, 2, 3, 4], "k": [*"abcd"], "y": y}, task="regression")
    found = at_root("cart", data)
    assert best_test(found, 0).cuts == (1.5,)
    assert found.gain[0] == approx([1 / 3, 1])


@pytest.mark.parametrize("criterion", ["gini", "gain", "error"])
def test_missing_values_that_gain_alike_anywhere_join_the_first_heaviest_branch(form, criterion):
    data = quiet({"k": [*"abbcc", None, "d"], "y": [*"xxxxxxy"]})
    assert best_test(at_root("id3", data, criterion=criterion), 0).missing == 1


@pytest.fixture
def exact(monkeypatch):
    """No allowance for rounding, which whole weights do not need."""
    monkeypatch.setattr(split_rules, "TOLERANCE", 0.0)


@pytest.mark.parametrize(("classes", "criterion"), [(0, "variance"), (3, "gini"), (3, "gain")])
def test_a_branch_may_have_exactly_the_least_size(form, exact, classes, criterion):
    for seed, least in enumerate([1, 1, 1, 4, 7, 6, 9, 5, 12, 3, 10, 8]):
        data, splits = table_of(seed, classes), "binary" if seed % 4 < 3 else "multiway"
        found = at_root("cart", data, criterion=criterion, splits=splits, min_samples_leaf=least)
        expected = best_by_hand(seed, classes, criterion, splits == "multiway", least)
        assert found.gain[0].tolist() == approx([top for top, _ in expected], nan_ok=True)


@pytest.mark.parametrize("classes", [2, 3])
def test_counted_errors_tie_exactly(form, exact, classes):
    test_each_column_has_the_first_of_its_best_splits(form, classes, "error")


def test_divisions_of_exactly_the_least_size_are_listed(exact):
    test_every_division_in_two_is_listed("cart", 3)
    for splits in "binary", "multiway":
        test_missing_values_have_the_last_branch_if_they_are_enough("cart", 3, splits)


@pytest.mark.parametrize("splits", ["binary", "multiway"])
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("tolerance", [0.0, 1e-10])
def test_both_forms_break_exact_ties_alike(monkeypatch, classes, splits, tolerance):
    monkeypatch.setattr(split_rules, "TOLERANCE", tolerance)
    for seed, least in product(range(12), [1, 4]):
        data, tests = table_of(seed, classes), []
        for pick in FORMS.values():
            monkeypatch.setattr(Kernel, "pick", pick)
            found = at_root("cart", data, criterion="error", splits=splits, min_samples_leaf=least)
            tests.append([best_test(found, c) for c in np.flatnonzero(found.gain[0] >= 0)])
        assert tests[0] == tests[1]


@pytest.mark.parametrize("apart", [False, True])
@pytest.mark.parametrize("kinds", ["abbbcc", "aaaabc", "abcccc"])
def test_a_listed_grouping_puts_a_category_without_rows_with_the_most(kinds, apart):
    data = quiet({"k": [*kinds, None, "d"], "y": [*"xyxyxyxy"]}).take(range(7))
    listed = at_root("cart", data).divisions(0, 0, apart)
    for test in map(listed.test, range(len(listed.known))):
        sizes = np.bincount(branches_by(test, kinds))
        assert test.branches["d"] == sizes.argmax()


@pytest.mark.parametrize(
    ("cells", "blocks"), [(360, [5]), (359, [2, 3]), (144, [2, 1, 2]), (18, [1] * 5), (17, [])]
)
def test_a_wide_level_is_tallied_a_few_columns_at_a_time(monkeypatch, cells, blocks):
    """A column has 24 rows of 3 classes. One that is far too large is left to the loop."""
    monkeypatch.setattr(Kernel, "pick", FORMS["arrays"])
    expected, sizes, runs_in = at_root("cart", table_of(0, 3)).gain, [], array_scan.runs_in
    monkeypatch.setattr(array_scan, "_MOST_CELLS", cells)
    monkeypatch.setattr(array_scan, "runs_in", lambda *a: sizes.append(len(a[-1])) or runs_in(*a))
    assert at_root("cart", table_of(0, 3)).gain == approx(expected)
    assert sizes == blocks


@pytest.mark.parametrize(
    ("classes", "heavy", "blocks"),
    [(2, 1e5, [2]), (2, 1e12, [1, 1]), (2, 1e12 + 0.5, []), (0, 1e12, [])],
)
def test_the_arrays_take_very_uneven_weights_only_where_sums_are_exact(
    monkeypatch, classes, heavy, blocks
):
    monkeypatch.setattr(Kernel, "pick", FORMS["arrays"])
    data = quiet(
        {"x": [1, 2, 3], "z": [1, 2, 3], "y": [0, 1, 1]},
        task="classification" if classes else "regression",
    )
    sizes, runs_in = [], array_scan.runs_in
    monkeypatch.setattr(array_scan, "runs_in", lambda *a: sizes.append(len(a[-1])) or runs_in(*a))
    at_root("cart", evolve(data, weights=np.array([heavy, 100, 100])))
    assert sizes == blocks


def test_rows_are_reweighted_without_sorting_again():
    data = quiet({"x": [3, 2, 1], "y": [*"aba"], "w": [2, 3, 4]}, weights="w", weighting="counts")
    with start(make_recipe(algorithm_named("cart"), data.schema.target, {}), data) as (_, root):
        rows = root.rows.reweighted(np.array([5.0, 2, 1]))
    assert rows.stats == [(14, 6)]
    assert best_test(rows.search(np.zeros(1, np.int64)).candidates, 0).cuts == (2.5,)


@pytest.mark.parametrize("criterion", ["gini", "gain", "error"])
def test_the_lowest_of_exactly_tied_cuts_wins(form, exact, criterion):
    data = quiet({"x": [1, 1, 2, 2, 2, 2, 3, 3], "y": [*"aabbbbaa"]})
    assert best_test(at_root("cart", data, criterion=criterion), 0).cuts == (1.5,)


@pytest.mark.parametrize("tolerance", [0.0, 1e-10])
def test_among_many_categories_no_tie_displaces_the_first_grouping(form, monkeypatch, tolerance):
    monkeypatch.setattr(split_rules, "TOLERANCE", tolerance)
    for seed in range(8):
        data, counts = many_categories(seed, 3 + seed % 2 * 7, 14)
        counts = counts % 4 + 1

        def right_answers(side, counts=counts):
            return sum(counts[part].sum(axis=0).max() for part in (side, ~side) if part.any())

        right = max(ordered_groupings(counts), key=right_answers)
        for _, category in product(range(3), range(14)):
            right = max(right, right ^ (np.arange(14) == category), key=right_answers)
        found = at_root("cart", evolve(data, weights=counts.ravel() * 1.0), criterion="error")
        branches = branches_by(best_test(found, 0), data.schema.features[0].categories)
        assert branches.tolist() == (right != right[0]).tolist()


def test_a_criterion_that_is_not_concave_may_cut_inside_a_stretch_of_one_class():
    def away_from_even(counts):
        return abs(counts[0] / sum(counts) - 0.5)

    data = quiet({"x": np.arange(9) / 2, "y": [*"bbaaaaaaa"]})
    assert best_test(at_root("cart", data, criterion=away_from_even), 0).cuts == (1.75,)


@pytest.mark.parametrize("values", [[1.5, 1.5, None], ["p", "p", None]])
def test_a_column_of_one_value_can_only_part_it_from_the_missing(values):
    data = quiet({"x": values, "y": [*"aab"]})
    [split] = check_listing(data, at_root("cart", data).divisions(0, 0, False), values)
    assert split.tolist() == [0, 0, 1]


def test_no_branch_has_a_share_of_rows_that_all_lack_the_column(form):
    data = quiet({"x": [1.5, None, None], "y": [*"aab"]}).take([1, 2])
    with start(make_recipe(algorithm_named("c45"), data.schema.target, {}), data) as (_, root):
        below = root.rows.search(np.zeros(1, np.int64)).divide({0: pt.Cuts("x", [1], 0)})
    assert below.stats == [(0, 0), (0, 0)]
