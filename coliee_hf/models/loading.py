"""Finding a model's files, and loading them. No model's own code is ever run."""

import json
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Literal

from coliee_hf.cache import digest, digest_files
from coliee_hf.files import read_json
from coliee_hf.portable.errors import ColieeError

Precision = Literal["auto", "float32", "bfloat16", "float16"]

TINY, TINY_LM = "tiny", "tiny-lm"
"""Names of random models that are built on the spot, for `size=tiny`."""

ENTAILMENT_MODEL = "cross-encoder/nli-deberta-v3-base"
RETRIEVAL_MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"

EMBEDDING_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
LANGUAGE_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
FILES = [
    "config.json",
    "generation_config.json",
    "model*.safetensors",
    "model.safetensors.index.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "vocab.txt",
    "vocab.json",
    "merges.txt",
    "[st]*.model",
    "chat_template.jinja",
    "modules.json",
    "sentence_bert_config.json",
    "config_sentence_transformers.json",
    "[0-9]_*/config.json",
    "[0-9]_*/model.safetensors",
]


def is_local(model: str) -> bool:
    return model in (TINY, TINY_LM) or Path(model).expanduser().is_dir()


def locate(model: str) -> Path:
    """The folder of a model: a path, or a hub name with an optional `@revision`."""
    if model in (TINY, TINY_LM):
        from coliee_hf.models.tiny import tiny_model

        return tiny_model(generative=model == TINY_LM)
    return Path(model).expanduser() if is_local(model) else _download(model)


@cache
def _download(model: str) -> Path:
    from huggingface_hub import snapshot_download

    name, _, revision = model.partition("@")
    try:
        folder = snapshot_download(
            name,
            revision=revision or None,
            allow_patterns=FILES,
        )
    except (OSError, ValueError) as error:
        cause = str(error).strip().splitlines()[0]
        raise ColieeError(
            f"The model {model!r} is no folder, nor to be had from the hub: {cause}"
        ) from error
    return Path(folder)


def pinned(model: str) -> str:
    """A name that will mean the same files later: a hub name with its commit, or a full path."""
    folder = locate(model)
    return str(folder.absolute()) if is_local(model) else f"{model.split('@')[0]}@{folder.name}"


def files(folder: Path) -> list[Path]:
    """The files that make up a model, relative to its folder. Nothing else is copied or sent."""
    found = {path for pattern in FILES for path in folder.glob(pattern) if path.is_file()}
    return sorted(path.relative_to(folder) for path in found)


def fingerprint(model: str) -> str:
    """What changes when a model's files do."""
    if not is_local(model):
        return pinned(model)
    paths = [locate(model) / file for file in files(locate(model))]
    return _digest(tuple((path, path.stat().st_ctime_ns) for path in paths))


@lru_cache(maxsize=64)
def _digest(files: tuple[tuple[Path, int], ...]) -> str:
    """A checkpoint hashes alike in the cache and in a run folder, so the two share their scores."""
    paths = [path for path, _ in files]
    configs = [json.dumps(read_config(p), sort_keys=True) for p in paths if p.name == "config.json"]
    return digest(*configs, digest_files(path for path in paths if path.name != "config.json"))


def read_config(file: Path) -> dict[str, Any]:
    """A config.json, without the keys that saving a system adds for its travelling pipeline."""
    if not isinstance(config := read_json(file), dict):
        raise ColieeError(f"{file}: not a model's config, which is a JSON object.")
    return {k: v for k, v in config.items() if k not in ("coliee", "custom_pipelines")}


def parameters(model: str) -> int:
    """Roughly how many weights each token passes through."""
    config = read_json(locate(model) / "config.json")
    width = next((config[k] for k in ("hidden_size", "d_model", "dim") if k in config), 768)
    layers = next((config[k] for k in ("num_hidden_layers", "num_layers") if k in config), 12)
    return 12 * width * width * layers


def has_head(architectures: list[str] | None) -> bool:
    """Whether a checkpoint was saved with a classification head."""
    return any(name.endswith("ForSequenceClassification") for name in architectures or ())


def untuned(model: str) -> ColieeError:
    return ColieeError(
        f"{model} has no trained classification head, so its answers would be random. Name a "
        "cross-encoder, or train this one: coliee run jnlp/task4-entailment --set model=NAME"
    )


def load(auto_class: Any, folder: Path, **options: Any) -> Any:
    """Weights from safetensors, never from a pickle."""
    return auto_class.from_pretrained(
        folder, use_safetensors=True, trust_remote_code=False, **options
    )


def load_config(folder: Path) -> Any:
    from transformers import AutoConfig

    return AutoConfig.from_pretrained(folder, trust_remote_code=False)


def load_tokenizer(folder: Path) -> Any:
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(folder, trust_remote_code=False)


def placement(device: str | None, precision: Precision) -> tuple[Any, Any]:
    """The device and dtype for inference. Under `accelerate`, each process has its own device."""
    import torch

    from coliee_hf.models.hardware import fast_dtype
    from coliee_hf.processes import accelerator, state, world_size

    if device is None and world_size() > 1:
        device = state().device
    place = torch.device(device or accelerator() or "cpu")
    return place, fast_dtype(place) if precision == "auto" else getattr(torch, precision)


def load_classifier(folder: Path, dtype: Any, *, new_head: bool = False) -> Any:
    """A sequence classifier. With `new_head`, an encoder that lacks a head gets one for N and Y."""
    from transformers import AutoModelForSequenceClassification

    from coliee_hf.models.hardware import streamline

    options = {}
    if not has_head(load_config(folder).architectures):
        if not new_head:
            raise untuned(str(folder))
        options = {"id2label": {0: "N", 1: "Y"}, "label2id": {"N": 0, "Y": 1}}
    model = load(AutoModelForSequenceClassification, folder, dtype=dtype, **options)
    streamline(model)
    return model


def check_modules(folder: Path) -> None:
    """Refuse an embedding model that names code from outside sentence-transformers, or a pickle."""
    listing = folder / "modules.json"
    for module in read_json(listing) if listing.exists() else ():
        own = folder / module["path"]
        pickled = any(own.glob("*.bin")) and not any(own.glob("*.safetensors"))
        if pickled or not module["type"].startswith("sentence_transformers."):
            raise ColieeError(f"{listing}: the module {module['type']} would run foreign code.")
