"""Search beside bm25s: python -m benchmarks.search [AILA_FOLDER] [ACORD_FOLDER]."""

import csv
import sys
from collections.abc import Mapping
from pathlib import Path

import bm25s
import numpy as np
import pytrec_eval
import Stemmer

from coliee_hf.cache import keeping_scores
from coliee_hf.data import load
from coliee_hf.data.collection import read_queries
from coliee_hf.models.loading import EMBEDDING_MODEL
from coliee_hf.run import Run
from coliee_hf.scorers import Dense
from coliee_hf.search import Index
from coliee_hf.split import Corpus, Split

Qrels = dict[str, dict[str, int]]


def by_bm25s(documents: Corpus, queries: Mapping[str, str], k: int) -> Run:
    options = {"stemmer": Stemmer.Stemmer("english"), "show_progress": False}
    peer = bm25s.BM25()
    peer.index(bm25s.tokenize([d.full for d in documents.values()], **options), show_progress=False)
    asked = bm25s.tokenize(list(queries.values()), **options)
    found = zip(queries, *peer.retrieve(asked, k=k, show_progress=False), strict=True)
    return {
        q: {documents.ids[r]: float(s) for r, s in zip(rows, scores, strict=True)}
        for q, rows, scores in found
    }


def show(name: str, runs: dict[str, Run], qrels: Qrels, measure: str) -> None:
    """Each run's mean, and its ratio to the first run's with a 95% bootstrap interval."""
    judge = pytrec_eval.RelevanceEvaluator(qrels, {measure})
    draws = np.random.default_rng(0).integers(len(qrels), size=(10_000, len(qrels)))
    base = None
    for system, run in runs.items():
        judged = judge.evaluate(run)
        own = np.array([judged.get(query, {}).get(measure, 0) for query in qrels])
        base = own if base is None else base
        low, high = np.quantile(own[draws].mean(1) / base[draws].mean(1), [0.025, 0.975])
        ratio = f"{own.mean() / base.mean():.2f}× ({low:.2f}–{high:.2f})"
        print(f"| {name} | {system} | {own.mean():.4f} | {ratio} |", flush=True)


def aila(folder: Path) -> None:
    """Its queries are whole cases, for which embeddings play no part."""
    for file in sorted(folder.glob("relevance_judgments_*.txt")):
        data = load("task1", file)
        split = data.train.join(data.validation).join(data.test)
        runs = {
            "bm25s": by_bm25s(split.documents, split.queries, 100),
            "ours": Index.build(split.documents, words_only=True).run(split.queries),
        }
        qrels = {query: dict.fromkeys(docs, 1) for query, docs in split.gold.items()}
        show(f"AILA, {len(split.documents):,} {file.stem.split('_')[-1]}, MAP", runs, qrels, "map")


def acord(folder: Path) -> None:
    """Only judged clauses count, as in ACORD's own measures."""
    qrels: Qrels = {}
    with (folder / "qrels/test.tsv").open(encoding="utf-8") as file:
        for query, clause, grade in list(csv.reader(file, delimiter="\t"))[1:]:
            qrels.setdefault(query, {})[clause] = int(grade)
    queries = {q: text for q, text in read_queries(folder / "queries.jsonl").items() if q in qrels}
    index = Index.build(folder / "corpus.jsonl")
    with keeping_scores():
        alone = Dense(model=EMBEDDING_MODEL, precision="int8").score(
            Split(queries, index.documents)
        )
    runs = {
        "bm25s": by_bm25s(index.documents, queries, 500),
        "MiniLM alone": alone,
        "ours, words only": Index.build(index.documents, words_only=True).run(queries, 500),
        "ours": index.run(queries, 500),
        "ours, reranked": index.run(queries, 500, rerank=True),
    }
    judged = {
        name: {q: {d: s for d, s in own.items() if d in qrels[q]} for q, own in run.items()}
        for name, run in runs.items()
    }
    show("ACORD, nDCG@10", judged, qrels, "ndcg_cut_10")


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:]):
        (acord if (path / "corpus.jsonl").exists() else aila)(path)
