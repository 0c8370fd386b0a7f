"""The command line, run as a user would."""

import csv
import errno
import io
import json
import os
import signal
import sqlite3
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import polars as pl
import pytest
from support import need, run, shared

import purtree as pt
from purtree.cli import main

EXAMPLES = Path(pt.examples.__file__).parent
WEATHER = "weather.csv -t Play --ignore No"


def records(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_fit_then_predict_on_credit_g(tmp_path):
    source, model = shared("reference", "credit-g.csv"), tmp_path / "model.json"
    fitted = run("fit", source, "--target", "class", "-o", model)
    assert "IF checking_status" in fitted.stdout
    assert "Read 1,000 rows" in fitted.stderr
    answers = [row["prediction"] for row in records(run("predict", model, source).stdout)]
    truth = [row["class"] for row in records(source.read_text())]
    assert sum(a == b for a, b in zip(answers, truth, strict=True)) > 700  # The majority's score.


def test_results_and_notes_are_kept_apart(cli):
    out, err = cli(f"fit {WEATHER} -a id3 --order table")
    assert out == pt.export.to_text(pt.id3(pt.examples.weather()))
    assert "Read 14 rows" in err
    assert "categorical (3)" in err
    assert cli(f"fit {WEATHER} -a id3 --order table --quiet") == (out, "")


@pytest.mark.parametrize(
    ("options", "leaves"),
    [
        ("", 8),
        ("--prune rep --valid", 3),
        ("--pre-prune --valid", 3),
        ("-p collapse,rep --valid", 3),
    ],
)
def test_the_books_pruning(cli, options, leaves):
    valid = "watermelon-valid.csv" * bool(options)
    cli(f"fit --example watermelon_train -a id3 --prefer 脐部 {options} {valid} -o m.json")
    assert pt.load("m.json").n_leaves == leaves


def test_growing_options_reach_the_library(cli):
    cli(
        "fit weather-numeric.csv -t Play --ignore No -a cart --criterion gain --max-depth 2 "
        "--cuts Humidity=75,90 --class-weight no=2 --cost no yes 3 --order table -o m.json"
    )
    assert pt.load("m.json") == pt.cart(
        pt.examples.weather_numeric(),
        criterion="gain",
        max_depth=2,
        cuts={"Humidity": [75, 90]},
        class_weight={"no": 2},
        costs={("no", "yes"): 3},
    )


def test_predict_keeps_columns_beside_the_answer(cli):
    rows = records(cli("predict model.json weather.csv --keep --proba --rule")[0])
    assert list(rows[0])[-5:] == ["Play", "prediction", "p_no", "p_yes", "rule"]
    assert [row["prediction"] for row in rows] == [row["Play"] for row in rows]
    assert {row["rule"] for row in rows if row["Outlook"] == "overcast"} == {"1"}


def test_standard_input_in_an_ascii_locale():
    done = run("fit", "-", "-t", "y", "-a", "cart", stdin="x,y\n1,是\n2,否\n", LC_ALL="C")
    assert "IF x > 1.5 THEN y = 否" in done.stdout


def test_evaluate_a_model(cli):
    cli("fit --example watermelon_train -a id3 --prefer 脐部 -o m.json")
    line = "evaluate m.json watermelon-valid.csv --chart c.png --format json"
    found = json.loads(cli(line)[0])
    assert (found["training"]["errors"], found["test"]["errors"]) == (0, 4)
    rules = json.loads(cli("segments m.json watermelon-valid.csv --format json")[0])
    assert sum(rule["support"] for rule in rules) == 7
    assert sum(rule["support"] * (rule["confidence"] or 0) for rule in rules) == 3
    assert Path("c.png").read_bytes().startswith(b"\x89PNG")


def test_evaluate_compares_the_pruners(cli):
    lines = cli(f"evaluate {WEATHER} --folds 3")[0].splitlines()
    assert [line.split()[0] for line in lines[1:]] == ["none", "rep", "pep", "mep", "ebp", "ccp"]


def test_exported_sql_runs(cli):
    sql = cli("export model.json -f sql --dialect sqlite --shorten")[0]
    row = "SELECT 'sunny' AS Outlook, 'High' AS Humidity, 0 AS Windy"
    assert sqlite3.connect(":memory:").execute(f"SELECT {sql} FROM ({row})").fetchone() == ("no",)


@pytest.mark.parametrize(
    ("suffix", "write"),
    [
        *{"txt": "text", "md": "markdown", "csv": "csv", "json": "json", "py": "python"}.items(),
        *{"sql": "sql", "pmml": "pmml", "svg": "svg", "dot": "dot", "mmd": "mermaid"}.items(),
    ],
)
def test_the_suffix_names_the_format(cli, suffix, write):
    cli(f"export model.json -o out.{suffix}")
    expected = getattr(pt.export, f"to_{write}")(pt.load("model.json"))
    assert Path(f"out.{suffix}").read_bytes().decode().rstrip() == expected.rstrip()


@pytest.mark.parametrize(
    ("line", "parts"),
    [
        ("explain --example loan --lang zh", "0.9710 0.4200 如果"),
        ("explain model.json --row Outlook=rain Windy=true Humidity=", "no, rain Windy"),
        ("explain model.json --row 3 --data weather.csv", "yes, overcast"),
        ("explain model.json --prune pep", "PEP kept"),
        ("explain factory.yaml", "max(680, 719)"),
        ("export model.json --generalize weather.csv", "different OTHERWISE"),
        ("export factory.yaml", "demand expand"),
        ("export model.json --payoff go yes 1 --payoff go no -1", "go"),
        ("decide", "680 930 560 719 rejected"),
        ("decide factory.yaml --discount 0.1", "186.5 245.97"),
        ("decide --risk-tolerance 500", "-407.52 643.25"),
        ("decide --evpi demand --information demand=0.8", "357 206.4"),
        ("decide --breakpoints p_good --strategies --tornado --chart c.svg", "44/61 -1000 890"),
        ("decide --sensitivity p_good=0:1:0.5 large_cost=600,500", "320 605 1400 1500"),
        ("decide --criterion maximin --format json", '"value": 320'),
        (f"report {WEATHER}", "<svg Precision"),
        ("report model.json --test weather.csv", "<svg Precision"),
        ("report factory.yaml", "719 357"),
    ],
)
def test_commands_print(cli, line, parts):
    out, _ = cli(line)
    assert [part for part in parts.split() if part not in out] == []


def test_an_engine_reads_a_folder(cli):
    rows = pl.read_csv("weather.csv")
    Path("parts").mkdir()
    rows[:7].write_parquet("parts/1.parquet")
    rows[7:].write_parquet("parts/2.parquet")
    out, _ = cli("fit parts/*.parquet -t Play --ignore No --engine duckdb -a id3 -p ebp")
    assert out == pt.export.to_text(pt.load("model.json"))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fit absent.csv -t y", "absent.csv"),
        ("fit weather.csv", "--target"),
        ("fit weather.csv -t Plya", "Did you mean 'Play'"),
        (f"fit {WEATHER} --prune xyz", "'rep', 'pep'"),
        (f"fit {WEATHER} --prune ccp --alpha -1", "alpha"),
        (f"fit {WEATHER} --prune ebp=2", "confidence"),
        (f"fit {WEATHER} --alpha 1", "goes with --prune ccp"),
        (f"fit {WEATHER} -a id3 --prune rep --valid loan.csv", "no column 'Play'"),
        (f"fit {WEATHER} -o weather.csv", "would be lost"),
        (f"fit {WEATHER} -o absent/m.json", "folder does not exist"),
        (f"fit {WEATHER} --max-depth x", "--max-depth"),
        ("predict model.json loan.csv", "no column"),
        ("predict weather.csv model.json", "is a table, not a model"),
        ("export model.json -f xlsx", "'text', 'outline', 'markdown'"),
        ("export model.json -f sql --dialect dbase", "'sqlite'"),
        ("decide model.json", "model.json"),
        ("decide --set p_good=2", "demand"),
        ("decide --set p_god=0.5", "p_good"),
        ("prune", "invalid choice"),
    ],
)
def test_a_mistake_gets_a_short_message(cli, line, message):
    out, err = cli(line, status=2)
    assert out == ""
    assert err.splitlines()[-1].startswith("error: ")
    assert message in err.splitlines()[-1]


