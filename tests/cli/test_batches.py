"""A batch that the model cannot read is refused, and no command loses another's file."""

from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import betabinom

import purtree as pt
from purtree.errors import DataError

JOBS = ["clerk", "self-employed", "nurse", "driver"]


def loans(seed, n=400):
    rng = np.random.default_rng(seed)
    job, rate, pay = rng.choice(JOBS, n), rng.integers(2, 60, n), rng.integers(20, 200, n)
    is_bad = (job == "self-employed") | (rate > 45) | (pay < 50)
    columns = {"job": job, "rate": [f"{r}%" for r in rate], "pay": [f"{p}K" for p in pay]}
    return pd.DataFrame(columns | {"y": np.where(is_bad, "bad", "good")})


def plain(cells):
    return cells.str[:-1].astype(int)


@pytest.fixture
def tree(cli):
    loans(0).to_csv("train.csv", index=False)
    cli("fit train.csv -t y --event bad --algorithm cart -o m.json")
    return pt.load("m.json")


FAULTS = {
    "renamed": ("job", lambda c: c.replace("self-employed", "freelance"), "freelance"),
    "coded": ("job", lambda c: c.map(JOBS.index), "does not know"),
    "blank": ("job", lambda c: "", "is blank"),
    "nearly blank": ("pay", lambda c: c.where(c.index < 5), "is blank"),
    "fractions": ("rate", lambda c: plain(c) / 100, "no unit"),
    "thousands": ("pay", lambda c: plain(c) * 1000, "no unit"),
}


@pytest.mark.filterwarnings("ignore::purtree.errors.PurtreeWarning")
@pytest.mark.parametrize(("name", "spoil", "said"), FAULTS.values(), ids=FAULTS)
def test_a_batch_that_cannot_be_read_is_refused(cli, tree, name, spoil, said):
    rows = loans(1, 100)
    rows.assign(**{name: spoil(rows[name])}).to_csv("new.csv", index=False)
    judges = (pt.evaluation.score, pt.evaluation.segments, lambda t, r: pt.compare(t, t, r))
    for use in (pt.predict, pt.predict_proba, *judges):
        with pytest.raises(DataError, match=said):
            use(tree, "new.csv")
    with pytest.raises(DataError, match=said):
        pt.edit.cut_off(tree, "new.csv", max_rate=0.3)
    assert "--unknown route" in cli("predict m.json new.csv -q", 2)[1]
    assert said in cli("report m.json --test new.csv", 2)[1]
    assert len(cli("predict m.json new.csv --proba --rule --unknown route")[0].splitlines()) == 101
    pt.evaluation.drift(tree, "new.csv")
    pt.prune.reduced_error("new.csv")(tree)


def test_ordinary_batches_pass(tree):
    rows = loans(1)
    rows = rows.assign(rate=plain(rows.rate), pay=plain(rows.pay))
    assert pt.predict(tree, rows).tolist() == rows.y.tolist()
    assert len(pt.predict(tree, rows.assign(job=None))) == 400
    assert len(pt.predict(tree, rows.assign(job=rows.job.where(rows.index > 5, "pilot")))) == 400
    assert len(pt.predict(tree, rows[rows.pay > 180])) > 20
    assert pt.predict(tree, {"job": "pilot", "rate": 50, "pay": 90}).tolist() == ["bad"]
    with pytest.raises(DataError, match="no unit"):
        pt.predict(tree, {"job": "clerk", "rate": 5, "pay": 125_000})


@pytest.mark.filterwarnings("ignore::purtree.errors.PurtreeWarning")
def test_a_long_tail_of_categories_is_expected():
    rng = np.random.default_rng(0)

    def towns(n):
        codes = rng.zipf(1.3, n)
        return {"town": [f"t{code}" for code in codes], "y": codes % 2}

    tree = pt.cart(pt.dataset(towns(300), "y", categorical=["town"]), max_depth=1)
    for n in [10, 100, 3000] * 10:
        assert len(pt.predict(tree, towns(n))) == n
    rows = towns(300)
    with pytest.raises(DataError, match="capital"):
        pt.predict(tree, {"town": ["capital" if town == "t1" else town for town in rows["town"]]})


