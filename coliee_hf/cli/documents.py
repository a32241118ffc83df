"""`coliee index`, `search` and `ask`."""

import json
import re
import textwrap
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from coliee_hf.cli.options import JsonOption, LlmModelOption, LlmOption
from coliee_hf.portable.errors import ColieeError

if TYPE_CHECKING:
    from coliee_hf.search import Index

IndexArgument = Annotated[
    Path, typer.Argument(metavar="INDEX", help="A folder from `coliee index`.")
]
WhereOption = Annotated[
    list[str] | None,
    typer.Option(metavar="COLUMN=VALUE", help="Only a table's rows with this value. Repeatable."),
]
FolderOption = Annotated[
    list[str] | None,
    typer.Option(metavar="PATH", help="Only the files under this indexed folder. Repeatable."),
]

_TAG = "colieesearch"
_VERDICTS = {"Y": "Supported", "N": "Contradicted"}


def index(
    docs: Annotated[
        Path,
        typer.Argument(
            help="A folder or zip of text, PDF, Word, HTML or Markdown; one file; a table."
        ),
    ],
    out: Annotated[Path, typer.Option(help="The folder to write, or the index to update.")],
    words_only: Annotated[
        bool | None,
        typer.Option("--words-only/--embeddings", help="Words alone need no model or download."),
    ] = None,
    model: Annotated[str | None, typer.Option(help="A sentence-transformers model.")] = None,
    practice_file: Annotated[
        Path | None, typer.Option(help="Statements from `coliee practice`, to find documents by.")
    ] = None,
) -> None:
    """Index your own documents, or bring their index up to date."""
    from coliee_hf.outputs import check_writable
    from coliee_hf.search import Index

    if out.resolve().is_relative_to(docs.resolve()):
        raise ColieeError(f"{out} lies within {docs}. Keep the index apart from the documents.")
    check_writable(out, "index")
    earlier = None
    with suppress(ColieeError):  # there is none, or it is damaged
        earlier = Index.open(out)
    options: dict[str, Any] = {"words_only": words_only, "model": model, "practice": practice_file}
    built = earlier.update(docs, **options) if earlier else Index.build(docs, **options)
    built.save(out)
    left = f". Could not read {len(built.unread)} more, listed above" * bool(built.unread)
    print(f"Indexed {len(built)} documents in {out}{left}")
    raise typer.Exit(1 if built.unread else 0)


def search(
    index: IndexArgument,
    query: Annotated[
        list[str] | None,
        typer.Argument(help='A question, or words. A "phrase" must occur as it is.'),
    ] = None,
    file: Annotated[Path | None, typer.Option(help="A whole case as the query.")] = None,
    queries: Annotated[Path | None, typer.Option(help="A folder or table of queries.")] = None,
    out: Annotated[Path | None, typer.Option(help="The TREC run of --queries.")] = None,
    k: Annotated[int | None, typer.Option("-k", "--k", help="Default: 10; 100 in a run.")] = None,
    rerank: Annotated[
        bool, typer.Option("--rerank", help="Let a cross-encoder order the best 30.")
    ] = False,
    where: WhereOption = None,
    folder: FolderOption = None,
    model: Annotated[Path | None, typer.Option(help="A run folder, to rank with.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Find the passages that answer a question, or the cases that a case cites."""
    from coliee_hf.data import formats
    from coliee_hf.search import Index

    if [query, file, queries].count(None) != 2 or (queries is None) != (out is None):
        raise ColieeError("Give one of: words, --file CASE, or --queries QUERIES with --out RUN.")
    options = {"model": model, "rerank": rerank, **_filters(where, folder)}
    if queries and out:
        _write_run(Index.open(index), queries, out, k=100 if k is None else k, **options)
        return
    text = formats.read(file) if file else " ".join(query or [])
    hits = Index.open(index).search(text, 10 if k is None else k, **options)
    if as_json:
        print(json.dumps([asdict(hit) for hit in hits]))
        return
    for place, hit in enumerate(hits, 1):
        print(f"{place}. {_printable(hit.citation)}  ({hit.score:.2f})\n{_quoted(hit.passage)}")
        if hit.matched:
            print(_quoted(f"Matched: {', '.join(hit.matched[:20])}"))
    if not hits:
        print("Nothing relevant was found.")


def _filters(where: list[str] | None, folders: list[str] | None) -> dict[str, Any]:
    values: dict[str, list[str]] = {}
    for condition in where or ():
        name, sign, value = condition.partition("=")
        if not sign:
            raise ColieeError(f"--where takes COLUMN=VALUE, and not {condition}.")
        values.setdefault(name, []).append(value)
    return {"where": values, "folder": folders or None}


def _write_run(index: Index, queries: Path, out: Path, **options: Any) -> None:
    from coliee_hf.data.collection import read_queries
    from coliee_hf.files import read_text
    from coliee_hf.outputs import atomic_file
    from coliee_hf.submission.formats import Format, render

    if out.exists() and not all(
        line.endswith(f" {_TAG}") for line in read_text(out, 1 << 30).splitlines()
    ):
        raise ColieeError(f"{out} was not written by coliee search. Move it, or name another file.")
    run = index.run(read_queries(queries), **options)
    text = render(Format.TREC, run, {query: list(docs) for query, docs in run.items()}, run, _TAG)
    with atomic_file(out) as draft:
        draft.write_bytes(text.encode())
    print(f"Ranked documents for {sum(map(bool, run.values()))} of {len(run)} queries in {out}")


def ask(
    index: IndexArgument,
    statement: Annotated[list[str], typer.Argument(help="A statement that is true or false.")],
    model: Annotated[
        str | None, typer.Option(help="An NLI cross-encoder, or a Task 4 run folder.")
    ] = None,
    llm: LlmOption = None,
    llm_models: LlmModelOption = None,
    where: WhereOption = None,
    folder: FolderOption = None,
    as_json: JsonOption = False,
) -> None:
    """Say whether the documents support a statement, contradict it or do not say, and where."""
    from coliee_hf.search import Index

    options = {"llm": llm, "llm_model": llm_models, **_filters(where, folder)}
    answer = Index.open(index).ask(" ".join(statement), model, **options)
    if as_json:
        print(json.dumps(asdict(answer)))
    elif answer.clause is None:
        print("Not stated. Nothing relevant was found.")
    else:
        start = f"{_VERDICTS[answer.label]} by" if answer.label else "Not stated. The closest is"
        print(f"{start} {_printable(str(answer.citation))}:\n{_quoted(answer.clause)}")
        if other := answer.conflict:
            print(
                f"The clauses disagree. {_VERDICTS[other.label]} by {_printable(other.citation)}:"
            )
            print(_quoted(other.text))


def _printable(text: str) -> str:
    """A document must not steer the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def _quoted(text: str) -> str:
    return textwrap.fill(_printable(text), 100, initial_indent="   ", subsequent_indent="   ")
