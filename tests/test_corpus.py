import bz2
import gzip
import io
import json
import lzma
import textwrap
import tracemalloc
import unicodedata
import zipfile
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import wordplus as wp
from wordplus.text import token_ids, tokens

TEXT = "Čaša je na stolu.\nPää, ja null!\n"
TOKENS = [["čaša", "je", "na", "stolu"], ["pää", "ja", "null"]]
RECORDS = "".join(json.dumps({"id": 1, "text": line}) + "\n" for line in TEXT.splitlines())
DUMP = (
    '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.10/"><page><ns>0</ns><revision>'
    "<text>Čaša je na [[stol|stolu]].\nPää, ja null!</text></revision></page>"
    "<page><ns>1</ns><revision><text>talk</text></revision></page></mediawiki>"
)
TEI = '<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><p>Terms</p></teiHeader><text><body>{}</body></text></TEI>'
SERVED = (
    "\ufeffThe Project Gutenberg eBook of {0}\r\n\r\nYou may copy it.\r\n\r\n"
    "*** START OF THE PROJECT GUTENBERG EBOOK {0} ***\r\n\r\nProduced by A. Reader\r\n\r\n{0} is\r\nshort.\r\n\r\n"
    "The end.\r\n\r\n*** END OF THE PROJECT GUTENBERG EBOOK {0} ***\r\n\r\nSection 1. General Terms of Use\r\n"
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
    "declared.xml": '<?xml version="1.0"?>\n<!-- a dump -->\n' + DUMP,
    "tei.xml": TEI.format("<p>Čaša je\n na <hi>sto</hi>lu.</p><p>Pää, ja null!</p>"),
    "tei-1250.xml": (
        ' <?xml version="1.0" encoding="windows-1250"?>' + TEI.format("<l>Čaša je na stolu.</l><l>Pää, ja null!</l>")
    ).encode("cp1250"),
    "list.json": json.dumps([{"text": line} for line in TEXT.splitlines()]),
    "indented.json": json.dumps([{"text": line} for line in TEXT.splitlines()], indent=2),
    "object.json": json.dumps({"id": 1, "text": TEXT}, indent=2),
    "wiki_01.bz2": bz2.compress(RECORDS.encode()),
    "articles1.xml-p1p41242.bz2": bz2.compress(DUMP.encode()),
    "notes.MD": TEXT,
    "invisible.txt": "\u200eČa\u00adša je\ufeff na sto\u200blu.\nP\u2060ää, ja nu\u200cll!\n",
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


def test_blank_lines_at_the_end_do_not_make_a_file_hard_wrapped(write):
    line = "it was the best of times and it was the worst of times and so on\n"
    assert list(wp.Corpus(write("a.txt", line * 3 + "\n \n"))) == [line.split()] * 3


@pytest.mark.parametrize("layout", ["auto", "paragraphs"])
def test_a_book_from_project_gutenberg_loses_its_header_and_licence(write, layout):
    joined = write("pg1.txt", SERVED.format("Emma") + SERVED.format("Kim"))
    passages = [" ".join(passage) for passage in wp.Corpus(joined, layout=layout)]
    assert passages == ["emma is short", "the end", "kim is short", "the end"]
    assert ["you", "may", "copy", "it"] in list(wp.Corpus(joined, layout="lines"))


@pytest.mark.parametrize(
    ("name", "form"),
    [("a.txt", "{0} " + "is a long line " * 4 + "\nthat goes on\n\n"), ("a.xml", "<p>{0} is short</p>")],
)
def test_one_document_is_shuffled_by_its_passages(write, name, form):
    text = "".join(map(form.format, range(20)))
    path = write(name, TEI.format(text) if name == "a.xml" else text)
    plain, shuffled = list(wp.Corpus(path)), list(wp.Corpus(path, shuffle=1))
    assert len(plain) == 20 and shuffled != plain and sorted(shuffled) == sorted(plain)


def test_several_documents_are_shuffled_whole():
    shuffled = wp.Corpus.from_texts([f"a{number}\nb{number}" for number in range(9)], shuffle=1)
    order = np.random.RandomState(1).permutation(9)
    assert list(shuffled) == [[f"{letter}{number}"] for number in order for letter in "ab"]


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
        ("a.txt", "ok\n" + "x" * 10_001, "begins 'xxx.* is over the limit"),
        ("a.pdf", "%PDF", "not plain text"),
        ("a.txt", b"one\ntwo\0", "line 2: holds NUL"),
        ("a.json", '{\n"body": "a"\n}', "keys are: body"),
        ("a.json", '[{"text": "a"},\n{"text": "b"},]', "line 2: not valid JSON"),
        ("a.json", '["a", "b"]', "must be in an object"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.html", "Hello <b>you</b>", r"this \.html file is not plain text"),
        ("film.ass", "Dialogue: 0,0:00:01.00,0:00:02.00,Default,,Hello", r"this \.ass file is not plain text"),
        ("a.xml", '<?xml version="1.0"?><notes><note>Hello</note></notes>', r"this \.xml file is not .* TEI"),
        ("a.npy", b"\x93NUMPY", r"a \.npy file is not plain text"),
        ("a.safetensors", b"\x80\x02\0\0", r"a \.safetensors file is not plain text"),
        ("a.tar.gz", gzip.compress(bytes(512)), r"a \.tar file .* unpack"),
        ("page.txt", "<!DOCTYPE html>\n<title>Hello", "begins with markup"),
        ("joined.txt", '<doc id="1" title="x">\nHello\n</doc>\n', "name it wiki_00"),
        ("records", RECORDS, r"begins with markup.*\.jsonl"),
        ("a.xml", TEI.format("\n<p>Hello"), "line 2: the XML is damaged"),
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


def test_a_cell_with_line_breaks_is_read_whole(tmp_path):
    table = pd.DataFrame({"id": [1], "text": ["good film\nwatch again"], "label": ["pos"]})
    table.to_csv(tmp_path / "a.tsv", sep="\t", index=False)
    assert list(wp.Corpus(tmp_path / "a.tsv")) == [["good", "film"], ["watch", "again"]]


def test_a_txt_file_is_prose_unless_a_column_or_separator_is_given(write):
    essay = "My essay\n1.\tImages, text, and sound are media.\n2.\tThe second, third, and fourth are here.\n"
    assert [" ".join(passage) for passage in wp.Corpus(write("essay.txt", essay))] == [
        "my essay",
        "1 images text and sound are media",
        "2 the second third and fourth are here",
    ]
    table = write("table.txt", "id\ttext\n1\tgood film\n")
    assert list(wp.Corpus(table)) == [["id", "text"], ["1", "good", "film"]]
    assert list(wp.Corpus(table, column="text")) == [["good", "film"]]
    assert list(wp.Corpus(write("bars.dat", "id|text\n1|good film\n"), separator="|")) == [["good", "film"]]
    with pytest.raises(wp.InputError, match="body"):
        list(wp.Corpus(write("prose.txt", "Pictures and sound\n"), column="body"))


def test_plain_text_may_hold_angle_brackets(write):
    path = write("a.txt", "<s> the <unk> sat </s>\n")
    assert list(wp.Corpus(path, tokenizer="whitespace")) == [["<s>", "the", "<unk>", "sat", "</s>"]]
    assert list(wp.Corpus(write("a.html", "<b>as is</b>"), layout="lines")) == [["b", "as", "is", "b"]]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("<head>One</head><p>two<note><p>aside</p></note>three</p>", ["one", "two three"]),
        ("<sp><speaker>Ana</speaker><p>yes <stage>(Laughs.)</stage> no</p></sp>", ["yes no"]),
        ("<p>t<choice><sic>eh</sic><corr>he</corr></choice> <del>old</del><add>new</add></p>", ["the new"]),
        ('<p>one<lb/>to-\n <lb break="no"/>\n gether</p>', ["one together"]),
        ("<p><s><w>one</w><w>two</w></s><s>three</s></p>", ["one two three"]),
        ("<p>before<quote><l>verse</l></quote>after</p>", ["before", "verse", "after"]),
    ],
)
def test_tei_gives_the_running_text(write, body, expected):
    assert [" ".join(passage) for passage in wp.Corpus(write("a.xml", TEI.format(body)))] == expected


