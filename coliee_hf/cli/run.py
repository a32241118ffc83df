"""`coliee run`, `push` and `recipes`."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import Annotated

import typer

from coliee_hf.cli.options import (
    DataOption,
    LanguageOption,
    LlmConcurrencyOption,
    LlmModelOption,
    LlmOption,
)
from coliee_hf.portable.errors import ColieeError

PublicOption = Annotated[bool, typer.Option("--public", help="Let anyone see the repository.")]


def run(
    recipe: Annotated[
        str, typer.Argument(help="A shipped name, a TOML file, or a run folder to apply as it is.")
    ],
    data: DataOption = None,
    years: Annotated[
        list[int] | None,
        typer.Option("--year", help="The competition year; repeatable. Default: the newest."),
    ] = None,
    language: LanguageOption = None,
    seeds: Annotated[
        list[int] | None, typer.Option("--seed", help="Repeatable. Default: 0.")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(help="The run's folder, or that of several. Default: runs/RECIPE-YEAR."),
    ] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Change the recipe, as in size=small."),
    ] = None,
    practice: Annotated[
        bool,
        typer.Option(
            "--practice",
            help="Add the shipped practice statements on the Civil Code. A closed model wrote "
            "them, which the competition's rules bar.",
        ),
    ] = False,
    practice_file: Annotated[Path | None, typer.Option(help="Add your own statements.")] = None,
    llm: LlmOption = None,
    llm_models: LlmModelOption = None,
    concurrency: LlmConcurrencyOption = 16,
    push_to_hub: Annotated[
        str | None,
        typer.Option(
            metavar="REPO_ID", help="Upload checkpoints and the result to this repository."
        ),
    ] = None,
    public: PublicOption = False,
) -> None:
    """Fit a recipe on the earlier years, answer a year, and score the answers."""
    from coliee_hf import processes
    from coliee_hf.experiment import conduct
    from coliee_hf.hub.export import OUTPUTS
    from coliee_hf.models.server import as_server
    from coliee_hf.outputs import check_writable
    from coliee_hf.report import tables
    from coliee_hf.result import summary

    folders = _folders(out, years or [], seeds or [])
    if practice and practice_file:
        raise ColieeError("Give --practice or --practice-file, not both.")
    if push_to_hub and len(folders) > 1:
        raise ColieeError("A repository holds one system. Run them all, then `coliee push` one.")

    def check_folders(inputs: list[Path]) -> None:
        for folder in filter(None, folders.values()):
            check_writable(folder, "run", OUTPUTS, inputs)

    check_folders([])
    server = as_server(llm, llm_models, concurrency)
    repository = None
    if push_to_hub and processes.is_main():
        from coliee_hf.hub.publish import Repository

        repository = Repository(push_to_hub, public)
    results, written = [], []
    for (year, seed), folder in folders.items():
        result = conduct(
            recipe,
            data,
            year,
            settings or [],
            repository.push_checkpoint if repository else None,
            language=language,
            practice=practice_file or practice or None,
            seed=seed,
            llm=server,
            before=check_folders,
        )
        if processes.is_main():
            written.append(result.save(folder))
            results.append(result)
    if len(results) == 1:
        print(tables.text([results[0].table()]), f"Written to {written[0]}", sep="\n")
    elif results:
        print(tables.text([summary(results, written)]))
    if repository:
        print(f"Pushed to {repository.push(written[0])}")


def _folders(
    out: Path | None, years: Sequence[int | None], seeds: Sequence[int | None]
) -> dict[tuple[int | None, int | None], Path | None]:
    """Each year and seed, with its folder: `out`, or for several runs `out/2020-seed0`, ..."""
    runs = dict.fromkeys(product([*years] or [None], [*seeds] or [None]))
    if out is None or len(runs) == 1:
        return dict.fromkeys(runs, out)
    return {
        (year, seed): out / "-".join([str(year)] * bool(years) + [f"seed{seed}"] * bool(seeds))
        for year, seed in runs
    }


def push(
    run_dir: Annotated[Path, typer.Argument(help="A run folder.")],
    repo_id: Annotated[str, typer.Argument(help="The hub repository, as USER/NAME.")],
    public: PublicOption = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only list the files.")] = False,
) -> None:
    """Upload a run's system to the Hugging Face hub: its settings, weights and card.

    No file of the data goes up. Weights can retain words of the text that trained them.
    """
    from coliee_hf.hub.publish import MANIFEST, Repository, uploads

    files = uploads(run_dir)
    print(*files, MANIFEST, sep="\n")
    if not dry_run:
        print(f"Pushed to {Repository(repo_id, public).push(run_dir)}")


def recipes(
    name: Annotated[str | None, typer.Argument(help="Print this recipe in full, as TOML.")] = None,
    language: LanguageOption = None,
) -> None:
    """List the shipped recipes."""
    from coliee_hf.recipe import load_recipe, shipped

    if name:
        print(load_recipe(name, language=language).toml(), end="")
        return
    for known in shipped():
        if not known.startswith("parts/"):
            print(f"{known:28}{load_recipe(known).description}")
