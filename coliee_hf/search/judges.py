"""What a clause says of a statement, by an NLI model, a Task 4 system or models on a server."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import product

import numpy as np

from coliee_hf.models import replies
from coliee_hf.models.server import Request, Server
from coliee_hf.portable.errors import ColieeError
from coliee_hf.portable.language import language_of
from coliee_hf.portable.pairs import Pair
from coliee_hf.progress import log
from coliee_hf.recipe import prompt
from coliee_hf.scorers import CrossEncoder
from coliee_hf.split import Corpus, Split
from coliee_hf.system import System


@lru_cache(maxsize=1)
def _nli(model: str) -> CrossEncoder:
    return CrossEncoder(model=model, precision="float")


def by_nli(model: str, statement: str, clauses: Sequence[str]) -> np.ndarray:
    """For each clause, the probabilities that it supports the statement and contradicts it."""
    scorer = _nli(model)
    scorer.check_language([statement, *clauses])
    return scorer.loaded.classes([Pair(statement, clause) for clause in clauses])


def by_system(folder: str, statement: str, clauses: Sequence[str]) -> np.ndarray:
    """A Task 4 system knows only yes and no."""
    system = System.load(folder)
    if system.shape != "entailment":
        raise ColieeError(f"{folder} does not judge a statement by articles, as Task 4 systems do.")
    pools = {str(at): Corpus({"clause": clause}) for at, clause in enumerate(clauses)}
    split = Split(dict.fromkeys(pools, statement), candidates=pools, history=Split({}))
    verdicts = system.verdicts(split)
    answers = system.answer(split)[1] if verdicts is None else {}
    yes = np.array([verdicts[key] == "Y" if verdicts else bool(answers[key]) for key in pools])
    return np.column_stack([yes, ~yes]).astype(float)


def by_server(server: Server, statement: str, clauses: Sequence[str]) -> np.ndarray:
    """The shares of the models that say so."""
    template, asked = prompt("ask", language_of(statement)), replies.as_text(statement)
    requests = [
        Request(
            model, replies.filled(template, document=replies.as_text(own), query=asked), 0, 2048, 0
        )
        for own, model in product(clauses, server.models)
    ]
    said = [
        s for _, s in replies.asked_until_read(server, requests, lambda _, r: replies.stance(r))
    ]
    if said.count(None) == len(said):
        raise ColieeError("No reply ended in an answer that could be read, at any of three tries.")
    if None in said:
        log.warning(
            "%d of %d replies had no answer that could be read.", said.count(None), len(said)
        )
    votes = np.array([(s == "Y", s == "N") for s in said], float)
    return votes.reshape(len(clauses), -1, 2).mean(axis=1)
