"""Ranking an index's documents for questions and for whole cases, and citing what matched."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from coliee_hf.cache import keeping_scores
from coliee_hf.models.loading import RETRIEVAL_MODEL
from coliee_hf.portable.errors import ColieeError
from coliee_hf.portable.ranking import rank
from coliee_hf.progress import track
from coliee_hf.run import Run, with_tail
from coliee_hf.scorers import CrossEncoder, Feedback, Scorer
from coliee_hf.search.contents import Contents, undamaged
from coliee_hf.search.hits import Hit, matched
from coliee_hf.search.questions import passage_scores, word_scores
from coliee_hf.search.vectors import in_language
from coliee_hf.split import Corpus, Split
from coliee_hf.words import terms

LONGEST_QUESTION = 1000
"""A query of more characters is a whole case."""

RERANKED = 30


class Match(NamedTuple):
    """A document's row, and that of its passage."""

    document: int
    passage: int
    score: float


def best_documents(contents: Contents, scores: np.ndarray, k: int) -> list[Match]:
    """The documents with the best passages, in the order of `rank`."""
    best = np.maximum.reduceat(scores, contents.starts[:-1])
    rows = np.flatnonzero(np.isfinite(best))
    if len(rows) > k:
        rows = rows[best[rows] >= np.partition(best[rows], -k)[-k]]
    by_id = {contents.document(row, "id"): row for row in rows.tolist()}
    return [
        Match(by_id[name], best_passage(contents, scores, by_id[name]), score)
        for name, score in islice(rank(by_id, best[rows]).items(), k)
    ]


def best_passage(contents: Contents, scores: np.ndarray, document: int) -> int:
    """A practice statement finds a document, and is never shown as its text."""
    start, end = contents.starts[document : document + 2]
    return int(
        start + scores[start : end - len(contents.document(document, "statements"))].argmax()
    )


def best_sections(contents: Contents, scores: np.ndarray, k: int) -> list[Match]:
    """One for each document; and if fewer than `k` match, their next best sections too."""
    found = best_documents(contents, scores, k)

    def section(match: Match) -> tuple[int, ...]:
        own = contents.passage(match.passage)
        is_whole = own["section"] or own["order"] < 0
        return (match.document, own["order"], *([] if is_whole else [match.passage]))

    seen = {*map(section, found), *((match.document, -1) for match in found)}
    rows = np.flatnonzero(np.isfinite(scores)) if len(found) < k else np.empty(0, int)
    for row in rows[np.argsort(-scores[rows], kind="stable")].tolist():
        match = Match(contents.owner(row), row, float(scores[row]))
        if (key := section(match)) not in seen:
            seen.add(key)
            found.append(match)
        if len(found) == k:
            break
    return sorted(found, key=lambda match: -match.score)


def question_scores(contents: Contents, question: str, among: np.ndarray) -> np.ndarray:
    with undamaged(contents.place):
        return passage_scores(contents, question, among)


def question_matches(
    contents: Contents, questions: Mapping[str, str], among: np.ndarray, k: int
) -> dict[str, list[Match]]:
    """The best documents. A question with the id and the text of one is not its own answer."""
    rows = {name: row for row, name in enumerate(contents.documents["id"].to_pylist())}
    found = {}
    for name, text in track(questions.items(), "Searching", len(questions)):
        others = among.copy()
        if name in rows and contents.document(rows[name], "text") == text.strip():
            others[rows[name]] = False
        found[name] = best_documents(contents, question_scores(contents, text, others), k)
    return found


def question_hits(contents: Contents, question: str, matches: list[Match]) -> list[tuple[str, Hit]]:
    """Each hit after its question."""
    return [(question, hit(contents, match, question)) for match in matches]


