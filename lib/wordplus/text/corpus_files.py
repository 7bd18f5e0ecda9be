"""The files that a person means by a path, folder, glob or zip archive."""

import glob
import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path, PurePath, PurePosixPath

import regex

from wordplus.errors import InputError
from wordplus.storage import files, paths
from wordplus.text import documents

_ABOUT_THE_TEXTS = regex.compile(
    r"(?i)(?:\d+[-_])?(?:read_?me|licen[cs]e|copying|changelog|citation|makefile|requirements|metadata|manifest)"
    r"(?:\.\w+)*|readme[-_].*|results_subtask\d.*\.tsv|.*\.metadata\.tsv"
)
_BACKUP = regex.compile(r"(?i).*~|#.*#|~\$.*|.*\.(?:bak|backup|old|orig|swp|tmp|part|crdownload)")
_OTHER_KINDS = {
    *documents.NOT_TEXT,
    *documents.MARKUP,
    *(".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".tif", ".tiff", ".ico", ".mp3", ".mp4", ".wav", ".flac"),
    *(".py", ".pyc", ".r", ".sh", ".bat", ".js", ".css", ".exe", ".dll", ".lnk", ".xsl", ".xsd", ".dtd", ".rng"),
    *(".yaml", ".yml", ".toml", ".ini", ".cfg", ".cff", ".lock", ".log", ".bib", ".md5", ".sha256"),
    *(".vec", ".bin", ".npy", ".npz", ".kv", ".model", ".pkl", ".pickle", ".pt", ".safetensors", ".db", ".sqlite"),
}
# By what they hold: a run, a model, a Python environment, a conda one.
_NOT_CORPORA = [("manifest.json", "jobs"), ("model.json", "target.npy"), ("pyvenv.cfg",), ("conda-meta",)]


def _is_stray(name: str) -> bool:
    is_other_kind = files.File(Path(name)).suffix in _OTHER_KINDS
    return is_other_kind or bool(_ABOUT_THE_TEXTS.fullmatch(name) or _BACKUP.fullmatch(name))


def _is_stray_folder(folder: Path) -> bool:
    if folder.name in {"__pycache__", "node_modules"} or folder.resolve() == paths.home():
        return True
    if folder.name == "exports":  # ours lies beside a notebook, or holds what one writes
        return any(folder.parent.glob("*.ipynb")) or any((folder / name).exists() for name in ("model", "sum.vec"))
    return any(all((folder / name).exists() for name in names) for names in _NOT_CORPORA)


class Search:
    """What one source stands for: the paths `found`, in a fixed order, and those `left_out`.

    Hidden files are in neither. A file that is named outright is never left out.
    """

    def __init__(self, source: files.PathLike) -> None:
        self.found: list[Path] = []
        self.left_out: list[PurePath] = []
        self._seen: set[str] = set()
        path = Path(os.path.expanduser(source))  # noqa: PTH111 (Path's own raises for "~word")
        try:
            # Unlike Path's methods, these say no to a name that is too long to be one.
            if os.path.isdir(path):  # noqa: PTH112
                self._enter(path, path.resolve())
            elif os.path.exists(path):  # noqa: PTH110
                self.found.append(path)
            elif "\0" not in str(path) and len(str(path)) < 1000:
                self._match(path)
        except OSError as error:
            raise InputError(f"{error.filename}: cannot be read ({error.strerror}).") from None

    def _is_new(self, path: Path) -> bool:
        real = os.path.realpath(path)
        is_new = real not in self._seen
        self._seen.add(real)
        return is_new

    def _enter(self, folder: Path, top: Path) -> None:
        if not self._is_new(folder):
            return
        with os.scandir(folder) as entries:
            visible = sorted(folder / entry.name for entry in entries if not files.is_hidden(PurePath(entry.name)))
        for path in visible:
            if path.is_dir() and not _is_stray_folder(path) and path.resolve() not in top.parents:
                self._enter(path, top)
            elif path.is_file() and not _is_stray(path.name) and self._is_new(path):
                self.found.append(path)
            else:
                self.left_out.append(path)

    def _match(self, pattern: Path) -> None:
        fixed = next(parent for parent in pattern.parents if not regex.search(r"[*?[]", str(parent)))
        is_stray_folder = cache(_is_stray_folder)
        matches = sorted(map(Path, glob.glob(str(pattern), recursive=True)))
        wants_strays = all(_is_stray(match.name) for match in matches)  # as "*.log" does
        for match in matches:
            folders = [folder for folder in [match, *match.parents] if fixed in folder.parents and folder.is_dir()]
            if any(map(is_stray_folder, folders)) or (_is_stray(match.name) and not wants_strays):
                self.left_out.append(match)
            elif match.is_dir():
                self._enter(match, match.resolve())
            elif match.is_file() and self._is_new(match):
                self.found.append(match)

    def members(self) -> Iterator[files.File]:
        """The files found, with each zip archive taken for a folder."""
        for path in self.found:
            inside = files.members(path)
            for file in inside:
                if len(inside) > 1 and _is_stray(PurePosixPath(file.member or "").name):
                    self.left_out.append(PurePath(str(file)))
                else:
                    yield file

    def describe_left_out(self) -> str:
        left_out = list(dict.fromkeys(self.left_out))
        examples = ", ".join(path.name for path in left_out[:3]) + ", ..." * (len(left_out) > 3)
        return f"left out {len(left_out):,} of its files and folders ({examples}). To read one, name it as a source."
