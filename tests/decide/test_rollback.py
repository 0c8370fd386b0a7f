import copy
import json
import math
import pickle
from fractions import Fraction

import attrs
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from support import SAMPLES, reference, shared

import purtree as pt
from purtree import decide, examples, export
from purtree.decide import Branch, Chance, Decision, Model, Outcome

SAMPLE = SAMPLES / "decision-v1.yaml"
LARGE, SMALL = "build the large plant", "build the small plant"


@pytest.fixture
def factory():
    return examples.factory()


def options(solution):
    return [solution.at([name]).branch_value for name in (LARGE, SMALL)]


def test_factory_rollback(factory):
    for model in (factory, decide.load(SAMPLE)):
        solution = decide.solve(model)
        assert (type(solution.value), solution.value, options(solution)) == (int, 719, [680, 719])
        later = [
            solution.at([SMALL, "good", option]).branch_value for option in ("expand", "stay small")
        ]
        assert (later, solution.ties) == ([930, 560], ())


def test_factory_policy(factory):
    rules = pt.to_rules(decide.solve(factory))
    assert [(r.conditions, r.conclusion, r.support, r.value) for r in rules] == [
        ((), SMALL, 1, 719),
        ((pt.OneOf("demand", ("good",)),), "expand", 0.7, 930),
    ]
    assert list(pt.predict(rules, {"demand": [None, "good", "poor"]})) == [SMALL, "expand", SMALL]
    assert "IF demand = good THEN expand" in export.to_text(rules)


def test_factory_risk_profiles(factory):
    good, poor = Fraction(7, 10), Fraction(3, 10)
    staged, large, small = decide.strategies(factory)
    assert (staged.profile, staged.chance_of_loss) == (((320, poor), (890, good)), 0)
    assert (large.profile, large.chance_of_loss) == (((-1000, poor), (1400, good)), poor)
    assert (small.value, staged) == (460, decide.solve(factory).strategy)


def test_factory_information(factory):
    assert decide.evpi(factory, "demand") == 357
    table = {"good": {"up": 0.8, "down": 0.2}, "poor": {"up": 0.2, "down": 0.8}}
    for test in (0.8, table):
        survey = decide.information(factory, "demand", test)
        assert survey.value == Fraction("206.4")
        assert dict(survey.findings[0].posterior)["good"] == Fraction(56, 62)


def test_factory_discounting_and_utility(factory):
    assert options(decide.solve(factory, discount=0.1)) == approx([186.50, 245.97], abs=0.005)
    for attitude in ({"risk_tolerance": 500}, {"utility": lambda gain: -math.exp(-gain / 500)}):
        assert options(decide.solve(factory, **attitude)) == approx([-407.52, 643.25], abs=0.005)
    assert decide.solve(factory, risk_tolerance=0.001).value == approx(320, abs=0.01)
    assert decide.solve(factory, risk_tolerance=1e15).value == approx(719)


def test_factory_sensitivity(factory):
    [change] = decide.breakpoints(factory, "p_good")
    assert (change.at, change.below[0].option, change.above[0].option) == (
        Fraction(44, 61),
        SMALL,
        LARGE,
    )
    # Expanding must cost under 39/0.7 more for the small plant to stay ahead of 680.
    assert [c.at for c in decide.breakpoints(factory, "expansion_cost")] == [400 + Fraction(390, 7)]
    cases = decide.sensitivity(factory, {"p_good": [0.5, 0.7], "large_cost": [500, 600]})
    assert [case.value for case in cases] == [605, 605, 780, 719]
    swings = {s.parameter: (s.low.value, s.high.value) for s in decide.tornado(factory)}
    assert next(iter(swings)) == "p_good" and swings["large_cost"] == (800, 719)


def test_a_narrow_policy_and_an_irrational_breakpoint_are_found():
    root = Decision(
        "d",
        [
            Branch("a", amount="0.503 - x"),
            Branch("b", amount="0.0001"),
            Branch("c", amount="x - 0.503"),
        ],
    )
    assert [c.at for c in decide.breakpoints(Model(root, {"x": 0}), "x")] == [
        Fraction("0.5029"),
        Fraction("0.5031"),
    ]
    root = Decision("d", [Branch("a", amount="x^2"), Branch("b", amount=2)])
    assert [c.at for c in decide.breakpoints(Model(root, {"x": 1}), "x", 0, 3)] == approx([2**0.5])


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


def load_text(text, folder):
    (folder / "model.yaml").write_text(text, encoding="utf-8")
    return decide.load(folder / "model.yaml")


