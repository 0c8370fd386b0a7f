"""Offered flags, read back by the documented rules of each shell."""

import re
import shlex

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from purtree.cli import pasting
from purtree.errors import Remedy

ADVICE = "; in PowerShell, put --% before it"
PIECES = [*" \t\"'\\%^&|<>(),;=$`@#{}!*“”‘’-.5é是", "PATH", "%PATH%", "%PATH:a=b%", "$HOME", "%%"]
WORDS = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)


def c_runtime(line):
    """Microsoft's "Parsing C command-line arguments"."""
    words, word, within = [], None, False
    while line:
        if found := re.match(r'(\\*)"', line):
            pairs, odd = divmod(len(found[1]), 2)
            word, line = (word or "") + "\\" * pairs, line[found.end() :]
            if odd:
                word += '"'
            elif within and line.startswith('"'):
                word, line = word + '"', line[1:]
            else:
                within = not within
        elif line[0] in " \t" and not within:
            words, word, line = [*words, word], None, line[1:]
        else:
            word, line = (word or "") + line[0], line[1:]
    return [each for each in (*words, word) if each is not None]


def expanded(line):
    return re.sub(r"%PATH(:[^%]*)?%", "C:/bin", line)


def cmd(line):
    """It expands variables, and then acts on its operators wherever they are outside quotes."""
    line = expanded(line)
    assert not re.search(r"[&|<>^()]", "".join(line.split('"')[::2]))
    return c_runtime(line)


def powershell(line):
    """about_Parsing and about_Quoting_Rules, and the way in which version 5.1 starts a program."""
    if line.startswith("--% "):
        assert "|" not in "".join(line.split('"')[::2])
        return c_runtime(expanded(line[4:]))
    token = r'(--[\w-]+=)?"([^"“”„`$]*\$?)"|([\w=-]+)'
    assert re.fullmatch(rf"(({token})( |\Z))*", line)
    words = ["".join(parts) for parts in re.findall(token, line)]
    return c_runtime(" ".join(f'"{w}"' if re.search(r"\s", w) else w for w in words))


def arguments(platform, offer):
    """What a program gets from each of the platform's shells."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pasting, "PLATFORM", platform)
        text = offer()
    if platform != "win32":
        return [shlex.split(text)]
    line = text.removesuffix(ADVICE)
    return [cmd(line), powershell(line if line == text else f"--% {line}")]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('"a b c" d e', ["a b c", "d", "e"]),
        (r'"ab\"c" "\\" d', ['ab"c', "\\", "d"]),
        (r'a\\\b d"e f"g h', [r"a\\\b", "de fg", "h"]),
        (r"a\\\"b c d", [r"a\"b", "c", "d"]),
        (r'a\\\\"b c" d e', [r"a\\b c", "d", "e"]),
        ('a"b"" c d', ['ab" c d']),
    ],
)
def test_the_oracle_reads_microsofts_examples(line, words):
    assert c_runtime(line) == words


@pytest.mark.parametrize("platform", ["linux", "win32"])
@given(words=st.tuples(WORDS, WORDS, WORDS))
@example(words=("a b\\", "", '"&"'))
@example(words=("%PATH%", "$HOME", "`"))
def test_several_values_arrive_whole(platform, words):
    for found in arguments(platform, lambda: pasting.pasted("--recode", [words])):
        assert found == ["--recode", *words]


@pytest.mark.parametrize("platform", ["linux", "win32"])
@pytest.mark.parametrize("word", ["", "-9,-8", *PIECES, *(f"a {piece}b" for piece in PIECES)])
def test_one_value_arrives_whole(platform, word):
    for found in arguments(platform, lambda: pasting.pasted("--skip", [(word,)])):
        assert found == [f"--skip={word}"] or (found == ["--skip", word] and word[:1] != "-")


@pytest.mark.parametrize(
    ("value", "posix", "windows"),
    [
        (["n.a.", "no reply"], " 'n.a.,no reply'`", ' "n.a.,no reply"`'),
        (["5%", "6%"], " 5%,6%`", ' "5%,6%"`'),
        (["R&D", "US$"], " 'R&D,US$'`", ' "R&D,US$"`'),
        (["-9"], "=-9`", '="-9"`'),
        ([], ' ""`', "=`"),
        (["$5"], " '$5'`", f' "$5"`{ADVICE}'),
    ],
)
def test_a_remedy_is_for_the_platform_in_use(monkeypatch, value, posix, windows):
    for platform, rest in ("darwin", posix), ("win32", windows):
        monkeypatch.setattr(pasting, "PLATFORM", platform)
        assert pasting.as_flag(Remedy("missing_values", value)) == f"`--missing-values{rest}"


def test_a_recoding_on_windows(monkeypatch):
    monkeypatch.setattr(pasting, "PLATFORM", "win32")
    flags = '`--recode "job title" "it\'s" its --recode "job title" "a^b" ab`'
    assert pasting.as_flag(Remedy("recode", {"job title": {"it's": "its", "a^b": "ab"}})) == flags
