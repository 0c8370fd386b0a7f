"""One unit for a whole column is a notation, and mixed units get a message."""

import re

import pytest

import purtree as pt

INCOMES = [125, 100, 70, 120, 95, 60, 220, 85, 75, 90]
CHEATS = ["no", "no", "no", "no", "yes", "no", "no", "yes", "no", "yes"]


@pytest.fixture
def file(saved):
    def write(cells):
        return saved("x,y\n" + "".join(f'"{c}",{y}\n' for c, y in zip(cells, CHEATS, strict=False)))

    return write


@pytest.mark.parametrize(
    "form",
    [
        "{}K",
        "{}k",
        "{}M",
        "{}万",
        "{}萬",
        "{}亿",
        "{} kg",
        "{}KG",
        "{}cm",
        "{}m²",
        "{}㎡",
        "{}℃",
        "{} °C",
        "{} km/h",
        "{}元/平米",
        "{}岁",
        "${}K",
        "{} lbs",
    ],
)
def test_the_lectures_incomes_in_any_unit(file, form):
    data = pt.dataset(file(map(form.format, INCOMES)), "y")
    assert data.column("x") == INCOMES
    assert data.schema.feature("x").notation.unit == form.replace("{}", "").strip()
    tree = pt.cart(data)
    assert tree.root.test.cuts == (97.5,)
    typed = pt.parse_rules(f"IF 80 < x ≤ {form.format(97.5)} THEN yes\nOTHERWISE no", data)
    assert pt.compare(tree, typed).equivalent
    assert pt.compare(tree, pt.parse_rules(pt.export.to_text(tree), data)).equivalent


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1 year", "2 years", "3 years"], [1, 2, 3]),
        (["0", "1,200.5kg", "-3kg", "", "4kg"], [0, 1200.5, -3, None, 4]),
        (["1,5 kg", "2,25 kg", "3 kg"], [1.5, 2.25, 3]),
    ],
)
def test_plurals_zeros_and_marks(file, cells, values):
    assert pt.dataset(file(cells), "y").column("x") == values


@pytest.mark.parametrize(
    "cells",
    [
        ["36 months", "60 months"],
        ["3G", "4G", "5G"],
        ["1st", "2nd", "3rd"],
        ["1月", "2月", "3月"],
        ["< 1 year", "2 years", "3 years", "4 years", "10+ years"],
    ],
)
def test_names_stay_categories(file, cells):
    assert pt.dataset(file(cells * 2), "y").column("x") == cells * 2


@pytest.mark.parametrize("odd", ["1.2M", "70000", "$70", "2B"])
def test_mixed_units_get_a_message(file, odd):
    path = file(["125K", "100K", odd, "90K"])
    with pytest.raises(pt.PurtreeError, match=r"line 4.* is not in the unit of '125K'"):
        pt.dataset(path, "y")
    assert pt.dataset(path, "y", categorical=["x"]).schema.feature("x").is_discrete
    with pytest.raises(pt.PurtreeError, match="not in the unit of the rest"):
        pt.dataset(path, "y", numeric=["x"])


def test_a_word_among_them_may_mean_missing(file):
    path = file(["125K", "100K", "unknown", "90K"])
    with pytest.raises(pt.PurtreeError, match=r"missing_values={'x': \['unknown'\]}"):
        pt.dataset(path, "y")
    assert pt.dataset(path, "y", missing_values=["unknown"]).column("x") == [125, 100, None, 90]


def test_any_word_is_a_unit_when_asked(file):
    assert pt.dataset(file(["3 sacks", "5 sacks"]), "y", numeric=["x"]).column("x") == [3, 5]


def test_classes_keep_their_unit(file):
    path = file(["5kg", "10kg", "25kg"])
    assert pt.dataset(path, "x").classes == ("10kg", "25kg", "5kg")
    assert pt.dataset(path, "x", task="regression").column("x") == [5, 10, 25]


def test_new_rows_need_the_models_unit(file):
    plain = pt.cart(pt.dataset(file(INCOMES), "y"))
    tree = pt.cart(pt.dataset(file(f"{n}K" for n in INCOMES), "y"))
    assert pt.predict(tree, file(["90K"])).tolist() == ["yes"]
    assert pt.predict(tree, file([90])).tolist() == ["yes"]
    assert pt.predict(pt.parse_rules("IF x > 97K THEN no\nOTHERWISE yes", tree), {"x": 98}) == "no"
    for model, cell in ((tree, "0.09M"), (plain, "90K")):
        with pytest.raises(pt.PurtreeError, match="but the model had"):
            pt.predict(model, file([cell]))


@pytest.mark.parametrize("form", ["{}K", "${}K", "{} kg", "{}万"])
def test_pictures_and_plain_text_show_the_unit(file, form):
    tree = pt.cart(pt.dataset(file(map(form.format, INCOMES)), "y"))
    assert f"≤ {form.format(97.5)}" in pt.export.to_dot(tree)
    assert f"x > {form.format(97.5)} THEN" in pt.export.to_text(tree, style="plain")
    assert "x > 97.5 THEN" in pt.export.to_text(tree)


