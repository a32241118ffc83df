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
        model = loading.load_classifier(folder, dtype, new_head=training)
        return self._reader(model, loading.load_tokenizer(folder))

    def _reader(self, model: Any, tokenizer: Any) -> "PairModel":
        from coliee_hf.portable.batching import PairModel

        return PairModel(
            model, tokenizer, self.max_length, alone=self.alone, contrast=self.contrast
        )

    def holding(self, model: Any, tokenizer: Any) -> Self:
        """A copy that scores with a model which is loaded already."""
        copy = self.model_copy()
        copy._loaded = {
            self.model_dump_json(exclude={"batch_size"}): self._reader(model, tokenizer)
        }
        return copy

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
