"""One address into one file, with patience for a busy server."""

from contextlib import suppress
from pathlib import Path
from time import sleep
from typing import Any

from wordplus.storage import progress

_TIMEOUT_SECONDS = (5, 60)  # to connect, and between two blocks of data
_PAUSES_SECONDS = (2, 4, 8, 16, 32, 64)  # together they outlast a limit that is counted by the minute
_LONGEST_PAUSE_SECONDS = 600


class TransferError(Exception):
    """The message is the cause, in a few words."""


def _asked_pause(response: Any) -> float | None:
    """What `Retry-After` asks for, in seconds or as a date."""
    import urllib3

    with suppress(urllib3.exceptions.InvalidHeader):
        return urllib3.Retry().parse_retry_after(response.headers.get("Retry-After", ""))
    return None


def _attempt(url: str, destination: Path, label: str) -> None:
    import pooch

    with progress.bar(label, 1, "B") as bar:
        shown = False if bar.disable else bar
        pooch.HTTPDownloader(shown, chunk_size=1 << 16, timeout=_TIMEOUT_SECONDS)(url, str(destination), None)


def download(url: str, destination: Path, label: str) -> None:
    """Tries again when a server is busy or breaks off. Without a network it fails at once."""
    import requests

    for pause in (*_PAUSES_SECONDS, None):
        asked = None
        try:
            return _attempt(url, destination, label)
        except requests.HTTPError as error:
            response: Any = error.response
            status, asked = response.status_code, _asked_pause(response)
            cause = f"HTTP {status} {response.reason}".strip()
            response.close()
            # GitHub also reports a rate limit as 403 with a time to wait.
            if not (status == 429 or status >= 500 or (status == 403 and asked is not None)):
                raise TransferError(cause) from error
        except requests.exceptions.ChunkedEncodingError:
            cause = "the connection broke"
        except requests.RequestException as error:
            raise TransferError(type(error).__name__) from error
        if asked is not None and asked > _LONGEST_PAUSE_SECONDS:
            raise TransferError(f"{cause}, and the server asks for a wait of {asked / 60:.0f} minutes")
        if pause is not None:
            _wait(max(pause, asked or 0), f"{label}: {cause}, waiting")
    raise TransferError(f"{cause}, {len(_PAUSES_SECONDS) + 1} times")


def _wait(seconds: float, reason: str) -> None:
    with progress.bar(reason, round(seconds), "s") as bar:
        for _ in range(round(seconds)):
            sleep(1)
            bar.update()
