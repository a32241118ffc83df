"""Legal retrieval and entailment for the four COLIEE tasks.

Importing the package registers its names with `datasets`, `evaluate` and `transformers`, whichever
is imported first, and loads none of them.
"""

from importlib import import_module
from typing import Any

import wrapt

from coliee_hf.portable.errors import ColieeError as ColieeError

__version__ = "0.1.0"

_LONGEST_WAIT_SECONDS = (2**31 - 1) // 1000

_LAZY = {
    "Corpus": "coliee_hf.split",
    "Document": "coliee_hf.split",
    "Index": "coliee_hf.search",
    "Server": "coliee_hf.models.server",
    "Split": "coliee_hf.split",
    "Cutoff": "coliee_hf.portable.cutoffs",
    "Recipe": "coliee_hf.recipe",
    "compare": "coliee_hf.comparison",
    "conduct": "coliee_hf.experiment",
    "load": "coliee_hf.data",
    "load_recipe": "coliee_hf.recipe",
    "load_dataset": "coliee_hf.data.builders",
}


def _after_import(library: str, ours: str) -> None:
    """Each of these modules registers its names as the last step of its own import."""
    wrapt.register_post_import_hook(lambda _: import_module(f"coliee_hf.{ours}"), library)


def _limit_timeouts(constants: Any) -> None:
    """A timeout of years is a way to say never, and the hub's HTTP client overflows on it."""
    for name in ("HF_HUB_ETAG_TIMEOUT", "HF_HUB_DOWNLOAD_TIMEOUT"):
        setattr(constants, name, min(getattr(constants, name), _LONGEST_WAIT_SECONDS))


def __dir__() -> list[str]:
    return [*globals(), *_LAZY]


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'coliee_hf' has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)


wrapt.register_post_import_hook(_limit_timeouts, "huggingface_hub.constants")
_after_import("datasets", "hub.register_datasets")
_after_import("evaluate", "hub.register_metrics")
# In two steps, so that it holds whichever of the three is imported first.
_after_import("transformers.pipelines", "portable.pipeline")
_after_import("coliee_hf.portable.pipeline", "hub.pipelines")
