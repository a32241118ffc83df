"""A generative model as a scorer, on a server or in this process."""

import re
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt, model_validator

from coliee_hf import processes, votes
from coliee_hf.config import Size
from coliee_hf.data.ids import some
from coliee_hf.models import loading, replies, server
from coliee_hf.models.server import Completion, Request
from coliee_hf.portable.errors import ColieeError
from coliee_hf.portable.pairs import log_odds
from coliee_hf.portable.ranking import rank
from coliee_hf.progress import warn_once
from coliee_hf.run import Run
from coliee_hf.scorers.features.precedents import nearest_past
from coliee_hf.scorers.neural.base import PairScorer
from coliee_hf.split import Split
from coliee_hf.text import windows
from coliee_hf.training.settings import Settings

if TYPE_CHECKING:
    from coliee_hf.portable.batching import PairModel

_EXAMPLE_CHARACTERS = 1200
_TIE_BREAK = 1e-4


class _Question(NamedTuple):
    """What one prompt asks about: a query, and its documents under the ids that the model sees."""

    query: str
    documents: dict[str, str]
    labels: dict[str, str]


class LanguageModel(PairScorer):
    """A model's answer to a prompt, as a probability.

    By default `model` is "server": the models that `--llm` serves reason, answer and vote. A hub
    name or a folder runs in this process instead, and gives the odds of its answer's first token.

    Attributes:
        prompt: Text with `{document}` and then `{query}`, once each. One that asks for an
            `Answer:` line gets Y or N there, and any other "yes" or "no".
        choose: `{document}` lists the documents, and the answer is the ids of the right ones.
        shots: Show this many of the nearest past queries, with their answers, as examples.
        other_prompts, samples: On a server, each prompt is asked `samples` times, and all vote.
        temperature: By default 0 for one sample, and 0.7 for more.
        max_tokens: The room for a reply with its reasoning.
        earlier: Ask a server about the validation queries too, which a fixed cutoff does not need.
    """

    kind: Literal["language-model"] = "language-model"
    model: str = loading.SERVER
    prompt: str = (
        "Law:\n{document}\n\nStatement:\n{query}\n\n"
        "Is the statement true under this law? Answer yes or no.\n"
    )
    choose: bool = False
    shots: NonNegativeInt = 0
    max_length: int = Field(2048, ge=16)
    other_prompts: tuple[str, ...] = ()
    samples: PositiveInt = 1
    temperature: NonNegativeFloat | None = None
    max_tokens: PositiveInt = 2048
    seed: NonNegativeInt = 0
    earlier: bool = False

    @model_validator(mode="after")
    def _has_its_slots(self) -> Self:
        for prompt in (self.prompt, *self.other_prompts):
            if re.findall(r"\{(document|query)\}", prompt) != ["document", "query"]:
                raise ValueError("a prompt needs {document} and then {query}, once each")
        if self.stages and self.on_server:
            raise ValueError("a model on a server cannot be trained")
        return self

    @property
    def on_server(self) -> bool:
        return self.model == loading.SERVER

    @property
    def uses_history(self) -> bool:
        return self.shots > 0

    def scaled(self, size: Size) -> Self:
        if self.on_server:
            return self.replace(samples=1, other_prompts=())
        model = loading.TINY_LM if size == "tiny" else loading.LANGUAGE_MODEL
        return super().scaled(size).replace(model=model, max_length=min(self.max_length, 1024))

    def fit(self, split: Split, settings: Settings) -> Self:
        return self.replace(seed=settings.seed) if self.on_server else super().fit(split, settings)

    def for_job(self, size: int) -> Self:
        return self  # it has no export

    def _answers(self, prompt: str) -> tuple[str, str, str]:
        """What an answer starts with, and how it says yes and no."""
        if "Answer:" not in prompt:
            return "", "yes", "no"
        return ("Answer:", "1", "none") if self.choose else ("Answer:", "Y", "N")

    def _said(self, prompt: str, true: bool) -> str:
        start, yes, no = self._answers(prompt)
        return f"{start} {yes if true else no}\n\n".lstrip()

    def _pair_prompt(self) -> str:
        """In this process, a list has one document."""
        listed = _listed({"1": "{document}"})
        return self.prompt.replace("{document}", listed) if self.choose else self.prompt

    def open(self, folder: Path, dtype: Any, training: bool) -> PairModel:
        from coliee_hf.models.prompting import PromptedModel

        prompt = self._pair_prompt()
        reading: dict[str, Any] = {"max_length": self.max_length, "analysis": self.analysis}
        return PromptedModel(folder, dtype, prompt, *self._answers(prompt), **reading)

    def few_shot_prefixes(self, split: Split) -> dict[str, str]:
        # The examples follow the prompt's opening words, and each ends with those words again.
        opening, middle, closing = re.split(
            r"\{document\}|\{query\}", prompt := self._pair_prompt()
        )
        return {
            split.queries[query]: "".join(
                f"{law}{middle}{asked}{closing}{self._said(prompt, true)}{opening}"
                for law, asked, true in own
            )
            for query, own in self._examples(split)
        }

    def _examples(self, split: Split) -> Iterator[tuple[str, list[tuple[str, str, bool]]]]:
        """For each query, the law, text and truth of the nearest past ones, the nearest last."""
        if not self.shots:
            return
        past = split.past()
        for query, near in nearest_past(split, list(split.queries), self.shots, self.analysis):
            own = []
            for old in reversed(near):
                pool = past.pool(old)
                law = " ".join(pool[doc].text for doc in past.gold.get(old, []) if doc in pool)
                true = not split.yes_or_no or past.labels.get(old) != "N"
                own.append((windows(law, _EXAMPLE_CHARACTERS)[0], past.queries[old], true))
            yield query, own

    def score(self, split: Split) -> Run:
        if not self.on_server:
            return super().score(split)
        # Only the first process asks, or each would pay for the same replies.
        return processes.gather(self._ask(split) if processes.is_main() else {})[0]

    def _ask(self, split: Split) -> Run:
        served, prompts = server.current(), (self.prompt, *self.other_prompts)
        temperature = 0.7 * (self.samples > 1) if self.temperature is None else self.temperature
        examples = dict(self._examples(split))
        ballots = list(product(served.models, prompts, range(self.samples)))
        questions = list(self._questions(split))
        asked = [
            (
                question,
                Request(
                    model,
                    self._written(prompt, question, split, examples.get(question.query, [])),
                    temperature,
                    self.max_tokens,
                    1000 * (self.seed * self.samples + sample),
                ),
            )
            for question in questions
            for model, prompt, sample in ballots
        ]
        read = replies.asked_until_read(
            served,
            [request for _, request in asked],
            lambda at, reply: self._read(asked[at][0], reply),
        )
        for (question, request), (reply, said) in zip(asked, read, strict=True):
            reasoning = f"{reply.reasoning}\n\n{reply.text}".strip()
            vote = votes.Vote(request.model, self._in_words(said) if said else None, reasoning)
            votes.record(question.query, split.queries[question.query], request, vote)
        _count_unread(
            [
                question.query
                for (question, _), (_, said) in zip(asked, read, strict=True)
                if said is None
            ],
            len(asked),
        )
        scores: dict[str, dict[str, float]] = {query: {} for query in split.queries}
        for at, question in enumerate(questions):
            own = [said for _, said in read[at * len(ballots) : (at + 1) * len(ballots)] if said]
            for place, doc in enumerate(question.documents):
                share = _share([said[doc] for said in own]) if own else 0.0 if self.choose else 0.5
                scores[question.query][doc] = share + self.choose * _TIE_BREAK / (place + 1)
        scale = float if self.output == "probability" else log_odds
        return {query: rank(own, [*map(scale, own.values())]) for query, own in scores.items()}

    def _questions(self, split: Split) -> Iterator[_Question]:
        for query in split.queries:
            documents = self.documents(split, query)
            for own in (
                [documents] if self.choose else ({doc: text} for doc, text in documents.items())
            ):
                plain = all(re.fullmatch(r"[A-Za-z0-9][\w-]{0,7}", doc, re.A) for doc in own)
                labels = {doc if plain else str(n): doc for n, doc in enumerate(own, 1)}
                yield from [_Question(query, own, labels)] * bool(own)

    def _written(
        self, prompt: str, question: _Question, split: Split, examples: list[tuple[str, str, bool]]
    ) -> str:
        def one(documents: dict[str, str], query: str) -> str:
            texts = {label: replies.as_text(text) for label, text in documents.items()}
            law = _listed(texts) if self.choose else "\n".join(texts.values())
            return replies.filled(prompt, document=law, query=replies.as_text(query))

        worked = [
            one({"1": law}, asked) + self._said(prompt, true) for law, asked, true in examples
        ]
        own = {label: question.documents[doc] for label, doc in question.labels.items()}
        return "".join(worked) + one(own, split.queries[question.query])

    def _read(self, question: _Question, reply: Completion) -> dict[str, float] | None:
        """The probability that the reply gives to each document."""
        if not self.choose:
            said = replies.probability_of_yes(reply)
            return None if said is None else dict.fromkeys(question.documents, said)
        if (chosen := replies.chosen(reply, list(question.labels))) is None:
            return None
        return {doc: float(label in chosen) for label, doc in question.labels.items()}

    def _in_words(self, said: dict[str, float]) -> str:
        chosen = [doc for doc, probability in said.items() if probability > 0.5]
        return ", ".join(chosen) or "none" if self.choose else "NY"[bool(chosen)]


def _listed(documents: dict[str, str]) -> str:
    return "\n".join(
        f'<document id="{name}">\n{text}\n</document>' for name, text in documents.items()
    )


def _share(probabilities: list[float]) -> float:
    """The majority decides the side of one half; the models' own odds grade it, and break a tie."""
    return (sum(p > 0.5 for p in probabilities) + fmean(probabilities)) / (len(probabilities) + 1)


def _count_unread(queries: list[str], asked: int) -> None:
    if queries and len(queries) == asked:
        raise ColieeError(
            "No reply ended in an answer that could be read, though each was asked for three "
            "times. If they are cut off, --set a higher max_tokens."
        )
    if queries:
        warn_once(
            f"{len(queries)} of {asked} replies had no answer that could be read, and do not vote "
            f"({some(dict.fromkeys(queries), 3)}). With no vote, a query gets the first stage's "
            "best, or Y."
        )
