"""What feedback adds to the search for a case: python -m benchmarks.feedback COLIEE OPINIONS.

A query is the start of a judgment without its names and numbers, and seeks all that it cites.
"""

import re
import sys
from collections import Counter
from pathlib import Path

from benchmarks.search import show
from coliee_hf import Corpus, Split, load, load_recipe
from coliee_hf.run import top
from coliee_hf.scorers import Feedback
from coliee_hf.text import reasons, squeeze

_REPORTED = re.compile(r"(\d{1,3}) U\. ?S\. (\d{1,4})")
_OPENING = re.compile("delivered the opinion of the [Cc]ourt")
_PARTIES = re.compile(r"(?:[A-Z][\w.'&-]*,? ){1,5}v\. (?:[A-Z(][\w.'&)-]*,? ?){1,5}")
_NAME = re.compile(r"\b[A-Z][a-zA-Z]+\b|\b\d[\d,.]*")


def task1(folder: Path) -> Split:
    train = load("task1", folder).train
    queries = {query: reasons(train.queries[query]) for query in train.gold}
    return Split(queries, train.documents, gold=train.gold)


def opinions(folder: Path) -> Split:
    """The longer opinions that cite three or more of the others."""
    texts = {file.stem: file.read_text("utf-8") for file in sorted(folder.glob("*.txt"))}
    names = {own.groups(): name for name, text in texts.items() if (own := _REPORTED.match(text))}
    queries, gold = {}, {}
    for name, text in texts.items():
        cited = {names[page] for page in _REPORTED.findall(text) if page in names} - {name}
        body = _OPENING.split(text, maxsplit=1)[1:]
        if len(cited) >= 3 and body and len(body[0]) > 7000:
            queries[name], gold[name] = body[0], sorted(cited)
    return Split(queries, Corpus(texts), gold=gold)


def measure(name: str, split: Split) -> None:
    pool, search = split.documents, load_recipe("search").scorer
    assert isinstance(search, Feedback)
    counts = Counter(w for d in pool.values() for w in {*re.findall(r"\b[a-z]+\b", d.text)})
    nameless = {
        query: _NAME.sub(
            lambda word: word[0] if counts[word[0].lower()] >= 3 else " ",
            _PARTIES.sub(" [citation] ", _REPORTED.sub(" ", squeeze(text))),
        )
        for query, text in split.queries.items()
    }
    others = {q: {d: 0.0 for d in pool if pool[d].text != pool[q].text} for q in nameless}
    qrels = {query: dict.fromkeys(docs, 1) for query, docs in split.gold.items()}
    for length in (3000, 8000, None):
        asked = Split({q: text[:length] for q, text in nameless.items()}, pool, shortlist=others)
        runs = {"without": search.first.score(asked), "with feedback": search.score(asked)}
        title = f"{name}, {len(qrels)} queries, {length or 'all'} characters, MAP"
        show(title, {system: top(run, 100) for system, run in runs.items()}, qrels, "map")


if __name__ == "__main__":
    measure("Task 1", task1(Path(sys.argv[1])))
    measure("Opinions", opinions(Path(sys.argv[2])))
