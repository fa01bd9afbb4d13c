"""From files of plain text to tokens, a piece at a time."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache

from synestimate._base.files import File, check_text

LINE_END = "\n"
PIECE_CHARACTERS = 2_000_000
# WikiExtractor wraps each article in these.
_WRAPPER = re.compile(r"<doc [^\n]*>\s*$|</doc>\s*$")
# An em dash is not here, as it parts words where these dashes join them.
_TYPOGRAPHY = {"’": "'", "‐": "-", "–": "-"} | dict.fromkeys("\xad\u200b\u2060\ufeff", "")


def tokenise(text: str) -> list[str]:
    """Folded words, each punctuation mark, and `LINE_END`."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    for typeset, plain in _TYPOGRAPHY.items():
        folded = folded.replace(typeset, plain)
    return _token_pattern().findall(folded)


def spelling(term: str) -> str:
    """The form in which a word or phrase is looked up."""
    return " ".join(tokenise(term.replace(LINE_END, " ")))


def is_word(key: str) -> bool:
    """Whether a spelling is neither a phrase nor a punctuation mark."""
    return key[:1].isalnum() and " " not in key


@cache
def _token_pattern() -> re.Pattern[str]:
    # \w leaves out combining marks, which are the vowels of many scripts.
    marks = "".join(c for c in map(chr, range(0x10000)) if unicodedata.category(c)[0] == "M")
    # An underscore joins words, but at either end it is markup.
    return re.compile(rf"[^\W_][\w{marks}]*(?:['-][\w{marks}]+)*(?<!_)|[\S\n]")


def file_lines(file: File) -> Iterator[str]:
    """Lines with their ends; a very long one comes in parts, which are cut at spaces."""
    held = ""
    with file.text(flowing=True) as text:
        while part := text.readline(PIECE_CHARACTERS):
            check_text(part, file)
            line, held = held + part, ""
            if len(part) == PIECE_CHARACTERS and not line.endswith(LINE_END) and " " in part:
                line, _, held = line.rpartition(" ")
                line += " "
            if not _WRAPPER.match(line):
                yield line
    yield held + LINE_END


def pieces(lines: Iterable[str]) -> Iterator[str]:
    """Lines joined, so that the work on each piece outweighs its overhead."""
    batch, size = [], 0
    for line in lines:
        batch.append(line)
        size += len(line)
        if size >= PIECE_CHARACTERS:
            yield "".join(batch)
            batch, size = [], 0
    yield "".join(batch)
