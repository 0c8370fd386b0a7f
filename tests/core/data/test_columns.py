"""Features, schemas and datasets, and how a file's notation bears on a value."""

import datetime as dt
import math
import pickle

import numpy as np
import pytest
from attrs import evolve
from support import table

import purtree as pt
from purtree import Dataset, Feature, Schema
from purtree.core.data import units
from purtree.core.data.dataset import label_array
from purtree.core.data.midpoint import midpoint
from purtree.core.data.notation import Notation
from purtree.core.data.profiles import Profile, profiles_of
from purtree.core.data.readings import DoubtError, refuse_brackets, require_apart
from purtree.core.data.schema import Sampling, as_categories, declared_categories, event_code
from purtree.core.data.unknown import near_matches, report_categories, report_labels
from purtree.core.data.widths import as_written
from purtree.errors import DataError, OptionError

nan, SECOND, DAY = math.nan, 10**6, 86_400 * 10**6
COLOUR = Feature("colour", "categorical", ("green", "light red", "a1234"))
DATA = table(x=[1.5, None, 3], k=[*"pqp"], y=[*"aab"])


def numbers(**notation):
    return Feature("x", notation=Notation(**notation))


def codes(**notation):
    return Feature("k", "categorical", ("1", "2", "9.0", ""), notation=Notation(**notation))


@pytest.mark.parametrize(
    ("feature", "value", "read"),
    [
        (numbers(), "", None),
        (numbers(), "2.5", 2.5),
        (numbers(), 0, 0),
        (numbers(unit="months"), "1 month", 1),
        (numbers(missing_values=("-9", "n/a")), -9, None),
        (numbers(missing_values=("-9",)), 9, 9),
        (numbers(missing_values=("1.000,5",), decimal=","), 1000.5, None),
        (numbers(missing_values=("1.5",)), 1.5, None),
        (numbers(recode=(("7", "0"), ("0", "0"))), 7, 0),
        (numbers(recode=(("7", "9"),), missing_values=("9",)), 7, None),
        (numbers(recode=(("1", "2"), ("2", "1"), ("5", "6"))), 1, 2),
        (codes(), "", ""),
        (codes(), 2, "2"),
        (codes(), "3", None),
        (codes(), "2.00", "2"),
        (COLOUR, " GREEN\t", "green"),
        (evolve(COLOUR, notation=Notation(case="keep")), "Green", None),
        (Feature("k", "categorical", ("a", "A", "b")), " A", "A"),
        (Feature("k", "categorical", ("a", "A", "b")), "B", "b"),
        (Feature("k", "categorical", ("a", "a ")), "A ", "a "),
        (numbers(), np.float32(0.2), 0.2),
        (numbers(widened=True), np.float32(0.2), 0.20000000298023224),
        (numbers(recode=(("", "2"),)), None, 2),
        (codes(recode=(("-7", "2"),)), "-7.0", "2"),
        (codes(recode=(("m", "2"),)), "m", "2"),
        (codes(recode=(("m", "2"),)), "m.0", None),
        (codes(recode=(("9", "2"),)), "9.0", "9.0"),
        (codes(recode=(("1", "2"), ("m", "2"))), "1", "2"),
        (codes(labels=(("5", "one"),), recode=(("one", "1"),)), 5, "1"),
        (Feature("k", "categorical"), "a", None),
        (Feature("d", "date"), "2020-01-02", dt.date(2020, 1, 2)),
        (Feature("d", "date"), "2020-01-02T03:00", dt.datetime(2020, 1, 2, 3)),
        (Feature("d", "timestamp"), "2020-01-02", dt.datetime(2020, 1, 2)),
        (Feature("d", "time"), "03:04", dt.time(3, 4)),
    ],
)
def test_a_value_is_read_as_the_training_file_was(feature, value, read):
    assert feature.decode(feature.read(value)) == read


def test_four_bytes_stand_for_the_decimal_that_numpy_prints():
    bits = np.random.default_rng(0).integers(0, 0x4B800000, 20_000, dtype=np.uint32)
    stored = np.concatenate([bits.view(np.float32), np.arange(-99, 99, dtype=np.float32) / 10])
    assert as_written(stored).tolist() == [float(str(number)) for number in stored]


def test_replacements_cannot_be_changed():
    with pytest.raises(TypeError, match="cannot be changed"):
        numbers(missing_values=("9",)).replaced.clear()


@pytest.mark.parametrize(
    ("feature", "value"),
    [
        (numbers(), "many"),
        (numbers(unit="kg"), [1]),
        (numbers(unit="kg"), "3 lb"),
        (numbers(unit="kg", decimal=","), "3.000 kg"),
    ],
)
def test_what_is_no_number_is_refused(feature, value):
    with pytest.raises(DataError, match="holds numbers"):
        feature.encode(value)


@pytest.mark.parametrize(
    ("values", "categories"),
    [
        ([True, False], [True, False]),
        ([1, 2.0], [1, 2]),
        ([1, 2.5], [1.0, 2.5]),
        ([2**60 + 1, 1], [2**60 + 1, 1]),
        ([2**60 + 1, 0.5], [str(2**60 + 1), "0.5"]),
        ([1, "a"], ["1", "a"]),
        ([2, True], ["2", "true"]),
        ([1.5, -math.inf], ["1.5", "-inf"]),
    ],
)
def test_categories_have_one_type(values, categories):
    assert repr(as_categories(values)) == repr(categories)


