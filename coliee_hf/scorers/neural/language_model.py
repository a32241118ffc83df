"""A generative model as a yes/no scorer."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import Field, NonNegativeInt

from coliee_hf.config import Size
from coliee_hf.models import loading
from coliee_hf.scorers.features.precedents import nearest_past
from coliee_hf.scorers.neural.base import PairScorer
from coliee_hf.split import Split
from coliee_hf.text import windows

if TYPE_CHECKING:
    from coliee_hf.portable.batching import PairModel

_EXAMPLE_CHARACTERS = 1200


class LanguageModel(PairScorer):
    """Any causal or sequence-to-sequence hub model, through its chat template if it has one.

    Attributes:
        prompt: Text with `{document}` and then `{query}`, once each.
        shots: Show this many of the nearest past queries, with their answers, as examples.
    """

    kind: Literal["language-model"] = "language-model"
    prompt: str = (
        "Law:\n{document}\n\nStatement:\n{query}\n\n"
        "Is the statement true under this law? Answer yes or no.\n"
    )
    shots: NonNegativeInt = 0
    max_length: int = Field(2048, ge=16)

    def model_post_init(self, context: Any) -> None:
        counts = [self.prompt.count(slot) for slot in ("{document}", "{query}")]
        if counts != [1, 1] or self.prompt.index("{document}") > self.prompt.index("{query}"):
            raise ValueError("a prompt needs {document} and then {query}, once each")

    @property
    def uses_history(self) -> bool:
        return self.shots > 0

    def open(self, folder: Path, dtype: Any, training: bool) -> "PairModel":
        from coliee_hf.models.prompting import PromptedModel

        return PromptedModel(folder, dtype, self.max_length, self.prompt)

    def few_shot_prefixes(self, split: Split) -> dict[str, str]:
        if not self.shots:
            return {}
        past = split.past()
        # The examples follow the prompt's opening words, and each ends with those words again.
        opening, rest = self.prompt.split("{document}")
        middle, closing = rest.split("{query}")

        def example(old: str) -> str:
            pool = past.pool(old)
            law = " ".join(pool[doc].text for doc in past.gold.get(old, []) if doc in pool)
            reply = "no" if past.labels.get(old) == "N" else "yes"
            shown = windows(law, _EXAMPLE_CHARACTERS)[0]
            return f"{shown}{middle}{past.queries[old]}{closing}{reply}\n\n{opening}"

        return {
            split.queries[query]: "".join(map(example, reversed(near)))
            for query, near in nearest_past(split, list(split.queries), self.shots, self.analysis)
        }

    def scaled(self, size: Size) -> Self:
        model = loading.TINY_LM if size == "tiny" else loading.LANGUAGE_MODEL
        return super().scaled(size).replace(model=model, max_length=min(self.max_length, 512))
