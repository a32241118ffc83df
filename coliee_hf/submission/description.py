"""SystemDescription.txt: what the organisers ask to be told of each run.

It is written from the files of the run, so it stays true whatever settings changed the recipe.
"""

import re
import textwrap
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from coliee_hf import __version__
from coliee_hf.evaluation.saved import Saved
from coliee_hf.files import read_json, read_text
from coliee_hf.portable.language import LANGUAGES
from coliee_hf.text import squeeze

Table = dict[str, Any]

NAME = "SystemDescription.txt"

MODELS_BEFORE = date(2025, 7, 15)
"""In 2026, Tasks 3 and 4 allowed only open models from before this day."""

# The day on which each model of the shipped recipes appeared on the hub, whose records start on
# 2 March 2022. Any other model's is asked of the hub.
_PUBLISHED = {
    "cross-encoder/ms-marco-MiniLM-L6-v2": date(2022, 3, 2),
    "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1": date(2022, 6, 1),
    "cross-encoder/nli-deberta-v3-base": date(2022, 3, 2),
    "google-bert/bert-base-multilingual-cased": date(2022, 3, 2),
    "google-bert/bert-base-uncased": date(2022, 3, 2),
    "HuggingFaceTB/SmolLM2-135M-Instruct": date(2024, 10, 31),
    "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli": date(2022, 3, 2),
    "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli": date(2022, 6, 6),
    "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli": date(2022, 3, 2),
    "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7": date(2022, 8, 22),
    "sentence-transformers/all-MiniLM-L6-v2": date(2022, 3, 2),
    "sentence-transformers/all-mpnet-base-v2": date(2022, 3, 2),
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": date(2022, 3, 2),
}
_HUB_NAME = re.compile(r"[\w-]+/[\w.-]+(@\w+)?")
_RESOURCES = {
    "shipped practice": "the practice statements of coliee-hf, which a closed language model wrote "
    "and labelled in January 2027",
    "own practice": "practice statements of the team's own",
    "corpus": "a corpus of legal text, for pretraining",
}
_METHODS = {
    "bm25": "BM25",
    "tfidf": "TF-IDF",
    "dense": "embeddings",
    "cross-encoder": "a cross-encoder",
    "language-model": "a prompted language model",
    "passages": "passage matching",
    "precedents": "similar past questions",
    "translations": "word translations learned from past questions",
    "statements": "practice statements",
    "structure": "the Code's structure",
    "wording": "rules on negation and conditions",
    "case-facts": "dates and judges",
    "citing": "the fit to each citation",
    "hubness": "closeness to other cases",
    "run-file": "another system's run",
    "ranker": "a learned combination",
    "fusion": "score fusion",
}
_PLUMBING = {"rerank", "first-stage", "aligned", "cross-fit", "context", "evidence", "joint"}
_PLUMBING |= {"coverage", "residual"}


@dataclass(frozen=True)
class Description:
    """One run's entry, and what its author should know before sending it."""

    text: str
    warnings: list[str]


def describe(folder: Path, run: Saved, tag: str, files: list[str]) -> Description:
    recipe = tomllib.loads(read_text(folder / "recipe.toml"))
    system = read_json(folder / "model/coliee.json")
    provenance, warnings = system.get("provenance", {}), []
    lines = [f"Task: {run.task}", f"Tag: {tag}", f"Files: {', '.join(files)}"]
    models = _models(recipe, provenance)
    lines.append("Models:" if models else "Models: none")
    for model, (url, day) in models.items():
        lines.append(f"  {model}, {url}, {f'published {day}' if day else 'date unknown'}")
        if run.task not in ("task1", "task2") and (not day or day >= MODELS_BEFORE):
            warnings.append(
                f"{model} {f'is of {day}' if day else 'has no known date'}, and the rules of 2026 "
                f"allow only open models from before {MODELS_BEFORE}."
            )
    used = provenance.get("resources", ["corpus"] * bool(recipe.get("corpus")))
    lines.append(f"External resources: {'; '.join(_RESOURCES.get(n, n) for n in used) or 'none'}")
    if "shipped practice" in used:
        warnings.append(
            "This run used practice statements that a closed model wrote, and the rules bar closed "
            "models unless the organisers agree."
        )
    size = provenance.get("size", recipe.get("scaled_to", "full"))
    warnings += [f"This run was scaled down (size={size})."] * (size != "full")
    lines += textwrap.wrap(_explanation(recipe, system), 160, subsequent_indent="  ")
    lines += [f"Declared: {warning}" for warning in warnings]
    return Description("".join(f"{line}\n" for line in lines), warnings)


def _scorers(table: Table) -> Iterator[Table]:
    """Every scorer within a scorer's table."""
    if isinstance(table.get("kind"), str):
        yield table
    for key, value in table.items():
        if isinstance(value, dict) and key not in ("retrieve", "stages"):
            yield from _scorers(value)


def _models(recipe: Table, provenance: Table) -> dict[str, tuple[str, date | None]]:
    """The URL and date of each model. A system of format 1 has only its recipe to tell them."""
    named = [part["model"] for part in _scorers(recipe["scorer"]) if "model" in part]
    hub = [model for model in named if _HUB_NAME.fullmatch(model)]
    found: dict[str, tuple[str, date | None]] = {}
    served = provenance.get("served_models", [])
    for model in [*provenance.get("models", hub), *filter(_HUB_NAME.fullmatch, served)]:
        name, _, revision = squeeze(model).partition("@")
        url = f"https://huggingface.co/{name}" + f"/tree/{revision}" * bool(revision)
        found[name] = url, _published(name)
    for name in provenance.get("local_models", [Path(m).name for m in named if m not in hub]):
        found[f"a local model ({squeeze(name)})"] = "no URL", None
    unknown = (name for name in served if not _HUB_NAME.fullmatch(name))
    return found | {f"a served model ({squeeze(name)})": ("no URL", None) for name in unknown}


def _published(name: str) -> date | None:
    if name in _PUBLISHED:
        return _PUBLISHED[name]
    from huggingface_hub import HfApi

    try:
        created = HfApi().model_info(name, timeout=10).created_at
    except Exception:  # whatever the cause, the description says that the date is unknown
        return None
    return created.date() if created else None


def _explanation(recipe: Table, system: Table) -> str:
    parts = list(_scorers(system["scorer"]))
    kinds = (part["kind"] for part in parts if part["kind"] not in _PLUMBING)
    text = f"Explanation: the recipe {recipe['name']} of coliee-hf {__version__}"
    text += f", in {LANGUAGES[system['language']]}," if system.get("language") else ""
    text += f" scores by {', '.join(dict.fromkeys(_METHODS.get(kind, kind) for kind in kinds))}."
    if any(part.get("stages") for part in _scorers(recipe["scorer"])):
        text += " Its model is fine-tuned."
    for part in parts:
        if part["kind"] in ("evidence", "joint"):
            text += f" Y or N comes from the {'given' if part['given'] else 'retrieved'} articles."
    return squeeze(f"{text} Cutoff: {system['cutoff']['kind']} {system['cutoff']['value']:.4g}.")
