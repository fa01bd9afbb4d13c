"""XML as a stream of tags and text, within the limits. Nothing outside the file is read."""

import re
from collections.abc import Callable, Iterator
from xml.parsers import expat

from synestimate._base.errors import InputError
from synestimate._base.files import File
from synestimate._base.limits import MAX_DEPTH, MAX_FLOWING_LINE_BYTES
from synestimate._base.unpacked import check_depth

_CHUNK = 2**20
# A tag without attributes could also be an IRI in Turtle.
_START = re.compile(r"[^<\w#]{0,64}<(?:[?!]|[\w.:-]+\s|\w+RecordSet>|html>)", re.ASCII)
_ROOT = re.compile(r"<!--.*?(?:-->|$)|<([\w.:-]+)", re.DOTALL)


def root_element(file: File, longest_line: int = MAX_FLOWING_LINE_BYTES) -> str:
    """The name of the outermost element, without its prefix; empty if the file is not XML."""
    with file.binary(longest_line) as stream:
        # Only markup matters here, and that is ASCII, with a zero beside each byte in UTF-16.
        start = stream.read(2**16).replace(b"\0", b"").decode("latin-1")
    if not _START.match(start):
        return ""
    names = (found[1] for found in _ROOT.finditer(start))
    return next(filter(None, names), "RDF").rpartition(":")[2]


def parse_xml(
    file: File,
    start: Callable[[str, dict[str, str]], object],
    end: Callable[[str], object],
    text: Callable[[str], object],
) -> Iterator[None]:
    """Call the handlers, pausing after each megabyte. The file declares its own encoding."""
    depth = 0

    def check_entity(name: str, _parameter: int, value: str | None = None, *_: object) -> None:
        if value is None or value.count("&") > 1:
            kind = "external" if value is None else "made of other entities"
            raise InputError(f"{file}: the XML entity {name!r} is {kind}, which is not read.")

    def enter(name: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        depth += 1
        if depth > MAX_DEPTH:
            check_depth(depth, f"{file}, at line {parser.CurrentLineNumber},")
        start(name, attributes)

    def leave(name: str) -> None:
        nonlocal depth
        depth -= 1
        end(name)

    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.EntityDeclHandler = parser.SkippedEntityHandler = check_entity
    parser.StartElementHandler, parser.EndElementHandler = enter, leave
    parser.CharacterDataHandler = text
    with file.binary(MAX_FLOWING_LINE_BYTES) if file.is_utf8 else file.text(flowing=True) as stream:
        try:
            while chunk := stream.read(_CHUNK):
                parser.Parse(chunk)
                yield
            parser.Parse(b"", True)
            yield
        except (InputError, UnicodeError):
            raise
        except (expat.ExpatError, LookupError, ValueError) as error:
            raise InputError(
                f"{file} is not well-formed XML, or is cut short: {error}. If it is not in the "
                "encoding that it declares, or in one of several bytes, give --encoding."
            ) from None
