"""Tasks 3 and 4: the Civil Code and its exams, arranged by competition year."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from coliee_hf.data.ids import some
from coliee_hf.data.questions import Question, read_questions
from coliee_hf.data.release import Release, Splits
from coliee_hf.data.statute import count_heads, is_japanese, read_code
from coliee_hf.data.tree import Tree, closeness
from coliee_hf.files import read_text
from coliee_hf.portable.errors import ColieeError
from coliee_hf.split import Corpus, Document, Split

_EXAM = re.compile(r"(?<![a-z\d])([HR])(\d\d?)(?![a-z\d])", re.IGNORECASE)
_ERAS = {"H": 1989, "R": 2019}  # H29 is the test of 2018, and R01 that of 2020
_FIRST_YEAR = 2018  # earlier competitions did not take one exam a year
_VALIDATION = {2020: "H29"}  # as in the paper; any other year takes its last earlier exam


@dataclass(frozen=True)
class _ExamFile:
    """A file of questions: a past exam, or the organisers' test file."""

    path: Path
    questions: dict[str, Question]
    year: int | None
    is_test: bool

    @property
    def has_articles(self) -> bool:
        return any(question.articles for question in self.questions.values())

    def overlaps(self, other: "_ExamFile") -> bool:
        statements = {question.statement for question in other.questions.values()}
        return any(question.statement in statements for question in self.questions.values())


def find(task: str, tree: Tree) -> list[Release]:
    """Each year that a Code and the question files nearest to it can serve."""
    files = [path for path in tree.files(".xml") if _holds_questions(tree.real(path))]
    if not files:
        return []
    papers = [_read_paper(path, tree) for path in files]
    codes = _find_codes(tree)
    releases = []
    for japanese in (False, True):
        texts = [path for path in codes if is_japanese(read_text(tree.real(path))) == japanese]
        asked = [paper for paper in papers if _in_japanese(paper) == japanese]
        if asked and not texts and (not japanese or len(asked) == len(papers)):
            name = f"civil_code_{'jp' if japanese else 'en'}-1to724-2.txt"
            raise ColieeError(f"{tree.root}: has {asked[0].path.name}, but no Civil Code ({name}).")
        for code in texts:
            own = [p for p in asked if _is_nearest(code, texts, p.path)]
            exams = _by_year(task, own)
            newest = max((y for y, paper in exams.items() if not paper.is_test), default=0)
            for year in [y for y in list(exams)[1:] if y >= min(_FIRST_YEAR, max(exams))]:
                read = partial(_splits, task, tree.real(code), exams, year)
                releases.append(Release(year, code, read, (not japanese, newest, max(exams))))
    if not releases:
        raise ColieeError(
            f"{files[0]}: a year needs a test exam and an earlier one (riteval_*.xml)."
        )
    return releases


def _holds_questions(path: Path) -> bool:
    if path.name.lower().startswith(("riteval", "testdata")):
        return True
    with path.open("rb") as file:
        return b"<t2" in file.read(1 << 16)


def _find_codes(tree: Tree) -> list[Path]:
    """The files named as the organisers name the Code, or else those that read like one."""
    loose = [
        folder / name
        for folder, names in tree.folders.items()
        for name in names
        if re.fullmatch(r"(?!base_case|entailed_|noticed_|readme|\w?\d+\.).*\.txt", name.lower())
    ]
    named = [path for path in loose if re.match(r"civil.?code", path.name.lower())]
    return named or [path for path in loose if count_heads(read_text(tree.real(path))) > 1]


def _is_nearest(code: Path, codes: list[Path], paper: Path) -> bool:
    return closeness(code, paper) == max(closeness(other, paper) for other in codes)


def _in_japanese(paper: _ExamFile) -> bool:
    return is_japanese("".join(question.statement for question in paper.questions.values()))


def _year(name: str) -> int | None:
    match = _EXAM.search(name)
    return _ERAS[match[1].upper()] + int(match[2]) if match else None


def _exam_name(year: int) -> str:
    era = "R" if year > _ERAS["R"] else "H"
    return f"{era}{year - _ERAS[era]:02}"


