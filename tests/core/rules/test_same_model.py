"""Law 10: equal hashes give equal outputs, and no round trip changes an answer."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import SAMPLES, quiet

import purtree as pt
from purtree import export
from purtree.cli import main
from purtree.core.rules.fingerprint import fingerprint

pytestmark = pytest.mark.filterwarnings("ignore::purtree.PurtreeWarning")

TRAINING = "x;k: 市;y\n1;a;p\n2;a;p\n2;b;q\n3;b;q\n5;a;q\n6;a;q\n7;b;q\n8;a;q\n"
KINDS = "ABcz" + "ab" * 50  # A file of which much is unknown would be refused.
LATER = "x;k: 市\n" + "".join(f"{x};{k}\n" for x in (-9, 0, 1, 4, 99) for k in KINDS)
READINGS = st.fixed_dictionaries(
    {},
    optional={
        "missing_values": st.lists(st.sampled_from(["-9", "0", "B", "\u2028\"'"]), unique=True),
        "recode": st.sampled_from(
            [{"k: 市": {"c": "b"}}, {"k: 市": {"z": "b"}}, {"x": {"99": "1"}}]
        ),
        "case": st.sampled_from(["merge", "keep"]),
        "event": st.sampled_from("pq"),
    },
)


def hashed(model):
    return fingerprint(pt.to_rules(model))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("same")
    (folder / "training.csv").write_text(TRAINING, encoding="utf-8")
    (folder / "later.csv").write_text(LATER, encoding="utf-8")
    return folder


def fitted(folder, options):
    return pt.cart(quiet(folder / "training.csv", **options))


def answers(model, folder):
    return pt.predict(model, folder / "later.csv", unknown="route").tolist()


@given(READINGS, READINGS)
def test_equal_hashes_and_equivalent_models_give_equal_outputs(folder, first, second):
    old, new = fitted(folder, first), fitted(folder, second)
    same = answers(old, folder) == answers(new, folder)
    if hashed(old) == hashed(new):
        assert same and old.event == new.event
    change = pt.compare(old, new, folder / "later.csv")
    assert same or not change.equivalent
    assert same != bool(pt.compare(old, new, folder / "later.csv", by="answer").swaps)


@given(READINGS, st.sampled_from(["en", "zh", "zh-TW"]))
def test_no_round_trip_changes_an_answer(folder, options, lang):
    tree = fitted(folder, options)
    pt.save(tree, folder / "model.json")
    loaded = pt.load(folder / "model.json")
    parsed = pt.parse_rules(export.to_text(tree, lang=lang), fitted(folder, {}))
    assert hashed(loaded) == hashed(tree)
    assert answers(tree, folder) == answers(loaded, folder) == answers(parsed, folder)
    assert pt.compare(tree, parsed).equivalent


def test_a_model_without_an_event_or_a_notation_keeps_its_released_hash(saved):
    tree = pt.cart(pt.dataset(saved("x,y\n0.5,a\n1.5,b\n"), "y"))
    assert hashed(tree) == "8c99b4d248729e25337a9e9c8dcd745d"
    assert hashed(pt.load(SAMPLES / "regression-v1.json")) == "e9f2f9ed59807e385cc282ee6b7cb992"
    assert "READ" not in export.to_text(tree)


def test_two_events_differ_in_their_rates(folder):
    old, new = (pt.cart(quiet(folder / "training.csv", event=e), max_depth=0) for e in "pq")
    assert [(r.before, r.after) for r in pt.compare(old, new, by="rate").regions] == [(0.25, 0.75)]
    assert pt.compare(old, new, by="rate", event="p").equivalent
    assert pt.compare(old, new, by="answer").equivalent and not pt.compare(old, new).equivalent


def test_the_commands_read_a_text_as_it_says(saved, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    saved("x,y\n1,a\n5,b\n6,b\n-999,b\nn.a.,b\n")
    pt.save(pt.cart(pt.dataset("table.csv", "y", missing_values=["-999", "n.a."])), "m.json")
    text = export.to_text(pt.load("m.json"))
    assert text.endswith('READ x: missing_values=["-999", "n.a."]\n')
    saved(text, "rules.txt")
    saved(text[: text.index("READ")], "bare.txt")
    assert main(["predict", "rules.txt", "table.csv"]) == 0
    assert capsys.readouterr().out.split() == ["prediction", *"abbbb"]
    assert main(["compare", "m.json", "rules.txt"]) == 0
    assert main(["compare", "m.json", "bare.txt"]) == 1
    assert 'x were read with missing_values=["-999", "n.a."]' in capsys.readouterr().out


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("READ x:", "line 2, column 8"),
        ("READ x: decimal=,", "line 2, column 17"),
        ('READ x: decimal="," and so on', "line 2, column 20"),
        ('READ x: decimal=",", decimal="."', "another setting"),
        ('READ x: decimals=","', "not a known key"),
        ('READ x: decimal=";"', "line 2"),
        ('READ x: decimal=","\nREAD x: century=1900', "line 3.*earlier line"),
    ],
)
def test_a_faulty_reading_is_refused(folder, line, words):
    with pytest.raises(pt.PurtreeError, match=words):
        pt.parse_rules(f"OTHERWISE p\n{line}", fitted(folder, {}))