@pytest.mark.parametrize(
    "command", ["fit", "predict", "evaluate", "export", "explain", "report", "decide"]
)
def test_help_has_an_example(cli, command):
    for line in ("--help", f"{command} --help"):
        assert f"  purtree {command}" in cli(line)[0].partition("examples:")[2]


def started(*arguments, **streams):
    command = [sys.executable, "-m", "purtree", *arguments]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **streams)


def test_a_closed_pipe_is_quiet():
    reading, writing = os.pipe()
    os.close(reading)
    with started("decide", stdout=writing) as process:
        os.close(writing)
        assert (process.stderr.read(), process.wait()) == ("", 141)


@pytest.mark.parametrize(
    ("platform", "code", "status"),
    [("win32", "EINVAL", 141), ("win32", "ENOSPC", 2), ("linux", "EINVAL", 2)],
)
def test_windows_calls_a_closed_pipe_an_invalid_argument(monkeypatch, platform, code, status):
    def fail(_):
        raise OSError(getattr(errno, code), "failed")

    monkeypatch.setattr("purtree.cli.decide.run", fail)
    monkeypatch.setattr("purtree.cli.sys", SimpleNamespace(platform=platform, stdout=None))
    assert main(["decide"]) == status


def test_a_full_disk_is_reported():
    need(os.path.exists("/dev/full"), "/dev/full")
    with open("/dev/full", "w") as full, started("decide", stdout=full) as process:
        assert "No space left" in process.stderr.read()
        assert process.wait() == 2


