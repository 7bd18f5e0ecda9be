"""One address into one verified file, with patience for a busy server."""

from functools import partial
from pathlib import Path
from typing import Any

from wordplus.storage import progress

_TIMEOUT_SECONDS = (5, 60)  # to connect, and between two blocks of data
_BUSY = (429, 500, 502, 503, 504)


def _receive(bar: Any, url: str, file: str, store: object) -> None:
    """pooch's own downloader takes no `Retry`."""
    import requests
    from urllib3 import Retry

    # The pauses of up to 64 seconds outlast a limit that is counted by the minute. Without a network it fails at once.
    retry = Retry(total=6, connect=0, other=0, status_forcelist=_BUSY, backoff_factor=2, raise_on_status=False)
    with requests.Session() as session, Path(file).open("wb") as stream:
        for scheme in ("http://", "https://"):
            session.mount(scheme, requests.adapters.HTTPAdapter(max_retries=retry))
        try:
            response = session.get(url, stream=True, timeout=_TIMEOUT_SECONDS)
        except requests.RequestException as error:  # pooch would start again after one of these
            raise OSError(type(error).__name__) from error
        with response:
            if not response.ok:
                raise OSError(f"HTTP {response.status_code} {response.reason}")
            if "text/html" in response.headers.get("Content-Type", ""):  # not every file has a checksum to show this
                raise OSError("a web page came in its place, perhaps to sign in to the network")
            bar.n = 0
            bar.total = int(response.headers.get("Content-Length", 0))
            for block in response.iter_content(1 << 16):
                bar.update(stream.write(block))


def download(url: str, checksum: str | None, file: Path) -> None:
    """Raises an OSError that gives the cause. A transfer that breaks off or arrives damaged is made again, twice."""
    import pooch

    pooch.get_logger().setLevel("WARNING")
    store = pooch.Pooch(file.parent, "", {file.name: checksum}, {file.name: url}, retry_if_failed=2)
    with progress.bar(file.name, unit="B") as bar:
        try:
            store.fetch(file.name, downloader=partial(_receive, bar))
        except ValueError as error:
            raise OSError("its checksum is wrong") from error
