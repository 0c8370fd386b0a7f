"""Numbers in flags have one reading, or are refused."""

import subprocess
import sys
from pathlib import Path

import pytest

import purtree as pt
from purtree.cli import main

TABLES = {
    "german": "x;y\n1,5;p\n20.000,50;p\n50.000,50;q\n60.000,50;q\n",
    "large": "x,y\n0,p\n400,p\n2000,q\n90000,q\n",
    "small": "x,y\n60,p\n90,p\n120,q\n220,q\n",
}


@pytest.fixture
def cuts(tmp_path, monkeypatch, capsys):
    """The root's cuts after a flag of fit or edit, or else the message."""
    monkeypatch.chdir(tmp_path)

    def run(name, flag, value):
        Path("t.csv").write_text(TABLES[name])
        fit = ["fit", "t.csv", "-t", "y", "-a", "cart"]
        if flag in ("--cuts", "--round-to"):
            status = main([*fit, flag, f"x={value}", "-o", "m.json"])
        else:
            main([*fit, "-o", "old.json"])
            given = value if flag == "--move" else f"x={value}"
            status = main(
                ["edit", "old.json", flag, "root", given, "--data", "t.csv", "-o", "m.json"]
            )
        return (
            " ".join(capsys.readouterr().err.split())
            if status
            else pt.load("m.json").root.test.cuts
        )

    return run


@pytest.mark.parametrize("flag", ["--move", "--split", "--cuts", "--round-to"])
def test_a_flag_knows_the_notation_of_its_column(cuts, flag):
    assert "Write 40000 or 40." in cuts("german", flag, "40.000")
    assert cuts("german", flag, "40000") == (40000,)


@pytest.mark.parametrize(("name", "value"), [("german", "40.000,5"), ("large", "40,000.5")])
def test_a_threshold_may_be_written_as_its_column_is(cuts, name, value):
    assert cuts(name, "--move", value) == (40000.5,)


@pytest.mark.parametrize("flag", ["--split", "--cuts"])
@pytest.mark.parametrize(
    ("name", "value"),
    [("large", "1,500"), ("small", "1,000"), ("small", "1,5, 80"), ("german", "1,5")],
)
def test_a_comma_that_may_be_a_numbers_is_refused(cuts, flag, name, value):
    assert "two readings in a list" in cuts(name, flag, value)


@pytest.mark.parametrize(("name", "value"), [("small", "80,100"), ("large", "80, 100")])
def test_other_commas_divide_cuts(cuts, name, value):
    assert cuts(name, "--split", value) == (80, 100)


def test_ctrl_c_during_the_imports_shows_no_traceback(tmp_path):
    (tmp_path / "numpy.py").write_text("raise KeyboardInterrupt")

    def run(*arguments):
        command = [sys.executable, *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    done = run("-m", "purtree", "fit", "--help")
    assert (done.returncode, done.stderr) == (130, "Interrupted.\n")
    assert "Traceback" in run("-c", "from purtree import cart").stderr


@pytest.mark.parametrize(
    ("split", "below"), [("Income<85", 3), ("Income < 85", 3), ("Income<=85", 4), ("Income=85", 4)]
)
def test_a_typed_split_says_which_side_has_the_threshold(cli, split, below):
    """The incomes begin 60, 70, 75, 85."""
    cli("fit --example cheat-train -a id3 --max-depth 0 -o leaf.json")
    cli(f"edit leaf.json --data cheat-train.csv --split root '{split}' -o m.json")
    assert sum(pt.load("m.json").site([0]).counts) == below


@pytest.mark.parametrize(("split", "said"), [("Refund<yes", "categories"), ("Income<", "after <")])
def test_less_than_needs_a_threshold(cli, split, said):
    cli("fit --example cheat-train -a id3 --max-depth 0 -o leaf.json")
    assert said in cli(f"edit leaf.json --data cheat-train.csv --split root '{split}'", 2)[1]


def test_a_split_may_name_only_a_column_or_only_its_missing_values(cli):
    Path("gaps.csv").write_text("Income,z,y\n1.5,1,a\n2.5,1,a\n3.5,1,b\n,1,b\n")
    cli("fit gaps.csv -t y -a cart --max-depth 0 --round-to auto -o leaf.json")
    cli("edit leaf.json --data gaps.csv --split root income -o best.json")
    cli("edit leaf.json --data gaps.csv --split root Income= -o apart.json")
    assert pt.load("best.json").root.test.cuts == (3,)
    assert pt.load("apart.json").root.test == pt.Cuts("Income", (), 1)
