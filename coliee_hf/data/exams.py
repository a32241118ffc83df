"""Tasks 3 and 4: the Civil Code and its exams, arranged by competition year."""

from dataclasses import replace
from functools import partial, reduce
from pathlib import Path

from coliee_hf.data import statute, statute_xml
from coliee_hf.data.exam_files import (
    ExamFile,
    by_year,
    exam_name,
    find_codes,
    find_exam_files,
    opening,
)
from coliee_hf.data.ids import some
from coliee_hf.data.questions import Field, Question
from coliee_hf.data.quotations import QuotationReader
from coliee_hf.data.release import Release, Splits
from coliee_hf.data.tree import Tree, closeness
from coliee_hf.files import read_text
from coliee_hf.portable.errors import ColieeError
from coliee_hf.portable.language import LANGUAGES
from coliee_hf.split import Corpus, Document, Split

_FIRST_YEAR = 2018  # earlier competitions did not take one exam a year
_VALIDATION = {2020: "H29"}  # as in the paper; any other year takes its last earlier exam
_CODE_NAMES = {"en": "civil_code_en-1to724-2.txt", "jp": "civil.xml or civil_code_jp-1to724-2.txt"}


def find(task: str, tree: Tree) -> list[Release]:
    """Each year that a Code and the question files nearest to it can serve."""
    if not (files := find_exam_files(tree)):
        return []
    codes, releases, faults = find_codes(tree), [], []
    for language in LANGUAGES:
        asked = [file for file in files if file.language == language]
        texts = [path for path in codes if codes[path] == language]
        if asked and not texts:
            name = _CODE_NAMES[language]
            faults.append(f"{tree.root}: has {asked[0].path.name}, but no Civil Code ({name}).")
            releases.append(Release.faulty(None, asked[0].path, faults[-1], language))
        for code in texts:
            own = [file for file in asked if _is_nearest(code, texts, file.path)]
            exams = by_year(own, wants_articles=task == "task4")
            newest = max((y for y, forms in exams.items() if not forms[0].is_test), default=0)
            for year in [y for y in list(exams)[1:] if y >= min(_FIRST_YEAR, max(exams))]:
                read = partial(_splits, task, tree, code, exams, year)
                preference = (language == "en", newest, max(exams), code.suffix == ".xml")
                releases.append(Release(year, code, read, preference, language=language))
    if not any(release.year for release in releases):
        faults += [file.fault for file in files if file.fault]
        needs = f"{files[0].path}: a year needs a test exam and an earlier one (riteval_*.xml)."
        raise ColieeError([*faults, needs][0])
    return releases


def _is_nearest(code: Path, codes: list[Path], exam: Path) -> bool:
    return closeness(code, exam) == max(closeness(other, exam) for other in codes)


def _read_code(tree: Tree, path: Path, notes: list[str]) -> list[statute.Article]:
    """`civil.xml` has no headings, so they come from the government's XML, if it lies beside it."""
    if path.suffix.lower() != ".xml":
        return statute.articles(read_text(tree.real(path)))
    beside = (file for file in tree.files(".xml") if file.parent == path.parent)
    headings: statute_xml.Headings = {}
    for law in (file for file in beside if ">民法</LawTitle>" in opening(tree.real(file))):
        try:
            headings = statute_xml.read_headings(tree.real(law))
        except ColieeError as error:
            notes.append(f"The Code is read without its headings. {error}")
    return statute_xml.read_articles(tree.real(path), headings)


