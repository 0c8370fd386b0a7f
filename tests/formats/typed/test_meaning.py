"""What conditions and conclusions mean for the columns of a dataset or a model."""

import datetime as dt
import logging

import pytest
from support import quiet, table
from support.policies import typed

import purtree as pt


def matches(premise, data, **rows):
    return pt.predict(pt.parse_rules(f"IF {premise} THEN 1\nELSE 0", data), rows).tolist()


def refused(message):
    return pytest.raises(pt.PurtreeError, match=message)


@pytest.mark.parametrize(
    ("written", "bound"), [("1,500", 1500), ("-1,234,567.5", -1234567.5), ("1e3", 1000)]
)
def test_digits_may_be_grouped(written, bound):
    assert typed(f"IF x > {written} THEN p|ELSE q")[0].conditions == (pt.Interval("x", bound),)


@pytest.mark.parametrize("written", ["1,50", "0,500", "1234,567", "inf", "1e999", "nan", "$5"])
def test_a_doubtful_number_is_refused(written):
    with refused("line 1, column 8: 'x' needs a number"):
        typed(f"IF x > {written} THEN p|ELSE q")


def test_a_comma_groups_no_digits_in_a_column_with_a_decimal_comma(saved):
    data = quiet(saved("x;y\n0,5;p\n1,25;q\n2,75;q\n"))
    assert list(data.column("x")) == [0.5, 1.25, 2.75]
    with refused("'1,500' has two readings.* Write 1.5 or 1500"):
        pt.parse_rules("IF x > 1,500 THEN p\nELSE q", data)


def test_a_number_may_have_the_unit_of_its_column(saved):
    rules = pt.parse_rules("IF x > $1,500 THEN p\nELSE q", quiet(saved("x,y\n$5,p\n$7,q\n")))
    assert rules[0].conditions == (pt.Interval("x", 1500),)


@pytest.mark.parametrize(
    ("cells", "bound", "wanted"),
    [
        ([dt.time(8, 29), dt.time(8, 30)], "08:30", "a time such as 08:30"),
        ([dt.date(2024, 2, 28), dt.date(2024, 2, 29)], "2024-02-29", "a date such as"),
        ([dt.datetime(2024, 1, 1, h) for h in (8, 9)], "2024-01-01 09:00", "a time such as 2024"),
    ],
)
def test_times_and_dates_are_bounds(cells, bound, wanted):
    data = table(t=cells, y=[0, 1])
    assert matches(f"t >= {bound}", data, t=cells) == [0, 1]
    with refused(f"column 9: 't' needs {wanted}"):
        matches("t >= soon", data)


@pytest.mark.parametrize(
    ("premise", "found"),
    [
        ("g < mid", [1, 0, 0, 0]),
        ("g <= mid", [1, 1, 0, 0]),
        ("g > mid", [0, 0, 1, 0]),
        ("g >= mid †", [0, 1, 1, 1]),
        ("g != mid", [1, 0, 1, 0]),
        ("g is missing", [0, 0, 0, 1]),
        ("g is known", [1, 1, 1, 0]),
        ("g > high †", [0, 0, 0, 1]),
    ],
)
def test_ordered_categories_take_every_sign(premise, found):
    grades = ["low", "mid", "high"]
    data = table(g=grades, y=[0, 1, 1], ordinal={"g": grades})
    assert matches(premise, data, g=[*grades, None]) == found


def test_a_condition_that_no_category_meets_is_refused():
    with refused("line 1, column 4: no category of 'k' meets"):
        typed("IF k not in {a, b, c} THEN p|ELSE q")


def test_classes_keep_their_type_and_actions_are_text():
    classes = typed("IF x > 1 THEN y = 1|ELSE 0", y=[0, 1, 1])
    assert ([rule.conclusion for rule in classes], classes.action) == ([1, 0], None)
    actions = typed("IF x > 1 THEN queue = 1|ELSE 0", y=[0, 1, 1])
    assert [rule.conclusion for rule in actions] == ["1", "0"]
    assert (actions.action.name, actions.schema.target.name) == ("queue", "y")


def test_actions_without_a_name_get_one_that_is_free():
    assert typed("ELSE go").answer.name == "action"
    assert typed("ELSE go", action=[1, 2, 3]).answer.name not in ("action", "y")


