import bz2
import gzip
import json
import lzma
import textwrap
import unicodedata
import zipfile
from collections import Counter

import numpy as np
import pytest

import wordplus as wp
from wordplus.static import token_ids

TEXT = "Čaša je na stolu.\nPää, ja null!\n"
TOKENS = [["čaša", "je", "na", "stolu"], ["pää", "ja", "null"]]
RECORDS = "".join(json.dumps({"id": 1, "text": line}) + "\n" for line in TEXT.splitlines())
DUMP = (
    '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.10/"><page><ns>0</ns><revision>'
    "<text>Čaša je na [[stol|stolu]].\nPää, ja null!</text></revision></page>"
    "<page><ns>1</ns><revision><text>talk</text></revision></page></mediawiki>"
)
FORMS = {
    "plain.txt": TEXT,
    "with space.txt": TEXT.rstrip(),
    "windows.txt": "\ufeff" + TEXT.replace("\n", "\r\n"),
    "decomposed.txt": unicodedata.normalize("NFD", TEXT),
    "a.txt.gz": gzip.compress(TEXT.encode()),
    "a.bz2": bz2.compress(TEXT.encode()),
    "a.xz": lzma.compress(TEXT.encode()),
    "a.jsonl": RECORDS,
    "a.jsonl.gz": gzip.compress(RECORDS.encode()),
    "a.csv": 'id,text\n1,Čaša je na stolu.\n2,"Pää, ja null!"\n',
    "semicolons.csv": "\ufeffid;Text\r\n1;Čaša je na stolu.\r\n  \r\n2;Pää, ja null!\r\n",
    "wiki_00": f'<doc id="1" title="x">\n{TEXT}</doc>\n',
    "dump.xml": DUMP,
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_tokens(write, name):
    assert list(wp.Corpus(write(name, FORMS[name]))) == TOKENS


def test_folders_globs_and_archives(write, tmp_path):
    for name, line in zip("ab", TEXT.splitlines(), strict=True):
        write(f"books [1]/{name}.txt", line)
        write(f"loose/{name}.txt", line)
    write("books [1]/.DS_Store", b"\0\1")
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("../outside.txt", TEXT)
    for source in [tmp_path / "books [1]", f"{tmp_path}/loose/*.txt", tmp_path / "a.zip"]:
        assert list(wp.Corpus(source)) == TOKENS
    assert not (tmp_path.parent / "outside.txt").exists()


def test_a_hard_wrapped_book_gives_its_paragraphs(write):
    paragraph = "it was the best of times and it was the worst of times " * 9
    book = write("book.txt", (textwrap.fill(paragraph, 70) + "\n\n") * 3)
    assert list(wp.Corpus(book)) == [paragraph.split()] * 3


def test_marks_stay_inside_words():
    assert wp.Tokenizer()("हिन्दी भाषा, don't_stop") == ["हिन्दी", "भाषा", "don", "t", "stop"]


def test_own_tokenisers_and_token_lists():
    assert list(wp.Corpus.from_texts(["IL-6 binds"], tokenizer=str.split, lowercase=False)) == [["IL-6", "binds"]]
    assert list(wp.Corpus.from_texts(["我爱你"], tokenizer=list)) == [["我", "爱", "你"]]
    assert list(wp.Corpus.from_texts([["New York", "is"]])) == [["new york", "is"]]


def test_another_encoding_is_suggested_and_then_read(write):
    path = write("old.txt", "one\npää\n".encode("cp1252"))
    with pytest.raises(wp.InputError, match=r"old.txt, line 2.*encoding="):
        list(wp.Corpus(path))
    assert list(wp.Corpus(path, encoding="cp1252")) == [["one"], ["pää"]]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"text": "a"}\n{"text": \n', "line 2"),
        ("a.csv", "id,body\n1,a\n", "column="),
        ("a.csv", "id,text\n1,a\n2,b,c\n", "line 3"),
        ("a.gz", gzip.compress(TEXT.encode() * 99)[:-12], "cut short"),
        ("a.txt", "ok\n" + "x" * 10_001, "line 2: a token is over the limit"),
        ("a.pdf", "%PDF", "not plain text"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_bad_files_name_the_cause(write, name, content, message):
    with pytest.raises(wp.InputError, match=message):
        list(wp.Corpus(write(name, content)))


def test_a_changed_file_is_read_again(write):
    assert list(wp.Corpus(write("a.txt", "one two"))) == [["one", "two"]]
    assert list(wp.Corpus(write("a.txt", "one six"))) == [["one", "six"]]


def test_samples_are_nested_and_meet_their_budget(two_topics):
    small, large = (sum(wp.Corpus.from_texts(two_topics, shuffle=3, max_tokens=n), []) for n in (100, 1000))
    assert (len(small), len(large), large[:100]) == (100, 1000, small)
    assert small != " ".join(two_topics).split()[:100]


@pytest.mark.parametrize("seed", range(4))
def test_streaming_counts_equal_tokenising_it_whole(write, seed):
    alphabet = [*"abčÄ9  ,.'\t", "e\u0301", "😀", "\u00a0", *["\n"] * (seed % 2)]
    text = "".join(np.random.default_rng(seed).choice(alphabet, 600_000))
    ids = token_ids.encode(wp.Corpus(write("random.txt", text)))
    assert dict(zip(ids.words, ids.counts.tolist(), strict=True)) == Counter(wp.Tokenizer()(text))


def test_classic_is_under_a_million_tokens(needs):
    needs("gutenberg")
    assert 700_000 < token_ids.encode(wp.Corpus("classic")).tokens < 1_000_000
