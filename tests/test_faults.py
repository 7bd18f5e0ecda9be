"""Killed processes, full disks and damaged files."""

import resource
import subprocess
import sys
from contextlib import nullcontext

import numpy as np
import pytest

import wordplus as wp
from wordplus.static.trainers import kernel
from wordplus.storage import machine

SETTINGS = {"preset": "paper", "dim": 64, "sample": 0, "workers": 1, "epochs": 3}


def python(script, **options):
    return subprocess.Popen([sys.executable, "-c", f"import wordplus as wp\n{script}"], **options)


@pytest.fixture
def corpus(write, two_topics):
    return write("corpus.txt", "\n".join(two_topics))


def killed_at(module, function, call):
    """Code that makes a process kill itself at the nth call of a function."""
    return (
        f"import os, itertools, {module} as module\nreal, calls = module.{function}, itertools.count(1)\n"
        f"module.{function} = lambda *a, **k: os.kill(os.getpid(), 9) if next(calls) == {call} else real(*a, **k)\n"
    )


@pytest.mark.parametrize(
    ("where", "blocks_left"),
    [
        (("numpy", "save", 1), 3),
        (("wordplus.static.trainers.kernel", "train_block", 3), 1),
        (("numpy.lib.format", "write_array_header_1_0", 2), 3),
    ],
    ids=["tokenising", "training", "saving"],
)
def test_a_killed_run_resumes_to_the_same_model(corpus, empty_home, monkeypatch, where, blocks_left):
    script = "from wordplus.static.trainers import fast_trainer; fast_trainer._CHECKPOINT_SECONDS = -1\n"
    assert python(killed_at(*where) + script + f"wp.train_cached({str(corpus)!r}, **{SETTINGS})").wait() == -9
    blocks, real = [], kernel.train_block
    monkeypatch.setattr(kernel, "train_block", lambda *arguments: blocks.append(real(*arguments)))
    resumed = wp.train_cached(corpus, **SETTINGS)
    assert len(blocks) == blocks_left
    np.testing.assert_array_equal(resumed.context, wp.train(corpus, **SETTINGS).context)
    assert not list(empty_home.rglob(".partial-*"))


def test_a_killed_encoding_is_done_again(empty_home):
    script = "print(wp.system('baseline').predict(wp.read_pairs('examples-fi').head(4))['change'].count())"
    assert python(killed_at("numpy", "save", 1) + script).wait() == -9
    assert wp.system("baseline").predict(wp.read_pairs("examples-fi").head(4))["change"].count() == 4
    assert not list(empty_home.rglob(".partial-*"))


def test_a_full_disk_spares_earlier_results(tmp_path, mini, corpus, empty_home):
    mini.head(5).save(tmp_path / "model")
    mini.head(5).view("sum").save(tmp_path / "sum.vec")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    for attempt in (
        lambda: mini.save(tmp_path / "model"),
        lambda: mini.head(500).view("sum").save(tmp_path / "sum.vec"),
        lambda: wp.train_cached(corpus, **SETTINGS),
    ):
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, limits[1]))  # a longer write fails, as on a full disk
        try:
            with pytest.raises(OSError):
                attempt()
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert wp.load_model(tmp_path / "model").words == wp.load_vectors(tmp_path / "sum.vec").words == mini.words[:5]
    assert len(wp.train_cached(corpus, **SETTINGS).words) == 40
    assert not list(tmp_path.rglob(".partial-*"))


def test_a_model_too_large_for_the_memory_at_hand_is_refused_before_training():
    script = "import resource, wordplus as wp; resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))"
    script += "; wp.train('sample', dim=10_000, workers=1)"
    refused = subprocess.run([sys.executable, "-c", script], capture_output=True, encoding="utf-8")
    assert "InputError: sample: " in refused.stderr and "GB of memory, more than can be had" in refused.stderr


@pytest.mark.parametrize(("limit", "is_refused"), [("max", False), ("1500000", False), ("1400000", True)])
def test_training_must_fit_the_containers_memory(corpus, write, monkeypatch, limit, is_refused):
    # 40 words have 80 rows of 3,500 numbers, which take 1.12 MB. Training needs 1.3 times that.
    monkeypatch.setattr(machine, "_CONTAINERS_MEMORY", write("memory.max", limit + "\n"))
    monkeypatch.setattr(machine, "memory", machine.memory.__wrapped__)
    refusal = pytest.raises(wp.InputError, match="more than can be had here. Raise min_count, or lower dim")
    with refusal if is_refused else nullcontext():
        assert len(wp.train(corpus, preset="paper", dim=3500, epochs=1, sample=0).words) == 40


def test_damaged_cache_entries_are_rebuilt(corpus, empty_home):
    expected = np.array(wp.train_cached(corpus, **SETTINGS).target)
    for path in [*empty_home.glob("cache/models/*/target.npy"), *empty_home.glob("cache/tokens/*/ids")]:
        path.write_bytes(path.read_bytes()[:-400] + bytes(400))
    np.testing.assert_array_equal(wp.train_cached(corpus, **SETTINGS).target, expected)


def test_two_processes_train_one_model_once(corpus, empty_home, tmp_path):
    script = (
        "from wordplus.static.trainers.training import _Job\nreal = _Job.run\n"
        f"_Job.run = lambda job: print('training') or real(job)\n"
        f"wp.train_cached({str(corpus)!r}, preset='paper', dim=300, epochs=40)"
    )
    children = [python(script, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    assert sorted(child.communicate()[0] for child in children) == ["", "training\n"]
    assert [child.returncode for child in children] == [0, 0]
