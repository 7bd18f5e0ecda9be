"""A plan file, checked and expanded into jobs before anything runs."""

import copy
import itertools
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import nbformat

from wordplus.errors import InputError, require_choice, suggestion
from wordplus.running import parameters, preflight
from wordplus.storage import files, paths

MAX_JOBS = 10_000
MAX_PLAN_BYTES = 1_000_000
FULL_SCALE = "full-scale"
_KEYS = ("notebook", "name", "parameters", "grid", "required")


@dataclass
class Job:
    stage: str
    path: Path
    notebook: Any  # without its full-scale sections, unless it runs on its defaults
    parameters: dict[str, Any]
    labels: dict[str, Any]  # the grid's values, which become columns of the gathered tables
    command: str = ""  # the command line that asked for it

    @property
    def title(self) -> str:
        return " ".join([self.stage, *(f"{name}={value}" for name, value in self.labels.items())])

    @property
    def values(self) -> dict[str, Any]:
        return {name: one.default for name, one in parameters.declared(self.notebook).items()} | self.parameters

    @cached_property
    def name(self) -> str:
        """Its folder. Other code or parameters give another name; `freshness` watches all else that it depends on."""
        code = [cell.source for cell in self.notebook.cells if cell.cell_type == "code"]
        key = files.digest([code, self.parameters])
        return f"{self.stage}-{key[:10]}"


def find_plan(plan: str) -> Path:
    """A file; or a name, from a `plans` folder here (as `wordplus init` makes) or else from those that ship."""
    bundled = paths.bundled("notebooks", "plans")
    for path in (Path(plan).expanduser(), Path("plans", f"{plan}.yaml"), bundled / f"{plan}.yaml"):
        if path.is_file():
            return path.resolve()
    names = sorted(path.stem for path in bundled.glob("*.yaml"))
    raise InputError(f"{plan}: no such plan.{suggestion(plan, names)} Give a YAML file, or one of: {', '.join(names)}.")


def _find_notebook(name: str, plan: Path) -> Path:
    folders = (plan.parent, plan.parent.parent, paths.bundled("notebooks"))
    for folder in folders:
        if (path := folder / f"{name.removesuffix('.ipynb')}.ipynb").is_file():
            return path
        if numbered := [path for path in sorted(folder.glob("*.ipynb")) if path.stem.partition("_")[0] == name]:
            return numbered[0]
    known = [path.stem for folder in folders for path in folder.glob("*.ipynb")]
    raise InputError(f"no notebook {name!r}.{suggestion(name, known)}")


def _read_notebook(path: Path) -> Any:
    try:
        notebook = nbformat.read(path, as_version=4)
        parameters.declared(notebook)
    except (ValueError, SyntaxError, nbformat.ValidationError) as error:
        raise InputError(f"{path}: not a notebook with only literals in its parameters cell ({error}).") from None
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = []
    return notebook


def _entries(plan: Path) -> list[Any]:
    with files.File(plan).text() as stream:
        text = stream.read(MAX_PLAN_BYTES + 1)
    if len(text) > MAX_PLAN_BYTES:
        raise InputError(f"{plan}: over the limit of {MAX_PLAN_BYTES:,} characters for a plan.")
    entries = parameters.parse_yaml(text, plan)
    if not (isinstance(entries, list) and entries):
        raise InputError(f"{plan}: a plan is a list of entries such as `- notebook: 01_training`.")
    return [{"notebook": entry} if isinstance(entry, str) else entry for entry in entries]


def _points(grid: Any, fixed: Sequence[str]) -> Iterator[dict[str, Any]]:
    """A grid is a mapping from names to lists, whose product is taken; or a list of those, one after another."""
    grids = grid if isinstance(grid, list) else [grid]
    if not grids or not all(isinstance(g, dict) and all(isinstance(v, list) and v for v in g.values()) for g in grids):
        raise InputError("a grid gives each parameter a list of values, as in `window: [2, 5]`.")
    grids = [{name: values for name, values in one.items() if name not in fixed} for one in grids]
    if (size := sum(math.prod(map(len, one.values())) for one in grids)) > MAX_JOBS:
        raise InputError(f"a grid of {size:,} jobs is over the limit of {MAX_JOBS:,}.")
    for one in grids:
        yield from (dict(zip(one, values, strict=True)) for values in itertools.product(*one.values()))


