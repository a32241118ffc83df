"""Teaches `datasets` the names coliee_task1 ... coliee_task4.

The library runs no loading scripts and has no registry for this, so the function that resolves a
name is wrapped. Every other name passes through.
"""

from functools import partial
from typing import Any

import wrapt

from coliee_hf.data.source import DATASETS, Source


def _register() -> None:
    for module, listing in ("datasets.load", False), ("datasets.inspect", True):
        wrapt.wrap_function_wrapper(module, "dataset_module_factory", partial(_resolve, listing))


def _resolve(listing: bool, wrapped: Any, _: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    name = args[0] if args else kwargs.get("path")
    if not isinstance(name, str) or name not in DATASETS:
        return wrapped(*args, **kwargs)
    from datasets import BuilderConfig
    from datasets.load import BuilderConfigsParameters, DatasetModule

    from coliee_hf.data.tables import config_names

    module = DatasetModule("coliee_hf.data.builders", "", {"dataset_name": name})
    if listing:
        configs = config_names(
            Source(kwargs.get("data_dir"), kwargs.get("language")), DATASETS[name]
        )
        module.builder_configs_parameters = BuilderConfigsParameters(
            builder_configs=[BuilderConfig(config) for config in configs],
            default_config_name=configs[0],
        )
    return module


_register()