def test_a_folder_gives_its_texts_and_counts_the_rest(write, tmp_path, monkeypatch, capsys):
    write("work/a.txt", "one")
    write("work/chats/exports/b", "two")
    write("elsewhere/c.txt", "three")
    strays = ["README.md", "LICENSE", "a.txt~", "a.txt.bak", "~$a.docx", "cover.JPG", "a.ass", "mine.ipynb"]
    made = ["runs/p/manifest.json", "runs/p/jobs/j/t.txt", "m/model.json", "m/target.npy", "exports/words.txt"]
    for name in [*strays, *made, ".git/HEAD"]:
        write(f"work/{name}", "stray")
    links = {"linked": "elsewhere", "loop": "work", "up": "", "same.txt": "work/a.txt", "broken.txt": "gone"}
    for name, target in links.items():
        (tmp_path / "work" / name).symlink_to(tmp_path / target)
    monkeypatch.chdir(tmp_path / "work")
    folder = wp.Corpus(".")
    assert list(folder) == list(folder) == [["one"], ["two"], ["three"]]
    said = capsys.readouterr()
    assert (said.out.count("\n"), said.err, folder.name) == (1, "", "work")
    assert f"left out {len(strays) + 3 + 3} " in said.out  # three folders of ours, and three links
    assert list(wp.Corpus("README.md")) == [["stray"]]


