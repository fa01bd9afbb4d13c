"""Annotated documents, and what can be wrong with their annotations."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from synestimate._base.errors import InputError
from synestimate._base.notices import Notice, counted, some

Span = tuple[int, int]

_SPACE = re.compile(r"\s")
# Exports of PubTator write a space for a mention's quotation mark.
_GAP = re.compile(r'[\s"]+')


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
    """A text and its annotations.

    Attributes:
        id: its name, which need not be unique.
        text: what the offsets of its mentions count.
        mentions: the annotated names.
    """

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

    @classmethod
    def joined(cls, parts: "Sequence[Corpus]") -> "Corpus":
        """One corpus with the documents, problems and notes of several."""
        return cls(
            [document for part in parts for document in part.documents],
            [problem for part in parts for problem in part.problems],
            [note for part in parts for note in part.notes],
        )

    @property
    def mentions(self) -> list[Mention]:
        """Those of every document."""
        return [mention for document in self.documents for mention in document.mentions]


def parse_span(start: str, end: str, where: str) -> Span:
    for cell in (start, end):
        if not cell.strip().isdecimal() or len(cell) > 20:
            raise InputError(f"{where}: an offset must be a whole number, not {cell[:30]!r}.")
    return int(start), int(end)


def extent(mention: Mention) -> Span:
    """From a mention's first character to its last, with the gaps of a discontinuous one."""
    if not mention.spans:
        raise InputError(f"The mention {mention.text!r} has no offsets.")
    return min(start for start, _ in mention.spans), max(end for _, end in mention.spans)


def checked_extent(mention: Mention, document: Document) -> Span:
    """The same, of a mention that a tagger can learn from: it has text and a class."""
    start, end = extent(mention)
    where = f"{mention.file}, line {mention.line}" if mention.file else f"Document {document.id}"
    if not 0 <= start < end <= len(document.text) or document.text[start:end].isspace():
        raise InputError(
            f"{where}: the offsets {start} to {end} hold no text of the document, "
            f"which has {len(document.text):,} characters."
        )
    if not mention.type:
        raise InputError(f"{where}: the mention {mention.text!r} has no type.")
    return start, end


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


def is_misplaced(mention: Mention, text: str) -> bool:
    """Whether the offsets hold other words, and not just the same ones in another form."""
    found, own = (
        _GAP.sub(" ", unicodedata.normalize("NFC", each)).casefold()
        for each in (" ".join(text[start:end] for start, end in mention.spans), mention.text)
    )
    return found not in (own, own.rstrip())


def check_offsets(documents: Sequence[Document]) -> None:
    """A tagger learns and is scored by offsets alone, so each bad one would be a false error."""
    bad = [
        (m, each.text) for each in documents for m in each.mentions if is_misplaced(m, each.text)
    ]
    if bad:
        (first, text), places = bad[0], [f"{m.file} line {m.line}" for m, _ in bad]
        found = " ".join(text[start:end] for start, end in first.spans)
        raise InputError(
            f"The offsets of {counted(len(bad), 'mention')} do not match the text: {some(places)}. "
            f"The first is {first.text!r}, where the text has {found[:80]!r}. Offsets must count "
            "characters, not bytes or UTF-16 units, and both characters of a CRLF. Correct those "
            "lines, or name the files' --encoding."
        )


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


def seen_in_training(shared: int, *, leaves_none: bool) -> Notice:
    """The warning that this many test documents are not scored, as training has them too."""
    if leaves_none:
        raise InputError(
            "Training has every annotated test document, so the scores would be too high. "
            "Train on other documents than those that are scored (--train)."
        )
    said = f"Did not score {counted(shared, 'test document')} that training also has."
    return Notice("test_seen_in_training", said)


def without_repeats(corpus: Corpus) -> Corpus:
    """A tagger finds a span of one class once, so a second line for it would count as missed."""
    documents, places = [], []
    for document in corpus.documents:
        first: dict[tuple[tuple[Span, ...], str], Mention] = {}
        for mention in document.mentions:
            key = (mention.spans, mention.type)
            if kept := first.get(key):
                places.append(f"{mention.file} line {mention.line}")
                both = tuple(dict.fromkeys((*kept.identifiers, *mention.identifiers)))
                mention = kept._replace(identifiers=both)
            first[key] = mention
        documents.append(document._replace(mentions=tuple(first.values())))
    if not places:
        return corpus
    said = f"{counted(len(places), 'repeated mention')} (counted once): {some(places, 3)}."
    return Corpus(documents, corpus.problems, [*corpus.notes, Notice("awkward_mentions", said)])


def awkward_mentions(documents: Sequence[Document]) -> list[Notice]:
    """Notes on the mentions that a label for each token cannot express."""
    broken, overlapping, in_words = [], [], []
    for document in documents:
        reach, text = 0, document.text
        for mention in sorted(document.mentions, key=lambda m: (extent(m)[0], -extent(m)[1])):
            start, end = checked_extent(mention, document)
            place = f"{mention.file or document.id} line {mention.line}"
            if len(mention.spans) > 1:
                broken.append(place)
            if start < reach:
                overlapping.append(place)
            if any(0 < at < len(text) and text[at - 1 : at + 1].isalnum() for at in (start, end)):
                in_words.append(place)
            reach = max(reach, end)
    kinds = (
        (broken, "discontinuous mention", "learnt and scored with the gaps filled"),
        (overlapping, "nested or overlapping mention", "all are scored, and the longest is learnt"),
        (in_words, "mention", "with an end inside a word, learnt as whole words"),
    )
    return [
        Notice("awkward_mentions", f"{counted(len(places), unit)} ({fate}): {some(places, 3)}.")
        for places, unit, fate in kinds
        if places
    ]