@pytest.mark.parametrize("values", ["ab", 3, [], [1, 1.0], ["a", None]])
def test_declared_categories_are_a_list_of_distinct_values(values):
    with pytest.raises(OptionError, match="classes must"):
        declared_categories("classes", values)


def test_declared_categories_keep_their_order():
    assert declared_categories("classes", iter("ba")) == ("b", "a")


def test_the_event_is_the_one_named_or_plainly_one():
    def code(*classes, event=None):
        target = Feature("y", "categorical" if classes else "numeric", classes)
        return event_code(Schema([], target, event=event), "This")

    assert [code(0, 1), code(True, False), code(0, 1, event=0), code(*"ab", event="b")] == [
        1,
        0,
        0,
        1,
    ]
    with pytest.raises(OptionError, match="Name one of"):
        code(1, 2)
    with pytest.raises(OptionError, match="needs classes"):
        code()


def test_only_settings_that_can_change_a_value_are_decisive():
    assert Notation(decimal=".", case="merge", spellings=(" a",), shape="9/9").decisive() == {}
    assert Notation(decimal=",", case="keep").decisive() == {"decimal": ",", "case": "keep"}
    assert Notation(decimal=".", unit="$").decisive() == {"decimal": ".", "unit": "$"}


def test_the_steps_that_give_a_file_its_values():
    assert Notation(decimal=".", case="keep", date_order="ymd").steps() == []
    assert Notation(decimal=",", case="merge", unit="$").steps() == [
        ("unit", "'$'"),
        ("decimal",),
        ("case",),
    ]
    assert Notation(unit="m2").steps() == [("word", "'m2'")]
    assert Notation(unit="seconds").steps() == [("seconds",)]


def test_units_as_they_are_written():
    written = [units.with_unit("-5", unit) for unit in ("$K", "kg", "万")]
    assert written == ["-$5K", "-5 kg", "-5万"]
    assert [units.plural(word) for word in ("year", "kg")] == ["years", "kg"]
    assert [u for u in (None, "seconds", "$", "%", "kg") if units.is_worded(u)] == ["kg"]
    assert [u for u in ("rd", "$K", "km/h") if units.is_known(u)] == ["$K", "km/h"]
    assert [u for u in ("$K", "kg") if units.is_multiple(u)] == ["$K"]


@pytest.mark.parametrize(
    ("text", "notation", "plausible", "is_doubtful"),
    [
        ("1, 2", {"decimal": ","}, True, False),
        ("1,2", {}, True, False),
        ("1,2", {"decimal": ","}, False, True),
        ("1,2", {"thousands": "."}, False, True),
        ("1,2, 3", {}, False, True),
        ("1,000", {}, False, True),
        ("1,500", {}, False, False),
        ("1,500", {}, True, True),
        ("1,500", {"thousands": ","}, False, True),
    ],
)
def test_a_comma_that_may_be_part_of_a_number_is_refused(text, notation, plausible, is_doubtful):
    try:
        require_apart(text, Notation(**notation), lambda _: plausible)
    except DoubtError:
        assert is_doubtful
    else:
        assert not is_doubtful


def test_a_number_in_brackets_is_refused():
    refuse_brackets("(-5)")
    with pytest.raises(DoubtError, match="Write -5 or 5"):
        refuse_brackets("(5)")


@pytest.mark.parametrize(
    ("kind", "low", "high", "cut"),
    [
        ("numeric", 0.1, 0.2, 0.15),
        ("numeric", 1 + 2**-52, 1 + 2**-51, 1 + 2**-52),
        ("date", DAY, 4 * DAY, 2 * DAY),
        ("date", DAY, 2 * DAY, DAY),
        ("date", SECOND, 4 * SECOND, 2 * SECOND),
        ("timestamp", 0, 3 * DAY, 1.5 * DAY),
        ("time", 1, 4, 2),
    ],
)
def test_a_midpoint_is_as_round_as_its_column(kind, low, high, cut):
    assert midpoint(Feature("x", kind), float(low), float(high)) == cut


def test_a_midpoint_is_never_minus_zero():
    assert repr(midpoint(Feature("x"), -4.4e-323, 4e-323)) == "0.0"


def test_near_matches_are_of_spelling_or_slips_in_words():
    near = near_matches(COLOUR, ["LIGHT RED", "gren", "gren1", "blue", "a1235", "Green"])
    assert near.spelling == {"LIGHT RED": "light red", "Green": "green"}
    assert near.slips == {"gren": "green"}
    assert near_matches(COLOUR, ["blue"]).advice == ""
    for count, slips in (199, {"gren": "green"}), (200, {}):
        many = Feature("k", "categorical", ("green", *map(str, range(count))))
        assert near_matches(many, ["gren"]).slips == slips


