"""Writing BioC, as XML or JSON. Offsets count characters, as PubTator's BioC does."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any
from xml.sax.saxutils import escape

from synestimate.text.corpora.passages import Entity, Link, Passage, Tagged, by_document
from synestimate.text.corpora.pubtator import TextStream

_SOURCE = "synestimate"
# XML has no way to write these. Each becomes a space, so no offset moves.
_NOT_XML = re.compile("[\0-\b\v\f\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write_bioc_xml(tagged: Tagged, stream: TextStream) -> None:
    stream.write(
        '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE collection SYSTEM "BioC.dtd">\n'
    )
    stream.write(f"<collection><source>{_SOURCE}</source><date/><key/>\n")
    for id, parts in by_document(tagged):
        stream.write(f"<document><id>{_xml(id)}</id>\n")
        numbers = count(1)
        for passage, found in parts:
            stream.write(f"<passage><offset>{passage.offset}</offset>")
            stream.write(f"<text>{_xml(passage.text)}</text>\n")
            stream.writelines(_annotation(next(numbers), each) for each in found)
            stream.write("</passage>\n")
        stream.write("</document>\n")
    stream.write("</collection>\n")


def _annotation(number: int, found: Entity | Link) -> str:
    infons = (f'<infon key="{key}">{_xml(value)}</infon>' for key, value in _infons(found).items())
    return (
        f'<annotation id="{number}">{"".join(infons)}'
        f'<location offset="{found.start}" length="{found.end - found.start}"/>'
        f"<text>{_xml(found.text)}</text></annotation>\n"
    )


def _xml(text: str) -> str:
    """A parser would read a bare CRLF as one character."""
    return escape(_NOT_XML.sub(" ", text), {"\r": "&#13;"})


def write_bioc_json(tagged: Tagged, stream: TextStream) -> None:
    stream.write(f'{{"source": "{_SOURCE}", "date": "", "key": "", "infons": {{}}, "documents": [')
    for place, (id, parts) in enumerate(by_document(tagged)):
        stream.write(
            f'{"," * bool(place)}\n{{"id": {json.dumps(id)}, "infons": {{}}, "passages": ['
        )
        numbers = count(1)
        for part, (passage, found) in enumerate(parts):
            stream.write("," * bool(part) + json.dumps(_passage(passage, found, numbers)))
        stream.write('], "annotations": [], "relations": []}')
    stream.write("\n]}\n")


def _passage(
    passage: Passage, found: Sequence[Entity | Link], numbers: Iterator[int]
) -> dict[str, Any]:
    annotations = [
        {
            "id": str(next(numbers)),
            "infons": _infons(each),
            "text": each.text,
            "locations": [{"offset": each.start, "length": each.end - each.start}],
        }
        for each in found
    ]
    own = {"offset": passage.offset, "infons": {}, "text": passage.text, "sentences": []}
    return own | {"annotations": annotations, "relations": []}


def _infons(found: Entity | Link) -> dict[str, str]:
    fields = {"type": found.type} | found._asdict()
    return {
        "identifier" if name == "concept" else name: value
        if isinstance(value, str)
        else json.dumps(value)
        for name, value in fields.items()
        if name not in ("start", "end", "text")
    }
