"""The two languages of the statute tasks, and which one a text is in."""

import re
from collections.abc import Iterable
from itertools import islice
from typing import Any, Literal

from .errors import ColieeError

Language = Literal["en", "jp"]
"""The organisers' names for English and Japanese."""

LANGUAGES: dict[Language, str] = {"en": "English", "jp": "Japanese"}

_JAPANESE, _LATIN = re.compile("[ぁ-ヿ\u3400-\u9fff]"), re.compile("[A-Za-z]")


def language_of(texts: str | Iterable[str]) -> Language:
    """The language of most of a text, or of several. Any but Japanese counts as English.

    >>> language_of("Ａは、Ｂに土地を売った。"), language_of("A pledge (質権) lapses on payment.")
    ('jp', 'en')
    """
    sample = (
        texts[:5000] if isinstance(texts, str) else "".join(t[:200] for t in islice(texts, 200))
    )
    if sample.isascii():
        return "en"
    # A Japanese character says about as much as three letters.
    return "jp" if 3 * len(_JAPANESE.findall(sample)) > len(_LATIN.findall(sample)) else "en"


_PROBE = "借主は、貸主の承諾を得なければ、その物を第三者に使用させることができない。"


def reads_japanese(tokenizer: Any, config: Any) -> bool:
    """An English vocabulary lacks Japanese characters, or spells each one out."""
    if getattr(config, "reads_japanese", False) or "Japanese" in type(tokenizer).__name__:
        return True
    ids = tokenizer.encode(_PROBE, add_special_tokens=False)
    return tokenizer.unk_token_id not in ids and len(ids) < 0.85 * len(_PROBE)


def english_only(model: str) -> ColieeError:
    return ColieeError(
        f"{model} has an English vocabulary, and this text is Japanese. Name a multilingual or "
        'Japanese model. If this is one, put "reads_japanese": true in its config.json.'
    )
