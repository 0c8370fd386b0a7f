"""Nodes and splits as they are typed."""

import re
from typing import cast

import purtree as pt
from purtree.apps.steer.missing import MissingSide
from purtree.base.errors import OptionError
from purtree.cli._words import pair, thresholds, usual_values
from purtree.core.tree.splits import Test
from purtree.formats.tables.conform import conform
from purtree.formats.typed.splits import groups_in

_SIDE = re.compile(r"(?:^|[\s,])missing=(\w+)\s*$")


def path_in(text: str) -> list[int]:
    if text != "root" and not re.fullmatch(r"\d{1,9}(\.\d{1,9})*", text):
        raise OptionError(f"A node is root, or branch numbers such as 0.1, not {text!r}.")
    return [] if text == "root" else list(map(int, text.split(".")))


def split_in(text: str, tree: pt.Tree, rows: object) -> tuple[Test | str, MissingSide | None]:
    """COLUMN, COLUMN=80,100 or COLUMN=a,b|c, perhaps followed by missing=SIDE."""
    side = None if text in tree.schema.positions else _SIDE.search(text)
    if side and not side.start():  # The column itself is called missing.
        side = None
    text = text[: side.start()].rstrip() if side else text
    missing = side and (int(side[1]) if side[1].isdecimal() else cast(MissingSide, side[1]))
    if "=" not in text or text in tree.schema.positions:
        return text, missing
    name, parts = pair(text, "--split", "COLUMN=80,100", tree.schema.positions)
    column = tree.schema.feature(name)
    branch, missing = (missing, None) if isinstance(missing, int) else (None, missing)
    if column.is_discrete:
        return pt.Groups(name, groups_in(parts, column), branch), missing
    usual = usual_values(conform(rows, tree.schema, [column.name], "--data"), column)
    cuts = cast(list[float], thresholds(parts, column, usual)) if parts else []
    return pt.Cuts(name, cuts, branch if parts else 1), missing
