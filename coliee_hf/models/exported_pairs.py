"""A cross-encoder whose windows go through ONNX Runtime."""

from collections.abc import Iterator, Sequence
from itertools import batched
from types import SimpleNamespace
from typing import Any

import torch

from coliee_hf.models.runtime import Session
from coliee_hf.portable.batching import PairModel, Window

_AT_ONCE = 16


class ExportedPairModel(PairModel):
    def __init__(self, session: Session, config: Any, *reading: Any, **options: Any) -> None:
        super().__init__(SimpleNamespace(config=config), *reading, **options)
        self.session = session

    def _run(self, rows: Sequence[Window]) -> Iterator[torch.Tensor]:
        second = self.template.second_type * ("token_type_ids" in self.tokenizer.model_input_names)
        texts = [(r.ids, [0] * r.boundary + [second] * (len(r.ids) - r.boundary)) for r in rows]
        return map(torch.from_numpy, self.session.run(texts))

    def logits(self, rows: Sequence[Window]) -> torch.Tensor:
        return torch.cat([*self._run(rows)])

    def forward(self, rows: Sequence[Window], batch_size: int | None) -> Iterator[float]:
        for logits in batched(self._run(rows), _AT_ONCE, strict=False):
            yield from self.from_logits(torch.cat(logits)).tolist()
