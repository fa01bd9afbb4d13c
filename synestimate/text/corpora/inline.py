"""CoNLL and OpenNLP, which mark mentions among the words, so that a text has to be made of those.

CoNLL has a token on each line with its label last, and an empty line after each sentence. OpenNLP's
name-finder format has a sentence on each line, with <START:type> words <END>.
"""

import re
from collections import Counter
from dataclasses import dataclass, field

from synestimate._base.errors import InputError
from synestimate._base.files import File
from synestimate.text.corpora.classes import UNTYPED_CONLL, UNTYPED_OPENNLP
from synestimate.text.corpora.documents import Corpus, Document, Mention

# BIO, and its relatives that also mark ends (E or L) and single tokens (S or U).
_CONLL_LABEL = re.compile(r"O|([BIELSU])(?:[-_](\S.*))?", re.IGNORECASE)
_FURTHER_LABEL = re.compile(r"[|,;+](?:[BIELSU]-|O$)")
# A no-break space is a token, or part of one.
_CELL = re.compile(r"[^ \t\r\n]+")
OPENNLP_TAG = re.compile(r"<(START)(?::([^\s<>]+))?>|<END>", re.IGNORECASE)
_ITEM = re.compile(rf"{OPENNLP_TAG.pattern}|(?P<word>(?:(?!<START[:>]|<END>)\S)+)|<", re.IGNORECASE)
_SHARE_OF_LABELS = 0.8


@dataclass
class _Builder:
    """Joins words by spaces, and sentences by line breaks."""

    file: File
    documents: list[Document] = field(default_factory=list)
    _parts: list[str] = field(default_factory=list)
    _size: int = 0
    _mentions: list[Mention] = field(default_factory=list)
    _open: tuple[int, int, str, int] | None = None

    @property
    def open_type(self) -> str | None:
        return self._open[2] if self._open else None

    def add_word(self, word: str) -> None:
        self._parts += [word, " "]
        self._size += len(word) + 1

    def open_mention(self, type: str, line: int) -> None:
        self._open = (len(self._parts), self._size, type, line)

    def close_mention(self) -> str:
        """The text of the mention that was open, if one was."""
        if not self._open:
            return ""
        (first, start, type, line), self._open = self._open, None
        text = "".join(self._parts[first:-1])
        self._mentions.append(
            Mention(text, ((start, self._size - 1),), type, (), str(self.file), line)
        )
        return text

    def end_sentence(self) -> None:
        self.close_mention()
        if self._parts:
            self._parts[-1] = "\n"

    def end_document(self) -> None:
        self.end_sentence()
        if self._parts:
            name = f"{self.file.stem}-{len(self.documents) + 1}"
            self.documents.append(Document(name, "".join(self._parts), tuple(self._mentions)))
        self._parts, self._size, self._mentions = [], 0, []


def read_conll(file: File) -> Corpus:
    """-DOCSTART- begins a document. A label that continues no mention begins one."""
    builder = _Builder(file)
    with file.text() as lines:
        for number, line in enumerate(lines, 1):
            # Files that were joined end to end keep their byte-order marks.
            line = line.removeprefix("\ufeff")
            cells = _CELL.findall(line)
            if not line.strip():
                builder.end_sentence()
            elif cells[0].upper() == "-DOCSTART-":
                builder.end_document()
            elif row := _row(line):
                if not _is_comment(cells):
                    token, label = row
                    part, type = (label[1] or "O").upper(), label[2] or UNTYPED_CONLL
                    if _FURTHER_LABEL.search(type):
                        raise InputError(
                            f"{file}, line {number}, column {len(cells)}: expected one label, "
                            f"but got {label[0]!r}. Give nested mentions in BRAT or PubTator."
                        )
                    _add(token, part, type, number, builder)
            elif not line.startswith("#"):
                raise InputError(
                    f"{file}, line {number}, column {len(cells)}: expected a token and, after a "
                    f"tab or space, a label such as O or B-Disease, but got {line.strip()[:60]!r}."
                )
    builder.end_document()
    words = (word for document in builder.documents for word in document.text.split())
    if builder.documents and all(map(str.isdigit, words)):
        raise InputError(f"{file}, column 1: expected the tokens, but all are numbers.")
    return Corpus(builder.documents)


def _row(line: str) -> tuple[str, re.Match[str]] | None:
    """The token and its label. Where tabs part the columns, either may hold spaces."""
    cells, columns = _CELL.findall(line), line.rstrip().split("\t")
    if len(columns) > 1 and (label := _CONLL_LABEL.fullmatch(columns[-1].strip())):
        return next(filter(None, (" ".join(_CELL.findall(c)) for c in columns[:-1])), " "), label
    if len(cells) > 1 and (label := _CONLL_LABEL.fullmatch(cells[-1].strip())):
        return cells[0], label
    return None


def _is_comment(cells: list[str]) -> bool:
    """Such as "# text = Hepatitis B", whose last word could pass for a label."""
    return cells[0] == "#" and "=" in cells[2:3]


def _add(word: str, part: str, type: str, line: int, builder: _Builder) -> None:
    if part not in "IEL" or (builder.open_type or "").casefold() != type.casefold():
        builder.close_mention()
        if part != "O":
            builder.open_mention(type, line)
    builder.add_word(word)
    if part in "ELSU":
        builder.close_mention()


def looks_like_conll(lines: list[str]) -> bool:
    """Prose ends in B-12 or L-dopa too, but has no column of such words with an O among them."""
    rows = [line.rstrip() for line in lines if not line.startswith("#")]
    labels, widths = set(), Counter[int]()
    for row in rows:
        # Commas and semicolons are no separators, but the reader can then say so.
        if found := _row(row) or _row(re.sub("[,;]", " ", row)):
            labels.add(found[1][0].upper())
            widths[len(row.split("\t") if "\t" in row else _CELL.findall(row))] += 1
    return "O" in labels and max(widths.values()) >= max(2, _SHARE_OF_LABELS * len(rows))


def read_opennlp(file: File) -> Corpus:
    """An empty line ends a document."""
    builder = _Builder(file)
    with file.text() as lines:
        for number, line in enumerate(lines, 1):
            _read_sentence(line, number, builder)
            if line.isspace():
                builder.end_document()
    builder.end_document()
    return Corpus(builder.documents)


def _read_sentence(line: str, number: int, builder: _Builder) -> None:
    def fault(column: int, problem: str) -> InputError:
        return InputError(f"{builder.file}, line {number}, column {column + 1}: {problem}.")

    opened = 0
    for item in _ITEM.finditer(line):
        if item["word"]:
            builder.add_word(item["word"])
        elif item[0] == "<":
            raise fault(item.start(), "expected <START:type>")
        elif item[1]:
            if builder.open_type:
                raise fault(item.start(), "a mention starts inside another, which OpenNLP forbids")
            builder.open_mention(item[2] or UNTYPED_OPENNLP, number)
            opened = item.start()
        elif not builder.close_mention():
            raise fault(item.start(), "<END> has no <START:type> and words before it")
    if builder.open_type:
        raise fault(opened, "the mention has no <END> on its line")
    builder.end_sentence()
