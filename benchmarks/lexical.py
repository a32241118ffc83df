"""BM25 against rank_bm25 and bm25s."""

import os
import re
import unicodedata
from pathlib import Path
from typing import Any

import bm25s
import numpy as np
import Stemmer
from rank_bm25 import BM25Okapi

from benchmarks.timing import race, report, require, timed
from coliee_hf.data import load
from coliee_hf.run import top
from coliee_hf.scorers import BM25
from coliee_hf.split import Corpus, Split
from coliee_hf.text import paragraphs
from coliee_hf.words import STOP_WORDS

_THREADS = os.process_cpu_count() or 1


def scoring(data: Path) -> None:
    """A case's paragraphs against those of 200 cases. Nobody is timed tokenising."""
    cases = [paragraphs(case.text) for case in load("task1", data).train.documents.values()]
    texts = [text for case in cases[:200] for text in case]
    queries = min(cases[200:], key=lambda case: abs(len(case) - 137))
    words, asked = ([re.findall(r"\w\w+", t.lower()) for t in side] for side in (texts, queries))
    work = f"BM25 scoring, {len(queries)} × {len(texts):,} paragraphs"

    def ours(scorer: BM25) -> Any:
        index = scorer.index(texts)
        weighted = scorer.weighted(index, queries)
        return lambda: index.product(weighted)

    okapi = BM25Okapi(words)
    slow, expected = timed(lambda: [okapi.get_scores(query) for query in asked])
    seconds, results = race({"ours": ours(BM25(idf="okapi", plain=True))}, 9)
    require(np.allclose(results["ours"], expected, rtol=0.02, atol=0.05), "rank_bm25")
    report(work, "rank_bm25", seconds["ours"], [slow] * 9, "its one run against each of ours")

    plain, fast = bm25s.BM25(), bm25s.BM25(backend="numba")
    for peer in (plain, fast):
        peer.index(words, show_progress=False)
    fast.activate_numba_scorer()
    ids = [fast.get_tokens_ids(query) for query in asked]
    arrays = [np.array(query, np.int32) for query in ids]
    ways = {
        "ours": ours(BM25(plain=True)),
        "bm25s": lambda: [plain.get_scores(query or ["?"]) for query in asked],
        "bm25s, numba": lambda: [fast.get_scores_from_ids(query) for query in arrays],
        "bm25s, numba threads, top 100": lambda: fast.retrieve(
            ids, k=100, n_threads=_THREADS, show_progress=False
        ),
    }
    seconds, results = race(ways, 15)
    theirs = np.array(results["bm25s, numba"]) * (fast.k1 + 1)
    require(np.allclose(results["ours"], theirs, rtol=0.02, atol=0.05), "bm25s")
    for name in list(ways)[1:]:
        report(work, name, seconds["ours"], seconds[name])


def _unaccented(text: str) -> str:
    """We fold accents and bm25s does not, so both get the text without them."""
    return re.sub("[\u0300-\u036f\xad]", "", unicodedata.normalize("NFKD", text))


def from_text(data: Path) -> None:
    """Tokenise and index Task 1's pool, and find the top 100 for each test case."""
    test = load("task1", data).test
    ids, texts = test.documents.ids, [_unaccented(case.text) for case in test.documents.values()]
    queries = {query: _unaccented(text) for query, text in test.queries.items()}

    def ours() -> list[list[str]]:
        split = Split(queries, Corpus(dict(zip(ids, texts, strict=True))))
        return [list(ranking) for ranking in top(BM25().score(split), 100).values()]

    def theirs() -> list[list[str]]:
        options: dict[str, Any] = {
            "token_pattern": r"\w+",
            "stopwords": list(STOP_WORDS),
            "stemmer": Stemmer.Stemmer("english"),
            "show_progress": False,
        }
        peer = bm25s.BM25(backend="numba")
        peer.index(bm25s.tokenize(texts, **options), show_progress=False)
        asked = bm25s.tokenize(list(queries.values()), **options)
        rows, _ = peer.retrieve(asked, k=100, n_threads=_THREADS, show_progress=False)
        return [[ids[row] for row in own] for own in rows]

    seconds, results = race({"ours": ours, "bm25s": theirs}, 3)
    shared = np.mean([len({*a} & {*b}) for a, b in zip(*results.values(), strict=True)])
    require(bool(shared > 99), "the top 100 of bm25s")
    work = f"BM25 from raw text, {len(test.queries)} queries × {len(ids):,} cases"
    report(work, "bm25s, numba", seconds["ours"], seconds["bm25s"], f"{shared:.1f} of 100 shared")
