"""Writing a run folder."""

from pathlib import Path

from coliee_hf.experiment import Result
from coliee_hf.files import whole_folder, write_json
from coliee_hf.tasks import TASKS

OUTPUTS = [
    "submission.txt",
    "submission-L.txt",
    "metrics.json",
    "answers.json",
    "report.html",
    "recipe.toml",
    "training.json",
    "model",
]


def write_run(result: Result, out: Path) -> None:
    """Replace the earlier run in `out`, all at once."""
    with whole_folder(out) as draft:
        (draft / "recipe.toml").write_text(result.recipe.toml(), encoding="utf-8")
        if result.notes:
            write_json(draft / "training.json", result.notes)
        if result.outcome:
            tag = "sample" if result.metrics["source"] == "sample" else "colieehf"
            TASKS[result.outcome.data.task].write(result.outcome, draft, tag)
        else:
            write_json(draft / "metrics.json", result.metrics)
        result.system.save(draft / "model")