def as_cases(
    contents: Contents, queries: Mapping[str, str], allowed: np.ndarray, model: str | Path | None
) -> Run:
    """By whole texts and citation contexts, or a saved system; of documents that share a term."""
    from coliee_hf.system import System

    system = None if model is None else System.load(model)
    if system and system.task == "task4":
        raise ColieeError(f"{model} answers yes or no. Use it with `coliee ask`.")
    scorers, pool = contents.case_scorers, contents.corpus
    whole = Split(dict(queries), pool, history=Split({}))
    if not allowed.all():
        among = dict.fromkeys((pool.ids[row] for row in np.flatnonzero(allowed)), 0.0)
        whole = replace(whole, shortlist=dict.fromkeys(queries, among))
    own = {q for q, text in queries.items() if q in pool and pool[q].text == text.strip()}
    scorer = _case_scorer(contents)
    run: Run = {}
    for split in (
        replace(whole.select(own), queries_in_pool=True),
        whole.select(query for query in queries if query not in own),
    ):
        if system is None:
            found = scorer.score(split)
        else:
            with keeping_scores():  # or each search would embed the collection again
                found = system.scorer.ranked(system.prepared(split))
        overlap = scorers["case"].score(split.narrow(found))
        run |= {q: {d: s for d, s in found[q].items() if overlap[q][d] > 0} for q in found}
    return run


def _case_scorer(contents: Contents) -> Scorer:
    """The `search` recipe's, on the stored postings. An index of format 1 had no feedback."""
    from coliee_hf.recipe import load_recipe

    search, scorers = load_recipe("search").scorer, contents.case_scorers
    assert isinstance(search, Feedback)
    first = search.first.replace(parts={**scorers})
    is_format_1 = contents.passages is None
    return first if is_format_1 else search.replace(first=first, likeness=scorers["case"])


def case_hits(
    contents: Contents, query: str, ranking: Mapping[str, float]
) -> list[tuple[str, Hit]]:
    """Each document's best passage, after the part of the query that it answers."""
    pool = contents.corpus
    pairs = contents.case_scorers["passages"].best_pairs(pool, query, list(ranking))
    found = []
    for name, score in ranking.items():
        (part, window), row = pairs[name][0], pool.position[name]
        if contents.passages is None:
            found.append((part, Hit(name, score, window, name, matched=matched(part, window))))
            continue
        shared = set(terms(part)) & set(terms(window))
        passage = best_passage(contents, word_scores(contents, [*shared]), row)
        found.append((part, hit(contents, Match(row, passage, score), part)))
    return found


def hit(contents: Contents, match: Match, query: str) -> Hit:
    passage = contents.passage(match.passage)
    name, file, part = (contents.document(match.document, c) for c in ("id", "file", "part"))
    section = ", ".join(dict.fromkeys(filter(None, [part, passage["section"]])))
    first, last = passage["first_page"], passage["last_page"]
    pages = f"pp. {first}–{last}" if last > first else f"p. {first}" if first else ""
    text = passage["text"] or passage["titles"]
    return Hit(
        name,
        match.score,
        text,
        ", ".join(filter(None, [file or name, pages, section])),
        file or None,
        first or None,
        section or None,
        matched(query, text),
    )


@lru_cache(maxsize=1)
def _cross_encoder(model: str) -> CrossEncoder:
    return CrossEncoder(model=model, output="log-odds")


def reranked(found: list[list[tuple[str, Hit]]], model: bool | str) -> list[list[Hit]]:
    """Each query's best hits in a cross-encoder's order, and then the rest.

    True stands for the default model of the queries' language.
    """
    heads = {
        f"{number} {at}": pair
        for number, own in enumerate(found)
        for at, pair in enumerate(own[:RERANKED])
    }
    split = Split(
        {key: query for key, (query, _) in heads.items()},
        candidates={key: Corpus({"": each.passage}) for key, (_, each) in heads.items()},
    )
    default = in_language(RETRIEVAL_MODEL, split.queries.values())
    scores = _cross_encoder(model if isinstance(model, str) else default).score(split)
    results = []
    for number, own in enumerate(found):
        hits = {str(at): each for at, (_, each) in enumerate(own)}
        head = list(hits)[:RERANKED]
        best = {"": rank(head, [scores[f"{number} {at}"][""] for at in head])}
        ranking = with_tail(best, [({"": dict.fromkeys(hits, 0.0)}, RERANKED)])[""]
        results.append([replace(hits[at], score=score) for at, score in ranking.items()])
    return results
