"""The blackboard's lines hold the textbooks' numbers, and TeX compiles them."""

import re
import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import need, reference, table

import purtree as pt
from purtree import edit, evaluation, examples, export, prune
from purtree.testing import datasets
from purtree.testing.strategies import AWKWARD


def full(subject, *algorithm, **options):
    return pt.explain(subject, *algorithm, detail="full", **options)


def has(text, *lines):
    return [line for line in lines if line not in text] == []


def test_missing_values_are_shared():
    text = full(examples.watermelon_missing(), "c45")
    assert has(
        text, "ρ = 14/17", "= 0.9852", "= 0.3060", "14/17 × 0.3060 = 0.2520", "{8, 10}", "7/15"
    )
    assert has(text, "0.1712", "0.1448", "0.4236", "0.2888", "0.0057", "8 (× 0.4667)")


def test_rows_keep_the_tables_own_numbers(saved):
    assert "D = {1, 2, 3, 6, 7, 10, 14, 15, 16, 17}" in full(examples.watermelon_train())
    data = pt.dataset(saved("x,w,y\na,1,p\nb,0,q\nb,1,q\na,1,p\n"), "y", weights="w")
    assert has(full(data), "D = {1, 3, 4}", "where x = a: {1, 4}")


def test_every_grouping_and_threshold_is_listed():
    root = full(examples.loan(), "cart", max_nodes=1)
    assert has(root, "0.4400", "0.4800", "0.3200", "0.2667", "0.4741", "0.3636")
    assert (
        len(
            re.findall(
                "Humidity ≤ [\\d.]+  ", full(examples.weather_numeric(), "cart", max_nodes=1)
            )
        )
        == 10
    )


def test_each_pruner_puts_its_numbers_in():
    pep = full(pt.from_counts([(6, 3), [(3, 2), (0, 2)]]), pruner=prune.pessimistic())
    assert has(pep, "7 + 0.5 = 7.5", "5 + 0.5 × 3 = 6.5", "√(6.5 × (1 − 6.5/16)) = 1.9645")
    mep = full(pt.from_counts([(9, 2), (1, 8)]), pruner=prune.minimum_error())
    assert has(mep, "= 3/13", "= 2/11", "= 0.2087")
    ebp = full(pt.from_counts([(6, 0), (9, 0), (0, 1)]), pruner=prune.error_based())
    assert has(ebp, "6 × 0.2063", "9 × 0.1428", "1 × 0.75")
    ccp = full(examples.loan(), pruner=prune.cost_complexity(0.5))
    assert has(ccp, "7.282  (14.564 − 0)/(3 − 1)", "8.265", "7.5 × 3 = 22.5", "= 22.064")
    assert has(ccp, "0.4855  (0.971 − 0)/(3 − 1)", "α = 0.4855 (N·α = 7.282)", "is N·α = 7.5.")
    assert has(ccp, "6/15 × 0 + 0.5 × 3 = 1.5", "15/15 × 0.971 + 0.5 × 1 = 1.471")
    rep = prune.reduced_error(examples.watermelon_valid())
    assert "here: {4, 5, 8, 9, 11, 12, 13}" in full(examples.watermelon_train(), pruner=rep)


def test_chinese_has_the_textbooks_terms_and_no_settings():
    text = full(
        examples.watermelon(),
        "cart",
        criterion="gain",
        max_depth=2,
        lang="zh",
        pruner=prune.error_based(),
    )
    assert set(re.findall("[A-Za-z_]{4,}", text)) <= {"CART", "Gain"}
    assert "建大厂" in full(examples.factory("zh"), lang="zh")
    assert pt.decide.solve(examples.factory("zh-TW")).value == 719


@given(datasets(None), st.sampled_from(["id3", "cart", "c45"]), st.sampled_from(["text", "latex"]))
def test_any_table_can_be_worked(data, algorithm, form):
    pruners = [prune.cost_complexity(0.01), prune.reduced_error(data)]
    pruners += [prune.error_based(raise_with=data), prune.minimum_error(2)] * bool(data.classes)
    text = full(
        data, algorithm if data.classes else "cart", pruner=prune.chain(*pruners[::-1]), format=form
    )
    assert not re.search(r"\bnan\b", text)


def test_a_large_table_gives_a_bounded_text():
    text = full(reference("credit-g")[0], "cart", pruner=prune.cost_complexity(0.003))
    assert len(text) < 800_000
    assert has(text, "more are not shown", "+960 more", "is left out")


@pytest.mark.parametrize(
    ("data", "names", "errors"),
    [
        (examples.mammals_train, ["GivesBirth", "FourLegged"], (0, 0.3)),
        (examples.mammals_train, ["GivesBirth"], (0.2, 0.1)),
        (examples.mammals_few, ["Hibernates", "FourLegged"], (0, 0.3)),
    ],
)
def test_the_mammals(data, names, errors):
    tree, path = pt.id3(data(), max_depth=0), []
    for name in ["BodyTemperature", *names]:
        tree = edit.split_at(tree, path, name, data())
        path.append(tree.at(path).test.branches["yes" if path else "warm"])
    assert (
        tuple(evaluation.score(tree, rows).error for rows in (data(), examples.mammals_test()))
        == errors
    )


def test_the_charts_of_a_lecture():
    lines = export.to_chart("impurities").axes[0].lines
    assert [line.get_ydata().max() for line in lines] == [1, 0.5, 0.5]
    data = examples.watermelon_numeric()
    drawn = export.to_chart(tree := pt.id3(data), rows=data).axes[0].collections
    assert (len(drawn), sum(len(c.get_offsets()) for c in drawn[-2:])) == (tree.n_leaves + 2, 17)


@pytest.mark.parametrize("engine", ["pdflatex", "xelatex"])
def test_tex_compiles_and_text_stays_text(engine, tmp_path):
    need(shutil.which(engine) and shutil.which("pdftotext"), "TeX")
    words = [*AWKWARD[:-1], r"\input{x}", "[a]", "$&#^_~", *["好"] * (engine == "xelatex")]
    data = table(
        **{"a_b]": words * 2, "n": list(range(2 * len(words)))}, y=[w + "}" for w in words] * 2
    )
    lang = "zh" if engine == "xelatex" else "en"
    sources = [
        export.to_latex(pt.id3(data), lang=lang),
        full(
            data,
            "c45",
            pruner=prune.chain(prune.pessimistic(), prune.error_based()),
            format="latex",
            lang=lang,
        ),
        export.to_latex(pt.decide.solve(examples.factory(lang)), direction="right"),
    ]
    for number, source in enumerate(sources):
        (tmp_path / "t.tex").write_text(source, encoding="utf-8")
        command = [
            engine,
            "-no-shell-escape",
            "-halt-on-error",
            "-interaction=nonstopmode",
            "t.tex",
        ]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace")
        assert done.returncode == 0, done.stdout[-700:]
        printed = subprocess.check_output(
            ["pdftotext", "t.pdf", "-"], cwd=tmp_path, errors="replace"
        )
        assert ("719" if number == 2 else "input{x}") in printed


def test_a_column_that_the_average_leaves_out_is_named():
    rows = {"many": list("aaabbbcccc"), "few": list("pppppqqqqq"), "y": list("nnnnnyyyyn")}
    text = pt.explain(pt.dataset(rows, "y"), "c45", detail="full")
    assert "for each training row: many." in text