def test_an_unknown_category_earns_a_warning_only_if_it_looks_like_a_mistake(caplog):
    with caplog.at_level("INFO", "purtree"):
        report_categories(COLOUR, ["blue"], "route", nothing_else=False)
    assert "read as missing" in caplog.text
    for unknown, policy, alone in (
        (["blue"], "warn", False),
        (["blue"], "route", True),
        (["Green", "light_red"], "route", False),
    ):
        with pytest.warns(pt.PurtreeWarning, match="read as missing"):
            report_categories(COLOUR, unknown, policy, nothing_else=alone)
    with pytest.raises(DataError, match="does not know"):
        report_categories(COLOUR, ["blue"], "error", nothing_else=False)


def test_an_unknown_class_is_an_error_unless_it_is_a_matter_of_spelling():
    with pytest.warns(pt.PurtreeWarning, match="count as errors"):
        report_labels(COLOUR, ["blue"], "It", nothing_else=False)
    with pytest.raises(DataError, match="nearly matches"):
        report_labels(COLOUR, ["Green"], "It", nothing_else=False)
    with pytest.raises(DataError, match="Map them"):
        report_labels(COLOUR, ["blue"], "It", nothing_else=True)


def with_schema(**changes):
    return evolve(DATA, schema=evolve(DATA.schema, **changes))


def with_first(**changes):
    return with_schema(
        features=DATA.schema.features.set(0, evolve(DATA.schema.features[0], **changes))
    )


def test_datasets_are_equal_if_their_rows_mean_the_same():
    coded = with_first(notation=Notation(missing_values=("9",)))
    assert len({DATA, pickle.loads(pickle.dumps(DATA)), coded}) == 1
    assert with_schema(sampling=Sampling(weighting="counts")) == DATA
    for other in (
        evolve(DATA, y=DATA.y[::-1]),
        evolve(DATA, groups=np.arange(3)),
        with_schema(event="a"),
        with_schema(sampling=Sampling(weighting="sample")),
        with_first(name="z"),
        "rows",
    ):
        assert other != DATA


def test_rows_suit_a_model_whose_columns_they_have_and_whose_codes_they_lack():
    coded = with_first(notation=Notation(missing_values=("9",)))
    assert coded.suits(DATA.schema) and coded.suits(pickle.loads(pickle.dumps(coded.schema)))
    assert not DATA.suits(coded.schema)
    assert not DATA.suits(with_first(name="z").schema)
    other_target = with_schema(target=Feature("y")).schema
    assert DATA.is_read_as(other_target) and not DATA.suits(other_target)
    with pytest.raises(DataError, match="other columns"):
        DATA.under(other_target, (), "It")


def test_taken_rows_keep_their_names_and_groups():
    taken = evolve(DATA, groups=np.array([4, 5, 6])).take([False, True, True]).take([1, 0])
    assert (taken.row_names.tolist(), taken.groups.tolist()) == ([3, 2], [6, 5])
    assert (taken.column("x"), taken.column("y")) == ([3, None], ["b", "a"])


@pytest.mark.parametrize(
    ("labels", "kind"),
    [
        ([1, 2], "i"),
        ([0.5], "f"),
        ([True], "b"),
        (["a"], "O"),
        ([1, 0.5], "O"),
        ([], "O"),
        ([2**63, -1], "O"),
    ],
)
def test_labels_keep_their_type_in_an_array(labels, kind):
    assert (label_array(labels).dtype.kind, label_array(labels).tolist()) == (kind, labels)


def profile(feature, values, weights):
    schema = Schema([feature], Feature("y"))
    data = Dataset(
        schema, np.array([values], float), np.zeros(len(values)), np.array(weights, float)
    )
    return profiles_of(data, [feature.name])[feature.name]


def test_a_profile_has_deciles_or_the_ten_commonest_categories():
    assert profile(Feature("x"), [*range(1, 20), nan], [1] * 20) == Profile(
        tuple(range(2, 19, 2)), (*[2] * 9, 1, 1)
    )
    assert profile(Feature("x"), [3, 1, 2], [90, 5, 5]) == Profile((2, 3), (10, 90, 0, 0))
    assert profile(Feature("x"), [nan], [2]) == Profile((), (0, 2))
    twelve = Feature("k", "categorical", tuple(range(12)))
    assert profile(twelve, [*range(12), nan], range(1, 14)) == Profile(
        tuple(range(2, 12)), (*range(3, 13), 3, 13)
    )


@pytest.mark.parametrize(
    ("feature", "marks", "counts", "suits"),
    [
        (COLOUR, (0, 2), (1, 0, 0, 0), True),
        (COLOUR, (0, 3), (1, 0, 0, 0), False),
        (Feature("x"), (0, 3), (1, 0, 0, 0), True),
        (Feature("x"), (3, 0), (1, 0, 0, 0), False),
        (Feature("x"), (0,), (1, 0, 0, 0), False),
        (Feature("x"), (0,), (2, -1, 0), False),
        (Feature("x"), (0,), (0, 0, 0), False),
    ],
)
def test_a_profile_must_suit_its_column(feature, marks, counts, suits):
    assert Profile(marks, counts).suits(feature) == suits
