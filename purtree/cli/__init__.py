"""The command line. Results go to standard output; notes and progress to standard error."""

import argparse
import errno
import os
import sys
from collections.abc import Sequence
from types import ModuleType
from typing import NamedTuple, NoReturn

import purtree
from purtree.cli import (
    _compare,
    _decide,
    _drift,
    _edit,
    _evaluate,
    _example,
    _explain,
    _export,
    _fit,
    _predict,
    _report,
    _segments,
    _verify,
)
from purtree.cli._console import attached, check_files, forgiving_streams, note
from purtree.cli._flags import add_flags, flag, flattened
from purtree.errors import PurtreeError

__all__ = ["main"]

_COMMANDS = {
    "fit": _fit,
    "predict": _predict,
    "evaluate": _evaluate,
    "segments": _segments,
    "export": _export,
    "edit": _edit,
    "compare": _compare,
    "verify": _verify,
    "drift": _drift,
    "explain": _explain,
    "report": _report,
    "decide": _decide,
    "example": _example,
}
_QUIET = flag("-q", "--quiet", action="store_true", help="no notes or progress")
_MISTAKE = 2
_INTERRUPTED = 130
_PIPE_CLOSED = 141


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(_MISTAKE, f"error: {message}. See {self.prog} --help.\n")


class _Help(NamedTuple):
    summary: str
    examples: str

    @property
    def first_example(self) -> str:
        return self.examples.splitlines()[1]


def _help(command: ModuleType) -> _Help:
    summary, _, examples = (command.__doc__ or "").partition("\n")
    return _Help(summary, examples.strip())


def _parser() -> argparse.ArgumentParser:
    layout = argparse.RawDescriptionHelpFormatter
    examples = [_help(module).first_example for module in _COMMANDS.values()]
    parser = _Parser(
        prog="purtree",
        description=purtree.__doc__,
        epilog="\n".join(["examples:", *examples]),
        formatter_class=layout,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"purtree {purtree.__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, module in _COMMANDS.items():
        text = _help(module)
        command = commands.add_parser(
            name,
            help=text.summary,
            description=text.summary,
            epilog=text.examples,
            formatter_class=layout,
            allow_abbrev=False,
        )
        add_flags(command, (*module.FLAGS, _QUIET))
        command.set_defaults(run=module.run, opened={})
        # To the other commands, these flags are as if left out.
        parser.set_defaults(**{each.dest: None for each in flattened(module.FLAGS)})
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and give its exit status: 1 for a failed check, and 2 for a user's mistake."""
    typed = sys.argv[1:] if argv is None else argv
    with forgiving_streams():
        return _status_of(typed or ["--help"])


def _is_closed_pipe(error: OSError) -> bool:
    """Windows reports one as an invalid argument."""
    on_windows = sys.platform == "win32"
    return isinstance(error, BrokenPipeError) or (on_windows and error.errno == errno.EINVAL)


def _status_of(argv: Sequence[str]) -> int:
    try:
        arguments = _parser().parse_args(argv)
        check_files(arguments)
        with attached(quiet=arguments.quiet):
            return int(arguments.run(arguments) or 0)
    except SystemExit as stop:
        return int(stop.code or 0)
    except KeyboardInterrupt:
        note("Interrupted.")
        return _INTERRUPTED
    except PurtreeError as error:
        note(f"error: {error}")
        return _MISTAKE
    except MemoryError:
        note("error: Out of memory. For a large table, see --engine duckdb.")
        return _MISTAKE
    except OSError as error:
        # What is still buffered would fail again when Python exits.
        if sys.stdout:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if _is_closed_pipe(error):
            return _PIPE_CLOSED
        note(f"error: Cannot write the results: {error.strerror}.")
        return _MISTAKE
