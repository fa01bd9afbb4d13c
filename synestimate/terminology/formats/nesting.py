"""A limit on the nesting of Turtle and functional syntax, on which their parsers would crash."""

import re
from typing import IO

from synestimate._base.files import File
from synestimate._base.unpacked import depth_after

_CHUNK = 2**20
_STEPS = dict.fromkeys(("[", "(", "<<", "{"), 1) | dict.fromkeys(("]", ")", ">>", "}"), -1)
# Brackets, and the strings, IRIs, comments and escapes that hide them. Any may be cut short.
_TURTLE_TOKEN = re.compile(
    "|".join(
        [
            *(rf"{q * 3}(?:[^{q}\\]++|\\.?|{q}(?!{q}{q}))*+(?:{q * 3})?" for q in "\"'"),
            *(rf"{q}(?:[^{q}\\\n]++|\\.?)*+{q}?" for q in "\"'"),
            r"<<|>>?|<[^<>\n]*+>?|#[^\n]*+|\\.?|[\[\](){}]",
        ]
    ),
    re.DOTALL,
)


def check_nesting(file: File, text: IO[str]) -> None:
    depth, unfinished = 0, ""
    while chunk := text.read(max(_CHUNK, len(unfinished))):
        chunk = unfinished + chunk
        tokens = _TURTLE_TOKEN.findall(chunk)
        unfinished = tokens.pop() if tokens and chunk.endswith(tokens[-1]) else ""
        depth = depth_after(depth, [_STEPS[each] for each in tokens if each in _STEPS], file)
