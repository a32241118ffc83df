"""A labelled collection that is not COLIEE's: a corpus, queries and qrels, as in BEIR."""

import re
from functools import partial
from pathlib import Path

from coliee_hf.data.collection import read_documents, read_queries
from coliee_hf.data.formats import SUFFIXES
from coliee_hf.data.ids import Spelling, bare, natural, some
from coliee_hf.data.qrels import Grades, read_qrels
from coliee_hf.data.release import Release, Splits, hold_out
from coliee_hf.data.tree import Tree
from coliee_hf.portable.errors import ColieeError
from coliee_hf.split import Split

_QRELS = re.compile("qrel|relevance|judge?ments?[_.]")
_QUERIES = re.compile("quer(y|ies)|topics")
_CORPUS = re.compile(r"(corpus|collection|documents|docs)(\.\w+)?$")
_ROLE = re.compile("(?<![a-z])(?:(?P<train>train)|(?P<validation>dev|val)|(?P<test>test))")


def find(tree: Tree) -> list[Release]:
    """The collection in a folder, or the one to which a named qrels file belongs."""
    if tree.folders:
        files = [path for path in tree.files("") if _is_qrels(path)]
    else:
        files = [tree.root] if _is_qrels(tree.root) else []
    if not files:
        return []
    top = min(len(_home(path).parts) for path in files)  # deeper ones are documents
    files = [path for path in files if len(_home(path).parts) == top]
    roles = {_role(path): path for path in files}
    homes = {_home(path) for path in files}
    if len(roles) < len(files) or len(homes) > 1 or (len(files) > 1 and None in roles):
        raise ColieeError(
            f"{tree.root} has several sets of judgments. Give one as the data: {some(files)}."
        )
    home = homes.pop()
    return [Release(None, home, partial(_splits, tree, home, roles))]


def _is_qrels(path: Path) -> bool:
    named = _QRELS.search(path.name.lower()) or path.parent.name.lower() == "qrels"
    # A folder of documents may hold a judgment_12.txt.
    return bool(named) and not re.search(r"judge?ments?_?\d|readme", path.name.lower())


def _home(qrels: Path) -> Path:
    return qrels.parent.parent if qrels.parent.name.lower() == "qrels" else qrels.parent


def _role(path: Path) -> str | None:
    match = _ROLE.search(path.name.lower())
    return match.lastgroup if match else None


def _splits(tree: Tree, home: Path, files: dict[str | None, Path]) -> Splits:
    if tree.folders:
        home = tree.real(home if home in tree.folders else tree.root)
        files = {role: tree.real(path) for role, path in files.items()}
    judged = {role: read_qrels(path) for role, path in files.items()}
    beside = [p for p in sorted(home.iterdir()) if p.name[0] != "." and not _is_qrels(p)]
    asked = _one(_queries(beside, list(judged.values())), home, "queries")
    queries = read_queries(asked)
    beside.remove(asked)
    corpus = read_documents(_one(_corpora(beside, list(judged.values())), home, "corpus"))

    spell_query, spell = Spelling(queries), Spelling(corpus)
    shared = queries.keys() & corpus.keys()
    in_pool = bool(shared) and all(queries[q] == corpus[q].text for q in shared)
    splits = {}
    seen: dict[str, str | None] = {}
    for role, written in judged.items():
        grades = {
            spell_query(q): {spell(d): g for d, g in own.items()} for q, own in written.items()
        }
        gold = {q: found for q, own in grades.items() if (found := [d for d in own if own[d] > 0])}
        if missing := [query for query in gold if query not in queries]:
            raise ColieeError(f"{files[role]} judges queries that {asked} lacks: {some(missing)}.")
        for query in gold:
            if seen.setdefault(query, role) != role:
                raise ColieeError(f"{files[role]}: {query} is also in {files[seen[query]]}.")
        whole = Split(queries, corpus, gold=gold, grades=grades, queries_in_pool=in_pool)
        splits[role] = whole.select(sorted(gold, key=natural))
    result = _complete(splits)
    if left := [query for query in queries if query not in seen]:
        result.notes.append(f"Left out, as no document is judged relevant to them: {some(left)}.")
    return result


def _one(paths: list[Path], home: Path, name: str) -> Path:
    if len(paths) != 1:
        found = f"could be any of {some(path.name for path in paths)}" if paths else "is missing"
        raise ColieeError(f"{home}: the {name} file or folder {found}. Have one, named {name}.")
    return paths[0]


def _queries(paths: list[Path], judged: list[Grades]) -> list[Path]:
    """What is named as the queries, or else the folders that have judged ones."""
    named = [path for path in paths if _QUERIES.search(path.name.lower())]
    wanted = {query for grades in judged for query in grades}
    return named or _holding([p for p in paths if not _CORPUS.match(p.name.lower())], wanted)


def _corpora(paths: list[Path], judged: list[Grades]) -> list[Path]:
    """What is named as a corpus, or else the folders that have judged documents."""
    wanted = {doc for grades in judged for own in grades.values() for doc in own}
    return [path for path in paths if _CORPUS.match(path.name.lower())] or _holding(paths, wanted)


def _holding(paths: list[Path], names: set[str]) -> list[Path]:
    ids = set(map(bare, names))
    folders = (path for path in paths if path.is_dir())
    return [f for f in folders if any(file.stem in ids for file in Tree(f).files(*SUFFIXES))]


def _complete(splits: dict[str | None, Split]) -> Splits:
    """Hold out, in id order, the splits that the files do not give."""
    if len(splits) == 1:
        rest, test = hold_out(next(iter(splits.values())))
        train, validation = hold_out(rest, 4)
        note = (
            "The judgments come as one set. Of every five queries in id order, "
            "three are for training, one for validation and one for the test."
        )
        if len(rest.queries) < 4:
            raise ColieeError("One set of judgments needs at least five judged queries.")
        return Splits(train, validation, test, [note])
    if "test" not in splits:
        return Splits(
            *hold_out(splits["train"]), splits["validation"], ["The dev set is the test."]
        )
    if len(splits) == 2:
        return Splits(*hold_out(splits.get("train") or splits["validation"]), splits["test"])
    return Splits(splits["train"], splits["validation"], splits["test"])
