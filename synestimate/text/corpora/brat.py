"""BRAT standoff: a text in NAME.txt, and its annotations in NAME.ann."""

import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Sequence
from pathlib import Path
from typing import TextIO

from synestimate._base.errors import InputError
from synestimate._base.files import File
from synestimate._base.limits import MAX_CORPUS_BYTES
from synestimate._base.notices import Notice, counted, some
from synestimate.text.corpora.documents import (
    Corpus,
    Document,
    Mention,
    Span,
    offset_problems,
    parse_span,
)
from synestimate.text.corpora.files import files_in, is_empty
from synestimate.text.corpora.passages import Entity, Link, Tagged, by_document

# The BioNLP tasks name the two arguments.
_REFERENCE = re.compile(r"\S+ +(?:Annotation:)?(\S+) +(?:Referent:)?(\S+) *")
# Relations, events, attributes, modifications, equivalences and notes.
_OTHER_KINDS = re.compile(r"[REAM#]\S*|\*")
_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")
_NOT_IN_NAME = re.compile(r"[^\w.@-]|^\.")
_LONGEST_NAME = 60


def read_brat(annotations: Sequence[Path], root: Path, encoding: str) -> Corpus:
    """Read .ann files, each beside its text; they are named by their paths from `root`."""
    documents, converted, unused = [], [], 0
    for path in annotations:
        name = path.relative_to(root)
        text = _content(beside(path, ".txt"), encoding)
        mentions, others = _mentions(_content(path, encoding), name.as_posix())
        document = Document(name.with_suffix("").as_posix(), text, mentions)
        document = _as_counted(document, _has_mark(beside(path, ".txt")))
        if document.text != text:
            converted.append(document.id)
        documents.append(document)
        unused += others
    notes = []
    if unused:
        amount = counted(unused, "line")
        notes.append(
            Notice(
                "annotations_unused",
                f"Did not use {amount} of BRAT relations, events, attributes and notes.",
            )
        )
    if converted:
        amount = counted(len(converted), "text")
        notes.append(
            Notice(
                "line_ends_converted",
                f"Read CRLF as one character, as the offsets do, in {amount}: {some(converted)}.",
            )
        )
    problems = [problem for document in documents for problem in offset_problems(document)]
    return Corpus(documents, problems, notes)


def _as_counted(document: Document, marked: bool) -> Document:
    """The reading under which most offsets fit.

    A checkout on Windows changes the line ends, and not the offsets. And BRAT counts a byte-order
    mark as a character, where we count none.
    """
    after_mark = tuple(
        mention._replace(spans=tuple((start - 1, end - 1) for start, end in mention.spans))
        for mention in document.mentions
    )
    readings = (
        Document(document.id, text, mentions)
        for mentions in ([document.mentions, after_mark] if marked else [document.mentions])
        for text in dict.fromkeys((document.text, document.text.replace("\r\n", "\n")))
    )
    return min(readings, key=lambda reading: len(offset_problems(reading)))


def read_brat_folder(folder: Path, encoding: str) -> Corpus:
    annotations, texts = files_in(folder, ".ann"), files_in(folder, ".txt")
    if not annotations:
        raise InputError(f"{folder} holds no .ann file. Name PubTator files one by one.")
    corpus = read_brat(annotations, folder, encoding)
    if bare := [t.relative_to(folder) for t in texts if not beside(t, ".ann").exists()]:
        amount = counted(len(bare), "text")
        corpus.notes.append(
            Notice(
                "texts_without_annotations",
                f"{folder.resolve().name}: left out {amount} with no .ann file: {some(bare)}.",
            )
        )
    return corpus


def beside(path: Path, suffix: str) -> Path:
    """The file of the same name with this ending, which may be in capitals."""
    lower, upper = path.with_suffix(suffix), path.with_suffix(suffix.upper())
    return upper if upper.exists() and not lower.exists() else lower


