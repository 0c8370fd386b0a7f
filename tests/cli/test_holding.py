"""fit --hold-out, and the parts that it writes."""

import csv
import json
from collections import Counter
from pathlib import Path

import pandas as pd
import pyreadstat
import pytest

import purtree as pt

SAVE = "--save-parts train.csv test.csv --force"
DATED = """x,day,who,y
1,29/12/2024,a,no
2,30/12/2024,b,no
8,31/12/2024,c,yes
9,31/12/2024,d,yes
3,,e,no
1,01/01/2025,a,no
2,02/01/2025,f,yes
9,13/01/2025,g,yes
7,14/01/2025,h,
"""


def write(text):
    Path("t.csv").write_text(text, encoding="utf-8")


def lines(name):
    return Path(name).read_text(encoding="utf-8-sig").splitlines()


def column(name, heading):
    return [row[heading] for row in csv.DictReader(lines(name))]


def scores(out, name):
    return next(line.split()[1:] for line in out.splitlines() if line.startswith(name))


def test_a_share_is_seeded_and_keeps_the_classes_in_proportion(cli):
    write("x,y\n" + "".join(f"{i % 20},{'ab'[i % 20 < 4]}\n" for i in range(80)))
    held = []
    for seed in "", "--seed 0", "--seed 1":
        _, err = cli(f"fit t.csv -t y -a cart --hold-out 0.25 {SAVE} -o m.json {seed}")
        assert "Held out 20 rows, and kept 60" in err
        assert Counter(column("test.csv", "y")) == {"a": 16, "b": 4}
        assert pt.load("m.json").root.stats == (48, 12)
        held.append(lines("test.csv"))
    assert held[0] == held[1] != held[2]


def test_cells_are_copied_and_later_commands_agree(cli):
    rows = [f'00{i};{i},50;{"-甲" if i % 2 else "=b"};"a;b";{"ny"[i > 25]}' for i in range(40)]
    text = "\n".join(["A title", "id;x;k;note;y", "099;1,00;=b;;", *rows, ""])
    Path("t.csv").write_text(text, encoding="gbk")
    flags = "--encoding gbk --ignore id --event y -a cart -o m.json"
    out, err = cli(f"fit t.csv -t y {flags} --hold-out 0.3 {SAVE}")
    train, test = lines("train.csv"), lines("test.csv")
    assert train[0] == test[0] == "id;x;k;note;y"
    assert sorted(train[1:] + test[1:]) == sorted(rows)
    assert "read back" not in err
    assert cli("segments m.json test.csv")[0] in out.partition("Held out")[2]
    assert scores(out, "Test") == scores(cli("evaluate m.json test.csv")[0], "Test")
    assert "from held-out rows" in cli("report m.json --data train.csv --test test.csv")[0]


def test_counts_are_divided(cli):
    write("k,n,y\na,40,no\nc,0,no\na,8,yes\nb,12,no\nb,20,yes\n")
    _, err = cli(f"fit t.csv -t y --weights n --weighting counts -a cart --hold-out 0.25 {SAVE}")
    assert "Held out 20 rows, and kept 60" in err
    total = Counter()
    for row in [*csv.DictReader(lines("train.csv")), *csv.DictReader(lines("test.csv"))]:
        total[row["k"], row["y"]] += int(row["n"])
    assert total == {("a", "no"): 40, ("a", "yes"): 8, ("b", "no"): 12, ("b", "yes"): 20}
    assert sum(map(int, column("test.csv", "n"))) == 20


def test_groups_and_sampled_rows_stay_whole(cli):
    write("x,w,who,y\n" + "".join(f"{i % 5},1.50,p{i // 3},{i % 2}\n" for i in range(24)))
    _, err = cli(
        f"fit t.csv -t y --weights w --weighting sample --groups who -a cart --hold-out 0.25 {SAVE}"
    )
    assert "Held out 6 rows" in err
    assert sorted(Counter(column("test.csv", "who")).values()) == [3, 3]
    assert column("test.csv", "w") == ["1.50"] * 6


