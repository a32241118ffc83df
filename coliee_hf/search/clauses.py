"""The rules in a passage, each with the words that lead to it and with its exceptions."""

import re
from collections.abc import Iterator, Sequence

from coliee_hf import numerals
from coliee_hf.search.passages import ITEM
from coliee_hf.text import sentences

_NUMBER = re.compile(r"(?:(?i:article|section|clause|§) ?)?\d+(?:[.-]\d+)*[.:]? |\[\d+\] ")
_LEADS = re.compile(r"[:—–]-?$|(?:次[のに]|以下の|下記の).*。$")
_LAST_ITEM = re.compile(r"[;,]( \w+)?$")
_ITEM_END = re.compile(r"[;,](?: and| or)?$")
_EXCEPTION = re.compile(
    r"(?i)(?:\(\w+\) )?(?:however|but|provided|except|unless|save|notwithstanding|nevertheless)\b"
    r"|(?:\(\w+\) )?(?:this|that|the (?:foregoing|above|preceding))\b.{0,40} not apply\b"
    r"|ただし|但し"
)
_REFERS_BACK = re.compile(r"(?i)in (?:this|that|such|such a) (?:case|event)s?\b|この場合に")
_OVERRIDES = re.compile(r"(?i)notwithstanding|despite|not apply|nothing in|かかわらず|適用しない")
_NOT_APPLY = re.compile(
    r"(?i)(?:[.;] |, (?=but|provided))"
    r"(?:(?:however|but|provided|that|for the avoidance of doubt),? )*"
    r"(?:this|that|the (?:foregoing|above|preceding)|(?:clause|section|article|paragraph)s?|§)"
    r"(?:[^.;]|\.\d){0,40}? (?:does|do|shall|will) not apply( to(?! the extent))?(?= \w)"
)
_DESPITE = re.compile(r"(?i)(?<=\. )(?:notwithstanding|despite) (?:clause|section|article|§) ?\S+,")
_MARK, _RANGE = re.compile(r"\(\w+\)"), re.compile(r"\) ?(?:to|through|[-–]) ?\(")
_NUMERALS = {
    r"\b[ivx]+\b": "#",
    r"\d+": "1",
    "[a-z]+": "a",
    "[①-⑳] ?": "①",
    numerals.ITEM: "一",
    numerals.SUBITEM: "イ",
}
_LONGEST_LEAD = 400


def rules(lines: Sequence[str], first: int, last: int) -> Iterator[str]:
    """Those of `lines[first:last]`, which are paragraphs and items of one document.

    >>> list(rules(["A tenant must not:", "(a) sublet;", "(b) smoke. But a guest may."], 1, 3))
    ['A tenant must not: sublet.', 'A tenant must not: smoke. But a guest may.']
    """
    for at in range(first, last):
        own = sentences(_ITEM_END.sub(".", _unnumbered(lines[at])))
        if not own:
            continue
        lead = _lead_in(lines, at)
        own[0] = f"{lead} {own[0]}".strip()
        if _EXCEPTION.match(own[0]) and at and not lead:
            own[0] = f"{sentences(_unnumbered(lines[at - 1]))[-1]} {own[0]}"
        found = own[:1]
        for sentence in own[1:]:
            goes_on = _EXCEPTION.match(sentence) or _REFERS_BACK.match(sentence)
            found += [f"{found.pop()} {sentence}" if goes_on else sentence]
        after = next((line for line in lines[at + 1 :] if not _goes_on(line, lines, at)), "")
        if _EXCEPTION.match(after := _unnumbered(after)):
            found[-1] += f" {sentences(after)[0]}"
        yield from found


def _unnumbered(line: str) -> str:
    for pattern in (_NUMBER, ITEM):
        line = line[mark.end() :] if (mark := pattern.match(line)) else line
    return line


def _is_item(line: str) -> bool:
    """A numbered clause is one if it is no whole sentence."""
    is_part = _unnumbered(line)[:1].islower() or _LAST_ITEM.search(line)
    return bool(ITEM.match(line) or (is_part and not _LEADS.search(line)))


def _goes_on(line: str, lines: Sequence[str], at: int) -> bool:
    """Whether this is a later item of the list that `lines[at]` is in."""
    return _is_item(line) and not _EXCEPTION.match(_unnumbered(line)) and bool(_lead_in(lines, at))


def _lead_in(lines: Sequence[str], at: int) -> str:
    """Of an item of an inner list, the outer list's too."""
    if not (_is_item(lines[at]) or (at and _LEADS.search(lines[at - 1]))):
        return ""
    for before in range(at - 1, -1, -1):
        is_sibling = _kind(lines[before]) == _kind(lines[at]) != ""
        if _LEADS.search(lines[before]) and not is_sibling and _opens(lines, before, at):
            own = sentences(_unnumbered(lines[before]))
            # In Japanese, a proviso can stand between a list and the sentence that opens it.
            start = max((n for n, each in enumerate(own) if _LEADS.search(each)), default=-1)
            start -= bool(start > 0 and _REFERS_BACK.match(own[start]))
            lead = " ".join(own[start:])
            outer = _lead_in(lines, before) if ITEM.match(lines[before]) else ""
            return f"{outer} {lead}".strip()[-_LONGEST_LEAD:]
        if not _is_item(lines[before]):
            break
    return ""


def _opens(lines: Sequence[str], lead: int, at: int) -> bool:
    return _kind(lines[lead + 1]) == _kind(lines[at])


def _kind(line: str) -> str:
    """How an item is numbered."""
    mark = match[0] if (match := ITEM.match(line) or _NUMBER.match(line)) else ""
    for pattern, first in _NUMERALS.items():
        mark = re.sub(pattern, first, mark)
    return mark


def exceptions_to(section: str, lines: Sequence[str]) -> list[tuple[str, list[str]]]:
    """The sentences elsewhere that set a section aside by its number, and the items they name.

    >>> exceptions_to("clause 4.1", ["Clause 4.1(b) does not apply to dogs. See clause 4.1."])
    [('Clause 4.1(b) does not apply to dogs.', ['(b)'])]
    """
    if not (number := re.search(r"\d[\w.-]*$", section)):
        return []
    named = re.compile(rf"(?i)(?:clause|section|article|§)s? ?{re.escape(number[0])}(?![.-]?\w)")
    return [
        (sentence, _items(sentence, found.end()))
        for line in lines
        if named.search(own := _unnumbered(line) if line[:1].isdigit() else line)
        for sentence in sentences(own)
        if (found := named.search(sentence)) and _OVERRIDES.search(sentence)
    ]


def _items(sentence: str, start: int) -> list[str]:
    """Those that a reference lists from here on. With none, as for a range, it means all."""
    is_list = _MARK.match(sentence[start:].lstrip()) and not _RANGE.search(sentence)
    return _MARK.findall(sentence, start) if is_list else []


def concerns(items: list[str], line: str) -> bool:
    """An exception to these items bears on any line but another item of their list."""
    siblings = [item for item in items if _kind(f"{item} ") == _kind(line)]
    return not siblings or line.startswith((*siblings,))


def in_plain_words(rule: str) -> str:
    """An NLI model follows "except" and "however", but no reference to a clause.

    >>> in_plain_words("Do not: bring dogs. Clause 4.1 does not apply to guide dogs.")
    'Do not bring dogs, except for guide dogs.'
    """
    joined = re.sub(r"(?<=\bnot): (?=[a-z])", " ", _DESPITE.sub("However,", rule))
    return _NOT_APPLY.sub(lambda found: ", except for" if found[1] else ", except", joined)
