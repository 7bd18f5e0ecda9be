"""Downloads from a server on loopback, and the same files taken from local copies."""

import email.utils
import hashlib
import io
import os
import re
import shutil
import socket
import subprocess
import sys
import tarfile
import threading
import time
import unicodedata
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from helpers import wait_for

import wordplus as wp
from wordplus.storage import downloads, files, paths, provenance, sources, transfer

BODY = b"0123456789" * 50_000
CHOSEN = {f"{year}/{number}.xml": f"<p>{year} {number}</p>\n".encode() for year in (1990, 1991) for number in range(6)}
CHOSEN["1991/La Vendée, ’98.xml"] = b"\xe9\r\n"
OTHERS = ["README.md", "data/fi/top.xml", "data/fi/1990/a.txt", "data/fi/1990/deep/0.xml", "data/fi/1990/huge.xml"]
REPOSITORY = {f"data/fi/{place}": content for place, content in CHOSEN.items()}
REPOSITORY |= dict.fromkeys([*OTHERS, "data/sv/1990/0.xml"], b"other")


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def tar_of(members, prefix="toy-abc/"):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for name, content in members.items():
            entry = tarfile.TarInfo(prefix + name)
            entry.size = len(content)
            tar.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


def git(folder, *arguments):
    settings = ["-c", "user.name=a", "-c", "user.email=a@example.org", "-c", "commit.gpgsign=false"]
    return subprocess.check_output(["git", "-C", folder, *settings, *arguments], text=True).strip()


def contents(found):
    return {path.relative_to(paths.raw("toy")).as_posix(): path.read_bytes() for path in found}


def stored():
    return sorted(path for path in paths.raw().rglob("*") if path.is_file() or path.name.startswith("."))


