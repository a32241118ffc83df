"""Task: the reader, official measure and submission format of each of the four tasks."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from coliee_hf.evaluation import saved
from coliee_hf.evaluation.evaluating import LONG_LIST, Measure, Rankings, Verdicts, evaluate
from coliee_hf.evaluation.measures import values
from coliee_hf.evaluation.outcome import Outcome, Part
from coliee_hf.files import write_json
from coliee_hf.names import JOINT
from coliee_hf.portable.cutoffs import Cutoff
from coliee_hf.portable.errors import ColieeError
from coliee_hf.run import Answers, top, verdict
from coliee_hf.split import Data, Split
from coliee_hf.submission import checking
from coliee_hf.submission.formats import (
    FORMATS,
    LONG_SUBMISSION,
    QA_SUBMISSION,
    SUBMISSION,
    Format,
    as_answers,
    beside,
    parse,
    render,
    verdicts_of,
)


@dataclass(frozen=True)
class Task:
    """One of the competition's tasks. In Task 4 an answer is yes if it selects any article."""

    name: str
    measure: Measure
    cutoff: Cutoff
    """The usual one, for a scorer that comes without."""

    @property
    def form(self) -> Format:
        return FORMATS[self.name]

    def load(
        self, data: str | Path | None = None, year: int | None = None, language: str | None = None
    ) -> Data:
        """This task's splits, from the organisers' files or else the sample."""
        from coliee_hf.data import load

        return load(self.name, data, year, language)

    def official(self, answers: Answers, split: Split, verdicts: Verdicts | None = None) -> float:
        """The measure that ranks the competition's runs."""
        if measured := evaluate(self.measure, answers, split, verdicts=verdicts):
            return measured[self.measure].value
        raise ColieeError(f"These {self.name} queries have no labels to measure against.")

    def measures(
        self, answers: Answers, run: Rankings | None, split: Split, verdicts: Verdicts | None = None
    ) -> dict[str, float]:
        """All of the task's measures, or none if the split has no labels."""
        return values(evaluate(self.measure, answers, split, run, verdicts))

    def score(
        self,
        path: Path,
        data: Data,
        long_list: Path | None = None,
        part: Part | None = None,
        qa: Path | None = None,
    ) -> dict[str, Any]:
        """Validate a submission, and measure it if its queries have labels.

        Unless they are given, the long list and the `qa` file of Y and N are looked for beside it,
        and its ids tell the part.
        """
        if long_list and self.form is not Format.TREC:
            raise ColieeError(f"{self.name} has no long list; only task3 has.")
        submission = parse(path, self.form)
        found = part or checking.answered_part(submission, data)
        split = getattr(data, found)
        among = f"the {found} queries of {self.name} {data.year or ''}".strip()
        among += " in the sample (name real data with --data)" * (data.source == "sample")
        short = checking.read(submission, split, among)
        rankings, warnings = None, short.warnings
        if not part and found != "test" and data.test.queries:
            warnings.append(f"{path}: these are validation queries, not the test. Check --year.")
        if self.form is Format.TREC:
            if long_list := long_list or beside(path, "L"):
                long = checking.read(parse(long_list, self.form), split, among)
                rankings, warnings = long.answers, warnings + long.warnings
            elif "-L." in path.name:
                rankings = short.answers
                warnings.append(f"{path}: a long list, so only MAP and R@k are meaningful.")
            else:
                warnings.append(f"{path}: has no -L file of its own, so there is no MAP or R@k.")
        verdicts = None
        if self.name == JOINT:
            said = checking.read(verdicts_of(path, qa), split, among)
            verdicts = {query: verdict(answer) for query, answer in said.answers.items()}
            warnings += said.warnings
        return {
            "task": self.name,
            "year": data.year,
            "source": data.source,
            "part": found,
            "queries": len(split.queries),
            "answered": len(short.answers),
            **self.measures(short.answers, rankings, split, verdicts),
            "warnings": warnings,
        }

    def write(self, outcome: Outcome, folder: Path, tag: str) -> None:
        """Write the submission, metrics.json, answers.json and report.html."""
        from coliee_hf.report import page

        queries, run = outcome.split.queries, outcome.run
        texts = {SUBMISSION: render(self.form, queries, outcome.answers, run, tag)}
        if self.form is Format.TREC:
            long_list = {query: list(docs) for query, docs in top(run, LONG_LIST).items()}
            texts[LONG_SUBMISSION] = render(self.form, queries, long_list, run, tag)
        if outcome.verdicts is not None:
            said = as_answers(outcome.verdicts)
            texts[QA_SUBMISSION] = render(Format.VERDICTS, queries, said, {}, tag)
        texts["report.html"] = page.render(outcome, self.measure)
        for name, text in texts.items():
            (folder / name).write_bytes(text.encode(errors="replace"))
        write_json(folder / "metrics.json", outcome.metrics)
        saved.save(outcome, self.measure, folder)


TASKS = {
    task.name: task
    for task in (
        Task("task1", "f1", Cutoff("top")),
        Task("task2", "f1", Cutoff("ratio")),
        Task("task3", "f2", Cutoff("ratio")),
        Task(JOINT, "joint_accuracy", Cutoff("top", at_most=LONG_LIST)),
        Task("task4", "accuracy", Cutoff("any")),
    )
}
