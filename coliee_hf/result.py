"""Result: what `conduct` returns, as a notebook or the terminal shows it."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean, stdev
from typing import TYPE_CHECKING

from coliee_hf.cache import digest
from coliee_hf.evaluation.evaluating import labelled, title
from coliee_hf.outputs import own_folder
from coliee_hf.portable.errors import ColieeError
from coliee_hf.record import Record
from coliee_hf.report import tables
from coliee_hf.report.tables import Cell, Table
from coliee_hf.tasks import TASKS

if TYPE_CHECKING:
    import pandas as pd


class Result(Record):
    """`metrics` is what metrics.json holds; `system`, `recipe` and `outcome` have the rest."""

    @property
    def measure(self) -> str | None:
        """The name of the task's official measure."""
        return TASKS[self.outcome.data.task].measure if self.outcome else None

    @property
    def per_query(self) -> pd.DataFrame:
        """Each measure for each labelled query: of the test, or else of validation."""
        import pandas as pd

        for outcome in self.outcome.parts if self.outcome else ():
            measure = TASKS[outcome.data.task].measure
            if queries := labelled(measure, outcome.split):
                columns = {name: scores.each for name, scores in outcome.measured(measure).items()}
                return pd.DataFrame(columns, pd.Index(queries, name="query"))
        raise ColieeError("This run answered no labelled queries.")

    def save(self, folder: str | Path | None = None) -> Path:
        """Write the run folder. By default it is `runs/RECIPE-YEAR`, numbered if that is taken."""
        from coliee_hf.hub.export import write_run

        identity = self._identity()
        if folder is None:
            stamp = "sample" if self.metrics["source"] == "sample" else self.metrics.get("year")
            name = "".join(c if c.isalnum() else "-" for c in self.metrics["recipe"])
            folder = own_folder(
                Path("runs", f"{name}-{stamp or 'own'}"), "run", identity, self.inputs
            )
        write_run(self, out := Path(folder).expanduser(), identity)
        return out

    def _identity(self) -> str:
        said = [self.recipe.toml(), self.system.model_dump_json(), *sorted(self.metrics)]
        for outcome in self.outcome.parts if self.outcome else ():
            split = outcome.split
            said += [repr((split.queries, split.gold, split.labels, outcome.run))]
            said += [split.pool(query).fingerprint for query in split.queries]
        return digest(*said)

    def heading(self, dated: bool = True) -> str:
        facts = [self.metrics.get("task"), dated and self.metrics.get("year")]
        facts += [self.metrics.get("language") == "jp" and "Japanese"]
        facts += [self.metrics["source"] == "sample" and "sample"]
        facts += [self.metrics["size"] != "full" and f"size={self.metrics['size']}"]
        facts += ["practice" in self.metrics and "with practice statements"]
        return f"{self.metrics['recipe']} ({', '.join(str(fact) for fact in facts if fact)})"

    def table(self) -> Table:
        """The measures of validation and of the test."""
        parts = {"validation": "validation_", "test": ""}
        outcomes = self.outcome.parts if self.outcome else []
        names = [name for each in outcomes for name in each.measured(TASKS[each.data.task].measure)]
        rows = [[Cell("Measure"), *(Cell(part.capitalize()) for part in parts)]]
        for name in dict.fromkeys(names):
            values = (self.metrics.get(prefix + name) for prefix in parts.values())
            figures = ("-" if value is None else f"{value:.4f}" for value in values)
            rows.append([Cell(text, name == self.measure) for text in (title(name), *figures)])
        notes = [f"cutoff: {self.system.cutoff}"] * bool(self.system.cutoff)
        notes += [
            f"{key.replace('_', ' ')}: {value:.4g}"
            for key, value in self.metrics.items()
            if key.startswith(("cross_validation", "trial ", "alpha", "truncated", "llm_"))
        ]
        return Table("; ".join([self.heading(), *notes]), rows if names else [])

    def __repr__(self) -> str:
        keys = [key for key in (self.measure, f"validation_{self.measure}") if key in self.metrics]
        figures = "".join(f" {key}={self.metrics[key]:.4f}" for key in keys[:1])
        return f"<Result {self.heading()}{figures}>"

    def _repr_html_(self) -> str:
        return tables.html(self.table())


def summary(results: Sequence[Result], folders: Sequence[Path]) -> Table:
    """The official measure of each run, with its mean and standard deviation over the seeds."""
    measure = str(results[0].measure)
    key = measure if all(measure in r.metrics for r in results) else f"validation_{measure}"
    years: dict[str, list[float]] = {}
    rows = [["Year", "Seed", title(measure), "Folder"]]
    for result, folder in zip(results, folders, strict=True):
        year, value = str(result.metrics.get("year", "-")), result.metrics.get(key)
        shown = "-" if value is None else f"{value:.4f}"
        rows.append([year, str(result.metrics.get("seed", "-")), shown, str(folder)])
        years.setdefault(year, []).extend([] if value is None else [value])
    if len(years) > 1:
        years["all"] = [value for values in years.values() for value in values]
    rows += [
        [year, "mean", f"{fmean(values):.4f} ± {stdev(values):.4f}", ""]
        for year, values in years.items()
        if len(values) > 1
    ]
    part = "the test" if key == measure else "validation"
    note = f"{results[0].heading(dated=False)} on {part}; ± is the standard deviation over runs."
    return Table(note, [[Cell(text) for text in row] for row in rows])
