"""Writing a run folder, and within it a model that the hub's libraries can load."""

import shutil
from dataclasses import asdict
from pathlib import Path
from typing import Any

from coliee_hf import portable
from coliee_hf.files import write_json
from coliee_hf.hub import cards
from coliee_hf.models import loading
from coliee_hf.outputs import atomic_directory
from coliee_hf.record import Record
from coliee_hf.scorers import CrossEncoder, Evidence, Rerank
from coliee_hf.system import PRACTICE_FILE, SYSTEM_FILE, System
from coliee_hf.tasks import TASKS

OUTPUTS = [
    "submission.txt",
    "submission-L.txt",
    "submission-QA.txt",
    "metrics.json",
    "answers.json",
    "report.html",
    "recipe.toml",
    "training.json",
    "model",
]
WEIGHTS_AND_SETTINGS = [
    SYSTEM_FILE,
    PRACTICE_FILE,
    *loading.FILES,
    *(f"parts/*/{name}" for name in loading.FILES),
]
TRAVELLING_CODE = sorted(Path(portable.__file__).parent.glob("[a-z]*.py"))

# Under one of our three names, this would demand trust_remote_code even with the package installed.
_TRAVELLING_PIPELINE = {
    "coliee-checkpoint": {
        "impl": "pipeline.CheckpointPipeline",
        "pt": ["AutoModelForSequenceClassification"],
    }
}


def write_run(result: Record, out: Path, identity: str = "") -> None:
    """Replace the earlier run in `out`, all at once."""
    with atomic_directory(out, "run", identity, result.inputs) as draft:
        (draft / "recipe.toml").write_text(result.recipe.toml(), encoding="utf-8")
        if result.notes:
            write_json(draft / "training.json", result.notes)
        if result.outcome:
            tag = "sample" if result.metrics["source"] == "sample" else "colieehf"
            TASKS[result.outcome.data.task].write(result.outcome, draft, tag)
        else:
            write_json(draft / "metrics.json", result.metrics)
        portability = write_model(result.system, draft / "model")
        cards.write(result, portability, draft / "model")


def write_model(system: System, folder: Path) -> cards.Portability:
    """Save a system. A classifier at its top also gets the code to run without this package."""
    saved = system.save(folder)
    file = folder / "config.json"
    config: dict[str, Any] = (
        loading.read_config(file) if file.exists() else {"model_type": "coliee"}
    )
    found = [s for s in saved.scorer.walk() if isinstance(s, CrossEncoder) and s.model == "."]
    portability: cards.Portability = "none"
    if found and loading.has_head(config.get("architectures")):
        model, last = found[0], saved.scorer
        while isinstance(last, Rerank) or (isinstance(last, Evidence) and not last.join):
            last = last.second if isinstance(last, Rerank) else last.scorer
        portability = "whole" if last is model and saved.cutoff else "part"
        config["custom_pipelines"] = _TRAVELLING_PIPELINE
        config["coliee"] = {
            "shape": saved.shape,
            "reading": model.reading,
        }
        if saved.cutoff and portability == "whole":
            config["coliee"] |= {"output": model.output, "cutoff": asdict(saved.cutoff)}
        for source in TRAVELLING_CODE:
            shutil.copyfile(source, folder / source.name)
    write_json(file, config)
    return portability
