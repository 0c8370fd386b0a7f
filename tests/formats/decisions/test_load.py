"""Reading decision files, and naming their faults."""

import json
from fractions import Fraction

import pytest
from support import SAMPLES
from support.decisions import (
    FACTORY_FILE,
    LARGE,
    WELL_FILE,
    load_text,
)

import purtree as pt
from purtree import decide
from purtree.decide import Branch, Chance, Decision
from purtree.errors import ModelError, PurtreeWarning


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


def test_the_second_version_of_the_file_opens():
    solution = decide.solve(decide.load(WELL_FILE), criterion="expected", discount=0)
    assert solution.at(["test", "wet"]).probability == Fraction(1, 2)
    assert solution.at(["test", "wet", "dig"]).branch_value == -20 + Fraction(4, 5) * (30 + 40 + 5)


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
        load_text(FACTORY_FILE.read_text().replace(old, new), tmp_path)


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
        model = decide.load(saved(WELL_FILE.read_text().replace(old, new), "model.yaml"))
        decide.simulate(model, criterion="expected")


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


@pytest.mark.parametrize(
    ("branch", "words"),
    [("{amount: 1,270}", "a comma ends a value"), ("{amount：1，then: a: b}", "ASCII")],
)
def test_mistyped_punctuation_is_named(branch, words, tmp_path):
    with pytest.raises(pt.PurtreeError, match=words):
        load_text(f"tree:\n  decision: d\n  branches:\n    a: {branch}\n", tmp_path)


def with_branches(text):
    return f"tree:\n  decision: d\n  branches: {text}\n"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "must hold one model"),
        ("a: 1\n---\nb: 2", "must hold one model"),
        ("[tree]", "not a decision model"),
        ("name: x\ntree:", "line 2: the tree is empty"),
        ("version: 3\ntree: {value: 1}", "versions 1 to 2, not '3'"),
        ("name: x\n[a]: 1", "line 2: a key must be text"),
        ("name: x\nname: y", "line 2: 'name' is given twice"),
        ("name: x\na: b: c", "line 2: this is not YAML or JSON: [^.]*.$"),
        ("name: \x01", "yaml: this is not YAML"),
        ("name: [x]\ntree: {value: 1}", r"line 1: name needs a single value\.$"),
        ("name:\ntree: {value: 1}", "line 1: name needs a single value. Within"),
        ("parameters: 5\ntree: {value: 1}", "line 1: 'parameters' must hold lines"),
        ("tests: {t: {of: c}}\ntree: {value: 1}", 'line 1: a test needs "of" and "likelihood"'),
        ("utility:\n  0: 0\n  1: 5\n  2: 4\n  3: 6\ntree: {value: 1}", "line 4: utility must rise"),
        ("tree: {value: 1, decision: d}", "'decision' is not a known key"),
        (with_branches("{a: {yearly: []}}"), "line 3: yearly needs an amount for each year"),
        (with_branches("{a: {yearly: [1, [2]]}}"), "yearly needs an amount for each year"),
        (with_branches("{a: {yearly: [1, null]}}"), "yearly needs an amount for each year"),
        (with_branches("{a: {yearly: [1, 000]}}"), "a comma ends a year's amount"),
        (with_branches("{a: {amount: [1]}}"), "amount needs a single value"),
        (with_branches("{a: {years: {b: 1}}}"), "years needs a single value"),
        (with_branches("{a: 1,270}"), "line 3: 1,270 has a comma"),
        (with_branches("{a: {value: 1, decision: e}}"), "value ends a path"),
        (with_branches("{a: {decision: e, chance: f}}"), 'give "decision" or "chance"'),
        (with_branches("{a: {then: {}, branches: {}}}"), 'give "decision" or "chance"'),
        (with_branches("\n    a: 1\n    b: x"), "line 5: At b: 'x' is not a parameter"),
        (
            with_branches("\n    a:\n      chance: c\n      branches: {b: 1, c: {probability: 1}}"),
            "line 6: At a .*needs a probability",
        ),
    ],
)
def test_a_malformed_file_is_refused(tmp_path, text, words):
    with pytest.raises(ModelError, match=words):
        load_text(text, tmp_path)


