"""Joint: a statement's articles, and its Y or N from the best of them."""

from typing import Literal

from coliee_hf.run import Run
from coliee_hf.scorers.base import Scale
from coliee_hf.scorers.combine.evidence import Evidence
from coliee_hf.split import Split


class Joint(Evidence):
    """It ranks as its `retriever` does. The answer is Y if `scorer` reaches `threshold`.

    By default that is even odds. `scorer` reads what `retrieve` keeps, however many articles the
    recipe's cutoff submits.
    """

    kind: Literal["joint"] = "joint"  # type: ignore[assignment]
    given: Literal[False] = False
    threshold: float | None = None

    @property
    def scale(self) -> Scale:
        return self.retriever.scale

    def score(self, split: Split) -> Run:
        return self.retriever.ranked(split)

    def first_stages(self, split: Split) -> list[tuple[Run, int]]:
        return self.retriever.first_stages(split)

    def contributions(self, split: Split) -> dict[str, Run]:
        return self.retriever.contributions(split)

    def entailment(self, split: Split) -> Run:
        """The articles that were read for each statement, with their scores."""
        return super().score(split)

    def verdicts(self, split: Split) -> dict[str, str]:
        run = self.entailment(split)
        least = self.scorer.even_odds if self.threshold is None else self.threshold
        return {q: "NY"[any(s >= least for s in own.values())] for q, own in run.items()}
