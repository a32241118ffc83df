"""Text for pretraining, streamed a document at a time."""

from collections.abc import Iterator
from pathlib import Path

from coliee_hf.files import read_text
from coliee_hf.portable.errors import ColieeError

_BUILDERS = {
    ".jsonl": "json",
    ".json": "json",
    ".parquet": "parquet",
    ".csv": "csv",
    ".txt": "text",
}


def stream(source: str | None) -> Iterator[str]:
    """The documents of a folder of `.txt` files, or the `text` column of a `datasets` source.

    A source is a table, a text file (read by lines, at any size), a folder of tables, or a hub
    name with an optional `:config`.
    """
    if source is None:
        raise ColieeError("This recipe pretrains on legal text. Name some: --set corpus=PATH")
    path = Path(source).expanduser()
    if files := sorted(file for file in path.rglob("*.txt") if not file.name.startswith(".")):
        yield from map(read_text, files)
        return
    from datasets import load_dataset

    try:
        if path.is_file():
            builder = _BUILDERS.get(path.suffix, "text")
            rows = load_dataset(builder, data_files=str(path), split="train", streaming=True)
        else:
            names = [str(path)] if path.is_dir() else source.split(":", 1)
            rows = load_dataset(*names, split="train", streaming=True)
        yield from (row["text"] or "" for row in rows)
    except KeyError:
        raise ColieeError(f'The corpus {source} has no column named "text".') from None
    except (OSError, ValueError) as error:
        raise ColieeError(f"Cannot read the corpus {source}: {error}") from error


def is_held_out(position: int) -> bool:
    """One document in fifty is kept from pretraining, to measure on. The second is the first."""
    return position % 50 == 1