def test_the_unit_is_in_the_model_file_the_hash_and_the_exports(file, tmp_path):
    forms = ("{}K", "{}M", "{}")
    trees = [pt.cart(pt.dataset(file(map(form.format, INCOMES)), "y")) for form in forms]
    pt.save(trees[0], tmp_path / "model.json")
    loaded = pt.load(tmp_path / "model.json")
    assert loaded.schema.feature("x").notation.unit == "K"
    modules = [pt.export.to_python(tree) for tree in (loaded, *trees)]
    hashes = [re.search("[0-9a-f]{32}", module)[0] for module in modules]
    assert hashes[0] == hashes[1]
    assert len(set(hashes)) == 3
    assert not pt.compare(trees[0], trees[1]).equivalent
    assert "{'unit': 'K'}" in modules[0]
    for write in (pt.export.to_sql, pt.export.to_pmml):
        with pytest.raises(pt.PurtreeError, match="had 'x' as '99 K'"):
            write(loaded)


def test_a_typed_unit_is_the_columns_own(file):
    data = pt.dataset(file(f"{n} years" for n in range(5)), "y")
    rules = pt.parse_rules("IF x > 1 year THEN yes\nOTHERWISE no", data)
    assert pt.predict(rules, data).tolist() == ["no", "no", "yes", "yes", "yes"]
    with pytest.raises(pt.PurtreeError, match="needs a number"):
        pt.parse_rules("IF x > 1 month THEN yes\nOTHERWISE no", data)


def test_one_cell_with_a_unit_is_not_taken_for_a_missing_value(file):
    tree = pt.cart(pt.dataset(file(f"{n}K" for n in INCOMES), "y"))
    with pytest.raises(pt.PurtreeError, match=r"'90K'.* is not in the unit of the rest"):
        pt.predict(tree, file([80000, "90K", 70000]))
    with pytest.raises(pt.PurtreeError, match=r"'9O'.* is not a number"):
        pt.predict(tree, file([80, "9O"]))


def test_a_usual_unit_does_not_vouch_for_an_unusual_one(file):
    with pytest.raises(pt.PurtreeError, match="is not a number"):
        pt.dataset(file([80, 70, 60, "90K", "9O"]), "y", numeric=["x"])


def test_a_unit_after_no_number_is_a_name(file):
    cells = ["1.2.3K", "4.5.6K", "7.8.9K"]
    assert pt.dataset(file(cells), "y").column("x") == cells


def test_one_measure_among_many_words_earns_no_warning(saved):
    cells = [*"abcdefghijk", "5 kg"] * 4
    data = pt.dataset(saved("x,y\n" + "".join(f"{cell},no\n" for cell in cells)), "y")
    assert data.column("x") == cells


def test_a_sign_is_not_a_unit_in_words(file):
    plain = pt.cart(pt.dataset(file(INCOMES), "y"))
    assert pt.predict(plain, file(["$90"])).tolist() == ["yes"]
    priced = pt.cart(pt.dataset(file(f"${n}" for n in INCOMES), "y"))
    assert "x > 97.5 THEN" in pt.export.to_text(priced, style="plain")


def test_zeros_alone_need_no_unit(file):
    tree = pt.cart(pt.dataset(file(f"{n}K" for n in INCOMES), "y"))
    assert pt.predict(tree, file(["0", "-"]), missing_values=["-"]).tolist() == ["no", "no"]


@pytest.mark.parametrize(
    "cells",
    [
        ["12 months", "36 months", "60 months"] * 2,
        [f"{n}K" for n in (2, 4, 8, 16, 32)] * 2,
        ["01m", "02m", "03m"],
    ],
)
def test_a_few_values_that_recur_and_codes_stay_categories(file, cells):
    assert pt.dataset(file(cells), "y").column("x") == cells


def test_six_values_are_measures_however_often_they_recur(saved):
    path = saved("x,y\n" + "".join(f"{n % 6} kg,{n % 2}\n" for n in range(60)))
    assert pt.dataset(path, "y").column("x")[:6] == [0, 1, 2, 3, 4, 5]


@pytest.mark.parametrize("form", ["{}0 seconds", "1,{}00kg"])
def test_no_unit_is_taken_from_classes(file, form):
    cells = [form.format(n) for n in (1, 2, 3)]
    assert pt.dataset(file(cells), "x").classes == tuple(cells)


def test_a_frames_text_may_have_the_models_unit(file):
    tree = pt.cart(pt.dataset(file(f"{n} months" for n in INCOMES), "y"))
    rows = {"x": ["90 months", "1 month", "97.6months"]}
    assert pt.predict(tree, rows).tolist() == ["yes", "no", "no"]
    with pytest.raises(pt.PurtreeError, match="the model had 'months'"):
        pt.predict(tree, {"x": "90 days"})


def test_units_in_only_half_of_the_cells_make_no_measurement(file):
    cells = ["1 kg", "2 kg", "3 kg", "ten", "a few", "many"]
    assert pt.dataset(file(cells), "y").column("x") == cells
