"""Numbers in decision files have one reading, or are refused."""

import pytest

from purtree import decide
from purtree.cli import main


@pytest.fixture
def worth(saved):
    def solve(payment, more=""):
        text = f"{more}\ntree:\n  decision: d\n  branches:\n    a:\n      {payment}\n"
        return decide.solve(decide.load(saved(text, "m.yaml"))).value

    return solve


@pytest.mark.parametrize(
    "payment",
    [
        *(f"yearly: [{own}]" for own in ("1,500, 2,500", "1,500,2,500", "1,500", "1,5, 2,5")),
        *(f"amount: {own}" for own in ("min(2,000, 900)", "max(1, min(2,500,900 - 1, 3))")),
        *(f"amount: {own}" for own in ("(500)", "（500）", "log(2,500)", "max(0,5, 2)")),
        "yearly: [100, (500)]",
    ],
)
def test_a_second_reading_is_refused(worth, payment):
    with pytest.raises(ValueError, match=r"line \d+.* two readings"):
        worth(payment)


@pytest.mark.parametrize(
    ("payment", "value"),
    [
        ("yearly: [1, 500]", 501),
        ("yearly: [100,200,300]", 600),
        ("yearly: [10,20]", 30),
        ("amount: min(2,500)", 2),
        ("amount: max(0,min(1, 2))", 1),
        ("amount: (-500)", -500),
        ("amount: abs(500)", 500),
    ],
)
def test_one_reading_is_taken(worth, payment, value):
    assert worth(payment) == value


def test_json_needs_no_blanks(saved):
    text = '{"tree":{"decision":"d","branches":{"a":{"yearly":[50,100,80]}}}}'
    assert decide.solve(decide.load(saved(text, "m.json"))).value == 230


@pytest.mark.parametrize(
    ("flags", "status"),
    [
        (["--sensitivity", "p=1,500"], 2),
        (["--sensitivity", "p=900,1200"], 0),
        (["--sensitivity", "p=800,900"], 0),
        (["--set", "p=(500)"], 2),
        (["--set", "p~normal(1,000)", "--simulate", "10"], 2),
        (["--set", "p~triangular(50,100,2000)", "--simulate", "10"], 0),
    ],
)
def test_flags_are_read_alike(saved, capsys, flags, status):
    path = saved("parameters: {p: 1200}\ntree: {decision: d, branches: {a: p, b: 5}}", "m.yaml")
    assert main(["decide", str(path), *flags]) == status
    assert ("two readings" in capsys.readouterr().err) == bool(status)


@pytest.mark.parametrize("name", ["m.yaml", "m.json"])
@pytest.mark.parametrize("odd", "\x85\u2028\u2029\x7f\ufeff")
def test_any_character_is_saved(tmp_path, name, odd):
    model = decide.load({"tree": {"decision": f"a{odd}b", "branches": {f"c {odd} d": 1, "e": 2}}})
    decide.save(model, tmp_path / name)
    assert decide.load(tmp_path / name) == model
