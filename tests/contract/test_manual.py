"""The manual's examples print what it shows, and its links lead somewhere."""

import doctest
import importlib
import re

import pytest
from support import commands
from support.manual import PAGES, ROOT, examples

import purtree as pt
from purtree.cli import _COMMANDS, _EXAMPLES, _parser

SPARK = [pytest.mark.spark, pytest.mark.xdist_group("spark")]


def marked(page):
    spark = "needs=spark" in page.read_text(encoding="utf-8")
    return pytest.param(page, marks=SPARK if spark else (), id=page.name)


@pytest.mark.parametrize("page", list(map(marked, PAGES)))
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    for expected, printed in examples(page):
        if expected is not None:
            assert doctest.OutputChecker().check_output(expected, printed, flags), printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for name, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = (page.parent / name if name else page).read_text("utf-8", "replace")
        titles = re.findall(r"^#+ (.*)", target.replace("`", ""), re.M)
        headings = [title.lower().replace(" ", "-") for title in titles]
        assert anchor in ["", *headings]


# Words and double quotes that POSIX shells, cmd.exe and PowerShell all read alike.
PORTABLE = re.compile(r'(purtree|pip|python)( +([\w./=:-]+|\w[\w=,.-]*|"[^"$`%!\\]+"))*')


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_work_in_every_shell(page):
    text = page.read_text(encoding="utf-8")
    blocks = re.findall(r"^```(sh|bash|shell|console)\b.*\n((?s:.*?))^```", text, re.M)
    for language, code in blocks:
        if (page.name, language) == ("README.md", "bash"):
            assert code.replace(".venv/bin/", ".venv\\Scripts\\") in text
        else:
            assert [line for line in code.splitlines() if not PORTABLE.fullmatch(line)] == []


@pytest.mark.parametrize("name", _COMMANDS)
def test_so_do_the_examples_of_the_help(name):
    text = importlib.import_module(f"purtree.cli.{name}").__doc__ + _EXAMPLES
    lines = re.findall(r"^  (purtree .*)", text, re.M)
    assert [line for line in lines if not PORTABLE.fullmatch(line)] == []


@pytest.mark.parametrize(
    "rest", ["| tail", "|| true", "> /dev/null", "\\", "'a b'", "# why", "*.csv", '"$x"', "&& ls"]
)
def test_what_only_some_shells_read_is_noticed(rest):
    assert not PORTABLE.fullmatch(f"purtree fit {rest}")


def test_the_reference_of_the_commands_is_todays():
    """To update it, run tests/support/commands.py."""
    assert commands.PAGE.read_text(encoding="utf-8") == commands.page()


def test_that_reference_has_every_flag_that_is_accepted():
    page = commands.PAGE.read_text(encoding="utf-8")
    for name, parser in _parser()._subparsers._group_actions[0].choices.items():
        own = page.partition(f"\n## {name}\n")[2].partition("\n## ")[0]
        shared = re.findall(r"\n### (.*)((?:\n[^#].*|\n)*)", page)
        taken = [text for title, text in shared if f"[{title.lower()}]" in f"{own}[every command]"]
        listed = set(re.findall(r"(?:^\| `|, )(--?[\w-]+)", "".join([own, *taken]), re.M))
        assert set(parser._option_string_actions) - listed == {"-h", "--help", "--help-all"}


def test_the_picture_is_todays():
    drawn = pt.export.to_svg(pt.auto(pt.examples.weather()))
    assert (ROOT / "docs" / "weather.svg").read_text(encoding="utf-8") == drawn
