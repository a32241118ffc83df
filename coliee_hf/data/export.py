"""A task as a parquet folder with a dataset card, which stock `load_dataset` opens."""

import sys
from pathlib import Path
from typing import Annotated

import pyarrow as pa
import pyarrow.parquet as pq
import typer
from huggingface_hub import DatasetCardData

from coliee_hf.data.source import Source
from coliee_hf.data.tables import corpus_tables, query_tables
from coliee_hf.outputs import atomic_directory
from coliee_hf.portable.errors import ColieeError

_TITLES = {
    "task1": "case retrieval",
    "task2": "case entailment",
    "task3": "statute retrieval",
    "task4": "statute yes/no questions",
}
_TERMS = {
    "coliee": "This text is licensed by the COLIEE organisers under a signed memorandum, which "
    "forbids passing it on. **Do not upload or share this folder.**",
    "sample": "This is the sample of coliee-hf: invented law, written and labelled by a language "
    "model. It is no competition data, and scores on it say nothing about real law.",
    "own": "This is a collection in COLIEE's shape, under the terms of its own source.",
}
_CARD = """\
---
{metadata}
---

# {title}

{terms}

A config holds one competition year, a row a query; `gold` is empty where there are no labels.
`corpus`, if present, holds the documents that the queries share.

| Config | Split | Rows | Columns |
|---|---|---|---|
{rows}

Open it with `datasets.load_dataset(FOLDER, "{default}")`.
"""


def export(
    task: str,
    out: Path,
    data: Path | None = None,
    year: int | None = None,
    language: str | None = None,
) -> None:
    """Write one year, or every year, as `CONFIG/SPLIT.parquet` below `out`, with a `README.md`."""
    source = Source(data, language)
    newest = source.release(task, year)
    same = (r for r in source.releases(task) if r.language == newest.language)
    years = {year} if year else {release.year for release in same}
    configs: dict[str, dict[str, pa.Table]] = {}
    for each in sorted(years, key=lambda each: -(each or 0)):
        loaded = source.load(task, each)
        configs[str(each or "default")] = query_tables(loaded)
        if loaded.train.documents:
            corpus = corpus_tables(loaded)
            if configs.setdefault("corpus", corpus) != corpus:
                configs[f"corpus-{each}"] = corpus
    with atomic_directory(out, "dataset") as draft:
        for config, tables in configs.items():
            (draft / config).mkdir()
            for split, table in tables.items():
                pq.write_table(table, draft / config / f"{split}.parquet", compression="zstd")
        card = _card(task, source.kind(newest), configs)
        (draft / "README.md").write_text(card, encoding="utf-8")


def _card(task: str, kind: str, configs: dict[str, dict[str, pa.Table]]) -> str:
    default = next(iter(configs))
    title = f"COLIEE Task {task[-1]}: {_TITLES[task]}" + ("" if kind == "coliee" else f" ({kind})")
    metadata = DatasetCardData(
        pretty_name=title,
        license="mit" if kind == "sample" else "other",
        task_categories=["text-classification" if task == "task4" else "text-retrieval"],
        tags=["legal", "coliee"],
        configs=[
            {
                "config_name": config,
                "default": config == default,
                "data_files": [{"split": s, "path": f"{config}/{s}.parquet"} for s in tables],
            }
            for config, tables in configs.items()
        ],
    )
    rows = "\n".join(
        f"| {config} | {split} | {len(table):,} | {', '.join(table.column_names)} |"
        for config, tables in configs.items()
        for split, table in tables.items()
    )
    return _CARD.format(
        metadata=metadata.to_yaml(), title=title, terms=_TERMS[kind], rows=rows, default=default
    )


def main(task: str) -> None:
    """The command line of a script in `dataset_scripts/`."""

    def command(
        out: Annotated[Path, typer.Option(help="The folder to write.")],
        data: Annotated[
            Path | None,
            typer.Option(
                help="The organisers' folder or zip. Default: COLIEE_DATA, else the sample."
            ),
        ] = None,
        year: Annotated[int | None, typer.Option(help="One year only. Default: all.")] = None,
        language: Annotated[
            str | None, typer.Option(help="en or jp, where both are there.")
        ] = None,
    ) -> None:
        """Export the organisers' files as a parquet folder with a dataset card."""
        try:
            export(task, out, data, year, language)
        except (ColieeError, OSError) as error:
            sys.exit(f"error: {error}")
        print(f"Wrote {out}")

    typer.run(command)
