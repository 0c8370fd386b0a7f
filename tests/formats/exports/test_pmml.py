"""PMML gives the tree's label, probability and rule number in two evaluators."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from support import table
from support.cases import awkward_tree, reference_case
from support.databases import by_jpmml, by_pypmml
from support.strategies import fitted, rows_for

import purtree as pt
from purtree.testing.strategies import AWKWARD

pytestmark = pytest.mark.xdist_group("pmml")
EVALUATORS = pytest.mark.parametrize("evaluate", [by_pypmml, by_jpmml])


def agree(evaluate, model, rows):
    results, name = evaluate(model, rows), model.schema.target.name
    assert [r[f"predicted_{name}"] for r in results] == pt.predict(
        model, rows, unknown="route"
    ).tolist()
    assert [int(r["node_id"]) for r in results] == [pt.why(model, r).rule.number for r in rows]
    is_pooled = pt.to_rules(model).origin == "shortened"
    for code, label in enumerate(() if is_pooled else model.schema.classes):
        shares = [result[f"probability_{label}"] for result in results]
        assert shares == approx(
            pt.predict_proba(model, rows, unknown="route")[:, code].tolist(), abs=1e-15
        )


@EVALUATORS
@pytest.mark.parametrize("name", ["credit-g", "hypothyroid", "labor", "breast-cancer", "autompg"])
def test_reference_sets(evaluate, name):
    for tree, rows, _ in reference_case(name):
        agree(evaluate, tree, rows[-40:])
        agree(evaluate, pt.shorten(tree), rows[-40:])


@given(fitted(kinds=("numeric", "text", "awkward", "code", "truth", "ordinal")), st.data())
def test_pypmml_agrees(grown, draw):
    agree(by_pypmml, grown[0], draw.draw(rows_for(grown[0])))


def test_jpmml_agrees():
    by_jpmml(awkward_tree(), [])

    @given(fitted(), st.data())
    def check(grown, draw):
        agree(by_jpmml, grown[0], draw.draw(rows_for(grown[0])))

    check()


@EVALUATORS
@pytest.mark.parametrize("first", [440301199001, 0.5, 2**60 + 1])
def test_codes_that_are_no_small_integers(evaluate, first):
    codes = [first, first + 1, first + 2]
    tree = pt.id3(table(c=codes, y=list("abc"), categorical=["c"]))
    agree(evaluate, tree, [{"c": code} for code in [*codes, first + 9, None]])
    labelled = pt.id3(table(c=list("abc"), y=codes, categorical=["y"]))
    given_back = [r["predicted_y"] for r in evaluate(labelled, [{"c": c} for c in "abc"])]
    assert list(map(type(first), given_back)) == codes


@EVALUATORS
def test_a_policy_and_awkward_text(evaluate):
    results = evaluate(awkward_tree(), [{"my col": text} for text in AWKWARD])
    assert [result["predicted_y"] for result in results] == AWKWARD[::-1]
    policy = pt.to_rules(pt.decide.solve(pt.examples.factory()))
    assert evaluate(policy, [{"demand": "good"}])[0]["predicted_action"] == "expand"