def test_rows_after_a_date(cli):
    write(DATED)
    out, err = cli(
        f"fit t.csv -t y --ignore who -a cart --hold-out day=2024-12-31 {SAVE} -o m.json"
    )
    assert lines("train.csv")[1:] == DATED.splitlines()[1:5]
    assert lines("test.csv")[1:] == DATED.splitlines()[6:9]
    assert "without a value of 'day' are in neither part: 1." in err
    assert list(pt.load("m.json").schema.positions) == ["x"]
    assert scores(out, "Training")[:3] == ["4", "0", "100.0%"]
    assert scores(out, "Test")[:3] == ["3", "1", "66.7%"]


def test_the_column_can_be_kept(cli):
    write(DATED)
    cli("fit t.csv -t y --ignore who day -a cart --hold-out x=8 --keep-hold-out-column -o m.json")
    assert list(pt.load("m.json").schema.positions) == ["x"]
    assert pt.load("m.json").root.weight == 6


@pytest.mark.parametrize(
    ("last", "late"), [("2024-12-31", ["3"]), ("2024-12-31T09:00", ["2", "3"])]
)
def test_a_date_stands_for_its_whole_day(cli, last, late):
    write("x,at,y\n1,2024-12-31 09:00,1\n2,2024-12-31 23:59,5\n3,2025-01-01 00:00,2\n")
    out, _ = cli(f"fit t.csv -t y --task regression -a cart --hold-out at={last} {SAVE}")
    assert column("test.csv", "x") == late
    assert "RMSE" in out


def test_a_group_on_both_sides_is_not_tested(cli):
    write(DATED)
    _, err = cli(f"fit t.csv -t y --groups who -a cart --hold-out day=2024-12-31 {SAVE}")
    assert column("test.csv", "who") == ["f", "g"]
    assert "also has earlier rows are in neither part: 1." in err
    write("x,t,who,y\n1,1,a,no\n2,1,b,yes\n3,2,a,no\n")
    assert "no others" in cli("fit t.csv -t y --groups who --hold-out t=1", 2)[1]


def test_labelled_codes_are_written_as_the_model_knows_them(cli):
    table = pd.DataFrame({"k": [1, 2] * 10, "y": ["a", "b"] * 10})
    pyreadstat.write_sav(table, "t.sav", variable_value_labels={"k": {1: "own", 2: "rent"}})
    _, err = cli(f"fit t.sav -t y -a cart --hold-out 0.5 {SAVE}")
    assert Counter(lines("test.csv")[1:]) == {"own,a": 5, "rent,b": 5}
    assert "warning" not in err


def test_text_from_other_files_does_not_become_a_formula(cli):
    rows = [json.dumps({"k": k, "y": y}) for k, y in [("=1+1", "a"), ("b", "b")] * 4]
    Path("t.jsonl").write_text("\n".join(rows), encoding="utf-8")
    line = f"fit t.jsonl -t y -a cart --hold-out 0.5 {SAVE}"
    assert "give --raw" in cli(line)[1]
    assert "'=1+1" in column("test.csv", "k")
    assert "read back" not in cli(f"{line} --raw")[1]
    assert "=1+1" in column("test.csv", "k")


def test_times_keep_their_zone(cli):
    times = pd.date_range("2024-12-31 23:00", periods=4, freq="5h", tz="+08:00")
    pd.DataFrame({"at": times, "y": list("abab")}).to_parquet("t.parquet")
    line = f"fit t.parquet -t y -a cart --keep-hold-out-column {SAVE} --hold-out at=2024-12-31"
    assert "2024-12-31 is in UTC" in cli(line)[1]
    assert column("test.csv", "at") == ["2025-01-01 09:00:00+08:00", "2025-01-01 14:00:00+08:00"]
    cli(f"{line}T23:59:59+08:00")
    assert column("train.csv", "at") == ["2024-12-31 23:00:00+08:00"]


def test_a_column_without_a_heading_gets_none(cli):
    write(",x,y\n" + "".join(f"{i},{i % 3},{'ab'[i % 2]}\n" for i in range(12)))
    cli(f"fit t.csv -t y -a cart --hold-out 0.5 {SAVE}")
    assert lines("train.csv")[0] == ",x,y"


