"""The three `transformers` pipelines. Each answers through a System, even for a plain model."""

import os
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from transformers import AutoConfig
from transformers.pipelines import PIPELINE_REGISTRY

from coliee_hf.data.collection import read_documents
from coliee_hf.hub import cards
from coliee_hf.hub.export import write_model
from coliee_hf.hub.model_folder import Default, ModelFolder, SystemConfig
from coliee_hf.models import loading, server
from coliee_hf.outputs import atomic_directory
from coliee_hf.portable.cutoffs import Cutoff
from coliee_hf.portable.errors import ColieeError
from coliee_hf.portable.language import Language, language_of
from coliee_hf.portable.pipeline import CheckpointPipeline, Reply, Request, Shape, named_texts
from coliee_hf.progress import log
from coliee_hf.recipe import prompt
from coliee_hf.run import top, with_tail
from coliee_hf.scorers import BM25, CrossEncoder, Joint, LanguageModel
from coliee_hf.split import Corpus, Document, Split
from coliee_hf.system import SYSTEM_FILE, System, on_server
from coliee_hf.tasks import TASKS
from coliee_hf.text import letters
from coliee_hf.tuning import with_history

TRAIN_ONE = (
    "coliee-lawfulness needs a model that was trained to judge a statement alone. Train one with "
    "`coliee run jnlp/task4-lawfulness --data DIR --out RUN`, then pass model='RUN/model'."
)
_ANY_LENGTH = 1_000_000


