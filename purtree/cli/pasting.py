"""Flags as they must be typed: in a POSIX shell, or on Windows in cmd.exe and PowerShell."""

import re
import shlex
import sys
from collections.abc import Iterable

from purtree.base.remedies import Remedy, runs
from purtree.base.values import as_text

PLATFORM = sys.platform

# The flags that are not named as their options are.
_FLAGS = {
    "edit.assign": "--assign",
    "edit.prune_at": "--prune-at",
    "edit.refresh": "--refresh",
    "evaluation.train_test_split": "fit --hold-out",
    "output": "--gives",
    "purtree.parse_rules": "--like",
    "test_size": "--hold-out",
}
# What follows a flag whose value the user must choose.
_FORMS = {
    "--columns": "NAME=COLUMN",
    "--names": "A,B,…",
    "--ordinal": "COLUMN=A,B,C",
    "--recode": "COLUMN CELL NEW",
    "--types": "NAME=TYPE",
}

_VARIABLE = re.compile(r"%(?:[^\W\d]|=)[^%]*%")  # cmd.exe expands it, even within quotes.
_BEFORE_A_QUOTE = re.compile(r'\\+(?="|\Z)')
# What PowerShell expands or takes for a quote, and what its versions hand on differently.
_NOT_FOR_POWERSHELL = re.compile(r'["“”„`]|\$.|\\\Z|\A\Z', re.DOTALL)


def _in_double_quotes(text: str) -> str:
    """As the C runtime reads it. A doubled quote, unlike \\", leaves cmd.exe within the quotes."""
    escaped = _BEFORE_A_QUOTE.sub(r"\g<0>\g<0>", text).replace('"', '""')
    return f'"{escaped}"'


def quoted(word: str) -> str:
    """One argument, for a POSIX shell or for cmd.exe."""
    if word.isalnum():
        return word
    if not word:
        return '""'
    if PLATFORM != "win32":
        return shlex.quote(word)
    if _VARIABLE.search(word):  # With quotes in its name, it is no variable.
        return "%".join(piece and _in_double_quotes(piece) for piece in word.split("%"))
    return _in_double_quotes(word)


def _pasted_flag(name: str, *values: str) -> str:
    match values:
        case [""] if PLATFORM == "win32":  # Windows PowerShell drops an empty argument.
            return f"{name}="
        case [value] if value.startswith("-"):
            return f"{name}={quoted(value)}"
    return " ".join([name, *map(quoted, values)])


def pasted(name: str, uses: Iterable[tuple[str, ...]], fence: str = "") -> str:
    """A flag with its values, once for each use.

    After --%, PowerShell hands on the rest of a line as it stands.
    """
    uses = list(uses)
    text = fence + " ".join(_pasted_flag(name, *values) for values in uses) + fence
    words = (word for values in uses if values != ("",) for word in values)
    differs = any(_NOT_FOR_POWERSHELL.search(word) or _VARIABLE.search(word) for word in words)
    return f"{text}; in PowerShell, put --% before it" if differs and PLATFORM == "win32" else text


def _text(value: object) -> str:
    """A value as one argument."""
    if isinstance(value, dict):
        return ",".join(f"{name}={_text(words)}" for name, words in value.items())
    return ",".join(map(as_text, value)) if isinstance(value, list) else as_text(value)


def as_flag(remedy: Remedy) -> str:
    """A remedy as a message shows it. Backticks part a value from the sentence's punctuation.

    >>> as_flag(Remedy("missing_values", ["unknown"]))
    '`--missing-values unknown`'
    """
    name = remedy.option.replace("_", "-")
    flag = _FLAGS.get(remedy.option, f"--{name}")
    match remedy.value:
        case None:
            return f"{flag} {_FORMS.get(flag, '')}".strip()
        case False if remedy.option == "highest_first":
            return "--lowest-first"
        case bool(is_on):
            return flag if is_on else f"--no-{name}"
        case [_, *_] as lines if remedy.option == "skip":
            spans = (f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs(lines))
            return pasted(flag, [(",".join(spans),)], fence="`")
        case dict(columns) if remedy.option == "recode":
            uses = [(column, *pair) for column, cells in columns.items() for pair in cells.items()]
            return pasted(flag, uses, fence="`")
    text = _text(remedy.value)
    return pasted(
        flag, [("--," if text == "--" else text,)], fence="`"
    )  # Alone, -- ends the flags.
