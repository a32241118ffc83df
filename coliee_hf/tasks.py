"""Task: the reader, official measure and submission format of each of the four tasks."""

from dataclasses import dataclass
from pathlib import Path

from coliee_hf.evaluation import saved
from coliee_hf.evaluation.judging import LONG_LIST, Measure, judge
from coliee_hf.evaluation.measures import values
from coliee_hf.evaluation.outcome import Outcome
from coliee_hf.evaluation.submission import LONG_SUBMISSION, SUBMISSION, Format, render
from coliee_hf.files import write_json
from coliee_hf.portable.errors import ColieeError
from coliee_hf.run import Answers, Run, top
from coliee_hf.split import Data, Split


@dataclass(frozen=True)
class Task:
    """One of the competition's tasks. In Task 4 an answer is yes if it selects any article."""

    name: str
    measure: Measure
    form: Format

    def load(self, data: str | Path | None = None, year: int | None = None) -> Data:
        """This task's splits, from the organisers' files or else the sample."""
        from coliee_hf.data import load

        return load(self.name, data, year)

    def official(self, answers: Answers, split: Split) -> float:
        """The measure that ranks the competition's runs."""
        if tallies := judge(self.measure, answers, split):
            return tallies[self.measure].value
        raise ColieeError(f"These {self.name} queries have no labels to measure against.")

    def measures(self, answers: Answers, run: Run | None, split: Split) -> dict[str, float]:
        """All of the task's measures, or none if the split has no labels."""
        return values(judge(self.measure, answers, split, run))

    def write(self, outcome: Outcome, folder: Path, tag: str) -> None:
        """Write the submission, metrics.json, answers.json and report.html."""
        from coliee_hf.evaluation import report

        queries, run = outcome.split.queries, outcome.run
        texts = {SUBMISSION: render(self.form, queries, outcome.answers, run, tag)}
        if self.form is Format.TREC:
            long_list = {query: list(docs) for query, docs in top(run, LONG_LIST).items()}
            texts[LONG_SUBMISSION] = render(self.form, queries, long_list, run, tag)
        texts["report.html"] = report.render(outcome, self.measure)
        for name, text in texts.items():
            (folder / name).write_bytes(text.encode(errors="replace"))
        write_json(folder / "metrics.json", outcome.metrics)
        saved.save(outcome, self.measure, folder)


TASKS = {
    task.name: task
    for task in (
        Task("task1", "f1", Format.PAIRS),
        Task("task2", "f1", Format.PAIRS),
        Task("task3", "f2", Format.TREC),
        Task("task4", "accuracy", Format.VERDICTS),
    )
}
