"""`coliee search` against bm25s on AILA 2019: python -m benchmarks.aila FOLDER."""

import sys
from pathlib import Path

import bm25s
import numpy as np
import pytrec_eval
import Stemmer

from coliee_hf.data import load
from coliee_hf.search import Index


def main(folder: Path) -> None:
    print("| Collection | Ours | bm25s | Ratio (95% bootstrap interval) |\n|---|---|---|---|")
    for qrels in sorted(folder.glob("relevance_judgments_*.txt")):
        data = load("task1", qrels)
        split = data.train.join(data.validation).join(data.test)
        ids, texts = split.documents.ids, [d.full for d in split.documents.values()]
        options = {"stemmer": Stemmer.Stemmer("english"), "show_progress": False}
        peer = bm25s.BM25()
        peer.index(bm25s.tokenize(texts, **options), show_progress=False)
        asked = bm25s.tokenize(list(split.queries.values()), **options)
        found = zip(split.queries, *peer.retrieve(asked, k=100, show_progress=False), strict=True)
        theirs = {
            q: {ids[r]: float(s) for r, s in zip(rows, scores, strict=True)}
            for q, rows, scores in found
        }
        gold = {query: dict.fromkeys(docs, 1) for query, docs in split.gold.items()}
        judge = pytrec_eval.RelevanceEvaluator(gold, {"map"})
        judged = [
            judge.evaluate(run) for run in (Index.build(split.documents).run(split.queries), theirs)
        ]
        a, b = (np.array([own[query]["map"] for query in gold]) for own in judged)
        draws = np.random.default_rng(0).integers(len(gold), size=(10_000, len(gold)))
        low, high = np.quantile(a[draws].mean(1) / b[draws].mean(1), [0.025, 0.975])
        kind = qrels.stem.split("_")[-1]
        ratio = f"{a.mean() / b.mean():.2f}× ({low:.2f}–{high:.2f})"
        print(f"| {len(ids):,} {kind} | {a.mean():.4f} | {b.mean():.4f} | {ratio} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
