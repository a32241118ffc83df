"""The three `transformers` pipelines, over a saved system or any cross-encoder."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import snapshot_download
from transformers import PreTrainedConfig, PreTrainedModel

from coliee_hf.data.collection import read_documents
from coliee_hf.files import atomic_directory
from coliee_hf.hub.export import WEIGHTS_AND_SETTINGS, write_model
from coliee_hf.models import loading
from coliee_hf.portable.errors import ColieeError
from coliee_hf.portable.pipeline import CheckpointPipeline, Reply, Request, Shape, named_texts
from coliee_hf.run import top
from coliee_hf.scorers import BM25
from coliee_hf.split import Corpus, Split
from coliee_hf.system import SYSTEM_FILE, System
from coliee_hf.tasks import TASKS
from coliee_hf.tuning import with_history

TRAIN_ONE = (
    "coliee-lawfulness needs a model that was trained to judge a statement alone. Train one with "
    "`coliee run jnlp/task4-lawfulness --data DIR --out RUN`, then pass model='RUN/model'."
)


class SystemConfig(PreTrainedConfig):
    """The config of a saved system that has no single checkpoint at its top."""

    model_type = "coliee"


class ModelFolder(PreTrainedModel):
    """What `pipeline` loads in a model's place. The pipeline, which knows the device, opens it."""

    config_class = SystemConfig

    def __init__(self, folder: Path) -> None:
        super().__init__(SystemConfig())
        self.folder = folder
        self.anchor = torch.nn.Parameter(torch.empty(0))  # gives it a device

    @classmethod
    def from_pretrained(cls, name: str, **options: Any) -> "ModelFolder":
        if not Path(name).is_dir():
            hub: dict[str, Any] = {
                key: options.get(key)
                for key in ("revision", "token", "cache_dir", "local_files_only")
            }
            name = snapshot_download(name, allow_patterns=WEIGHTS_AND_SETTINGS, **hub)
        return cls(Path(name))


