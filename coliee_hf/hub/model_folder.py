"""What `transformers.pipeline` loads in a model's place, as a system may have several or none."""

from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import snapshot_download
from transformers import PreTrainedConfig, PreTrainedModel

from coliee_hf.hub import cards
from coliee_hf.hub.export import WEIGHTS_AND_SETTINGS
from coliee_hf.models.loading import Precision
from coliee_hf.portable.errors import ColieeError

_HUB_OPTIONS = ("revision", "token", "cache_dir", "local_files_only")
_HARMLESS = {"config", "trust_remote_code", "code_revision", *_HUB_OPTIONS}


class Default(str):
    """The name of a model that nobody chose, which another may therefore stand in for."""


class SystemConfig(PreTrainedConfig):
    """The config of a saved system that has no single checkpoint at its top."""

    model_type = "coliee"


class ModelFolder(PreTrainedModel):
    """A model's files, and the options for loading them. The pipeline opens it."""

    config_class = SystemConfig

    def __init__(self, name: str, options: dict[str, Any]) -> None:
        super().__init__(SystemConfig())
        self.name, self.options = name, options
        self.anchor = torch.nn.Parameter(torch.empty(0))  # gives it a device

    @classmethod
    def from_pretrained(cls, name: str, **options: Any) -> ModelFolder:
        """It fails at nothing itself, as `pipeline` would then try the stock class instead."""
        return cls(name, options)

    @cached_property
    def folder(self) -> Path:
        if Path(self.name).is_dir():
            return Path(self.name)
        hub: dict[str, Any] = {key: self.options.get(key) for key in _HUB_OPTIONS}
        wanted = [*WEIGHTS_AND_SETTINGS, cards.CARD, cards.LICENCE]
        return Path(snapshot_download(self.name, allow_patterns=wanted, **hub))

    def placement(self) -> tuple[Any, Precision]:
        """Any device that `device_map` names, and the precision. Other options are refused."""
        options = {k: v for k, v in self.options.items() if k[0] != "_" and k not in _HARMLESS}
        dtype = options.pop("dtype", None) or options.pop("torch_dtype", None) or "auto"
        device = options.pop("device_map", None)
        if isinstance(device, dict) and device.keys() == {""}:
            device = device[""]
        if isinstance(device, dict) or device in ("balanced", "balanced_low_0", "sequential"):
            raise ColieeError("These pipelines run on one device. Name it with device=.")
        if options:
            raise ColieeError(
                f"These pipelines do not take model_kwargs[{min(options)!r}]. "
                "Load the model yourself, and pass it with its tokenizer."
            )
        precision: Any = str(dtype).removeprefix("torch.")
        return None if device == "auto" else device, precision
