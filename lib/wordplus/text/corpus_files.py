"""The files that a person means by a path, folder, glob or zip archive."""

import glob
import os
from functools import cache
from pathlib import Path, PurePath

import regex

from wordplus.storage import files, paths
from wordplus.text import documents

# Files with an ending that we read, which are no texts: notes about them, our own exports, logs and backups.
_NOT_TEXTS = regex.compile(
    r"(?:\d+[-_])?(?:read_?me|licen[cs]e|copying|changelog|citation|makefile|requirements|metadata|manifest)"
    r"(?:\.\w+)*|readme[-_].*|results_subtask\d.*\.tsv|.*\.metadata\.tsv|.*\.log(?:\.\w+)?|.*~|#.*#|~\$.*"
)
# By what they hold: a run, a model, a Python environment, a conda one.
_NOT_CORPORA = [("manifest.json", "jobs"), ("model.json", "target.npy"), ("pyvenv.cfg",), ("conda-meta",)]


def _is_text(file: files.File) -> bool:
    is_read = documents.kind_of(file) is not None or file.name.suffix == ".zip"
    return is_read and not _NOT_TEXTS.fullmatch(str(file.name))


def _is_stray_folder(folder: Path) -> bool:
    if folder.name in {"__pycache__", "node_modules"} or folder.resolve() == paths.home():
        return True
    if folder.name == "exports":  # ours lies beside a notebook, or holds what one writes
        return any(folder.parent.glob("*.ipynb")) or any((folder / name).exists() for name in ("model", "sum.vec"))
    return any(all((folder / name).exists() for name in names) for names in _NOT_CORPORA)


def texts_in(path: Path) -> list[files.File]:
    """The file itself, or the texts in a zip archive. An archive of one file stands for that file."""
    inside = files.members(path)
    return inside if len(inside) == 1 else list(filter(_is_text, inside))


class Search:
    """What one source stands for: the paths `found`, in a fixed order, and those `left_out`.

    Hidden files are in neither. A file that is named outright is never left out.
    """

    def __init__(self, source: files.PathLike) -> None:
        self.found: list[Path] = []
        self.left_out: set[PurePath] = set()
        self._seen: set[str] = set()
        path = Path(os.path.expanduser(source))  # noqa: PTH111 (Path's own raises for "~word")
        # Unlike Path's methods, these say no to a name that is too long to be one.
        if os.path.isdir(path):  # noqa: PTH112
            self._enter(path, path.resolve())
        elif os.path.exists(path):  # noqa: PTH110
            self._take(path)
        elif "\0" not in str(path) and len(str(path)) < 1000:
            self._match(path)

    def _is_new(self, path: Path) -> bool:
        real = os.path.realpath(path)
        is_new = real not in self._seen
        self._seen.add(real)
        return is_new

    def _take(self, path: Path) -> None:
        self.found.append(path)
        inside = files.members(path)
        self.left_out.update(path / str(file.member) for file in inside if len(inside) > 1 and not _is_text(file))

    def _enter(self, folder: Path, top: Path) -> None:
        if not self._is_new(folder):
            return
        for path in sorted(folder.iterdir()):
            if files.is_hidden(PurePath(path.name)):
                continue
            if path.is_dir() and not _is_stray_folder(path) and path.resolve() not in top.parents:
                self._enter(path, top)
            elif path.is_file() and _is_text(files.File(path)) and self._is_new(path):
                self._take(path)
            else:
                self.left_out.add(path)

    def _match(self, pattern: Path) -> None:
        fixed = next(parent for parent in pattern.parents if not regex.search(r"[*?[]", str(parent)))
        is_stray_folder = cache(_is_stray_folder)
        matches = sorted(map(Path, glob.glob(str(pattern), recursive=True)))
        wanted = {match for match in matches if match.is_dir() or _is_text(files.File(match))}
        wanted = wanted or set(matches)  # "*.log" asks for logs
        for match in matches:
            folders = [folder for folder in [match, *match.parents] if fixed in folder.parents and folder.is_dir()]
            if match not in wanted or any(map(is_stray_folder, folders)):
                self.left_out.add(match)
            elif match.is_dir():
                self._enter(match, match.resolve())
            elif match.is_file() and self._is_new(match):
                self._take(match)

    def describe_left_out(self) -> str:
        examples = ", ".join(path.name for path in sorted(self.left_out)[:3])
        return (
            f"left out {len(self.left_out):,} of its files and folders, such as {examples}. "
            "To read one, name it as a source, or match it with a glob."
        )
