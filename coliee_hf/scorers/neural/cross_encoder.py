"""A sequence classifier as a scorer."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self

from pydantic import PrivateAttr

from coliee_hf.config import Size
from coliee_hf.models import loading
from coliee_hf.models.runtime import Session
from coliee_hf.portable.pairs import STATEMENT
from coliee_hf.scorers.neural.base import PairScorer
from coliee_hf.split import Split
from coliee_hf.training.stages import Vocabulary

if TYPE_CHECKING:
    from coliee_hf.portable.batching import PairModel


_LEAST_ERROR = 0.075
"""MiniLM's on real texts. On an export's few, the error can be half of that by luck."""


class _Held(NamedTuple):
    model: Any
    tokenizer: Any
    folder: Path | None


class CrossEncoder(PairScorer):
    """Any hub cross-encoder as it is, or any hub encoder after training.

    Attributes:
        alone: Judge the query without any document.
        contrast: Score an NLI model by entailment against contradiction, leaving neutral out.
    """

    kind: Literal["cross-encoder"] = "cross-encoder"
    alone: bool = False
    contrast: bool = False

    _held: _Held | None = PrivateAttr(default=None)

    @property
    def reading(self) -> dict[str, Any]:
        """The options of its `PairModel`."""
        return self.model_dump(include={"max_length", "alone", "contrast", "analysis"})

    def open(self, folder: Path, dtype: Any, training: bool) -> PairModel:
        model = loading.load_classifier(folder, dtype, new_head=training)
        return self._reader(model, loading.load_tokenizer(folder))

    def _reader(self, model: Any, tokenizer: Any, session: Session | None = None) -> PairModel:
        from coliee_hf.models.exported_pairs import ExportedPairModel
        from coliee_hf.portable.batching import PairModel

        reader = partial(ExportedPairModel, session) if session else PairModel
        return reader(model, tokenizer, **self.reading)

    def load(self) -> PairModel:
        if held := self._held:
            session = self.session(str(held.folder), "classifier") if held.folder else None
            return self._reader(
                held.model.config if session else held.model, held.tokenizer, session
            )
        if not (session := self.session(self.model, "classifier")):
            return super().load()
        folder = loading.locate(self.model)
        return self._reader(loading.load_config(folder), loading.load_tokenizer(folder), session)

    def error(self) -> float:
        session = getattr(self.loaded, "session", None) if self.precision == "int8" else None
        if session is None or session.precision != "int8":
            return 0.0
        return max(session.settings["int8_error"], _LEAST_ERROR)

    def holding(self, model: Any, tokenizer: Any, folder: Path | None = None) -> Self:
        """A copy that scores with a model which is loaded already, or with its folder's export."""
        copy = self.model_copy()
        copy._loaded, copy._held = {}, _Held(model, tokenizer, folder)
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
