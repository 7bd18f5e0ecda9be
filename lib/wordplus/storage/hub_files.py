"""Files from Hugging Face, in the hub's own cache."""

import logging
import time
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NoReturn

from wordplus.errors import UnavailableError
from wordplus.storage import downloads, progress

_PAUSES = (2, 10, 60, 240)  # seconds; the hub counts requests over five minutes


def refuse(name: str, reason: str) -> NoReturn:
    raise UnavailableError(f"Could not load the model {name}: {reason}")


def download(name: str, revision: str, patterns: list[str]) -> None:
    """File by file, since `snapshot_download` hides a failure once it has part of a model."""
    from huggingface_hub import HfApi, hf_hub_download
    from huggingface_hub.utils import GatedRepoError, disable_progress_bars

    if not downloads.downloads_allowed():
        refuse(name, "it is not fully downloaded, and WORDPLUS_OFFLINE is set. Unset that, or pass the model's folder.")
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    disable_progress_bars()  # they are widgets, which a saved notebook cannot show
    repository = name.partition("@")[0]
    for pause in (*_PAUSES, None):
        try:
            with progress.bar(f"Downloading {name}"):
                for file in HfApi().list_repo_files(repository, revision=revision):
                    if "/" not in file and any(fnmatchcase(file, pattern) for pattern in patterns):
                        hf_hub_download(repository, file, revision=revision)
            return
        except GatedRepoError:
            refuse(name, "it is gated. Accept its terms on its page at Hugging Face, and log in: hf auth login")
        except Exception as error:  # the HTTP library, and with it the errors' base class, varies with the version
            cause = error.__cause__ or error
            status = getattr(getattr(cause, "response", None), "status_code", None)
            if status in (401, 404):
                refuse(
                    name, "there is no such folder, and no such model at Hugging Face. For a private one: hf auth login"
                )
            if status != 429 or pause is None:
                said = str(cause).partition("\n")[0]
                refuse(name, f"it is no folder, and its download from Hugging Face failed ({said:.200}).")
            time.sleep(pause)


def cached(name: str, revision: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    try:
        found = try_to_load_from_cache(name.partition("@")[0], "config.json", revision=revision)
    except ValueError:  # not the form of a hub name
        refuse(name, "there is no such folder.")
    return Path(found).parent if isinstance(found, str) else None
