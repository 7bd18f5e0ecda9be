"""Each named corpus, on tiny model-written files in its format."""

import json

import pytest

import wordplus as wp
from wordplus.storage import downloads
from wordplus.text import token_ids


@pytest.fixture
def read(write, monkeypatch):
    def passages(name, contents):
        written = [write(f"{name}/{file}", content) for file, content in contents.items()]
        monkeypatch.setattr(downloads, "fetch", {name: written}.get)
        return [" ".join(passage) for passage in wp.Corpus(name)]

    return passages


def test_finnish_books_lose_their_licence_in_either_encoding(read):
    book = (
        "Terms of use\n\n***START OF THE PROJECT GUTENBERG EBOOK PITKÄ\nNIMI***\n\nProduced by A. Reader\n\n"
        "Kissa näki\n<i>hiiren</i>.\n\n* * *\n\nLoppu.\n\nEnd of Project Gutenberg's Pitkä\nnimi\n\n"
        "*** END OF THIS PROJECT GUTENBERG EBOOK ***\n\nThe full licence"
    ).replace("\n", "\r\n")
    found = read("finnish-books", {"1-8.txt": book.encode("latin-1"), "2-0.txt": "\ufeff" + book})
    assert found == ["kissa näki hiiren", "loppu"] * 2


def test_english_books_lose_the_paragraphs_that_name_their_publisher(read):
    books = {
        "Author___Title.txt": "A café by\nthe sea.\n \nThis Project\nGutenberg text is free.\n\nGutenberg printed.",
        "Henry David Thoreau___A Week on the Concord and Merrimack Rivers.txt": "A café".encode("latin-1"),
    }
    assert read("gutenberg-all", books) == ["a café by the sea", "gutenberg printed", "a café"]


def test_news_loses_repeated_lines_and_articles(read):
    texts = [
        f"Story {n}.\n\nADVERTISEMENT\n\n{end}"
        for n, end in enumerate(["A quote.", "A quote.", "The end.\n© 2019 A Paper"])
    ]
    articles = {
        f"{n}.json": json.dumps({"content": "no", "content_original": text}, indent=4)
        for n, text in enumerate([*texts, texts[2], texts[2]])
    }
    assert read("news", articles) == ["story 0", "a quote", "story 1", "story 2", "the end"]


def test_the_older_wikipedia_loses_its_html(read):
    page = '<doc id="1" title="Salt">\nSalt\n\n<onlyinclude>Salt &amp; caf&eacute;<br>A&amp;nbsp;B</ref>\n</doc>\n'
    assert read("wikipedia-2014", {"wiki_00": page}) == ["salt", "salt café a b"]


def test_statutes_give_their_provisions(read):
    statute = (
        '<a:Laki xmlns:a="urn:a" xmlns:b="urn:b"><a:SukuNimi>Virtanen</a:SukuNimi>'
        "<b:MomenttiKooste>Tämä <b:Kursiivi>laki</b:Kursiivi> pätee.</b:MomenttiKooste>"
        "<b:KappaleKooste>Liite</b:KappaleKooste></a:Laki>"
    )
    assert read("finnish-statutes", {"a.xml": statute, "empty.xml": ""}) == ["tämä laki pätee", "liite"]


def test_parliament_gives_only_what_was_said(read):
    sitting = (
        "<TEI><text><body><p>Uvod</p><sp><speaker>Ana</speaker><p>Dober <stage>(Smeh.)</stage> dan.</p></sp>"
        "</body></text></TEI>"
    )
    assert read("slovenian-parliament", {"a.xml": sitting}) == ["dober dan"]


@pytest.mark.parametrize("name", ["slovenian-novels", "croatian-novels"])
def test_novels_give_their_prose_and_verse(read, name):
    novel = (
        ' <?xml version="1.0"?><TEI><teiHeader><p>Licence</p></teiHeader><text><body><head>I.</head>'
        "<p>Pada\nkiša.</p><l>Tiho</l></body><back><p>Notes</p></back></text></TEI>"
    )
    assert read(name, {"a.xml": novel}) == ["pada kiša", "tiho"]


@pytest.mark.slow
@pytest.mark.parametrize(("name", "words"), [("croatian-novels", 1.4e6), ("finnish-books", 10.2e6)])
def test_real_corpora_have_their_published_sizes(needs, name, words):
    needs(name)
    assert token_ids.encode(wp.Corpus(name, tokenizer="whitespace")).tokens == pytest.approx(words, rel=0.04)
