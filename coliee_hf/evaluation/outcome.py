"""Outcome: everything that one run of a recipe found."""

from dataclasses import dataclass, field
from typing import Literal

from coliee_hf.evaluation.evaluating import Measure, evaluate
from coliee_hf.evaluation.measures import QueryScores
from coliee_hf.run import Answers, Run
from coliee_hf.split import Data, Split
from coliee_hf.votes import Vote

Part = Literal["test", "validation"]


@dataclass(frozen=True)
class Outcome:
    """What a run folder is written from.

    Attributes:
        recipe: The recipe's name.
        data: The task and year.
        part: The split that was answered: validation when the test is empty.
        split: That split, with gold where there is any.
        run: The full ranking. After reranking: the new head, then the first stage's tail.
        answers: What the cutoff selected.
        metrics: The flat contents of metrics.json.
        verdicts, entailment: In the joint task, each Y or N and the articles that it rests on.
        votes: What each language model on a server said of each query.
        joined: The articles were read as one text.
        stages: Each earlier stage's run, and how many documents it passed on.
        contributions: Each scorer's additive share of the final score.
        sweep: The official measure on the tuning queries, for each cutoff that was tried.
        cutoff: The key of `sweep` that was chosen.
        tuned_on: The queries of `sweep`, in words.
        fixed: The recipe gave the cutoff its value, so tuning did not choose it.
        baseline: The task's `-bm25` recipe on the same split, or else why there is none.
        validation: The same for the validation queries.
    """

    recipe: str
    data: Data
    part: Part
    split: Split
    run: Run
    answers: Answers
    metrics: dict[str, float | int | str] = field(default_factory=dict)
    stages: list[tuple[Run, int]] = field(default_factory=list)
    contributions: dict[str, Run] = field(default_factory=dict)
    sweep: dict[str, float] = field(default_factory=dict)
    cutoff: str = ""
    tuned_on: str = ""
    fixed: bool = False
    verdicts: dict[str, str] | None = None
    entailment: Run | None = None
    votes: dict[str, list[Vote]] = field(default_factory=dict)
    joined: bool = False
    baseline: Outcome | str = ""
    validation: Outcome | None = None

    def measured(self, measure: Measure) -> dict[str, QueryScores]:
        return evaluate(measure, self.answers, self.split, self.run, self.verdicts)

    @property
    def parts(self) -> list[Outcome]:
        """This outcome, then that of the validation queries if it is another."""
        return [self, self.validation] if self.validation and self.part == "test" else [self]
