"""What a corpus reader returns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from synestimate._base.errors import InputError
from synestimate._base.notices import Notice, counted, some

Span = tuple[int, int]

_SPACE = re.compile(r"\s")


class Mention(NamedTuple):
    """An annotated name.

    Attributes:
        text: as the annotation gives it.
        spans: (start, end) in characters of the document; several if it is discontinuous.
        type: its class, such as Disease.
        identifiers: its concepts, as the corpus spells them.
        file, line: where the annotation stands.
    """

    text: str
    spans: tuple[Span, ...]
    type: str = ""
    identifiers: tuple[str, ...] = ()
    file: str = ""
    line: int = 0


class Document(NamedTuple):
    id: str
    text: str
    mentions: tuple[Mention, ...] = ()


class Problem(NamedTuple):
    """Something wrong with one line; `kind` is a key of `PROBLEMS`."""

    file: str
    line: int
    kind: str
    detail: str


PROBLEMS = {
    "offsets": ("mention", "whose offsets do not match the text (kept, with the annotated text)"),
    "repeated document": ("document", "whose identifier came before (kept)"),
    "unknown identifier": ("identifier", "that the terminology lacks (scored as missed)"),
    "no identifier": ("mention", "without an identifier (not scored)"),
}


@dataclass(frozen=True)
class Corpus:
    """Documents, what is wrong with them, and notes on what was left out."""

    documents: list[Document]
    problems: list[Problem] = field(default_factory=list)
    notes: list[Notice] = field(default_factory=list)

    @property
    def mentions(self) -> list[Mention]:
        return [mention for document in self.documents for mention in document.mentions]


def parse_span(start: str, end: str, where: str) -> Span:
    for cell in (start, end):
        if not cell.strip().isdecimal() or len(cell) > 20:
            raise InputError(f"{where}: an offset must be a whole number, not {cell[:30]!r}.")
    return int(start), int(end)


def offset_problems(document: Document) -> list[Problem]:
    """One kind of space is as good as another, since annotation tools write them all alike."""
    problems = []
    for mention in document.mentions:
        found = " ".join(document.text[start:end] for start, end in mention.spans)
        past_end = any(end > len(document.text) for _, end in mention.spans)
        if past_end or _SPACE.sub(" ", found) != _SPACE.sub(" ", mention.text):
            detail = f"{mention.text!r} against {found[:80]!r}"
            problems.append(Problem(mention.file, mention.line, "offsets", detail))
    return problems


def fits_better(text: str, document: Document) -> bool:
    """Whether the offsets were counted on this text, and not on the one that the file has now."""
    if text == document.text:
        return False
    return len(offset_problems(document._replace(text=text))) < len(offset_problems(document))


def describe_problems(problems: Sequence[Problem]) -> list[Notice]:
    """One sentence for each kind, with the count and the first lines."""
    sentences = []
    for kind, (unit, fault) in PROBLEMS.items():
        if places := [f"{p.file} line {p.line} ({p.detail})" for p in problems if p.kind == kind]:
            said = f"{counted(len(places), unit)} {fault}: {some(places)}."
            sentences.append(Notice("corpus_problems", said))
    return sentences
