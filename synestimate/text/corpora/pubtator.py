"""PubTator: `id|t|title`, `id|a|abstract`, and a tab-separated line for each mention."""

import codecs
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TextIO

from synestimate._base.errors import InputError
from synestimate._base.files import File
from synestimate._base.notices import Notice, counted
from synestimate.text.corpora.documents import (
    Corpus,
    Document,
    Mention,
    Problem,
    fits_better,
    offset_problems,
    parse_span,
)
from synestimate.text.corpora.files import fault_of, lenient_text
from synestimate.text.corpora.passages import Link, Tagged, by_document

TextStream = TextIO | codecs.StreamWriter

PUBTATOR_TEXT = re.compile(r"([^|\t]+)\|([taTA])\|(.*)")
_RELATION_TYPE = re.compile(r"[A-Za-z][\w -]*")
_NO_IDENTIFIER = ("", "-", "-1", "none", "cui-less")
# A sequence variant is one identifier, although it has bars: p|SUB|V|600|E.
_VARIANT = re.compile(r"(?:tmVar:)?[a-z]?\|[A-Za-z]+\|")
# So is one in HGVS's notation, although it may have any of the other separators.
_IDENTIFIER = re.compile(r"\s*(?:[\w.()]+:){0,2}[cgmnopr]\.(?:\[[^\]]*\]|[^|,;])+|[^|+,;]+")
# Old exports give a gene's species: 19(Tax:9606).
_TAXON = re.compile(r"\(Tax(?:oID)?:[^)]*\)", re.IGNORECASE)
# As MedMentions has them: T047,T033. A comma before a space is part of a name.
_BETWEEN_TYPES = re.compile(r"(?<=\w)[,|;](?=\w)")
# Each becomes one space, so no offset moves.
_BREAKS = str.maketrans(dict.fromkeys("\t\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029", " "))


@dataclass
class _Draft:
    id: str
    line: int
    passages: list[str] = field(default_factory=list)
    mentions: list[Mention] = field(default_factory=list)


def read_pubtator(file: File) -> Corpus:
    drafts: list[_Draft] = []
    relations = 0
    for number, line, passage in _checked_lines(file):
        where = f"{file}, line {number}"
        if passage:
            name, part, text = passage.groups()
            if part in "tT" or not drafts or drafts[-1].id != name.strip():
                drafts.append(_Draft(name.strip(), number))
            drafts[-1].passages.append(text)
            continue
        cells = line.split("\t")
        if not drafts or drafts[-1].id != cells[0].strip():
            raise InputError(f"{where}, column 1: the text of {cells[0]!r} does not stand above.")
        if _RELATION_TYPE.fullmatch(cells[1]) and len(line.rstrip().split("\t")) < 6:
            relations += 1
            continue
        _, start, end, text, kind, identifiers, *_ = (*cells, "", "")
        span = parse_span(start, end, f"{where}, columns 2 and 3")
        if not text.strip():
            raise InputError(f"{where}, column 4: the mention is empty.")
        drafts[-1].mentions.extend(
            Mention(text, (span,), type, _identifiers(identifiers), str(file), number)
            for type in dict.fromkeys(_BETWEEN_TYPES.split(kind.strip()))
        )
    notes = (
        [Notice("annotations_unused", f"{file}: did not use {counted(relations, 'relation')}.")]
        if relations
        else []
    )
    return Corpus(*_finish(drafts, file), notes)


def pubtator_texts(file: File) -> Iterator[tuple[str, str | InputError]]:
    """Each document's name, and its text or what is wrong with it. Annotations are not looked at.

    A line break takes the place of the space after the title, which keeps the offsets.
    """
    name, passages, fault = str(file), list[str](), None
    with lenient_text(file) as lines:
        for number, line, passage in _lines(lines):
            if passage and (passage[2] in "tT" or passage[1].strip() != name):
                if passages or fault:
                    yield name, fault or "\n".join(passages)
                name, passages, fault = passage[1].strip(), [], None
            if passage:
                passages.append(passage[3])
                fault = fault or fault_of(line, file, number)
            elif line.count("\t") < 3:
                fault = fault or _strange(line, file, number)
    if passages or fault:
        yield name, fault or "\n".join(passages)


def _lines(lines: Iterable[str]) -> Iterator[tuple[int, str, re.Match[str] | None]]:
    """Each line with its number and, for a title or an abstract, its parts."""
    for number, line in enumerate(lines, 1):
        if line.strip():
            # Files that were joined end to end keep their byte-order marks.
            line = line.rstrip("\n").removeprefix("\ufeff")
            yield number, line, PUBTATOR_TEXT.match(line)


def _checked_lines(file: File) -> Iterator[tuple[int, str, re.Match[str] | None]]:
    with file.text() as lines:
        for number, line, passage in _lines(lines):
            if not passage and line.count("\t") < 3:
                raise _strange(line, file, number)
            yield number, line, passage


def _strange(line: str, file: File, number: int) -> InputError:
    return InputError(
        f"{file}, line {number}: expected PubTator's ID|t|title, ID|a|abstract or a "
        f"mention's tab-separated columns, but got {line[:40]!r}."
    )


def _identifiers(cell: str) -> tuple[str, ...]:
    parts = [cell] if _VARIANT.match(cell.strip()) else _IDENTIFIER.findall(_TAXON.sub("", cell))
    stripped = (part.strip() for part in parts)
    return tuple(dict.fromkeys(part for part in stripped if part.lower() not in _NO_IDENTIFIER))


def _finish(drafts: list[_Draft], file: File) -> tuple[list[Document], list[Problem]]:
    documents, problems, seen = [], [], set()
    for draft in drafts:
        document = Document(draft.id, " ".join(draft.passages), tuple(draft.mentions))
        # Editors and spreadsheets pad lines, which would shift everything after the title.
        unpadded = " ".join(passage.rstrip() for passage in draft.passages)
        documents.append(
            document._replace(text=unpadded) if fits_better(unpadded, document) else document
        )
        if draft.id in seen:
            problems.append(Problem(str(file), draft.line, "repeated document", draft.id))
        seen.add(draft.id)
        problems.extend(offset_problems(documents[-1]))
    return documents, problems


def write_pubtator(tagged: Tagged, stream: TextStream) -> None:
    """The first line is the title, and the rest the abstract."""
    for id, parts in by_document(tagged):
        name, rows, in_title = id.translate(_BREAKS).replace("|", "_") or "_", [], True
        stream.write(f"{name}|t|")
        for passage, entities in parts:
            text = passage.text
            if in_title and "\n" in text:
                title, _, text = text.partition("\n")
                stream.write(f"{title.translate(_BREAKS)}\n{name}|a|")
                in_title = False
            stream.write(text.translate(_BREAKS))
            rows += [
                f"{name}\t{e.start}\t{e.end}\t{e.text.translate(_BREAKS)}\t{e.type}"
                + (f"\t{e.concept.translate(_BREAKS)}\n" if isinstance(e, Link) else "\n")
                for e in entities
            ]
        stream.writelines([f"\n{name}|a|\n" if in_title else "\n", *rows, "\n"])
