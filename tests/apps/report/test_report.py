"""A report claims only what it has checked."""

import datetime as dt
import html
import re
import warnings

import numpy as np
import pandas as pd
import pytest
from attrs import evolve
from sklearn.metrics import roc_auc_score
from support import run

import purtree as pt
from purtree import edit, export, prune

pytestmark = pytest.mark.filterwarnings("ignore::purtree.PurtreeWarning")
HELD_OUT, SEEN = "from held-out rows", "appear to be the training rows"


@pytest.fixture(autouse=True)
def without_charts(monkeypatch):
    """They are slow, and tested with the other pictures."""
    monkeypatch.setattr("purtree.apps.report.model_page.chart_blocks", lambda *_: [])


def rows(seed, n=400, slope=3.0):
    rng = np.random.default_rng(seed)
    x, z = rng.normal(size=(2, n))
    bad = rng.random(n) < 1 / (1 + np.exp(-slope * x))
    return pd.DataFrame({"x": x, "z": z, "y": np.where(bad, "bad", "good")})


def numbers(seed, slope=3.0):
    table = rows(seed)
    return table.assign(y=slope * table.x + np.random.default_rng(seed + 99).normal(size=400))


def text(page):
    page = re.sub(r"<(style|svg)\b.*?</\1>", "", page, flags=re.DOTALL)
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", page)).split())


def report(model, data=None, **options):
    return text(export.to_html(model, data, **options))


def top(model, data=None, **options):
    return report(model, data, **options).partition("About this report")[0]


TRAIN, LATER = rows(0), rows(1)
DATA = pt.dataset(TRAIN, "y", event="bad")
TREE = pt.cart(DATA, max_depth=2)


def learned(kind):
    table = numbers(0) if "regression" in kind else TRAIN
    options = {"task": "regression"} if "regression" in kind else {"event": "bad"}
    if kind == "weights":
        table, options = table.assign(w=np.arange(400) % 3 + 0.5), {"weights": "w"}
    if kind == "shared rows":
        table = table.assign(x=table.x.mask(table.index % 7 == 0))
    grow = pt.c45 if kind == "shared rows" else pt.cart
    weights = {"class_weight": {"bad": 3}} if kind == "class weights" else {}
    tree = grow(pt.dataset(table, "y", **options), max_depth=2, **weights)
    return (pt.shorten(tree) if "list" in kind else tree), table


@pytest.mark.parametrize(
    "kind",
    ["plain", "weights", "class weights", "shared rows", "regression", "list", "regression list"],
)
def test_training_rows_are_noticed_in_any_order(kind):
    model, table = learned(kind)
    assert SEEN in top(model, test=table.sample(frac=1, random_state=0))
    other = top(model, test=table[1:])
    assert "cannot tell" in other
    assert SEEN not in other and HELD_OUT not in other


def test_training_rows_are_noticed_when_weighted_or_repeated():
    weighted = pt.dataset(TRAIN.assign(w=np.arange(400) + 0.5), "y", weights="w")
    for test in (weighted, pd.concat([TRAIN, TRAIN])):
        assert SEEN in top(TREE, test=test)


def test_held_out_is_said_only_where_the_data_show_it():
    shown = top(TREE, TRAIN, test=LATER)
    assert HELD_OUT in shown and "Warning" not in shown
    assert HELD_OUT in top(TREE, DATA, test=LATER[["x", "z", "y"]][::-1])
    for model, data, test in [
        (TREE, None, LATER),
        (TREE, rows(2), LATER),
        (edit.refresh(TREE, pt.dataset(LATER, "y")), LATER, TRAIN),
        (prune.reduced_error(LATER)(pt.cart(DATA)), TRAIN, LATER),
    ]:
        assert HELD_OUT not in top(model, data, test=test)


def test_an_overlap_is_counted():
    mixed = pd.concat([LATER[:170], TRAIN[:30]])
    assert "Warning: Of the 200 test rows, 30 are also in" in top(TREE, DATA, test=mixed)


def test_rows_that_are_equal_by_chance_are_no_overlap():
    train, later = (table.round() for table in (TRAIN, LATER))
    shown = top(pt.cart(pt.dataset(train, "y"), max_depth=2), train, test=later)
    assert "Chance could explain that" in shown and "Warning" not in shown
    coarse = later.assign(x=np.sign(later.x), z=0)
    assert "400 are also in" in top(TREE, coarse, test=coarse[::-1])