class SystemPipeline(CheckpointPipeline):
    """A call changes nothing, so threads can share one. Options, besides the usual ones:

    Args:
        corpus: Documents for inputs without candidates: a list, a dict, a dataset or a path.
        data_dir, year, language: The organisers' data, for a system that needs the Code or past
            questions.
        depth: How many of a corpus's documents BM25 passes on to a plain cross-encoder or a server.
        llm, llm_model: A chat server and its models, for a saved system that asks one, or else in
            the place of the default model.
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
        language: Language | None = None,
        depth: int | None = None,
        llm: str | server.Server | None = None,
        llm_model: str | Sequence[str] | None = None,
        **options: Any,
    ) -> None:
        self.source = model if isinstance(model, ModelFolder) else None
        self.precision: loading.Precision
        mapped, self.precision = self.source.placement() if self.source else (None, "auto")
        if self.source and self.source.options.get("device_map") is not None:
            options["device"] = mapped
        super().__init__(model, **options)
        self.server = server.as_server(llm, llm_model)
        self.is_default = bool(self.source and isinstance(self.source.name, Default))
        self.is_plain = self.is_default or not (
            self.source and (self.source.folder / SYSTEM_FILE).exists()
        )
        if self.is_default and self.server:
            self.system = self._served_system("en")
        else:
            self.system = self._plain_system() if self.is_plain else self._saved_system()
        if bool(on_server(self.system.scorer)) != bool(self.server):
            raise ColieeError("This model asks no server." if self.server else server.HOW_TO_START)
        self._changes = _changes(self.model)
        self.depth = depth or (8 if self.server else 50)
        self.base = self._read_data(data_dir, year, language)
        self.corpus = (self.base, {}) if corpus is None else self._with_corpus(corpus)

    def _saved_system(self) -> System:
        runtime = {"device": str(self.device)}
        runtime |= {} if self.precision == "auto" else {"precision": self.precision}
        system = System.load(self.model.folder).with_models(lambda s: s.replace(**runtime))
        if self.shape == "lawfulness" and system.task != "task4":
            raise ColieeError(TRAIN_ONE)
        if system.judges_alone and self.shape != "lawfulness":
            raise ColieeError("This system judges a statement alone. Use coliee-lawfulness.")
        system.check_complete()
        return system

    def _plain_system(self) -> System:
        alone, folder = self.shape == "lawfulness", None
        if self.source:
            folder = loading.locate(str(self.source.folder))
            if not any(folder.glob("*.safetensors")):
                folder = loading.locate(self.source.name)
            if alone and not loading.has_head(loading.load_config(folder).architectures):
                raise ColieeError(TRAIN_ONE)
            dtype = loading.placement(str(self.device), self.precision)[1]
            self.model = loading.load_classifier(folder, dtype).to(self.device)
        elif (saved_as := self.model.config.architectures) and not loading.has_head(saved_as):
            raise loading.untuned(self.model.name_or_path)
        if self.tokenizer is None:
            raise ColieeError("This model came without a tokenizer. Pass one as tokenizer=.")
        if alone and self.model.config.num_labels != 2:
            raise ColieeError(TRAIN_ONE)
        name = str(self.source.name if self.source else self.model.name_or_path)
        reading = {"max_length": _ANY_LENGTH, "alone": alone} | self.saved.get("reading", {})
        scorer = CrossEncoder(model=name, output=self.saved.get("output", "probability"), **reading)
        scorer = scorer.replace(device=str(self.device), precision=self.precision)
        scorer = scorer.holding(self.model, self.tokenizer, folder)
        return System(name="zero-shot", scorer=scorer, cutoff=self.cutoff)

    def _served_system(self, language: Language) -> System:
        choose = self.shape == "retrieval"
        scorer = LanguageModel(
            prompt=prompt("articles" if choose else "verdict", language), choose=choose
        )
        return System(
            name="llm", scorer=scorer, cutoff=Cutoff("threshold" if choose else "any", 0.5)
        )

    @cached_property
    def _multilingual(self) -> System:
        """What reads Japanese in the place of a default model."""
        assert self.source is not None
        if self.server:
            return self._served_system("jp")
        name = loading.MULTILINGUAL[self.source.name]
        log.warning("%s reads the Japanese inputs, as %s cannot.", name, self.source.name)
        scorer = CrossEncoder(model=name, device=str(self.device), precision=self.precision)
        return self.system.replace(scorer=scorer)

    def _read_data(self, data: str | Path | None, year: int | None, language: str | None) -> Split:
        """The test's pool and history, as `coliee run` saw them. The sample only serves its own."""
        system = self.system
        at_hand = os.environ.get("COLIEE_DATA") or system.source == "sample"
        if data is None and not (system.scorer.uses_history and at_hand):
            return Split({})
        year = year or (system.year if system.task != "task1" else None)
        loaded = TASKS[system.task or "task3"].load(data, year, language or system.language)
        return with_history(loaded).test.select([])

    def _with_corpus(self, given: Any) -> tuple[Split, dict[str, Any]]:
        """The split that inputs without candidates are asked of, and the caller's ids."""
        ids: dict[str, Any] = {}
        if isinstance(given, str | Path):
            given = read_documents(given)
        elif not isinstance(given, Corpus):
            texts, ids = named_texts(given, "corpus")
            given = Corpus(texts)
        if not given:
            raise ColieeError("The corpus has no documents.")
        for split in (self.base, getattr(self, "corpus", [self.base])[0]):
            if given.fingerprint == split.documents.fingerprint:
                return split, ids
        return replace(self.base, documents=_indexed_once(given), queries_in_pool=False), ids

    def __call__(self, inputs: Any, *, corpus: Any = None, **options: Any) -> Any:
        pool = self.corpus if corpus is None else self._with_corpus(corpus)
        return self._answer(inputs, options, pool=pool)

    def preprocess(self, given: Any, pool: Any = None) -> Request:
        request, (base, ids) = super().preprocess(given), pool or self.corpus
        if request.candidates == {} and "source" in given:  # a row of a task that gives none
            request = request._replace(candidates=None)
        if request.candidates is not None or self.system.judges_alone:
            return request
        if not base.documents:
            raise ColieeError(
                'Give the texts to score: {"query": ..., "candidates": [...]}, or build the '
                "pipeline with corpus= or data_dir=."
            )
        if not self.is_plain:
            return request._replace(ids=ids)
        (found,) = top(BM25().score(self._split([request], base)), self.depth).values()
        return request._replace(ids=ids, candidates={d: base.documents[d].full for d in found})

    def _forward(
        self, requests: list[Request], batch_size: int | None = None, pool: Any = None
    ) -> list[Reply]:
        japanese = [self.is_default and language_of(request.query) == "jp" for request in requests]
        replies = {}
        for side in set(japanese):
            own = [
                request
                for request, is_side in zip(requests, japanese, strict=True)
                if is_side == side
            ]
            system = self._multilingual if side else self.system
            if not side and self._changes != _changes(self.model):  # its export is out of date
                held = self.system.scorer
                assert isinstance(held, CrossEncoder)
                system = system.replace(scorer=held.holding(self.model, self.tokenizer))
            system = system.with_models(lambda s: s.replace(batch_size=batch_size or s.batch_size))
            with server.using(self.server):
                replies[side] = iter(self._replies(system, own, (pool or self.corpus)[0]))
        return [next(replies[side]) for side in japanese]

    def _replies(self, system: System, requests: list[Request], base: Split) -> list[Reply]:
        split = self._split(requests, base)
        if isinstance(system.scorer, Joint) and self.shape == "entailment":
            run = system.scorer.entailment(system.prepared(split))
            answers = {
                q: [*run[q]][: said == "Y"] for q, said in (system.verdicts(split) or {}).items()
            }
        else:
            run, answers = system.answer(split)
            given = system.prepared(split.select(split.candidates))
            run |= with_tail({q: run[q] for q in given.queries}, system.scorer.first_stages(given))
        return [Reply(run[name], answers[name]) for name in _names(requests, base)]

    def _split(self, requests: list[Request], base: Split) -> Split:
        named = dict(zip(_names(requests, base), requests, strict=True))
        is_statute = self.system.task not in (None, "task1", "task2")
        code = self.system.prepared(base).documents if is_statute else Corpus()
        return replace(
            base,
            queries={name: request.query for name, request in named.items()},
            contexts={name: request.context for name, request in named.items()},
            candidates={
                name: Corpus({doc: _as_article(code.get(doc), text) for doc, text in texts.items()})
                for name, request in named.items()
                if (texts := request.candidates) is not None
            },
            yes_or_no=self.system.check_complete().kind == "any",
        )

    def save_pretrained(self, save_directory: str | Path, **options: Any) -> None:
        """Save so that the same `pipeline` call loads it again."""
        if options.pop("push_to_hub", False):
            raise ColieeError("To publish a pipeline, call its push_to_hub.")
        if self.is_plain and not self.server:
            self.model.save_pretrained(save_directory, **options)
            self.tokenizer.save_pretrained(save_directory)
            return
        with atomic_directory(Path(save_directory), "model") as draft:
            write_model(self.system, draft)
            for name in (cards.CARD, cards.FIGURE, cards.LICENCE):
                if not self.is_plain and (self.model.folder / name).is_file():
                    shutil.copyfile(self.model.folder / name, draft / name)

    def push_to_hub(
        self, repo_id: str, *, private: bool | None = True, token: str | None = None
    ) -> str:
        """Publish as `coliee push` does: the allowed files only, and in private unless told."""
        from coliee_hf.hub.publish import Repository

        repository = Repository(
            repo_id, private is False, token if isinstance(token, str) else None
        )
        with tempfile.TemporaryDirectory() as folder:
            self.save_pretrained(saved := Path(folder, "saved"))
            if self.is_plain and not self.server:
                task = "task3" if self.shape == "retrieval" else "task4"
                system = self.system.with_models(lambda s: s.replace(model=str(saved)))
                system = system.replace(task=task, provenance=loading.provenance(str(saved)))
                write_model(system, saved := Path(folder, "system"))
            return repository.push(saved)


