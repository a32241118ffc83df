"""Make `evaluate.load` find our metrics by name, with no network.

`evaluate` has no registry. `load` turns a name into a module path and that into a class; both steps
are wrapped here, for our names only.
"""

from collections.abc import Callable
from typing import Any

import wrapt


def _register() -> None:
    wrapt.wrap_function_wrapper("evaluate.loading", "evaluation_module_factory", _find_module)
    wrapt.wrap_function_wrapper("evaluate.loading", "import_main_class", _find_class)


def _metric(args: tuple[Any, ...]) -> type | None:
    from coliee_hf.evaluation.metrics import METRICS

    return METRICS.get(args[0]) if args else None


def _find_module(original: Callable[..., Any], _: Any, args: Any, kwargs: Any) -> Any:
    from evaluate.loading import ImportableModule

    return ImportableModule(args[0], hash="") if _metric(args) else original(*args, **kwargs)


def _find_class(original: Callable[..., Any], _: Any, args: Any, kwargs: Any) -> Any:
    return _metric(args) or original(*args, **kwargs)


_register()