def test_weights_in_no_column_cannot_be_written(cli):
    head = "@relation r\n@attribute x numeric\n@attribute y {a,b}\n@data\n"
    Path("t.arff").write_text(head + "1,a,{2}\n2,b,{3}\n" * 4, encoding="utf-8")
    assert "in no column" in cli(f"fit t.arff -t y --weighting counts --hold-out 0.5 {SAVE}", 2)[1]


def test_an_example_can_be_divided(cli):
    cli(f"fit --example loan -a id3 --hold-out 0.2 {SAVE} --lang zh")
    assert (len(lines("train.csv")), len(lines("test.csv"))) == (13, 4)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        *((f"--hold-out={share}", "a share between 0 and 1") for share in ("0", "1", "day", "")),
        ("--hold-out 0.01", "`--hold-out 0.01` leaves one part of 8 rows empty"),
        ("--hold-out dey=2024-12-31", "'day'"),
        ("--hold-out day=31/12/2024", "a date such as 2024-12-31"),
        ("--hold-out day=2025-01-13", "No value of 'day' is after"),
        ("--hold-out day=2020-01-01", "Every value of 'day' is after"),
        ("--hold-out who=c", "holds categories"),
        ("--hold-out y=1", "by the target"),
        ("--hold-out x=1 --example loan", "needs a FILE"),
        ("--hold-out 0.5 --engine duckdb", "rows in memory"),
        ("--hold-out 0.5 --keep-hold-out-column", "goes with --hold-out COLUMN"),
        ("--hold-out 0.5 --raw", "goes with --save-parts"),
        (SAVE, "goes with --hold-out"),
        ("--hold-out 0.5 --save-parts a.csv ./a.csv", "both name"),
        ("--hold-out 0.5 --save-parts a.csv b.csv -o b.csv", "both name"),
        ("--hold-out 0.5 --save-parts a.csv t.csv", "also an input"),
        ("--hold-out 0.5 --save-parts a.csv b.xlsx", "end in .csv"),
    ],
)
def test_mistakes(cli, flags, message):
    write(DATED)
    assert message in cli(f"fit t.csv -t y {flags}", 2)[1]


@pytest.mark.parametrize("way", ["0.3", "amount=20000 --keep-hold-out-column"])
def test_the_whole_table_cannot_pass_for_its_held_out_part(cli, way):
    cli("example home-loans -o all.csv")
    cli(f"fit all.csv -t outcome --event bad --max-leaves 2 --hold-out {way} {SAVE} -o m.json")
    cut = "edit m.json --cut-off approve decline --max-rate 0.12 --test"
    assert "not held out" in cli(f"{cut} all.csv", 2)[1]
    assert "approve" in cli(f"{cut} test.csv")[0]


def test_a_person_with_several_rows_is_not_learned_by_name(cli):
    lines = [f"Person {n // 6},{n % 2},{'yes' if n // 6 % 2 else 'no'}" for n in range(120)]
    write("\n".join(["Customer Name,x,y", *lines]))
    assert "--groups 'Customer Name'" in cli("fit t.csv -t y -a cart -o m.json")[1]
    assert "Person" not in Path("m.json").read_text()
    write("\n".join(["Customer Name,x,y", *lines[:114]]))
    assert "Customer Name" in cli("fit t.csv -t y -a cart")[0]
    write("\n".join(["branch_name,x,y", *lines]))
    assert "branch_name" in cli("fit t.csv -t y -a cart")[0]


def test_amounts_are_no_classes_however_often_they_recur():
    def target(size, step):
        return {"x": [0, 1] * 3 * size, "y": [step * n for n in range(size)] * 6}

    with pytest.raises(pt.PurtreeError, match="is continuous"):
        pt.dataset(target(51, 3), "y")
    assert len(pt.dataset(target(50, 3), "y").classes) == 50
    with pytest.warns(pt.PurtreeWarning, match="51 distinct numbers"):
        pt.dataset(target(51, 2), "y")
