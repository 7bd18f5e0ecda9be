"""Data sets and pretrained vectors by name: downloaded or taken from a local copy, and verified."""

import hashlib
import json
import os
import shutil
import stat
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from wordplus.errors import InputError, UnavailableError, require_choice
from wordplus.storage import cache, copies, files, paths, progress, provenance, sources, transfer
from wordplus.storage.sources import LANGUAGES as LANGUAGES
from wordplus.storage.sources import Selection, Source, catalogue

_FEW_FILES = 10  # up to this many are asked for one by one, though an archive holds them


def names() -> list[str]:
    return sorted([*catalogue(), *sources.selections()])


def downloads_allowed() -> bool:
    return not os.environ.get("WORDPLUS_OFFLINE")


def fetch(name: str, source: files.PathLike | None = None) -> list[Path]:
    """The files of a named resource, in order of their paths. Any that are missing or damaged are downloaded.

    With `source` (a clone, a git directory, a folder, or a tar or zip archive) they are taken from there instead.
    """
    require_choice("download", name, names())
    copy = None if source is None else files.existing(source)
    with cache.locked(cache.location("downloads", name)):
        if name == "wordnet":
            return [_fetch_wordnet(copy)]
        if name in catalogue():
            return _fetch_listed(name, copy)
        return _fetch_selection(name, sources.selections()[name], copy)


def fetch_file(path: str) -> Path:
    """One file of a resource, by its path in the catalogue."""
    fetch(path.split("/")[0])
    return paths.raw(path)


def state(found: list[Path]) -> str:
    """Changes when any of the files does, and costs no reading."""
    return files.digest([(one.st_size, one.st_mtime_ns, one.st_ctime_ns) for one in map(os.stat, found)])


def _state(folder: Path, places: list[str]) -> str:
    """Changes when any of the files does, and costs no reading."""
    found = (os.stat(f"{folder}/{place}") for place in places)  # noqa: PTH116 (twice as fast, over 57,000 files)
    return files.digest([(one.st_size, one.st_mtime_ns, one.st_ctime_ns) for one in found])


def _receipt(name: str, checksum: str) -> Path:
    return cache.location("downloads", {"receipt": 1, name: checksum}).with_suffix(".json")


def _write_receipt(receipt: Path, folder: Path, places: list[str]) -> None:
    files.write_json(receipt, {"version": 1, "places": places, "state": _state(folder, places)})


def _read_receipt(receipt: Path, folder: Path) -> tuple[list[str], bool]:
    """The files that were last verified, if all are still there, and whether they are untouched since."""
    try:
        noted = json.loads(receipt.read_bytes())
        return noted["places"], noted["state"] == _state(folder, noted["places"])
    except (OSError, ValueError, KeyError, TypeError):
        return [], False


@contextmanager
def _scratch(name: str) -> Iterator[Path]:
    """A folder on the downloads' disk. Its name is fixed, so that the next fetch sweeps up after a killed one."""
    folder = paths.raw(f".partial-{name}")
    for leftover in [folder, *paths.raw(name).rglob(".partial-*")]:
        files.remove(leftover)
    folder.mkdir(parents=True)
    try:
        yield folder
    finally:
        files.remove(folder)


def _move(file: Path, destination: Path) -> None:
    """Whole or not at all, even where the destination's folder is a link to another disk."""
    destination.parent.mkdir(parents=True, exist_ok=True)
    if file.stat().st_dev == destination.parent.stat().st_dev:
        file.replace(destination)
    else:
        with files.atomic(destination) as beside:
            shutil.move(file, beside)


def _unavailable(lacking: Path, message: str) -> UnavailableError:
    return UnavailableError(message)


def _fetch_selection(name: str, selection: Selection, copy: Path | None) -> list[Path]:
    folder, receipt = paths.raw(name), _receipt(name, selection.digest)
    places, untouched = _read_receipt(receipt, folder)
    if not untouched:
        places = places or _places_in(folder, selection)
        if _mismatch(folder, places, selection):
            places = _obtain_selection(name, selection, copy)
        _write_receipt(receipt, folder, places)
    provenance.note("data", name, files.digest(selection.digest))
    return [folder / place for place in places]


def _places_in(folder: Path, selection: Selection) -> list[str]:
    found = (path.relative_to(folder).as_posix() for path in folder.glob(selection.pattern) if path.is_file())
    return sorted(filter(selection.admits, found))


def _mismatch(folder: Path, places: list[str], selection: Selection) -> str | None:
    if len(places) != selection.files:
        wanted = f"{selection.folder}/{selection.pattern}"
        return f"has {len(places):,} files like {wanted}, where {selection.files:,} are expected"
    if sources.digest_of(folder, places) != selection.digest:
        return "has the right number of files, but their checksum is wrong"
    return None


def _obtain_selection(name: str, selection: Selection, copy: Path | None) -> list[str]:
    """Nothing reaches raw/NAME until all of it is verified."""
    by_hand = f"Get {selection.url} or a clone, and run: wordplus fetch {name} --from CLONE_OR_ARCHIVE"
    if not copy and not downloads_allowed():
        raise _unavailable(paths.raw(name), f"{name} is missing or damaged, and WORDPLUS_OFFLINE is set. {by_hand}")
    with _scratch(name) as scratch:
        archive, staged = scratch / "archive", scratch / "files"

        def destination_of(member: PurePosixPath) -> Path | None:
            place = selection.place_of(member)
            return staged / place if place else None

        try:
            if not copy:
                transfer.download(selection.url, archive, name)
            copies.extract(copy or archive, [selection.commit], destination_of)
            places = _places_in(staged, selection)
            if mismatch := _mismatch(staged, places, selection):
                raise InputError(f"{copy or archive}: {mismatch}. {name} comes from the commit {selection.commit}.")
        except (transfer.TransferError, InputError) as error:
            if copy:
                raise
            cause = str(error).replace(f"{archive}:", "the archive").rstrip(".")
            raise _unavailable(paths.raw(name), f"Could not download {name} ({cause}). {by_hand}") from error
        for place in places:
            _move(staged / place, paths.raw(name, place))
    return places


