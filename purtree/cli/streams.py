"""Standard output and standard error, however they were opened."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, suppress


@contextmanager
def forgiving_streams() -> Iterator[None]:
    """Help and notes must not fail in an ASCII locale, nor for want of standard error."""
    with redirect_stderr(sys.stderr or io.StringIO()):
        stdout = sys.stdout
        if not isinstance(stdout, io.TextIOWrapper):
            yield
            return
        errors = stdout.errors
        stdout.reconfigure(errors="backslashreplace")
        try:
            yield
        finally:
            with suppress(OSError):  # It flushes, and Python reports that failure as it exits.
                stdout.reconfigure(errors=errors)


def note(text: object) -> None:
    with suppress(OSError):  # A closed standard error is no reason to lose the results.
        print(text, file=sys.stderr, flush=True)
