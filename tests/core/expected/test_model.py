"""The records of a model, its settings, and the checks of its tree."""

import copy
import pickle

import pytest
from support.decisions import (
    chance,
    choice,
    coin,
)

import purtree as pt
from purtree import decide
from purtree.decide import Branch, Decision, Model, Outcome
from purtree.errors import ModelError


def test_one_name_is_one_uncertainty():
    def bets(name):
        again = [
            Branch("h", coin(Outcome(8), Outcome(0), name)),
            Branch("t", coin(Outcome(0), Outcome(8), name)),
        ]
        return coin(*[Decision("bet", again)] * 2)

    assert [decide.solve(bets(name)).value for name in ("coin", "another coin")] == [8, 4]
    assert [rule.conclusion for rule in pt.to_rules(decide.solve(bets("coin")))] == [
        "wait",
        "h",
        "t",
    ]


def test_a_deep_model():
    node = Outcome(1)
    for i in range(600):
        node = Decision("go on?", [Branch("stop"), Branch("go", coin(node, Outcome(1), f"c{i}"))])
    assert decide.solve(node).value == 1
    assert pickle.loads(pickle.dumps(node)) == copy.deepcopy(node) == node != node.children[1]
    assert hash(pickle.loads(pickle.dumps(node))) == hash(node) and len(repr(node)) < 100
    assert len(pt.to_rules(decide.solve(node))) == 600


def test_figures_are_equal_however_they_are_written():
    assert Branch("a", amount={"x": 0.7}, yearly=[1, 2]) == Branch(
        "a", amount={"x": "70%"}, yearly=("1", 2.0)
    )
    assert Branch("a", amount=0.7) != Branch("a", amount=0.8)


@pytest.mark.parametrize(
    ("build", "words"),
    [
        (lambda: Branch("a", 5), "A payoff is given as amount="),
        (lambda: Decision("d", [Branch("a"), 5]), "must be Branch records"),
        (lambda: Model(5), "Expected a Model"),
        (lambda: Model(Outcome(), 5), "Expected a dict"),
        (lambda: decide.Test("t", "c", 5), "A likelihood must be"),
        (lambda: Model(Outcome(), criterion="maximin", risk_tolerance=1), "only one of"),
        (lambda: decide.solve(Outcome(), gaol="min"), "no setting 'gaol'. Did you mean 'goal'"),
        (lambda: decide.solve(Outcome(), parameters={"x": 1}), "no parameter 'x'"),
    ],
)
def test_bad_arguments_are_refused(build, words):
    with pytest.raises(pt.PurtreeError, match=words):
        build()


def test_an_attitude_replaces_the_models_own_and_other_settings_leave_it():
    model = Model(coin(0, 10), criterion="maximax")
    assert decide.solve(model, utility={0: 0, 10: 1}).value == 5
    assert decide.solve(model, discount=0).value == 10


@pytest.mark.parametrize(
    ("root", "message"),
    [
        (Decision("d", []), "At the root ('d'): a node needs at least one branch."),
        (Decision("", [Branch("a"), Branch("a")]), "At the root: two branches are named 'a'."),
        (
            choice(x=choice(y=Decision("d", [Branch("a", probability=1), Branch("b")]))),
            "At x > y ('d'): the branches of a decision have no probability.",
        ),
        (choice(x=choice(y="1/0")), "At x > y: '1/0' divides by zero."),
        (choice(**{"x" * 299: "1/0"}), f"At {'x' * 299}: '1/0' divides by zero."),
        (choice(**{"x" * 300: "1/0"}), f"At … {'x' * 300}: '1/0' divides by zero."),
        (chance(1, None, name="c"), "At the root ('c'): the branch '1' needs a probability."),
    ],
)
def test_a_fault_is_given_its_path(root, message):
    with pytest.raises(ModelError) as caught:
        decide.solve(root)
    assert str(caught.value) == message


@pytest.mark.parametrize("other", [chance(0.2, 0.5, 0.3), chance(0.2, 0.3, 0.5, 0)])
def test_chances_of_one_name_must_agree(other):
    with pytest.raises(ModelError, match="one uncertainty"):
        decide.solve(choice(a=chance(0.2, 0.3, 0.5), b=other))


def test_unnamed_chances_are_independent():
    solution = decide.solve(coin(coin(8, 0, "", p=0.25), 0, ""))
    assert solution.value == 1
    assert [node.name for node in solution.nodes[:2]] == ["chance 0", "chance 1"]


def test_only_a_repeated_chance_is_settled():
    solution = decide.solve(coin(coin(8, 0), choice("coin", a=0)))
    assert [(node.kind, node.settled) for node in solution.nodes[:4]] == [
        ("chance", False),
        ("chance", True),
        ("decision", False),
        ("outcome", False),
    ]


def test_the_limit_on_nodes_counts_each_use_of_a_shared_one(monkeypatch):
    monkeypatch.setattr("purtree.core.expected.resolve.MAX_NODES", 7)
    inner = choice(a=1, b=2)
    assert decide.solve(choice(a=inner, b=inner)).value == 2
    with pytest.raises(ModelError, match="limit of 7 nodes"):
        decide.solve(choice(a=inner, b=inner, c=0))
