"""The reference of the commands. Running this file rewrites docs/commands.md."""

import re
from argparse import BooleanOptionalAction
from importlib import import_module

from toolz import groupby

from purtree.cli import _COMMANDS
from purtree.cli.command import COMMON
from purtree.cli.flags import Group
from support.manual import ROOT

PAGE = ROOT / "docs" / "commands.md"
OPENING = """# Commands

`purtree COMMAND --help` shows a command's usual flags, and `--help-all` shows all of them. Results
go to standard output, and notes to standard error. The exit status is 1 for a failed check, and 2
for a mistake.

<!-- Generated from the declarations in purtree/cli. To update it:
     PYTHONPATH=tests python tests/support/commands.py -->"""


def usage(flag):
    """A flag as it is typed."""
    settings = flag.settings
    choices = "|".join(settings.get("choices", ()))
    value = settings.get("metavar") or choices or flag.dest.upper()
    value = value if isinstance(value, str) else " ".join(value)
    forms = {"?": f"[{value}]", "*": f"[{value} ...]", "+": f"{value} ..."}
    value = forms.get(settings.get("nargs"), value)
    names = ", ".join(flag.names)
    if not names.startswith("-"):
        return value
    if settings.get("action") is BooleanOptionalAction:
        return f"{names}, --no-{names[2:]}"
    is_switch = settings.get("action") in ("store_true", "store_const")
    return names if is_switch or settings.get("nargs") == 0 else f"{names} {value}"


def table(rows, *header):
    lines = [header, ["---"] * len(header), *rows]
    cells = ([cell.replace("|", "\\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def flag_table(flags):
    def meaning(flag):
        return re.sub(r"[<*~]", r"\\\g<0>", flag.settings["help"].replace("%%", "%"))

    return table([(f"`{usage(flag)}`", meaning(flag)) for flag in flags], "Argument", "Meaning")


def heading(title):
    return title[0].upper() + title[1:]


def section(name, module, shared):
    description, _, examples = module.__doc__.partition("examples:")
    lines = [line.strip() for line in examples.splitlines() if line.strip().startswith("purtree")]
    groups = [each for each in module.FLAGS if isinstance(each, Group)]
    yield f"## {name}"
    yield description.strip()
    yield "\n".join(["```sh not-run", *lines, "```"])
    plain = [each for each in module.FLAGS if not isinstance(each, Group)]
    for own in groups:
        if own.title in shared:
            plain += [flag for flag in own.flags if flag not in shared[own.title]]
    yield flag_table(plain)
    for own in groups:
        if own.title not in shared:
            yield from (f"**{heading(own.title)}**", flag_table(own.flags))
    titles = [own.title for own in groups if own.title in shared]
    if links := [f"[{title}](#{title.replace(' ', '-')})" for title in titles]:
        yield f"It also takes the flags under these headings: {', '.join(links)}."


def shared_flags(modules):
    """Under each heading that many commands have, the flags that all of those take."""
    groups = [own for module in modules for own in module.FLAGS if isinstance(own, Group)]
    return {
        title: [flag for flag in alike[0].flags if all(flag in own.flags for own in alike)]
        for title, alike in groupby(lambda own: own.title, groups).items()
        if len(alike) > 2
    }


def parts():
    modules = {name: import_module(f"purtree.cli.{name}") for name in _COMMANDS}
    shared = shared_flags(modules.values())
    yield OPENING
    summaries = [(f"[{name}](#{name})", summary) for name, summary in _COMMANDS.items()]
    yield table(summaries, "Command", "What it does")
    for name, module in modules.items():
        yield from section(name, module, shared)
    yield "## Flags that commands share"
    for title, flags in {"every command": COMMON, **shared}.items():
        yield from (f"### {heading(title)}", flag_table(flags))


def page():
    return "\n\n".join(parts()) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
