"""Flags as records: what argparse needs, and what each one means to the library.

A command lists its flags, in the order of its help, as `FLAGS`. A flag that the user left out is
None in its arguments.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Any

from attrs import evolve, frozen

from purtree.base.errors import OptionError

# Makes a keyword's value from what was typed and the names of the table's columns.
Parse = Callable[[Any, Collection[str]], object]

LIST: dict[str, Any] = {"nargs": "+", "action": "extend"}


class Arguments(Namespace):
    def __getattr__(self, name: str) -> None:
        """A flag that the command does not have is as if left out."""


@frozen(eq=False)
class Flag:
    names: tuple[str, ...]
    dest: str
    keyword: str
    parse: Parse | None
    reads: bool
    writes: bool
    binary: tuple[str, ...]
    settings: Mapping[str, Any]

    def but(self, **settings: Any) -> "Flag":
        """The same flag with other settings for argparse, such as one command's own help."""
        return evolve(self, settings={**self.settings, **settings})

    def value(self, arguments: Namespace) -> Any:
        return getattr(arguments, self.dest)


@frozen
class Group:
    """Flags that the help shows under a heading."""

    title: str
    flags: tuple[Flag, ...]


def flag(
    *names: str,
    keyword: str | None = None,
    parse: Parse | None = None,
    reads: bool = False,
    writes: bool = False,
    binary: tuple[str, ...] = (),
    **settings: Any,
) -> Flag:
    """Declare a flag, or a positional argument. `names` and `settings` are argparse's.

    `keyword` is the library's name for it, where that differs, and `parse` makes its value there.
    A flag that `reads` or `writes` names a file, and no file that is read may be written.
    `binary` has the suffixes of the files other than text that it can write.

    >>> flag("-d", "--max-depth", type=int).keyword
    'max_depth'
    """
    dest = settings.get("dest", names[-1].lstrip("-").replace("-", "_"))
    return Flag(names, dest, keyword or dest, parse, reads, writes, binary, settings)


def switch(name: str, help: str) -> Flag:
    """Declare a flag that takes no value."""
    return flag(name, action="store_const", const=True, help=help)


def group(title: str, *flags: Flag) -> Group:
    return Group(title, flags)


def flattened(declared: Iterable[Flag | Group]) -> Iterator[Flag]:
    for each in declared:
        yield from each.flags if isinstance(each, Group) else [each]


def add_flags(parser: ArgumentParser, declared: Collection[Flag | Group]) -> None:
    """Give a command its flags. Its arguments then list them as `flags`."""
    for each in declared:
        section = parser.add_argument_group(each.title) if isinstance(each, Group) else parser
        for one in flattened([each]):
            section.add_argument(*one.names, **one.settings)
    parser.set_defaults(flags=tuple(flattened(declared)))


def keywords(
    arguments: Namespace, flags: Iterable[Flag], columns: Collection[str] = ()
) -> dict[str, Any]:
    """The library's keywords for those of some flags that the user set.

    A parser that gives None leaves its keyword out.
    """
    found: dict[str, Any] = {}
    for each in flags:
        value = each.value(arguments)
        if value is not None and each.parse:
            value = each.parse(value, columns)
        if value is not None:
            found[each.keyword] = value
    return found


def given(arguments: Namespace, flags: Iterable[Flag | str]) -> dict[str, Any]:
    """What the user typed for some flags. A flag may be named as in the arguments: `max_depth`."""
    names = [each.dest if isinstance(each, Flag) else each for each in flags]
    values = {name: getattr(arguments, name) for name in names}
    return {name: value for name, value in values.items() if value is not None}


def refuse(arguments: Namespace, flags: Iterable[Flag | str], reason: str) -> None:
    """A flag that would have no effect is a mistake."""
    for name, value in given(arguments, flags).items():
        if value is not False:
            raise OptionError(f"--{name.replace('_', '-')} {reason}.")


def share(text: str) -> float:
    """A share as it is typed: 0.04, or 4%."""
    return float(f"{text[:-1]}e-2") if text.endswith("%") else float(text)