def test_an_interruption_leaves_no_traceback_and_no_file(tmp_path):
    source, model = shared("reference", "adult.csv"), tmp_path / "model.json"
    interruptible = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with started("fit", source, "-t", "over50K", "-o", model, **interruptible) as process:
        while "Read " not in (process.stderr.readline() or "Read "):
            pass
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
        assert process.wait() == 130
    assert list(tmp_path.iterdir()) == []


def test_formulas_stay_text_unless_raw(cli):
    Path("t.csv").write_text("x,y\np,=1+1\nq,b\n")
    cli("fit t.csv -t y -a id3 -o m.json")
    assert cli("predict m.json t.csv")[0].splitlines()[1] == "'=1+1"
    assert cli("predict m.json t.csv --raw")[0].splitlines()[1] == "=1+1"


def test_a_typed_row_is_read_as_a_files_line_is(cli):
    out, _ = cli("explain model.json --row outlook=Sunny Humidity=normal Windy=TRUE")
    assert out.startswith("Play = yes, by rule 5")


def test_unknown_categories_are_noted(cli):
    Path("t.csv").write_text("Outlook,Humidity,Windy\nfog,High,true\n")
    assert "'fog', which the model does not know" in cli("predict model.json t.csv")[1]


def test_csv_is_not_written_under_a_workbooks_name(cli):
    assert "use .csv" in cli("predict model.json weather.csv -o answers.xlsx", 2)[1]
    assert not Path("answers.xlsx").exists()


RULES = "IF Outlook = sunny AND Humidity = High THEN Play = no\nELSE Play = yes\n"


@pytest.mark.parametrize(
    ("line", "part"),
    [
        ("predict mine.txt weather.csv --rule", "no,1\nno,1\nyes,2"),
        ("export mine.txt -f sql", "'sunny'"),
        ("evaluate mine.txt weather.csv", "85.7%"),
        ("segments mine.txt weather.csv --event no", "Play = no in 5 of 14 rows"),
        ("explain mine.txt --row Outlook=rain Humidity=High --like model.json", "by rule 2"),
        ("report mine.txt --test weather.csv --earlier model.json", "2 of 14 rows"),
        ("drift mine.txt weather.csv --like weather.csv --limit 0", "index: 0.0000"),
        ("edit mine.txt --data weather.csv -o mine.json", "81.8%"),
    ],
)
def test_commands_take_a_file_of_rules(cli, line, part):
    Path("mine.txt").write_text(RULES, encoding="utf-8-sig")
    assert part in cli(line)[0]


def test_compare_exits_as_diff_does(cli):
    cli("export model.json --shorten --lang zh -o short.txt")
    assert "equivalent" in cli("compare model.json short.txt")[0]
    cli("edit model.json --prune-at 1 -o edited.json")
    found = json.loads(
        cli("compare model.json edited.json weather.csv --event no --format json", 1)[0]
    )
    assert found["swaps"] == [{"before": "no", "after": "yes", "rows": 2, "events": 2, "rate": 1}]


def test_verify_passes_a_true_copy_and_fails_a_false_one(cli):
    cli("verify model.json -o rows.csv")
    cli("edit model.json --assign 0 no -o wrong.json")
    for model, status in (("model.json", 0), ("wrong.json", 1)):
        cli(f"predict {model} rows.csv --keep witness --rule -o answers.csv")
        cli("verify model.json answers.csv", status)
    cli("predict model.json rows.csv --keep witness -o answers.csv")
    Path("answers.csv").write_text("\n".join(Path("answers.csv").read_text().splitlines()[:-1]))
    assert "nothing" in cli("verify model.json answers.csv", 1)[0]


def test_drift_fails_past_its_limit(cli):
    cli("drift model.json weather.csv --limit 0.1")
    Path("new.csv").write_text("Outlook,Windy,Humidity\n" + "overcast,true,High\n" * 20)
    cli("drift model.json new.csv --limit 0.1", 1)


def test_a_terminal_gets_the_outline(cli, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert "├─ Outlook = overcast → yes" in cli("fit --example weather")[0]


def test_a_table_decides_the_columns_of_rules(cli):
    Path("mine.txt").write_text("IF Humidity = 70 THEN a\nIF Humidity is missing THEN b\nELSE c")
    cli("edit mine.txt --like weather-numeric.csv -t Play -o mine.json")
    assert pt.predict(pt.load("mine.json"), {"Humidity": [70, 12.5, None]}).tolist() == list("acb")
    kept = [line for line in cli("export model.json")[0].splitlines() if "overcast" not in line]
    Path("cut.txt").write_text("\n".join(kept), encoding="utf-8")
    assert "Outlook = overcast" in cli("predict cut.txt weather.csv", 2)[1]
    assert "--like" in cli("export cut.txt")[1]