def _read_paper(path: Path, tree: Tree) -> _ExamFile:
    """The file's name gives its exam. Where it does not, most of its ids do."""
    questions = read_questions(tree.real(path))
    year = _year(path.name) or Counter(map(_year, questions)).most_common(1)[0][0]
    labelled = any(question.label for question in questions.values())
    is_test = not labelled and ("test" in path.name.lower() or not _year(path.name))
    return _ExamFile(path, questions, year, is_test)


def _by_year(task: str, papers: list[_ExamFile]) -> dict[int, _ExamFile]:
    """One file a year: the exam with its answers, else the task's own test file, else the other."""
    past = {paper.year: paper for paper in papers if paper.year and not paper.is_test}
    if not past:
        return {}
    following = max(past) + 1

    def year(paper: _ExamFile) -> int:
        """A test file follows the exams, unless it is an old one that they have taken in."""
        if paper.year in past and paper.is_test and not paper.overlaps(past[paper.year]):
            return following
        return min(paper.year or following, following)

    def rank(paper: _ExamFile) -> tuple[bool, bool]:
        return not paper.is_test, paper.is_test and paper.has_articles == (task == "task4")

    chosen: dict[int, _ExamFile] = {}
    for paper in sorted(papers, key=rank, reverse=True):
        rival = chosen.setdefault(year(paper), paper)
        if rank(rival) == rank(paper) and rival.questions != paper.questions:
            raise ColieeError(
                f"{rival.path} and {paper.path} differ, and are for the same year. Keep one."
            )
    return dict(sorted(chosen.items()))


def _splits(task: str, code_file: Path, exams: dict[int, _ExamFile], year: int) -> Splits:
    code = read_code(code_file)
    years = [other for other in exams if other <= year]
    seen: dict[str, Path] = {}
    for paper in (exams[other] for other in years[:-1]):
        for name in paper.questions:
            if seen.setdefault(name, paper.path) != paper.path:
                raise ColieeError(f"{paper.path}: the id {name} is also in {seen[name]}.")
    *earlier, test = (_split(task, code, exams[other], _exam_name(other)) for other in years)
    answered = [s.select(s.labels if task == "task4" else s.gold) for s in earlier]
    notes = []
    if gaps := [_exam_name(other) for other in range(years[0], year) if other not in exams]:
        notes.append(f"There is no file for the exam {some(gaps)}.")
    if left := sum(len(s.queries) for s in earlier) - sum(len(s.queries) for s in answered):
        notes.append(f"{left} earlier questions have no answer, and are left out of training.")
    if not (answered := [split for split in answered if split.queries]):
        raise ColieeError(f"{exams[years[-2]].path}: no exam before {year} has its answers.")
    chosen = [n for n, s in enumerate(answered) if _VALIDATION.get(year) in s.groups.values()]
    validation = answered.pop(chosen[0] if chosen else -1)
    train = Split({}, code)
    for split in answered:
        train = train.join(split)
    if (named := exams[year].year or year) > year:
        notes.append(f"{exams[year].path} is of {named}, but counts as {year}: exams are missing.")
    heads = count_heads(read_text(code_file))
    fact = f"The Code has {heads} article heads, {heads - len(code)} deleted: {len(code)} articles."
    return Splits(train, validation, test, notes, [fact])


def _split(task: str, code: Corpus, paper: _ExamFile, exam: str) -> Split:
    questions = paper.questions
    split = Split(
        {name: question.statement for name, question in questions.items()},
        code,
        gold={name: list(q.articles) for name, q in questions.items() if q.articles},
        groups=dict.fromkeys(questions, exam),
    )
    if task == "task3":
        return split.unlabelled() if paper.is_test else split
    return replace(
        split,
        labels={name: question.label for name, question in questions.items() if question.label},
        candidates={n: given for n, q in questions.items() if (given := _given(code, q))},
    )


def _given(code: Corpus, question: Question) -> Corpus:
    """The articles as the question quotes them, under the Code's captions and headings."""
    return Corpus(
        {
            name: replace(code.get(name, Document("")), text=text or code[name].text)
            for name, text in question.articles.items()
            if text or name in code
        }
    )
