"""Another system's TREC run or submission, as scores under the ids of our data."""

from coliee_hf.data.ids import Spelling, bare, some
from coliee_hf.portable.errors import ColieeError
from coliee_hf.portable.pairs import STATEMENT
from coliee_hf.portable.ranking import rank
from coliee_hf.progress import warn_once
from coliee_hf.run import Run
from coliee_hf.split import Split
from coliee_hf.submission.formats import Format, Submission


def answered(submission: Submission, split: Split) -> dict[str, str]:
    """The split's id for each query that the file answers, by the way it is written there."""
    spell, written = Spelling(split.queries), {line.query for line in submission.lines}
    return {name: found[0] for name in written if len(found := spell.find(name, escaped=True)) == 1}


def as_run(submission: Submission, split: Split) -> Run:
    """A listed document has its score, or else 1. A Y or an N is 1 or 0, for the statement.

    A query that the file lacks has an empty ranking, and is counted in a warning.
    """
    path, queries = submission.path, answered(submission, split)
    if split.queries and not queries:
        example = submission.lines[0].query
        raise ColieeError(
            f"{path}: answers {example} and the like, and none of {some(split.queries, 3)}."
        )
    scores: dict[str, dict[str, float]] = {query: {} for query in split.queries}
    shared = Spelling(split.documents.position)
    for line in submission.lines:
        if (query := queries.get(line.query)) is None:
            continue
        if submission.form is Format.VERDICTS:
            if scores[query].setdefault(STATEMENT, said := float(line.answer == "Y")) != said:
                raise ColieeError(f"{path}, line {line.number}: {query} is answered both Y and N.")
            continue
        spell = Spelling(split.candidates[query]) if query in split.candidates else shared
        found = spell.find(line.answer, escaped=True)
        score = line.score if submission.form is Format.TREC else 1.0
        scores[query].setdefault(found[0] if len(found) == 1 else bare(line.answer), score)
    if missing := [query for query, own in scores.items() if not own]:
        warn_once(
            f"{path}: no answer for {len(missing)} of {len(scores)} queries ({some(missing, 3)})."
        )
    return {query: rank(own, list(own.values())) for query, own in scores.items()}
