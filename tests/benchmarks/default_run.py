"""What `make run` does once the environment is installed, with nothing cached but multilingual BERT."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

import pandas as pd

from wordplus.contextual import checkpoints


def measure(trial):
    checkpoints.tokenizer(checkpoints.MULTILINGUAL_BERT)  # a download is no part of the time
    checkpoints.network(checkpoints.MULTILINGUAL_BERT, "float32", "cpu", False, False)
    arguments = ["run", "--jobs", "2", *(["--only", "02"] if trial else [])]
    with tempfile.TemporaryDirectory() as folder:
        cold = {"WORDPLUS_HOME": str(Path(folder, "home")), "NUMBA_CACHE_DIR": str(Path(folder, "numba"))}
        command = [sys.executable, "-m", "wordplus", *arguments, "--out", str(Path(folder, "run"))]
        started = perf_counter()
        subprocess.run(command, env=os.environ | cold, cwd=folder, check=True)
        seconds = perf_counter() - started
    return pd.DataFrame([{"command": " ".join(["wordplus", *arguments]), "seconds": seconds}])
