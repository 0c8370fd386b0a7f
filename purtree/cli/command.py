"""Making a command of a module.

The module's docstring is its help, with the examples last. `FLAGS` are all its flags, `USUAL`
names those that most people need, and `run` does its work.
"""

from argparse import Action, ArgumentParser, Namespace
from functools import partial
from types import ModuleType
from typing import Any

from purtree.base.words import words
from purtree.cli.console import attached, check_files
from purtree.cli.flags import Arguments, add_flags, flag
from purtree.cli.replacing import FORCED

COMMON = (
    flag("--force", action="store_true", help="replace a file that holds something else"),
    flag("-q", "--quiet", action="store_true", help="no notes or progress"),
)


class _UsualHelp(Action):
    """Print the help of a parser that has only the usual flags, which `const` names."""

    def __call__(self, parser: ArgumentParser, *_: Any, **__: Any) -> None:
        flags = parser.get_default("flags")
        named = {each.names[-1]: each for each in flags}
        positional = [each for each in flags if not each.names[0].startswith("-")]
        short = ArgumentParser(
            prog=parser.prog,
            description=parser.description,
            epilog=f"{parser.epilog}\n\n--help-all shows every flag.",
            formatter_class=parser.formatter_class,
            add_help=False,
        )
        add_flags(short, [*positional, *(named[name] for name in self.const)])
        short.print_help()
        parser.exit()


def _run(module: ModuleType, parsed: Namespace) -> int | None:
    arguments: Namespace = Arguments(**vars(parsed))
    FORCED.set(arguments.force)
    if arguments.lang is not None:
        words(arguments.lang)  # An unknown language is refused before any work is done.
    check_files(arguments)
    with attached(quiet=arguments.quiet):
        status: int | None = module.run(arguments)
    return status


def declare(parser: ArgumentParser, module: ModuleType) -> None:
    description, heading, examples = (module.__doc__ or "").partition("examples:")
    parser.description, parser.epilog = description, heading + examples.rstrip()
    usual = module.USUAL.split()
    parser.add_argument("-h", "--help", action=_UsualHelp, nargs=0, const=usual, help="usual flags")
    parser.add_argument("--help-all", action="help", help="every flag")
    add_flags(parser, (*module.FLAGS, *COMMON))
    parser.set_defaults(run=partial(_run, module), opened={})
