"""Every language says what English says, and what it leaves out stays English."""

import shutil
import tomllib
from functools import cache
from string import Formatter

import pytest

import purtree as pt
from purtree.base import languages, words
from purtree.base.languages import LANGUAGES, Language

TAGS = [language.tag for language in LANGUAGES]


def entries(tag):
    return tomllib.loads((words._FOLDER / f"{tag}.toml").read_text(encoding="utf-8"))


def placeholders(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name is not None}


def test_each_vocabulary_belongs_to_a_language():
    assert sorted(file.stem for file in words._FOLDER.iterdir()) == sorted(TAGS)


@pytest.mark.parametrize("tag", TAGS[1:])
def test_a_translation_has_the_keys_and_placeholders_of_english(tag):
    english = entries("en")
    own = entries(tag)
    assert own.keys() <= english.keys()
    assert {key: placeholders(text) for key, text in own.items()} == {
        key: placeholders(english[key]) for key in own
    }


@pytest.mark.parametrize("tag", TAGS)
def test_rules_are_read_back_in_each_language(tag):
    data = pt.examples.watermelon_missing()
    tree = pt.cart(data)
    rules = pt.parse_rules(pt.export.to_text(tree, lang=tag), data)
    assert pt.compare(tree, rules).equivalent


def test_what_a_new_language_leaves_out_stays_english(tmp_path, monkeypatch):
    shutil.copy(words._FOLDER / "en.toml", tmp_path)
    (tmp_path / "fr.toml").write_text('if = "SI"\nthen = "ALORS"\n', encoding="utf-8")
    french = Language("fr", ("fr",), LANGUAGES[0].keywords)
    monkeypatch.setattr(languages, "LANGUAGES", (LANGUAGES[0], french))
    monkeypatch.setattr(words, "_FOLDER", tmp_path)
    monkeypatch.setattr(words, "_vocabulary", cache(words._vocabulary.__wrapped__))

    tree = pt.id3(pt.examples.weather())
    text = pt.export.to_text(tree, lang="FR")
    assert text.count("SI ") == text.count(" ALORS ") == tree.n_leaves
    assert text.replace("SI ", "IF ").replace("ALORS", "THEN") == pt.export.to_text(tree)
    assert '<html lang="fr">' in pt.export.to_html(tree, lang="fr")
    assert pt.examples.factory("fr") == pt.examples.factory()
    assert languages.language_choices() == "en or fr"