def test_named_actions_may_be_like_classes():
    rules = typed("IF x > 1 THEN step = baad|ELSE step = good", y=["bad", "good", "good"])
    assert [rule.conclusion for rule in rules] == ["baad", "good"]


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        ("step = go", "move = stay", "line 2, column 6: line 1 concludes 'step', not this"),
        ("step = go", "status = good", "line 1, column 15: 'step' is not the target"),
        ("statsu = bad", "good", "line 1, column 15: 'statsu' is not the target. .* 'status'"),
        ("good", "status = fair", "line 2, column 15: 'fair' is no category .* For an action"),
        ("good", "de-faulted", "line 2, column 6: 'de-faulted' is no class .* 'defaulted'"),
        ("good", "defaultd", "line 2, column 6: 'defaultd' is no class .* 'defaulted'"),
        ("good", "abd", "line 2, column 6: 'abd' is no class .* 'bad'"),
    ],
)
def test_a_slip_in_a_conclusion_is_refused(first, second, message):
    data = table("status", x=[1, 2, 3], status=["bad", "good", "defaulted"])
    with refused(message):
        pt.parse_rules(f"IF x > 1 THEN {first}\nELSE {second}", data)


def test_an_action_among_classes_is_noted(caplog):
    with caplog.at_level(logging.INFO, "purtree"):
        typed("IF x > 1 THEN p|ELSE refer")
    assert "line 2: 'refer' is no class, so all conclusions are actions" in caplog.text


def test_an_action_that_holds_a_class_earns_a_warning():
    with pytest.warns(pt.PurtreeWarning, match="line 3: 'maybe bad' is no class"):
        typed("IF x > 2 THEN good|IF x > 1 THEN refer|ELSE maybe bad", y=["bad", "good", "good"])


@pytest.mark.parametrize("pair", [("decline", "declined"), ("Tier 1", "tier 1")])
def test_actions_that_are_nearly_the_same_need_quotes(pair):
    with pytest.raises(pt.PurtreeError, match=r"line 2.*nearly the same"):
        typed("IF x > 1 THEN {}|ELSE {}".format(*pair))
    rules = typed('IF x > 1 THEN "{}"|ELSE "{}"'.format(*pair))
    assert pt.parse_rules(pt.export.to_text(rules), rules).actions == pair
    assert rules.actions == pair


@pytest.mark.parametrize(
    "pair",
    [
        ("send to queue 11", "send to queue 12"),
        ("activation", "activating"),
        ("contractor", "contractee"),
        ("inspection", "inspectian"),
    ],
)
def test_numbered_or_less_alike_actions_earn_none(pair):
    assert typed("IF x > 1 THEN {}|ELSE {}".format(*pair)).actions == pair


def test_a_regression_concludes_numbers_or_only_actions():
    data = table(x=[1, 2], y=[0.5, 1.5], task="regression")

    def answers(first, second):
        return [
            rule.conclusion
            for rule in pt.parse_rules(f"IF x > 1 THEN {first}\nELSE {second}", data)
        ]

    assert answers("y = 1,200", "0") == [1200, 0]
    assert answers("go", "stay") == ["go", "stay"]
    assert answers("step = go", "5") == ["go", "5"]
    with refused("line 2, column 6: 'y' needs a number"):
        answers("5", "stay")
    with refused("line 1, column 19: 'y' needs a number"):
        answers("y = go", "stay")


@pytest.mark.parametrize(
    ("text", "match", "origin"),
    [
        ("IF x > 1 THEN p|ELSE q", "first", "written"),
        ("IF x > 1 THEN p|IF x <= 1 † THEN q", "one", "written"),
        ("FIRST p|IF x > 1 THEN q", "last", "policy"),
        ("FIRST p", "last", "policy"),
    ],
)
def test_the_text_says_which_rule_wins(text, match, origin):
    assert (typed(text).match, typed(text).origin) == (match, origin)


def test_a_model_lends_its_costs_to_classes_but_not_to_actions():
    tree = pt.cart(table(x=[1, 2], y=["p", "q"]), costs={("p", "q"): 5, ("q", "p"): 1})
    assert tree.costs
    assert pt.parse_rules("ELSE p", tree).costs == tree.costs
    assert not pt.parse_rules("ELSE go", tree).costs


def test_a_list_lends_its_actions():
    policy = typed('IF x > 1 THEN "ask if unsure"|ELSE go')
    assert pt.parse_rules("ELSE ask if unsure", policy)[0].conclusion == "ask if unsure"


def test_columns_come_from_a_dataset_or_a_model():
    with refused("needs a dataset or a model, not dict"):
        pt.parse_rules("ELSE p", {"x": [1]})


@pytest.mark.parametrize(("idle", "more"), [(10, []), (12, ["2 more rules can never fire."])])
def test_ten_rules_that_cannot_fire_are_named(idle, more):
    with pytest.warns(pt.PurtreeWarning) as said:
        typed("# Mine|ELSE p" + "|IF x > 1 THEN q" * idle)
    reason = "can never fire: the rules before it take all its rows."
    named = [f"line {rule + 1}: rule {rule} {reason}" for rule in range(2, 12)]
    assert [str(warning.message) for warning in said] == named + more
