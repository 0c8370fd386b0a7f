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


def test_ebp_takes_its_confidence_factor(cli):
    sizes = []
    for name in ("ebp", "ebp=0.25", "ebp=0.001"):
        cli(f"fit --example weather -a id3 --prune {name} -o m.json")
        sizes.append(pt.load("m.json").n_leaves)
    assert sizes == [5, 5, 1]
    assert "same confidence factor" in cli("fit --example weather --prune ebp,ebp=0.1", 2)[1]


def test_alpha_may_go_by_one_standard_error(cli):
    data = pt.examples.watermelon()
    alphas = [pt.evaluation.choose_alpha(pt.cart, data, 4, one_se=se).alpha for se in (False, True)]
    trees = [pt.prune.cost_complexity(alpha)(pt.cart(data)) for alpha in alphas]
    assert trees[0] != trees[1]
    for flags, tree in zip(("", "--alpha 1se"), trees, strict=True):
        cli(f"fit --example watermelon --prune ccp --folds 4 {flags} -o m.json")
        assert pt.load("m.json") == tree


def test_assign_sets_the_number_of_a_leaf(cli):
    pt.save(pt.cart(pt.dataset({"x": [1, 2], "y": [1.5, 4.5]}, "y", task="regression")), "m.json")
    cli("edit m.json --assign 1 7 -o edited.json")
    assert pt.predict(pt.load("edited.json"), {"x": [1, 2]}).tolist() == [1.5, 7]