def test_the_rows_of_verify_are_answered_in_silence(cli, tree):
    cli("verify m.json -o rows.csv")
    assert cli("predict m.json rows.csv")[1] == ""
    assert len(pt.predict(tree, pt.witnesses(tree) * 20))


def test_a_misspelt_category_in_a_typed_rule_is_refused(cli, tree):
    Path("r.txt").write_text("IF job = self-employd THEN decline\nOTHERWISE approve\n")
    assert "Did you mean 'self-employed'" in cli("predict r.txt train.csv", 2)[1]
    Path("r.txt").write_text("IF job = pilot THEN decline\nOTHERWISE approve\n")
    cli("predict r.txt train.csv")


@pytest.mark.parametrize(
    ("known", "new"), [("Two_and_Half_Fin", "One_and_Half_Fin"), ("employed", "unemployed")]
)
def test_another_word_is_no_slip(known, new):
    tree = pt.id3(pt.dataset({"x": [known, "z"], "y": [0, 1]}, "y"))
    with pytest.raises(DataError, match=r"does not know\.$"):
        pt.predict(tree, {"x": new}, unknown="error")


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("fit --example weather -o", "mine.csv"),
        ("fit --example weather -o", "mine.txt"),
        ("edit model.json -o", "mine.csv"),
        ("predict model.json weather.csv --keep -o", "mine.csv"),
        ("export model.json -o", "mine.csv"),
        ("export model.json --format sql -o", "mine"),
        ("verify model.json -o", "mine.csv"),
        ("report model.json -o", "mine.csv"),
        ("example weather -o", "mine.csv"),
        ("fit --example weather --hold-out 0.3 --save-parts a.csv", "mine.csv"),
    ],
)
def test_a_users_table_is_kept(cli, command, name):
    table = Path("weather.csv").read_text().replace("sunny", "clear") + "\n"
    Path(name).write_text(table)
    assert "--force" in cli(f"{command} {name}", 2)[1]
    assert Path(name).read_text() == table
    assert not Path("a.csv").exists()
    cli(f"{command} {name} --force")
    assert Path(name).read_text() != table
    cli(f"{command} {name}")


def test_only_a_model_replaces_a_model(cli):
    cli("fit --example weather -o other.json")
    cli("fit --example watermelon -o other.json")
    assert "holds a model" in cli("export model.json -o other.json", 2)[1]


def test_a_report_names_no_folder(cli, tmp_path):
    page = cli(f"report '{tmp_path / 'model.json'}' --test '{tmp_path / 'weather.csv'}'")[0]
    assert "weather.csv" in page
    assert tmp_path.name not in page


@pytest.mark.parametrize(
    ("had", "blank", "is_refused"), [(0, 92, True), (0, 60, False), (220, 97, False)]
)
def test_a_column_is_gone_if_nearly_all_is_blank_and_in_training_most_was_not(
    cli, had, blank, is_refused
):
    def write(name, size, gaps):
        x = [None] * gaps + list(range(size - gaps))
        frame = pd.DataFrame({"x": x, "z": 1, "y": [(own or 0) > 20 for own in x]})
        frame.to_csv(name, index=False)

    write("train.csv", 400, had)
    write("new.csv", 100, blank)
    tree = pt.cart(pt.dataset("train.csv", "y", numeric=["x"]))
    with pytest.raises(DataError, match="is blank in") if is_refused else nullcontext():
        assert len(pt.predict(tree, "new.csv")) == 100


