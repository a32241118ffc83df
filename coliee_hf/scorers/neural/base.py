"""What scorers with a model share: its name, its precision, and scoring across processes."""

import threading
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
from pydantic import Field, PositiveInt, PrivateAttr

from coliee_hf import processes
from coliee_hf.cache import cached, digest, digest_source, is_keeping
from coliee_hf.config import Size
from coliee_hf.files import failing_as
from coliee_hf.models import exports, loading
from coliee_hf.models.runtime import Session
from coliee_hf.portable.errors import ColieeError
from coliee_hf.portable.language import english_only, language_of, reads_japanese
from coliee_hf.portable.pairs import Pair, probability
from coliee_hf.portable.ranking import rank
from coliee_hf.progress import log, track
from coliee_hf.run import Run
from coliee_hf.scorers.base import Scale, Scorer, TextScorer
from coliee_hf.scorers.combine.cross_fit import CrossFit
from coliee_hf.split import Split
from coliee_hf.training.settings import Settings
from coliee_hf.training.stage import AnyStage, Job

if TYPE_CHECKING:
    from pathlib import Path

    from coliee_hf.portable.batching import PairModel

_LOADING = threading.RLock()
_CHUNK_PAIRS = 8192
_NEAR_EVEN, _NEAR_BEST = 3, 2
"""A pair gets a second look within so many errors of even odds, or of its query's best score."""
_SCORING_CODE = (
    "portable/batching.py",
    *(f"models/{name}.py" for name in ("attention", "hardware", "prompting")),
)


class ModelScorer(TextScorer):
    """A scorer with a model, which is loaded when first needed and then kept.

    Attributes:
        model: A folder, or a hub name with an optional `@revision`.
        precision: `float` is bfloat16 where the hardware has it, else float32. `int8` runs on
            ONNX Runtime, on a CPU and for a model whose export holds, and else means `float`.
            `auto` is `int8` for a large job. Fitting settles it, so a saved system keeps its own.
        device: By default the accelerator, if there is one.
        batch_size: By default, batches are filled to a budget of tokens.
    """

    model: str
    precision: loading.Precision = "auto"
    device: str | None = None
    batch_size: PositiveInt | None = None
    _loaded: dict[str, Any] = PrivateAttr(default_factory=dict)

    def fit(self, split: Split, settings: Settings) -> Self:
        size = len(split.queries) + sum(len(pool) for pool, _ in split.pools())
        return self.replace(model=loading.pinned(self.model)).for_job(size)

    def for_job(self, size: int) -> Self:
        """A copy whose precision is settled, for a job of this many texts or pairs."""
        if self.precision != "auto":
            return self
        int8 = size >= exports.LARGE_JOB and loading.resolved(self.device, "auto")[0] == "cpu"
        return self.replace(precision="int8" if int8 else "float")

    def session(self, model: str, role: exports.Role) -> Session | None:
        """The model on ONNX Runtime, where that is faster than torch."""
        if self.precision == "int8":
            on_cpu = self.device == "cpu" or loading.resolved(self.device, "auto")[0] == "cpu"
            if on_cpu and (found := exports.session(model, role, int8=True)):
                return found
        is_float32 = loading.resolved(self.device, self.precision) == ("cpu", "float32")
        return exports.session(model, role, int8=False) if is_float32 else None

    def load(self) -> Any:
        raise NotImplementedError

    @property
    def loaded(self) -> Any:
        shared = self.model_dump_json(exclude={"batch_size", "precision"})
        with _LOADING:
            if shared not in self._loaded:
                self._loaded.clear()  # copies of a scorer share this, and only one is in use
            own = self._loaded.setdefault(shared, {})
            if self.precision not in own:
                with failing_as(f"load the model {self.model}"):
                    own[self.precision] = self.load()
            return own[self.precision]

    def reads_japanese(self) -> bool:
        return reads_japanese(self.loaded.tokenizer, self.loaded.model.config)

    def check_language(self, texts: Iterable[str]) -> None:
        """Refuse Japanese text for an English model. A system of format 1 answers as it did."""
        if language_of(texts) == "jp" and not self.reads_japanese():
            if self.analysis > 1:
                raise english_only(self.model)
            log.warning("%s", english_only(self.model))

    def identity(self) -> str:
        """Everything but the texts that the model's outputs depend on."""
        if not is_keeping():  # it need only hold within this process, so no file is read
            return digest(self.model_dump_json(exclude={"batch_size"}), self._code())
        own = self.model_dump_json(exclude={"model", "batch_size", "output", "precision"})
        precision = repr((self.precision == "int8", loading.resolved(self.device, self.precision)))
        code = self._code(), digest_source(*exports.CODE)
        return digest(own, *code, precision, loading.fingerprint(self.model))


def with_models(scorer: Scorer, change: Callable[[ModelScorer], Scorer]) -> Scorer:
    """A copy in which every scorer that has a model is changed."""
    if isinstance(scorer, ModelScorer):
        return change(scorer)
    return scorer.map(lambda part: with_models(part, change))


