"""Tokenising from raw text and a cold cache. Each row has a process of its own."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd

import wordplus as wp
from wordplus.storage import paths

# Importing and compiling come before the clock starts.
TIMED = """
import json, sys, time
from pathlib import Path
import wordplus as wp
from wordplus.text import token_ids

token_ids.encode(wp.Corpus.from_texts(["warm up"]))
corpus = wp.Corpus("wikipedia", max_tokens=json.loads(sys.argv[1]))
started, started_cpu = time.perf_counter(), time.process_time()
ids = token_ids.encode(corpus)
row = {"tokens": ids.tokens, "seconds": time.perf_counter() - started, "CPU seconds": time.process_time() - started_cpu}
status = Path("/proc/self/status")
row["peak GB"] = int(status.read_text().split("VmHWM:")[1].split()[0]) / 1e6 if status.exists() else None
print(json.dumps(row))
"""


def cold_run(threads, max_tokens):
    with tempfile.TemporaryDirectory() as home:
        Path(home, "raw").symlink_to(paths.raw())
        settings = {"WORDPLUS_HOME": home, "OMP_NUM_THREADS": str(threads)}
        command = [sys.executable, "-c", TIMED, json.dumps(max_tokens)]
        return {"threads": threads} | json.loads(subprocess.check_output(command, env=os.environ | settings))


def measure(max_tokens=None):
    wp.fetch("wikipedia")
    return pd.DataFrame([cold_run(threads, max_tokens) for threads in (1, 2)])
