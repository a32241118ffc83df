"""`coliee cache`: what the cache holds, and making room."""

import shutil
import time
from pathlib import Path
from typing import Annotated, Literal

import typer

_HOLDS = {
    "scores": "scores, embeddings and replies",
    "stages": "trained models and checkpoints",
    "archives": "unpacked zips",
    "models": "tiny models",
    "exports": "models exported for ONNX Runtime",
    "converted": "weights converted to safetensors",
}


def cache(
    action: Annotated[
        Literal["show", "prune", "clear"],
        typer.Argument(help="prune removes what no run has used for --days; clear, everything."),
    ] = "show",
    days: Annotated[float, typer.Option(min=0, help="For prune.")] = 30,
) -> None:
    """Show, prune or clear the cache. Run folders do not depend on it."""
    from coliee_hf.cache import home, prune_scores

    folders = {name: home() / name for name in _HOLDS}
    before = sum(map(_size, folders.values()))
    since = time.time() - days * 24 * 3600
    for name, folder in folders.items():
        if action == "clear":
            shutil.rmtree(folder, ignore_errors=True)
        elif action == "prune" and name == "scores":
            prune_scores(since)
        elif action == "prune":
            for entry in folder.glob("*/"):
                if entry.stat().st_mtime < since:
                    shutil.rmtree(entry)
    for old in home().glob("scores-[0-9]*.sqlite*") if action != "show" else ():
        before += old.stat().st_size  # the first release's, which no key matches any more
        old.unlink()
    sizes = {name: _size(folder) for name, folder in folders.items()}
    print(home())
    for name, size in sizes.items():
        print(f"  {name:10}{size / 1e6:10,.1f} MB  {_HOLDS[name]}")
    if action != "show":
        print(f"Freed {(before - sum(sizes.values())) / 1e6:,.1f} MB")


def _size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
