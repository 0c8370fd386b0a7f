"""A split as text, as in kind=a,b|c missing=0. Its words are read as those of rules are."""

import re

from purtree.core.data.readings import has_decimal_comma
from purtree.core.data.schema import Feature
from purtree.core.rules.text import json_word
from purtree.core.tree.splits import Cuts, Test
from purtree.formats.tables.typed import with_one_reading
from purtree.formats.typed.scanner import Scanner, Vocabulary, ending

_JOINT = re.compile("[,|]")
_ENDS = ending("[,|]|$")


def groups_in(text: str, column: Feature) -> list[list[str]]:
    """Categories are joined by commas, and groups by |. A lone group stands against the rest."""
    spelled = {code: column.spell(code) for code in column.codes.values()}
    known = Vocabulary(word for word in spelled.values() if not re.search("[,，|]", word))
    scan = Scanner([(1, text)])
    scan.next_line()
    groups: list[list[str]] = [[]]
    while scan.at < len(text):
        if joint := scan.take(_JOINT):
            groups += [[]] if joint[0] == "|" else []
            continue
        groups[-1].append(scan.word(known, _ENDS, "a category").text)
        if scan.at < len(text) and not _JOINT.match(scan.plain, scan.at):
            scan.expected("a comma or |")
    if len(groups) == 1:
        taken = set(map(column.encode, groups[0]))
        groups.append([word for code, word in spelled.items() if code not in taken])
    return groups


def split_text(test: Test, feature: Feature) -> str:
    """A test as the command line reads it."""

    def word(text: str) -> str:
        is_bare = re.fullmatch(r'[^\s",，|]+( [^\s",，|=]+)*', text) and text.isprintable()
        return text if is_bare else json_word(text)

    def cut(number: float) -> str:
        text = feature.spell(number)
        return with_one_reading(text) if has_decimal_comma(feature.notation) else text

    if isinstance(test, Cuts):
        parts = ", ".join(map(cut, test.cuts))
    else:
        groups = (
            ",".join(word(feature.spell(feature.codes[v])) for v in own) for own in test.groups
        )
        parts = "|".join(groups)
    sign = "<" if isinstance(test, Cuts) and test.cuts and test.closed == "left" else "="
    return f"{feature.name}{sign}{parts} missing={test.missing or 0}"
