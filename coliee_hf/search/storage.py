"""An index on disk: settings as JSON, tables as Arrow files and arrays as `.npy`, all mapped."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from coliee_hf.files import failing_as, read_versioned, write_json
from coliee_hf.outputs import atomic_directory, recover
from coliee_hf.portable.errors import ColieeError
from coliee_hf.search.contents import DOCUMENTS, PASSAGES, WORDS, Contents, undamaged

FORMAT = 2
SETTINGS = "index.json"
_CITATIONS, _VECTORS, _NEIGHBOURS = "citations.npy", "vectors.npy", "vectors.usearch"


def save(contents: Contents, out: Path) -> None:
    with atomic_directory(out, "index") as draft, failing_as(f"write the index in {out}"):
        settings = {
            "format": FORMAT,
            "fingerprint": contents.fingerprint,
            "scorers": contents.scorers,
            "model": contents.model,
            "postings": {name: list(own) for name, own in contents.postings.items()},
        }
        write_json(draft / SETTINGS, settings)
        for name, table in {"documents": contents.documents, "passages": contents.passages}.items():
            if table is not None:
                with pa.ipc.new_file(str(draft / f"{name}.arrow"), table.schema) as writer:
                    writer.write_table(table)
        (draft / "postings").mkdir()
        for name, own in contents.postings.items():
            for key, array in own.items():
                np.save(draft / "postings" / f"{name}.{key}.npy", array)
        for file, values in {_CITATIONS: contents.citations, _VECTORS: contents.vectors}.items():
            if values is not None:
                np.save(draft / file, values)
        if contents.neighbours is not None:
            contents.neighbours.save(draft / _NEIGHBOURS)


def load(folder: Path) -> Contents:
    file = recover(folder) / SETTINGS
    if not file.is_file():
        raise ColieeError(f"{folder}: no index here. `coliee index DOCS --out INDEX` makes one.")
    settings = read_versioned(file, FORMAT)
    with undamaged(folder):
        contents = (_format_1 if settings["format"] == 1 else _format_2)(folder, settings)
        contents.place = str(folder)
        _check_sizes(contents)
    return contents


def _format_2(folder: Path, settings: dict[str, Any]) -> Contents:
    def table(name: str, schema: pa.Schema) -> pa.Table:
        found = pa.ipc.open_file(pa.memory_map(str(folder / f"{name}.arrow"))).read_all()
        found.validate(full=True)
        if found.schema != schema:
            raise ValueError(f"its {name} have other columns")
        return found

    def array(path: Path) -> np.ndarray:
        return np.asarray(np.load(path, mmap_mode="r"))

    postings = {
        name: {key: array(folder / "postings" / Path(f"{name}.{key}.npy").name) for key in keys}
        for name, keys in settings["postings"].items()
    }
    contents = Contents(table("documents", DOCUMENTS), settings["scorers"], postings)
    if WORDS in postings:
        contents.passages = table("passages", PASSAGES)
    if (folder / _CITATIONS).exists():
        contents.citations = array(folder / _CITATIONS)
    if settings["model"]:
        contents.model, contents.vectors = settings["model"], array(folder / _VECTORS)
        contents.fingerprint = settings["fingerprint"]
    if (folder / _NEIGHBOURS).exists():
        from usearch.index import Index

        with failing_as(f"read {folder / _NEIGHBOURS}"):
            contents.neighbours = Index.restore(folder / _NEIGHBOURS, view=True)
    return contents


def _format_1(folder: Path, settings: dict[str, Any]) -> Contents:
    import pyarrow.parquet as pq
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    from coliee_hf.config import validated
    from coliee_hf.scorers import Passages
    from coliee_hf.scorers.base import with_analysis

    scorers = {
        name: with_analysis(validated(Passages, table, str(folder)), 1).model_dump(mode="json")
        for name, table in settings["scorers"].items()
    }
    rows = pq.read_table(folder / "documents.parquet").to_pylist()
    try:
        postings = {str(n): load_file(folder / f"{n}.safetensors") for n in range(len(scorers))}
    except SafetensorError as error:
        raise ValueError(error) from error
    return Contents(pa.Table.from_pylist(rows, DOCUMENTS), scorers, postings)


def _check_sizes(contents: Contents) -> None:
    for arrays in contents.postings.values():
        starts = arrays["starts"]
        if len(starts) != len(contents.documents) + 1 or starts[-1] != arrays["widths"].sum():
            raise ValueError("its postings are those of other documents")
    if (rows := contents.citations) is not None:
        is_document = np.isin(rows, np.arange(len(contents.documents)))
        if rows.dtype != np.int32 or rows.shape[:-1] != (2,) or not is_document.all():
            raise ValueError("its citations are those of other documents")
    for part in (contents.passages, contents.vectors, contents.neighbours):
        if part is not None and len(part) != contents.starts[-1]:
            raise ValueError("its passages are those of other documents")
