"""Tests and Bayes' rule, several payoffs, uncertain parameters, utility tables and saved models."""

import math
from fractions import Fraction
from itertools import product

import pytest
import yaml
from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from support import SAMPLES, run, shared

import purtree as pt
from purtree import decide, examples, export
from purtree.decide import Branch, Chance, Decision, Model, Outcome

SAMPLE = SAMPLES / "decision-v2.yaml"


def book(name):
    return decide.load(shared("decisions", f"{name}.yaml"))


def test_the_oil_problem():
    solution = decide.solve(oil := book("oil"))
    assert (solution.value, solution.at(["no survey"]).value) == (123, 100)
    assert [rule.conclusion for rule in pt.to_rules(solution)] == ["do the survey", "drill", "sell"]
    paths = [["favorable"], ["favorable", "drill", "oil"], ["unfavorable", "drill", "oil"]]
    shares = [solution.at(["do the survey", *path]).probability for path in paths]
    assert shares == [Fraction(3, 10), Fraction(1, 2), Fraction(1, 7)]
    assert decide.evpi(oil, "land") == decide.information(oil, "land").value == 119.5
    assert decide.evpi(oil, "sounding") == 30
    assert [case.value for case in decide.sensitivity(oil, {"p_oil": [0, 1]})] == [90, 700]
    assert decide.breakpoints(oil, "p_oil")[0].at == Fraction(68, 404)
    assert "1/7 ≈ 0.1429" in pt.explain(oil, lang="zh")


TENTHS = st.integers(1, 9).map(lambda n: Fraction(n, 10))


@given(st.permutations(["truth", "a", "b"]), st.lists(TENTHS, min_size=5, max_size=5))
def test_paths_have_their_joint_probability_in_any_order(order, numbers):
    prior, yes = numbers[0], {"a": numbers[1:3], "b": numbers[3:]}
    node = Outcome()
    for name in reversed(order):
        shares = (prior, "rest") if name == "truth" else (None, None)
        node = Chance(
            name, [Branch(r, node, probability=p) for r, p in zip("01", shares, strict=True)]
        )
    tests = [decide.Test(n, "truth", {t: {0: yes[n][t], 1: "rest"} for t in (0, 1)}) for n in "ab"]
    solution = decide.solve(Model(node, tests=tests))
    for path in product("01", repeat=3):
        seen = dict(zip(order, map(int, path), strict=True))
        expected = abs(seen["truth"] - prior) * math.prod(
            abs(seen[n] - yes[n][seen["truth"]]) for n in "ab"
        )
        assert math.prod(solution.at(path[:n]).probability for n in (1, 2, 3)) == expected


def test_the_five_treatments():
    model = book("treatments")
    assert decide.solve(model).value == 187_200
    assert [
        (r.cost, float(r.effect), r.icer, r.dominated)
        for r in decide.frontier(model, "cost", "qaly")
    ] == [
        (2600, 5.6, None, None),
        (11400, 5.9, None, "extendedly"),
        (16800, 6.8, Fraction(35500, 3), None),
        (32000, 6.5, None, "strictly"),
        (41400, 7.4, 41000, None),
    ]


def test_silverdecisions_keeps_two_criteria():
    table = decide.frontier(decide.load(shared("silverdecisions", "treatments.json")))
    assert {(1.5, 1.25), (2, 2), (5, 4)} <= {(row.cost, row.effect) for row in table}


def test_the_factory_with_an_uncertain_demand():
    model = evolve(examples.factory(), uncertain={"p_good": "beta(7, 3)"})
    found = decide.simulate(model, 200_000)
    assert found.best["build the large plant"] == pytest.approx(
        stats.beta.sf(44 / 61, 7, 3), abs=0.004
    )
    assert found.evpi == pytest.approx(82.71, abs=1)
    assert found.standard_error == pytest.approx(
        570 * stats.beta.std(7, 3) / 200_000**0.5, rel=0.01
    )
    assert found.mean == pytest.approx(719, abs=4 * found.standard_error)
    assert (
        decide.simulate(model, 50, 1)
        == decide.simulate(model, 50, 1)
        != decide.simulate(model, 50, 2)
    )


def test_later_decisions_do_not_know_the_draw():
    later = Decision("later", [Branch("bet", amount="x"), Branch("pass", amount=1)])
    model = Model(
        Decision("now", [Branch("go", later)]), {"x": 0}, uncertain={"x": "uniform(-4, 4)"}
    )
    found = decide.simulate(model, 100_000)
    assert (found.mean, found.evpi) == (1, pytest.approx(9 / 16, abs=0.02))


def test_draws_pass_through_all_the_arithmetic():
    model = decide.load(SAMPLE)
    narrow = {name: f"normal({value}, 0)" for name, value in model.parameters}
    found = decide.simulate(model, 5, uncertain=narrow, criterion="expected")
    assert found.mean == pytest.approx(float(decide.solve(model, criterion="expected").value))


def test_a_dirichlet_and_the_acceptability_curve():
    found = decide.simulate(book("three-way"), 100_000, uncertain={"sales": "dirichlet(1, 1, 2)"})
    assert found.mean == pytest.approx(125, abs=0.5)
    options = [Branch("none"), Branch("pill", amount={"cost": 100, "qaly": "q"})]
    model = Model(
        Decision("", options),
        {"q": 0},
        payoffs={"qaly": 1, "cost": -1},
        uncertain={"q": "uniform(0, 1)"},
    )
    curve = decide.simulate(model, prices=[50, 200, 400]).acceptability
    assert [shares["pill"] for _, shares in curve] == pytest.approx([0, 0.5, 0.75], abs=0.02)