def _splits(
    task: str, tree: Tree, code_file: Path, exams: dict[int, list[ExamFile]], year: int
) -> Splits:
    notes: list[str] = []
    articles = _read_code(tree, code_file, notes)
    code = statute.as_corpus(articles, code_file)
    deleted = len(articles) - len(code)
    facts = [
        f"The Code has {len(articles)} article heads, {deleted} deleted: {len(code)} articles."
    ]
    reader, splits = QuotationReader(code), []
    years = [other for other in exams if other <= year]
    seen: dict[str, Path] = {}
    for other in years:
        file, questions = exams[other][0], _one_exam(exams[other], reader, notes)
        facts += [f"{name}: {slip}." for name, q in questions.items() for slip in q.slips]
        needed: list[Field] = ["statement"] if task == "task3" else ["statement", "label"]
        needed += ["articles"] if task == "task4" or not file.is_test else []
        for name, question in list(questions.items()):
            if fault := next((question.faults[f] for f in needed if f in question.faults), None):
                if other == year:
                    raise ColieeError(fault)
                notes.append(f"{fault} It is left out of training.")
                del questions[name]
            elif other < year and seen.setdefault(name, file.path) != file.path:
                raise ColieeError(f"{file.path}: the id {name} is also in {seen[name]}.")
        splits.append(_split(task, code, questions, exam_name(other), file.is_test))
    *earlier, test = splits
    answered = [s.select(s.gold) if task != "task4" else s for s in earlier]
    answered = [s.select(s.labels) if task != "task3" else s for s in answered]
    if gaps := [exam_name(other) for other in range(years[0], year) if other not in exams]:
        notes.append(f"There is no file for the exam {some(gaps)}.")
    kept = {query for split in answered for query in split.queries}
    if left := [query for split in earlier for query in split.queries if query not in kept]:
        notes.append(f"Earlier questions with no answer are left out of training: {some(left)}.")
    if not (answered := [split for split in answered if split.queries]):
        raise ColieeError(f"{exams[years[-2]][0].path}: no exam before {year} has its answers.")
    chosen = [n for n, s in enumerate(answered) if _VALIDATION.get(year) in s.groups.values()]
    validation = answered.pop(chosen[0] if chosen else -1)
    if (named := (file := exams[year][0]).year or year) > year:
        notes.append(f"{file.path} is of {named}, but counts as {year}: exams are missing.")
    unused = (file.fault for other in exams if other > year for file in exams[other])
    facts += [f"Not needed for {year}: {fault}" for fault in unused if fault]
    return Splits(
        reduce(Split.join, answered, validation.select([])), validation, test, notes, facts
    )


def _one_exam(
    forms: list[ExamFile], reader: QuotationReader, notes: list[str]
) -> dict[str, Question]:
    """An exam's questions. What one of its forms lacks, or has a fault in, another may give."""
    if not (sound := [file for file in forms if not file.fault]):
        raise ColieeError(forms[0].fault)
    notes += [f"{file.fault} {sound[0].path} is read in its place." for file in forms if file.fault]
    merged: dict[str, Question] = {}
    for file in sound:
        rivals = f"{sound[0].path} and {file.path}"
        if merged and 2 * len(merged.keys() & file.questions) < min(
            len(merged), len(file.questions)
        ):
            raise ColieeError(f"{rivals} differ, and are for the same year. Keep one.")
        for name, written in file.questions.items():
            question = written.resolved(reader, f"{file.path}: {name}")
            merged[name] = _merged(
                merged.get(name, question), question, f"{rivals} differ in {name}"
            )
    return merged


def _merged(one: Question, other: Question, differ: str) -> Question:
    if one is other:
        return one
    values, faults = {}, {}
    fields: tuple[Field, ...] = ("statement", "label", "articles")
    for name in fields:
        readings = [getattr(q, name) for q in (one, other) if name not in q.faults]
        given = list(filter(None, readings))
        if name == "articles":  # a form that quotes an article has what the Code may lack
            given.sort(key=lambda articles: not any(articles.values()))
        values[name] = given[0] if given else getattr(one, name)
        if len({frozenset(v) if name == "articles" else "".join(v.split()) for v in given}) > 1:
            faults[name] = f"{differ}: its {name}. Keep one."
        elif not given and len(readings) < 2:
            faults[name] = (one.faults | other.faults)[name]
    return Question(**values, faults=faults, slips=one.slips + other.slips)


def _split(
    task: str, code: Corpus, questions: dict[str, Question], exam: str, is_test: bool
) -> Split:
    """Only Task 4 gets the given articles."""
    split = Split(
        {name: question.statement for name, question in questions.items()},
        code,
        gold={name: list(q.articles) for name, q in questions.items() if q.articles},
        labels={name: q.label for name, q in questions.items() if q.label},
        groups=dict.fromkeys(questions, exam),
    )
    if task != "task4":
        return split.unlabelled() if is_test else split
    given = {name: _given(code, question) for name, question in questions.items()}
    return replace(split, candidates={n: own for n, own in given.items() if own}, yes_or_no=True)


def _given(code: Corpus, question: Question) -> Corpus:
    """The articles as the question quotes them, under the Code's captions and headings."""
    return Corpus(
        {
            name: replace(code.get(name, Document("")), text=text or code[name].text)
            for name, text in question.articles.items()
            if text or name in code
        }
    )
