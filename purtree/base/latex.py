"""Text, formulas, tables and whole documents in LaTeX. A user's text never becomes a command."""

import math
import re
from collections.abc import Sequence

_SUBSCRIPTS = dict(zip("₀₁₂₃₄₅₆₇₈₉ₜ", "0123456789t", strict=True))
_MATH = {
    "≤": r"\le",
    "≥": r"\ge",
    "≠": r"\ne",
    "×": r"\times",
    "·": r"\cdot",
    "−": "-",
    "→": r"\to",
    "α": r"\alpha",
    "ρ": r"\rho",
    "Σ": r"\sum",
    "∞": r"\infty",
    "≈": r"\approx",
    "±": r"\pm",
    "□": r"\square",
    "○": r"\bigcirc",
    "✗": r"\times",
    "★": r"\bigstar",
    "↓": r"\downarrow",
    "ȳ": r"\bar{y}",
    "²": "^2",
    "′": "'",
    "…": r"\ldots",
    "✂": r"\times",
    "†": r"\dagger",
}
_TEXT = str.maketrans(
    {sign: rf"\{sign}" for sign in "{}$&#%_"}
    | {sign: f"{{{sign}}}" for sign in "[]*-,!?"}  # These start options, or join into ligatures.
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': r"\textquotedbl{}"}
    | {
        "`": r"\textasciigrave{}",
        "–": "--",
        "√": r"$\surd$",
        "├": " ",
        "└": " ",
        "│": " ",
        "─": " ",
    }
    | {sign: f"${command}$" for sign, command in _MATH.items()}
    | {sign: f"$_{digit}$" for sign, digit in _SUBSCRIPTS.items()}
    | dict.fromkeys(map(chr, range(32)), " ")
)
_NUMBER = r"\d+(?:\.\d+)?"
_CHINESE = re.compile("[\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef]")
_LINE = 110  # The characters of small type that fit across a page.


def latex_text(text: str) -> str:
    return text.translate(_TEXT)


def latex_math(text: str) -> str:
    """A formula of ours, which holds only numbers, signs and the names of measures."""
    text = re.sub(r"(?<![A-Za-z])[A-Za-z]{2,}", lambda word: rf"\mathrm{{{word[0]}}}", text)
    text = re.sub(rf"(?<![\w.])({_NUMBER})/({_NUMBER})(?![\w.])", r"\\frac{\1}{\2}", text)
    text = re.sub(r"\((\\frac\{[^}]*}\{[^}]*})\)", r"\\left(\1\\right)", text)
    text = re.sub(
        f"[{''.join(_SUBSCRIPTS)}]+",
        lambda s: f"_{{{''.join(map(_SUBSCRIPTS.__getitem__, s[0]))}}}",
        text,
    )
    text = re.sub(r"√\((.*)\)", r"\\sqrt{\1}", text).replace(",  ", r",\quad ")
    return text.translate(str.maketrans({sign: f"{command} " for sign, command in _MATH.items()}))


def latex_table(header: Sequence[str], rows: Sequence[Sequence[str]], align: str) -> str:
    """Widths are fixed, so that one pass aligns them. Wide text shares what the numbers leave."""
    columns = zip(header, *rows, strict=True)
    sizes = [max(len(cell.encode("gb18030", "replace")) for cell in own) + 1.0 for own in columns]
    roots = [math.sqrt(size) if side == "<" else 0 for size, side in zip(sizes, align, strict=True)]
    if (room := _LINE - 3 * len(sizes)) < sum(sizes):
        left = max(room - sum(s for s, r in zip(sizes, roots, strict=True) if not r), _LINE / 4)
        sizes = [left * r / sum(roots) if r else s for s, r in zip(sizes, roots, strict=True)]
    kinds = [
        (r">{\raggedright" if root else r">{\raggedleft")
        + rf"\arraybackslash}}p{{{size / _LINE:.3f}\linewidth}}"
        for size, root in zip(sizes, roots, strict=True)
    ]
    top, *lines = (" & ".join(map(latex_text, row)) + r" \\" for row in (header, *rows))
    opening = rf"{{\footnotesize\begin{{longtable}}[l]{{{''.join(kinds)}}}"
    return "\n".join(
        [opening, rf"{top} \hline\noalign{{\smallskip}}\endhead", *lines, r"\end{longtable}}"]
    )


def latex_tabular(header: Sequence[str], rows: Sequence[Sequence[str]], align: str) -> str:
    """A table that needs no package and fits in a float, but breaks no line and no page."""
    signed = ([re.sub(r"^-(?=\d)", "−", cell) for cell in row] for row in rows)
    top, *lines = (" & ".join(map(latex_text, row)) + r" \\" for row in (header, *signed))
    opening = rf"\begin{{tabular}}{{{align.replace('<', 'l').replace('>', 'r')}}}"
    return "\n".join([opening, r"\hline", top, r"\hline", *lines, r"\hline", r"\end{tabular}", ""])


def latex_document(kind: str, packages: Sequence[str], body: str) -> str:
    """Latin text compiles with any engine, and other scripts with XeLaTeX or LuaLaTeX."""
    lines = ["% !TEX program = xelatex"] if max(body, default="") > "ſ" else []
    lines += [
        rf"\documentclass{kind}",
        r"\usepackage{iftex}",
        r"\ifPDFTeX\usepackage[T1]{fontenc}\fi",
    ]
    lines += [r"\usepackage{amssymb}", *packages]
    if _CHINESE.search(body):
        lines.append(r"\usepackage[scheme=plain, space=true]{ctex}")
        lines.append(r"\IfFontExistsTF{Noto Serif CJK SC}{\setCJKmainfont{Noto Serif CJK SC}}{}")
    return "\n".join([*lines, r"\begin{document}", body.strip(), r"\end{document}", ""])