@pytest.fixture
def server(empty_home, monkeypatch):
    """Gives each of `refusals` in turn, then the page asked for. `waits` holds the seconds slept before each."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            served.requests.append(self.path)
            served.waits.append(0)
            usual = (200 if self.path in served.pages else 404, {})
            status, headers = served.refusals.pop(0) if served.refusals else usual
            body = served.pages[self.path] if status == 200 else b""
            self.send_response(status)
            for name, value in {"Content-Length": len(body), **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)
            served.may_close.wait(60)

        def log_message(self, *arguments):
            pass

    def sleep(seconds):
        served.waits[-1] += seconds

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as served:
        served.pages, served.refusals, served.requests, served.waits = {}, [], [], []
        served.url, served.may_close = f"http://127.0.0.1:{served.server_port}", threading.Event()
        served.may_close.set()
        monkeypatch.setattr(transfer, "sleep", sleep)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("WORDPLUS_OFFLINE", raising=False)
        threading.Thread(target=served.serve_forever, args=(0.01,), daemon=True).start()
        yield served
        served.may_close.set()
        served.shutdown()


@pytest.fixture
def one_file(server, monkeypatch):
    server.pages["/a"] = BODY
    source = downloads.Source("toy/a.txt", f"sha256:{sha256(BODY)}", f"{server.url}/a")
    monkeypatch.setitem(downloads.catalogue(), "toy", [source])
    return source


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clone")
    for name, content in REPOSITORY.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    git(folder, "init", "-q")
    git(folder, "-c", "core.autocrlf=false", "add", ".")
    git(folder, "commit", "-qm", "first")
    return folder


@pytest.fixture
def selection(server, clone, monkeypatch):
    server.pages["/archive"] = tar_of(REPOSITORY)
    digest = sha256("".join(f"{sha256(CHOSEN[place])}  {place}\n" for place in sorted(CHOSEN)).encode())
    commit = git(clone, "rev-parse", "HEAD")
    chosen = sources.Selection(f"{server.url}/archive", commit, "data/fi", "*/*.xml", "1990/huge.xml", 13, digest)
    monkeypatch.setitem(sources.selections(), "toy", chosen)
    return chosen


@pytest.fixture
def listed(server, clone, monkeypatch):
    """Files with addresses of their own, which one archive also holds."""
    commit, places = git(clone, "rev-parse", "HEAD"), sorted(place for place in CHOSEN if place.isascii())
    monkeypatch.setattr(sources, "_GITHUB_FILES", server.url)
    monkeypatch.setattr(sources, "_GITHUB_ARCHIVE", server.url + "/archive")
    monkeypatch.setattr(sources, "_WORTH_AN_ARCHIVE", {"some/one"})
    base = f"/some/one/{commit}/data/fi/"
    server.pages = {base + place: CHOSEN[place] for place in places} | {"/archive": tar_of(REPOSITORY)}
    rows = [sources.Source(f"toy/{one}", f"sha256:{sha256(CHOSEN[one])}", server.url + base + one) for one in places]
    monkeypatch.setitem(downloads.catalogue(), "toy", rows)
    return {place: CHOSEN[place] for place in places}


def test_a_download_is_kept_and_a_damaged_one_replaced(server, one_file):
    (path,) = wp.fetch("toy")
    assert downloads.fetch_file("toy/a.txt") == path
    assert (path.read_bytes(), server.requests) == (BODY, ["/a"])
    path.write_bytes(b"damaged")
    assert wp.fetch("toy")[0].read_bytes() == BODY


def test_a_wrong_download_leaves_nothing(server, one_file):
    server.pages["/a"] = BODY[::-1]
    with pytest.raises(wp.UnavailableError, match="checksum is wrong.*save it as toy/a.txt"):
        wp.fetch("toy")
    assert not stored()


def test_a_killed_download_is_swept_up(server, one_file):
    server.refusals = [(200, {"Content-Length": 2 * len(BODY)})]
    server.may_close.clear()
    script = f"from wordplus.storage.downloads import *\ncatalogue()['toy'] = [{one_file!r}]\nfetch('toy')"
    child = subprocess.Popen([sys.executable, "-c", script])
    wait_for(lambda: server.requests)
    child.kill()
    child.wait()
    server.may_close.set()
    assert stored()
    assert wp.fetch("toy") == stored()


def test_without_a_network_a_fetch_says_at_once_where_the_file_goes(server, empty_home, monkeypatch):
    monkeypatch.setattr(transfer, "sleep", pytest.fail)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        source = downloads.Source("toy/a.txt", None, f"http://127.0.0.1:{deaf.getsockname()[1]}/a")
        monkeypatch.setitem(downloads.catalogue(), "toy", [source])
        with pytest.raises(wp.UnavailableError, match=f"save it as toy/a.txt in the folder {empty_home}"):
            wp.fetch("toy")


@pytest.mark.parametrize(
    ("refusals", "waits"),
    [
        ([(429, {}), (500, {}), (503, {})], [2, 4, 8]),
        ([(429, {"Retry-After": 90}), (429, {"Retry-After": 0})], [90, 4]),
        ([(403, {"Retry-After": 60})], [60]),
        ([(503, {"Retry-After": "soon"})], [2]),
        ([(200, {"Content-Length": len(BODY) + 1})], [2]),
    ],
    ids=["doubling", "as asked", "rate limit as 403", "unreadable header", "broken off"],
)
def test_a_busy_server_is_waited_for(server, one_file, refusals, waits):
    server.refusals = list(refusals)
    assert wp.fetch("toy")[0].read_bytes() == BODY
    assert server.waits == [*waits, 0]


def test_retry_after_may_be_a_date(server, one_file):
    server.refusals = [(429, {"Retry-After": email.utils.formatdate(time.time() + 500, usegmt=True)})]
    wp.fetch("toy")
    assert 300 < server.waits[0] <= 500


@pytest.mark.parametrize(
    ("refusal", "cause", "waits"),
    [
        ((404, {}), "HTTP 404 Not Found", [0]),
        ((403, {}), "HTTP 403 Forbidden", [0]),
        ((502, {}), "HTTP 502 Bad Gateway, 7 times", [2, 4, 8, 16, 32, 64, 0]),
        ((429, {"Retry-After": 3600}), "HTTP 429 Too Many Requests, .* 60 minutes", [0]),
    ],
)
def test_giving_up_names_the_status(server, one_file, refusal, cause, waits):
    server.refusals = [refusal] * 20
    with pytest.raises(wp.UnavailableError, match=cause):
        wp.fetch("toy")
    assert (server.waits, stored()) == (waits, [])


def test_a_selection_takes_one_request(server, selection):
    found = wp.fetch("toy")
    assert (contents(found), server.requests) == (CHOSEN, ["/archive"])
    assert found == stored() == wp.fetch("toy")


def test_untouched_files_are_not_read_again_and_touched_ones_are(server, selection, monkeypatch):
    first, *_ = wp.fetch("toy")
    hashed, real = [], files.sha256
    monkeypatch.setattr(files, "sha256", lambda path: hashed.append(path) or real(path))
    wp.fetch("toy")
    assert not hashed
    os.utime(first, (0, 0))
    wp.fetch("toy")
    assert (len(hashed), len(server.requests)) == (len(CHOSEN), 1)


@pytest.mark.parametrize("harm", [os.remove, lambda path: path.write_bytes(b"damaged")])
def test_mending_a_selection_spares_a_users_own_files(server, selection, harm):
    harm(wp.fetch("toy")[3])
    mine = paths.raw("toy", "1990", "mine.xml")
    mine.write_text("mine")
    assert contents(wp.fetch("toy")) == contents(wp.fetch("toy")) == CHOSEN
    assert (mine.read_text(), len(server.requests)) == ("mine", 2)


@pytest.mark.parametrize("kind", ["selection", "listed"])
@pytest.mark.parametrize("receipt", [None, b"{", b"[]"])
def test_files_put_in_place_by_other_means_count(server, empty_home, request, kind, receipt):
    request.getfixturevalue(kind)
    found = wp.fetch("toy")
    (path,) = empty_home.glob("cache/downloads/*.json")
    path.unlink() if receipt is None else path.write_bytes(receipt)
    paths.raw("toy", "1990", "._0.xml").write_text("left by macOS")
    assert (wp.fetch("toy"), len(server.requests)) == (found, 1)


@pytest.mark.parametrize(
    ("archive", "cause"),
    [
        (tar_of(REPOSITORY | {"data/fi/1990/0.xml": b"changed"}), "checksum is wrong"),
        (tar_of(REPOSITORY | {"data/fi/1990/new.xml": b""}), "14 files .* 13 are expected"),
        (tar_of({"README.md": b""}), "0 files"),
        (tar_of(REPOSITORY)[:-200], "cut short"),
        (b"<html>Sign in to this network</html>", "not a tar or zip"),
    ],
    ids=["changed", "added", "another repository", "short", "a login page"],
)
def test_a_wrong_archive_leaves_nothing(server, selection, write, archive, cause):
    server.pages["/archive"] = archive
    with pytest.raises(wp.UnavailableError, match=f"{cause}.*wordplus fetch toy --from"):
        wp.fetch("toy")
    with pytest.raises(wp.InputError, match=f"mine.tgz: .*{cause}"):
        wp.fetch("toy", write("mine.tgz", archive))
    assert not stored()


def test_an_archive_cannot_write_outside_the_folder_or_plant_links(server, selection, tmp_path):
    with tarfile.open(tmp_path / "odd.tar", "w") as tar, tarfile.open(fileobj=io.BytesIO(tar_of(REPOSITORY))) as good:
        for entry in good:
            tar.addfile(entry, good.extractfile(entry))
        for name in ("../out.xml", "1990/..\\..\\out.xml", "C:/out.xml", "1990/._0.xml"):
            tar.addfile(tarfile.TarInfo(f"toy-abc/data/fi/{name}"))
        link = tarfile.TarInfo("toy-abc/data/fi/1990/link.xml")
        link.type, link.linkname = tarfile.SYMTYPE, "0.xml"
        tar.addfile(link)
    assert wp.fetch("toy", tmp_path / "odd.tar") == stored()
    assert not list(tmp_path.rglob("*out.xml"))


def copy_of(clone, kind, place):
    if kind in ("zip", "tar", "tar.gz"):
        git(clone, "archive", f"--format={kind}", "--prefix=toy/" if kind != "tar" else "--prefix=", "-o", place, "@")
    elif kind == "bare":
        git(clone, "clone", "-q", "--bare", clone, place)
    elif kind == "later checkout with CRLF":
        git(clone, "clone", "-q", "-c", "core.autocrlf=true", clone, place)
        git(place, "rm", "-qr", "data/fi/1990")
        git(place, "commit", "-qm", "later")
    else:
        shutil.copytree(clone, place, ignore=shutil.ignore_patterns(".git"))
        for path in list(place.rglob("La *")):
            path.rename(path.with_name(unicodedata.normalize("NFD", path.name)))
    return place


@pytest.mark.parametrize("kind", ["zip", "tar", "tar.gz", "bare", "later checkout with CRLF", "folder from a Mac"])
@pytest.mark.parametrize("resource", ["selection", "listed"])
def test_a_local_copy_gives_the_same_files(server, clone, tmp_path, monkeypatch, request, kind, resource):
    expected = request.getfixturevalue(resource)
    monkeypatch.setenv("WORDPLUS_OFFLINE", "1")
    found = wp.fetch("toy", source=str(copy_of(clone, kind, tmp_path / "my copy")))
    assert contents(found) == (expected if resource == "listed" else CHOSEN)
    assert (found, server.requests) == (stored(), [])


def test_a_useless_copy_is_named_and_nothing_is_downloaded(server, selection, clone, tmp_path):
    with pytest.raises(wp.InputError, match="no such file"):
        wp.fetch("toy", tmp_path / "absent")
    git(tmp_path, "init", "-q", "--bare", "empty")
    with pytest.raises(wp.InputError, match=f"lacks the commit {selection.commit}"):
        wp.fetch("toy", tmp_path / "empty")
    shutil.copytree(clone / ".git", tmp_path / "holed")
    blob = git(clone, "rev-parse", "@:data/fi/1990/0.xml")
    (tmp_path / "holed" / "objects" / blob[:2] / blob[2:]).unlink()
    with pytest.raises(wp.InputError, match="has 12 files"):
        wp.fetch("toy", tmp_path / "holed")
    assert (server.requests, stored()) == ([], [])


def test_a_copy_may_supply_listed_files_bit_by_bit(server, listed, write):
    write("some/0.xml", CHOSEN["1991/0.xml"])
    with pytest.raises(wp.InputError, match="no sound copy of 11 of the 12"):
        wp.fetch("toy", write("some/1.xml", "wrong").parent)
    with pytest.raises(wp.InputError, match="no sound copy of 10 of the 11"):
        wp.fetch("toy", write("2.xml", CHOSEN["1990/2.xml"]))
    assert (sorted(contents(stored())), server.requests) == (["1990/2.xml", "1991/0.xml"], [])


def test_many_listed_files_come_in_one_request_and_a_few_singly(server, listed):
    found = wp.fetch("toy")
    assert (contents(found), server.requests) == (listed, ["/archive"])
    found[0].unlink()
    assert contents(wp.fetch("toy")) == listed
    assert [request[-10:] for request in server.requests[1:]] == ["1990/0.xml"]


def test_listed_files_do_without_their_archive_and_survive_a_rate_limit(server, listed):
    server.refusals = [(404, {}), (200, {}), (429, {})]
    assert contents(wp.fetch("toy")) == listed
    assert len(server.requests) == len(listed) + 2


@pytest.mark.parametrize(("kind", "lacked"), [("selection", "toy"), ("one_file", "toy/a.txt")])
def test_a_job_notes_what_it_lacked_and_what_it_used(server, tmp_path, monkeypatch, request, kind, lacked):
    request.getfixturevalue(kind)
    noted = []
    monkeypatch.setattr(provenance, "lacks_path", noted.append)
    monkeypatch.setattr(provenance, "note", lambda kind, name, value: noted.append((kind, name)))
    monkeypatch.setenv("WORDPLUS_OFFLINE", "1")
    with pytest.raises(wp.UnavailableError, match="WORDPLUS_OFFLINE"):
        wp.fetch("toy")
    assert not server.requests
    monkeypatch.delenv("WORDPLUS_OFFLINE")
    wp.fetch("toy")
    wp.fetch("toy")
    assert noted == [paths.raw(lacked), ("data", "toy"), ("data", "toy")]


@pytest.fixture
def wordnet_zip(needs):
    needs("wordnet")
    place, packed = paths.raw("nltk_data", "corpora", "wordnet"), io.BytesIO()
    if not place.is_dir():
        return place.with_suffix(".zip").read_bytes()
    with zipfile.ZipFile(packed, "w") as archive:
        for path in [place, *place.iterdir()]:
            archive.write(path, path.relative_to(place.parent))
    return packed.getvalue()


def test_wordnet_comes_through_a_proxy_under_a_generous_umask(wordnet_zip, server):
    """The one server is both the proxy and the publisher. It has the page only under the form that a proxy sees."""
    url = f"{server.url}/wordnet.zip"
    server.pages[url] = wordnet_zip
    script = (
        "from wordplus.storage.downloads import catalogue\nfrom wordplus.contextual import wordnet\n"
        f"source, = catalogue()['wordnet']\n"
        f"catalogue()['wordnet'] = [source._replace(url={url!r}, checksum='sha256:{sha256(wordnet_zip)}')]\n"
        "print(wordnet.are_antonyms('hot', 'cold'))"
    )
    environment = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    environment["http_proxy"] = server.url
    assert subprocess.check_output([sys.executable, "-c", script], env=environment, umask=0o002, text=True) == "True\n"


def test_an_unreadable_wordnet_is_reported(empty_home):
    paths.raw("nltk_data", "corpora", "wordnet").mkdir(parents=True)
    script = "from wordplus.contextual import wordnet\nwordnet.senses('cat')"
    failure = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "UnavailableError: NLTK cannot read WordNet" in failure.stderr


def test_every_name_is_pinned_and_credited():
    credits = paths.bundled("data", "README.md").read_text(encoding="utf-8")
    for name in downloads.names():
        assert f"`{re.sub('(fasttext-.*)-..$', lambda found: found[1] + '-LANG', name)}`" in credits, name
    for listed in downloads.catalogue().values():
        assert all(sources.commits_of([source]) for source in listed if "githubusercontent" in source.url)
    assert all(selection.commit in selection.url for selection in sources.selections().values())
    assert not downloads.catalogue().keys() & sources.selections().keys()


@pytest.mark.slow
@pytest.mark.parametrize("name", sources.selections())
def test_the_large_corpora_match_their_digests(needs, monkeypatch, name):
    needs(name)
    monkeypatch.setenv("WORDPLUS_OFFLINE", "1")
    assert len(wp.fetch(name)) == sources.selections()[name].files
