"""The parts of a decision's report, printed and as a page."""

from support import run
from support.decisions import (
    WELL_FILE,
)

from purtree import decide, export


def test_the_command_line_and_the_report(tmp_path):
    flags = [
        "--criterion",
        "expected",
        "--frontier",
        "--simulate",
        100,
        "--evpi",
        "ground,probe",
        "--lang",
        "zh",
    ]
    parts = ["贝叶斯公式", "成本效果分析", "可接受曲线", "信息的价值"]
    printed = run("decide", WELL_FILE, *flags, "--chart", tmp_path / "curve.svg")
    page = export.to_html(decide.solve(decide.load(WELL_FILE)), lang="zh")
    assert all(part in text for part in parts for text in (printed.stdout, page)), printed.stderr
