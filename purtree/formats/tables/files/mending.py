"""What the libraries would misread in a workbook is put right before they see it."""

import io
import re
import struct
from collections.abc import Collection, Mapping
from zipfile import ZipFile

from purtree.base.checks import listing
from purtree.base.errors import warn

# Chinese, Japanese, Korean and Thai Excel have built-in formats of dates and times, which a file
# gives only by number. Each becomes one that every edition has: 22, a date, or 46, a duration.
_LOCAL_FORMATS = dict.fromkeys((*range(27, 37), *range(50, 59), *range(71, 82)), 22) | {79: 46}

_XML_FORMAT = re.compile(rb"""<(?:\w+:)?numFmt\b[^>]*?\bnumFmtId=["'](\d+)""")
_XML_STYLE = re.compile(rb"""(<(?:\w+:)?xf\b[^>]*?\bnumFmtId=["'])(\d+)""")
_WEEKDAY = re.compile(rb'(formatCode="[^"]*?)aaa')  # As those editions write ddd.
_XLS_FORMAT = re.compile(rb"\x1e\x04.\x00(.)\x00", re.DOTALL)
_XLS_STYLES = re.compile(rb"(?:\xe0\x00\x14\x00.{20}){16,}", re.DOTALL)  # No file has fewer.
_XLS_STYLE = struct.Struct("<6sH16s")
_FORMULA = re.compile(
    rb'(?P<head><c r="(?P<place>\w+)"(?P<kind>[^>]*)><f\b[^<]*(?:</f>)?)'
    rb"(?:<v ?/>|<v>(?P<result>[^<]*)</v>)?</c>"
)
_TO_BE_CALCULATED = re.compile(rb'fullCalcOnLoad="(1|true)"')


def _known(number: int, defined: Collection[int]) -> int:
    return number if number in defined else _LOCAL_FORMATS.get(number, number)


def mended_xls(content: bytes) -> bytes:
    styles = _XLS_STYLES.search(content)
    if styles is None:
        return content
    before, after = content[: styles.start()], content[styles.end() :]
    defined = set(map(ord, _XLS_FORMAT.findall(before)))
    records = (
        _XLS_STYLE.pack(head, _known(number, defined), rest)
        for head, number, rest in _XLS_STYLE.iter_unpack(styles[0])
    )
    return b"".join([before, *records, after])


def mended_xlsx(name: str, parts: Mapping[str, bytes]) -> io.BytesIO:
    """A workbook made from the parts of one."""
    mended = {**parts, **_without_placeholders(name, parts)}
    content = io.BytesIO()
    with ZipFile(content, "w") as archive:
        for path, part in mended.items():
            archive.writestr(path, _with_known_formats(part) if "styles" in path else part)
    return content


def _with_known_formats(styles: bytes) -> bytes:
    defined = set(map(int, _XML_FORMAT.findall(styles)))
    styles = _WEEKDAY.sub(rb"\1ddd", styles)
    return _XML_STYLE.sub(lambda own: b"%s%d" % (own[1], _known(int(own[2]), defined)), styles)


def _without_placeholders(name: str, parts: Mapping[str, bytes]) -> dict[str, bytes]:
    """Some programs store 0 for every formula, and ask the spreadsheet to calculate them all."""
    sheets = {path: part for path, part in parts.items() if "worksheets/" in path and b"<f" in part}
    formulas = [found for sheet in sheets.values() for found in _FORMULA.finditer(sheet)]
    is_asked = _TO_BE_CALCULATED.search(parts.get("xl/workbook.xml", b""))
    are_void = is_asked and all(found["result"] in (None, b"", b"0") for found in formulas)
    lacking = [
        found["place"].decode()
        for found in formulas
        if (found["result"] and are_void) or not (found["result"] or b't="str"' in found["kind"])
    ]
    if lacking:
        warn(
            f"{name} has formulas without stored results, which are read as missing: "
            f"{listing(lacking, 5)}. Recalculate the workbook in a spreadsheet and save it."
        )
    return {path: _FORMULA.sub(rb"\g<head></c>", sheets[path]) for path in sheets if are_void}
