"""Tasks 1 and 2, arranged by competition year."""

from collections import Counter
from functools import partial

from coliee_hf.data.edition import Edition, Splits, hold_out
from coliee_hf.data.ids import natural, some
from coliee_hf.data.shelves import Shelf, find_shelves, with_tests
from coliee_hf.data.tree import Tree
from coliee_hf.portable.errors import ColieeError

_FIRST_YEAR, _FIRST_QUERY, _QUERIES_A_YEAR = 2020, 326, 100  # of Task 2's tests


def find(task: str, tree: Tree) -> list[Edition]:
    """Each year that the folders of this task can serve."""
    editions = []
    for shelf, tests in with_tests(find_shelves(task, tree)):
        if not (shelf.noticed or any(file.has_answers for file in shelf.labelled("train"))):
            raise ColieeError(f"{shelf.path}: its labels ({task}_train_labels.json) are missing.")
        editions += (_task1_editions if task == "task1" else _task2_editions)(shelf, tests)
    return editions


def _task1_editions(shelf: Shelf, tests: list[Shelf]) -> list[Edition]:
    """The pool is new each year, so a download is one year."""
    named = [shelf.name.year, *(file.name.year for file in shelf.files)]
    named += [test.name.year for test in tests]
    year = next(filter(None, named), 2021 if shelf.flat else 2019 if shelf.noticed else 2020)
    for test in tests:
        if test.name.year not in (None, year):
            raise ColieeError(f"{test.path}: the training files of that year are missing.")
    if len(tests) > 1:
        raise ColieeError(f"{tests[0].path} and {tests[1].path} are both the test. Keep one.")
    read = partial(_task1, shelf, tests[0] if tests else None)
    return [Edition(year, shelf.path, read, pooled=shelf.flat)]


def _task1(shelf: Shelf, tested: Shelf | None) -> Splits:
    labels = shelf.labels("train")
    train, validation = hold_out(shelf.split(list(labels) if shelf.flat else shelf.ids, labels))
    if tested is None:
        asked = shelf.labels("test") if shelf.flat else {}
        test = shelf.split(list(asked), asked)
    else:
        asked = tested.labels("test")
        if tested.flat and not asked:
            raise ColieeError(
                f"{tested.path}: its list of queries (task1_test_no_labels.json) is missing."
            )
        test = tested.split(list(asked) if tested.flat else tested.ids, asked)
    both = [q for q, text in test.queries.items() if q in labels and shelf.query(q) == text]
    train, validation = (
        s.select(q for q in s.queries if q not in both) for s in (train, validation)
    )
    note = (
        f"{len(both)} queries are in both the training and the test list, "
        f"and are left out of training: {some(both)}."
    )
    return Splits(train, validation, test, [note] if both else [])


def _task2_editions(shelf: Shelf, tests: list[Shelf]) -> list[Edition]:
    """Each year's test was appended to the training files, so a query's number gives its year."""
    if odd := [query for query in shelf.ids if not query.isdecimal()]:
        raise ColieeError(f"{shelf.path / odd[0]}: a training folder is named by its number.")
    years = sorted({_year(query) for query in shelf.ids})
    served: dict[int, Shelf] = dict.fromkeys(years[1:], shelf)
    for test in tests:
        rival = served.setdefault(_test_year(shelf, test) or years[-1] + 1, test)
        if rival is not shelf and rival is not test:
            raise ColieeError(f"{rival.path} and {test.path} are both the test. Keep one.")
    if not served:
        raise ColieeError(
            f"{shelf.path}: no year's test is here. Add the organisers' test folder, "
            f"or use a later download, whose queries go beyond {max(shelf.ids, key=natural)}."
        )
    return [
        Edition(year, shelf.path, partial(_task2, shelf, test, year), (years[-1],), False)
        for year, test in served.items()
    ]


def _year(query: str) -> int:
    return _FIRST_YEAR + max(-1, (int(query) - _FIRST_QUERY) // _QUERIES_A_YEAR)


def _test_year(shelf: Shelf, test: Shelf) -> int | None:
    """The year of an old test folder, most of which the training files already hold."""
    known = {shelf.query(query): _year(query) for query in shelf.ids}
    years = Counter(known.get(test.query(query)) for query in test.ids)
    return next((y for y, n in years.items() if 2 * n > len(test.ids) and y != _year("1")), None)


def _task2(shelf: Shelf, tested: Shelf, year: int) -> Splits:
    labels = shelf.labels("train")
    earlier = shelf.split([query for query in shelf.ids if _year(query) < year], labels)
    if tested is shelf:
        test = shelf.split([query for query in shelf.ids if _year(query) == year], labels)
    else:
        test = tested.split(tested.ids, tested.labels("test"))
    queries = list(earlier.queries)
    cut = len(queries) - min(_QUERIES_A_YEAR, len(queries) // 3)
    return Splits(earlier.select(queries[:cut]), earlier.select(queries[cut:]), test)