def test_old_silverdecisions_files_with_scopes_and_draws(tmp_path):
    assert decide.solve(load_text(json.dumps(OLD_SILVER), tmp_path)).value == 0.25 * (2 + 4) + 0.75


def coin(heads, tails, name="coin"):
    return Chance(
        name, [Branch("heads", heads, probability=0.5), Branch("tails", tails, probability="rest")]
    )


def test_minimising_and_sunk_costs():
    inner = Decision("inner", [Branch("one", Outcome(1)), Branch("ten", Outcome(10))])
    assert (
        decide.solve(
            Decision("outer", [Branch("five", amount=5), Branch("on", inner)]), goal="min"
        ).value
        == 1
    )
    solution = decide.solve(
        Decision("play", [Branch("pay", coin(Outcome(0), Outcome(100)), amount=-10)])
    )
    assert (solution.value, solution.at(["pay"]).value, solution.at(["pay"]).total) == (40, 50, 40)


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


def test_files_keep_text_and_share_aliases(tmp_path):
    text = """
        parameters: {yield: 2^3, 概率: 25%}
        tree:
          decision: on
          branches:
            yes:
              then: &gamble
                chance: no
                branches: {01: {probability: 概率, amount: yield}, null: {probability: rest}}
            no: {amount: 0.1 + 0.2, then: *gamble}
            stop:
    """
    solution = decide.solve(load_text(text, tmp_path))
    assert [node.branch for node in solution.nodes[1:6]] == ["yes", "no", "stop", "01", "null"]
    assert solution.value == Fraction("2.3")
    document = {"tree": {"decision": "d", "branches": {"🙂": 1e3, "b": {"amount": -2}}}}
    assert (
        decide.solve(load_text(json.dumps(document, indent="\t"), tmp_path)).at(["🙂"]).total
        == 1000
    )


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("rest, yearly: -40", "0.7, yearly: -40", rf"At {LARGE} \('demand'\).*sum to 1.4"),
        ("p_good: 0.7", "p_good: -0.1", "negative"),
        ("p_good: 0.7", "p_good: 0,7", "not arithmetic"),
        ("p_good: 0.7", "p_good: p_good", "depend on themselves"),
        ("-large_cost", "-lage_cost", f"At {LARGE}.*Did you mean 'large_cost'"),
        ("yearly: 200", "yearly: 1/(p_good - 0.7)", f"At {LARGE} > good.*divides by zero"),
        ("yearly: 200", "yearly: 9^9^9", "within"),
        ("yearly: 200", "yearly: __import__('os')", "not arithmetic"),
        ("yearly: 200", "yearly: " + "1+" * 300 + "1", "limit of 500"),
        ("yearly: 200", "yearlly: 200", "line 15.*Did you mean 'yearly'"),
        ("yearly: 200", "yearly: 1,200", "line 15.*'200' is not a known key"),
        (", years: 10}", "}", "given with yearly"),
        ("stay small", "expand", "line 28.*twice"),
        ("          probability: p_good\n", "          probability: 0.5\n", "one uncertainty"),
        ("{yearly: 80, years: 7}", "{decision: more}", "line 28.*at least one branch"),
        ("tree:", "trea:", "not a decision model"),
        ("tree:", "tree: [", r"line \d+: this is not YAML"),
    ],
)
def test_bad_files_name_the_place(old, new, words, tmp_path):
    with pytest.raises(pt.PurtreeError, match=words):
        load_text(SAMPLE.read_text().replace(old, new), tmp_path)


def test_limits(tmp_path):
    lines = ["tree:", "  decision: d", "  branches:", "    b0: &b0 {amount: 1}"]
    lines += [
        f"    b{i}: &b{i} {{decision: d, branches: {{x: *b{i - 1}, y: *b{i - 1}}}}}"
        for i in range(1, 60)
    ]
    with pytest.raises(pt.PurtreeError, match="limit of 1,000,000 nodes"):
        load_text("\n".join(lines), tmp_path)
    with pytest.raises(pt.PurtreeError, match="refers to nothing complete"):
        load_text("tree: &a {decision: d, branches: {x: *a}}", tmp_path)
    for opening in ("[", "[\n"):  # On one line, the parser's own limit can come first.
        with pytest.raises(pt.PurtreeError, match=r"nested past|nesting depth"):
            load_text(opening * 100_000, tmp_path)
    pick = Decision("pick", [Branch("a"), Branch("b")])
    with pytest.raises(pt.PurtreeError, match="limit of 100,000 strategies"):
        decide.strategies(Chance("c", [Branch(i, pick, probability="rest") for i in range(40)]))


