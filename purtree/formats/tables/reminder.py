"""A model remembers how its training file was laid out, and says so when a later file needs it.

It never applies that unasked, since the later file may have a header or another encoding.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from purtree.base.errors import DataError
from purtree.core.data.training import FileLayout
from purtree.formats.tables.options import Reading, remedy

# The flags that are not an option's name and then its value.
_SPELLED: dict[tuple[str, object], str] = {
    ("header", True): "header=True (--header)",
    ("header", False): "header=False (--no-header)",
    ("delimiter", "\t"): 'delimiter="\\t" (--delimiter tab)',
}


class LayoutError(DataError):
    """A file's columns cannot be found."""


class EncodingError(DataError):
    """A file's bytes are not text in the encoding that was tried."""


def layout_of(given: Reading) -> FileLayout:
    return FileLayout(
        encoding=given.encoding,
        names=given.names,
        header=given.header,
        delimiter=given.delimiter,
        sheet=None if given.sheet is None else str(given.sheet),
        file_format=given.file_format,
    )


@contextmanager
def reminding(trained: FileLayout, given: Reading) -> Iterator[None]:
    """Start a refusal with the options that training had, and this reading lacks."""
    try:
        yield
    except (LayoutError, EncodingError) as fault:
        lacking = {
            name: value for name, value in trained.given().items() if getattr(given, name) is None
        }
        if isinstance(fault, LayoutError):
            lacking.pop("encoding", None)
        elif not {"encoding", "file_format"} & set(lacking):
            raise
        if not lacking:
            raise
        offers = (
            _SPELLED.get((name, value)) or remedy(name, list(value) if name == "names" else value)
            for name, value in lacking.items()
        )
        raise DataError(
            f"The model's training file was read with {' and '.join(offers)}. "
            f"If this file is like it, give the same.\n{fault}"
        ) from fault
