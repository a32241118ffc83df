"""Packing runs into one zip, under the organisers' file names."""

import zipfile
from collections.abc import Sequence
from itertools import cycle, zip_longest
from pathlib import Path

from coliee_hf.cache import digest
from coliee_hf.evaluation import saved
from coliee_hf.evaluation.saved import Saved
from coliee_hf.outputs import atomic_file
from coliee_hf.portable.errors import ColieeError
from coliee_hf.progress import log
from coliee_hf.run import Answers
from coliee_hf.submission import description
from coliee_hf.submission.formats import (
    FORMATS,
    LONG_SUBMISSION,
    QA_SUBMISSION,
    SUBMISSION,
    Format,
    as_answers,
    check_tag,
    join,
    parse,
    render,
)


def pack(folders: Sequence[Path], tags: Sequence[str], out: Path) -> dict[str, Path]:
    """Check the runs and zip them, with one tag for all or one for each. Returns name → source.

    A task's newest run is `task3.TAG`. A run on an earlier exam is `R01.task3.TAG`. The zip
    also gets the system description.
    """
    if len(tags) not in (1, len(folders)):
        raise ColieeError(f"{len(tags)} tags for {len(folders)} runs. Give one, or one for each.")
    runs = [saved.load(folder) for folder in folders]
    sources: dict[str, Path] = {}
    texts: dict[str, str] = {}
    entries = []
    for folder, run, tag in zip(folders, runs, cycle(tags)):
        _check_run(folder, run, tag)
        task = run.task.removesuffix("-joint")
        newest = max(other.year or 0 for other in runs if other.task.startswith(task))
        stem = task if run.year == newest else f"{run.exam or run.year}.{task}"
        files = {f"{stem}{suffix}.{tag}": file for suffix, file in _files(run).items()}
        for name, (source, form, answers) in files.items():
            if name in sources:
                raise ColieeError(
                    f"{sources[name].parent} and {folder} would both be {name}. "
                    "Give each run its own tag, by repeating --tag."
                )
            sources[name] = folder / source
            texts[name] = _retagged(sources[name], form, run, answers, tag)
        entries.append(entry := description.describe(folder, run, tag, list(files)))
        for warning in entry.warnings:
            log.warning("warning: %s: %s", folder, warning)
    described = "\n".join(entry.text for entry in entries)
    texts[description.NAME] = described.encode("ascii", "backslashreplace").decode()
    _write(out, texts)
    return sources


def _files(run: Saved) -> dict[str, tuple[str, Format, Answers]]:
    """What the organisers' file names have after the task, each with its source and content."""
    test, form = run.parts["test"], FORMATS[run.task]
    if test.verdicts is not None:
        verdicts = QA_SUBMISSION, Format.VERDICTS, as_answers(test.verdicts)
        return {"-IR": (SUBMISSION, form, test.answers), "-QA": verdicts}
    long_list = {"-L": (LONG_SUBMISSION, form, test.rankings)} if form is Format.TREC else {}
    return {"": (SUBMISSION, form, test.answers)} | long_list


def _check_run(folder: Path, run: Saved, tag: str) -> None:
    check_tag(tag)
    if run.source == "sample" and "sample" not in tag.lower():
        raise ColieeError(
            f"{folder} answers the bundled sample, not the competition. Run the recipe with "
            "--data, or try this command with --tag sample."
        )
    if run.source == "own":
        raise ColieeError(f"{folder} answers your own collection, not the competition.")
    if "test" not in run.parts:
        raise ColieeError(
            f"{folder} answers validation queries only. Add the organisers' test files to the "
            "data, and run the recipe again."
        )
    test = run.parts["test"]
    given = (query for query, docs in test.answers.items() if docs or run.measure == "accuracy")
    if missing := len(set(test.queries).difference(given)):
        log.warning(
            "warning: %s: %d of %d queries have no answer.", folder, missing, len(test.queries)
        )


def _retagged(path: Path, form: Format, run: Saved, answers: Answers, tag: str) -> str:
    """A submission under a new tag, once it is known to hold the answers of its run."""
    lines = parse(path, form).lines
    expected = render(form, run.parts["test"].queries, answers, {}, tag).splitlines()
    for line, wanted in zip_longest(lines, expected):
        # Up to four fields: a TREC line's score is not in answers.json.
        if not (line and wanted) or line.fields[:-1][:4] != wanted.split()[:-1][:4]:
            raise ColieeError(
                f"{path}, line {line.number if line else lines[-1].number + 1}: differs from "
                f"{saved.NAME}, so it was changed after the run. Run the recipe again."
            )
    text = join((line.fields[:-1] for line in lines), tag)
    if not text.isascii():
        raise ColieeError(f"{path}: the organisers accept ASCII only, and an id here is not.")
    return text


def _write(out: Path, texts: dict[str, str]) -> None:
    if out.is_symlink() or (out.exists() and not _is_ours(out)):
        raise ColieeError(
            f"{out} was not written by `coliee submit`, and would be replaced. "
            "Move it, or name another zip."
        )
    with atomic_file(out) as draft, zipfile.ZipFile(draft, "w") as archive:
        for name, text in sorted(texts.items()):
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o100644 << 16
            archive.writestr(member, text, zipfile.ZIP_DEFLATED)
        archive.comment = _seal(archive)


def _seal(archive: zipfile.ZipFile) -> bytes:
    """A comment that marks a zip as ours, until someone changes its contents."""
    members = (f"{member.filename} {member.CRC}" for member in archive.infolist())
    return f"coliee-hf {digest(*members)}".encode()


def _is_ours(path: Path) -> bool:
    if not path.is_file():
        return False
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.comment == _seal(archive)
    except zipfile.BadZipFile:
        return False