def test_a_deep_model():
    node = Outcome(1)
    for i in range(2500):
        node = Decision("go on?", [Branch("stop"), Branch("go", coin(node, Outcome(1), f"c{i}"))])
    assert decide.solve(node).value == 1
    assert pickle.loads(pickle.dumps(node)) == copy.deepcopy(node) == node != node.children[1]
    assert hash(pickle.loads(pickle.dumps(node))) == hash(node) and len(repr(node)) < 100
    assert len(pt.to_rules(decide.solve(node))) == 2500


@given(st.sampled_from([SAMPLE.read_text(), json.dumps(OLD_SILVER, indent=1)]), st.data())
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


ODDS = {"u": ["0.2", "0.8"], "v": ["1/3", "1/6", "1/2"]}
amounts = st.integers(-9, 9)


def forks(below):
    steps = st.lists(st.tuples(below, amounts), min_size=3, max_size=3)

    def chance(name, parts):
        pairs = zip(ODDS[name], parts, strict=False)
        return Chance(
            name, [Branch(i, n, amount=a, probability=p) for i, (p, (n, a)) in enumerate(pairs)]
        )

    decision = steps.map(
        lambda parts: Decision("d", [Branch(i, n, amount=a) for i, (n, a) in enumerate(parts[:2])])
    )
    return decision | st.builds(chance, st.sampled_from(list(ODDS)), steps)


models = forks(st.recursive(amounts.map(Outcome), forks, max_leaves=5))
SETTINGS = [{}, {"criterion": "maximin"}, {"criterion": "maximax"}, {"risk_tolerance": 5}]


@given(models, st.sampled_from(["max", "min"]), st.sampled_from(SETTINGS))
def test_rollback_is_the_best_of_all_strategies(root, goal, settings):
    every = decide.strategies(root, goal=goal, **settings)
    best = (max if goal == "max" else min)(strategy.value for strategy in every)
    assert decide.solve(root, goal=goal, **settings).value == approx(best, abs=1e-9)
    assert all(sum(p for _, p in strategy.profile) == 1 for strategy in every)


@given(models, st.sampled_from(["max", "min"]), st.fractions(0, 1, max_denominator=20))
def test_a_test_is_worth_no_more_than_perfect_information(root, goal, accuracy):
    model = Model(
        Decision(
            "d",
            [
                Branch("a", root),
                Branch(
                    "b",
                    Chance("u", [Branch(0, probability=0.2, amount=9), Branch(1, probability=0.8)]),
                ),
            ],
        ),
        goal=goal,
    )
    assert 0 <= decide.information(model, "u", accuracy).value <= decide.evpi(model, "u")


@given(models, st.fractions("1/10", 10, max_denominator=10), amounts)
def test_an_affine_change_keeps_the_policy(root, scale, shift):
    def changed(node, children):
        if not children:
            return Outcome(node.value * scale + shift)
        pairs = zip(node.branches, children, strict=True)
        return type(node)(
            node.name, [attrs.evolve(b, then=c, amount=b.amount * scale) for b, c in pairs]
        )

    before, after = decide.solve(root), decide.solve(pt.fold(changed, root))
    assert (after.strategy.choices, after.ties) == (before.strategy.choices, before.ties)
    assert after.value == before.value * scale + shift


def test_best_actions_on_credit_g():
    data, _ = reference("credit-g")
    tree = pt.cart(data, max_depth=3)
    rules = decide.best_actions(
        tree, {"accept": {"good": 0, "bad": -5}, "refuse": {"good": -1, "bad": 0}}
    )
    good, bad = pt.predict_proba(tree, data).T
    assert list(pt.predict(rules, data)) == [
        "accept" if 5 * b <= g else "refuse" for g, b in zip(good, bad, strict=True)
    ]
    priced = pt.cart(data, max_depth=3, costs={("bad", "good"): 5})
    assert sum(rule.value * rule.support for rule in rules) == approx(
        -pt.evaluation.score(priced).cost
    )
    with pytest.raises(pt.PurtreeError, match="no payoff for 'bad'"):
        decide.best_actions(tree, {"accept": {"good": 0}})


@pytest.mark.parametrize(
    ("branch", "words"),
    [("{amount: 1,270}", "a comma ends a value"), ("{amount：1，then: a: b}", "ASCII")],
)
def test_mistyped_punctuation_is_named(branch, words, tmp_path):
    with pytest.raises(pt.PurtreeError, match=words):
        load_text(f"tree:\n  decision: d\n  branches:\n    a: {branch}\n", tmp_path)
