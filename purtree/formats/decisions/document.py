"""YAML or JSON as nested sections and lists in which every scalar is text and lines are kept."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import Any, cast

from purtree.base.checks import short
from purtree.base.errors import ModelError
from purtree.base.values import as_text
from purtree.core.data.readings import DoubtError, require_apart
from purtree.core.expected.model import at_line
from purtree.core.tree.traversal import fold

VERSION = 2  # Each version only adds to the one before.
MAX_BYTES = 64 << 20
MAX_NESTING = 900  # The parser itself stops at 1,000.
_ESCAPED_PAIR = re.compile(r"(?<!\\)\\ud[89ab]\w\w\\ud[c-f]\w\w", re.IGNORECASE)


class Section(dict[str, Any]):
    """A mapping, with the line of each key."""

    def __init__(self, line: int) -> None:
        self.line = line
        self.lines: dict[str, int] = {}

    def __repr__(self) -> str:
        return "a mapping"


def parse(text: str) -> Any:
    """An alias gives the very object of its anchor, so nothing is expanded here."""
    import yaml

    # JSON can write a character as a pair of escapes, and YAML cannot.
    text = _ESCAPED_PAIR.sub(lambda pair: json.loads(f'"{pair[0]}"', strict=False), text)
    top: list[Any] = []
    stack: list[tuple[Any, str | None]] = [(top, None)]  # Each open collection and its anchor.
    keys: list[str | None] = [None]
    anchors: dict[str, Any] = {}
    row: list[Any] = []  # The scalars since a collection last began or ended.
    is_json = bool(re.match(r'\s*\{\s*"', text))
    try:
        for event in yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
            line = event.start_mark.line + 1 if event.start_mark else 0
            if isinstance(event, yaml.SequenceEndEvent):
                _require_apart(row, is_json)
            if isinstance(event, yaml.ScalarEvent):
                row.append(event)
            elif not isinstance(event, yaml.AliasEvent):
                row = []
            if isinstance(event, yaml.CollectionStartEvent):
                if len(stack) > MAX_NESTING:
                    raise ModelError(
                        f"line {line}: nested past the limit of {MAX_NESTING:,} levels"
                    )
                is_mapping = isinstance(event, yaml.MappingStartEvent)
                stack.append((Section(line) if is_mapping else [], event.anchor))
                keys.append(None)
                continue
            if isinstance(event, yaml.CollectionEndEvent):
                value, anchor = stack.pop()
                keys.pop()
            elif isinstance(event, yaml.ScalarEvent):
                is_key = isinstance(stack[-1][0], Section) and keys[-1] is None
                null = not (event.style or is_key) and event.value in ("", "~", "null")
                value, anchor = None if null else event.value, event.anchor
            elif isinstance(event, yaml.AliasEvent):
                if event.anchor not in anchors:
                    raise ModelError(
                        f"line {line}: *{event.anchor} refers to nothing complete above it"
                    )
                value, anchor = anchors[event.anchor], None
            else:
                continue
            if anchor:
                anchors[anchor] = value
            keys[-1] = _place(stack[-1][0], keys[-1], value, line)
    except yaml.YAMLError as cause:
        mark = getattr(cause, "problem_mark", None)
        where = f"line {mark.line + 1}: " if mark else ""
        problem = getattr(cause, "problem", cause)
        message = f"{where}this is not YAML or JSON: {problem}"
        if re.search("[：，]", text):
            message += ". Its colons and commas must be the ASCII ones"
        raise ModelError(message) from None
    if len(top) != 1:
        raise ModelError("the file must hold one model")
    return top[0]


def _require_apart(scalars: Sequence[Any], is_json: bool) -> None:
    """Refuse a list such as [1,500, 2,500]. Programs write JSON, and group no digits in it."""

    def plausible(joined: list[str]) -> bool:
        """As a single amount, [100,200,300] is not."""
        return not is_json and (len(joined) > 1 or len(scalars[0].value.lstrip("+-")) < 3)

    for line, own in groupby(scalars, lambda scalar: scalar.start_mark.line + 1):
        typed, end = "", None
        for scalar in own:
            typed += "" if end is None else "," if scalar.start_mark.column == end + 1 else ", "
            # A comma within one value is for its own reader to judge.
            typed += "x" if scalar.style or "," in scalar.value else scalar.value
            end = scalar.end_mark.column
        try:
            require_apart(typed, plausible=plausible)
        except DoubtError as doubt:
            raise ModelError(f"{at_line(line)}{doubt}") from None


def _place(parent: Any, key: str | None, value: Any, line: int) -> str | None:
    """Put a value in its collection, and give the key that now awaits one."""
    if not isinstance(parent, Section):
        parent.append(value)
    elif key is not None:
        parent[key] = value
    elif not isinstance(value, str) or value in parent:
        fault = f"{short(value)} is given twice" if isinstance(value, str) else "a key must be text"
        raise ModelError(f"{at_line(line)}{fault}")
    else:
        parent.lines[value] = line
        return value
    return None


def from_mapping(given: Mapping[Any, Any]) -> Any:
    """What `parse` would give for the file of these data, but without lines."""
    done: dict[int, Any] = {}

    def below(place: tuple[object, int]) -> list[tuple[object, int]]:
        value, depth = place
        if depth > MAX_NESTING:
            raise ModelError(f"nested past the limit of {MAX_NESTING:,} levels")
        items = value.values() if isinstance(value, Mapping) else value
        is_open = isinstance(value, Mapping | list | tuple) and id(value) not in done
        return [(item, depth + 1) for item in cast(Iterable[object], items)] if is_open else []

    def combine(place: tuple[object, int], items: tuple[Any, ...]) -> Any:
        value = place[0]
        if not isinstance(value, Mapping | list | tuple):
            return None if value is None else str(value)
        if id(value) not in done:
            done[id(value)] = list(items)
            if isinstance(value, Mapping):
                done[id(value)] = section = Section(0)
                for key, item in zip(value, items, strict=True):
                    _place(section, _place(section, None, as_text(key), 0), item, 0)
        return done[id(value)]

    start: tuple[object, int] = (given, 0)
    return fold(combine, start, below)
