"""Writing outputs so that they are whole or absent, and never in the place of anyone's work."""

import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from itertools import count
from pathlib import Path
from typing import Literal

import filelock

from coliee_hf.cache import digest_files
from coliee_hf.files import read_json, write_json
from coliee_hf.portable.errors import ColieeError

Kind = Literal["run", "index", "dataset", "model"]

MANIFEST = ".coliee-files.json"
_LOCK, _DRAFT, _READY = ".coliee-lock", ".coliee-draft", ".coliee-ready"
_TELLING = {"recipe.toml": "run", "index.json": "index", "coliee.json": "model"}


@dataclass(frozen=True)
class Manifest:
    """What we wrote in a folder. `identity` is the same for outputs that say the same."""

    kind: str = ""
    files: dict[str, str] = field(default_factory=dict)
    identity: str = ""

    @classmethod
    def of(cls, folder: Path) -> Manifest:
        """Less any names that lead outside the folder. The first release listed only names."""
        table = read_json(folder / MANIFEST) if (folder / MANIFEST).exists() else {}
        if isinstance(table, list):
            kind = next((kind for name, kind in _TELLING.items() if name in table), "dataset")
            table = {"kind": kind, "files": dict.fromkeys(table, "")}
        inside = {
            name: content
            for name, content in table.get("files", {}).items()
            if (folder / name).resolve().is_relative_to(folder.resolve())
        }
        return cls(table.get("kind", ""), inside, table.get("identity", ""))

    def edited(self, folder: Path) -> Iterator[Path]:
        for name, content in self.files.items():
            if not (path := folder / name).is_file():
                continue
            newer = path.stat().st_mtime > (folder / MANIFEST).stat().st_mtime
            if digest_files([path]) != content if content else newer:
                yield path


@contextmanager
def atomic_file(path: Path) -> Iterator[Path]:
    """Yield a draft to write, which takes the place of `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def atomic_directory(
    out: Path, kind: Kind, identity: str = "", inputs: Iterable[Path] = ()
) -> Iterator[Path]:
    """Yield a draft folder, whose files replace our earlier ones in `out` if the block succeeds.

    A manifest lists the files that we wrote; no other file is ever replaced or removed. One rename
    marks the draft as ready, and from then on `recover` can finish the move after a kill.
    """
    check_writable(out, kind, inputs=inputs)
    out.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(out / _LOCK):
        _move_in(out)
        draft = out / _DRAFT
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        try:
            yield draft
            paths = sorted(path for path in draft.rglob("*") if path.is_file())
            files = {path.relative_to(draft).as_posix(): digest_files([path]) for path in paths}
            check_writable(out, kind, files)
            write_json(draft / MANIFEST, asdict(Manifest(kind, files, identity)))
            for path in paths:  # some libraries write for the owner alone, whatever the umask
                shutil.copymode(draft / MANIFEST, path)
            draft.rename(out / _READY)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        _move_in(out)


def check_writable(
    out: Path, kind: Kind, names: Iterable[str] = (), inputs: Iterable[Path] = ()
) -> None:
    """Refuse a folder unless all that would go is our own unedited output of this kind."""

    def refusal(cause: str) -> ColieeError:
        return ColieeError(
            f"{cause}, and would be replaced. Move it, or name another output folder."
        )

    if out.exists() and not out.is_dir():
        raise ColieeError(f"{out} is a file. Name a folder for the output.")
    manifest = Manifest.of(recover(out))
    ours = [(out / name).resolve() for name in manifest.files if (out / name).exists()]
    if ours and manifest.kind != kind:
        raise refusal(f"{out} holds a coliee {manifest.kind}, which is no {kind}")
    for given in inputs:
        inside = given.resolve().is_relative_to(out.resolve())
        if inside and any(path.is_relative_to(given.resolve()) for path in ours):
            raise refusal(f"{given} is this run's input")
    for path in manifest.edited(out):
        raise refusal(f"{path} was changed after coliee wrote it")
    taken = {parent.as_posix() for name in manifest.files for parent in Path(name).parents}
    for name in set(names) - taken - manifest.files.keys():
        if (out / name).exists() or (out / name).is_symlink():
            raise refusal(f"{out / name} was not written by coliee")


def own_folder(stem: Path, kind: Kind, identity: str, inputs: Iterable[Path] = ()) -> Path:
    """`stem`, or else `stem-2`, ...: the first that is new, or that holds this very output."""
    stem.parent.mkdir(parents=True, exist_ok=True)
    for number in count(1):
        folder = stem.with_name(f"{stem.name}-{number}") if number > 1 else stem
        with suppress(FileExistsError):
            folder.mkdir()
            break
        with suppress(ColieeError):
            if folder.is_dir() and Manifest.of(folder).identity == identity:
                check_writable(folder, kind, inputs=inputs)
                break
    return folder


def recover(out: Path) -> Path:
    """Finish a move that a kill interrupted. Call it before reading an output folder."""
    if (out / _READY).exists():
        with filelock.FileLock(out / _LOCK):
            _move_in(out)
    return out


def _move_in(out: Path) -> None:
    ready = out / _READY
    if (ready / MANIFEST).exists():
        names = Manifest.of(ready).files.keys()
        for name in Manifest.of(out).files.keys() - names:
            (out / name).unlink(missing_ok=True)
            for parent in (out / parent for parent in Path(name).parents[:-1]):
                if parent.is_dir() and not any(parent.iterdir()):
                    parent.rmdir()
        for name in [*sorted(names), MANIFEST]:
            if (ready / name).exists():
                (out / name).parent.mkdir(parents=True, exist_ok=True)
                (ready / name).replace(out / name)
    shutil.rmtree(ready, ignore_errors=True)
