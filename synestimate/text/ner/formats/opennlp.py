"""OpenNLP's name-finder format: a sentence on each line, with <START:type> words <END>."""

import re

from synestimate._base.errors import InputError
from synestimate._base.files import File
from synestimate.text.corpora.documents import Corpus
from synestimate.text.ner.formats.inline import DocumentBuilder

OPENNLP_TAG = re.compile(r"<(START)(?::([^\s<>]+))?>|<END>", re.IGNORECASE)
_ITEM = re.compile(rf"{OPENNLP_TAG.pattern}|(?P<word>(?:(?!<START[:>]|<END>)\S)+)|<", re.IGNORECASE)


def read_opennlp(file: File) -> Corpus:
    """An empty line ends a document."""
    builder = DocumentBuilder(file)
    with file.text() as lines:
        for number, line in enumerate(lines, 1):
            _read_sentence(line, number, builder)
            if line.isspace():
                builder.end_document()
    builder.end_document()
    return Corpus(builder.documents)


def _read_sentence(line: str, number: int, builder: DocumentBuilder) -> None:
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
            builder.open_mention(item[2] or "default", number)
            opened = item.start()
        elif not builder.close_mention():
            raise fault(item.start(), "<END> has no <START:type> and words before it")
    if builder.open_type:
        raise fault(opened, "the mention has no <END> on its line")
    builder.end_sentence()
