"""Each default recipe: a whole run, then its saved system answering alone."""

import tempfile
from pathlib import Path

from benchmarks.timing import COLIEE, command, show
from coliee_hf.files import read_json
from coliee_hf.tasks import TASKS


def recipe(task: str, data: Path) -> None:
    """Seconds are the processor's. Answering in float32 shows what bfloat16 costs in quality."""
    real = ["--data", data, *([] if task == "task1" else ["--year=2020"])]
    for where, options in [("the sample", []), ("real data", real)]:
        with tempfile.TemporaryDirectory() as scratch:
            steps: dict[str, list[str]] = {"whole run": [task], "answering": [f"{scratch}/0"]}
            if options and task != "task1":
                steps["answering in float32"] = [f"{scratch}/0", "--set=precision=float32"]
            for number, (step, source) in enumerate(steps.items()):
                out = Path(scratch, str(number))
                cost = command(*COLIEE, "run", *source, *options, "--out", out)
                metrics, measure = read_json(out / "metrics.json"), TASKS[task].measure
                names = [measure, f"validation_{measure}", f"cross_validation_{measure}"]
                values = [f"{name} {metrics[name]:.4f}" for name in names if name in metrics]
                note = ", ".join([f"{cost.gigabytes:.1f} GB", *values])
                show(f"`{task}` on {where}, {step}", cost.processor_seconds, note)
