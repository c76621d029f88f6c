"""HTML becomes the text and the links that it shows, with quotations marked by ">" as in plain mail."""

import io
import re
from collections.abc import Mapping
from typing import NamedTuple

MAX_OPEN_TAGS = 2_000

_BLOCKS = {"div", "li", "tr", "dt", "dd", "table", "ul", "ol", "center", "section", "article", "address"}
_PARAGRAPHS = {"p", "blockquote", "pre", "hr", "h1", "h2", "h3", "h4", "h5", "h6"}
_UNSHOWN = {"style", "script", "title", "template", "xml"}
_DEEPEST_QUOTATION = 5


class _Setting(NamedTuple):
    hidden: bool = False
    depth: int = 0
    preformatted: bool = False


class Shown(NamedTuple):
    text: str
    links: list[tuple[str, str]]
    """Each one's address and words."""
    cut: bool


def read_html(html: str) -> Shown:
    from lxml import etree  # type: ignore[import-untyped]

    reader = _Reader()
    parser = etree.HTMLParser(target=reader, encoding="utf-8", huge_tree=True)
    # A list adds its footer after the end tags, where the parser would stop.
    rest = io.BytesIO(re.sub(r"(?i)</(?:body|html)\s*>", "", f"{html} ").encode())
    # The parser tries each stray end tag against all the open ones.
    while reader.open_tags <= MAX_OPEN_TAGS and (piece := rest.read(4_096)):
        parser.feed(piece)
    parser.close()
    links = [(address, "".join(words)) for address, words in reader.links]
    return Shown("\n".join(reader.lines).strip(), links, cut=bool(rest.read(1)))


class _Reader:
    """Takes the parser's events, so no tree is built. Cells are read in turn: most tables are layout."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.links: list[tuple[str, list[str]]] = []
        self._line: list[str] = []
        self._link_words: list[str] = []
        self._settings = [_Setting()]

    @property
    def open_tags(self) -> int:
        return len(self._settings)

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        outer = self._settings[-1]
        style = "".join(attributes.get("style", "").lower().split())
        hidden = outer.hidden or tag in _UNSHOWN or "display:none" in style or "hidden" in attributes
        # Gmail indents with a blockquote that has no border.
        indent = "border:none" in style and "border-left" not in style and "type" not in attributes
        if not hidden:
            self._edge(tag)
            if tag == "br":
                self._end_line(even_if_empty=True)
            elif tag == "a":
                self._link_words = []
                self.links.append((attributes.get("href", "").strip(), self._link_words))
            elif tag == "img":
                self._link_words.append(attributes.get("alt", ""))
        depth = min(outer.depth + (tag == "blockquote" and not indent), _DEEPEST_QUOTATION)
        preformatted = outer.preformatted or tag == "pre" or "white-space:pre" in style
        self._settings.append(_Setting(hidden, depth, preformatted))

    def end(self, tag: str) -> None:
        if not self._settings[-1].hidden:
            self._edge(tag)
        if tag == "a":
            self._link_words = []
        self._settings.pop()

    def data(self, text: str) -> None:
        setting = self._settings[-1]
        if setting.hidden:
            return
        self._link_words.append(text)
        first, *more = text.split("\n") if setting.preformatted else [text]
        self._line.append(first)
        for line in more:
            self._end_line(even_if_empty=True)
            self._line.append(line)

    def close(self) -> None:
        self._end_line()

    def _edge(self, tag: str) -> None:
        if tag in {"td", "th"}:
            self._line.append(" ")
        elif tag in _BLOCKS or tag in _PARAGRAPHS:
            self._end_line()
            if tag in _PARAGRAPHS and self.lines and self.lines[-1]:
                self.lines.append("")

    def _end_line(self, even_if_empty: bool = False) -> None:
        words, self._line = " ".join("".join(self._line).split()), []
        if words or even_if_empty:
            self.lines.append(f"{'>' * self._settings[-1].depth} {words}".strip())
