"""The numbers that a word processor or a browser writes before the items of a list."""

_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}


def written(number: int, style: str) -> str:
    """A number in one of HTML's styles: 1, a, A, i or I.

    >>> written(4, "i"), written(28, "A"), written(4, "1")
    ('iv', 'BB', '4')
    """
    if style not in ("a", "A", "i", "I") or not 0 < number < 4000:
        return str(number)
    text = ""
    if style in "aA":
        text = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    for sign, worth in _ROMAN.items() if style in "iI" else ():
        times, number = divmod(number, worth)
        text += sign * times
    return text.upper() if style.isupper() else text
