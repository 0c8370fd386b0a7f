"""From bytes to text. An encoding is never guessed: a refusal shows what the usual ones give."""

import codecs
import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from purtree.base.errors import OptionError, PurtreeError

# The usual encodings, each followed by those that extend it.
_NARROW = (("utf-8",), ("gbk", "gb18030"), ("big5", "cp950"), ("cp1252",))
_WIDE = (("utf-32", "utf-16", "utf-16-le"), ("utf-16-be",))
# The bytes of a character that is in everyday use.
_EVERYDAY = {
    **dict.fromkeys(("gbk", "gb18030"), re.compile(rb"[\xa1-\xa3\xb0-\xd7][\xa1-\xfe]")),
    **dict.fromkeys(("big5", "cp950"), re.compile(rb"[\xa1\xa4-\xc6].")),
    "cp1252": re.compile(rb"[\x80\x92\xa3\xb0\xc0-\xff]"),
}
_FOREIGN = re.compile(r"[^\x00-\x7f]+")
_SAMPLE = 1 << 16  # Characters.
_SHOWN = 50


def _keyword(encoding: str) -> str:
    return f'encoding="{encoding}" (--encoding {encoding})'


def decode(
    content: bytes,
    encoding: str | None,
    name: object,
    error: type[PurtreeError],
    offer: Callable[[str], str] = _keyword,
) -> str:
    """The text, by default of UTF-8. `offer` words the option that names an encoding."""
    encoding = "utf-8" if encoding is None else encoding
    try:
        text = content.decode(encoding)
    except (LookupError, TypeError) as cause:
        known = "utf-8, gbk, big5, cp1252 and utf-16"
        raise OptionError(f"{encoding!r} is not a known encoding, as are {known}.") from cause
    except UnicodeError as cause:
        line = content.count(b"\n", 0, getattr(cause, "start", 0)) + 1
        advice = choices(content, line, offer)
        raise error(f"{name}, line {line}: this is not {encoding} text. {advice}") from cause
    if "\0" in text:
        advice = choices(content, 1, offer)
        raise error(f"{name} holds NUL bytes, so it is not {encoding} text. {advice}")
    return text.removeprefix("\ufeff")


def choices(content: bytes, line: int, offer: Callable[[str], str] = _keyword) -> str:
    """A line in each usual encoding that can read the whole content, the likeliest first."""
    rows = [
        f"  {offer(encoding)}: {_excerpt(text, line)!r}"
        for encoding, text in sorted(_readings(content), key=lambda pair: _oddness(*pair))
    ]
    if not rows:
        return "No usual encoding reads it. Name its own with encoding=, or save it as UTF-8."
    return "\n".join(
        ["Name the encoding that reads it rightly, which may be none of these:", *rows]
    )


def _readings(content: bytes) -> Iterator[tuple[str, str]]:
    is_wide = b"\0" in content or content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    for family in _WIDE if is_wide else _NARROW:
        for encoding in family:
            with suppress(UnicodeError):  # The content may be cut within its last character.
                text = codecs.getincrementaldecoder(encoding)().decode(content)
                if "\0" not in text and (not is_wide or "\n" in text or "\r" in text):
                    yield encoding, text.removeprefix("\ufeff")
                    break


def _oddness(encoding: str, text: str) -> float:
    """The share of the characters beyond ASCII that people seldom write."""
    if encoding not in _EVERYDAY:
        return -1
    first = _FOREIGN.search(text)
    runs = _FOREIGN.findall(text[first.start() if first else 0 :][:_SAMPLE])
    everyday = sum(
        bool(_EVERYDAY[encoding].fullmatch(character.encode(encoding)))
        for run in runs
        if encoding != "cp1252" or len(run) == 1  # Accents seldom stand side by side.
        for character in run
    )
    return 1 - everyday / max(1, sum(map(len, runs)))


def _excerpt(text: str, line: int) -> str:
    whole = text.split("\n", line)[:line][-1].strip()
    first = _FOREIGN.search(whole)
    start = max(0, first.start() - _SHOWN // 2) if first else 0
    return whole[start : start + _SHOWN]
