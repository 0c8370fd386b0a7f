"""A remedy is data: a keyword in Python, and a flag on the command line."""

import ast
import logging
import pickle
import re
import tomllib
from pathlib import Path

import pytest

import purtree as pt
from purtree.base.remedies import remedy, worded
from purtree.cli import _parser, main
from purtree.cli.pasting import as_flag
from purtree.errors import Remedy

PACKAGE = Path(pt.__file__).parent
LIBRARY = [path for path in PACKAGE.rglob("*.py") if "cli" not in path.relative_to(PACKAGE).parts]
FLAG = re.compile(r"(?<![\w-])--[a-z][a-z-]*")
STRAY = "x,y\n1,a\n2,b\nlost,a\n4,b\n5,a\n"


def nodes(kind):
    for path in LIBRARY:
        tree = ast.parse(path.read_text("utf-8"))
        yield from ((path.name, node) for node in ast.walk(tree) if isinstance(node, kind))


def known_flags():
    commands = _parser()._subparsers._group_actions[0].choices.values()
    return {flag for command in commands for flag in command._option_string_actions}


def test_only_the_command_line_spells_flags():
    texts = [(name, node.value) for name, node in nodes(ast.Constant)]
    for path in PACKAGE.glob("base/vocabulary/*.toml"):
        texts += [(path.name, text) for text in tomllib.loads(path.read_text("utf-8")).values()]
    found = {(name, flag) for name, text in texts for flag in FLAG.findall(str(text))}
    known = known_flags()
    assert "--target" in known
    assert {(name, flag) for name, flag in found if flag in known} == set()


def test_each_remedy_is_a_flag_of_some_command():
    calls = (node for _, node in nodes(ast.Call) if getattr(node.func, "id", "") == "remedy")
    options = {call.args[0].value for call in calls if isinstance(call.args[0], ast.Constant)}
    assert "skip" in options
    assert {FLAG.search(as_flag(Remedy(option)))[0] for option in options} <= known_flags()


def test_an_errors_remedy_can_be_applied(tmp_path, capsys):
    (path := tmp_path / "t.csv").write_text(STRAY)
    with pytest.raises(pt.PurtreeError, match=r"give missing_values=\['lost'\]\.") as caught:
        pt.dataset(path, "y")
    first, *others = caught.value.remedies
    assert others == [Remedy("categorical", ["x"]), Remedy("skip", [4])]
    assert pt.dataset(path, "y", **{first.option: first.value}).column("x") == [1, 2, None, 4, 5]
    assert pickle.loads(pickle.dumps(caught.value)).remedies == caught.value.remedies
    assert caught.value.args == (str(caught.value),)

    assert main(["fit", str(path), "-t", "y"]) == 2
    assert "give `--missing-values lost`." in capsys.readouterr().err
    assert "--" not in str(caught.value).removeprefix(str(path))


def test_warnings_and_notes_have_remedies(tmp_path, caplog):
    (path := tmp_path / "t.csv").write_text(
        "x,id,y\n" + "".join(f"0{i % 2},{i},a\n" for i in range(6))
    )
    with pytest.warns(pt.PurtreeWarning) as given, caplog.at_level(logging.INFO, "purtree"):
        pt.dataset(path, "y")
    assert given[0].message.remedies == (Remedy("categorical", ["x"]), Remedy("numeric", ["x"]))
    assert caplog.records[0].remedies == (Remedy("categorical"), Remedy("numeric"))


def test_a_cell_cannot_pose_as_a_remedy(tmp_path):
    (path := tmp_path / "t.csv").write_text(STRAY.replace("lost", remedy("case")), "utf-8")
    with pytest.raises(pt.PurtreeError) as caught:
        pt.dataset(path, "y")
    assert Remedy("case") not in caught.value.remedies


def test_the_keyword_is_python():
    name = '5" \\new 表'
    assert ast.literal_eval(worded(remedy("sheet", name)).removeprefix("sheet=")) == name
