"""`coliee run` and `coliee recipes`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from coliee_hf.cli.options import DataOption, YearOption

PublicOption = Annotated[bool, typer.Option("--public", help="Let anyone see the repository.")]


def run(
    recipe: Annotated[
        str, typer.Argument(help="A shipped name, a TOML file, or a run folder to apply as it is.")
    ],
    data: DataOption = None,
    year: YearOption = None,
    out: Annotated[Path | None, typer.Option(help="Default: runs/RECIPE-YEAR.")] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Change the recipe, as in size=small."),
    ] = None,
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
    from coliee_hf.files import check_writable
    from coliee_hf.hub.export import OUTPUTS, write_run

    if out:
        check_writable(out, OUTPUTS)
    repository = None
    if push_to_hub and processes.is_main():
        from coliee_hf.hub.publish import Repository

        repository = Repository(push_to_hub, public)
    on_checkpoint = repository.push_checkpoint if repository else None
    result = conduct(recipe, data, year, settings or [], on_checkpoint)
    if processes.is_main():
        out = out or _default_folder(result.metrics)
        write_run(result, out)
        _show(result.metrics, out)
        if repository:
            print(f"Pushed to {repository.push(out)}")


def push(
    run_dir: Annotated[Path, typer.Argument(help="A run folder.")],
    repo_id: Annotated[str, typer.Argument(help="The hub repository, as USER/NAME.")],
    public: PublicOption = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only list the files.")] = False,
) -> None:
    """Upload a run's system to the Hugging Face hub, with none of the data's text."""
    from coliee_hf.hub.publish import Repository, uploads

    files = uploads(run_dir)
    print(*files, sep="\n")
    if not dry_run:
        print(f"Pushed to {Repository(repo_id, public).push(run_dir)}")


def _default_folder(metrics: dict[str, Any]) -> Path:
    stamp = "sample" if metrics["source"] == "sample" else metrics.get("year") or "own"
    name = "".join(c if c.isalnum() else "-" for c in metrics["recipe"])
    return Path("runs") / f"{name}-{stamp}"


def _show(metrics: dict[str, Any], out: Path) -> None:
    from rich.console import Console
    from rich.table import Table

    console = Console(markup=False, highlight=False)
    names = [key.removeprefix("validation_") for key in metrics if key.startswith("validation_")]
    names = names or [key for key in ("f1", "f2", "map", "accuracy") if key in metrics]
    table = Table("measure", "validation", "test")
    for name in names:
        cells = (metrics.get(key) for key in (f"validation_{name}", name))
        table.add_row(name, *("-" if cell is None else f"{cell:.4f}" for cell in cells))
    shown = {*names, *(f"validation_{name}" for name in names)}
    for key, value in metrics.items():
        if key not in shown and value is not None:
            console.print(f"{key}: {round(value, 4) if isinstance(value, float) else value}")
    if names:
        console.print(table)
    console.print(f"Written to {out}", soft_wrap=True)


def recipes(
    name: Annotated[str | None, typer.Argument(help="Print this recipe in full, as TOML.")] = None,
) -> None:
    """List the shipped recipes."""
    from coliee_hf.recipe import load_recipe, shipped

    if name:
        print(load_recipe(name).toml(), end="")
        return
    for known in shipped():
        if not known.startswith("parts/"):
            print(f"{known:28}{load_recipe(known).description}")
