"""The documents' words for what a query says in its own, as past queries have shown them."""

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np

from coliee_hf.scorers.base import PoolScorer
from coliee_hf.scorers.lexical.weighting import TfIdf
from coliee_hf.split import Corpus, Split

_FEWEST_CASES, _SMOOTHING, _LEAST_WEIGHT = 2, 2, 1.0


class Translations(PoolScorer):
    """A translation model: the cosine of each document with the translations of a query's terms.

    A term translates to the terms of the gold documents of those past queries that had it while
    their gold did not. A query's own exam is left out, as for `Precedents`.
    """

    kind: Literal["translations"] = "translations"

    @property
    def uses_history(self) -> bool:
        return True

    def measure(self, split: Split, pool: Corpus, queries: list[str]) -> Iterator[np.ndarray]:
        from scipy.sparse import csr_array, vstack

        from coliee_hf.scorers.lexical.postings import Shard
        from coliee_hf.scorers.lexical.terms import Analyzer

        past, index = split.past(), TfIdf().indexed(pool)
        old = [query for query in past.queries if query in past.gold]
        texts = [past.queries[query] for query in old]
        texts += ["\n".join(pool[d].full for d in past.gold[query] if d in pool) for query in old]
        terms, counts = Analyzer().count([*texts, *(split.queries[query] for query in queries)])
        has = (counts.T > 0).astype(np.float32).tocsr()
        said, gold, asked = has[: len(old)], has[len(old) : len(texts)], has[len(texts) :]
        unmatched = said - said.multiply(gold)
        known = index.idf_of(terms)
        idf = np.where(known > 0, known - 1, np.log(2 * len(pool))).astype(np.float32)
        old_groups = np.array([past.groups.get(query, query) for query in old])
        groups = np.array([split.groups.get(query, query) for query in queries])
        expansions, order = [], []
        for group in dict.fromkeys(groups):
            rows, others = np.flatnonzero(groups == group), old_groups != group
            used = np.unique(asked[rows].indices)
            table = _translations(unmatched[others][:, used], gold[others], idf)
            expansions.append(csr_array(asked[rows][:, used].multiply(idf[used])) @ table)
            order += rows.tolist()
        weights = vstack(expansions).tocsr()[np.argsort(order)]
        lengths = np.sqrt(weights.power(2).sum(axis=1)).clip(min=1e-12)
        weights = csr_array(weights / lengths[:, None], dtype=np.float32)
        for start in range(0, len(queries), 256):
            yield from index.product(Shard(terms, weights[start : start + 256].T.tocsr()))[
                :, :, None
            ]


def _translations(unmatched: Any, gold: Any, idf: np.ndarray) -> Any:
    """Asked terms × documents' terms: the share of the cases that led there, times that idf."""
    table = (unmatched.T @ gold).tocoo()
    weights = table.data / (unmatched.sum(axis=0)[table.row] + _SMOOTHING) * idf[table.col]
    table.data = np.where((table.data >= _FEWEST_CASES) & (weights >= _LEAST_WEIGHT), weights, 0)
    table.eliminate_zeros()
    return table.tocsr()
