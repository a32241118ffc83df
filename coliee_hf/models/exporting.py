"""Exporting a model, and checking each graph against torch before it is trusted."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from coliee_hf.data.source import Source
from coliee_hf.files import write_json
from coliee_hf.models import loading, runtime
from coliee_hf.models.graph import Graph, can_merge, layers
from coliee_hf.models.pooling import load_plain
from coliee_hf.models.runtime import Session, Tokens
from coliee_hf.portable.language import reads_japanese
from coliee_hf.progress import log
from coliee_hf.split import Split

_CALIBRATION, _CHECKS, _LONG_CHECKS, _JOINED = 8, 12, 6, 8
_EXACT = 1e-3
_LOGIT_ERROR, _SHARE_OF_SPREAD, _VECTOR_ERROR = 0.3, 0.1, 0.12
"""What int8 may cost: in logits, also as a share of their spread; in a unit vector's length."""


def export(source: Path, role: str, folder: Path) -> None:
    """Write the graphs that hold. With none, the model stays on torch."""
    log.info("Exporting %s", source)
    loaded = _classifier(source) if role == "classifier" else load_plain(source, torch.float32)
    if loaded is None:
        return
    model, tokenizer, settings = loaded
    probes = partial(_probes, _samples(tokenizer, model.config), tokenizer, model.config, role)
    texts = probes(_CALIBRATION + _CHECKS)
    inputs = _inputs(model, texts[:_CALIBRATION])
    checks = texts[_CALIBRATION:]
    merges = role == "classifier" and can_merge(model)
    if merges:  # which leaves a short text as it is
        checks += probes(_LONG_CHECKS, joined=_JOINED)
    expected = _summary([_forward(model, text) for text in checks], role)
    words = model.get_input_embeddings().weight.detach()
    is_half = all(rows.half().float().equal(rows) for rows in words.split(4096))
    np.save(folder / runtime.WORDS, words.half() if is_half else words)

    def holds(graph: Graph, precision: str, allowed: float) -> bool:
        try:
            graph.save(folder / f"{precision}.onnx", role == "classifier")
            found = _summary(list(Session(folder, precision).run(checks)), role)
            error = float(np.sqrt(np.square(found - expected).sum(axis=1).mean()))
        except Exception as fault:  # a variant of the architecture that the graph does not know
            log.info("%s has no %s graph: %s", source, precision, fault)
            error = np.inf
        settings[f"{precision}_error"] = error
        for file in () if error <= allowed else folder.glob(f"{precision}.*"):
            file.unlink()
        return error <= allowed

    allowed = _VECTOR_ERROR
    if role == "classifier":
        allowed = min(_LOGIT_ERROR, _SHARE_OF_SPREAD * float(np.sqrt(expected.var(axis=0).sum())))
    if holds(Graph(model, {}), "float32", _EXACT):
        plans = [{"merges": True}] * merges + [{}] * (model.config.model_type != "deberta-v2")
        any(holds(Graph(model, inputs, **p), "int8", allowed) for p in [*plans, {"careful": True}])
    if role == "embedder":
        tokenizer.backend_tokenizer.save(str(folder / runtime.TOKENIZER))
    write_json(folder / runtime.SETTINGS, settings)


def _classifier(source: Path) -> tuple[Any, Any, dict[str, Any]]:
    from transformers import AutoModelForSequenceClassification

    if not loading.has_head(loading.load_config(source).architectures):
        raise loading.untuned(str(source))
    model = loading.load(AutoModelForSequenceClassification, source, dtype=torch.float32)
    return model, loading.load_tokenizer(source), {}


def _samples(tokenizer: Any, config: Any) -> list[Split]:
    """The sample's questions, in each of the model's languages."""
    return [
        Source(None, language, announce=False).load("task4").test
        for language in ("en", "jp")[: 1 + reads_japanese(tokenizer, config)]
    ]


def _probes(
    splits: list[Split], tokenizer: Any, config: Any, role: str, count: int, joined: int = 1
) -> list[Tokens]:
    """Questions with their own articles and with others: those of `joined` questions a text."""
    labels = map(str, config.id2label.values())
    premise_first = any(label.lower().startswith("entail") for label in labels)
    probes = []
    for at in range(count):
        split = splits[at % len(splits)]
        queries = list(split.queries)
        owners = queries[at - (at % 3 == 2) :][:joined]
        articles = [article for query in owners for article in split.candidates[query].values()]
        texts = [split.queries[queries[at]], "\n".join(article.text for article in articles)]
        texts = [texts[at % 3 > 0]] if role == "embedder" else texts[:: -1 if premise_first else 1]
        longest = min(config.max_position_embeddings - 2, 256)
        found = tokenizer(*texts, truncation=True, max_length=longest)
        ids = found["input_ids"]
        probes.append((ids, found.get("token_type_ids", [0] * len(ids))))
    return probes


@torch.inference_mode()
def _forward(model: Any, text: Tokens) -> np.ndarray:
    types = {"token_type_ids": torch.tensor([text[1]])} if any(text[1]) else {}
    output = model(input_ids=torch.tensor([text[0]]), **types)[0]
    return output.reshape(-1, output.shape[-1]).numpy()


def _summary(outputs: list[np.ndarray], role: str) -> np.ndarray:
    """What is compared of each text: its logits less their mean, or its mean vector's direction."""
    rows = np.array([output.mean(axis=0) for output in outputs])
    if role == "embedder":
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)
    return rows - rows.mean(axis=1, keepdims=True) * (rows.shape[1] > 1)


def _inputs(model: Any, texts: list[Tokens]) -> dict[Any, np.ndarray]:
    """For each linear map, the mean of its inputs' channels, and below it their largest size."""
    seen: dict[Any, list[np.ndarray]] = {}
    length = 0

    def record(linear: Any, given: tuple[torch.Tensor, ...]) -> None:
        if given[0].shape[1] == length:  # DeBERTa's positions pass through these maps too
            x = given[0][0].numpy()
            seen.setdefault(linear, []).append(np.stack([x.mean(axis=0), abs(x).max(axis=0)]))

    maps = [m for layer in layers(model) for m in layer if isinstance(m, torch.nn.Linear)]
    hooks = [linear.register_forward_pre_hook(record) for linear in maps]
    for text in texts:
        length = len(text[0])
        _forward(model, text)
    for hook in hooks:
        hook.remove()
    return {
        m: np.stack([np.mean(own, axis=0)[0], np.max(own, axis=0)[1]]) for m, own in seen.items()
    }
