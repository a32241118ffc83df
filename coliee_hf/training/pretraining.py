"""A WordPiece vocabulary, and masked language modelling on text packed into a file."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import batched
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from torch.nn import functional

from coliee_hf import processes
from coliee_hf.cache import digest
from coliee_hf.files import failing_as
from coliee_hf.models import loading
from coliee_hf.outputs import atomic_file
from coliee_hf.portable.batching import Template
from coliee_hf.portable.errors import ColieeError
from coliee_hf.text import windows
from coliee_hf.training import loop
from coliee_hf.training.corpus import is_held_out
from coliee_hf.training.settings import Settings
from coliee_hf.training.stage import TrainerStage

Texts = Callable[[], Iterable[str]]

_HELD_OUT_BLOCKS = 256


def _batches(texts: Texts, held_out: bool) -> Iterator[list[str]]:
    pieces = (
        piece
        for position, text in enumerate(texts())
        if is_held_out(position) == held_out
        for piece in windows(text, 5000)
    )
    return map(list, batched(pieces, 200, strict=False))


def _common_words(texts: Texts, backend: Any, min_documents: int) -> Iterator[list[str]]:
    """The training text, with each rare word as its characters. Copies of a document count once."""

    def words(text: str) -> list[str]:
        pieces = backend.pre_tokenizer.pre_tokenize_str(backend.normalizer.normalize_str(text))
        return [word for word, _ in pieces]

    documents: Counter[str] = Counter()
    counts: Counter[str] = Counter()
    seen = set()
    for position, text in enumerate(texts()):
        if not is_held_out(position) and (key := digest(text)) not in seen:
            seen.add(key)
            counts.update(own := words(text))
            documents.update(set(own))
    # Each character must be there both as a word's first and as a later one.
    yield [sign * 2 for sign in sorted({sign for word in counts for sign in word})]
    for word, count in counts.items():
        if documents[word] >= min_documents:
            yield [f"{word} " * count]


def new_bert(
    texts: Texts, vocabulary_size: int, min_documents: int, layers: int, width: int, base: Path
) -> tuple[Any, Any, dict[str, Any]]:
    """A random BERT with a vocabulary of its own, and how that compares with the base model's."""
    blank = transformers.BertTokenizer(model_max_length=512)
    tokenizer = blank.train_new_from_iterator(
        _common_words(texts, blank.backend_tokenizer, min_documents),
        vocabulary_size,
        show_progress=False,
    )
    config = transformers.BertConfig(
        vocab_size=len(tokenizer),
        hidden_size=width,
        intermediate_size=4 * width,
        num_hidden_layers=layers,
        num_attention_heads=max(1, width // 64),
    )
    other = loading.load_tokenizer(base)
    ours, theirs = set(tokenizer.get_vocab()), set(other.get_vocab())
    totals = np.zeros(3)
    for batch in _batches(texts, held_out=True):
        counts = [sum(map(len, _encode(each, batch))) for each in (tokenizer, other)]
        totals += [*counts, sum(len(text.split()) for text in batch)]
    notes = {
        "shared_tokens": len(ours & theirs),
        "only_new_tokens": len(ours - theirs),
        "only_base_tokens": len(theirs - ours),
        "tokens_per_word": round(totals[0] / max(totals[2], 1), 4),
        "base_tokens_per_word": round(totals[1] / max(totals[2], 1), 4),
    }
    return transformers.BertForMaskedLM(config), tokenizer, notes


def _encode(tokenizer: Any, texts: list[str]) -> list[list[int]]:
    options = {"add_special_tokens": False, "split_special_tokens": True, "verbose": False}
    return tokenizer(texts, **options)["input_ids"]


def _pack(texts: Texts, tokenizer: Any, held_out: bool, path: Path, width: int) -> np.ndarray:
    """Write the tokens end to end, and map the file as blocks of `width` with no padding."""
    if processes.is_main() and not path.exists():
        with atomic_file(path) as draft, draft.open("wb") as file:
            for batch in _batches(texts, held_out):
                for ids in _encode(tokenizer, batch):
                    file.write(np.asarray(ids, np.uint32).tobytes())
    processes.gather(None)
    blocks = path.stat().st_size // 4 // width
    return np.memmap(path, np.uint32, "r", shape=(blocks, width)) if blocks else np.empty(0)


class _Blocks(Sequence[tuple[int, np.ndarray]]):
    """Blocks in a given order, each with its position, which seeds its mask."""

    def __init__(self, blocks: np.ndarray, order: np.ndarray) -> None:
        self.blocks, self.order = blocks, order

    def __len__(self) -> int:
        return len(self.order)

    def __getitem__(self, at: Any) -> Any:
        return int(at), self.blocks[self.order[at]]


def masked_lm(
    texts: Texts, stage: TrainerStage, max_length: int, base: Path, settings: Settings, work: Path
) -> tuple[Any, Any, dict[str, Any]]:
    """Continue a model's pretraining. Returns the model, its tokenizer and notes."""
    with failing_as(f"load the model {base}"):
        tokenizer = loading.load_tokenizer(base)
        model = loading.load(transformers.AutoModelForMaskedLM, base, dtype=torch.float32)
    template = Template.of(tokenizer, "a")
    width = max_length - len(template)
    blocks = _pack(texts, tokenizer, False, work / "train.tokens", width)
    held = _pack(texts, tokenizer, True, work / "held-out.tokens", width)
    if not len(blocks):
        raise ColieeError(f"The text for pretraining is shorter than {width} tokens.")
    chance = np.random.default_rng(settings.seed)
    shuffles = [chance.permutation(len(blocks)).astype(np.int32) for _ in range(stage.epochs)]
    order = np.concatenate([shuffle[: stage.limit] for shuffle in shuffles])
    masker = transformers.DataCollatorForLanguageModeling(tokenizer)

    def collate(items: list[tuple[int, np.ndarray]]) -> loop.Batch:
        rows = [template.prefix + block.tolist() + template.suffix for _, block in items]
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(settings.seed * 1_000_003 + items[0][0])
            return dict(masker(rows))

    def loss(wrapped: Any, batch: loop.Batch) -> torch.Tensor:
        labels = batch.pop("labels")
        masked = labels != -100
        # Only the masked tokens need the costly projection onto the vocabulary.
        with model.get_output_embeddings().register_forward_pre_hook(lambda _, x: x[0][masked]):
            logits = wrapped(**batch).logits
        logits = logits[masked] if logits.dim() == 3 else logits
        total = functional.cross_entropy(logits.float(), labels[masked], reduction="sum")
        return total / masked.sum().clamp(min=1)

    held_out = _Blocks(held, chance.permutation(len(held))[:_HELD_OUT_BLOCKS])
    items = _Blocks(blocks, order)
    notes = loop.train(model, tokenizer, items, collate, loss, stage, settings, work, held_out)
    return _with_head(model, base), tokenizer, notes | {"tokens": len(order) * width}


def _with_head(model: Any, base: Path) -> Any:
    """The model's encoder under the classification head of `base`, if that has one."""
    if not loading.has_head(loading.load_config(base).architectures):
        return model
    classifier = loading.load_classifier(base, torch.float32)
    classifier.base_model.load_state_dict(model.base_model.state_dict(), strict=False)
    return classifier
