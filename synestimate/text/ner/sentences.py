"""Where the sentences of an English text begin."""

import re

_GAP = re.compile(r"""[.!?]["'”’)\]]{0,3}\s+|[\r\n]\s*""")
_SHORTENED = re.compile(
    r"(?<![^\W_])(?:[Aa]pprox|ca|cf|[Dd]rs?|e\.g|[Ee]q|[Ff]igs?|i\.e|i\.[mpv]|Mrs?|Ms|[Nn]os?"
    r"|Prof|[Rr]efs?|s\.c|spp?|St|subsp|var|vs|al)\Z"
)
_LONGEST_SHORTENED = 7
_LOWER_CASE_WORD = re.compile(r"[a-z]+(?![^\W_])")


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
