"""Model cards, from the templates in `model_cards/`."""

import os
import platform
import re
import sys
from pathlib import Path
from typing import Any, Literal

from huggingface_hub import EvalResult, ModelCardData
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from coliee_hf import __version__
from coliee_hf.models import loading
from coliee_hf.processes import world_size
from coliee_hf.record import Record
from coliee_hf.scorers import RunFile, Scorer
from coliee_hf.scorers.neural.base import ModelScorer

Portability = Literal["none", "part", "whole"]
"""How much of a system runs without this package: nothing, its model, or its model and cutoff."""

PLACEHOLDER = "path/to/model"
"""Where a card names the model. Pushing puts the repository's id there."""

CARD, FIGURE, LICENCE = "README.md", "vocabulary.svg", "LICENSE.md"

_MEASURES = ("precision", "recall", "f1", "f2", "map", "accuracy", "joint_accuracy")
# A wheel has the templates beside this file; a checkout has them at its top.
_TEMPLATES = [Path(__file__).parent / "model_cards", Path(__file__).parents[2] / "model_cards"]


def write(result: Record, portability: Portability, folder: Path) -> None:
    """Write the card, and for a new vocabulary the figure that compares it with its base."""
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["text"] = _as_text
    system = result.system
    vocabulary = next((note for note in result.notes if "shared_tokens" in note), None)
    results = [
        (part, name, result.metrics[key])
        for part, prefix in (("validation", "validation_"), ("test", ""))
        for name in _MEASURES
        if (key := prefix + name) in result.metrics
    ]
    recipe = result.recipe.replace(corpus=None, scorer=_without_paths(result.recipe.scorer))
    recipe = recipe.replace(trials=(), report_to=(), practice=bool(recipe.practice))
    card = environment.get_template(f"{system.shape if system.cutoff else 'encoder'}.md").render(
        metadata=_metadata(result, results).to_yaml(),
        system=system,
        size=system.provenance.size,
        results=results,
        recipe=recipe.toml(),
        portability=portability,
        vocabulary=vocabulary,
        placeholder=PLACEHOLDER,
        hardware=_hardware(),
        seconds=result.metrics["seconds"],
        version=__version__,
    )
    (folder / CARD).write_text(card, encoding="utf-8")
    terms = environment.get_template(LICENCE).render(models=system.provenance.models)
    (folder / LICENCE).write_text(terms, encoding="utf-8")
    if vocabulary:
        figure = environment.get_template(FIGURE).render(vocabulary)
        (folder / FIGURE).write_text(figure, encoding="utf-8")


def _as_text(value: Any) -> str:
    """Punctuation as character references, which Markdown and HTML both leave alone."""
    return re.sub(r"[^\w /.,-]|_", lambda mark: f"&#{ord(mark[0])};", str(value))


def _without_paths(scorer: Scorer) -> Scorer:
    if isinstance(scorer, ModelScorer) and Path(scorer.model).expanduser().is_dir():
        return scorer.replace(model="a local model")
    if isinstance(scorer, RunFile):
        return scorer.replace(path=scorer.path.name)
    return scorer.map(_without_paths)


def _metadata(result: Record, results: list[tuple[str, str, float]]) -> ModelCardData:
    system = result.system
    from_scratch = any("shared_tokens" in note for note in result.notes)
    # The hub reads several bases as a merge, and one as the model that was fine-tuned.
    parts = [part for part in system.scorer.walk() if isinstance(part, ModelScorer)]
    trained = [loading.provenance(part.model) for part in parts if loading.is_local(part.model)]
    bases = sorted({name.split("@")[0] for provenance in trained for name in provenance.models})
    dataset = {"coliee": "coliee", "sample": "coliee-hf-sample", "own": "own"}[system.source]
    dataset = "-".join(filter(None, [dataset, system.task]))
    tag = "text-ranking" if system.shape == "retrieval" else "text-classification"
    measured = [
        EvalResult(
            tag,
            dataset,
            f"{dataset} {system.year or ''}".strip(),
            name,
            round(value, 4),
            dataset_split=part,
        )
        for part, name, value in results
    ]
    return ModelCardData(
        model_name=system.name,
        base_model=bases[0] if len(bases) == 1 and not from_scratch else None,
        datasets=[dataset],
        license="other",
        license_name="base-model-and-data-terms",
        license_link=LICENCE,
        language={"en": "en", "jp": "ja", None: None}[system.language],
        library_name="transformers",
        pipeline_tag=tag if system.cutoff else None,
        tags=["legal", "coliee", "coliee-hf"],
        eval_results=measured or None,
    )


def _hardware() -> str:
    torch = sys.modules.get("torch")  # a run that never loaded torch used no GPU
    if torch and torch.cuda.is_initialized():
        return f"{world_size()} × {torch.cuda.get_device_name()}"
    return f"{os.cpu_count()} {platform.machine()} CPU cores"