class PairScorer(ModelScorer):
    """A model that reads a query together with each document.

    Attributes:
        max_length: Longer pairs are cut in training, and scored in windows.
        output: A probability or its log-odds.
        stages: The training, by name. Once fitted, `model` is its result and no stage is left.
    """

    max_length: int = Field(512, ge=16)
    output: Literal["probability", "log-odds"] = "probability"
    stages: dict[str, AnyStage] = Field(default_factory=dict)

    def open(self, folder: Path, dtype: Any, training: bool) -> PairModel:
        raise NotImplementedError

    def few_shot_prefixes(self, split: Split) -> dict[str, str]:
        """Text to show before a query, by the query's text."""
        return {}

    def documents(self, split: Split, query: str) -> dict[str, str]:
        """The texts to pair with a query, by id."""
        return {doc: split.pool(query)[doc].full for doc in split.choices(query)}

    @property
    def scale(self) -> Scale:
        return self.output

    @property
    def supervised(self) -> bool:
        return any(stage.supervised for stage in self.stages.values())

    def held_out(self, folds: int) -> Scorer:
        return CrossFit(scorer=self, folds=folds) if self.supervised else self

    def scaled(self, size: Size) -> Self:
        return self.replace(
            max_length=min(self.max_length, 256),
            stages={name: stage.scaled(size) for name, stage in self.stages.items()},
        )

    def operations(self, split: Split, choices: float, settings: Settings) -> float:
        length = min(self.max_length, 200)
        trained = sum(stage.tokens(split, choices, length) for stage in self.stages.values())
        scored = len(split.queries) * choices * length / 4
        return loading.parameters(self.model) * (6 * trained + 2 * scored)

    def fit(self, split: Split, settings: Settings) -> Self:
        model = loading.pinned(self.model)
        unread = {"model", "precision", "device", "batch_size", "output", "stages"}
        for name, stage in sorted(self.stages.items(), key=lambda item: item[1].order):
            job = Job(
                model,
                split,
                settings,
                open=partial(self.open, training=True),
                reading=self.model_dump_json(exclude=unread),
                few_shot_prefixes=self.few_shot_prefixes(split),
                reusable=self.is_shipped(),
            )
            model = stage.run(name, job)
        size = sum(len(split.choices(query)) for query in split.queries)
        return self.replace(model=model, stages={}).for_job(size)

    def load(self) -> PairModel:
        device, dtype = loading.placement(self.device, self.precision)
        reader = self.open(loading.locate(self.model), dtype, False)
        reader.model.to(device)
        return reader

    def score(self, split: Split) -> Run:
        if self.stages:
            raise ColieeError("This scorer has training stages. Fit it before scoring.")
        few_shot_prefixes = self.few_shot_prefixes(split)
        documents = {query: self.documents(split, query) for query in split.queries}
        pairs = [
            Pair(text, document, few_shot_prefixes.get(text, ""))
            for query, text in split.queries.items()
            for document in documents[query].values()
        ]
        settled = self.for_job(len(pairs))
        scores = dict(zip(pairs, settled._shared(pairs), strict=True))
        if self.precision == "auto" and (error := settled.error()):
            own = iter(pairs)
            groups = [[*islice(own, len(ids))] for ids in documents.values()]
            close = [p for group in groups for p in _close(group, scores, error, split.yes_or_no)]
            scores |= zip(close, self.replace(precision="float32")._shared(close), strict=True)
        scale = probability if self.output == "probability" else float
        values = (scale(scores[pair]) for pair in pairs)
        return {query: rank(ids, [next(values) for _ in ids]) for query, ids in documents.items()}

    def error(self) -> float:
        """How far int8 moves a pair's log-odds, as a root mean square."""
        return 0.0

    def _shared(self, pairs: list[Pair]) -> list[float]:
        """Each process scores every n-th pair, and all of them get the whole."""
        own = pairs[processes.process_index() :: processes.world_size()]
        known: dict[Pair, float] = {}
        for part in processes.gather(dict(zip(own, self._log_odds(own).tolist(), strict=True))):
            known |= part
        if rest := [pair for pair in pairs if pair not in known]:  # another process asked others
            known |= zip(rest, self._log_odds(rest).tolist(), strict=True)
        return [known[pair] for pair in pairs]

    def _log_odds(self, pairs: list[Pair]) -> np.ndarray:
        def compute(missing: list[int]) -> Iterator[tuple[int, bytes]]:
            self.check_language(text for at in missing for text in pairs[at])
            for start in range(0, len(missing), _CHUNK_PAIRS):
                chunk = missing[start : start + _CHUNK_PAIRS]
                for at, value in self.loaded.score([pairs[i] for i in chunk], self.batch_size):
                    yield chunk[at], np.float64(value).tobytes()

        shared = digest(digest_source(*_SCORING_CODE), self.identity())
        keys = [digest(shared, *pair) for pair in pairs]
        stored = cached(
            keys, lambda missing: track(compute(missing), "pairs", len(missing)), self.cacheable
        )
        return np.frombuffer(b"".join(stored))


def _close(pairs: list[Pair], scores: dict[Pair, float], error: float, verdict: bool) -> list[Pair]:
    """Those of a query's pairs that may tip a verdict at even odds, or else be a ranking's best."""
    if verdict:
        return [pair for pair in pairs if abs(scores[pair]) < _NEAR_EVEN * error]
    best = sorted(pairs, key=scores.__getitem__, reverse=True)[:3]
    rivals = [pair for pair in best if scores[best[0]] - scores[pair] < _NEAR_BEST * error]
    return rivals if len(rivals) > 1 else []
