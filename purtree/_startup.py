"""Ctrl-C while the command is still importing the package, before `cli.main` can answer it.

The package imports this first. In any other program's process it does nothing.
"""

import os
import sys
from types import TracebackType

INTERRUPTED = 130  # The status that a shell gives.


def _is_command() -> bool:
    program = "".join(sys.argv[:1])
    if program == "-m":  # Python has not yet found the module, whose name stands before the rest.
        return sys.orig_argv[-len(sys.argv)] in ("purtree", "-mpurtree")
    return os.path.basename(program) in ("purtree", "purtree.exe")


def _report(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    if not any(isinstance(own, KeyboardInterrupt) for own in (error, error.__context__)):
        sys.__excepthook__(kind, error, trace)
        return
    sys.stderr.write("Interrupted.\n")
    sys.stderr.flush()
    os._exit(INTERRUPTED)


if _is_command():
    sys.excepthook = _report
