"""What feedback adds to the search for a case: python -m benchmarks.feedback COLIEE OPINIONS.

A query is the start of a judgment without its names and numbers, and seeks all that it cites.
"""

import re
import sys
from collections import Counter
from dataclasses import replace
from itertools import islice
from pathlib import Path

from benchmarks.search import show
from coliee_hf import Corpus, Split, load, load_recipe
from coliee_hf.citations import citations
from coliee_hf.run import top
from coliee_hf.scorers import Feedback, Scorer
from coliee_hf.text import reasons, squeeze

_REPORTED = re.compile(r"(\d{1,3}) U\. ?S\. (\d{1,4})")
_OPENING = re.compile("delivered the opinion of the [Cc]ourt")
_PARTIES = re.compile(r"(?:[A-Z][\w.'&-]*,? ){1,5}v\. (?:[A-Z(][\w.'&)-]*,? ?){1,5}")
_NAME = re.compile(r"\b[A-Z][a-zA-Z]+\b|\b\d[\d,.]*")
_EARLIER = 3000


def task1(folder: Path) -> Split:
    train = load("task1", folder).train
    queries = {query: reasons(train.queries[query]) for query in train.gold}
    return nameless(Split(queries, train.documents, gold=train.gold))


def reported(pool: Corpus) -> dict[str, set[str]]:
    """The others that each opinion cites by volume and page."""
    names = {own.groups(): name for name, d in pool.items() if (own := _REPORTED.match(d.text))}
    return {
        name: {names[page] for page in _REPORTED.findall(d.text) if page in names} - {name}
        for name, d in pool.items()
    }


def opinions(folder: Path) -> Split:
    """The longer opinions that cite three or more of the others."""
    pool = Corpus({file.stem: file.read_text("utf-8") for file in sorted(folder.glob("*.txt"))})
    queries, gold = {}, {}
    for name, cited in reported(pool).items():
        body = _OPENING.split(pool[name].text, maxsplit=1)[1:]
        if len(cited) >= 3 and body and len(body[0]) > 7000:
            queries[name], gold[name] = body[0], sorted(cited)
    return nameless(Split(queries, pool, gold=gold))


def nameless(split: Split) -> Split:
    texts = (document.text for document in split.documents.values())
    counts = Counter(word for text in texts for word in {*re.findall(r"\b[a-z]+\b", text)})
    queries = {
        query: _NAME.sub(
            lambda word: word[0] if counts[word[0].lower()] >= 3 else " ",
            _PARTIES.sub(" [citation] ", _REPORTED.sub(" ", squeeze(text))),
        )
        for query, text in split.queries.items()
    }
    return replace(split, queries=queries)


def among_others(split: Split) -> Split:
    """Each judgment is asked of all but itself and its copies."""
    pool = split.documents
    others = {q: {d: 0.0 for d in pool if pool[d].text != pool[q].text} for q in split.queries}
    return replace(split, shortlist=others)


def among_earlier(split: Split) -> Split:
    """The later opinions are asked of the earlier ones, as a new case is of an index."""
    pool = Corpus(dict(islice(split.documents.items(), _EARLIER)))
    later = {q: [d for d in docs if d in pool] for q, docs in split.gold.items() if q not in pool}
    gold = {query: docs for query, docs in later.items() if docs}
    return Split({query: split.queries[query] for query in gold}, pool, gold=gold)


def measure(name: str, split: Split, systems: dict[str, Scorer]) -> None:
    qrels = {query: dict.fromkeys(docs, 1) for query, docs in split.gold.items()}
    for length in (3000, 8000, None):
        asked = replace(split, queries={q: text[:length] for q, text in split.queries.items()})
        runs = {system: top(scorer.score(asked), 100) for system, scorer in systems.items()}
        show(f"{name}, {len(qrels)} queries, {length or 'all'} characters, MAP", runs, qrels, "map")


def measure_names(pool: Corpus) -> None:
    """The citations that are found by name, against those by volume and page."""
    found = {(pool.ids[citing], pool.ids[cited]) for citing, cited in citations(pool).T}
    known = {(name, other) for name, cited in reported(pool).items() for other in cited}
    precision, recall = (len(found & known) / len(each) for each in (found, known))
    print(f"{len(found)} citations by name: precision {precision:.2f}, recall {recall:.2f}")


def main(coliee: Path, folder: Path) -> None:
    search, supreme = load_recipe("search").scorer, opinions(folder)
    assert isinstance(search, Feedback)
    alike = search.replace(citations=0)
    measure_names(supreme.documents)
    measure("Later opinions", among_earlier(supreme), {"likeness": alike, "citations too": search})
    for name, split in {"Task 1": task1(coliee), "Opinions": supreme}.items():
        measure(name, among_others(split), {"without": search.first, "likeness": alike})


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
