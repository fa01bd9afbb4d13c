"""RDF/XML, written anew in the plain form that the RDF parser needs.

That parser knows only UTF-8, refuses comments in text and some declarations of entities, accepts
a file that is cut short, and loses the language of some literals.
"""

import html
import io
import re
from collections.abc import Iterator
from typing import Any
from xml.sax.saxutils import escape

from synestimate._base.files import File
from synestimate.terminology.formats.xml_events import parse_xml

_IN_ATTRIBUTE = {'"': "&quot;", "\n": "&#10;", "\t": "&#9;"}
_SPECIAL = re.compile(r'[&<>"\n\t]')
# NCIt wraps a synonym in markup that also gives its type and source.
_NCIT_TERM = re.compile(r"<(?:\w+:)?term-name[^<>]*>([^<]*)")


def without_markup(markup: str) -> str:
    term = _NCIT_TERM.search(markup)
    return html.unescape(term[1] if term else re.sub(r"<[^<>]*>", "", markup))


class PlainXml(io.RawIOBase):
    """A stream of that form. `prefixes` are those that the file has declared so far."""

    def __init__(self, file: File) -> None:
        self.prefixes: dict[str, str] = {}
        self._pieces: list[str] = []
        # Inside a literal with markup: its pieces so far, and how many tags are open.
        self._literal: list[str] = []
        self._open = 0
        self._steps: Iterator[None] = parse_xml(file, self._start, self._end, self._text)
        self._ready = io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not (size := self._ready.readinto(buffer)) and next(self._steps, True) is None:
            self._ready = io.BytesIO("".join(self._pieces).encode())
            self._pieces.clear()
        return size

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if self._open:
            self._open += 1
            self._literal.append(f"<{name}>")
            return
        tag = name
        for key, value in attributes.items():
            if key.endswith(":parseType") and value == "Literal":
                self._open = 1
                continue
            if key.endswith(":datatype") and (
                value.endswith("#langString")
                or (attributes.get("xml:lang") and value.endswith(("#string", "#PlainLiteral")))
            ):
                continue
            if key.startswith("xmlns:"):
                self.prefixes.setdefault(key[6:], value)
            tag += f' {key}="{escape(value, _IN_ATTRIBUTE) if _SPECIAL.search(value) else value}"'
        self._pieces.append(f"<{tag}>")

    def _end(self, name: str) -> None:
        if self._open:
            self._open -= 1
            if self._open:
                self._literal.append(f"</{name}>")
                return
            self._pieces.append(escape(without_markup("".join(self._literal))))
            self._literal.clear()
        self._pieces.append(f"</{name}>")

    def _text(self, text: str) -> None:
        (self._literal if self._open else self._pieces).append(escape(text))
