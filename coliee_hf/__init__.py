"""Legal retrieval and entailment for the four COLIEE tasks.

Importing the package registers its names with `datasets`, `evaluate` and `transformers`, whichever
is imported first, and loads none of them.
"""

from importlib import import_module
from typing import Any

import wrapt

from coliee_hf.portable.errors import ColieeError as ColieeError

__version__ = "0.1.0"

_REGISTRARS = {
    "datasets": "coliee_hf.hub.register_datasets",
    "evaluate": "coliee_hf.hub.register_metrics",
    "transformers.pipelines": "coliee_hf.hub.register_pipelines",
}
_LAZY = {
    "Corpus": "coliee_hf.split",
    "Document": "coliee_hf.split",
    "Index": "coliee_hf.search",
    "Split": "coliee_hf.split",
    "load_dataset": "coliee_hf.data.builders",
}


def _register(library: Any) -> None:
    import_module(_REGISTRARS[library.__name__]).register()


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'coliee_hf' has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)


for _library in _REGISTRARS:
    wrapt.register_post_import_hook(_register, _library)
