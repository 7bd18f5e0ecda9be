"""The running text of XML files: TEI, its like, and Wikipedia's dumps."""

import codecs
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple
from xml.etree import ElementTree

from wordplus.errors import InputError
from wordplus.storage.files import File
from wordplus.text import fragments
from wordplus.text.fragments import Boundary, Fragment, Line

_BLOCK = 1 << 16
_PASSAGES = {"p", "l", "ab", "u", "head", "item", "cell", "div", "lg", "sp", "opener", "closer", "trailer"}
# What an editor added, or what is not said in the text itself.
_ASIDES = {"note", "speaker", "stage", "fw", "figure", "desc", "castList", "formula", "teiHeader"}
_REJECTED_READINGS = {"del", "rdg"}
_REPLACED_IN_A_CHOICE = {"sic", "orig", "abbr"}
_BREAKS = {"lb", "pb", "cb"}
_PARTING = {"w", "s", "gap", "space", *_ASIDES}


class Selection(NamedTuple):
    """Which text to read, by the names of elements without their namespaces."""

    within: str | None  # None: the whole file
    only: tuple[str, ...] = ()  # the elements that hold it; none: all


TEI = Selection("body")


class _Collector:
    """A target for ElementTree's parser. It builds no tree, so that memory does not grow with the file."""

    def __init__(self, selection: Selection) -> None:
        self.selection = selection
        self.passage_names = {*_PASSAGES, *selection.only, selection.within}
        self.found: list[Fragment] = []
        self.text: list[str] = []
        self.joins_next = False
        # For each open element: its name; whether it is in the wanted part, in a wanted element, and in an aside.
        self.open = [("", selection.within is None, not selection.only, False)]

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        name = tag.rpartition("}")[2]
        parent, is_within, is_wanted, is_aside = self.open[-1]
        is_aside |= name in _ASIDES or name in _REJECTED_READINGS
        is_aside |= parent == "choice" and name in _REPLACED_IN_A_CHOICE
        is_within |= name == self.selection.within
        is_wanted |= is_within and name in self.selection.only
        self.open.append((name, is_within, is_wanted, is_aside))
        if is_aside:
            return
        if name in self.passage_names:
            self.end_passage()
        elif name in _BREAKS and attributes.get("break") == "no":  # in the middle of a word
            while self.text and not self.text[-1].strip():
                self.text.pop()
            self.text[-1:] = [last.rstrip().removesuffix("-") for last in self.text[-1:]]
            self.joins_next = True
        elif name in _BREAKS:
            self.data(" ")

    def data(self, text: str) -> None:
        _, is_within, is_wanted, is_aside = self.open[-1]
        if is_within and is_wanted and not is_aside and (text := text.lstrip() if self.joins_next else text):
            self.text.append(text)
            self.joins_next = False

    def end(self, tag: str) -> None:
        name, _, _, is_aside = self.open.pop()
        if name in self.passage_names and not is_aside:
            self.end_passage()
        elif name in _PARTING:
            self.data(" ")
        if name == "TEI" or len(self.open) == 1:
            self.end_passage()
            self.found.append((0, Boundary.DOCUMENT))

    def end_passage(self) -> None:
        if text := "".join(self.text).strip():
            self.found += fragments.passage(0, text)
        self.text.clear()


@contextmanager
def _explained(file: File) -> Iterator[None]:
    try:
        yield
    except ElementTree.ParseError as error:
        raise InputError(
            f"{file}, line {error.position[0]}: the XML is damaged, cut short or needs encoding= ({error})."
        ) from None


def read(file: File, encoding: str = "utf-8", selection: Selection = TEI) -> Iterator[Fragment]:
    collector = _Collector(selection)
    parser = ElementTree.XMLParser(target=collector)
    # Given bytes, the parser follows the encoding that the file declares.
    with file.binary() if codecs.lookup(encoding).name == "utf-8" else file.text(encoding) as stream, _explained(file):
        block = stream.read(_BLOCK).lstrip()  # it allows no space before that declaration
        if not block:
            return
        while block:
            parser.feed(block)
            yield from collector.found
            collector.found.clear()
            block = stream.read(_BLOCK)
        parser.close()
    yield from collector.found


def dump_articles(file: File, encoding: str) -> Iterator[Line]:
    from gensim.corpora.wikicorpus import filter_wiki

    with file.text(encoding) as stream, _explained(file):
        events = ElementTree.iterparse(stream, events=("start", "end"))
        _, root = next(events)
        for event, page in events:
            if event == "end" and page.tag.rpartition("}")[2] == "page":
                if page.findtext("{*}ns", "0") == "0" and page.find("{*}redirect") is None:
                    yield 0, filter_wiki(page.findtext("{*}revision/{*}text") or "")
                root.clear()
