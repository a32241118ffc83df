"""A causal or sequence-to-sequence language model, asked a yes/no question."""

import inspect
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM

from coliee_hf.models import loading
from coliee_hf.portable.batching import PairModel, Template


class PromptedModel(PairModel):
    """The score is the log-odds of `yes` against `no`, as the token after the reply's `start`."""

    def __init__(
        self, folder: Path, dtype: Any, prompt: str, start: str, yes: str, no: str, **reading: Any
    ) -> None:
        self.prompt, self.start, self.words = prompt, start, (yes, no)
        self.seq2seq = loading.load_config(folder).is_encoder_decoder
        auto_class = AutoModelForSeq2SeqLM if self.seq2seq else AutoModelForCausalLM
        model = loading.load(auto_class, folder, dtype=dtype)
        super().__init__(model, loading.load_tokenizer(folder), **reading)

    def _read_model(self) -> Template:
        self.document_first = True
        self.padding_side = "right" if self.seq2seq else "left"
        self.accepted = inspect.signature(self.model.forward).parameters
        self.replies = [self._first_tokens(word) for word in self.words]
        self.model.get_output_embeddings().register_forward_hook(self._replies_in_float32)
        text, opening, closing = self.prompt, [], []
        if self.tokenizer.chat_template:
            text = self.tokenizer.apply_chat_template(
                [{"role": "user", "content": text}],
                tokenize=False,
                add_generation_prompt=True,
                enable_thinking=False,
            )
        else:
            special = Template.of(self.tokenizer, "a")
            opening, closing = special.prefix, special.suffix if self.seq2seq else []
        before, rest = (text + self.start).split("{document}")
        prefix, middle, suffix = map(self._encode, (before, *rest.split("{query}")))
        return Template(opening + prefix, middle, suffix + closing)

    def _replies_in_float32(self, head: Any, inputs: Any, logits: torch.Tensor) -> torch.Tensor:
        """Near 29, a bfloat16 logit moves in steps of 1/8, so the scores would tie."""
        if logits.dtype == torch.float32:
            return logits
        tokens, states = [token for reply in self.replies for token in reply], inputs[0].float()
        with torch.autocast(states.device.type, enabled=False):
            exact = states @ head.weight[tokens].float().T
        logits = logits.float()
        logits[..., tokens] = exact if head.bias is None else exact + head.bias[tokens].float()
        return logits

    def _encode(self, text: str) -> list[int]:
        return self.tokenizer.encode(text, add_special_tokens=False)

    def _first_tokens(self, word: str) -> list[int]:
        spellings = [self._encode(gap + w) for w in (word, word.title()) for gap in ("", " ")]
        return sorted({ids[0] for ids in spellings if len(ids) == 1} or {spellings[0][0]})

    def log_odds(self, model: Any, batch: dict[str, torch.Tensor]) -> torch.Tensor:
        mask = batch["attention_mask"]
        if self.seq2seq:
            start = self.model.config.decoder_start_token_id
            extra = {"decoder_input_ids": torch.full_like(mask[:, :1], start)}
        else:
            extra = {"position_ids": (mask.cumsum(1) - 1).clamp(min=0), "logits_to_keep": 1}
        extra = {name: value for name, value in extra.items() if name in self.accepted}
        logits = model(**batch, **extra, use_cache=False).logits[:, -1].float()
        yes, no = (logits[:, tokens].logsumexp(1) for tokens in self.replies)
        return yes - no
