"""The words that stand after a number as its unit.

Any word may be one, but only these are taken for one unasked: 3rd, 4G, 2B and 5号 are names."""

import re

from purtree.core.data.notation import SECONDS

_PART = r"[^\W\d_]{1,11}[23]?"  # To a pattern, ² is a letter.
WORD = rf"(?:°?{_PART}|[°℃℉㎡])(?:/(?:{_PART}|㎡))?"
_CURRENCY = r"^[A-Z]{0,2}[$¢£¥\u20a0-\u20c0]"
_MULTIPLE = "[kKMwW]|mn|bn|thousand|million|billion|[十百千]?[万萬亿億]|千"
_COUNTED = (
    "sec|second|min|minute|hr|hour|day|week|month|yr|year|lb|pound|ounce|gram|ton|tonne|mile"
    "|meter|metre|liter|litre|dollar|euro|point"
)
_SYMBOLS = (
    "[kmµμn]g|[kcmµμn]m|[mdc]l|sqm|sqft|ft|in|inch|inches|feet|yd|mi|oz|cc|gal|ha|ms|mph|kph|mpg"
    "|rpm|bpm|hp|[km]?wh|kw|mah|[kmg]?hz|[kmgt]b|[kmg]bps|k?cal|kj|[kmh]?pa|bar|psi|mmhg|m?mol"
    "|ppm|db|px|yuan"
)
_CHINESE = (
    "[千毫]?克|公?斤|[吨噸]|[千厘釐毫]?米|公[里尺分升]|平方?米|平方公[里尺]|平|坪|[亩畝]|毫?升|度"
    "|[岁歲]|年|[个個]月|[周週天秒]|小[时時]|分[钟鐘]?|[个個次件人]"
)
_KNOWN = re.compile(
    rf"(?:{_MULTIPLE})?(?:[gmthlLV]|(?i:{_SYMBOLS}|(?:{_COUNTED})s?)|{_CHINESE}|[元円圆圓])?[23²³]?"
    r"|°[CF]?|[℃℉㎡]"
)


def plural(word: str) -> str:
    """One spelling for the unit of 1 year and of 2 years."""
    return f"{word}s" if re.fullmatch(_COUNTED, word) else word


def _head(unit: str) -> str:
    """The unit without a currency's sign before it, or a divisor after it."""
    return re.sub(rf"{_CURRENCY}|/.*", "", unit)


def with_unit(number: str, unit: str) -> str:
    """A number as a column in this unit writes it.

    >>> with_unit("-97.5", "$K"), with_unit("12", "kg"), with_unit("12", "元/平米")
    ('-$97.5K', '12 kg', '12元/平米')
    """
    word = re.sub(_CURRENCY, "", unit)
    digits = number.removeprefix("-")
    sign = number.removesuffix(digits)
    gap = " " if re.match("[a-zA-Z]{2}", word) else ""
    return f"{sign}{unit.removesuffix(word)}{digits}{gap}{word}"


def is_known(unit: str) -> bool:
    return bool(_KNOWN.fullmatch(_head(unit)))


def is_multiple(unit: str) -> bool:
    """Whether it only stands for zeros, as K and 万 do."""
    return bool(re.fullmatch(_MULTIPLE, _head(unit)))


def is_worded(unit: str | None) -> bool:
    """Whether a column's unit is in words, as K and kg are. A duration's is not written."""
    return unit not in (None, SECONDS) and not re.fullmatch(f"{MONEY}|[%‰]", unit or "")


COMMA_MONEY = r"R\$|Rp\.?|kr\.?|zł|Kč|Ft|lei|руб\.?|[₫₽₺₴]"  # Of countries that write 0,5.
_CODES = "AUD BRL CAD CZK DKK HKD HUF INR JPY KRW MXN NOK NTD NZD PLN RUB SEK SGD TRY TWD ZAR"
MONEY = (
    rf"{COMMA_MONEY}|[A-Z]{{0,2}}\$|[¢£¥฿\u20a0-\u20c0]|USD|EUR|GBP|CHF|CNY|RMB|Rs\.?"
    rf"|\b(?:{_CODES.replace(' ', '|')})\b|[千万萬亿億]?[美港日欧歐]?[元円圆圓]|원"
)
