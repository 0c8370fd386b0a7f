"""The files of SilverDecisions."""

import json
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import shared
from support.decisions import (
    FACTORY_FILE,
    fewer,
    load_text,
)

import purtree as pt
from purtree import decide, export
from purtree.errors import ModelError


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("rockefellerWithParamsNoRandom", (1075, 525, 750, 2250)),
        ("payoffrules_pass", (Fraction(7, 3), Fraction(-7, 3), Fraction(3, 2), 102)),
        ("policies", (Fraction(1, 2), Fraction(-1, 6), 0, 4)),
        ("treatments", (5, Fraction(3, 2), 5, 5)),
    ],
)
def test_silverdecisions_values(name, values):
    model = decide.load(shared("silverdecisions", f"{name}.json"))
    settings = [{}, {"goal": "min"}, {"criterion": "maximin"}, {"criterion": "maximax"}]
    assert tuple(decide.solve(model, **s).value for s in settings) == values
    if name == "policies":
        assert () in [tie.path for tie in decide.solve(model).ties]


def test_silverdecisions_keeps_two_criteria():
    table = decide.frontier(decide.load(shared("silverdecisions", "treatments.json")))
    assert {(1.5, 1.25), (2, 2), (5, 4)} <= {(row.cost, row.effect) for row in table}


def silver(kind, edges=(), **more):
    return {"type": kind, "name": "n", "childEdges": list(edges), **more}


def edge(payoff, node=None, probability="#"):
    return {
        "name": "",
        "payoff": payoff,
        "probability": probability,
        "childNode": node or silver("terminal"),
    }


OLD_SILVER = {
    "SilverDecisions": "0.6.0",
    "code": "a = random()\nb = 2",
    "expressionScope": {"a": 0.25},
    "trees": [
        silver(
            "chance",
            [
                edge("b", silver("chance", [edge("b"), edge([0, 9])], code="b = b * 4"), "a"),
                edge(1),
            ],
        )
    ],
}


def test_old_silverdecisions_files_with_scopes_and_draws(tmp_path):
    assert decide.solve(load_text(json.dumps(OLD_SILVER), tmp_path)).value == 0.25 * (2 + 4) + 0.75


@fewer
@given(st.sampled_from([FACTORY_FILE.read_text(), json.dumps(OLD_SILVER, indent=1)]), st.data())
def test_fuzzed_files_load_whole_or_are_refused(tmp_path_factory, text, draw):
    pieces = [
        "",
        "[",
        "]",
        "{}",
        "[]",
        ": ",
        "\n",
        "*a",
        "&a ",
        "null",
        "-",
        "1e999",
        "(",
        "?",
        "**",
        "rest",
        "\\ud800",
    ]
    for _ in range(10):
        start = draw.draw(st.integers(0, len(text)))
        piece = draw.draw(st.sampled_from(pieces) | st.text(max_size=3))
        changed = text[:start] + piece + text[start + draw.draw(st.integers(0, 12)) :]
        try:
            model = load_text(changed, tmp_path_factory.getbasetemp())
        except pt.PurtreeError:
            continue
        assert export.to_text(decide.solve(model))


def load_tree(root, **more):
    return decide.load({"trees": [root], **more})


def test_taken_names_are_numbered_and_missing_ones_counted():
    edges = [{**edge(1), "name": name} for name in ("a", "a", "", "a")]
    model = load_tree(silver("decision", edges, code="x = 2; rest = x"), code="x = 1 # one")
    assert [branch.name for branch in model.root.branches] == ["a", "a (2)", "3", "a (3)"]
    assert dict(model.parameters) == {"x": "1", "x_2": "2", "rest_2": "x_2"}


def test_chances_are_one_only_if_they_are_named_alike_and_agree():
    def toss(p, name="n"):
        return edge(0, silver("chance", [edge(1, probability=p), edge(0)], name=name))

    tosses = [toss(0.5), toss(0.5), toss(0.2), toss(0.5, ""), toss(0.2, "")]
    model = load_tree(silver("decision", tosses, name="d"))
    assert [node.name for node in model.root.children] == ["n", "n", "n (2)", "", ""]


@pytest.mark.parametrize(
    ("given", "names"),
    [
        (["cost", "qaly"], ["cost", "qaly"]),
        (["cost", "cost"], ["payoff 1", "payoff 2"]),
        (["cost", ""], ["payoff 1", "payoff 2"]),
        (["cost", ["qaly"]], ["payoff 1", "payoff 2"]),
        (None, ["payoff 1", "payoff 2"]),
    ],
)
def test_a_second_criterion_has_weight_0(given, names):
    model = load_tree(silver("decision", [edge([3, 4])]), payoffNames=given)
    assert list(model.payoffs) == [(names[0], 1), (names[1], 0)]
    assert decide.solve(model).value == 3


def test_an_empty_payoff_is_0_and_no_second_criterion():
    model = load_tree(
        silver("decision", [edge(["", ""]), edge([3, 0]), edge(None, {"type": "terminal"})])
    )
    assert model.payoffs == ()
    assert [node.amount for node in decide.solve(model).nodes[1:]] == [0, 3, 0]


def test_the_title_and_the_rule_are_kept():
    model = load_tree(silver("terminal"), title="Plan", rule="mini-max")
    assert (model.name, model.goal, model.criterion) == ("Plan", "min", "maximin")


def test_several_trees_are_refused():
    with pytest.raises(pt.PurtreeError, match="has 2 trees"):
        decide.load({"trees": [silver("decision", [edge(n)]) for n in (1, 2)]})


@pytest.mark.parametrize(
    ("trees", "words"),
    [
        ([], "has no tree"),
        ("x", "'trees' is absent or damaged"),
        (["x"], "where a mapping belongs"),
        ([silver("terminal", [edge(1)])], "no type of node with branches"),
        ([silver("decision", [edge({})])], "'payoff' is damaged"),
        ([silver("terminal", code="1 + 1")], "not an assignment"),
        ([silver("decision", [edge(1)] * 2)], "cannot use aliases"),
    ],
)
def test_a_damaged_file_is_refused(trees, words):
    with pytest.raises(ModelError, match=words):
        decide.load({"trees": trees})
