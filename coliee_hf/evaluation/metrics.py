"""The measures as `evaluate` metrics. Unlike `evaluate`'s own, they check the type of every row."""

from collections.abc import Iterable, Mapping
from itertools import repeat
from numbers import Real
from reprlib import repr as brief
from typing import Any

import evaluate
import numpy as np
from datasets import Features, List, Value

from coliee_hf.evaluation import measures
from coliee_hf.portable.errors import ColieeError


class _Metric(evaluate.Metric):
    """A metric whose rows are lists of ids."""

    feature: Any = List(Value("string"))
    reference: Any = None
    expected = "a list of ids as strings, such as ['3', '4']"

    @staticmethod
    def fits(row: Any) -> bool:
        listed = isinstance(row, list | tuple) or (isinstance(row, np.ndarray) and row.ndim == 1)
        return listed and all(map(isinstance, row, repeat(str)))

    def _info(self) -> evaluate.MetricInfo:
        return evaluate.MetricInfo(
            description=self.__doc__,
            citation="",
            inputs_description=f"Each prediction and each reference is {self.expected}.",
            features=Features(predictions=self.feature, references=self.reference or self.feature),
        )

    def compute(self, *, predictions: Any = None, references: Any = None, **options: Any) -> Any:
        """Measure these predictions and any that were added before."""
        if self.writer is not None or self.num_process > 1:
            return super().compute(predictions=predictions, references=references, **options)
        # Nothing has to be gathered, so the rows need not go through an Arrow file and back.
        said, truth = self._rows("predictions", predictions), self._rows("references", references)
        return self._compute(said, truth, **options)

    def add_batch(self, *, predictions: Any = None, references: Any = None, **more: Any) -> None:
        """Add a prediction and a reference for each of several queries."""
        said, truth = self._rows("predictions", predictions), self._rows("references", references)
        measures.check_paired(said, truth)
        super().add_batch(predictions=said, references=truth, **more)

    def add(self, *, prediction: Any = None, reference: Any = None, **more: Any) -> None:
        """Add one query's prediction and reference."""
        self.add_batch(
            predictions=[more.pop("predictions", prediction)],
            references=[more.pop("references", reference)],
            **more,
        )

    def _rows(self, name: str, column: Any) -> list[Any]:
        if isinstance(column, str | Mapping | set) or not isinstance(column, Iterable):
            raise ColieeError(f"{name} must be a list with one row a query, not {brief(column)}.")
        rows = list(column)
        for number, row in enumerate(rows):
            if not self.fits(row):
                raise ColieeError(f"{name}[{number}] must be {self.expected}, not {brief(row)}.")
        return rows


class ColieeF1(_Metric):
    """Precision, recall and F1 of pooled counts: Tasks 1 and 2. Takes average="macro"."""

    _compute = staticmethod(measures.f1)


class ColieeF2(_Metric):
    """Precision, recall and F2, averaged over queries: Task 3. average="micro" pools the counts."""

    _compute = staticmethod(measures.f2)


class ColieeMap(_Metric):
    """Mean average precision of rankings, best first."""

    def _compute(self, predictions: measures.Lists, references: measures.Lists) -> dict[str, float]:
        return {"map": measures.mean_average_precision(predictions, references)}


class ColieeRecallAtK(_Metric):
    """Recall of rankings, best first, at each depth in k=[5, 10, 30]. Takes average="micro"."""

    _compute = staticmethod(measures.recall_at_k)


class ColieeAccuracy(_Metric):
    """The share of right yes/no answers: Task 4."""

    feature = Value("string")
    expected = "'Y' or 'N'"

    @staticmethod
    def fits(row: Any) -> bool:
        return isinstance(row, str) and row in ("Y", "N")

    def _compute(self, predictions: list[str], references: list[str]) -> dict[str, float]:
        return {"accuracy": measures.accuracy(predictions, references)}


class ColieeJointAccuracy(_Metric):
    """The share of questions with the right label and all the gold articles: Task 3 from 2026."""

    feature = Features(articles=List(Value("string")), label=Value("string"))
    expected = "a dict such as {'articles': ['3', '4'], 'label': 'Y'}"
    _compute = staticmethod(measures.joint_accuracy)

    @staticmethod
    def fits(row: Any) -> bool:
        is_whole = isinstance(row, Mapping) and row.keys() == {"articles", "label"}
        return is_whole and _Metric.fits(row["articles"]) and ColieeAccuracy.fits(row["label"])


class _Graded(_Metric):
    """A metric whose references may also give each judged id a grade."""

    reference = Features(ids=List(Value("string")), grades=List(Value("float64")))
    measure: Any

    def _rows(self, name: str, column: Any) -> list[Any]:
        if (
            name != "references"
            or not isinstance(column, Iterable)
            or isinstance(column, str | Mapping)
        ):
            return super()._rows(name, column)
        rows = list(column)
        ids = super()._rows(name, [list(row) if isinstance(row, Mapping) else row for row in rows])
        grades = [[*row.values()] if isinstance(row, Mapping) else [1] * len(row) for row in rows]
        if not all(isinstance(grade, Real) for own in grades for grade in own):
            raise ColieeError("A reference's grades must be numbers, as in {'3': 2, '4': 0}.")
        return [{"ids": own, "grades": given} for own, given in zip(ids, grades, strict=True)]

    def _compute(self, predictions: Any, references: Any, **options: Any) -> dict[str, float]:
        judged = [dict(zip(row["ids"], row["grades"], strict=True)) for row in references]
        result = self.measure(predictions, judged, **options)
        return result if isinstance(result, dict) else {"mrr": result}


class ColieeNdcg(_Graded):
    """nDCG of rankings, best first, at each depth in k=10. Takes judged_only=True."""

    measure = staticmethod(measures.ndcg)


class ColieePrecisionAtK(_Graded):
    """Precision of rankings, best first, at each depth in k=[5, 10]. Takes judged_only=True."""

    measure = staticmethod(measures.precision_at_k)


class ColieeMrr(_Graded):
    """Mean reciprocal rank of rankings, best first. Takes judged_only=True."""

    measure = staticmethod(measures.mean_reciprocal_rank)


METRICS = {
    "coliee_joint_accuracy": ColieeJointAccuracy,
    "coliee_ndcg": ColieeNdcg,
    "coliee_precision_at_k": ColieePrecisionAtK,
    "coliee_mrr": ColieeMrr,
    "coliee_f1": ColieeF1,
    "coliee_f2": ColieeF2,
    "coliee_map": ColieeMap,
    "coliee_recall_at_k": ColieeRecallAtK,
    "coliee_accuracy": ColieeAccuracy,
}
