"""`coliee practice`: practice statements for one's own law."""

from pathlib import Path
from typing import Annotated

import typer

from coliee_hf.cli.options import LanguageOption, LlmConcurrencyOption, LlmModelOption, LlmOption
from coliee_hf.portable.errors import ColieeError


def practice(
    docs: Annotated[
        Path, typer.Argument(help="What `coliee index` takes, or the organisers' data.")
    ],
    llm: LlmOption = None,
    llm_models: LlmModelOption = None,
    concurrency: LlmConcurrencyOption = 16,
    out: Annotated[Path, typer.Option(help="The file to write.")] = Path("practice.tsv"),
    count: Annotated[int, typer.Option(min=1, max=50, help="Statements a document.")] = 6,
    language: LanguageOption = None,
) -> None:
    """Have a language model write true and false statements, for --practice-file."""
    from coliee_hf.data.practice import as_table
    from coliee_hf.models import server
    from coliee_hf.outputs import atomic_file
    from coliee_hf.practice_writing import documents_at, write_statements_for

    with server.using(server.as_server(llm, llm_models, concurrency)):
        served = server.current()
    statements = write_statements_for(documents_at(docs.expanduser(), language), served, count)
    table = as_table(statements)
    if out.exists() and (out.is_dir() or out.read_bytes() != table):
        raise ColieeError(
            f"{out} exists, and would be replaced. Name another: the replies are cached."
        )
    with atomic_file(out) as draft:
        draft.write_bytes(table)
    documents = {name for statement in statements for name in statement.documents}
    print(
        f"Wrote {len(statements)} model-written statements on {len(documents)} documents to {out}"
    )
