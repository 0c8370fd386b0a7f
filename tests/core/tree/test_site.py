"""A node in its place, and how records print."""

import datetime as dt

import pytest
from hypothesis import given
from pyrsistent import pvector
from pytest import approx
from support import table
from support.strategies import cases

import purtree as pt
from purtree import edit


def leaves(site, below):
    return [line for part in below for line in part] if below else [site] * site.is_reachable


@given(cases())
def test_a_fold_over_sites_gives_the_rules(case):
    tree = case.tree()
    sites, rules = pt.fold(leaves, tree.site()), pt.to_rules(tree)
    assert [(s.conditions, s.prediction) for s in sites] == [
        (rule.conditions, rule.conclusion) for rule in rules
    ]
    for site, rule in zip(sites, rules, strict=True):
        assert site.rates == approx(rule.rates)
        assert tree.site(site.name) == tree.site(site.path) == site
        assert site.node is tree.at(site.name)


@pytest.fixture
def tree():
    shape = {"a": {"p": (6, 3), "q": {"b": {"r": (3, 2), "s": (0, 2)}}}}
    return pt.from_counts(shape, classes=["yes", "no"], target="y")


def test_a_site_knows_its_place(tree):
    site = tree.site("1.0")
    assert (list(site.path), site.depth, site.counts) == ([1, 0], 2, (3, 2))
    assert (site.prediction, site.rates) == ("yes", (0.6, 0.4))
    assert tree.site("1").children[0] == site
    assert [own.name for own in pt.walk(tree.site())] == ["root", "0", "1", "1.0", "1.1"]
    assert (tree.site("").conditions, tree.site("root").condition) == ((), None)


@pytest.mark.parametrize("path", ["0.0", "2", "1.", "1,0", "-1", "١", 1, [0.0]])
def test_a_path_that_leads_nowhere_is_refused(tree, path):
    with pytest.raises(pt.errors.OptionError, match="path"):
        tree.site(path)


def test_a_site_that_no_row_can_reach_has_conditions_that_none_meets():
    inner = pt.Split(pt.Cuts("x", [5]), (1, 0), [pt.Leaf((1, 0)), pt.Leaf((0, 0))])
    root = pt.Split(pt.Cuts("x", [1.5]), (1, 1), [inner, pt.Leaf((0, 1))])
    site = pt.Tree(root, table(x=[1, 2], y=list("ab")).schema).site("0.1")
    assert not site.is_reachable
    assert list(map(str, site.conditions)) == ["x ≤ 1.5 †", "x > 5"]


def test_every_function_that_takes_a_path_takes_a_name():
    data = table(x=[1, 2, 3, 4, 5, 6], y=list("aabbba"))
    tree = pt.cart(data)
    calls = [
        lambda split, _: edit.prune_at(tree, split),
        lambda split, _: edit.move_threshold(tree, split, 4, data),
        lambda split, _: edit.split_at(tree, split, pt.Cuts("x", [3]), data),
        lambda split, _: [own.split for own in edit.candidates(tree, split, data, resamples=0)],
        lambda _, leaf: edit.relabel(tree, leaf, "a"),
        lambda _, leaf: edit.assign(tree, leaf, "refer"),
        lambda _, leaf: tree.prediction(leaf),
    ]
    for call in calls:
        assert call("1", "1.0") == call([1], [1, 0]) != tree


def test_trees_rules_and_conditions_print_readably(tree):
    rule = pt.to_rules(tree)[2]
    assert str(rule) == "IF a = q AND b = s THEN y = no"
    assert str(pt.to_rules(tree)[0].conditions[0]) == "a = p †"
    assert str(pt.IsMissing("my col")) == "my col is missing"
    assert str(tree) == pt.export.to_outline(tree)
    assert str(pt.shorten(tree)[-1]) == "OTHERWISE y = yes"
    assert str(pt.to_rules(edit.assign(pt.from_counts((2, 1)), [], name="R1"))[0]) == (
        "R1: ALWAYS class = 0"
    )


def test_a_date_prints_as_a_date_however_its_rule_was_made(tmp_path):
    data = table(day=[dt.date(2024, 1, 1), dt.date(2024, 1, 3)], y=list("ab"))
    rules = pt.to_rules(pt.cart(data))
    pt.save(rules, tmp_path / "rules.json")
    for own in (rules, pt.load(tmp_path / "rules.json"), pt.parse_rules(str(rules), data)):
        assert str(own[1]) == "IF day > 2024-01-02 THEN y = b"


def test_records_take_pyrsistent_vectors():
    assert pt.Leaf(pvector([1, 2])) == pt.Leaf((1, 2))
    assert pt.Groups("k", pvector([pvector("ab"), "c"])).groups == (("a", "b"), ("c",))


def test_counts_equal_a_tuple_only_where_they_say_no_more():
    assert pt.Counts((1, 2)) == (1, 2) and hash(pt.Counts((1, 2))) == hash((1, 2))
    assert pt.Counts((1, 2), unit=2) != (1, 2) != pt.Counts((1, 2), missing={"x": 1})
    assert repr(pt.Counts((1, 2), unit=2, missing={"x": 1})) == (
        "Counts((1, 2), unit=2, missing={'x': 1})"
    )
    assert repr(pt.Moments(1, 2, 3, unit=2)) == "Moments(weight=1, mean=2, variance=3, unit=2)"


def test_a_pruned_tree_equals_the_one_that_stopped_there():
    data = table(x=[1, 2, 3, None, 5, 6], z=[1, None, 1, 2, None, 1], y=list("abbaab"))
    assert pt.prune.max_depth(1)(pt.cart(data)) == pt.cart(data, max_depth=1)
