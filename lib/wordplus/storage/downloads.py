"""Data sets and pretrained vectors by name: listed, downloaded and verified."""

import csv
import os
import zipfile
from contextlib import suppress
from functools import cache as memoised
from pathlib import Path
from typing import NamedTuple

from wordplus.errors import UnavailableError, require_choice
from wordplus.storage import cache, files, paths, progress, provenance

LANGUAGES = ("en", "hr", "sl", "fi")
_TIMEOUT_SECONDS = (5, 60)  # to connect, and between two blocks of data
_GENSIM_DATA = "https://github.com/piskvorky/gensim-data/releases/download/{0}/{0}.gz"
_FASTTEXT = "https://dl.fbaipublicfiles.com/fasttext/"
_ELMO = "https://allennlp.s3.amazonaws.com/models/elmo/{0}/elmo_{0}_".format("2x4096_512_2048cnn_2xhighway")


class Source(NamedTuple):
    path: str  # under raw/
    checksum: str | None  # "algorithm:hex"; None where the publisher gives none
    url: str


@memoised
def catalogue() -> dict[str, list[Source]]:
    sources: dict[str, list[Source]] = {}
    with paths.bundled("data", "sources.tsv").open(encoding="utf-8", newline="") as stream:
        for row in csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE):
            source = Source(row["path"], f"sha256:{row['sha256']}", row["url"])
            sources.setdefault(row["path"].split("/")[0], []).append(source)
    for name, release, md5 in [
        ("glove", "glove-wiki-gigaword-300", "29e9329ac2241937d55b852e8284e89b"),
        ("fasttext", "fasttext-wiki-news-subwords-300", "de2bb3a20c46ce65c9c131e1ad9a77af"),
        ("text8", "text8", "68799af40b6bda07dfa47a32612e5364"),
    ]:
        sources[name] = [Source(f"{name}/{release}.gz", f"md5:{md5}", _GENSIM_DATA.format(release))]
    for language in LANGUAGES:
        for kind, address in [
            ("wiki", f"vectors-wiki/wiki.{language}.vec"),
            ("crawl", f"vectors-crawl/cc.{language}.300.vec.gz"),
            ("subword", f"vectors-crawl/cc.{language}.300.bin.gz"),
        ]:
            name = f"fasttext-{kind}-{language}"
            sources[name] = [Source(f"{name}/{address.split('/')[1]}", None, _FASTTEXT + address)]
    sources["elmo"] = [Source(f"elmo/{part}", None, _ELMO + part) for part in ("options.json", "weights.hdf5")]
    return sources


def downloads_allowed() -> bool:
    return not os.environ.get("WORDPLUS_OFFLINE")


def _is_sound(source: Source) -> bool:
    import pooch

    path = paths.raw(source.path)
    if not path.is_file() or source.checksum is None:
        return path.is_file()
    algorithm, expected = source.checksum.split(":")
    return bool(pooch.file_hash(str(path), algorithm) == expected)


def _download(source: Source) -> None:
    import pooch
    import requests

    path = paths.raw(source.path)
    by_hand = f"Download {source.url} and save it as {source.path} in the folder {paths.raw()}."
    if not downloads_allowed():
        provenance.lacks_path(path)
        raise UnavailableError(f"{source.path} is missing or damaged, and WORDPLUS_OFFLINE is set. {by_hand}")
    pooch.get_logger().setLevel("WARNING")
    with progress.bar(path.name, 1, "B") as bar, files.atomic(path) as scratch:
        downloader = pooch.HTTPDownloader(progressbar=False if bar.disable else bar, timeout=_TIMEOUT_SECONDS)
        scratch.mkdir()
        try:
            pooch.retrieve(source.url, source.checksum, path.name, scratch, downloader=downloader)
        except (requests.RequestException, ValueError) as error:
            provenance.lacks_path(path)
            cause = "its checksum is wrong" if type(error) is ValueError else type(error).__name__
            raise UnavailableError(f"Could not download {source.path} ({cause}). {by_hand}") from error
        # pooch's own temporary file sat in the scratch folder, so that a killed download is swept up with it.
        downloaded = (scratch / path.name).rename(scratch.with_name(f".whole-{path.name}"))
        scratch.rmdir()
        downloaded.rename(scratch)


def fetch(name: str) -> list[Path]:
    """The files of a named resource, downloading any that are missing or damaged."""
    if name == "wordnet":
        return [_fetch_wordnet()]
    require_choice("download", name, [*catalogue(), "wordnet"])
    sources = catalogue()[name]
    with cache.locked(cache.location("downloads", name)), progress.bar(name, len(sources), "file") as bar:
        for leftover in paths.raw(name).rglob(".partial-*"):
            files.remove(leftover)
        for source in sources:
            if not _is_sound(source):
                _download(source)
            bar.update()
    provenance.note("data", name, files.digest([source.checksum for source in sources]))
    return [paths.raw(source.path) for source in sources]


def fetch_file(path: str) -> Path:
    """One file of a resource, by its path in the catalogue."""
    fetch(path.split("/")[0])
    return paths.raw(path)


def _fetch_wordnet() -> Path:
    folder = paths.raw("nltk_data")
    unpacked, archive = folder / "corpora" / "wordnet", folder / "corpora" / "wordnet.zip"
    with cache.locked(cache.location("downloads", "wordnet")):
        if not (unpacked.is_dir() or zipfile.is_zipfile(archive)) and downloads_allowed():
            import nltk

            with suppress(ValueError, OSError):
                nltk.download("wordnet", download_dir=str(folder), quiet=True, raise_on_error=True)
        if not (unpacked.is_dir() or zipfile.is_zipfile(archive)):
            provenance.lacks_path(folder)
            raise UnavailableError(f"Could not download WordNet. Save NLTK's wordnet.zip as {archive}.")
    return folder
