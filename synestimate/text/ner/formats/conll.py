"""CoNLL: a token on each line with its label last, and an empty line after each sentence."""

import re

from synestimate._base.errors import InputError
from synestimate._base.files import File
from synestimate.text.corpora.documents import Corpus
from synestimate.text.ner.formats.inline import DocumentBuilder

# BIO, and its relatives that also mark ends (E or L) and single tokens (S or U).
CONLL_LABEL = re.compile(r"O|([BIELSU])(?:[-_](\S+))?", re.IGNORECASE)


def read_conll(file: File) -> Corpus:
    """-DOCSTART- begins a document. A label that continues no mention begins one."""
    builder = DocumentBuilder(file)
    with file.text() as lines:
        for number, line in enumerate(lines, 1):
            cells = line.split()
            if not cells:
                builder.end_sentence()
            elif cells[0].upper() == "-DOCSTART-":
                builder.end_document()
            elif len(cells) > 1 and (label := CONLL_LABEL.fullmatch(cells[-1])):
                if not is_comment(cells):
                    part, type = (label[1] or "O").upper(), label[2] or "entity"
                    _add(_token(line), part, type, number, builder)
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


def _token(line: str) -> str:
    """Where tabs part the columns, a token may hold spaces."""
    first, tab, _ = line.strip().partition("\t")
    return " ".join(first.split()) if tab else first.split()[0]


def is_comment(cells: list[str]) -> bool:
    """Such as "# text = Hepatitis B", whose last word could pass for a label."""
    return cells[0] == "#" and "=" in cells[2:3]


def _add(word: str, part: str, type: str, line: int, builder: DocumentBuilder) -> None:
    if part not in "IEL" or builder.open_type != type:
        builder.close_mention()
        if part != "O":
            builder.open_mention(type, line)
    builder.add_word(word)
    if part in "ELSU":
        builder.close_mention()
