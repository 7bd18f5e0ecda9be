"""What can be downloaded: names, addresses and checksums."""

import csv
import hashlib
import re
import unicodedata
from collections.abc import Iterable
from functools import cache as memoised
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from wordplus.storage import files, paths

LANGUAGES = ("en", "hr", "sl", "fi")
_GITHUB_FILES = "https://raw.githubusercontent.com"
_GITHUB_ARCHIVE = "https://github.com/{}/archive/{}.tar.gz"
_GENSIM_DATA = "https://github.com/piskvorky/gensim-data/releases/download/{0}/{0}.gz"
_FASTTEXT = "https://dl.fbaipublicfiles.com/fasttext/"
_ELMO = "https://allennlp.s3.amazonaws.com/models/elmo/{0}/elmo_{0}_".format("2x4096_512_2048cnn_2xhighway")
# These hold little besides the files listed. The archives of the others are many times the size of what is wanted.
_WORTH_AN_ARCHIVE = {
    "jason-feng/wikiVisual",
    "bootphon/measuring-regularities-in-word-embeddings",
    "ltgoslo/nor_dia_change",
}


class Source(NamedTuple):
    path: str  # under raw/
    checksum: str | None  # "algorithm:hex"; None where the publisher gives none
    url: str


_WORDNET = Source(
    "nltk_data/corpora/wordnet.zip",
    "sha256:cbda5ea6eef7f36a97a43d4a75f85e07fccbb4f23657d27b4ccbc93e2646ab59",
    f"{_GITHUB_FILES}/nltk/nltk_data/550b6625bcef1f2abff2ff770a5a0d272c9c6b2a/packages/corpora/wordnet.zip",
)


class Selection(NamedTuple):
    """The files of a git repository, at one commit, that match a pattern."""

    url: str  # of the repository's archive
    commit: str
    folder: str  # in the repository; what it holds goes to raw/NAME
    pattern: str  # below the folder; a wildcard stays within one part of a path
    without: str  # a file below the folder to leave out, if any
    files: int
    digest: str  # by `digest_of`

    def place_of(self, member: PurePosixPath) -> str | None:
        """Where a copy's file goes under raw/NAME, if it is one of these. A copy may wrap it in more folders."""
        if not member.match(f"{self.folder}/{self.pattern}"):
            return None
        place = unicodedata.normalize("NFC", "/".join(member.parts[-1 - self.pattern.count("/") :]))
        return place if self.admits(place) else None

    def admits(self, place: str) -> bool:
        """Hidden files are litter, and `..`, a drive or a backslash would lead out of the folder."""
        return place != self.without and not re.search(r"(^|/)\.|[:\\]", place)


def digest_of(folder: Path, places: Iterable[str]) -> str:
    """The SHA-256 of what `sha256sum` prints for these files, in order. An archive's own bytes can change."""
    lines = (f"{files.sha256(folder / place)}  {unicodedata.normalize('NFC', place)}\n" for place in sorted(places))
    return hashlib.sha256("".join(lines).encode()).hexdigest()


def _rows(table: str) -> list[dict[str, str]]:
    with paths.bundled("data", table).open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE))


@memoised
def selections() -> dict[str, Selection]:
    """The resources with too many files to list."""
    return {
        row["name"]: Selection(
            _GITHUB_ARCHIVE.format(row["repository"], row["commit"]),
            row["commit"],
            row["folder"],
            row["pattern"],
            row["without"],
            int(row["files"]),
            row["digest"],
        )
        for row in _rows("repositories.tsv")
    }


@memoised
def catalogue() -> dict[str, list[Source]]:
    """The resources whose files are listed one by one."""
    sources: dict[str, list[Source]] = {}
    for row in sorted(_rows("sources.tsv"), key=lambda row: row["path"]):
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
    sources["wordnet"] = [_WORDNET]
    return sources


def _origin(source: Source) -> tuple[str, str] | None:
    found = re.match(rf"{re.escape(_GITHUB_FILES)}/([^/]+/[^/]+)/([0-9a-f]{{40}})/", source.url)
    return (found[1], found[2]) if found else None


def commits_of(sources: list[Source]) -> list[str]:
    return sorted({origin[1] for origin in map(_origin, sources) if origin})


def archive_of(source: Source) -> str | None:
    """The address of an archive that holds this file and many of its fellows."""
    origin = _origin(source)
    return _GITHUB_ARCHIVE.format(*origin) if origin and origin[0] in _WORTH_AN_ARCHIVE else None
