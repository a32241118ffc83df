"""Uploading a saved system. Only files on an allow-list go up."""

from pathlib import Path

from huggingface_hub import CommitOperation, CommitOperationAdd, CommitOperationDelete, get_token
from huggingface_hub.utils import filter_repo_objects

from coliee_hf.files import read_text
from coliee_hf.hub import cards
from coliee_hf.hub.export import TRAVELLING_CODE, WEIGHTS_AND_SETTINGS
from coliee_hf.models import loading
from coliee_hf.portable.errors import ColieeError
from coliee_hf.progress import log
from coliee_hf.system import System, find_model

_CHECKPOINT = "last-checkpoint"
_ALLOWED = [*WEIGHTS_AND_SETTINGS, cards.CARD, cards.FIGURE, *(p.name for p in TRAVELLING_CODE)]


def uploads(run_dir: Path) -> dict[str, Path]:
    """The files that `push` sends, by their names in the repository."""
    System.load(folder := find_model(run_dir))
    paths = {path for pattern in _ALLOWED for path in folder.glob(pattern) if path.is_file()}
    return {path.relative_to(folder).as_posix(): path for path in sorted(paths)}


class Repository:
    """A hub repository, created at once so that a missing token or right shows before training."""

    def __init__(self, repo_id: str, public: bool = False) -> None:
        from huggingface_hub import HfApi

        if get_token() is None:
            raise ColieeError("No Hugging Face token. Run `hf auth login`, or set HF_TOKEN.")
        self.api = HfApi()
        try:
            url = self.api.create_repo(repo_id, private=not public, exist_ok=True)
            self.id, self.url = url.repo_id, str(url)
            private = self.api.model_info(self.id).private
        except Exception as error:
            raise ColieeError(f"Cannot open the repository {repo_id}: {error}") from error
        if private == public:
            advice = "Change that on the hub" if private else "Pass --public"
            state = "private" if private else "public"
            raise ColieeError(f"{self.id} exists and is {state}. {advice}, or name another.")

    def push(self, run_dir: Path) -> str:
        """Replace the repository's system with this run's, in one commit. Returns the address."""
        files: dict[str, Path | bytes] = {**uploads(run_dir)}
        if isinstance(card := files.get(cards.CARD), Path):
            files[cards.CARD] = read_text(card).replace(cards.PLACEHOLDER, self.id).encode()
        try:
            self._commit(files, [*_ALLOWED, f"{_CHECKPOINT}/*"], "Upload a coliee-hf system")
        except Exception as error:
            raise ColieeError(
                f"The upload failed: {error}\nThe run is whole in {run_dir}. Try again with: "
                f"coliee push {run_dir} {self.id}"
            ) from error
        return self.url

    def push_checkpoint(self, folder: Path) -> None:
        """Upload a training's latest weights. A failure must not end the training."""
        files = {
            f"{_CHECKPOINT}/{name.as_posix()}": folder / name for name in loading.files(folder)
        }
        try:
            self._commit({**files}, [f"{_CHECKPOINT}/*"], f"Upload {folder.name}")
        except Exception as error:
            log.warning("Could not upload %s; training goes on. %s", folder.name, error)

    def _commit(self, files: dict[str, Path | bytes], replaces: list[str], message: str) -> None:
        earlier = filter_repo_objects(self.api.list_repo_files(self.id), allow_patterns=replaces)
        operations: list[CommitOperation] = [
            *(CommitOperationDelete(name) for name in earlier if name not in files),
            *(CommitOperationAdd(name, content) for name, content in files.items()),
        ]
        self.api.create_commit(self.id, operations, commit_message=message)
