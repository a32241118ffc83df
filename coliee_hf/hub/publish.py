"""Uploading a saved system. Only files on an allow-list go up, and only our own are replaced."""

import hashlib
import json
from collections.abc import Callable
from pathlib import Path
from urllib.parse import quote

from huggingface_hub import (
    CommitOperation,
    CommitOperationAdd,
    CommitOperationDelete,
    RepoFile,
    get_token,
)
from huggingface_hub.utils import build_hf_headers, get_session, hf_raise_for_status

from coliee_hf.data.ids import some
from coliee_hf.files import failing_as, read_json, read_text
from coliee_hf.hub import cards
from coliee_hf.hub.export import TRAVELLING_CODE, WEIGHTS_AND_SETTINGS
from coliee_hf.models import loading
from coliee_hf.portable.errors import ColieeError
from coliee_hf.progress import log
from coliee_hf.scorers import RunFile
from coliee_hf.system import PRACTICE_FILE, System, find_model

Files = dict[str, Path | bytes]

MANIFEST = "coliee-files.json"
"""The SHA-256 of each file that we uploaded, by which we know the repository as ours."""

_CHECKPOINT = "last-checkpoint/"
_ADAPTER = ["adapter_config.json", "adapter_model.safetensors"]
_ALLOWED = [*WEIGHTS_AND_SETTINGS, cards.CARD, cards.FIGURE, cards.LICENCE]
_ALLOWED += [path.name for path in TRAVELLING_CODE]


def uploads(run_dir: Path) -> dict[str, Path]:
    """The files that `push` sends, by their names in the repository. It adds `MANIFEST`."""
    system = System.load(folder := find_model(run_dir))
    if any(isinstance(part, RunFile) for part in system.scorer.walk()):
        raise ColieeError(
            f"{run_dir} reads another system's answers from a file, so it cannot travel."
        )
    paths = {path for pattern in _ALLOWED for path in folder.glob(pattern) if path.is_file()}
    if not system.practice or system.practice.origin != "shipped":  # a user's own may be private
        paths.discard(folder / PRACTICE_FILE)
    return {path.relative_to(folder).as_posix(): path for path in sorted(paths)}


class Repository:
    """A hub repository, opened at once so that whatever is wrong with it shows before training."""

    def __init__(self, repo_id: str, public: bool = False, token: str | None = None) -> None:
        from huggingface_hub import HfApi

        if (token or get_token()) is None:
            raise ColieeError("No Hugging Face token. Run `hf auth login`, or set HF_TOKEN.")
        self.api = HfApi(token=token)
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
        with failing_as(f"read the repository {self.id}"):
            self._ours()

    def push(self, run_dir: Path) -> str:
        """Replace the repository's system with this run's, in one commit. Returns the address."""
        files: Files = {**uploads(run_dir)}
        if isinstance(card := files.get(cards.CARD), Path):
            files[cards.CARD] = read_text(card).replace(cards.PLACEHOLDER, self.id).encode()
        try:
            self._commit(files, lambda name: True, "Upload a coliee-hf system")
        except Exception as error:
            raise ColieeError(
                f"The upload failed: {error}\nThe run is whole in {run_dir}. Try again with: "
                f"coliee push {run_dir} {self.id}"
            ) from error
        return self.url

    def push_checkpoint(self, folder: Path) -> None:
        """Upload a training's latest weights. A failure must not end the training."""
        names = [*loading.files(folder), *(Path(n) for n in _ADAPTER if (folder / n).is_file())]
        files: Files = {_CHECKPOINT + name.as_posix(): folder / name for name in names}
        if (adapter := folder / _ADAPTER[0]).is_file():  # its base is named by a local path
            config = read_json(adapter) | {"base_model_name_or_path": None}
            files[_CHECKPOINT + adapter.name] = json.dumps(config, indent=2).encode()
        try:
            self._commit(files, lambda name: name.startswith(_CHECKPOINT), f"Upload {folder.name}")
        except Exception as error:
            log.warning("Could not upload %s; training goes on. %s", folder.name, error)

    def _ours(self) -> tuple[dict[str, str], set[str]]:
        """The files that we uploaded, with their hashes, and the names of any others."""
        tree = self.api.list_repo_tree(self.id, recursive=True)
        present = {file.path: file for file in tree if isinstance(file, RepoFile)}
        present.pop(".gitattributes", None)
        if present and MANIFEST not in present:
            raise self._refusal(f"holds files that coliee did not upload ({some(present, 3)})")
        listed = json.loads(self._fetch(MANIFEST)) if present.pop(MANIFEST, None) else {}
        ours = {name: content for name, content in listed.items() if name in present}
        for name, content in ours.items():
            large = present[name].lfs
            if (large.sha256 if large else _sha256(self._fetch(name))) != content:
                raise self._refusal(f"has a {name} that was changed after coliee uploaded it")
        return ours, present.keys() - ours.keys()

    def _fetch(self, name: str) -> bytes:
        """A small file as it is now, past any cache."""
        url = f"{self.api.endpoint}/{self.id}/resolve/main/{quote(name)}"
        headers = build_hf_headers(token=self.api.token)
        hf_raise_for_status(reply := get_session().get(url, headers=headers, follow_redirects=True))
        return reply.content

    def _refusal(self, cause: str) -> ColieeError:
        return ColieeError(f"{self.id} {cause}. Nothing is replaced: name another repository.")

    def _commit(self, files: Files, replaces: Callable[[str], bool], message: str) -> None:
        ours, others = self._ours()
        if taken := others & files.keys():
            raise self._refusal(f"has a {min(taken)} that coliee did not upload")
        kept = {name: content for name, content in ours.items() if not replaces(name)}
        manifest = kept | {name: _sha256(content) for name, content in files.items()}
        files = files | {MANIFEST: json.dumps(manifest, indent=2).encode()}
        operations: list[CommitOperation] = [
            *(CommitOperationDelete(name) for name in ours if name not in manifest),
            *(CommitOperationAdd(name, content) for name, content in files.items()),
        ]
        self.api.create_commit(self.id, operations, commit_message=message)


def _sha256(content: Path | bytes) -> str:
    if isinstance(content, bytes):
        return hashlib.sha256(content).hexdigest()
    with content.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
