"""No command loses its input, and no odd stream or cache ends in a traceback."""

import contextlib
import io
import os
import shutil
import subprocess
import sys

import pytest
from support import need, run

import purtree as pt
from purtree.cli import main


@pytest.fixture
def shell(tmp_path):
    need(shutil.which("bash") and os.name == "posix", "bash")
    pt.save(pt.id3(pt.examples.weather()), tmp_path / "m.json")
    (tmp_path / "t.csv").write_text("Outlook,Windy,Humidity\nrain,true,High\n")

    def command(line, **environment):
        script = f'purtree() {{ "{sys.executable}" -m purtree "$@"; }}; {line}'
        options = {"cwd": tmp_path, "env": os.environ | environment, "encoding": "utf-8"}
        done = subprocess.run(["bash", "-c", script], capture_output=True, check=False, **options)
        assert "Traceback" not in done.stderr
        return done

    return command


def test_standard_output_by_name_is_added_to(shell):
    done = shell("echo old > log; purtree predict m.json t.csv -o /dev/stdout >> log; cat log")
    assert done.stdout == "old\nprediction\nno\n"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("cp m.json p.json; purtree export m.json --like p.json -o p.json", "an input"),
        ("purtree predict m.json - -o t.csv < t.csv", "an input"),
        ("cp t.csv t.svg; purtree evaluate m.json t.svg --chart t.svg", "an input"),
        ("purtree decide -o a.svg --format text --chart a.svg", "both name"),
        ("purtree decide -o h.html", "Name the --format"),
        ("ln -s loop loop; purtree export m.json -o loop", "Cannot write"),
        ("purtree export m.json >&-", "output is closed"),
        ("purtree predict m.json - <&-", "input is closed"),
    ],
)
def test_refusals(shell, line, message):
    done = shell(line)
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr


def test_a_files_name_chooses_its_format(shell):
    assert shell("purtree explain --example loan -o h.md; cat h.md").stdout.startswith("# Growing")


def test_without_standard_error_or_unicode(shell):
    assert shell("purtree fit --example weather 2>&-").stdout.startswith("5 rules")
    plain = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "--encoding" in shell("purtree fit --help", **plain).stdout


def test_a_name_cannot_steer_the_terminal(saved):
    done = run(
        "decide",
        saved(
            'tree: {chance: c, branches: {"\\e[2J": {probability: 1, yearly: 1}}}',
            "m.yaml",
        ),
    )
    assert ("\\x1b[2J" in done.stderr, "\x1b" in done.stderr) == (True, False)


def test_a_damaged_cache_stops_nothing(shell, tmp_path):
    script = "import purtree.core.tree.router as r, purtree as pt; r._DESCEND.compiled(); "
    script += "print(pt.predict(pt.load('m.json'), 't.csv'))"
    line, cache = f'"{sys.executable}" -c "{script}"', tmp_path / "cache"
    for suffix in ("none", "nbc", "nbi"):
        for path in cache.rglob(f"*.{suffix}"):
            path.write_bytes(path.read_bytes()[:40])
        assert shell(line, NUMBA_CACHE_DIR=str(cache)).stdout == "['no']\n"
        assert list(cache.rglob("*.nbc"))


def test_results_reach_a_stream_that_only_takes_text():
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        assert main(["fit", "--example", "loan", "--lang", "zh", "-q"]) == 0
    assert "如果" in printed.getvalue()
