"""One address into one verified file, with patience for a busy server."""

import sys
from functools import partial
from http.client import responses
from pathlib import Path
from typing import Any

from wordplus.storage import progress

BUSY = (429, 500, 502, 503, 504)
PATIENCE = 600  # seconds in all, for one file or one part of a model
_TIMEOUT_SECONDS = (5, 60)  # to connect, and between two blocks of data
_AGAIN = "Run it again later: the files that have arrived are kept"


class Patience:
    """Keeps the waits for one download within a limit, and says what each is for."""

    def __init__(self, name: str) -> None:
        self.name, self.waited, self.refusal = name, 0.0, ""

    def spend(self, seconds: float, reason: str) -> None:
        """Call it before the wait."""
        self.waited += seconds
        if self.waited > PATIENCE:
            self.refusal = f"{reason}, and the next try would be in {seconds:,.0f} s. {_AGAIN}"
            raise OSError(self.refusal)
        if seconds:
            print(f"{self.name}: {reason}. Trying again in {seconds:.0f} s.", file=sys.stderr, flush=True)


def refusal(status: int) -> str:
    return f"HTTP {status} {responses.get(status, '')}" + (f". {_AGAIN}" if status in BUSY else "")


def _receive(bar: Any, patience: Patience, url: str, file: str, store: object) -> None:
    """pooch's own downloader takes no `Retry`."""
    import requests
    from urllib3 import Retry

    class BoundedRetry(Retry):
        def sleep(self, response: Any = None) -> None:
            seconds = (response and self.get_retry_after(response)) or self.get_backoff_time()
            patience.spend(seconds, f"the server is busy (HTTP {response.status})" if response else "no answer came")
            super().sleep(response)

    # The pauses of up to 64 seconds outlast a limit that is counted by the minute. Without a network it fails at once.
    retry = BoundedRetry(total=6, connect=0, other=0, status_forcelist=BUSY, backoff_factor=2, raise_on_status=False)
    with requests.Session() as session, Path(file).open("wb") as stream:
        for scheme in ("http://", "https://"):
            session.mount(scheme, requests.adapters.HTTPAdapter(max_retries=retry))
        try:
            response = session.get(url, stream=True, timeout=_TIMEOUT_SECONDS)
        except requests.RequestException as error:  # pooch would start again after one of these
            raise OSError(patience.refusal or type(error).__name__) from error
        with response:
            if not response.ok:
                raise OSError(refusal(response.status_code))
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
            store.fetch(file.name, downloader=partial(_receive, bar, Patience(file.name)))
        except ValueError as error:
            raise OSError("its checksum is wrong") from error
