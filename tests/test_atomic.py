"""Writing that is all or nothing, beside other writers and after killed ones."""

import subprocess
import sys

import pytest

from wordplus.storage import files

KILLED = """
import os, sys
from wordplus.storage import files

with files.atomic(sys.argv[1]) as scratch:
    {}
    os.kill(os.getpid(), 9)
"""


@pytest.mark.parametrize("step", ["scratch.write_text('half')", "scratch.mkdir(); (scratch / 'half').touch()"])
def test_a_killed_save_leaves_nothing_under_its_name(tmp_path, step):
    path = tmp_path / "v [1].json"
    subprocess.run([sys.executable, "-c", KILLED.format(step), path])
    assert list(tmp_path.glob(".partial-*")) and not path.exists()
    files.write_json(path, "whole")
    assert files.read_json(path) == "whole"


def test_a_save_spares_another_that_is_still_writing(tmp_path):
    path = tmp_path / "v.json"
    with files.atomic(path) as scratch:
        scratch.write_text('"slow"')
        files.write_json(path, "quick")
        assert files.read_json(path) == "quick"
    assert files.read_json(path) == "slow" and list(tmp_path.iterdir()) == [path]
