import tracemalloc

import numpy as np
import pandas as pd
import pytest

import wordplus as wp
from wordplus.storage import table_cells
from wordplus.storage.files import File
from wordplus.text import table_texts


def read(path, column="text", **options):
    return list(table_texts.read(File(path), column, "utf-8", **options))


@pytest.mark.parametrize("seed", range(36))
def test_what_pandas_writes_is_read_whole(tmp_path, seed):
    random, pieces = np.random.default_rng(seed), ["cat", "pää", ", ", ";", "\t", '"', " ", "\n", "\n\n", "# ", "\\"]
    texts = ["".join([*random.choice(pieces, 5), "."]).strip() for _ in range(40)]
    columns = [["text"], ["id", "text"], ["text", "id"], ["id", "text", "label"]][seed % 4]
    table = pd.DataFrame({"id": range(40), "text": texts, "label": "pos"})[columns]
    table.to_csv(tmp_path / "a.txt", sep=",;\t"[seed % 3], index=False)
    assert [text for _, text in read(tmp_path / "a.txt")] == texts


def test_rows_know_their_lines(write):
    path = write("a.tsv", 'Reviews\n\nid\ttext\tlabel\n1\t"good film\nwatch again"\tpos\n\n2\tdull\tneg\n')
    assert read(path) == [(4, "good film\nwatch again"), (7, "dull")]


def test_stray_quotes_in_an_unquoted_file_are_text(write):
    texts = ['"Never, she said', "no quote", 'a nail of 5"', '"Yes" and "no"', '"unclosed']
    path = write("a.tsv", "id\ttext\tlabel\n" + "".join(f"{i}\t{text}\tpos\n" for i, text in enumerate(texts)))
    assert [text for _, text in read(path)] == texts


def test_one_column_keeps_its_commas_and_another_separator_can_be_named(write):
    assert read(write("a.csv", "text\nOne, two; three\n")) == [(2, "One, two; three")]
    assert read(write("b.txt", "id|Body\n1|One, two\n"), "body", separator="|") == [(2, "One, two")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,body\n1,a\n", "begins 'id,body'.*column="),
        ("", "no column"),
        ("text,text\na,b\n", "2 columns"),
        ("id,text\n1,a\n2,b,c\n", "line 3"),
        ("id,text\n1,a\n2\n", "line 3"),
        ('id,text,label\n1,"cut short\nhere,pos\n', "line 2: broken CSV"),
        ("id,text\n1,a\0\n", "line 2: holds NUL"),
    ],
)
def test_faults_name_their_line(write, content, message):
    with pytest.raises(wp.InputError, match=message):
        read(write("a.csv", content))


def test_memory_is_flat_even_after_a_quote_that_never_closes(write, monkeypatch):
    monkeypatch.setattr(table_cells, "MAX_CELL_CHARACTERS", 20_000)
    path = write("a.tsv", 'id\ttext\n0\t"open\n' + f"1\t{'word ' * 200}\n" * 5000)
    tracemalloc.start()
    count = sum(1 for _ in table_texts.read(File(path), "text", "utf-8"))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert count == 5001
    assert peak < path.stat().st_size / 10
