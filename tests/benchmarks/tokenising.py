"""Tokenising from raw text and a cold cache, beside the released tokeniser. Each row has a process of its own."""

import json
import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd

import wordplus as wp
from wordplus.storage import paths
from wordplus.text.token_ids import TokenIds

RELEASED = "9e0bf1f"
REPOSITORY = Path(__file__).parents[2]
# Both versions run this. Importing and compiling come before the clock starts; checking the files comes after.
TIMED = """
import json, sys, time
from pathlib import Path
import wordplus as wp
from wordplus.text import token_ids

assert Path(wp.__file__).is_relative_to(sys.argv[1])
token_ids.encode(wp.Corpus.from_texts(["warm up " * 200_000]))
corpus = wp.Corpus("wikipedia", max_tokens=json.loads(sys.argv[2]))
started, started_cpu = time.perf_counter(), time.process_time()
ids = token_ids.encode(corpus)
row = {"tokens": ids.tokens, "seconds": time.perf_counter() - started, "CPU seconds": time.process_time() - started_cpu}
status = Path("/proc/self/status")
row["peak GB"] = int(status.read_text().split("VmHWM:")[1].split()[0]) / 1e6 if status.exists() else None
print(json.dumps([row, str(ids.folder)]))
"""


def cold_run(library, threads, max_tokens, scratch):
    home = Path(tempfile.mkdtemp(dir=scratch))
    (home / "raw").symlink_to(paths.raw())
    settings = {"PYTHONPATH": str(library), "WORDPLUS_HOME": str(home), "OMP_NUM_THREADS": str(threads)}
    command = [sys.executable, "-c", TIMED, str(library), json.dumps(max_tokens)]
    row, folder = json.loads(subprocess.check_output(command, env=os.environ | settings))
    return row, TokenIds(Path(folder))


def passages(ids, numbering):
    """Each passage and the boundary after it, with the words renumbered so that two vocabularies can be compared."""
    renumbered = np.array([*(numbering.setdefault(word, len(numbering)) for word in ids.words), -2, -1], np.int32)
    unfinished = b""
    for block in ids.blocks():
        *finished, rest = (part.tobytes() for part in np.split(renumbered[block], np.flatnonzero(block < 0) + 1))
        for part in finished:
            yield unfinished + part
            unfinished = b""
        unfinished += rest
    yield unfinished


def passages_that_differ(ids, released):
    numbering = {}
    pairs = zip(passages(ids, numbering), passages(released, numbering), strict=False)
    differ = np.array([ours != theirs for ours, theirs in pairs])
    return {"passages": len(differ), "passages unlike the released": int(differ.sum())}


def measure(max_tokens=None):
    """Passages differ from the released ones where they hold İ or an invisible character, whose rule has changed."""
    wp.fetch("wikipedia")
    with tempfile.TemporaryDirectory() as folder:
        archive, checkout = Path(folder, "released.zip"), Path(folder, "released")
        subprocess.run(
            ["git", "archive", "-o", archive, RELEASED, "lib", "data/sources.tsv"], cwd=REPOSITORY, check=True
        )
        with zipfile.ZipFile(archive) as opened:
            opened.extractall(checkout)
        baseline, released = cold_run(checkout / "lib", 1, max_tokens, folder)
        rows = [{"tokeniser": f"released ({RELEASED})", "threads": 1} | baseline]
        runs = {threads: cold_run(REPOSITORY / "lib", threads, max_tokens, folder) for threads in (1, 2)}
        for threads, (row, ids) in runs.items():
            row |= {
                "speed-up": baseline["seconds"] / row["seconds"],
                "same ids as 1 thread": ids.digest == runs[1][1].digest,
            }
            rows.append({"tokeniser": "current", "threads": threads} | row | passages_that_differ(ids, released))
    return pd.DataFrame(rows)