def test_globs_and_archives_leave_out_strays_too(write, tmp_path, capsys):
    for name in ["README.txt", "run/manifest.json", "run/jobs/a.txt", "chat.log"]:
        write(f"work/{name}", "stray")
    write("work/deep/a.txt", "one")
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("books/README.md", "stray")
        archive.writestr("books/a.txt", "one")
    for source in ["work/**/*.txt", "work/*", "a.zip"]:
        assert list(wp.Corpus(f"{tmp_path}/{source}")) == [["one"]]
        assert "such as README" in capsys.readouterr().out
    assert list(wp.Corpus(f"{tmp_path}/work/*.log")) == [["stray"]]
    with pytest.raises(wp.InputError, match="no text files; left out 1 .*a.en"):
        list(wp.Corpus(write("parallel/a.en", "one").parent))
    assert list(wp.Corpus(f"{tmp_path}/parallel/*.en", layout="lines")) == [["one"]]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: wp.Corpus(""), "empty"),
        (lambda: wp.Corpus([]), "empty"),
        (lambda: wp.Corpus(["sample", " "]), "empty"),
        (lambda: list(wp.Corpus("wikipdia")), "Did you mean 'wikipedia'"),
        (lambda: wp.Corpus(None), "names or paths"),
        (lambda: wp.Corpus(pd.DataFrame({"sample": ["a b"]})), "from_texts"),
        (lambda: wp.Corpus([["a", "b"]]), "from_texts"),
        (lambda: wp.train("a long text " * 500), "from_texts"),
        (lambda: wp.train("x" * 300), "no such corpus"),
        (lambda: wp.Corpus.from_texts(pd.DataFrame({"text": ["a b"]})), "one column"),
        (lambda: wp.Corpus.from_texts({"title": "a b"}), "not a dict"),
        (lambda: wp.Corpus.from_texts([{"text": "a b"}]), "Text 1"),
        (lambda: wp.Corpus.from_texts(pd.Series(["a b", None])), "Text 2"),
        (lambda: list(wp.Corpus.from_texts(["a b"], tokenizer=str.lower)), "list of strings"),
        (lambda: list(wp.Corpus.from_texts(["a b"], tokenizer=lambda text: [1, 2])), "list of strings"),
        (lambda: wp.Corpus("sample", shuffle=-1), "seed"),
        (lambda: wp.Corpus("sample", max_tokens=float("inf")), "positive number"),
        (lambda: wp.Corpus("sample", lowercase="no"), "True or False"),
        (lambda: wp.Corpus("sample", column=["a"]), "string"),
    ],
)
def test_a_wrong_kind_of_argument_is_refused(call, message):
    with pytest.raises(wp.InputError, match=message):
        call()


@pytest.mark.parametrize("split", ["words", "whitespace", lambda text: text.split(" ")])
def test_case_and_invisible_characters_make_no_second_word(split):
    spellings = "İzmir izmir I\u0307zmir i\u0307zmir iz\u00admir \u202aizmir\u202c iz\u200dmir iz\u200bmir \ufeff"
    assert wp.Tokenizer(split)(spellings) == ["izmir"] * 8


def test_invisible_characters_stay_where_a_script_needs_them():
    persian = "می\u200cروم"
    assert wp.Tokenizer()(f"{persian} แมว\u200bกิน") == [persian, "แมว", "กิน"]
    assert tokens.fold(persian) == "میروم"


@pytest.mark.parametrize(("stored", "typed"), [("i\u0307zmir", "İzmir"), ("auf\u200clage", "Auf\u200clage")])
def test_words_that_older_models_stored_fold_to_todays_tokens(stored, typed):
    assert [tokens.fold(stored)] == wp.Tokenizer()(typed)


def test_an_archive_is_opened_and_hashed_once_for_all_its_files(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for number in range(200):
            archive.writestr(f"{number}.txt", f"word {number}")
    opened, really_open = [], io.open
    monkeypatch.setattr(io, "open", lambda path, *rest, **more: opened.append(path) or really_open(path, *rest, **more))
    assert len(list(wp.Corpus(tmp_path / "a.zip"))) == 200
    assert 0 < sum(str(path).endswith("a.zip") for path in opened) < 10


def test_a_long_record_takes_a_few_times_its_size(write):
    record = wp.Corpus(path := write("a.jsonl", json.dumps({"text": "seventeen elephants " * 300_000})))
    tracemalloc.start()
    _, fragments = record.open()
    longest = max(len(fragment) for fragment in fragments if isinstance(fragment, str))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert longest < 300_000 and peak < 4 * path.stat().st_size
    assert token_ids.encode(record).counts.tolist() == [300_000] * 2
