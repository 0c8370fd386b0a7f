"""Reading and writing files, with errors that name the file."""

import os
import re
import shutil
import stat
import sys
import uuid
from contextlib import suppress
from pathlib import Path

from purtree.base.errors import OptionError, PurtreeError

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
