"""Compiled tokenising, against the plain Python path and against tokenising each line on its own."""

import sys
import threading

import numpy as np
import pytest

import wordplus as wp
from wordplus.text import scanning, token_ids, tokens

ALPHABET = [
    *"aabIZ9čÄİΣσ中ก้می½😀=<_-.,'’   \t\n\n\x1c\x85\u00a0\u2028\u3000",
    *"\u0301\u0307\u0338\u00ad\u200b\u200c\u200d\ufeff\u3164",
    *["sevenby", "eightbyt", "sixteen0bytes000"],
]


@pytest.fixture
def encode(tmp_path, monkeypatch):
    """Each call has a cache of its own, since the two paths share their entries."""

    def encoded(corpus, compiled, threads=1):
        monkeypatch.setenv("WORDPLUS_HOME", str(tmp_path / f"home-{compiled}-{threads}"))
        monkeypatch.setenv("OMP_NUM_THREADS", str(threads))
        monkeypatch.setattr(wp.Corpus, "has_own_tokens", not compiled)
        return token_ids.encode(corpus)

    return encoded


def contents(ids):
    return (ids.folder / "ids").read_bytes(), ids.words, ids.counts.tolist(), ids.tokens, ids.digest


@pytest.mark.parametrize("split", ["words", "whitespace"])
@pytest.mark.parametrize("lowercase", [True, False])
def test_awkward_text_gives_the_tokenisers_own_tokens(encode, split, lowercase):
    alphabet, tokenizer = [*ALPHABET, "\0", "\ud83d"], wp.Tokenizer(split, lowercase)
    text = "".join(alphabet[i] for i in np.random.default_rng(1).integers(len(alphabet), size=100_000))
    corpus = wp.Corpus.from_texts([text], tokenizer=split, lowercase=lowercase)
    compiled = encode(corpus, True)
    assert list(compiled.passages()) == list(filter(None, map(tokenizer, text.split("\n"))))
    assert contents(compiled) == contents(encode(corpus, False))


@pytest.mark.parametrize("options", [{}, {"max_tokens": 200_001}, {"max_tokens": 999, "shuffle": 1}], ids=str)
def test_ids_do_not_depend_on_threads_or_on_a_full_table(encode, write, monkeypatch, options):
    ranks = np.random.default_rng(2).zipf(1.2, (3, 2000, 50)) % 50_000
    for number, lines in enumerate(ranks.tolist()):
        folder = write(f"texts/{number}", "\n".join(" ".join(f"Wörd{n}" for n in line) for line in lines)).parent
    monkeypatch.setattr(scanning, "TABLE_SLOTS", 16)
    corpus, threads_before = wp.Corpus(folder, **options), threading.active_count()
    plain = contents(encode(corpus, False))
    assert all(contents(encode(corpus, True, threads)) == plain for threads in (1, 2, 3))
    assert threading.active_count() <= threads_before + 1  # the progress bar's


def test_a_full_table_is_emptied(monkeypatch):
    monkeypatch.setattr(scanning, "TABLE_SLOTS", 64)
    scan = scanning.Scanner(wp.Tokenizer(), words := tokens.Numbering())
    ids = [scan(f"the w{number}".encode()).tolist() for number in range(500)]
    assert ids == [[0, number + 1] for number in range(500)] and (len(words), len(scan.table)) == (501, 64)


def test_what_python_calls_alphanumeric_is_one_word():
    letters = "".join(filter(str.isalnum, map(chr, range(sys.maxunicode))))
    assert len(wp.Tokenizer()(letters)) == 1


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"ok\n" + b"a " * 4999 + b"x" * 10_001, "is over the limit"), (b"ok\n\xe4\n", "line 2: not utf")],
    ids=["long", "latin-1"],
)
def test_errors_in_other_threads_reach_the_caller(encode, write, content, message):
    with pytest.raises(wp.InputError, match=message):
        encode(wp.Corpus(write("a.txt", content)), True, threads=3)