class SystemPipeline(CheckpointPipeline):
    """Options, besides `device`, `dtype` and `batch_size`:

    Args:
        corpus: Documents for inputs without candidates: a list, a dict, a dataset or a path.
        data_dir, year: The organisers' data, for a system that needs the Code or past questions.
        depth: How many of a corpus's documents BM25 passes on to a plain cross-encoder.
    """

    model: Any
    _load_tokenizer = None

    def __init__(
        self,
        model: Any,
        *,
        corpus: Any = None,
        data_dir: str | Path | None = None,
        year: int | None = None,
        depth: int = 50,
        **options: Any,
    ) -> None:
        super().__init__(model, **options)
        precision: Any = str(options.get("dtype") or "auto").removeprefix("torch.")
        self.system: System | None = None
        if isinstance(model, ModelFolder) and (model.folder / SYSTEM_FILE).exists():
            self.system = self._open_system(model.folder, precision)
        else:
            self._open_classifier(precision)
        self.depth = depth
        self.base = self._read_data(data_dir, year)
        self.corpus_ids: dict[str, Any] = {}
        if corpus is not None:
            self._use(corpus)

    def _open_system(self, folder: Path, precision: loading.Precision) -> System:
        runtime = {"device": str(self.device)} | (
            {} if precision == "auto" else {"precision": precision}
        )
        system = System.load(folder).with_models(lambda scorer: scorer.replace(**runtime))
        if self.shape == "lawfulness" and system.task != "task4":
            raise ColieeError(TRAIN_ONE)
        if system.judges_alone and self.shape != "lawfulness":
            raise ColieeError("This system judges a statement alone. Use coliee-lawfulness.")
        system.check_complete()
        return system

    def _open_classifier(self, precision: loading.Precision) -> None:
        if isinstance(self.model, ModelFolder):
            folder = self.model.folder
            if self.shape == "lawfulness" and not loading.has_head(
                loading.load_config(folder).architectures
            ):
                raise ColieeError(TRAIN_ONE)
            dtype = loading.placement(str(self.device), precision)[1]
            self.model = loading.load_classifier(folder, dtype).to(self.device)
        elif (saved_as := self.model.config.architectures) and not loading.has_head(saved_as):
            raise loading.untuned(self.model.name_or_path)
        if self.tokenizer is None:
            raise ColieeError("This model came without a tokenizer. Pass one as tokenizer=.")
        if self.shape == "lawfulness" and self.model.config.num_labels != 2:
            raise ColieeError(TRAIN_ONE)

    def _read_data(self, data_dir: str | Path | None, year: int | None) -> Split:
        """The test's pool and history, as `coliee run` saw them. The sample only serves its own."""
        system = self.system
        at_hand = os.environ.get("COLIEE_DATA") or (system and system.source == "sample")
        if data_dir is None and not (system and system.scorer.uses_history and at_hand):
            return Split({})
        task = TASKS[(system and system.task) or "task3"]
        if system and system.task != "task1":
            year = year or system.year
        return with_history(task.load(data_dir, year)).test.select([])

    def _use(self, corpus: Any) -> None:
        """Take a corpus. The one already in use keeps its index."""
        ids: dict[str, Any] = {}
        if isinstance(corpus, str | Path):
            corpus = read_documents(corpus)
        elif not isinstance(corpus, Corpus):
            texts, ids = named_texts(corpus, "corpus")
            corpus = Corpus(texts)
        if not corpus:
            raise ColieeError("The corpus has no documents.")
        if corpus.fingerprint != self.base.documents.fingerprint:
            self.base = replace(self.base, documents=corpus, queries_in_pool=False)
        self.corpus_ids = ids

    def __call__(self, inputs: Any, *, corpus: Any = None, **options: Any) -> Any:
        if corpus is not None:
            self._use(corpus)
        return super().__call__(inputs, **options)

    def preprocess(self, given: Any) -> Request:
        request = super().preprocess(given)
        if request.candidates == {} and "source" in given:  # a row of a task that gives none
            request = request._replace(candidates=None)
        alone = self.system.judges_alone if self.system else self.shape == "lawfulness"
        if request.candidates is not None or alone:
            return request
        if not self.base.documents:
            raise ColieeError(
                'Give the texts to score: {"query": ..., "candidates": [...]}, or build the '
                "pipeline with corpus= or data_dir=."
            )
        request = request._replace(ids=self.corpus_ids)
        if self.system:
            return request
        split = self._split([request])
        (found,) = top(BM25().score(split), self.depth).values()
        return request._replace(candidates={doc: split.documents[doc].full for doc in found})

    def _forward(self, requests: list[Request], batch_size: int | None = None) -> list[Reply]:
        if self.system is None:
            return super()._forward(requests, batch_size)
        system = self.system.with_models(lambda s: s.replace(batch_size=batch_size or s.batch_size))
        split = self._split(requests)
        run, answers = system.answer(split)
        run |= system.with_tail(run, split.select(split.candidates))
        return [Reply(run[name], answers[name]) for name in self._names(requests)]

    def _names(self, requests: list[Request]) -> list[str]:
        """A query id for each input. A case of the pool gets its own, and never answers itself."""
        pool = self.base.documents
        cases = pool.derive("ids by text", lambda: {d.text: doc for doc, d in pool.items()})
        known = cases if self.base.queries_in_pool else {}
        return [
            known.get(r.query.strip(), f"input {at}") if r.candidates is None else f"input {at}"
            for at, r in enumerate(requests)
        ]

    def _split(self, requests: list[Request]) -> Split:
        named = dict(zip(self._names(requests), requests, strict=True))
        # A candidate under an article's number gets that article's caption and headings.
        code = (
            self.base.documents
            if self.system and self.system.task in ("task3", "task4")
            else Corpus()
        )
        return replace(
            self.base,
            queries={name: request.query for name, request in named.items()},
            contexts={name: request.context for name, request in named.items()},
            candidates={
                name: Corpus(
                    {d: replace(code[d], text=t) if d in code else t for d, t in texts.items()}
                )
                for name, request in named.items()
                if (texts := request.candidates) is not None
            },
        )

    def save_pretrained(self, save_directory: str | Path, **options: Any) -> None:
        """Save so that the same `pipeline` call loads it again."""
        if self.system:
            with atomic_directory(Path(save_directory)) as draft:
                write_model(self.system, draft)
        else:
            self.model.save_pretrained(save_directory, **options)
            self.tokenizer.save_pretrained(save_directory)


class EntailmentPipeline(SystemPipeline):
    shape: Shape = "entailment"


class RetrievalPipeline(SystemPipeline):
    shape: Shape = "retrieval"


class LawfulnessPipeline(SystemPipeline):
    shape: Shape = "lawfulness"
