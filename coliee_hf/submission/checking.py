"""Reading any system's submission against the queries and documents that it should answer."""

from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import unquote

from coliee_hf.data.exam_files import exam_name, exam_year
from coliee_hf.data.ids import Spelling, some
from coliee_hf.evaluation.evaluating import LONG_LIST
from coliee_hf.evaluation.outcome import Part
from coliee_hf.portable.errors import ColieeError
from coliee_hf.portable.ranking import rank
from coliee_hf.run import Answers
from coliee_hf.split import Data, Split
from coliee_hf.submission.formats import Format, Line, Submission


@dataclass(frozen=True)
class Checked:
    """A valid submission, under the data's own ids, and what its author should know."""

    answers: Answers
    warnings: list[str]


def answered_part(submission: Submission, data: Data) -> Part:
    """The split that has more of a submission's queries: the test, if they have equally many."""
    written = {line.query for line in submission.lines}

    def known(split: Split) -> int:
        spell = Spelling(split.queries)
        return sum(bool(spell.find(name, escaped=True)) for name in written)

    if data.test.queries and known(data.test) >= known(data.validation):
        return "test"
    return "validation"


def read(submission: Submission, split: Split, among: str) -> Checked:
    """A submission's answers, best first. `among` describes the split in messages."""
    noted: dict[str, list[Line]] = {}
    path, form = submission.path, submission.form
    grouped = _group(submission, split, among, noted)
    answers = {}
    for query, lines in grouped.items():
        if form is Format.VERDICTS:
            answers[query] = [answer for answer in lines if answer == "Y"]
            continue
        answers[query] = _by_score(lines, noted) if form is Format.TREC else list(lines)
        if split.queries_in_pool and query in lines:
            noted.setdefault("a query is given as its own answer", []).append(lines[query])
    warnings = [
        f"{path}, {_some('line', [line.number for line in lines])}: {what}."
        for what, lines in noted.items()
    ]
    if missing := [query for query in split.queries if query not in answers]:
        warnings.append(
            f"{path}: no answer for {len(missing)} of {len(split.queries)} queries "
            f"({_some('id', missing)}). A missing query counts as zero."
        )
    return Checked(answers, warnings)


def _group(
    submission: Submission, split: Split, among: str, noted: dict[str, list[Line]]
) -> dict[str, dict[str, Line]]:
    """The lines by query and answer, with every id looked up."""
    path, form = submission.path, submission.form

    def resolve(ids: Spelling, written: str, line: Line, kind: str, place: str) -> str:
        found = ids.find(written, escaped=True)
        if len(found) != 1:
            cause = f"could be {' or '.join(found)}" if found else f"is unknown: it is not {place}"
            raise ColieeError(f"{path}, line {line.number}: the {kind} {written!r} {cause}.")
        if found[0] not in (written, unquote(written)):
            what = f"{kind} ids differ from the organisers' in leading zeros or .txt"
            noted.setdefault(what, []).append(line)
        return found[0]

    queries, shared = Spelling(split.queries), Spelling(split.documents.position)
    example = next(iter(split.queries), "")
    grouped: dict[str, dict[str, Line]] = {}
    withdrawn = _withdrawn(submission, split, queries)
    for line in submission.lines:
        if line.query in withdrawn:
            what = f"the labelled exam has dropped {some(withdrawn)}, so no answer to it counts"
            noted.setdefault(what, []).append(line)
            continue
        place = f"among {among}, whose ids look like {example!r}"
        query = resolve(queries, line.query, line, "query", place)
        lines, answer = grouped.setdefault(query, {}), line.answer
        if form is not Format.VERDICTS:
            pool = (
                Spelling(split.candidates[query].position) if query in split.candidates else shared
            )
            if not pool.find(
                answer, escaped=True
            ):  # A label can name a document that the pool lacks.
                pool = Spelling(set(split.gold.get(query, ())))
            answer = resolve(pool, answer, line, "document", f"a candidate of {line.query}")
        elif lines and answer not in lines:
            raise ColieeError(
                f"{path}, line {line.number}: {line.query} is answered {answer}, but the opposite "
                f"on line {next(iter(lines.values())).number}."
            )
        if lines.setdefault(answer, line) is not line:
            noted.setdefault("an answer is listed twice, and counts once", []).append(line)
    return grouped


def _withdrawn(submission: Submission, split: Split, queries: Spelling) -> list[str]:
    """The unknown questions that are of this exam, in a file that mostly answers it."""
    written = dict.fromkeys(line.query for line in submission.lines)
    unknown, exams = (
        [name for name in written if not queries.find(name, escaped=True)],
        {*split.groups.values()},
    )
    if 2 * len(unknown) > len(written):
        return []
    return [name for name in unknown if (year := exam_year(name)) and exam_name(year) in exams]


def _by_score(lines: dict[str, Line], noted: dict[str, list[Line]]) -> list[str]:
    """One query's documents in the order in which trec_eval reads them."""
    docs = {line.answer: doc for doc, line in lines.items()}
    order = [docs[written] for written in rank(docs, [line.score for line in lines.values()])]
    ranks = [float(lines[doc].fields[3]) for doc in order]
    if ranks != sorted(ranks):
        what = "ranks disagree with scores; as in trec_eval, scores decide, ties by descending id"
        noted.setdefault(what, []).append(lines[order[0]])
    if len(order) > LONG_LIST:
        what = f"a query has more than the {LONG_LIST} documents that MAP counts"
        noted.setdefault(what, []).append(lines[order[LONG_LIST]])
    return order


def _some(noun: str, items: Iterable[object]) -> str:
    """The first few of a list.

    >>> _some("line", [4]), _some("line", range(1, 10))
    ('line 4', 'lines 1, 2, 3 and 6 more')
    """
    names = list(items)
    return f"{noun}{'s' * (len(names) > 1)} {some(names, 3)}"