def _fetch_listed(name: str, copy: Path | None) -> list[Path]:
    listed = catalogue()[name]
    places, checksum = [source.path for source in listed], files.digest([source.checksum for source in listed])
    receipt = _receipt(name, files.digest([places, checksum]))
    if not _read_receipt(receipt, paths.raw())[1]:
        if missing := [source for source in listed if not _is_sound(paths.raw(source.path), source)]:
            _obtain_listed(name, missing, copy)
        _write_receipt(receipt, paths.raw(), places)
    provenance.note("data", name, checksum)
    return [paths.raw(place) for place in places]


def _is_sound(path: Path, source: Source) -> bool:
    if not path.is_file() or source.checksum is None:
        return path.is_file()
    algorithm, expected = source.checksum.split(":")
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, algorithm).hexdigest() == expected


def _by_hand(name: str, missing: list[Source]) -> str:
    advice = f"Download {missing[0].url} and save it as {missing[0].path} in the folder {paths.raw()}."
    if len(missing) > 1:
        advice += f" All {len(missing)} missing files can come from a copy: wordplus fetch {name} --from PATH"
    return advice


def _obtain_listed(name: str, missing: list[Source], copy: Path | None) -> None:
    """Each file is kept as soon as it is verified, so that another try goes on from there."""
    if not copy and not downloads_allowed():
        message = f"{missing[0].path} is missing or damaged, and WORDPLUS_OFFLINE is set. {_by_hand(name, missing)}"
        raise _unavailable(paths.raw(missing[0].path), message)
    with _scratch(name) as scratch:
        if not copy:
            _download_singly(name, _download_archives(name, missing, scratch), scratch)
        elif lacking := _take(missing, copy, scratch):
            raise InputError(
                f"{copy}: has no sound copy of {len(lacking)} of the {len(missing)} files that {name} needs, such as "
                f"{lacking[0].url}. Any that it had are kept."
            )


def _take(wanted: list[Source], copy: Path, scratch: Path) -> list[Source]:
    """Put in place what a copy has, under its publisher's name or ours. Returns the rest."""
    by_name: dict[str, list[Source]] = {}
    for source in wanted:
        published = unquote(source.url).rpartition("/")[2]
        for known in {published, PurePosixPath(source.path).name} if source.checksum else {published}:
            by_name.setdefault(known, []).append(source)
    candidates: list[tuple[Path, str]] = []

    def destination_of(member: PurePosixPath) -> Path | None:
        if member.name not in by_name:
            return None
        candidates.append((scratch / str(len(candidates)), member.name))
        return candidates[-1][0]

    copies.extract(copy, sources.commits_of(wanted), destination_of)
    taken: set[Source] = set()
    for file, known in candidates:
        if match := next((one for one in by_name[known] if one not in taken and _is_sound(file, one)), None):
            _move(file, paths.raw(match.path))
            taken.add(match)
    return [source for source in wanted if source not in taken]


def _download_archives(name: str, missing: list[Source], scratch: Path) -> list[Source]:
    """Returns what is still missing: a file's own address may work where an archive's does not."""
    for url, count in Counter(map(sources.archive_of, missing)).items():
        if url and count > _FEW_FILES:
            with suppress(transfer.TransferError, InputError):
                transfer.download(url, scratch / "archive", name)
                missing = _take(missing, scratch / "archive", scratch)
    return missing


def _download_singly(name: str, missing: list[Source], scratch: Path) -> None:
    with progress.bar(name, len(missing), "file") as bar:
        for done, source in enumerate(missing):
            path = paths.raw(source.path)
            try:
                transfer.download(source.url, scratch / "file", path.name)
                if not _is_sound(scratch / "file", source):
                    raise transfer.TransferError("its checksum is wrong")
            except transfer.TransferError as error:
                message = f"Could not download {source.path} ({error}). {_by_hand(name, missing[done:])}"
                raise _unavailable(path, message) from error
            _move(scratch / "file", path)
            bar.update()


def _fetch_wordnet(copy: Path | None) -> Path:
    """The folder to put on NLTK's path. It holds NLTK's zip file, or the same unpacked."""
    folder = paths.raw("nltk_data")
    if (folder / "corpora" / "wordnet").is_dir():
        provenance.note("data", "wordnet", files.digest([source.checksum for source in catalogue()["wordnet"]]))
    else:
        _fetch_listed("wordnet", copy)
    # NLTK will not read what others can write to, which under umask 002 is every new file.
    for path in [folder, folder / "corpora", *folder.glob("corpora/wordnet*"), *folder.glob("corpora/wordnet/*")]:
        mode = stat.S_IMODE(path.stat().st_mode)
        if mode & 0o022:
            with suppress(OSError):  # not ours to change: the reader says so
                path.chmod(mode & ~0o022)
    return folder