def test_an_auc_below_chance_is_the_first_thing_said():
    test = rows(1, slope=-0.3)
    auc = roc_auc_score(test.y == "bad", pt.predict_proba(TREE, test)[:, 0])
    assert f"Tree: y Warning: The AUC on the test rows is {auc:.2f}, which" in top(TREE, test=test)


def test_other_poor_results_are_warned_of():
    weak = pt.cart(pt.dataset(rows(0, slope=1), "y"))
    assert "The accuracy falls from 100.0%" in top(weak, test=rows(1, slope=1))
    assert "one answer for all would be right" in top(weak, test=rows(1, slope=-1))
    assert "cannot show how well" in top(TREE, test=LATER[LATER.y == "bad"])
    tree = learned("regression")[0]
    assert "Warning" not in top(tree, test=numbers(1))
    assert "Warning: R² on the test rows is -" in top(tree, test=numbers(1, slope=0))


def test_a_policy_opens_with_what_it_does():
    policy = pt.parse_rules("IF x > 1 THEN decline\nIF z > 1 THEN decline\nOTHERWISE take", DATA)
    declined = LATER[(LATER.x > 1) | (LATER.z > 1)]
    n, bad = len(declined), (declined.y == "bad").sum()
    shown = top(policy, test=LATER)
    assert f"Rules: action The model answers “decline” for {n / 400:.1%} of the rows" in shown
    assert f"decline {n} {n / 400:.1%} {bad} {bad / n:.1%}" in shown


def test_a_size_is_met_only_if_every_segment_has_it():
    tree = pt.cart(DATA, max_depth=1, min_share=0.12345, min_events=5)
    assert "Constraint met Each segment has at least 12.345%" in report(tree)
    for threshold in (2, 99):
        moved = edit.move_threshold(tree, [], threshold, DATA)
        assert "not met Each segment has at least 12.345%" in report(moved)
    few = edit.refresh(edit.prune_at(tree, []), DATA.take(range(4)))
    assert "not met Each segment has at least 5 events" in report(few)
    assert "none was checked" in report(pt.to_rules(tree))


def test_counts_of_two_tables_prove_no_size():
    tree = pt.cart(DATA, max_depth=2, min_share=0.01)
    mixed = edit.move_threshold(tree, [0], -1, pt.dataset(rows(1, 900), "y"))
    shown = report(mixed)
    assert "mix two tables" in shown and "cannot be checked Each segment" in shown
    assert "cannot be checked" not in report(edit.refresh(mixed, DATA))


def test_a_label_saved_against_a_direction_is_not_met():
    tree = pt.cart(DATA, max_depth=1, monotone={"x": "up"})
    turned = edit.relabel(edit.relabel(pt.cart(DATA, max_depth=1), [0], "bad"), [1], "good")
    assert "not met" not in report(tree)
    shown = report(evolve(turned, constraints=tree.constraints))
    assert "not met The answer never changes from bad to another as x rises." in shown


@pytest.mark.parametrize("lang", ["en", "zh", "zh-Hant"])
def test_a_users_words_stay_text(lang):
    words = '<script>"{0}&'
    table = TRAIN.assign(y=TRAIN.y.replace("bad", words))
    with warnings.catch_warnings(action="ignore"):
        tree = pt.cart(pt.dataset(table, "y"), max_depth=1)
    options = {"title": words, "owner": words, "purpose": words, "files": {"test": words}}
    page = export.to_html(tree, test=table, lang=lang, **options)
    assert "<script" not in page
    assert text(page).count(words) >= 5
    with pytest.raises(pt.PurtreeError, match="owner"):
        export.to_html(tree, owner=5)


def test_the_command_names_its_sources(tmp_path):
    model, data, test = (tmp_path / name for name in ("m.json", "a.csv", "b.csv"))
    pt.save(TREE, model)
    TRAIN.to_csv(data, index=False)
    LATER[:250].to_csv(test, index=False)
    flags = ["--title", "Screen", "--owner", "Risk", "--purpose", "Ranking"]
    before = dt.date.today()
    shown = text(run("report", model, "--data", data, "--test", test, *flags).stdout)
    assert shown.startswith("Screen Screen The model answers")
    assert f"Model {model.name} Data {data.name} 400 Test {test.name} 250" in shown
    assert "Purpose: Ranking Owner: Risk" in shown
    assert str(before) in shown or str(dt.date.today()) in shown


