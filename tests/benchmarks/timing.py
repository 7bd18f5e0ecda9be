"""Rows for the table of calls: ours and a peer's, timed in turn."""

import os
import subprocess
import sys
from statistics import median
from time import perf_counter

_ENOUGH_SECONDS = 1.5
_MOST_ROUNDS = 15


def timed(function):
    started = perf_counter()
    function()
    return perf_counter() - started


def row(call, given, ours, peer="", theirs=None, warm=True):
    """The median of as many rounds as fit in a moment. With `warm`, a first call that is quick is not counted."""
    functions = [ours, theirs] if theirs else [ours]
    times = [[timed(function)] for function in functions]
    while warm and len(times[0]) <= _MOST_ROUNDS and sum(times[0][1:]) < _ENOUGH_SECONDS and times[0][0] < 10:
        for function, own in zip(functions, times, strict=True):
            if own[0] < 10:
                own.append(timed(function))
    seconds = [median(own[1:] or own) for own in times]
    found = {"call": call, "input": given, "seconds": seconds[0], "peer": peer}
    if theirs:
        found |= {"peer's seconds": seconds[1], "times its speed": seconds[1] / seconds[0]}
    print(found, flush=True)
    return found


def process(*arguments, folder=None, **environment):
    """A function that runs Python anew, so that imports and loading count."""
    command = [sys.executable, "-W", "ignore", *map(str, arguments)]
    return lambda: subprocess.run(command, cwd=folder, env=os.environ | environment, check=True, capture_output=True)
