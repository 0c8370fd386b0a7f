"""The command tunes a process that is its own, and no other."""

import gc
import subprocess
import sys

from purtree.cli import main


def state():
    collector = (gc.isenabled(), gc.get_threshold(), gc.get_freeze_count())
    return collector, sys.stdout.errors, sys.stderr


def test_main_leaves_its_callers_process_as_it_was(capsys, monkeypatch):
    sys.stdout.reconfigure(errors="strict")
    monkeypatch.setattr(sys, "stderr", None)
    before = state()
    assert main(["fit", "--example", "weather"]) == 0
    assert state() == before
    assert capsys.readouterr().out.startswith("5 rules")


def test_the_command_collects_less_often_and_gives_its_status():
    code = (
        "import gc; from purtree.__main__ import run; before = gc.get_threshold(); "
        "print(run(), gc.get_threshold() > before, gc.isenabled())"
    )
    command = [sys.executable, "-c", code, "fit"]
    done = subprocess.run(command, capture_output=True, check=True, encoding="utf-8")
    assert done.stdout == "2 True True\n"
