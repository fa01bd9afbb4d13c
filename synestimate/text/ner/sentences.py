"""Where sentences begin, and where a long text is best cut."""

import re
from collections.abc import Iterable, Iterator

_GAP = re.compile(r"""[.!?]["'”’)\]]{0,3}\s+|[\r\n]\s*""")
_SHORTENED = re.compile(
    r"(?<![^\W_])(?:[Aa]pprox|ca|cf|[Dd]rs?|e\.g|[Ee]q|[Ff]igs?|i\.e|i\.[mpv]|Mrs?|Ms|[Nn]os?"
    r"|Prof|[Rr]efs?|s\.c|spp?|St|subsp|var|vs|al)\Z"
)
_LONGEST_SHORTENED = 7
_LOWER_CASE_WORD = re.compile(r"[a-z]+(?![^\W_])")
_CUTS = ("\n\n", "\n\r\n", ".\n", ".\r\n", ". ", "\n", " ")
LONGEST_PASSAGE_CHARACTERS = 200_000


def sentence_starts(text: str) -> list[int]:
    """The offsets at which a sentence follows another."""
    return [gap.end() for gap in _GAP.finditer(text) if _parts_sentences(text, gap)]


def _parts_sentences(text: str, gap: re.Match[str]) -> bool:
    breaks = gap[0].count("\n") or gap[0].count("\r")
    if breaks > 1:
        return True
    stop = gap.start()
    if _LOWER_CASE_WORD.match(text, gap.end()):
        # "E. coli" and a wrapped line go on; a line that ends with a stop does not.
        return bool(breaks) and text[stop] in ".!?" and not text[stop - 2 : stop - 1].isspace()
    return text[stop] != "." or not _SHORTENED.search(text, max(0, stop - _LONGEST_SHORTENED), stop)


def passages_of(chunks: Iterable[str]) -> Iterator[tuple[int, str]]:
    """(offset, text) of the parts of one text, which may arrive in chunks. There is always one."""
    offset, held = 0, ""
    for chunk in chunks:
        held, start = held + chunk, 0
        while len(held) - start > LONGEST_PASSAGE_CHARACTERS:
            end = _best_cut(held, start)
            yield offset + start, held[start:end]
            start = end
        offset, held = offset + start, held[start:]
    yield offset, held


def _best_cut(text: str, start: int) -> int:
    latest = start + LONGEST_PASSAGE_CHARACTERS
    for mark in _CUTS:
        if (place := text.rfind(mark, (start + latest) // 2, latest)) >= 0:
            return place + len(mark)
    return latest
