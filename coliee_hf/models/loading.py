"""Finding a model's files, and loading them. No model's own code is ever run."""

import json
import os
import platform
import re
import shutil
from functools import cache, lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

from coliee_hf.cache import built_once, cached, digest, digest_files, digest_source, private_folder
from coliee_hf.config import validated
from coliee_hf.files import failing_as, read_json
from coliee_hf.portable.errors import ColieeError
from coliee_hf.provenance import CONFIG_KEY, Provenance
from coliee_hf.text import squeeze

Precision = Literal["auto", "int8", "float", "float32", "bfloat16", "float16"]

_DTYPES = ("float32", "bfloat16", "float16")

TINY, TINY_LM = "tiny", "tiny-lm"
"""Names of random models that are built on the spot, for `size=tiny`."""

SERVER = "server"
"""In a model's place: whichever models the run's chat server has."""

ENTAILMENT_MODEL = "cross-encoder/nli-deberta-v3-base"
RETRIEVAL_MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"

EMBEDDING_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
LANGUAGE_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
MULTILINGUAL = {
    ENTAILMENT_MODEL: "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7",
    RETRIEVAL_MODEL: "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
    EMBEDDING_MODEL: "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    LANGUAGE_MODEL: "Qwen/Qwen3-0.6B",
}
"""What takes the place of each of those defaults for Japanese."""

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
    "[0-9]_*/tokenizer.json",
]


_PICKLED = "pytorch_model*.bin"


def is_local(model: str) -> bool:
    return model in (TINY, TINY_LM) or (model != SERVER and Path(model).expanduser().is_dir())


def locate(model: str) -> Path:
    """The folder of a model: a path, or a hub name with an optional `@revision`."""
    if model in (TINY, TINY_LM):
        from coliee_hf.models.tiny import tiny_model

        return tiny_model(generative=model == TINY_LM)
    return _with_safetensors(Path(model).expanduser() if is_local(model) else _download(model))


@cache
def _download(model: str) -> Path:
    from huggingface_hub import snapshot_download

    name, _, revision = model.partition("@")
    try:
        folder = Path(snapshot_download(name, revision=revision or None, allow_patterns=FILES))
        if not any(folder.rglob("*.safetensors")):
            snapshot_download(name, revision=folder.name, allow_patterns=_PICKLED)
    except (OSError, ValueError) as error:
        raise ColieeError(
            f"The model {model!r} is no folder, nor to be had from the hub: {squeeze(str(error))}"
        ) from error
    return folder


def _with_safetensors(folder: Path) -> Path:
    """A copy of a model that has only `.bin` weights, as older ones do.

    `transformers` reads them with torch's loader for weights alone, which runs no code.
    """
    if any(folder.glob("*.safetensors")) or not (pickled := sorted(folder.glob(_PICKLED))):
        return folder

    def convert(copy: Path) -> None:
        from safetensors.torch import save_file
        from transformers.modeling_utils import load_state_dict

        for file in files(folder):
            (copy / file).parent.mkdir(exist_ok=True)
            shutil.copyfile(folder / file, copy / file)
        with failing_as(f"read the weights in {folder}"):
            shards = (load_state_dict(str(file), weights_only=True) for file in pickled)
            weights = {k: v.contiguous().clone() for shard in shards for k, v in shard.items()}
            save_file(weights, copy / "model.safetensors", {"format": "pt"})

    paths = [*pickled, *(folder / file for file in files(folder))]
    return built_once(
        "converted", _digest(tuple((p, p.stat().st_ctime_ns) for p in paths)), convert
    )


def pinned(model: str) -> str:
    """A name that will mean the same files later: a hub name with its commit, or a full path."""
    if not is_local(model):
        if re.search("@[0-9a-f]{40}$", model):
            return model
        return f"{model.split('@')[0]}@{_download(model).name}"
    return str((locate(model) if model in (TINY, TINY_LM) else Path(model).expanduser()).absolute())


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


def provenance(model: str) -> Provenance:
    """What a model's config says that it was made from, and its own name if it is the hub's."""
    file = locate(model) / "config.json"
    recorded = read_config(file).get(CONFIG_KEY, {}) if file.is_file() else {}
    if not is_local(model):
        own = Provenance(models=(pinned(model),))
    elif file.parent.parent == private_folder("models"):
        own = Provenance(size="tiny")
    else:
        own = Provenance(
            local_models=() if recorded else (Path(model).expanduser().resolve().name,)
        )
    return Provenance.merged([validated(Provenance, recorded, str(file)), own])


def parameters(model: str) -> int:
    """Roughly how many weights each token passes through on this machine."""
    if model == SERVER:
        return 0
    config = read_config(locate(model) / "config.json")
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
    return place, getattr(torch, precision) if precision in _DTYPES else fast_dtype(place)


def resolved(device: str | None, precision: Precision) -> tuple[str, str]:
    """The kind of device and the dtype of `placement`. It is cached, as torch takes seconds."""

    def ask(_: list[int]) -> list[tuple[int, bytes]]:
        place, dtype = placement(device, precision)
        return [(0, f"{place.type} {str(dtype).removeprefix('torch.')}".encode())]

    chosen = (os.environ.get(name) for name in ("CUDA_VISIBLE_DEVICES", "ACCELERATE_USE_CPU"))
    key = digest(_machine(), repr((device, precision, *chosen)))
    kind, dtype = cached([key], ask)[0].decode().split()
    return kind, dtype


@cache
def _machine() -> str:
    cpu = Path("/proc/cpuinfo")
    flags = re.findall(r"\w*bf16\w*", cpu.read_text())[:4] if cpu.exists() else []
    gpus = sorted(Path("/proc/driver/nvidia/gpus").glob("*"))
    return repr((platform.node(), flags, gpus, version("torch"), digest_source("models/*.py")))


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


def load_embedder(folder: Path, device: Any, dtype: Any) -> Any:
    from sentence_transformers import SentenceTransformer

    embedder_modules(folder)
    options = {"dtype": dtype, "use_safetensors": True}
    return SentenceTransformer(str(folder), device=str(device), model_kwargs=options)


def embedder_modules(folder: Path) -> list[dict[str, Any]]:
    """Its list of modules. Code from outside sentence-transformers, or a pickle, is refused."""
    listing = folder / "modules.json"
    for module in (modules := read_json(listing) if listing.exists() else []):
        own = folder / module["path"]
        pickled = any(own.glob("*.bin")) and not any(own.glob("*.safetensors"))
        if pickled or not module["type"].startswith("sentence_transformers."):
            raise ColieeError(f"{listing}: the module {module['type']} would run foreign code.")
    return modules
