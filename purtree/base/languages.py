"""The languages in which rules are written and read.

To add one, list it here and translate vocabulary/en.toml as vocabulary/TAG.toml. Words that are
left out stay English, and so does the example of a decision until examples/factory-TAG.yaml exists.
"""

from typing import NamedTuple

from purtree.base import checks
from purtree.base.errors import OptionError


class Keywords(NamedTuple):
    """Regular expressions for the words of a rule. Every language's are understood in any rule."""

    if_: str
    and_: str
    or_: str
    then: str
    else_: str
    else_if: str  # The IF that follows ELSE.
    first: str
    read: str
    in_: str
    not_in: str
    known: str
    missing: str
    unknown: str  # As `missing`, in the words that are printed for categories.
    or_missing: str  # In brackets, it stands for †.
    printed_and: str  # Exactly as the vocabulary has it, which is read faster.
    printed_then: str
    quoted_in_names: str  # A name or category that holds this is written in quotes.
    quoted_in_answers: str  # A conclusion that holds this needs quotes.
    sign_of_conditions: str  # After THEN, this shows that a condition is out of place.
    connective: str  # A new word that holds this may be part of a sentence.


class Language(NamedTuple):
    """`tag` names the files. `lang=` takes any of the `names`, and help shows the first."""

    tag: str
    names: tuple[str, ...]
    keywords: Keywords
    script: str = ""


_ENGLISH = Keywords(
    if_=r"if\b",
    and_=r"(?<![^\s,})\]†\"'])and(?!\S)",
    or_="or",
    then=r"(?<![^\s,})\]†\"'])then(?![^\s:])",
    else_=r"otherwise\b|else\b|always\b",
    else_if=r"if\b",
    first=r"first\b",
    read="READ",
    in_=r"(?<=\s)in(?=\s*[{(\[])",
    not_in=r"(?<=\s)not\s+in(?=\s*[{(\[])",
    known=r"(?<=\s)is\s+(?:not\s+(?:missing|null)|known)\b",
    missing=r"(?<=\s)is\s+(?:missing|null)\b",
    unknown=r"(?<=\s)is\s+missing\s+or\s+unknown\b",
    or_missing=r"or\s+missing",
    printed_and="AND",
    printed_then="THEN",
    quoted_in_names=r"\b(IF|AND|THEN)\b",
    quoted_in_answers=r"\b(if|then|else|otherwise|(?-i:AND))\b",
    sign_of_conditions=r"\band\b",
    connective=(
        r"(?<!\S)(?:if|then|else|otherwise|and|or|nor|but|unless|except|excluding|when|whenever"
        r"|where|while|until|provided|because|between)(?!\S)"
    ),
)
_CHINESE = Keywords(
    if_="如果|若",
    and_="并且|並且|而且|且",
    or_="或者?",
    then="那么|那麼|则|則",
    else_="否[则則]|[总總]是",
    else_if="如果",
    first="首先",
    read="[读讀]取",
    in_="[属屬][于於]",
    not_in="不[属屬][于於]",
    known="[未不]缺失",
    missing="缺失",
    unknown="缺失或未知",
    or_missing="或缺失",
    printed_and="且",
    printed_then="则|則",
    quoted_in_names=" [且则則] ",
    quoted_in_answers="如果|否[则則]",
    sign_of_conditions="且",
    connective=r"如果|否[则則]|那[么麼]|除[非了外]|[或且但]|若(?!干)|(?<!\S)[则則当當]\s",
)
LANGUAGES = (
    Language("en", ("en",), _ENGLISH),
    Language("zh-Hans", ("zh", "zh-CN", "zh-Hans"), _CHINESE, "Simplified"),
    Language("zh-Hant", ("zh-TW", "zh-Hant", "zh-HK"), _CHINESE, "Traditional"),
)
_DISTINCT = dict.fromkeys(language.keywords for language in LANGUAGES)
KEYWORDS = Keywords(*map("|".join, zip(*_DISTINCT, strict=True)))


def language_named(lang: str) -> Language:
    wanted = str(lang).lower().replace("_", "-")
    for language in LANGUAGES:
        if wanted in map(str.lower, language.names):
            return language
    names = [name for language in LANGUAGES for name in language.names]
    raise OptionError(f"lang must be one of {checks.listing(names)}, not {lang!r}.")


def language_choices() -> str:
    """The languages as help lists them."""
    *others, last = (
        f"{own.names[0]} ({own.script})" if own.script else own.names[0] for own in LANGUAGES
    )
    return f"{', '.join(others)} or {last}"
