"""Titles, test rows and node names on the command line."""

from support import run


def test_a_picture_and_a_report_take_titles(tmp_path):
    rows, model = tmp_path / "rows.csv", tmp_path / "model.json"
    rows.write_text("old,y\n0,a\n0,a\n1,b\n1,b\n")
    run("fit", rows, "--target", "y", "--event", "a", "-a", "cart", "-o", model)
    flags = ["--titles", "old=Age, 65 or over", "--test", rows]
    picture = run("export", model, "-f", "svg", "--node-names", *flags).stdout
    assert ">Node root<" in picture
    for text in picture, run("report", model, *flags).stdout:
        assert ">Age, 65 or over<" in text
        assert ">Test: 2 of 2 (100.0%)<" in text
