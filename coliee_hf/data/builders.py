"""The `datasets` builder behind `load_dataset("coliee_task1")` ... `"coliee_task4"`."""

import os
from collections.abc import Iterator
from typing import Any

import datasets
import pyarrow as pa
from datasets.builder import Key

from coliee_hf.cache import digest
from coliee_hf.data.source import DATASETS, Source
from coliee_hf.data.tables import read_config
from coliee_hf.portable.errors import ColieeError


class Coliee(datasets.ArrowBasedBuilder):
    """A hash of the rows names its cache, so no change to a file or a reader leaves it stale."""

    def __init__(
        self,
        *,
        dataset_name: str,
        config_name: str | int | None = None,
        data_dir: str | os.PathLike[str] | None = None,
        data_files: Any = None,
        language: str | None = None,
        **options: Any,
    ) -> None:
        if dataset_name not in DATASETS:
            raise ColieeError(f"No dataset is named {dataset_name!r}. Choose from {[*DATASETS]}.")
        if data_files is not None:
            raise ColieeError("Name the folder or zip with data_dir, not with data_files.")
        source = Source(None if data_dir is None else os.fspath(data_dir), language)
        name, self.tables = read_config(source, DATASETS[dataset_name], str(config_name or ""))
        options["hash"] = digest(*(digest(n, _digest(t)) for n, t in self.tables.items()))
        super().__init__(dataset_name=dataset_name, config_name=name, **options)

    def _info(self) -> datasets.DatasetInfo:
        schema = next(iter(self.tables.values())).schema
        return datasets.DatasetInfo(
            description="Competition on Legal Information Extraction and Entailment (COLIEE).",
            features=datasets.Features.from_arrow_schema(schema),
            homepage="https://coliee.org",
        )

    def _split_generators(self, dl_manager: Any) -> list[datasets.SplitGenerator]:
        return [datasets.SplitGenerator(name, {"split": name}) for name in self.tables]

    def _generate_tables(self, split: str) -> Iterator[tuple[Any, pa.Table]]:
        yield Key(0, 0), self.tables[split]


def _digest(table: pa.Table) -> str:
    parts = (batch.serialize() for batch in table.to_batches(256))
    return digest(str(table.schema), *(digest(part.to_pybytes()) for part in parts))


def load_dataset(
    path: str,
    name: str | int | None = None,
    data_dir: str | os.PathLike[str] | None = None,
    split: str | None = None,
    cache_dir: str | os.PathLike[str] | None = None,
    language: str | None = None,
) -> Any:
    """`datasets.load_dataset` for the four COLIEE names, with no hook into that library.

    `name` is a competition year, by default the newest, or "corpus". `language`, "en" or
    "jp", chooses where the data has both.
    """
    builder = Coliee(
        dataset_name=path,
        config_name=name,
        data_dir=data_dir,
        cache_dir=cache_dir,
        language=language,
    )
    builder.download_and_prepare()
    return builder.as_dataset(split)
