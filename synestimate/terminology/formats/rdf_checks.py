"""What the RDF parser must be spared.

It would accept XML that is cut short, expand entities without limit, and hang or crash on deep
nesting.
"""

import re
from typing import IO
from xml.parsers import expat

from synestimate._base.errors import InputError
from synestimate._base.files import File
from synestimate._base.limits import MAX_DEPTH
from synestimate._base.unpacked import check_depth, depth_after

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


def check_xml(file: File, text: IO[str]) -> None:
    depth = 0

    def check_entity(name: str, _parameter: int, value: str | None, *_: object) -> None:
        if value is None or value.count("&") > 1:
            kind = "external" if value is None else "made of other entities"
            raise InputError(f"{file}: the XML entity {name!r} is {kind}, which is not read.")

    def enter(*_: object) -> None:
        nonlocal depth
        depth += 1
        if depth > MAX_DEPTH:
            check_depth(depth, f"{file}, at line {parser.CurrentLineNumber},")

    def leave(*_: object) -> None:
        nonlocal depth
        depth -= 1

    parser = expat.ParserCreate()
    parser.EntityDeclHandler, parser.ordered_attributes = check_entity, True
    parser.StartElementHandler, parser.EndElementHandler = enter, leave
    try:
        while chunk := text.read(_CHUNK):
            parser.Parse(chunk)
        parser.Parse("", True)
    except expat.ExpatError as error:
        raise InputError(f"{file} is not well-formed XML, or is cut short: {error}.") from None


def check_turtle(file: File, text: IO[str]) -> None:
    depth, unfinished = 0, ""
    while chunk := text.read(max(_CHUNK, len(unfinished))):
        chunk = unfinished + chunk
        tokens = _TURTLE_TOKEN.findall(chunk)
        unfinished = tokens.pop() if tokens and chunk.endswith(tokens[-1]) else ""
        depth = depth_after(depth, [_STEPS[each] for each in tokens if each in _STEPS], file)
