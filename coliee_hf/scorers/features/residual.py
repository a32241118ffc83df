"""What the best document leaves unmatched, which points to a second one."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from coliee_hf.scorers.lexical.weighting import TfIdf
from coliee_hf.split import Corpus, Split

_BLOCK = 256


class Residual(TfIdf):
    """TF-IDF of those terms of the query that the leader of the shortlist lacks."""

    kind: Literal["residual"] = "residual"  # type: ignore[assignment]

    def measure(self, split: Split, pool: Corpus, queries: list[str]) -> Iterator[np.ndarray]:
        from coliee_hf.scorers.lexical.postings import Shard

        index = self.expanded(pool) if self.expands(pool) else self.indexed(pool)
        for start in range(0, len(queries), _BLOCK):
            asked = queries[start : start + _BLOCK]
            leaders = ["".join(pool[d].full for d in [*split.first_stage(q)][:1]) for q in asked]
            both = self.weighted(index, [*(split.queries[query] for query in asked), *leaders])
            own, theirs = both.weights[:, : len(asked)], both.weights[:, len(asked) :]
            rest = (own - own.multiply(theirs > 0)).tocsr()
            yield from index.product(Shard(both.terms, rest))[:, :, None]
