"""Tasks 1 and 2, arranged by competition year."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from coliee_hf.data.case_folders import CaseFolder, find_case_folders, with_tests
from coliee_hf.data.ids import natural, some
from coliee_hf.data.labels import Labels
from coliee_hf.data.release import Release, Splits, hold_out
from coliee_hf.data.tree import Tree
from coliee_hf.portable.errors import ColieeError

_FIRST_YEAR, _FIRST_QUERY, _QUERIES_A_YEAR = 2020, 326, 100  # of Task 2's tests


def find(task: str, tree: Tree) -> list[Release]:
    """Each year that the folders of this task can serve."""
    found, orphans = find_case_folders(task, tree)
    if orphans and not found:
        raise ColieeError(orphans[0].fault)
    releases = []
    for cases, tests in with_tests(found):
        releases += (_task1_releases if task == "task1" else _task2_releases)(cases, tests)
    if task == "task1":
        releases += [Release.faulty(f.name.year, f.path, f.fault) for f in orphans if f.name.year]
    return releases


def _training_labels(cases: CaseFolder, needed: Callable[[str], bool] = bool) -> Labels:
    if not (cases.noticed or any(file.has_answers for file in cases.labelled("train"))):
        raise ColieeError(f"{cases.path}: its labels ({cases.task}_train_labels.json) are missing.")
    return cases.labels("train", needed)


def _task1_releases(cases: CaseFolder, tests: list[CaseFolder]) -> list[Release]:
    """The pool is new each year, so a download is one year."""
    named = [cases.name.year, *(file.name.year for file in cases.files)]
    named += [test.name.year for test in tests]
    year = next(filter(None, named), 2021 if cases.flat else 2019 if cases.noticed else 2020)
    lacking = "the training files of that year are missing."
    others = [test for test in tests if test.name.year not in (None, year)]
    releases = [Release.faulty(t.name.year, t.path, f"{t.path}: {lacking}") for t in others]
    tests = [test for test in tests if test.name.year in (None, year)]
    if len(tests) > 1:
        twice = f"{tests[0].path} and {tests[1].path} are both the test. Keep one."
        return [*releases, Release.faulty(year, cases.path, twice)]
    read = partial(_task1, cases, tests[0] if tests else None)
    return [*releases, Release(year, cases.path, read, pooled=cases.flat)]


def _task1(cases: CaseFolder, tested: CaseFolder | None) -> Splits:
    labels = _training_labels(cases)
    train, validation = hold_out(cases.split(list(labels) if cases.flat else cases.ids, labels))
    if tested is None:
        asked = cases.labels("test") if cases.flat else {}
        test = cases.split(list(asked), asked)
    else:
        asked = tested.labels("test")
        if tested.flat and not asked:
            raise ColieeError(
                f"{tested.path}: its list of queries (task1_test_no_labels.json) is missing."
            )
        test = tested.split(list(asked) if tested.flat else tested.ids, asked)
    both = [q for q, text in test.queries.items() if q in labels and cases.query(q) == text]
    train, validation = (
        s.select(q for q in s.queries if q not in both) for s in (train, validation)
    )
    note = (
        f"{len(both)} queries are in both the training and the test list, "
        f"and are left out of training: {some(both)}."
    )
    return Splits(train, validation, test, [note] if both else [])


def _task2_releases(cases: CaseFolder, tests: list[CaseFolder]) -> list[Release]:
    """Each year's test was appended to the training files, so a query's number gives its year."""
    if odd := [query for query in cases.ids if not query.isdecimal()]:
        raise ColieeError(f"{cases.path / odd[0]}: a training folder is named by its number.")
    years = sorted({_year(query) for query in cases.ids})
    served: dict[int, CaseFolder] = dict.fromkeys(years[1:], cases)
    for test in tests:
        rival = served.setdefault(_test_year(cases, test) or years[-1] + 1, test)
        if rival is not cases and rival is not test:
            raise ColieeError(f"{rival.path} and {test.path} are both the test. Keep one.")
    if not served:
        raise ColieeError(
            f"{cases.path}: no year's test is here. Add the organisers' test folder, "
            f"or use a later download, whose queries go beyond {max(cases.ids, key=natural)}."
        )
    return [
        Release(year, cases.path, partial(_task2, cases, test, year), (years[-1],), False)
        for year, test in served.items()
    ]


def _year(query: str) -> int:
    return _FIRST_YEAR + max(-1, (int(query) - _FIRST_QUERY) // _QUERIES_A_YEAR)


def _test_year(cases: CaseFolder, test: CaseFolder) -> int | None:
    """The year of an old test folder, most of which the training files already hold."""
    known = {text: _year(query) for query, text in _fragments(cases)}
    years = Counter(known.get(text) for _, text in _fragments(test))
    return next((y for y, n in years.items() if 2 * n > len(test.ids) and y != _year("1")), None)


def _fragments(cases: CaseFolder) -> Iterator[tuple[str, str]]:
    for query in cases.ids:
        with suppress(ColieeError):  # a run that needs this query will say so
            yield query, cases.query(query)


def _task2(cases: CaseFolder, tested: CaseFolder, year: int) -> Splits:
    labels = _training_labels(cases, lambda query: not query.isdecimal() or _year(query) <= year)
    earlier = cases.split([query for query in cases.ids if _year(query) < year], labels)
    if tested is cases:
        test = cases.split([query for query in cases.ids if _year(query) == year], labels)
    else:
        test = tested.split(tested.ids, tested.labels("test"))
    queries = list(earlier.queries)
    cut = len(queries) - min(_QUERIES_A_YEAR, len(queries) // 3)
    return Splits(earlier.select(queries[:cut]), earlier.select(queries[cut:]), test)