def _content(path: Path, encoding: str) -> str:
    """Line ends stay as they are, since BRAT's offsets count both characters of a CRLF."""
    if is_empty(path):
        return ""
    with File(path, encoding, most_bytes=MAX_CORPUS_BYTES).text(flowing=True, newline="") as text:
        return text.read()


def _has_mark(path: Path) -> bool:
    with path.open("rb") as stream:
        return stream.read(3).startswith((BOM_UTF8, BOM_UTF16_LE, BOM_UTF16_BE))


def _mentions(content: str, file: str) -> tuple[tuple[Mention, ...], int]:
    mentions: dict[str, Mention] = {}
    references, others = [], 0
    for number, line in enumerate(re.split(r"\r\n?|\n", content), 1):
        if not line.strip():
            continue
        where = f"{file}, line {number}"
        key, _, rest = line.partition("\t")
        body, _, text = rest.partition("\t")
        if key.startswith("T") and text.strip():
            if key in mentions:
                raise InputError(f"{where}, column 1: {key} is already defined.")
            kind, _, offsets = body.partition(" ")
            ends = (part.strip().partition(" ") for part in offsets.split(";"))
            spans = tuple(parse_span(start, end, f"{where}, column 2") for start, _, end in ends)
            mentions[key] = Mention(_unpadded(text, spans), spans, kind, (), file, number)
        elif key.startswith("N") and (reference := _REFERENCE.fullmatch(body)):
            references.append((where, *reference.groups()))
        elif _OTHER_KINDS.fullmatch(key) and body:
            others += 1
        else:
            raise InputError(
                f"{where}: expected BRAT's tab-separated columns, but got {line[:40]!r}."
            )
    for where, key, identifier in references:
        if key in mentions:
            known = mentions[key].identifiers
            mentions[key] = mentions[key]._replace(identifiers=(*known, identifier))
        elif key.startswith("E"):
            others += 1
        else:
            raise InputError(f"{where}, column 2: there is no mention {key}.")
    return tuple(mentions.values()), others


def _unpadded(text: str, spans: tuple[Span, ...]) -> str:
    """Spaces and tabs at the end of the line belong to the mention only if its spans have room."""
    length = sum(end - start + 1 for start, end in spans) - 1
    return text[: max(length, len(text.rstrip()))]


def write_brat(tagged: Tagged, folder: Path) -> None:
    """Each document gets a safe file name, with a number if another has taken it."""
    uses: dict[str, int] = {}
    for id, parts in by_document(tagged):
        name = _NOT_IN_NAME.sub("_", id)[-_LONGEST_NAME:] or "_"
        uses[name.casefold()] = count = uses.get(name.casefold(), 0) + 1
        name += f"~{count}" if count > 1 else ""
        with _opened(folder / f"{name}.txt") as text, _opened(folder / f"{name}.ann") as notes:
            written = 0
            for passage, entities in parts:
                text.write(passage.text)
                notes.writelines(_brat_lines(n, e) for n, e in enumerate(entities, written + 1))
                written += len(entities)


def _opened(path: Path) -> TextIO:
    return path.open("w", encoding="utf-8", newline="")


def _brat_lines(number: int, entity: Entity | Link) -> str:
    """BRAT allows no line break in a span, so a wrapped mention has one for each line."""
    lines = list(_LINE.finditer(entity.text))
    spans = ";".join(f"{entity.start + line.start()} {entity.start + line.end()}" for line in lines)
    type = "_".join(entity.type.split())
    written = f"T{number}\t{type} {spans}\t{' '.join(line[0] for line in lines)}\n"
    if isinstance(entity, Link):
        concept, label = "_".join(entity.concept.split()), " ".join(entity.label.split())
        written += f"N{number}\tReference T{number} {concept}\t{label}\n"
        written += f"#{number}\tAnnotatorNotes T{number}\t{entity.reason}, {entity.score}\n"
        written += f"A{number}\tNegated T{number}\n" * entity.negated
    return written
