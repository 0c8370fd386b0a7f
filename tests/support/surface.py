"""What the manual names, as lines. Running this file prints tests/contract/signatures.txt."""

import argparse
import inspect
import re
from functools import cached_property

import purtree as pt
import purtree.sklearn
import purtree.testing
from purtree import cli
from purtree.core.expected.model import Settings
from purtree.core.grow.options import GrowOptions
from purtree.formats.tables.options import ReadOptions
from support.manual import ROOT

MODULES = [pt, pt.metrics, pt.prune, pt.edit, pt.evaluation, pt.export, pt.decide, pt.examples]
MODULES += [pt.errors, purtree.sklearn, purtree.testing]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
NOT_PROSE = ("architecture.md", "changelog.md", "commands.md")
MANUAL = "\n".join(p.read_text(encoding="utf-8") for p in PAGES if p.name not in NOT_PROSE)
CALLED = set(re.findall(r"(\w+)\(", MANUAL))
MEMBERS = set(re.findall(r"[.`](\w+)", MANUAL))
FLAGS = set(re.findall(r"--[\w-]+", MANUAL))


def signature(function):
    """Parameters and plain defaults, without types."""
    found = inspect.signature(function)
    bare = [
        p.replace(annotation=p.empty, default=_Named() if callable(p.default) else p.default)
        if p.default is not p.empty
        else p.replace(annotation=p.empty)
        for p in found.parameters.values()
        if p.name != "self"
    ]
    return str(found.replace(parameters=bare, return_annotation=found.empty))


class _Named:
    def __repr__(self):
        return "…"


def public(module):
    own = (n for n, v in vars(module).items() if getattr(v, "__module__", "") == module.__name__)
    names = getattr(module, "__all__", None) or [name for name in own if name[0] != "_"]
    return {name: getattr(module, name) for name in names if callable(getattr(module, name))}


def members(kind):
    ours = [base for base in kind.__mro__ if base.__module__.startswith("purtree")]
    for name in sorted({name for base in ours for name in vars(base) if name[0] != "_"} & MEMBERS):
        member = inspect.getattr_static(kind, name)
        if inspect.isfunction(member):
            yield name + signature(member)
        elif isinstance(member, property | cached_property) or inspect.ismemberdescriptor(member):
            yield name


def flag(action):
    """Its names, how many values it takes, and any choices and default."""
    facts = [f"takes {1 if action.nargs is None else action.nargs}"]
    if isinstance(action, argparse._AppendAction):
        facts.append("repeats")
    if action.choices:
        facts.append(f"of {'|'.join(action.choices)}")
    if action.nargs == "?" and action.const is not None:
        facts.append(f"alone {action.const}")
    if action.default not in (None, False, [], argparse.SUPPRESS):
        facts.append(f"default {action.default}")
    return f"{', '.join(action.option_strings) or action.metavar}: {', '.join(facts)}"


def lines():
    for module in MODULES:
        for name, value in public(module).items():
            fault = inspect.isclass(value) and issubclass(value, Exception)
            is_called = name in CALLED and not fault
            yield f"{module.__name__}.{name}{signature(value) if is_called else ''}"
            for member in members(value) if inspect.isclass(value) else ():
                yield f"    .{member}"
    for keywords in (GrowOptions, ReadOptions, Settings):
        yield f"**{keywords.__name__}: {', '.join(keywords.__annotations__)}"
    for name, command in cli._parser()._subparsers._group_actions[0].choices.items():
        yield f"purtree {name}"
        for action in command._actions:
            if not action.option_strings or FLAGS.intersection(action.option_strings):
                yield f"    {flag(action)}"


if __name__ == "__main__":
    print(*lines(), sep="\n")
