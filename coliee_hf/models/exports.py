"""Which models ONNX Runtime can run, and where the cache keeps their exports."""

from pathlib import Path
from typing import Literal

from coliee_hf.cache import built_once, digest, digest_source, private_folder
from coliee_hf.models import loading
from coliee_hf.models.runtime import MAX_TOKENS, Session

Role = Literal["classifier", "embedder"]

LARGE_JOB = 256
"""From this many texts or pairs on, int8 repays an export."""

_MODULES = ("nodes", "quantizing", "graph", "exporting", "pooling", "runtime")
CODE = tuple(f"models/{name}.py" for name in _MODULES)

_TYPES = ("bert", "camembert", "deberta-v2", "mpnet", "roberta", "xlm-roberta")
_NARROWEST = 128


def session(model: str, role: Role, int8: bool) -> Session | None:
    """The model on ONNX Runtime, or None where torch must run it.

    Only int8 has a model exported. float32 uses an export if there is one, as it gives what torch
    gives.
    """
    key = digest(loading.fingerprint(model), role, digest_source(*CODE))
    if not (private_folder("exports") / key).exists() and not (int8 and is_supported(model)):
        return None

    def build(draft: Path) -> None:
        from coliee_hf.models.exporting import export

        export(loading.locate(model), role, draft)

    folder, precision = built_once("exports", key, build), "int8" if int8 else "float32"
    return Session(folder, precision) if (folder / f"{precision}.onnx").exists() else None


def is_supported(model: str) -> bool:
    """Whatever else a config may change, the check against torch finds."""
    file = loading.locate(model) / "config.json"
    config = loading.read_config(file) if file.is_file() else {}
    return (
        config.get("model_type") in _TYPES
        and config.get("hidden_size", 0) >= _NARROWEST
        and config.get("max_position_embeddings", 0) <= MAX_TOKENS + 2
    )
