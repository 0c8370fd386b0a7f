"""The command line. Results go to standard output; notes and progress to standard error."""

import argparse
import errno
import os
import sys
from collections.abc import Collection, Sequence
from importlib import import_module
from typing import NoReturn

import purtree
from purtree.base.errors import PurtreeError
from purtree.base.remedies import Remedy, wording
from purtree.cli.streams import forgiving_streams, note

__all__ = ["main"]

# Each is the module of its name, which is imported only when the command is typed.
_COMMANDS = {
    "fit": "learn a tree from a table and print its rules",
    "predict": "give a model's answer for each row of a table",
    "evaluate": "score a model, or compare the pruners",
    "segments": "give each rule's rows and rate, or the cut-off table",
    "export": "write a model as rules, SQL, code or a picture",
    "edit": "steer a tree, or give its leaves actions",
    "open": "steer a tree by pointing at it, in a browser",
    "compare": "show where two models differ",
    "verify": "check that a deployment gives the model's answers",
    "drift": "hold new rows against training",
    "explain": "work out a tree step by step, or a row's answer",
    "report": "write one HTML page about a model or a decision",
    "decide": "solve and analyse a decision model",
    "example": "write an example's table as CSV",
}
_EXAMPLES = """examples:
  purtree fit --example weather
  purtree example home-loans -o loans.csv
  purtree fit loans.csv --target outcome --event bad -o model.json
  purtree predict model.json loans.csv
  purtree evaluate model.json loans.csv
  purtree export model.json --format sql --dialect postgres
  purtree report model.json -o report.html
  purtree explain --example loan --lang zh
  purtree decide

Each command has --help for its usual flags, and --help-all for all of them."""
_MISTAKE = 2
_PIPE_CLOSED = 141


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(_MISTAKE, f"error: {message}. See {self.prog} --help.\n")


def _parser(loaded: Collection[str] = _COMMANDS) -> argparse.ArgumentParser:
    """Only the `loaded` commands get their flags."""
    layout = argparse.RawDescriptionHelpFormatter
    parser = _Parser(
        prog="purtree",
        description=purtree.__doc__,
        epilog=_EXAMPLES,
        formatter_class=layout,
        allow_abbrev=False,
    )
    parser.add_argument("--help-all", action="help", help=argparse.SUPPRESS)
    parser.add_argument("--version", action="version", version=f"purtree {purtree.__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in _COMMANDS.items():
        command = commands.add_parser(
            name, help=summary, formatter_class=layout, allow_abbrev=False, add_help=False
        )
        if name in loaded:
            from purtree.cli.command import declare

            declare(command, import_module(f"purtree.cli.{name}"))
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and give its exit status: 1 for a failed check, and 2 for a user's mistake."""
    typed = sys.argv[1:] if argv is None else argv
    with forgiving_streams(), wording(_as_flag):
        return _status_of(typed or ["--help"])


def _as_flag(remedy: Remedy) -> str:
    from purtree.cli.pasting import as_flag  # It loads NumPy, which --help does without.

    return as_flag(remedy)


def _is_closed_pipe(error: OSError) -> bool:
    """Windows reports one as an invalid argument."""
    on_windows = sys.platform == "win32"
    return isinstance(error, BrokenPipeError) or (on_windows and error.errno == errno.EINVAL)


def _status_of(argv: Sequence[str]) -> int:
    try:
        command = [word for word in argv if not word.startswith("-")][:1]
        arguments = _parser(command).parse_args(argv)
        return int(arguments.run(arguments) or 0)
    except SystemExit as stop:
        return int(stop.code or 0)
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