def test_at_the_models_own_price_the_curve_is_the_simulation():
    found = decide.simulate(decide.load(SAMPLE), 2000, prices=[5], criterion="expected")
    assert found.acceptability == ((5, found.best),)


def coin(name, then):
    return Chance(name, [Branch(side, then(side), probability=0.5) for side in "ht"])


def test_knowing_two_chances_together():
    def guess(same):
        return coin("a", lambda a: coin("b", lambda b: Outcome(10 * ((a == b) == same))))

    model = Decision("guess", [Branch("same", guess(True)), Branch("other", guess(False))])
    assert decide.evpi(model, ["a", "b"]) == decide.information(model, ["a", "b"]).value == 5
    with pytest.warns(pt.PurtreeWarning, match="'b' and 'a' have the same outcomes"):
        assert decide.evpi(model, "a") == 0


def test_a_utility_table():
    model = Model(
        coin("c", lambda side: Outcome(100 * (side == "h"))), utility={0: 0, 20: 0.4, 100: 1}
    )
    assert decide.solve(model).value == Fraction(100, 3)
    assert "EU = 0.5 × 1 + 0.5 × 0 = 0.5" in pt.explain(model)
    assert "wait" not in str(decide.solve(model))


def test_each_year_is_discounted_from_when_it_falls():
    later = Decision("", [Branch("more", yearly=[0, 1331])])
    model = Decision("", [Branch("go", later, amount=-50, yearly=[110])])
    assert decide.solve(model, discount=0.1).value == -50 + 100 + 1000


def test_linked_probabilities_bound_the_ranges():
    model = book("three-way")
    assert [change.at for change in decide.breakpoints(model, "p_low")] == [Fraction(17, 40)]
    assert decide.sensitivity(model, "p_low")[-1].parameters == (("p_low", Fraction(11, 20)),)
    grid = decide.sensitivity(model, {"p_low": [0.1, 0.6], "p_mid": [0.1, 0.6]})
    assert [bool(case.fault) for case in grid] == [False, False, False, True]
    assert "do not go together" in export.to_text(grid)


@pytest.mark.parametrize("suffix", ["yaml", "json"])
def test_what_is_saved_loads_equal(tmp_path, suffix):
    odd = [
        Branch("null", Outcome(Fraction(1, 3)), amount=0.1),
        Branch("a: {b}\n", yearly=2, years=3),
        Branch(""),
    ]
    models = [
        decide.load(SAMPLE),
        examples.factory("zh"),
        Model(Decision("~", odd), {"x": 1e-7}),
        Model(Outcome(3)),
    ]
    for model in models:
        decide.save(model, path := tmp_path / f"model.{suffix}")
        assert decide.load(path) == model
    assert decide.load(yaml.safe_load(SAMPLE.read_text())) == models[0]


def test_the_second_version_of_the_file_opens():
    solution = decide.solve(decide.load(SAMPLE), criterion="expected", discount=0)
    assert solution.at(["test", "wet"]).probability == Fraction(1, 2)
    assert solution.at(["test", "wet", "dig"]).branch_value == -20 + Fraction(4, 5) * (30 + 40 + 5)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("wet: 0.2, dry: rest", "wet: 0.2, dry: 0.7", "line 13: .*sum to 0.9"),
        ("{wet: 0.", "{wet: 0 * 0.", "line 9: .*'wet'.*cannot occur"),
        ("{cash: -2}", "{cahs: -2}", "line 17: .*'cahs' was never declared.*'cash'"),
        ("0: 0.6", "0: 1.2", "line 7: utility must rise"),
        ("beta(5, 5)", "normal(0.5, 1)", "line 6: A draw of 'p' is out of range"),
        ("beta(5, 5)", "beta(5)", "line 6: .*takes 2 numbers"),
    ],
)
def test_a_fault_is_given_its_line(saved, old, new, message):
    with pytest.raises(pt.PurtreeError, match=message):
        model = decide.load(saved(SAMPLE.read_text().replace(old, new), "model.yaml"))
        decide.simulate(model, criterion="expected")


def test_years_without_yearly_are_told_of():
    with pytest.warns(pt.PurtreeWarning, match="years without yearly"):
        decide.solve(Decision("", [Branch("wait", amount=5, years=3)]))


def test_the_command_line_and_the_report(tmp_path):
    flags = [
        "--criterion",
        "expected",
        "--frontier",
        "--simulate",
        100,
        "--evpi",
        "ground,probe",
        "--lang",
        "zh",
    ]
    parts = ["贝叶斯公式", "成本效果分析", "可接受曲线", "信息的价值"]
    printed = run("decide", SAMPLE, *flags, "--chart", tmp_path / "curve.svg")
    page = export.to_html(decide.solve(decide.load(SAMPLE)), lang="zh")
    assert all(part in text for part in parts for text in (printed.stdout, page)), printed.stderr


def test_a_harm_is_a_negative_effect():
    options = [
        Branch("none", amount={"deaths": 0.1}),
        Branch("treat", amount={"cost": 10_000, "deaths": 0.02}),
    ]
    table = decide.frontier(Model(Decision("", options), payoffs={"cost": -1, "deaths": -1e6}))
    assert [row.icer for row in table] == [None, 125_000]