def _label(value: Any) -> Any:
    if isinstance(value, dict):
        return ", ".join(f"{name}={_label(item)}" for name, item in value.items())
    return "+".join(map(str, value)) if isinstance(value, list) else value


def _for_own_inputs(notebook: Any, given: set[str]) -> Any:
    """The notebook without its full-scale sections, unless a given parameter serves those alone."""

    def names_in(cells: Iterable[Any]) -> set[str]:
        code = (
            cell for cell in cells if cell.cell_type == "code" and "parameters" not in cell.metadata.get("tags", [])
        )
        return {name for cell in code for name in re.findall(r"\w+", cell.source)}

    own = copy.copy(notebook)
    own.cells = [cell for cell in notebook.cells if FULL_SCALE not in cell.metadata.get("tags", [])]
    return notebook if given & (names_in(notebook.cells) - names_in(own.cells)) else own


def _expand(entry: Any, plan: Path, overrides: dict[str, str]) -> Iterator[Job]:
    if not (isinstance(entry, dict) and all(isinstance(entry.get(key, ""), str) for key in ("notebook", "name"))):
        raise InputError("expected a mapping with `notebook: NAME`.")
    for key in entry:
        require_choice("key", key, _KEYS)
    path = _find_notebook(entry.get("notebook", ""), plan)
    notebook, stage = _read_notebook(path), entry.get("name") or re.sub(r"[^\w-]", "_", path.stem)[:80]
    known, given = parameters.declared(notebook), entry.get("parameters") or {}
    if not re.fullmatch(r"[\w-]{1,80}", stage):
        raise InputError(f"the name {stage!r:.90} must be up to 80 letters, digits, - and _.")
    if not isinstance(given, dict):
        raise InputError("`parameters` is a mapping from names to values.")

    def converted(values: dict[str, Any]) -> dict[str, Any]:
        for name in values:
            require_choice(f"parameter of {path.stem}", name, known)
        return {name: parameters.convert(name, value, known[name]) for name, value in values.items()}

    forced = {
        name: parameters.from_command_line(name, text, known[name]) for name, text in overrides.items() if name in known
    }
    points, fixed = [converted(point) for point in _points(entry.get("grid") or {}, list(forced))], converted(given)
    if overrides or fixed or any(points):
        notebook = _for_own_inputs(notebook, {*forced, *fixed, *itertools.chain(*points)})
    is_lesson = any(preflight.TAG in cell.metadata.get("tags", []) for cell in notebook.cells)
    required = entry.get("required") or []
    for point in points:
        job = Job(stage, path, notebook, fixed | point | forced, {name: _label(value) for name, value in point.items()})
        for name in required if isinstance(required, list) else [required]:
            if str(name) not in job.parameters:
                raise InputError(f"this plan needs -p {name}=...")
        preflight.check(job.values if is_lesson else job.parameters, is_lesson)
        yield job


def load(plan: Path, overrides: dict[str, str] | None = None) -> list[Job]:
    """`overrides` are `-p` values, as text. Each goes to every notebook that has such a parameter."""
    jobs: list[Job] = []
    for position, entry in enumerate(_entries(plan), 1):
        try:
            own = list(_expand(entry, plan, overrides or {}))
        except InputError as error:
            raise InputError(f"{plan.name}, entry {position}: {error}") from None
        if not entry.get("name") and own[0].stage in {job.stage for job in jobs}:  # its notebook's name is taken
            own = [replace(job, stage=f"{job.stage}-{position}") for job in own]
        jobs += own
        if len(jobs) > MAX_JOBS:
            raise InputError(f"{plan}: over the limit of {MAX_JOBS:,} jobs.")
    known = sorted({name for job in {job.path: job for job in jobs}.values() for name in job.values})
    for name in overrides or {}:
        require_choice("parameter", name, known)
    return list({job.name: job for job in jobs}.values())


def notebook_names(path: Path) -> set[str]:
    return {path.stem, path.name, path.stem.partition("_")[0]}


def select(jobs: list[Job], only: Sequence[str]) -> list[Job]:
    """The jobs whose stage, notebook or notebook number is in `only`; all of them if it is empty."""

    def names(job: Job) -> set[str]:
        return {job.stage, *notebook_names(job.path)}

    wanted = {name for names_given in only for name in names_given.split(",")}
    for name in wanted - set().union(*map(names, jobs)):
        require_choice("stage or notebook", name, dict.fromkeys(job.stage for job in jobs))
    return [job for job in jobs if not wanted or wanted & names(job)]