def _changes(model: Any) -> int:
    """It grows whenever a plain model's weights are changed in place, as training does."""
    weights = () if isinstance(model, ModelFolder) else model.parameters()
    return sum(each._version for each in weights if not each.is_inference())


@lru_cache(maxsize=2)
def _indexed_once(corpus: Corpus) -> Corpus:
    """An equal corpus of a recent call, with the indexes that it has."""
    return corpus


def _names(requests: list[Request], base: Split) -> list[str]:
    """A query id for each input. A case of the pool gets its own, and never answers itself."""
    pool = base.documents
    cases = pool.derive("ids by text", lambda: {d.text: doc for doc, d in pool.items()})
    known = cases if base.queries_in_pool else {}
    return [
        known.get(r.query.strip(), f"input {at}") if r.candidates is None else f"input {at}"
        for at, r in enumerate(requests)
    ]


def _as_article(article: Document | None, text: str) -> Document:
    """A candidate that quotes the article of its number gets its caption and the rest."""
    if article and (start := letters(text)[:30]) and start in letters(article.text):
        return replace(article, text=text)
    return Document(text)


class EntailmentPipeline(SystemPipeline):
    shape: Shape = "entailment"


class RetrievalPipeline(SystemPipeline):
    shape: Shape = "retrieval"


class LawfulnessPipeline(SystemPipeline):
    shape: Shape = "lawfulness"


class _NoDefault(dict[str, Any]):
    def __getitem__(self, key: str) -> Any:
        raise ColieeError(TRAIN_ONE)


AutoConfig.register("coliee", SystemConfig, exist_ok=True)
for _kind, _default in [
    (EntailmentPipeline, {"model": (Default(loading.ENTAILMENT_MODEL), None)}),
    (RetrievalPipeline, {"model": (Default(loading.RETRIEVAL_MODEL), None)}),
    (LawfulnessPipeline, _NoDefault(model=None)),
]:
    PIPELINE_REGISTRY.register_pipeline(
        f"coliee-{_kind.shape}", _kind, ModelFolder, _default, "text"
    )
