"""The categories of a typed split, as in a,b|c. Their words are read as those of rules are."""

import re

from purtree.core.data.schema import Feature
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