def test_how_cells_were_read_is_said_in_the_pages_language(tmp_path):
    (tmp_path / "t.csv").write_text("x,y\n5%,a\n9%,b\n", encoding="utf-8")
    tree = pt.cart(pt.dataset(tmp_path / "t.csv", "y"))
    assert "remove the sign '%' without rescaling: 'x'" in report(tree)
    assert "去掉符号 '%'" in report(tree, lang="zh")


def test_a_regressions_repeated_rows_keep_their_means():
    tree = pt.cart(pt.dataset(numbers(0), "y", task="regression"), max_depth=3)
    assert SEEN in top(tree, test=pd.concat([numbers(0)] * 2))


def test_rows_in_the_data_are_never_called_held_out():
    assert HELD_OUT not in top(TREE, TRAIN, test=pd.concat([LATER, TRAIN[:1]]))
    assert "Chance could explain" not in top(TREE, rows(2), test=LATER)
    assert "none of which is in the training data" in top(TREE, rows(2), test=LATER)


@pytest.mark.parametrize(("each", "is_unsure"), [(20, True), (30, False)])
def test_an_auc_is_unsure_within_mann_and_whitneys_bound(each, is_unsure):
    """The bound is 0.5 + 1.645 √((2n + 1) / 12n²): 0.652 for 20 a class, and 0.624 for 30."""
    tree = pt.cart(pt.dataset({"x": [0, 1] * 5, "y": ["good", "bad"] * 5}, "y", event="bad"))
    high = {20: (13, 7), 30: (19, 11)}[each]  # AUCs of 0.65 and 0.633.
    x = [int(row < n) for n in high for row in range(each)]
    shown = top(tree, test={"x": x, "y": ["bad"] * each + ["good"] * each})
    assert ("too few to tell that from chance" in shown) is is_unsure


def test_the_auc_that_is_warned_of_is_the_one_in_the_scores():
    """With shared rows, the segments would give another."""
    table = TRAIN.assign(x=TRAIN.x.mask(TRAIN.index % 3 == 0))
    tree = pt.c45(pt.dataset(table, "y", event="bad"), max_depth=1)
    trained = pt.evaluation.score(tree).auc
    for model in (tree, pt.to_rules(TREE)):
        assert "The AUC falls from" in top(model, test=rows(1, slope=-3))
    assert f"falls from {trained:.2f} in training" in top(tree, test=rows(1, slope=-3))


LOANS, NEW_LOANS = (table.assign(loan=np.arange(400) % 9 * 1000) for table in (TRAIN, LATER))
MONEY = {"amount": "loan", "payoffs": {"good": 0.1, "bad": -0.5}}
IN_FORCE = pt.parse_rules("IF x > 1 THEN decline\nOTHERWISE approve", DATA)
STUMP = pt.cart(DATA, max_depth=1, monotone={"x": "up"})
POLICY = edit.cut_off(STUMP, share=0.9)


def money_line(taken):
    """The end of a line of totals."""
    lent, lost = taken.loan.sum(), taken.loan[taken.y == "bad"].sum()
    return f"{lent:,} {lost / lent:.1%} {round(0.1 * (lent - lost) - 0.5 * lost):,}"


@pytest.mark.parametrize("given", [{"test": NEW_LOANS}, {"data": LOANS}], ids=["test", "data"])
def test_a_policy_opens_with_its_totals_below_the_earlier_ones(given):
    [table] = given.values()
    old, new = table[table.x <= 1], table[table.x <= STUMP.root.test.cuts[0]]
    shown = report(POLICY, earlier=IN_FORCE, **given, **MONEY)
    assert shown.count("Rate by amount") == 1
    assert f"approve earlier {len(old)} {len(old) / 400:.1%}" in shown
    assert f"{money_line(old)} approve this one {len(new)} {len(new) / 400:.1%}" in shown
    assert f"{money_line(new)} decline earlier" in shown
    declined = table[table.x > STUMP.root.test.cuts[0]]
    assert money_line(declined).rpartition(" ")[0] + " - " in shown
    assert "For each unit of loan, a row that is taken gains -0.5 if it is bad, 0.1 if" in shown
    assert ("from the training rows" in shown) is ("data" in given)


