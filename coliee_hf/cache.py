"""Results kept between runs, under keys that hash everything they depend on."""

import os
import shutil
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, nullcontext, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path

import filelock  # which loads its classes, slowly, when one is first named
import xxhash

from coliee_hf.portable.errors import ColieeError
from coliee_hf.processes import process_index
from coliee_hf.progress import log

_keeping = ContextVar("keeping", default=False)
_DAY = 24 * 3600
_USE = """
    INSERT INTO uses VALUES (?, ?) ON CONFLICT (key) DO UPDATE SET day = excluded.day
    WHERE day < excluded.day
"""
_SCHEMA = """
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS scores (key TEXT PRIMARY KEY, value BLOB);
    CREATE TABLE IF NOT EXISTS uses (key TEXT PRIMARY KEY, day INTEGER) WITHOUT ROWID;
"""


def home() -> Path:
    """The cache folder: `COLIEE_CACHE`, else `coliee-hf` in the user's cache folder."""
    default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "coliee-hf"
    folder = Path(os.environ.get("COLIEE_CACHE") or default).expanduser().absolute()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def private_folder(name: str) -> Path:
    """A folder of the cache that only its owner can open, whatever the mode of the cache's own."""
    folder = home() / name
    folder.mkdir(mode=0o700, exist_ok=True)
    if folder.stat().st_mode & 0o077:
        with suppress(PermissionError):  # another user's, in a cache that a team shares
            folder.chmod(0o700)
    return folder


def digest(*parts: str | bytes) -> str:
    """A 128-bit hash of a sequence of texts, which tells ("ab", "c") from ("a", "bc")."""
    state = xxhash.xxh3_128()
    for part in parts:
        data = part.encode(errors="surrogatepass") if isinstance(part, str) else part
        state.update(len(data).to_bytes(8, "little"))
        state.update(data)
    return state.hexdigest()


def digest_files(paths: Iterable[Path]) -> str:
    """A hash of these files' names and contents, read a block at a time."""
    state = xxhash.xxh3_128()
    for path in sorted(paths):
        state.update(digest(path.name, str(path.stat().st_size)).encode())
        with path.open("rb") as file:
            while block := file.read(1 << 22):
                state.update(block)
    return state.hexdigest()


@cache
def digest_source(*patterns: str) -> str:
    """A hash of the package's own source files, so that changed code misses the cache."""
    package = Path(__file__).parent
    return digest_files(path for pattern in patterns for path in package.glob(pattern))


@contextmanager
def building(lock: Path) -> Iterator[None]:
    """Be the one run that builds an entry. Waiting can take hours, so it is announced."""
    with ExitStack() as stack:
        try:
            stack.enter_context(filelock.FileLock(lock, blocking=False))
        except filelock.Timeout:
            log.warning("Waiting for another run, which holds %s.", lock)
            stack.enter_context(filelock.FileLock(lock))
        yield


def built_once(kind: str, key: str, build: Callable[[Path], None]) -> Path:
    """A folder of the cache, which `build` fills the first time. It is whole or absent."""
    folder = private_folder(kind) / key
    if not folder.exists():
        with building(Path(f"{folder}.lock")):
            if not folder.exists():
                draft = Path(f"{folder}.draft")
                shutil.rmtree(draft, ignore_errors=True)
                draft.mkdir()
                try:
                    build(draft)
                    draft.rename(folder)
                finally:
                    shutil.rmtree(draft, ignore_errors=True)
    mark_used(folder)
    return folder


def mark_used(folder: Path) -> None:
    """Keep an entry from `coliee cache prune`."""
    with suppress(PermissionError):
        os.utime(folder)


@contextmanager
def keeping_scores() -> Iterator[None]:
    """Keep scores on disk within this block. Outside one, nothing is written.

    A connection stays open meanwhile, as SQLite flushes to the disk whenever the last one closes.
    """
    with closing(_open_store(_store_path())):
        token = _keeping.set(True)
        try:
            yield
        finally:
            _keeping.reset(token)


def _store_path() -> Path:
    return private_folder("scores") / f"{process_index()}.sqlite"


@contextmanager
def _blaming(path: Path | None) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        raise ColieeError(f"{path}: {error}. This cache is safe to delete.") from error


def _open_store(path: Path | None) -> sqlite3.Connection:
    """With no path, it is in memory."""
    with _blaming(path), ExitStack() as on_failure:
        store = sqlite3.connect(path or ":memory:", timeout=600, isolation_level=None)
        on_failure.callback(store.close)
        # Two runs that switch a new file to WAL at once fail, and do not wait for each other.
        with filelock.FileLock(f"{path}.lock") if path else nullcontext():
            store.executescript(_SCHEMA)
        on_failure.pop_all()
    return store


def is_keeping() -> bool:
    return _keeping.get()


def cached(
    keys: Sequence[str],
    compute: Callable[[list[int]], Iterable[tuple[int, bytes]]],
    keep: bool = True,
) -> list[bytes]:
    """The value of each key. `compute` gets the positions of those not yet known.

    It yields (position, value) in any order. Each value is stored as it arrives, so a killed run
    resumes where it stopped, and a key that occurs twice is computed once. `keep` is false
    where the keys may not hold everything that the values depend on.
    """
    path = _store_path() if keep and is_keeping() else None
    with _blaming(path), closing(_open_store(path)) as store:
        positions = {key: position for position, key in enumerate(keys)}
        known = {
            key: row[0]
            for key in positions
            for row in store.execute("SELECT value FROM scores WHERE key = ?", (key,))
        }
        store.execute("BEGIN IMMEDIATE")
        store.executemany(_USE, ((key, int(time.time() // _DAY)) for key in positions))
        store.execute("COMMIT")
        if missing := [position for key, position in positions.items() if key not in known]:
            for position, value in compute(missing):
                known[keys[position]] = value
                store.execute("REPLACE INTO scores VALUES (?, ?)", (keys[position], value))
    return [known[key] for key in keys]


def prune_scores(since: float) -> None:
    """Drop the values that were last used before this time, or on its day."""
    for path in private_folder("scores").glob("*.sqlite"):
        with closing(sqlite3.connect(path, timeout=600, isolation_level=None)) as store:
            store.execute("DELETE FROM uses WHERE day <= ?", (since // _DAY,))
            store.execute("DELETE FROM scores WHERE key NOT IN (SELECT key FROM uses)")
            store.execute("VACUUM")
