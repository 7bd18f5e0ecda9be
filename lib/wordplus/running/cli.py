"""The `wordplus` command."""

import shlex
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Annotated, Any

import typer

from wordplus.errors import InputError
from wordplus.storage import files, paths

app = typer.Typer(
    help="What do you gain by combining word representations?",
    add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None,
)  # fmt: skip

Only = Annotated[list[str] | None, typer.Option(help="Only this stage or notebook, such as 05.")]
Jobs = Annotated[int, typer.Option(min=1, help="Jobs at a time, at most one per core. They share the cores.")]
RunFolder = Annotated[Path, typer.Argument(help="A run folder.")]
Results = Annotated[Path | None, typer.Option(help="The published tables, if not those that ship.")]


def _exit_on(failures: list[dict[str, Any]]) -> None:
    from wordplus.running.manifests import describe_failure

    for job in failures:
        print(f"Failed: {job['title']}: {describe_failure(job)}", file=sys.stderr)
    if failures:
        raise typer.Exit(1)


@app.command()
def run(
    plan: Annotated[
        str, typer.Argument(help="quick, own-corpus, own-model, study-static, study-context, or a YAML file.")
    ] = "quick",
    only: Only = None,
    parameter: Annotated[list[str] | None, typer.Option("-p", "--parameter", help="NAME=VALUE")] = None,
    out: Annotated[Path | None, typer.Option(help="The run folder. By default, one under runs/.")] = None,
    jobs: Jobs = 1,
    scheduler: Annotated[str | None, typer.Option(help="The address of a Dask scheduler.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List the jobs, and stop.")] = False,
) -> None:
    """Execute a plan's notebooks, and write tables, figures and a report. A rerun skips what is still true."""
    from wordplus.running import plans, runs

    if malformed := [text for text in parameter or [] if "=" not in text]:
        raise InputError(f"Write a parameter as -p NAME=VALUE, not {malformed[0]!r}.")
    overrides = dict(text.split("=", 1) for text in parameter or [])
    path = plans.find_plan(plan)
    everything = plans.load(path, overrides)
    chosen = plans.select(everything, only or [])
    if dry_run:
        for job in chosen:
            print(job.title)
        return
    out = out or Path("runs", path.stem + (f"-{files.digest(overrides)[:6]}" if overrides else ""))
    for job in chosen:
        job.command = shlex.join(["wordplus", *sys.argv[1:]])
    failures = runs.run(path.stem, everything, chosen, out, jobs, scheduler)
    print(f"Report: {out / 'report.html'}")
    _exit_on(failures)


@app.command()
def fetch(
    names: Annotated[list[str], typer.Argument(help="Such as wikipedia, men, cosimlex or glove.")],
    source: Annotated[Path | None, typer.Option("--from", help="A clone or an archive to take the files from.")] = None,
) -> None:
    """Download and verify data. The name `class` prepares all that the notebooks need to run offline."""
    from wordplus.storage import downloads

    for name in names:
        if name == "class":
            import wordplus as wp

            wp.system("baseline").similarity("<strong>ready</strong> for <strong>class</strong>")
            # The default preset has subwords, so this compiles all that any preset needs, and the analogy search.
            wp.evaluate(wp.train("sample", dim=16, epochs=3).view("sum"), "google")
            print("class: the notebooks of the class now run without a network")
        else:
            found = downloads.fetch(name, source)
            print(f"{name}: {len(found)} in place under {paths.raw()}")


@app.command()
def init(
    folder: Path,
    student: Annotated[bool, typer.Option("--student", help="With cells to answer in, and no solutions.")] = False,
) -> None:
    """Make an editable copy of the notebooks and plans."""
    if folder.is_file() or (folder.is_dir() and any(folder.iterdir())):
        raise InputError(f"{folder}: is not empty. Name a new folder.")
    unwanted = shutil.ignore_patterns(".*", "exports", "runs")
    shutil.copytree(
        paths.bundled("notebooks"), folder, ignore=unwanted, copy_function=shutil.copyfile, dirs_exist_ok=True
    )
    if student:
        from wordplus.running import student_copies

        student_copies.convert(folder)
    print(f"The notebooks are in {folder}. Open them with `jupyter lab`, or run `wordplus run` in that folder.")


@app.command()
def check(folder: RunFolder, results: Results = None) -> None:
    """Compare a rerun of the study with the published tables. Exits with 1 if a score is out of tolerance."""
    from wordplus.running import publishing

    table = publishing.differences(folder, results or paths.bundled("data", "results"))
    print(table.round(4).to_string(index=False))
    print(f"Tolerance: {publishing.TOLERANCE}, or {publishing.SMALL_SAMPLE_TOLERANCE} on few items.")
    if table["outside"].any():
        raise typer.Exit(1)


@app.command()
def publish(
    folder: RunFolder,
    results: Results = None,
    only: Only = None,
    allow_stale: Annotated[bool, typer.Option("--allow-stale", help="Publish stale jobs, and mark them so.")] = False,
) -> None:
    """Copy the tables of a run's finished stages to data/results/. Stale jobs are refused."""
    from wordplus.running import publishing

    stages = publishing.publish(folder, results or paths.bundled("data", "results"), only or [], allow_stale)
    print("Published:", ", ".join(stages) or "nothing")


@app.command()
def refresh(only: Only = None, jobs: Jobs = 1) -> None:
    """In a checkout: execute the notebooks in place, and redraw figures/."""
    from wordplus.running import plans, publishing, runs

    sources = {path: path.read_bytes() for path in sorted(paths.bundled("notebooks").glob("*.ipynb"))}
    with tempfile.TemporaryDirectory() as scratch:
        listing, out = Path(scratch, "all.yaml"), Path(scratch, "run")
        files.write_json(listing, list(map(str, sources)))
        chosen = plans.select(plans.load(listing), only or [])
        failures = runs.run("notebooks", chosen, chosen, out, jobs)
        done = [job for job in chosen if job.name not in {failed["name"] for failed in failures}]
        edited = publishing.refresh(out, done, sources)
    for path in edited:
        print(f"{path} was saved meanwhile, and is left as it is. Refresh it again.", file=sys.stderr)
    _exit_on(failures)
    if edited:
        raise typer.Exit(1)


def main() -> None:
    try:
        app()
    except (InputError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
