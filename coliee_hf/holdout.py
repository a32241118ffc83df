"""Keeping what a system or a model has learned from out of its test."""

from dataclasses import replace

from coliee_hf.data.ids import natural, some
from coliee_hf.data.release import hold_out
from coliee_hf.portable.errors import ColieeError
from coliee_hf.progress import log
from coliee_hf.provenance import Provenance
from coliee_hf.split import Data
from coliee_hf.tuning import reports_only


def unseen(data: Data, provenance: Provenance, what: str) -> Data:
    """The data with a test that is new to `what`.

    A year's test is as it is, or refused. In a user's collection, whose split shifts as queries
    come and go, the test becomes every query that was not learned from.
    """
    provenance.check_year(what, data)
    if data.source != "own":
        reported = data.validation.join(data.test) if reports_only(data) else data.test
        if learned := provenance.learned(reported, own=False):
            raise ColieeError(f"{what} was trained on queries of this test: {some(learned)}.")
        return data
    every = data.train.join(data.validation).join(data.test)
    known = set(provenance.learned(every, own=True))
    if not (leaked := [query for query in data.test.queries if query in known]):
        return data
    if not (fresh := sorted(every.queries.keys() - known, key=natural)):
        raise ColieeError(f"{what} was trained on every query of this collection. Add new ones.")
    log.warning(
        "%s was trained on %s, so the test is the %d queries that it has not seen.",
        *(what, some(leaked), len(fresh)),
    )
    train, validation = hold_out(
        every.select(query for query in every.queries if query in known), 4
    )
    return replace(data, train=train, validation=validation, test=every.select(fresh))