@pytest.mark.parametrize(
    ("text", "amounts"),
    [
        ("{a: 1, b}", [1, 0]),
        ("{a: 1, 2: 3}", [1, 3]),
        ("{a: (+1), 2}", [1, 0]),
        ("{a: ~, 2}", [0, 0]),
        ("\n    a: 1\n    2:", [1, 0]),
        ("{a: 10, 2: 3}", [10, 3]),
    ],
)
def test_a_branch_may_be_a_bare_amount_or_a_bare_name(tmp_path, text, amounts):
    solution = decide.solve(load_text(with_branches(text), tmp_path))
    assert [node.amount for node in solution.nodes[1:]] == amounts


def test_only_an_unquoted_null_is_empty(tmp_path):
    for written, name in [("null", ""), ("'null'", "null")]:
        assert (
            load_text(f"tree: {{decision: {written}, branches: {{a: 1}}}}", tmp_path).root.name
            == name
        )


def test_a_dict_is_read_like_a_file():
    tree = {"decision": None, "branches": {1: 2.5, "b": None, "c": {"yearly": (1, 2)}}}
    expected = [Branch("1", amount=2.5), Branch("b"), Branch("c", yearly=[1, 2])]
    assert decide.load({"tree": tree}).root == Decision("", expected)
    with pytest.raises(ModelError, match=r"^the tree is empty\.$"):
        decide.load({"tree": {}})


def test_a_fault_names_its_file(tmp_path):
    with pytest.raises(ModelError, match=r"model\.yaml: line 1: the tree is empty\.$"):
        load_text("tree: {}", tmp_path)


def test_the_limit_on_nesting_is_exact(tmp_path, monkeypatch):
    monkeypatch.setattr("purtree.formats.decisions.document.MAX_NESTING", 3)
    shallow = {"tree": {"decision": "d", "branches": {"a": 1}}}
    deep = {"tree": {"decision": "d", "branches": {"a": {"amount": 1}}}}
    assert load_text(json.dumps(shallow), tmp_path) == decide.load(shallow)
    with pytest.raises(ModelError, match="nested past the limit of 3"):
        load_text(json.dumps(deep), tmp_path)
    with pytest.raises(ModelError, match="nested past the limit of 3"):
        decide.load(deep)


def test_years_need_a_yearly_amount_even_if_it_is_zero(tmp_path):
    with pytest.raises(ModelError, match="line 3: The branch 'a' has years without yearly"):
        load_text(with_branches("{a: {amount: 1, years: 2}}"), tmp_path)
    model = load_text(with_branches("{a: {amount: 1, yearly: 0, years: 2}}"), tmp_path)
    decide.save(model, tmp_path / "again.yaml")
    assert decide.solve(decide.load(tmp_path / "again.yaml")).value == 1


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("name", ["wait-v2.yaml", "wait-v2.json"])
def test_a_wait_that_the_first_release_saved_keeps_its_answer(tmp_path, name, newline):
    (path := tmp_path / name).write_text((SAMPLES / name).read_text(), newline=newline)
    with pytest.warns(PurtreeWarning, match="'wait again' has years without yearly"):
        model = decide.load(path)
    assert decide.solve(model).value == Fraction(1890, 11)
    decide.save(model, path)
    assert decide.load(path) == model


@pytest.mark.parametrize(
    ("name", "saved", "typed"),
    [
        ("wait-v2.yaml", "version: 2\n", ""),
        ("wait-v2.yaml", "version: 2", "version: 1"),
        ("wait-v2.yaml", "sell: 200", "sell: {amount: 200}"),
        ("wait-v2.json", '"version": "2"', '"version": 2'),
        ("wait-v2.json", '"discount": "0.1"', "discount: 0.1"),
    ],
)
def test_a_version_does_not_excuse_a_typed_wait(tmp_path, name, saved, typed):
    with pytest.raises(ModelError, match="years without yearly"):
        load_text((SAMPLES / name).read_text().replace(saved, typed), tmp_path)


def test_years_without_yearly_are_not_saved(tmp_path):
    with pytest.raises(ModelError, match="years without yearly"):
        decide.save(Decision("", [Branch("a", amount=1, years=2)]), tmp_path / "model.yaml")


@pytest.mark.parametrize("name", ["demand", '""'])
def test_only_some_chances_may_have_probabilities(tmp_path, name):
    known = "{chance: coin, branches: {heads: {probability: 1, amount: 2}}}"
    unknown = f"{{chance: {name}, branches: {{good: 9, poor: 3}}}}"
    model = load_text(with_branches(f"{{a: {known}, b: {unknown}}}"), tmp_path)
    assert decide.solve(model, criterion="maximin").value == 3
