"""Tasks 3 and 4: finding the Codes and the question files, and which year each file is for."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from coliee_hf.data import statute
from coliee_hf.data.questions import Question, read_questions
from coliee_hf.data.tree import Tree
from coliee_hf.files import decode, read_text
from coliee_hf.portable.errors import ColieeError
from coliee_hf.portable.language import Language, language_of

_EXAM = re.compile(r"(?<![a-z\d])([HR])(\d\d?)(?![a-z\d])", re.IGNORECASE)
_ERAS = {"H": 1989, "R": 2019}  # H29 is the test of 2018, and R01 that of 2020


@dataclass(frozen=True)
class ExamFile:
    """A past exam, or the organisers' test file. With a `fault`, only its name is known."""

    path: Path
    language: Language
    year: int | None
    is_test: bool
    has_articles: bool
    questions: dict[str, Question]
    fault: str = ""

    def overlaps(self, other: ExamFile) -> bool:
        statements = {question.statement for question in other.questions.values()}
        return any(question.statement in statements for question in self.questions.values())


def exam_year(name: str) -> int | None:
    """The competition year of the exam that a file name or a question id names."""
    match = _EXAM.search(name)
    return _ERAS[match[1].upper()] + int(match[2]) if match else None


def exam_name(year: int) -> str:
    era = "R" if year > _ERAS["R"] else "H"
    return f"{era}{year - _ERAS[era]:02}"


def opening(path: Path) -> str:
    """Enough of a file to tell what it holds; nothing if it cannot be read."""
    try:
        with path.open("rb") as file:
            data = file.read(1 << 14)
    except OSError:
        return ""
    whole_lines = data if len(data) < 1 << 14 else data[: data.rfind(b">") + 1]
    return decode(whole_lines) or data.replace(b"\0", b"").decode("ascii", "ignore")


def find_exam_files(tree: Tree) -> list[ExamFile]:
    """Every XML file that is named or written as one of questions."""
    found = []
    for path in tree.files(".xml"):
        named = re.match(r"riteval|testdata|simple_[hr]\d", path.name.lower())
        if named or "<t2" in opening(tree.real(path)):
            found.append(_exam_file(path, tree.real(path)))
    return found


def _exam_file(path: Path, real: Path) -> ExamFile:
    """The file's name gives its exam. Where it does not, most of its ids do."""
    year = exam_year(path.name)
    is_test = "test" in path.name.lower() or not year
    try:
        questions = read_questions(real)
    except ColieeError as error:
        quotes = bool(re.search("<t1|<article", opening(real)))
        return ExamFile(path, _language(path, real), year, is_test, quotes, {}, str(error))
    own = questions.values()
    return ExamFile(
        path,
        language_of(question.statement for question in own),
        year or Counter(map(exam_year, questions)).most_common(1)[0][0],
        is_test and not any(question.label for question in own),
        any(question.articles or question.quotation for question in own),
        questions,
    )


def _language(path: Path, real: Path) -> Language:
    """By a file's words; by its name if it has next to none."""
    words = re.sub(r"<[^>]*>|\s", "", opening(real))
    if len(words) < 50 and re.search(r"_j[pa]\b|^civil\.xml", path.name.lower()):
        return "jp"
    return language_of(words)


def find_codes(tree: Tree) -> dict[Path, Language]:
    """The files named as the organisers name the Code, or else those that read like one."""
    loose = [
        path
        for path in tree.files(".txt")
        if not re.match(r"base_case|entailed_|noticed_|readme|\w?\d+\.", path.name.lower())
    ]
    named = [path for path in loose if re.match(r"civil.?code", path.name.lower())]
    named += [
        path
        for path in tree.files(".xml")
        if path.name.lower() == "civil.xml" or "<Article num=" in opening(tree.real(path))
    ]
    codes = named or [path for path in loose if _has_articles(tree.real(path))]
    return {path: _language(path, tree.real(path)) for path in codes}


def _has_articles(path: Path) -> bool:
    try:
        return len(statute.articles(read_text(path))) > 1
    except ColieeError:
        return False


def by_year(files: list[ExamFile], wants_articles: bool) -> dict[int, list[ExamFile]]:
    """Each year's exam with its answers, else the task's own test file, else the other task's.

    Several files for a year are forms of one exam, as `simple/` and `train/` are.
    """
    past = {file.year: file for file in files if file.year and not file.is_test}
    if not past:
        return {}
    following = max(past) + 1

    def year(file: ExamFile) -> int:
        """A test file follows the exams, unless it is an old one that they have taken in."""
        if file.year in past and file.is_test and not file.overlaps(past[file.year]):
            return following
        return min(file.year or following, following)

    def rank(file: ExamFile) -> tuple[bool, bool]:
        return not file.is_test, file.is_test and file.has_articles == wants_articles

    chosen: dict[int, list[ExamFile]] = {}
    for file in sorted(files, key=rank, reverse=True):
        forms = chosen.setdefault(year(file), [])
        forms += [file] * (not forms or rank(forms[0]) == rank(file))
    return dict(sorted(chosen.items()))
