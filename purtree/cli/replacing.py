"""Which files a command may replace: those of the kind that it writes, and its own tables."""

import csv
import os
import re
from contextlib import suppress
from contextvars import ContextVar

from purtree.base.errors import OptionError
from purtree.base.files import is_stream
from purtree.formats.tables.files.formats import is_table
from purtree.formats.typed.grammar import looks_like_rules

FORCED: ContextVar[bool] = ContextVar("forced", default=False)

MODEL_START = b'{"format": "purtree.tree"'
_MODEL = re.compile(r'\s*{\s*"format":\s*"purtree\.(tree|rule-list)"')
_OWN_COLUMNS = frozenset({"prediction", "witness"})  # Results that also hold a user's columns.
_HEAD = 1 << 16  # Bytes.
_LINES = 5


def _text(content: bytes) -> str:
    return content[:_HEAD].decode("utf-8-sig", "replace")


def _has_columns(text: str) -> bool:
    lines = text.splitlines()[:_LINES]
    if len(lines) < 2 or looks_like_rules(text) or text.startswith(("--", "#", "%", "\\", "|")):
        return False
    widths = ({len(row) for row in csv.reader(lines, delimiter=mark)} for mark in ",;\t|")
    return any(len(found) == 1 and min(found) > 1 for found in widths)


def _kind(path: str, content: bytes) -> str:
    text = _text(content)
    if _MODEL.match(text):
        return "a model"
    if is_table(path) and not path.lower().endswith(".txt"):
        return "a table"
    if "\0" in text or text.startswith("%PDF"):
        return "binary data"
    if text.lstrip().startswith("<"):
        return "a page"
    if text.lstrip().startswith(("{", "[")):
        return "JSON"
    return "a table" if _has_columns(text) else "text"


def _headings(content: bytes) -> set[str]:
    return set(next(csv.reader(_text(content).splitlines()[:1]), []))


def _is_own_table(old: bytes, new: bytes) -> bool:
    """Whether an earlier run wrote it, perhaps with other flags."""
    before, after = _headings(old), _headings(new)
    if own := after & _OWN_COLUMNS:
        return own <= before
    return 2 * len(before & after) > len(before)


def require_replaceable(path: str, content: bytes, *, is_data: bool = False) -> None:
    """Refuse to lose a file. Rows of data look like a user's own, so they must be the same."""
    old = b""
    with suppress(OSError):
        if not FORCED.get() and os.path.isfile(path) and not is_stream(path):
            with open(path, "rb") as file:
                old = file.read(len(content) + _HEAD)
    if not old.strip() or old == content:
        return
    held = _kind(path, old)
    if is_data:
        fault = "has other content"
    elif held != _kind(path, content):
        fault = f"holds {held}"
    elif held == "a table" and not _is_own_table(old, content):
        fault = "holds another table"
    else:
        return
    raise OptionError(f"{path} {fault}, which would be lost. Name another file, or give --force.")
