"""From bytes to text. An encoding is never guessed."""

from purtree.base.errors import OptionError, PurtreeError
from purtree.base.remedies import remedy


def decode(
    content: bytes,
    encoding: str | None,
    name: object,
    error: type[PurtreeError],
    option: str = "encoding",
) -> str:
    """The text, by default of UTF-8. `option` is the one with which a user names the encoding."""
    encoding = "utf-8" if encoding is None else encoding
    try:
        text = content.decode(encoding)
    except (LookupError, TypeError) as cause:
        raise OptionError(f"{encoding!r} is not a known encoding. {advice(option)}") from cause
    except UnicodeError as cause:
        line = content.count(b"\n", 0, getattr(cause, "start", 0)) + 1
        fault = f"{name}, line {line}: this is not {encoding} text."
        raise error(f"{fault} {advice(option)}") from cause
    if "\0" in text:
        raise error(f"{name} holds NUL bytes, so it is not {encoding} text. {advice(option)}")
    return text.removeprefix("\ufeff")


def advice(option: str = "encoding") -> str:
    return (
        f"Name the file's own with {remedy(option)}, such as gbk or big5 for Chinese, cp949 for "
        "Korean, cp1251 for Cyrillic, cp1252 for Western languages, or utf-16 for Excel's Unicode "
        "text."
    )
