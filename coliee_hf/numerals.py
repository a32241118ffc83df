"""The numbers of articles and items, in Arabic and in Japanese numerals."""

import re
import unicodedata

_UNITS = {"十": 10, "百": 100, "千": 1000}

NUMBER = r"[\d〇一二三四五六七八九十百千]{1,12}"
"""A pattern for one number."""

ITEM, SUBITEM = "[一二三四五六七八九十]+", "[イロハニホヘト]"
"""Patterns for the mark of an item in a Japanese list, and in a list within that."""


def article_id(written: str) -> str:
    """An article's id, from its number in either language.

    >>> article_id("第三百九十八条の二十二"), article_id("Article 3‐2"), article_id("第７２４条")
    ('398-22', '3-2', '724')
    """
    return "-".join(str(value(part)) for part in re.findall(NUMBER, written))


def value(numeral: str) -> int:
    """The value of 398, ３９８, 三九八 or 三百九十八."""
    total, pending = 0, 0
    for sign in numeral:
        if sign in _UNITS:
            total, pending = total + (pending or 1) * _UNITS[sign], 0
        else:
            pending = pending * 10 + int(unicodedata.numeric(sign))
    return total + pending
