"""An embedding model that is only an encoder and a mean or a first token, read from its files.

Such a model runs without sentence-transformers, whose import would double a small job's start-up.
"""

from pathlib import Path
from typing import Any

from coliee_hf.models import loading
from coliee_hf.models.runtime import MAX_TOKENS
from coliee_hf.portable.language import reads_japanese

_POOLINGS = {"pooling_mode_mean_tokens": "mean", "pooling_mode_cls_token": "cls"}
_READ = {"max_seq_length", "do_lower_case", "prompts", "__version__", "similarity_fn_name"}
_USUAL = {
    "model_type": "SentenceTransformer",
    "transformer_task": "feature-extraction",
    "modality_config": {"text": {"method": "forward", "method_output_name": "last_hidden_state"}},
    "module_output_name": "token_embeddings",
}


def load_plain(folder: Path, dtype: Any) -> tuple[Any, Any, dict[str, Any]] | None:
    """The encoder, its tokenizer and how it embeds; None if its files ask for anything more."""
    options = _table(folder / "sentence_bert_config.json")
    options |= _table(folder / "config_sentence_transformers.json")
    if any(
        value and value != _USUAL.get(key) for key, value in options.items() if key not in _READ
    ):
        return None
    if not (settings := _pooling(folder)):
        return None
    from transformers import AutoModel

    if not (tokenizer := loading.load_tokenizer(folder)).is_fast:
        return None
    model = loading.load(AutoModel, folder, dtype=dtype)
    longest = options.get("max_seq_length") or tokenizer.model_max_length
    settings |= {
        "max_length": min(longest, model.config.max_position_embeddings, MAX_TOKENS),
        "lower_case": options.get("do_lower_case", False),
        "prompts": options.get("prompts") or {},
        "reads_japanese": reads_japanese(tokenizer, model.config),
    }
    return model, tokenizer, settings


def _pooling(folder: Path) -> dict[str, Any] | None:
    if not (modules := loading.embedder_modules(folder)):
        return {"pooling": "mean", "normalise": False}
    kinds = [module["type"].rpartition(".")[2] for module in modules]
    if kinds not in (["Transformer", "Pooling"], ["Transformer", "Pooling", "Normalize"]):
        return None
    own = _table(folder / modules[1]["path"] / "config.json")
    modes = [_POOLINGS.get(key, on) for key, on in own.items() if on and "pooling_mode" in key]
    if (
        modes not in (["mean"], ["cls"])
        or modules[0]["path"]
        or not own.get("include_prompt", True)
    ):
        return None
    return {"pooling": modes[0], "normalise": "Normalize" in kinds}


def _table(file: Path) -> dict[str, Any]:
    return loading.read_config(file) if file.is_file() else {}
