"""What a flag declares is what the library takes."""

import re
from importlib import import_module

import pytest

import purtree as pt
from purtree import cli
from purtree.cli import inputs, learning
from purtree.cli.flags import flattened, share
from purtree.core.grow.options import GrowOptions
from purtree.formats.tables.options import ReadOptions


def test_every_reading_option_has_a_flag():
    assert {flag.keyword for flag in inputs.READING.flags} == set(ReadOptions.__annotations__)


def test_every_growing_option_that_can_be_typed_has_a_flag():
    declared = {flag.keyword for flag in learning.GROWING} - {"algorithm", "pre_prune"}
    assert declared == set(GrowOptions.__annotations__) - {"score", "stop", "validation"}


@pytest.mark.parametrize("command", cli._COMMANDS)
def test_a_flag_that_names_a_file_either_reads_or_writes_it(command):
    for flag in flattened(import_module(f"purtree.cli.{command}").FLAGS):
        if flag.settings.get("metavar") in ("FILE", "MODEL"):
            assert flag.reads != flag.writes, flag.names


def test_cuts_are_given_or_learned(tmp_path):
    model = tmp_path / "m.json"
    line = "fit --example watermelon_numeric -a id3 --cuts 密度=0.5 --cuts 含糖率=best:3 -o"
    assert cli.main([*line.split(), str(model)]) == 0
    expected = pt.id3(pt.examples.watermelon_numeric(), cuts={"密度": [0.5], "含糖率": 3})
    assert pt.load(model) == expected


@pytest.mark.parametrize("command", cli._COMMANDS)
def test_the_help_is_short_and_the_whole_help_has_every_flag(command, capsys):
    def listed(flag):
        assert cli.main([command, flag]) == 0
        return set(re.findall(r"^  (?:-\w\b.*?, )?(--[\w-]+)", capsys.readouterr().out, re.M))

    declared = flattened(import_module(f"purtree.cli.{command}").FLAGS)
    assert 0 < len(listed("--help")) <= 13
    assert listed("--help-all") > {f.names[-1] for f in declared if f.names[0].startswith("-")}


def test_a_share_may_be_typed_in_per_cent():
    assert (share("7%"), share("0.07")) == (0.07, 0.07)


def test_only_a_command_that_has_criteria_offers_it(saved, capsys):
    assert cli.main(["export", str(saved("a,b\n1,2\n"))]) == 2
    assert "--criteria" not in capsys.readouterr().err


def test_predict_notes_blanks_in_a_column_that_had_none(saved, capsys):
    model = str(saved("", "model.json"))
    pt.save(pt.cart(pt.dataset({"x": [1, 2, 3, 4], "y": list("aabb")}, "y")), model)
    for cell, is_noted in (("", True), ("2", False)):
        assert cli.main(["predict", model, str(saved(f"x,z\n1,1\n{cell},1\n"))]) == 0
        assert ("had none in training" in capsys.readouterr().err) == is_noted
