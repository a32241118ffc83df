"""Fine-tuning on pairs or single texts: classification, regression and listwise ranking."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn import functional
from transformers.trainer_pt_utils import get_length_grouped_indices

from coliee_hf import processes
from coliee_hf.evaluation.measures import accuracy
from coliee_hf.portable.batching import PairModel
from coliee_hf.portable.errors import ColieeError
from coliee_hf.progress import log
from coliee_hf.training import loop
from coliee_hf.training.examples import Example
from coliee_hf.training.memory import fit_batch
from coliee_hf.training.settings import Settings
from coliee_hf.training.stage import TrainerStage


def _listwise(scores: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    """Softmax cross-entropy within each list. A list starts at its one right document."""
    lists = scores.tensor_split(labels.nonzero().flatten()[1:].tolist())
    return torch.stack([own.logsumexp(0) - own[0] for own in lists]).mean()


_SLICE, _PROBES = 6, 64
_LOSSES: dict[str, Any] = {
    "classification": functional.binary_cross_entropy_with_logits,
    "regression": functional.mse_loss,
    "listwise": _listwise,
}


def fine_tune(
    reader: PairModel,
    epochs: list[list[Example]],
    stage: TrainerStage,
    objective: str,
    line: tuple[float, float],
    lora: int,
    settings: Settings,
    work: Path,
) -> tuple[Any, dict[str, Any]]:
    """Train on the first window of each pair. Returns the model and notes on the training.

    The loss sees each score through `line`, a slope and a shift.
    """
    slope, shift = line
    pairs = {pair for epoch in epochs for example in epoch for pair, _ in example}
    tokens = reader.tokenize(pairs)
    lengths, truncated = {}, 0
    for pair in pairs:
        grid = reader.windows(pair, tokens)
        lengths[pair] = len(grid[0][0].ids)
        truncated += len(grid) * len(grid[0]) > 1
    log.info("%d of %d pairs are cut to %d tokens", truncated, len(pairs), reader.max_length)

    on_cpu = processes.accelerator() is None
    # A list mixes short and long documents, so on a CPU its pairs go through in slices by length.
    sliced = objective == "listwise" and on_cpu

    def collate(examples: list[Example]) -> loop.Batch:
        asked, targets = zip(*(row for example in examples for row in example), strict=True)
        order = torch.tensor([lengths[pair] for pair in asked]).argsort(stable=True)
        slices = [
            reader.collate([reader.windows(asked[at], tokens)[0][0] for at in part], multiple=8)
            for part in order.split(_SLICE if sliced else len(asked))
        ]
        return {"slices": slices, "places": order.argsort(), "labels": torch.tensor(targets)}

    def loss(model: Any, batch: loop.Batch) -> torch.Tensor:
        if on_cpu:
            fit_batch(reader.model, sum(part["input_ids"].numel() for part in batch["slices"]))
        scores = torch.cat([reader.log_odds(model, part) for part in batch["slices"]])
        return _LOSSES[objective](slope * scores[batch["places"]] + shift, batch["labels"])

    generator = torch.Generator().manual_seed(settings.seed)
    items = _by_length(epochs, lengths, stage.batch_size, generator)
    model = _with_lora(reader.model, lora) if lora else reader.model
    notes = loop.train(model, reader.tokenizer, items, collate, loss, stage, settings, work)
    notes |= {"pairs": len(pairs), "truncated_pairs": truncated}
    return model.merge_and_unload() if lora else model, notes


def regression_line(reader: PairModel, examples: list[Example]) -> tuple[float, float]:
    """The slope and shift that give a trained head's log-odds the targets' spread and mean.

    Squeezing scores of ±10 into 0 and 1 by training would wipe out what the model knows.
    """
    scores, targets = _scored(reader, examples[:_PROBES])
    if scores.std() < 1:
        return 1.0, 0.0
    slope = np.std(targets) / scores.std() or 1.0
    return float(slope), float(np.mean(targets) - slope * scores.mean())


def freeze(model: Any, share: float) -> None:
    """Keep the lowest layers from learning, and all that feeds them, so they need no gradients."""
    lists = (
        (owner, part)
        for owner in model.base_model.modules()
        for part in owner.children()
        if isinstance(part, torch.nn.ModuleList)
    )
    encoder, layers = max(lists, key=lambda found: len(found[1]))
    encoder.requires_grad_(False)  # DeBERTa and MPNet keep their relative positions there
    layers[round(share * len(layers)) :].requires_grad_(True)
    model.get_input_embeddings().requires_grad_(False)
    for name, weights in model.named_parameters():
        weights.requires_grad &= "embeddings" not in name


def measure(reader: PairModel, examples: list[Example]) -> float:
    """The share of pairs that the model puts on the right side of even odds."""
    reader.model.eval()
    scores, targets = _scored(reader, examples)
    said = ["NY"[score > 0] for score in scores.tolist()]
    return accuracy(said, ["NY"[int(target)] for target in targets])


def _scored(reader: PairModel, examples: list[Example]) -> tuple[np.ndarray, tuple[float, ...]]:
    """Each pair's log-odds, and its target."""
    pairs, targets = zip(*(row for example in examples for row in example), strict=True)
    return np.array([score for _, score in sorted(reader.score(pairs))]), targets


def _by_length(
    epochs: list[list[Example]], lengths: dict[Any, int], size: int, generator: torch.Generator
) -> list[Example]:
    """All epochs in a row, as batches of like length in random order."""
    items: list[Example] = []
    rest: list[Example] = []
    for epoch in epochs:
        examples = rest + epoch
        longest = [max(lengths[pair] for pair, _ in example) for example in examples]
        order = get_length_grouped_indices(longest, size, generator=generator)
        for batch in torch.randperm(len(order) // size, generator=generator).tolist():
            items += [examples[at] for at in order[batch * size : (batch + 1) * size]]
        rest = [examples[at] for at in order[len(order) // size * size :]]
    return items + rest


def _with_lora(model: Any, rank: int) -> Any:
    try:
        from peft import LoraConfig, get_peft_model
    except ImportError:
        raise ColieeError("LoRA needs peft. Install it with: pip install peft") from None
    heads = ["classifier", "score"]
    config = LoraConfig(
        r=rank, lora_alpha=2 * rank, target_modules="all-linear", modules_to_save=heads
    )
    return get_peft_model(model, config)
