"""An index on disk: its settings as JSON, its documents as parquet, its postings as safetensors."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file
from scipy.sparse import csr_array

from coliee_hf.config import validated
from coliee_hf.files import failing_as, read_versioned, write_json
from coliee_hf.outputs import atomic_directory, recover
from coliee_hf.portable.errors import ColieeError
from coliee_hf.scorers import Passages
from coliee_hf.scorers.base import with_analysis
from coliee_hf.scorers.combine.passages import PassageIndex
from coliee_hf.scorers.lexical.postings import Postings, Shard
from coliee_hf.split import Corpus, Document

FORMAT = 2
_SETTINGS, _DOCUMENTS = "index.json", "documents.parquet"
_SPARSE = ("data", "indices", "indptr")


def save(documents: Corpus, scorers: dict[str, Passages], out: Path) -> None:
    with atomic_directory(out, "index") as draft:
        settings = {name: scorer.model_dump(mode="json") for name, scorer in scorers.items()}
        write_json(draft / _SETTINGS, {"format": FORMAT, "scorers": settings})
        rows = [
            {"id": name, "text": d.text, "caption": d.caption, "headings": d.headings}
            for name, d in documents.items()
        ]
        pq.write_table(pa.Table.from_pylist(rows), draft / _DOCUMENTS)
        for number, scorer in enumerate(scorers.values()):
            arrays = _arrays(scorer.indexed(documents))
            with failing_as(f"write the index in {out}"):
                save_file(arrays, draft / f"{number}.safetensors")


def load(folder: Path) -> tuple[Corpus, dict[str, Passages]]:
    file = recover(folder) / _SETTINGS
    if not file.is_file():
        raise ColieeError(f"{folder}: no index here. `coliee index DOCS --out INDEX` makes one.")
    settings = read_versioned(file, FORMAT)
    try:
        scorers = {n: validated(Passages, t, str(file)) for n, t in settings["scorers"].items()}
        if settings["format"] == 1:
            scorers = {name: with_analysis(scorer, 1) for name, scorer in scorers.items()}
        rows = pq.read_table(folder / _DOCUMENTS).to_pylist()
        documents = Corpus(
            {r["id"]: Document(r["text"], r["caption"], tuple(r["headings"])) for r in rows}
        )
        for number, scorer in enumerate(scorers.values()):
            arrays = load_file(folder / f"{number}.safetensors")
            documents.derived[scorer.index_key()] = _index(arrays, len(documents))
    except (SafetensorError, OSError, KeyError, ValueError) as error:
        raise ColieeError(f"{folder}: the index is damaged ({error}). Index again.") from error
    return documents, scorers


def _arrays(found: PassageIndex) -> dict[str, np.ndarray]:
    postings: Postings = found.index
    arrays = {"starts": found.starts, "terms": postings.terms, "idf": postings.idf}
    arrays["widths"] = np.array([shard.weights.shape[1] for shard in postings.shards])
    for number, shard in enumerate(postings.shards):
        arrays[f"{number}.terms"] = shard.terms
        arrays |= {f"{number}.{name}": getattr(shard.weights, name) for name in _SPARSE}
    return arrays


def _index(arrays: dict[str, np.ndarray], size: int) -> PassageIndex:
    if len(arrays["starts"]) != size + 1 or arrays["starts"][-1] != arrays["widths"].sum():
        raise ValueError("its postings are those of other documents")
    shards = []
    for number, width in enumerate(arrays["widths"]):
        terms = arrays[f"{number}.terms"]
        weights = csr_array(tuple(arrays[f"{number}.{n}"] for n in _SPARSE), (len(terms), width))
        weights.check_format(full_check=True)
        shards.append(Shard(terms, weights))
    return PassageIndex(Postings(shards, arrays["terms"], arrays["idf"]), arrays["starts"])
