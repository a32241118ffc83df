"""Outcome: everything that one run of a recipe found."""

from dataclasses import dataclass, field
from typing import Literal

from coliee_hf.run import Answers, Run
from coliee_hf.split import Data, Split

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
        shortlist: What the first stage passed on.
        contributions: Each scorer's additive share of the final score.
        sweep: The official measure on the tuning queries, for each cutoff that was tried.
        cutoff: The key of `sweep` that was chosen.
        baseline: The answers of the task's BM25 recipe on the same split.
        validation: The same for the validation queries.
    """

    recipe: str
    data: Data
    part: Part
    split: Split
    run: Run
    answers: Answers
    metrics: dict[str, float | int | str] = field(default_factory=dict)
    shortlist: Run | None = None
    contributions: dict[str, Run] = field(default_factory=dict)
    sweep: dict[str, float] = field(default_factory=dict)
    cutoff: str = ""
    baseline: Answers | None = None
    validation: "Outcome | None" = None

    @property
    def parts(self) -> "list[Outcome]":
        """This outcome, then that of the validation queries if it is another."""
        return [self, self.validation] if self.validation and self.part == "test" else [self]
