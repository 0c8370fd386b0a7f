"""Generalizing rules, against a slow and literal reading of the method."""

import random

import pytest
from pytest import approx
from support import reference, rows_of, table
from support.grid import meets

import purtree as pt
from purtree import export, prune
from purtree.metrics import upper_errors


class ByHand:
    """The method with sets of rows. A rule is a pair of its conditions and its class."""

    def __init__(self, data, costs):
        self.rows, self.labels = rows_of(data), data.column("y")
        self.weights = data.weights * data.weights.sum() / (data.weights**2).sum()  # Kish's rows.
        self.costs = costs
        self.unit = sum(costs.values()) / len(costs)

    def bound(self, rows, label):
        errors = sum(self.weights[i] * self.costs.get((self.labels[i], label), 0) for i in rows)
        return upper_errors(sum(self.weights[i] for i in rows), errors / self.unit)

    def covered(self, conditions):
        return {i for i, row in enumerate(self.rows) if meets(conditions, row)}

    def rate(self, conditions, label):
        rows = self.covered(conditions)
        return self.bound(rows, label) / sum(self.weights[i] for i in rows)

    def widened(self, conditions, label):
        while len(conditions) > 1:
            fewer = [tuple(c for c in conditions if c != dropped) for dropped in conditions]
            best = min(fewer, key=lambda option: self.rate(option, label))
            if self.rate(best, label) > self.rate(conditions, label) + 1e-12:
                break
            conditions = best
        return conditions, label

    def shares(self, rules):
        left = set(range(len(self.rows)))
        for conditions, label in rules:
            own = left & self.covered(conditions)
            left -= own
            yield own, label

    def cost(self, rules):
        return sum(self.bound(*share) for share in self.shares(rules))

    def thinned(self, rules):
        size = len(rules)
        for position in reversed(range(size - 1)):
            without = rules[:position] + rules[position + 1 :]
            if self.cost(without) <= self.cost(rules) + 1e-9:
                rules = without
        return rules if len(rules) == size else self.thinned(rules)

    def generalized(self, rules):
        wide = [self.widened(rule.conditions, rule.conclusion) for rule in rules if rule.support]
        distinct = {(frozenset(conditions), label): None for conditions, label in wide}
        ordered = sorted(distinct, key=lambda rule: self.rate(*rule))
        return min((self.thinned([*ordered, (frozenset(), c)]) for c in "abc"), key=self.cost)


@pytest.mark.parametrize("seed", range(8))
def test_the_rules_are_those_of_the_method_worked_literally(seed):
    chance = random.Random(seed)
    columns = {name: chance.choices("pqr", k=60) for name in "uvz"}
    labels = [
        chance.choice("abc") if chance.random() < 0.3 else "a" if u == v else "bc"[z == "p"]
        for u, v, z in zip(*columns.values(), strict=True)
    ]
    data = table(**columns, y=labels, w=[chance.uniform(0.5, 3) for _ in labels], weights="w")
    costs = {(a, b): 1 + seed % 2 * (1 + (a == "c")) for a in "abc" for b in "abc" if a != b}
    tree, hand = pt.id3(data, costs=costs), ByHand(data, costs)
    expected, found = hand.generalized(pt.to_rules(tree)), pt.generalize(tree, data)
    assert [(frozenset(rule.conditions), rule.conclusion) for rule in found] == expected
    for rule, (rows, label) in zip(found, hand.shares(expected), strict=True):
        counts = [sum(data.weights[i] for i in rows if labels[i] == c) for c in "abc"]
        assert (*rule.stats, rule.support) == approx((*counts, sum(counts)))
        assert rule.confidence == approx(counts["abc".index(label)] / sum(counts))


def test_generalizing_drops_a_condition_that_the_data_do_not_need():
    """y = (a and b) or (c and d) needs two rules, though its tree repeats a subtree."""
    bits = {name: [n >> i & 1 == 1 for n in range(16)] * 10 for i, name in enumerate("abcd")}
    truth = [(a and b) or (c and d) for a, b, c, d in zip(*bits.values(), strict=True)]
    data = table(**bits, y=truth)
    tree = pt.c45(data)
    rules = pt.generalize(tree, data)
    assert (tree.n_leaves, len(rules)) == (7, 3)
    assert list(pt.predict(rules, data)) == truth
    assert "different model" in export.to_text(rules)


def test_generalizing_halves_the_rules_of_credit_g():
    data, _ = reference("credit-g")
    tree = prune.chain(prune.collapse(), prune.error_based(raise_with=data))(pt.c45(data))
    assert 2 * len(pt.generalize(tree, data)) <= tree.n_leaves


def test_one_bound_of_a_range_can_be_dropped():
    band = pt.parse_rules(
        "IF 1.5 < x <= 2.5 THEN y = b\nOTHERWISE y = a", table(x=[1, 2], y=["a", "b"])
    )
    later = table(x=[1] * 10 + [2] * 4 + [3] * 4, y=["a"] * 10 + ["b"] * 8)
    rules = pt.generalize(band, later)
    assert [(rule.conditions, rule.conclusion) for rule in rules] == [
        ((pt.Interval("x", low=1.5),), "b"),
        ((), "a"),
    ]


def test_a_rule_that_the_rows_never_meet_is_dropped():
    tree = pt.from_counts({"k": {"p": (5, 0), "q": (0, 5)}}, classes=["a", "b"], target="y")
    [rule] = pt.generalize(tree, {"k": ["p"] * 4, "y": ["a"] * 4})
    assert (rule.conditions, rule.conclusion, rule.stats) == ((), "a", (4, 0))


def test_a_regression_is_refused():
    data = table(x=[0, 1], y=[0.5, 2], task="regression")
    with pytest.raises(pt.PurtreeError, match="classification"):
        pt.generalize(pt.cart(data), data)


def test_a_condition_that_keeps_out_no_row_is_dropped():
    data = table(u=list("pq") * 9, v=list("pq") * 9, y=list("ba") * 9)
    rules = pt.parse_rules("IF u = p AND v = p THEN y = b\nOTHERWISE y = a", data)
    assert [len(rule.conditions) for rule in pt.generalize(rules, data)] == [1, 0]


def test_the_default_is_the_cheapest_class_even_if_no_row_is_left_for_it():
    data = table(k=list("pq") * 9, y=list("ab") * 9, classes=list("abc"))
    costs = {(a, b): 1 if b == "c" else 10 for a in "abc" for b in "abc" if a != b}
    default = pt.generalize(pt.cart(data, costs=costs), data)[-1]
    assert (default.conclusion, default.support, default.stats) == ("c", 0, (9, 9, 0))
