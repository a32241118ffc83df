"""A sequence classifier as a scorer."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from coliee_hf.config import Size
from coliee_hf.models import loading
from coliee_hf.portable.pairs import STATEMENT
from coliee_hf.scorers.neural.base import PairScorer
from coliee_hf.split import Split
from coliee_hf.training.stages import Vocabulary

if TYPE_CHECKING:
    from coliee_hf.portable.batching import PairModel


class CrossEncoder(PairScorer):
    """Any hub cross-encoder as it is, or any hub encoder after training.

    Attributes:
        alone: Judge the query without any document.
        contrast: Score an NLI model by entailment against contradiction, leaving neutral out.
    """

    kind: Literal["cross-encoder"] = "cross-encoder"
    alone: bool = False
    contrast: bool = False

    def open(self, folder: Path, dtype: Any, training: bool) -> "PairModel":
        from coliee_hf.portable.batching import PairModel

        return PairModel(
            loading.load_classifier(folder, dtype, new_head=training),
            loading.load_tokenizer(folder),
            self.max_length,
            alone=self.alone,
            contrast=self.contrast,
        )

    def documents(self, split: Split, query: str) -> dict[str, str]:
        if self.alone:
            return dict.fromkeys(split.shortlist[query] if split.shortlist else [STATEMENT], "")
        return super().documents(split, query)

    def scaled(self, size: Size) -> Self:
        # A bare encoder would learn nothing in so few steps, so a trained one takes its place.
        model = loading.ENTAILMENT_MODEL if self.contrast else loading.RETRIEVAL_MODEL
        if any(isinstance(stage, Vocabulary) for stage in self.stages.values()):
            model = self.model  # it is only what the new vocabulary is compared with
        return super().scaled(size).replace(model=loading.TINY if size == "tiny" else model)
