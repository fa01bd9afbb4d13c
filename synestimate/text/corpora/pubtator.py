"""PubTator: `id|t|title`, `id|a|abstract`, and a tab-separated line for each mention."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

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

_PASSAGE = re.compile(r"([^|\t]+)\|([taTA])\|(.*)", re.DOTALL)
_RELATION_TYPE = re.compile(r"[A-Za-z][\w -]*")
_NO_IDENTIFIER = ("", "-", "-1", "none", "cui-less")
# A sequence variant is one identifier, although it has bars: p|SUB|V|600|E.
_VARIANT = re.compile(r"(?:tmVar:)?[a-z]?\|[A-Za-z]+\|")


@dataclass
class _Draft:
    id: str
    line: int
    passages: list[str] = field(default_factory=list)
    mentions: list[Mention] = field(default_factory=list)


def read_pubtator(file: File) -> Corpus:
    drafts: list[_Draft] = []
    relations = 0
    for number, line in _lines(file):
        where = f"{file}, line {number}"
        if passage := _PASSAGE.fullmatch(line):
            name, part, text = passage.groups()
            if part in "tT" or not drafts or drafts[-1].id != name.strip():
                drafts.append(_Draft(name.strip(), number))
            drafts[-1].passages.append(text)
            continue
        cells = line.split("\t")
        if len(cells) < 4:
            raise InputError(
                f"{where}: expected PubTator's ID|t|title, ID|a|abstract or a mention's "
                f"tab-separated columns, but got {line[:40]!r}."
            )
        if not drafts or drafts[-1].id != cells[0].strip():
            raise InputError(f"{where}, column 1: the text of {cells[0]!r} does not stand above.")
        if _RELATION_TYPE.fullmatch(cells[1]) and len(line.rstrip().split("\t")) < 6:
            relations += 1
            continue
        _, start, end, text, kind, identifiers, *_ = (*cells, "", "")
        span = parse_span(start, end, f"{where}, columns 2 and 3")
        if not text.strip():
            raise InputError(f"{where}, column 4: the mention is empty.")
        drafts[-1].mentions.append(
            Mention(text, (span,), kind.strip(), _identifiers(identifiers), str(file), number)
        )
    notes = (
        [Notice("annotations_unused", f"{file}: did not use {counted(relations, 'relation')}.")]
        if relations
        else []
    )
    return Corpus(*_finish(drafts, file), notes)


def _lines(file: File) -> Iterator[tuple[int, str]]:
    with file.text() as lines:
        for number, line in enumerate(lines, 1):
            if line.strip():
                # Files that were joined end to end keep their byte-order marks.
                yield number, line.rstrip("\n").removeprefix("\ufeff")


def _identifiers(cell: str) -> tuple[str, ...]:
    parts = [cell] if _VARIANT.match(cell.strip()) else re.split(r"[|+,;]", cell)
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
