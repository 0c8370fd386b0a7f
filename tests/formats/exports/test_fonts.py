"""A picture is never drawn with empty boxes for letters."""

import io

import pytest
from support import table

import purtree as pt

DATA = table(收入=[1, 2, 3, 4], age=[1, 2, 1, 2], y=[*"aabb"])


@pytest.fixture(autouse=True)
def _no_fonts(monkeypatch):
    monkeypatch.setattr("matplotlib.font_manager.findSystemFonts", list)


def test_a_chinese_tree_without_a_font_is_refused():
    with pytest.raises(pt.PurtreeError, match=r"'入', '收'.*Noto Sans CJK"):
        pt.export.to_png(pt.cart(DATA))


def test_a_chinese_chart_without_a_font_is_refused():
    with pytest.raises(pt.PurtreeError, match="Noto Sans CJK"):
        pt.export.to_chart(pt.cart(DATA), rows=DATA).savefig(io.BytesIO(), format="png")


def test_western_letters_need_no_font():
    assert pt.export.to_png(pt.cart(table(größe=[1, 2], y=[*"ab"]))).startswith(b"\x89PNG")
