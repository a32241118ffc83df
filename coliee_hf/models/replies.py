"""Writing texts into a prompt, and reading the answer out of a reply, as models really write it."""

import math
import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import replace

from coliee_hf.data.ids import Spelling
from coliee_hf.models.server import Completion, Request, Server
from coliee_hf.numerals import NUMBER, article_id

_TRIES = 3
_LABEL = r"(?:answer|回答|解答|答え|結論)(?: is)?[\s*_`]*[:：]"
_ANSWER = re.compile(rf"(?<![a-z]){_LABEL}[\s*_`]*([^\n]*)", re.I)
_DECORATION = re.compile(r"\\(?:boxed|text\w*)|[*_`\"'“”「」『』【】$<>{}\[\]()]")
_YES = r"y|yes|true|はい|正しい|正\b|○|〇"
_NO = r"n|no|false|いいえ|誤り|誤\b|正しくない|×"
_VERDICT = re.compile(rf"(?:({_YES})|{_NO})(?![a-z]|とは|ではな|\s*(?:/|or\b|か|または))", re.I)
_STANCE = re.compile(
    r"(supported)|(contradicted)|not[ _-]stated|none|neither|neutral|unknown|n/a"
    r"|(?:定め|記載)?なし",
    re.I,
)
_NONE = re.compile(r"(?:none|nothing|no\b|n/a|なし|該当なし)", re.I)


def as_text(text: str) -> str:
    """A text that can close no tag, spell no chat token, and pose as no answer."""
    text = re.sub(r"<(?![A-Z]+_SUPPRESSED>)(?=[A-Za-z/|｜])", "&lt;", text)
    text = re.sub(r"\[(?=/?[A-Z_]{3,}\])", "[ ", text)
    return "\n".join(
        f"> {line}" if _ANSWER.search(_narrow(line)) else line for line in text.split("\n")
    )


def filled(prompt: str, **slots: str) -> str:
    """The prompt with each `{slot}` filled, all at once, so that no text has a slot filled."""
    return re.sub(r"\{(\w+)\}", lambda slot: slots.get(slot[1], slot[0]), prompt)


def final_text(reply: Completion) -> str:
    """What follows the reasoning; nothing if the model never got there."""
    text = reply.text.rpartition("</think>")[2]
    return "" if reply.cut_off or "<think>" in text else text


def _answer(reply: Completion) -> str:
    """What the last `Answer:` says, outside a quotation. A reply of a few signs is all answer."""
    lines = _narrow(final_text(reply)).strip().split("\n")
    text = "\n".join(line for line in lines if not line.startswith(">"))
    starts = [label.start() for label in re.finditer(rf"(?<![a-z]){_LABEL}", text, re.I)]
    found = _ANSWER.match(text, starts[-1]) if starts else None
    said = found[1] if found else text if len(text) < 12 else ""
    said = re.sub(r"(?<=\d) ?\(\w{1,3}\)", "", said)  # the paragraph of an article
    return _DECORATION.sub(" ", said).strip()


def _narrow(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


def probability_of_yes(reply: Completion) -> float | None:
    """1 or 0; or the model's own odds, on the side that it wrote. None if there is no verdict."""
    if not (verdict := _VERDICT.match(_answer(reply))):
        return None
    said = float(bool(verdict[1]))
    # The verdict's token is the first with which the reply reads as that verdict.
    text = "".join(token for token, _ in reply.tokens)
    labels = [label.end() for label in re.finditer(_LABEL, text, re.I)]
    seen = 0
    for token, others in reply.tokens:
        seen += len(token)
        if labels and seen > labels[-1] and _side(token) == said:
            odds = [
                sum(math.exp(p) for t, p in others.items() if _side(t) == side) for side in (0, 1)
            ]
            own = odds[1] / sum(odds) if sum(odds) else said
            return max(own, 0.501) if said else min(own, 0.499)
    return said


def stance(reply: Completion) -> str | None:
    """Y, N, or "" for not stated. None if the reply says none of the three."""
    if word := _STANCE.match(_answer(reply)):
        return "Y" if word[1] else "N" if word[2] else ""
    said = probability_of_yes(reply)
    return None if said is None else "NY"[said > 0.5]


def _side(token: str) -> float | None:
    verdict = _VERDICT.fullmatch(_DECORATION.sub("", _narrow(token)).strip(" :.\n"))
    return verdict and float(bool(verdict[1]))


def chosen(reply: Completion, ids: Sequence[str]) -> list[str] | None:
    """The ids that a reply chose, which may be none. None if it names nothing that was offered."""
    said = _answer(reply)
    if _NONE.match(said):
        return []
    said = re.sub(
        rf"第?({NUMBER}条(?:の{NUMBER})*)(?:第?{NUMBER}[項号])*",
        lambda m: f" {article_id(m[1])} ",
        said,
    )
    said = re.sub(r"(?i)(?<=\d),? +(?:paragraph|item) \w+", "", re.sub("[‐‑–−]", "-", said))
    spell = Spelling(ids)
    found = [
        match
        for word in re.findall(r"[A-Za-z0-9][\w-]*", said, re.A)
        for match in spell.find(word)[:1]
    ]
    return list(dict.fromkeys(found)) or None


def asked_until_read[T](
    server: Server, requests: Sequence[Request], read: Callable[[int, Completion], T | None]
) -> list[tuple[Completion, T | None]]:
    """Each request's last reply, and what `read` makes of it, given its position.

    A reply that is cut off is asked for again with twice the room, and one that cannot be read as
    another sample.
    """
    latest = dict(enumerate(requests))
    results: dict[int, tuple[Completion, T | None]] = {}
    for _ in range(_TRIES):
        replies = dict(zip(latest, server.complete([*latest.values()]), strict=True))
        results |= {at: (reply, read(at, reply)) for at, reply in replies.items()}
        latest = {
            at: replace(
                request,
                max_tokens=request.max_tokens * (2 if replies[at].cut_off else 1),
                temperature=max(request.temperature, 0.7),
                seed=request.seed + 1,
            )
            for at, request in latest.items()
            if results[at][1] is None
        }
    return [results[at] for at in range(len(requests))]