@pytest.mark.parametrize("singles", [0, 30])
def test_unknown_categories_are_refused_from_where_the_beta_binomial_puts_them(singles):
    known = ["a", "b"] * 100 + [f"rare {n}" for n in range(singles)]
    tree = pt.cart(pt.dataset({"k": known, "y": [own == "a" for own in known]}, "y"))
    size = len(known) + singles  # Training's rare rows count twice.
    a, b = 2 * singles + 1 + 0.05 * size, size - 2 * singles + 1
    first = int(betabinom.isf(0.001, 500, a, b)) + 1

    def batch(odd):
        return {"k": [f"new {n}" for n in range(odd)] + ["a"] * (500 - odd)}

    assert len(pt.predict(tree, batch(first - 1))) == 500
    with pytest.raises(DataError, match=f"in {first} of 500 rows"):
        pt.predict(tree, batch(first))


@pytest.mark.parametrize(
    ("old", "is_kept"), [("a,b\n1,2\n", True), ("Some notes\nof mine\n", False), ("a,b\n", False)]
)
def test_text_replaces_text_and_not_a_table_under_any_name(cli, old, is_kept):
    Path("out.txt").write_text(old)
    cli("export model.json -o out.txt", status=2 * is_kept)
    assert (Path("out.txt").read_text() == old) == is_kept


def test_blanks_in_place_of_a_category_are_refused(tree):
    rows = loans(1)
    rows.assign(job=rows.job.replace("nurse", "")).to_csv("new.csv", index=False)
    with pytest.raises(DataError, match="'job' is blank"):
        pt.predict(tree, "new.csv")
    for fine in (rows.assign(job=rows.job.where(rows.index % 4 > 0)), rows[rows.job != "nurse"]):
        fine.to_csv("new.csv", index=False)
        assert len(pt.predict(tree, "new.csv")) == len(fine)


@pytest.mark.filterwarnings("ignore::purtree.errors.PurtreeWarning")
@pytest.mark.parametrize(
    ("job", "odd", "size", "is_refused"),
    [
        ("self-employd", 5, 50, True),
        ("selfemployed", 5, 50, True),
        ("self-employd", 4, 50, False),
        ("self-employd", 5, 100, False),
        ("pilot", 5, 50, False),
    ],
)
def test_a_near_miss_is_refused_sooner_than_a_new_category(tree, job, odd, size, is_refused):
    rows = loans(1, size)
    rows = rows.assign(job=rows.job.where(rows.index >= odd, job), rate=9, pay=90)
    with pytest.raises(DataError, match="nearly matches") if is_refused else nullcontext():
        assert len(pt.predict(tree, rows)) == size


def test_a_short_run_of_common_blanks_is_answered(cli):
    rows = loans(0)
    rows.assign(pay=rows.pay.where(rows.index % 2 == 0)).to_csv("train.csv", index=False)
    tree = pt.cart(pt.dataset("train.csv", "y"))
    loans(1, 99).assign(pay="").to_csv("short.csv", index=False)
    assert len(pt.predict(tree, "short.csv")) == 99
    loans(1, 100).assign(pay="").to_csv("long.csv", index=False)
    with pytest.raises(DataError, match="is blank"):
        pt.predict(tree, "long.csv")


@pytest.mark.filterwarnings("ignore::purtree.errors.PurtreeWarning")
@pytest.mark.parametrize(("name", "spoil", "said"), FAULTS.values(), ids=FAULTS)
def test_a_models_text_refuses_what_the_model_does(tree, name, spoil, said):
    rows = loans(1, 100)
    rows.assign(**{name: spoil(rows[name])}).to_csv("new.csv", index=False)
    with pytest.raises(DataError, match=said):
        pt.predict(pt.parse_rules(pt.export.to_text(tree), tree), "new.csv")


def test_a_typo_in_a_column_that_the_model_does_not_test_is_refused(cli):
    loans(0).to_csv("rows.csv", index=False)
    cli("fit rows.csv -t y -a cart --max-depth 0 -o m.json")
    Path("typo.txt").write_text("IF job = self-employd THEN decline\nOTHERWISE approve")
    for line in ("predict typo.txt rows.csv", "edit typo.txt --data rows.csv"):
        assert "nearly matches" in cli(f"{line} --like m.json", 2)[1]
    Path("right.txt").write_text("IF job = self-employed THEN decline\nOTHERWISE approve")
    assert "decline" in cli("predict right.txt rows.csv --like m.json")[0]
