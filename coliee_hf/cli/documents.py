"""`coliee index`, `search` and `ask`."""

import json
import re
import textwrap
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from coliee_hf.cli.options import JsonOption
from coliee_hf.portable.errors import ColieeError

IndexArgument = Annotated[
    Path, typer.Argument(metavar="INDEX", help="A folder from `coliee index`.")
]

_TAG = "colieesearch"


def index(
    docs: Annotated[
        Path,
        typer.Argument(help="A folder of text files; a JSONL, CSV or parquet table; a statute."),
    ],
    out: Annotated[Path, typer.Option(help="The folder to write.")],
) -> None:
    """Index your own documents."""
    from coliee_hf.search import Index

    if out.resolve().is_relative_to(docs.resolve()):
        raise ColieeError(f"{out} lies within {docs}. Keep the index apart from the documents.")
    built = Index.build(docs)
    built.save(out)
    print(f"Indexed {len(built.documents)} documents in {out}")


def search(
    folder: IndexArgument,
    query: Annotated[list[str] | None, typer.Argument(help="Words to look for.")] = None,
    file: Annotated[Path | None, typer.Option(help="A whole case as the query.")] = None,
    queries: Annotated[Path | None, typer.Option(help="A folder or table of queries.")] = None,
    out: Annotated[Path | None, typer.Option(help="The TREC run of --queries.")] = None,
    k: Annotated[int | None, typer.Option("-k", "--k", help="Default: 10; 100 in a run.")] = None,
    model: Annotated[Path | None, typer.Option(help="A run folder, to rank with.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Rank an index's documents, each with the passage that matched."""
    from coliee_hf.files import read_text
    from coliee_hf.search import Index

    if [query, file, queries].count(None) != 2 or (queries is None) != (out is None):
        raise ColieeError("Give one of: words, --file CASE, or --queries QUERIES with --out RUN.")
    if queries and out:
        _write_run(folder, queries, out, 100 if k is None else k, model)
        return
    text = read_text(file) if file else " ".join(query or [])
    hits = Index.open(folder).search(text, 10 if k is None else k, model)
    if as_json:
        print(json.dumps([asdict(hit) for hit in hits]))
    elif not hits:
        print("No document has any of these words.")
    else:
        for place, hit in enumerate(hits, 1):
            print(f"{place}. {_printable(hit.id)}  ({hit.score:.2f})\n{_quoted(hit.passage)}")


def _write_run(folder: Path, queries: Path, out: Path, k: int, model: Path | None) -> None:
    from coliee_hf.data.collection import read_queries
    from coliee_hf.files import read_text
    from coliee_hf.outputs import atomic_file
    from coliee_hf.search import Index
    from coliee_hf.submission.formats import Format, render

    if out.exists() and not all(
        line.endswith(f" {_TAG}") for line in read_text(out, 1 << 30).splitlines()
    ):
        raise ColieeError(f"{out} was not written by coliee search. Move it, or name another file.")
    run = Index.open(folder).run(read_queries(queries), k, model)
    text = render(Format.TREC, run, {query: list(docs) for query, docs in run.items()}, run, _TAG)
    with atomic_file(out) as draft:
        draft.write_bytes(text.encode())
    print(f"Ranked documents for {sum(map(bool, run.values()))} of {len(run)} queries in {out}")


def ask(
    folder: IndexArgument,
    statement: Annotated[list[str], typer.Argument(help="A statement that is true or false.")],
    model: Annotated[
        str | None, typer.Option(help="An NLI cross-encoder, or a Task 4 run folder.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Say whether the documents support a statement, and by which clause."""
    from coliee_hf.search import Index

    answer = Index.open(folder).ask(" ".join(statement), *filter(None, [model]))
    if as_json:
        print(json.dumps(asdict(answer)))
    elif answer.label is None:
        print("Nothing relevant was found.")
    else:
        word = "Yes" if answer.label == "Y" else "No"
        print(f"{word} (score {answer.score:.2f}), by {_printable(str(answer.id))}:")
        print(_quoted(str(answer.clause)))


def _printable(text: str) -> str:
    """A document must not steer the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def _quoted(text: str) -> str:
    return textwrap.fill(_printable(text), 100, initial_indent="   ", subsequent_indent="   ")