def test_typed_rules_have_their_money_at_the_top():
    assert money_line(NEW_LOANS[LATER.x > 1]) in top(IN_FORCE, test=NEW_LOANS, **MONEY)
    assert "from the data" in top(POLICY, NEW_LOANS, **MONEY)


def test_money_that_cannot_be_shown_is_refused():
    with pytest.raises(pt.PurtreeError, match="needs rows"):
        report(POLICY, **MONEY)
    with pytest.raises(pt.PurtreeError, match="numeric target"):
        report(learned("regression")[0], test=numbers(1), amount="z")


@pytest.mark.parametrize("event", ["bad", None])
def test_nothing_is_said_of_a_policy_that_is_true_only_of_labels(event):
    tree = STUMP if event else pt.cart(pt.dataset(TRAIN, "y"), max_depth=1)
    policy = edit.assign(edit.assign(tree, [0], "refer", name="R07"), [1], "approve")
    shown = report(policy, TRAIN, test=rows(1, slope=-1))
    labels = "(?i)accuracy|right on|recall|errors|overrid|answer never|mistake|pruner|edited"
    assert re.findall(labels, shown) == []
    assert "R07" in shown and "The leaves at node 0 were set to refer." in shown
    assert ("binds the model's rates, and not its actions" in shown) is bool(event)


def test_a_cut_off_gives_its_terms_and_has_seen_its_rows():
    policy = edit.cut_off(STUMP, LATER, max_rate=0.325, confidence=0.9)
    shown = report(policy, TRAIN, test=LATER)
    assert "at most 32.5%. That limit was to hold with a confidence of 90%. It was chosen" in shown
    assert HELD_OUT not in shown and "most profit" not in shown
    assert HELD_OUT in top(POLICY, TRAIN, test=LATER)
    assert "changed after that" in report(edit.assign(policy, [1], "approve"))
    named = report(edit.assign(policy, [1], name="R01"))
    assert "changed after that" not in named and "own function" not in named


def test_a_cut_off_that_changes_no_leaf_still_gives_its_terms():
    first = edit.cut_off(STUMP, LATER, max_rate=0.325)
    second = edit.cut_off(first, rows(2), max_rate=0.35)
    assert second.root is first.root
    assert "at most 35%" in report(second)
    assert "also chose the cut-off" in top(second, test=rows(2))
    named = edit.assign(second, [0], name="R1")
    assert edit.cut_off(named, rows(2), max_rate=0.35) is named


def test_the_first_page_warns_of_an_edit_after_the_limit():
    policy = edit.cut_off(STUMP, LATER, max_rate=0.325)
    assert "changed after that" in top(edit.assign(policy, [1], "approve"))
    assert "changed after that" not in top(
        edit.mark_seen(edit.assign(policy, [1], name="A"), TRAIN)
    )


def test_a_third_action_is_not_taken_for_a_negative_test():
    rule = edit.cut_off(TREE, LATER, ("scan", "discharge"), min_sensitivity=0.8)
    assert "likelihood ratio" in report(rule, test=rows(2))
    for path in ([1], [1, 1]):
        shown = report(edit.assign(rule, path, "admit"), test=rows(2))
        assert "break that limit" not in shown and "likelihood ratio" not in shown


def test_the_first_page_says_when_the_test_rows_chose_the_cut_off():
    policy = edit.cut_off(TREE, LATER, max_rate=0.325)
    assert "also chose the cut-off" in top(policy, test=LATER[::-1])
    assert "also chose the cut-off" not in top(policy, test=rows(2))
    assert "also chose the cut-off" not in top(edit.cut_off(TREE, LATER, share=0.5), test=LATER)


