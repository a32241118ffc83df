"""The organisers' submission formats: writing them, and reading their lines."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Literal
from urllib.parse import quote

import numpy as np

from coliee_hf.files import read_text
from coliee_hf.portable.errors import ColieeError
from coliee_hf.portable.ranking import Ranking
from coliee_hf.run import Answers, Run, verdict

SUBMISSION, LONG_SUBMISSION = "submission.txt", "submission-L.txt"
QA_SUBMISSION = "submission-QA.txt"

_LARGEST = 1e30
_TASK3 = re.compile(r"(?<=task3)(-IR)?(?=\.)")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)


class Format(Enum):
    """The fields of a line."""

    PAIRS = "query document tag"
    TREC = "query Q0 document rank score tag"
    VERDICTS = "query Y|N tag"


FORMATS = {
    "task1": Format.PAIRS,
    "task2": Format.PAIRS,
    "task3": Format.TREC,
    "task3-joint": Format.TREC,
    "task4": Format.VERDICTS,
}


@dataclass(frozen=True, slots=True)
class Line:
    """One line of a submission. `answer` is a document id, or Y or N."""

    number: int
    fields: list[str]
    answer: str
    score: float = 0.0

    @property
    def query(self) -> str:
        return self.fields[0]


@dataclass(frozen=True)
class Submission:
    """A well-formed file, whose ids have not been looked up."""

    path: Path
    form: Format
    lines: list[Line]


def check_tag(tag: str, where: str = "") -> None:
    """Refuse a run tag that the organisers would."""
    if not re.fullmatch(r"[A-Za-z0-9]{1,12}", tag):
        raise ColieeError(f"{where}the run tag {tag!r} must be 1 to 12 ASCII letters and digits.")


def beside(path: Path, part: Literal["L", "QA"]) -> Path | None:
    """A Task 3 submission's long list, or its Y and N, if that lies beside it.

    A plain and a joint run can share a tag. Then `-L` is the plain one's, and `-QA` is `-IR`'s.
    """
    if not _TASK3.search(path.name):
        found = path.with_stem(f"{path.stem}-{part}")
        return found if found.is_file() else None
    found, owner = (
        path.with_name(_TASK3.sub(suffix, path.name, count=1))
        for suffix in (f"-{part}", "-IR" * (part == "QA"))
    )
    return found if found.is_file() and (owner == path or not owner.exists()) else None


def verdicts_of(path: Path, qa: Path | None = None) -> Submission:
    """The Y and N that go with a joint run's articles."""
    if not (qa := qa or beside(path, "QA")):
        raise ColieeError(
            f"{path}: the joint task also needs its Y and N, and no -QA file of its own lies "
            "beside it. Put one there, or give `coliee score` the option --qa."
        )
    return parse(qa, Format.VERDICTS)


def as_answers(verdicts: Mapping[str, str]) -> Answers:
    """Y and N in Task 4's shape, where a yes is any answer at all."""
    return {query: ["Y"] * (said == "Y") for query, said in verdicts.items()}


def render(form: Format, queries: Iterable[str], answers: Answers, run: Run, tag: str) -> str:
    """A submission's text.

    >>> render(Format.TREC, ["q"], {"q": ["3-2"]}, {"q": {"3-2": 0.5, "9": 0.1}}, "TAG")
    'q Q0 3-2 1 0.5 TAG\\n'
    """
    check_tag(tag)
    rows: list[tuple[str, ...]] = []
    for query in queries:
        name, chosen = _field(query), list(dict.fromkeys(answers.get(query, ())))
        if form is Format.PAIRS:
            rows += [(name, _field(doc)) for doc in chosen]
        elif form is Format.TREC:
            scores = run.get(query, {})
            ranking = _readable({_field(doc): scores.get(doc, 0.0) for doc in chosen})
            rows += [(name, "Q0", doc, str(n), score) for n, (doc, score) in enumerate(ranking, 1)]
        elif query in answers:
            rows.append((name, verdict(chosen)))
    return join(rows, tag)


def join(rows: Iterable[Iterable[str]], tag: str) -> str:
    """Lines of these fields, each closed by the tag."""
    return "".join(f"{' '.join(row)} {tag}\n" for row in rows)


def parse(path: Path, form: Format | None = None) -> Submission:
    """Read a submission, skipping blank lines and `/* comments */`.

    With no `form` it is any system's run: its first line tells the form, and any tag will do.
    """
    strict = form is not None
    lines: list[Line] = []
    for number, text in enumerate(read_text(path).split("\n"), 1):
        fields = text.split()
        if not fields or (fields[0].startswith("/*") and fields[-1].endswith("*/")):
            continue
        where = f"{path}, line {number}: "
        form = form or _form_of(fields)
        if not strict and form is Format.TREC:
            fields[1:2] = ["Q0"]
        lines.append(_line(number, fields, form, where))
        if len(lines) == 1 and strict:
            check_tag(fields[-1], where)
        elif fields[-1] != (tag := lines[0].fields[-1]):
            raise ColieeError(
                f"{where}the run tag is {fields[-1]!r}, but {tag!r} on line {lines[0].number}. "
                "A file holds one run."
            )
    if not lines or not form:
        expected = (form or Format.TREC).value
        raise ColieeError(f"{path}: holds no answers. Each line should be `{expected}`.")
    return Submission(path, form, lines)


def _form_of(fields: list[str]) -> Format:
    if len(fields) != 3:
        return Format.TREC
    return Format.VERDICTS if fields[1] in ("Y", "N") else Format.PAIRS


def _line(number: int, fields: list[str], form: Format, where: str) -> Line:
    if len(fields) != len(expected := form.value.split()):
        raise ColieeError(
            f"{where}expected the {len(expected)} fields `{form.value}`, separated by spaces, "
            f"but found {len(fields)}."
        )
    if form is Format.VERDICTS and fields[1] not in ("Y", "N"):
        raise ColieeError(f"{where}the answer must be Y or N, not {fields[1]!r}.")
    if form is not Format.TREC:
        return Line(number, fields, fields[1])
    _, q0, doc, rank, score, _ = fields
    if q0 != "Q0":
        raise ColieeError(f"{where}the second field must be Q0, not {q0!r}.")
    if not (rank.isascii() and rank.isdigit()):
        raise ColieeError(f"{where}the rank must be a whole number, not {rank!r}.")
    if not _NUMBER.fullmatch(score) or abs(float(score)) > float(np.finfo(np.float32).max):
        raise ColieeError(f"{where}the score must be a finite number such as 0.84, not {score!r}.")
    return Line(number, fields, doc, float(score))


def _field(name: str) -> str:
    """An id as one field: white space is percent-encoded, which `urllib.parse.unquote` undoes.

    >>> _field("Case 5"), _field("5%"), _field("a%20b")
    ('Case%205', '5%', 'a%2520b')
    """
    return re.sub(r"\s|%(?=[0-9A-Fa-f]{2})", lambda sign: quote(sign[0]), name)


def _readable(ranking: Ranking) -> Iterator[tuple[str, str]]:
    """Ids with scores from which trec_eval, which ignores ranks, gets back this very order.

    A score that would sort above its predecessor is put just below it.
    """
    scores = np.nan_to_num(list(ranking.values()), nan=-_LARGEST).clip(-_LARGEST, _LARGEST)
    above = (math.inf, "")
    for doc, score in zip(ranking, scores.astype(np.float32), strict=True):
        if (score, doc) >= above:
            score = np.float32(above[0] - max(abs(above[0]) * 2**-22, 1 / _LARGEST))
        above = (float(score), doc)
        yield doc, str(score)
