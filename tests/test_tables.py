import csv
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

import wordplus as wp
from wordplus.storage import tables

ROWS = [["null", "nan", 1.5], ["NA", "Čaša", 7.0], ["cat", "dog", 3.25]]
FORMS = [
    "null,nan,1.5\nNA,Čaša,7\ncat,dog,3.25\n",
    "null nan 1.5\nNA Čaša 7\ncat dog 3.25",
    "\ufeffWord 1;WORD 2;Score\r\nnull;nan;1,5\r\n;;\r\nNA;Čaša;7\r\ncat;dog;3,25\r\n",
    "My ratings, 2024\n\nword1\tword2\tscore\nnull\tnan\t1.5\n\nNA\tC\u030cas\u030ca\t7\ncat\tdog\t3.25\n",
    'id,score,word1,word2\n1,"1,5",null,nan\n2,7,"NA",Čaša\n3,"3,25",cat,dog\n',
    '"word1" "word2" "score"\n"1" "null" "nan" 1.5\n"2" "NA" "Čaša" 7\n"3" "cat" "dog" 3.25\n',
    '"","word1","word2","score"\n"1","null","nan",1.5\n"2","NA","Čaša",7\n"3","cat","dog",3.25\n',
    '"null" , "nan" , 1.5\n"NA" , "Čaša" , "7" \n"cat" , "dog" , 3.25\n',
    "0,null,nan,1.5\n1,NA,Čaša,7\n2,cat,dog,3.25\n",
    "sep=|\nnull|nan|1.5\nNA|Čaša|7\ncat|dog|3.25\n",
    "word1,word2,score\nnull,nan,1.5\n# a remark\nword1,word2,score\nNA,Čaša,7\ncat,dog,3.25\n",
]


def read(path, kind="similarity"):
    return wp.read_benchmark(path, kind).items[["a", "b", "gold"]].to_numpy().tolist()


@pytest.mark.parametrize("content", FORMS)
def test_every_form_gives_the_same_rows(write, content):
    assert read(write("a.csv", content)) == ROWS


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in [["My ratings"], [], ["word1", "word2", "score"], *ROWS]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert read(tmp_path / "a.xlsx") == ROWS


def test_a_stray_quote_swallows_nothing(write):
    rows = read(write("a.tsv", '"He said\tno\t1\nA 5" nail\tyes\t2\nthird\trow\t3\n'), "sentences")
    assert rows == [['"He said', "no", 1], ['A 5" nail', "yes", 2], ["third", "row", 3]]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('A cat.,"One, two\nthree",1\n', [["A cat.", "One, two\nthree", 1]]),
        ('"a \\"b\\", c"\t"d"\t1\n', [['a "b", c', "d", 1]]),
        ('"a\tb"\t1\nc\td\t2\n', [['"a', 'b"', 1], ["c", "d", 2]]),
        ('"a\tb\t1\nc"\td\t2\n', [['"a', "b", 1], ['c"', "d", 2]]),
    ],
)
def test_quotes_that_pair_up(write, content, expected):
    assert read(write("a.csv", content), "sentences") == expected


@pytest.mark.parametrize("seed", range(30))
def test_what_the_csv_module_writes_is_read_back(write, seed):
    random, stream = np.random.default_rng(seed), io.StringIO()
    pieces = ["cat", "null", "pää", ", ", "; ", '"', " ", "'", "\n"]
    rows = [
        [*("x" + "".join(random.choice(pieces, 4)) + "y" for _ in "ab"), float(random.integers(40) / 4)]
        for _ in range(12)
    ]
    csv.writer(stream, delimiter=",;\t"[seed % 3]).writerows([["sentence1", "sentence2", "score"]] * (seed % 2) + rows)
    assert read(write("a.csv", stream.getvalue()), "sentences") == rows


@pytest.mark.parametrize(
    ("kind", "content", "message"),
    [
        ("similarity", "a,b,1\nc,d,high\ne,f,2\n", "a.csv, line 2.*not a number"),
        ("similarity", "a,b,about 7\nc,d,1\ne,f,2\n", "line 1.*not a number"),
        ("similarity", "word1,word2,score\na,b,high\nc,d,1\ne,f,2\n", "line 2.*not a number"),
        ("choice", "a,b,c,d,e,f,1\n", "line 1.*letter"),
        ("similarity", "a,b,1,2\nc,d,3,4\n", "columns="),
        ("analogy", "a b c d\ne f g\n", "line 2"),
        ("choice", '{"stem": ["a", "b"], "choice": [["c", "d"], ["e", "f"]], "answer": 2}', "line 1.*not one of"),
        ("similarity", "", "no rows"),
    ],
)
def test_faults_name_their_line(write, kind, content, message):
    with pytest.raises(wp.InputError, match=message):
        wp.read_benchmark(write("a.csv", content), kind)


def test_the_sat_format(write):
    block = "made up\r\nhen egg n:n\r\nno choice n:n\r\ncow milk n:n\r\ncar road n:n\r\nb\r\n\r\n"
    items = wp.read_benchmark(write("sat.txt", "# a comment\r\n\r\n" + block * 2), "choice").items
    assert (len(items), items["choices"][0], items["gold"][0]) == (2, (("cow", "milk"), ("car", "road")), 0)


def test_exported_words_are_never_formulas(tmp_path):
    table = pd.DataFrame({"word": ["=1+1", "-x", "@a", "'=b", "null"], "score": -1.5})
    tables.write_csv(table, tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text().splitlines()[1:3] == ["'=1+1,-1.5", "'-x,-1.5"]
    assert tables.read_csv(tmp_path / "a.csv").to_dict("list") == table.to_dict("list")
