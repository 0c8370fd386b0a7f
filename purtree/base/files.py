"""Reading and writing files and their text, with errors that name the file."""

import os
import re
import shutil
import stat
import sys
import uuid
from contextlib import suppress
from pathlib import Path

from purtree.base.errors import OptionError, PurtreeError
from purtree.base.remedies import remedy

FilePath = str | os.PathLike[str]

_STREAM = re.compile(r"/dev/(std|fd/)|/proc/[^/]+/fd/")


def read_bytes(path: FilePath, error: type[PurtreeError], limit: int = -1) -> bytes:
    """The content of a file, or of standard input for "-"."""
    size = limit + 1 if limit >= 0 else -1
    try:
        if path == "-":
            if sys.stdin is None:
                raise OSError(0, "standard input is closed")
            content = sys.stdin.buffer.read(size)
        else:
            with Path(path).open("rb") as file:
                content = file.read(size)
    except (OSError, ValueError, TypeError) as cause:
        raise error(f"Cannot read {path}: {getattr(cause, 'strerror', cause)}.") from cause
    if 0 <= limit < len(content):
        raise error(f"{path} is larger than the limit of {limit >> 20} MiB.")
    return content


def is_stream(path: FilePath) -> bool:
    return bool(_STREAM.match(os.path.abspath(path)))


def write_atomically(path: FilePath, content: bytes) -> None:
    """Replace a file in one step, so that a failure leaves the old one whole."""
    given, target = Path(path), Path(os.path.realpath(path))
    draft = target.parent / f".{uuid.uuid4().hex}.tmp"
    try:
        with suppress(FileNotFoundError):
            # A device or a pipe cannot be replaced, and an open stream is added to.
            if not stat.S_ISREG(given.stat().st_mode) or is_stream(path):
                with given.open("ab") as file:
                    file.write(content)
                return
        try:
            with draft.open("xb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as cause:
        raise OptionError(f"Cannot write {path}: {cause.strerror}.") from cause


def decode(
    content: bytes,
    encoding: str | None,
    name: object,
    error: type[PurtreeError],
    option: str = "encoding",
) -> str:
    """The text, by default of UTF-8. `option` is the one with which a user names the encoding."""
    encoding = "utf-8" if encoding is None else encoding
    try:
        text = content.decode(encoding)
    except (LookupError, TypeError) as cause:
        raise OptionError(f"{encoding!r} is not a known encoding. {advice(option)}") from cause
    except UnicodeError as cause:
        line = content.count(b"\n", 0, getattr(cause, "start", 0)) + 1
        fault = f"{name}, line {line}: this is not {encoding} text."
        raise error(f"{fault} {advice(option)}") from cause
    if "\0" in text:
        raise error(f"{name} holds NUL bytes, so it is not {encoding} text. {advice(option)}")
    return text.removeprefix("\ufeff")


def advice(option: str = "encoding") -> str:
    return (
        f"Name the file's own with {remedy(option)}, such as gbk or big5 for Chinese, cp949 for "
        "Korean, cp1251 for Cyrillic, cp1252 for Western languages, or utf-16 for Excel's Unicode "
        "text."
    )
