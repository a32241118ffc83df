"""Another system's answers as a scorer."""

from functools import lru_cache
from pathlib import Path
from typing import Literal

from coliee_hf.cache import digest_files
from coliee_hf.data.ids import some
from coliee_hf.portable.cutoffs import Cutoff
from coliee_hf.portable.errors import ColieeError
from coliee_hf.portable.pairs import STATEMENT
from coliee_hf.portable.ranking import Ranking, rank
from coliee_hf.progress import warn_once
from coliee_hf.run import Run
from coliee_hf.scorers.base import Scale, Scorer
from coliee_hf.split import Split
from coliee_hf.submission import outside
from coliee_hf.submission.formats import Format, Submission, parse

_EVERYTHING = 1_000_000


class RunFile(Scorer):
    """A TREC run, or a submission in the organisers' format for any task.

    Alone, its answer is all that it lists. Within a shortlist, what it does not list comes last.
    """

    kind: Literal["run-file"] = "run-file"
    path: Path

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def submission(self) -> Submission:
        if not (path := self.path.expanduser()).is_file():
            raise ColieeError(f"{path}: no such file.")
        return _parsed(path, digest_files([path]))

    @property
    def scale(self) -> Scale:
        return "probability" if self.submission.form is Format.VERDICTS else "any"

    def usual_cutoff(self, yes_or_no: bool) -> Cutoff:
        if yes_or_no != (self.submission.form is Format.VERDICTS):
            raise ColieeError(
                f"{self.path}: its lines are `{self.submission.form.value}`, not this task's."
            )
        return Cutoff("any", 0.5) if yes_or_no else Cutoff("top", _EVERYTHING)

    def covers(self, split: Split) -> bool:
        return 2 * len(outside.answered(self.submission, split)) > len(split.queries)

    def floor(self, ranking: Ranking) -> float:
        """One usual step below its lowest score."""
        low, high = min(ranking.values(), default=1.0), max(ranking.values(), default=1.0)
        return low - ((high - low) / max(len(ranking), 1) or 1.0)

    def listed(self, split: Split) -> Run:
        """What the file lists of each query's choices."""
        run = outside.as_run(self.submission, split)
        if self.submission.form is Format.VERDICTS:
            return run
        unknown = [doc for query in run for doc in run[query] if doc not in split.pool(query)]
        if unknown and len(unknown) == sum(map(len, run.values())):
            raise ColieeError(
                f"{self.path}: the data has none of its documents ({some(unknown, 3)})."
            )
        if unknown:
            warn_once(
                f"{self.path}: {len(unknown)} unknown documents are left out: {some(unknown, 3)}."
            )
        if split.shortlist is None:
            return {
                q: {d: s for d, s in own.items() if d in split.pool(q)} for q, own in run.items()
            }
        allowed = split.shortlist
        return {q: {d: s for d, s in own.items() if d in allowed[q]} for q, own in run.items()}

    def score(self, split: Split) -> Run:
        run = self.listed(split)
        if split.shortlist is None:
            return run
        filled = {}
        for query, own in run.items():
            rest, docs = own.get(STATEMENT, self.floor(own)), split.choices(query)
            filled[query] = rank(docs, [own.get(doc, rest) for doc in docs])
        return filled


@lru_cache(maxsize=16)
def _parsed(path: Path, content: str) -> Submission:
    return parse(path)