def test_a_policy_of_many_segments_is_said_in_short():
    tree = pt.cart(DATA, max_depth=3)
    policy = edit.assign(edit.assign(tree, [0], "approve"), [1], "decline")
    short = top(policy).partition("In short")[2]
    assert re.search(rf"Action x . {tree.root.test.cuts[0]} \w+ OTHERWISE \w+ $", short)
    assert "Action Debt " in top(policy, titles={"x": "Debt"}).partition("In short")[2]
    assert "In short" not in top(edit.assign(STUMP, [0], "approve")) + top(tree)


@pytest.mark.parametrize(
    ("goal", "words"),
    [
        ({"max_rate": 0.325}, "rows that get approve have a rate of at most 32.5%."),
        ({"min_sensitivity": 0.8}, "at least 80.0% of the events get decline."),
    ],
)
def test_the_first_page_gives_the_limit_and_warns_where_it_is_broken(goal, words):
    policy = edit.cut_off(TREE, LATER, **goal)
    for kept in (top(policy), top(policy, test=rows(2))):
        assert words in kept and "break that limit" not in kept
    noise = rows(3, slope=0)
    is_approved, is_bad = pt.predict(policy, noise) == "approve", noise.y == "bad"
    found = is_bad[is_approved].mean() if "max_rate" in goal else 1 - is_approved[is_bad].mean()
    assert f"{words} The test rows break that limit, with {found:.1%}." in top(policy, test=noise)


def test_a_rule_that_was_edited_to_find_no_event_breaks_its_limit():
    rule = edit.cut_off(TREE, LATER, ("scan", "discharge"), min_sensitivity=0.8)
    assert "break that limit, with 0.0%" in top(edit.assign(rule, [], "discharge"), test=rows(2))


def test_training_rows_break_no_limit():
    lucky = LATER.assign(y="good")
    lucky.loc[lucky.x > 2, "y"] = "bad"
    assert "break that limit" not in top(edit.cut_off(TREE, lucky, max_rate=0.03))


def test_a_regression_has_segments_without_test_rows():
    tree = pt.cart(pt.dataset(numbers(0), "y", task="regression"), max_depth=1)
    assert "Segments The mean of y" in report(tree)


def test_a_policy_is_said_in_short_where_that_halves_its_rules():
    assert "In short" in top(edit.assign(edit.assign(TREE, [0], "approve"), [1], "decline"))


def test_rates_that_do_no_better_than_one_leaf_are_warned_of():
    words = "no better than one rate for all"
    assert words in top(pt.cart(DATA, max_depth=0), test=LATER)
    assert words not in top(TREE, test=LATER)


def test_long_segments_are_printed_below_their_figures():
    assert "folds" not in export.to_html(TREE).partition("</style>")[2]
    assert 'class="wide stacks folds"' in export.to_html(TREE, titles={"x": "x" * 100})


def test_a_policy_gives_its_payoffs_and_says_which_rows_each_cited_node_has():
    policy = edit.cut_off(STUMP, LATER, payoffs={"good": 2, "bad": -3})
    shown = report(edit.assign(policy, [1], "refer"))
    assert "most profit. A row that is taken gains -3 if it is bad, 2 if it is good." in shown
    assert f"Node Conditions 1 {STUMP.site([1]).conditions[0]}" in shown
    merged = edit.prune_at(edit.assign(edit.assign(policy, [1], "refer"), [], "refer"), [])
    assert "1 A later change removed this node." in report(merged)


def test_a_page_marks_what_must_not_be_broken_or_shrunk_too_far():
    page = export.to_html(POLICY, test=NEW_LOANS)
    assert re.search(r'<td class="short"[^>]*>approve<', page)
    assert not re.search(r'<td class="short"[^>]*>IF ', page)
    least, width = re.search(r'--least: (\d+)px"><svg[^>]*? width="(\d+)"', page).groups()
    assert int(least) == pytest.approx(0.75 * int(width), abs=0.5)


def test_the_command_takes_money(tmp_path):
    pt.save(POLICY, model := tmp_path / "policy.json")
    NEW_LOANS.to_csv(test := tmp_path / "test.csv", index=False)
    money = ["--amount", "loan", "--payoffs", "good=0.1", "bad=-0.5"]
    run("report", model, "--test", test, *money, "-o", page := tmp_path / "page.html")
    taken = NEW_LOANS[LATER.x <= STUMP.root.test.cuts[0]]
    assert money_line(taken) in text(page.read_text(encoding="utf-8"))
