"""The pipeline over one model. It travels with a checkpoint, and needs only `transformers`."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any, Literal, NamedTuple

from transformers import Pipeline

from .batching import PairModel
from .cutoffs import Cutoff
from .errors import ColieeError
from .language import english_only, language_of, reads_japanese
from .pairs import STATEMENT, Pair, probability
from .ranking import Ranking, rank

Shape = Literal["entailment", "retrieval", "lawfulness"]

_CHUNK_INPUTS = 256
_KEYS = {"query", "candidates", "context"}


class Request(NamedTuple):
    """One checked input. Without candidates of its own, it is asked of a corpus."""

    query: str
    candidates: dict[str, str] | None
    context: str
    ids: dict[str, Any]
    """The caller's own id for each candidate: its position, or its key."""


class Reply(NamedTuple):
    ranking: Ranking
    selected: list[str]


def named_texts(texts: Any, what: str) -> tuple[dict[str, str], dict[str, Any]]:
    """Texts under string ids, and the caller's id for each. Rows with `id` and `text` work too."""
    if isinstance(texts, str | bytes) or not isinstance(texts, Iterable):
        raise ColieeError(f"{what} must be a list or a dict of texts, not {type(texts).__name__}.")
    items: list[Any] = list(texts.items() if isinstance(texts, Mapping) else enumerate(texts))
    # Ties rank by descending id, so positions count down to keep the caller's order.
    names = [
        str(key) if isinstance(texts, Mapping) else f"{len(items) - key:09}" for key, _ in items
    ]
    for at, (key, item) in enumerate(items):
        if isinstance(item, Mapping) and {"id", "text"} <= item.keys():
            names[at], items[at] = str(item["id"]), (item["id"], item["text"])
        if not isinstance(items[at][1], str):
            raise ColieeError(f"{what}[{key!r}] must be a text, not {type(items[at][1]).__name__}.")
    if len(set(names)) < len(names):
        raise ColieeError(f"{what} has the same id twice.")
    keys, values = ([item[side] for item in items] for side in (0, 1))
    return dict(zip(names, values, strict=True)), dict(zip(names, keys, strict=True))


def _is_many(inputs: Any) -> bool:
    """A torch `Dataset` can be looped over through `__getitem__` alone."""
    return isinstance(inputs, Iterable) or hasattr(inputs, "__getitem__")


class CheckpointPipeline(Pipeline):
    """Scores each candidate with the model, and selects by the cutoff in its config.

    It takes one input, or a list, generator or `Dataset` of them. An input is a text, or a dict
    with "query" and "candidates". One result comes back for each, in order.
    """

    _load_tokenizer: bool | None = True
    _load_processor = _load_image_processor = _load_feature_extractor = False
    _load_video_processor = False

    @property
    def saved(self) -> dict[str, Any]:
        """How the model was trained to be read."""
        return getattr(self.model.config, "coliee", {})

    @property
    def shape(self) -> Shape:
        return self.saved.get("shape", "entailment")

    def _sanitize_parameters(self, **options: Any) -> tuple[dict, dict, dict]:
        known = {"batch_size", "num_workers", "local_files_only"}
        if unknown := sorted(options.keys() - known):
            raise ColieeError(f"This pipeline has no option {unknown[0]!r}.")
        return {}, {"batch_size": options.get("batch_size")}, {}

    @property
    def cutoff(self) -> Cutoff:
        if "cutoff" in self.saved:
            return Cutoff(**self.saved["cutoff"])
        return Cutoff("top", 1) if self.shape == "retrieval" else Cutoff("any", 0.5, sys.maxsize)

    def __call__(self, inputs: Any, **options: Any) -> Any:
        return self._answer(inputs, options)

    def _answer(self, inputs: Any, options: dict[str, Any], **call: Any) -> Any:
        """`call` is what a subclass's steps need to know of this one call."""
        size = self._sanitize_parameters(**options)[1]["batch_size"] or self._batch_size
        if isinstance(inputs, str | Mapping) or not _is_many(inputs):
            return next(self._results([inputs], size, call))
        results = self._results(inputs, size, call)
        return results if isinstance(inputs, Iterator) else list(results)

    def _results(self, inputs: Iterable[Any], size: int | None, call: dict) -> Iterator[Any]:
        """Inputs are scored many at a time, so that pairs of like length share a batch."""
        requests = (self.preprocess(given, **call) for given in inputs)
        while chunk := list(islice(requests, _CHUNK_INPUTS)):
            replies = self._forward(chunk, size, **call)
            yield from map(self.postprocess, zip(chunk, replies, strict=True))

    def preprocess(self, given: Any) -> Request:
        row = {"query": given} if isinstance(given, str) else given
        if not isinstance(row, Mapping) or not isinstance(row.get("query"), str):
            seen = f"the keys {list(row)}" if isinstance(row, Mapping) else type(row).__name__
            raise ColieeError(f'An input is a text or a dict with a text as "query"; got {seen}.')
        if not row["query"].strip():
            raise ColieeError("The query is empty.")
        # A row of a dataset has further columns, but beside no candidates they are likely a slip.
        stray = sorted(row.keys() - _KEYS - {"id", "gold", "source"})
        if stray and "candidates" not in row and self.shape != "lawfulness":
            raise ColieeError(f'Unknown key {stray[0]!r}. The texts to score go in "candidates".')
        if row.get("candidates") is None or self.shape == "lawfulness":
            return Request(row["query"], None, row.get("context") or "", {})
        texts, ids = named_texts(row["candidates"], "candidates")
        return Request(row["query"], texts, row.get("context") or "", ids)

    def _forward(self, requests: list[Request], batch_size: int | None = None) -> list[Reply]:
        alone = self.shape == "lawfulness"
        if not alone and any(request.candidates is None for request in requests):
            raise ColieeError('Give the texts to score: {"query": ..., "candidates": [...]}.')
        documents = [{STATEMENT: ""} if alone else r.candidates or {} for r in requests]
        pairs = [
            Pair(r.query, text)
            for r, own in zip(requests, documents, strict=True)
            for text in own.values()
        ]
        japanese = language_of(text for pair in pairs for text in pair) == "jp"
        if japanese and not reads_japanese(self.tokenizer, self.model.config):
            raise english_only(self.model.name_or_path)
        reader = PairModel(self.model, self.tokenizer, **self.saved.get("reading", {}))
        scale = float if self.saved.get("output") == "log-odds" else probability
        scores = (scale(score) for _, score in sorted(reader.score(pairs, batch_size)))
        rankings = [rank(own, [next(scores) for _ in own]) for own in documents]
        blank = [{doc for doc in own if not (alone or own[doc].strip())} for own in documents]
        return [Reply(*self.cutoff.answer(*both)) for both in zip(rankings, blank, strict=True)]

    def postprocess(self, answered: tuple[Request, Reply]) -> Any:
        request, (ranking, selected) = answered
        rows = [
            {"id": request.ids.get(doc, doc), "score": score, "selected": doc in selected}
            for doc, score in ranking.items()
        ]
        if self.shape == "retrieval":
            return rows
        verdict = {"label": "Y" if selected else "N", "score": rows[0]["score"] if rows else 0.0}
        return verdict if self.shape == "lawfulness" else verdict | {"candidates": rows}
