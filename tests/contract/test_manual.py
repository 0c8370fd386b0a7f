"""The manual's examples print what it shows, and its links lead somewhere."""

import doctest
import re

import pytest
from support.manual import PAGES, ROOT, examples

import purtree as pt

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
        target = (page.parent / name if name else page).read_text(encoding="utf-8")
        headings = [h.lower().replace(" ", "-") for h in re.findall(r"^#+ (.*)", target, re.M)]
        assert anchor in ["", *headings]


def test_the_picture_is_todays():
    drawn = pt.export.to_svg(pt.auto(pt.examples.weather()))
    assert (ROOT / "docs" / "weather.svg").read_text(encoding="utf-8") == drawn
