"""From a word as it is spelt to the hashes of its terms."""

import re
import threading
import unicodedata
from functools import lru_cache

import Stemmer
import xxhash

KANJI = "\u3005\u3400-\u9fff"
UNSPACED = f"\u3040-\u30ff{KANJI}"  # with kana
_TOKEN = re.compile(rf"([{UNSPACED}]+)|([^\W{UNSPACED}]+)")
_ACCENT = re.compile("[\u0300-\u036f\xad]")  # and the soft hyphen; not the voicing marks of kana

STOP_WORDS = frozenset(
    """a about also an and any are as at be because been being but by can could did do does for
    from had has have he her him his how i if in into is it its me my of on or our s she should so
    such than that the their them then there these they this those to upon was we were what when
    where which while who whom whose with would you your fragment_suppressed
    citation_suppressed reference_suppressed date_suppressed""".split()  # noqa: SIM905
)

_local = threading.local()


@lru_cache(maxsize=1 << 19)
def terms_of(
    spelling: str, plain: bool = False, characters: int = 0, analysis: int = 2
) -> tuple[int, ...]:
    """The BM25 and TF-IDF scorers explain the options."""
    terms: list[str] = []
    spelling = unicodedata.normalize("NFKC", spelling).lower()
    if analysis > 1 and not plain and not spelling.isascii():
        spelling = unicodedata.normalize(
            "NFC", _ACCENT.sub("", unicodedata.normalize("NFD", spelling))
        )
    for unspaced, word in _TOKEN.findall(spelling):
        if unspaced:
            terms += [*unspaced, *_slices(unspaced, 2)]
        elif len(word) < 2 if plain else word in STOP_WORDS or (word == "will" and analysis == 1):
            continue
        elif characters:
            terms += _slices(f" {word} ", characters) or [word]
        else:
            terms.append(word if plain else _stem(word))
    return tuple(xxhash.xxh3_64_intdigest(term.encode()) for term in terms)


def _slices(text: str, size: int) -> list[str]:
    return [text[start : start + size] for start in range(len(text) - size + 1)]


def _stem(word: str) -> str:
    if not hasattr(_local, "stemmer"):  # a stemmer must not be shared between threads
        _local.stemmer = Stemmer.Stemmer("english", 0)
    return _local.stemmer.stemWord(word)


def terms(text: str) -> list[int]:
    """A short text's terms, in order."""
    return [term for word in text.split() for term in terms_of(word)]
