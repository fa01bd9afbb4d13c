"""The values of an OBO file's clauses: names, synonyms, identifiers and qualifiers."""

import re
from collections.abc import Mapping
from functools import lru_cache

from synestimate.terminology.entries import Term
from synestimate.terminology.formats.vocabulary import type_name, with_types
from synestimate.terminology.identifiers import contract

_ESCAPE = re.compile(r"\\(.)")
_ESCAPED = {"n": "\n", "t": "\t", "W": " "}
_QUOTED = r'"(?:[^"\\]++|\\.)*+"'
_QUALIFIER = rf'([\w:.#/-]++)\s*+=\s*+({_QUOTED}|[^",{{}}]*+)\s*+'
_QUALIFIERS = re.compile(_QUALIFIER)
# A real modifier is a list of name=value; a real comment's mark does not follow a word.
_TRAILER = re.compile(rf"\s(?:\{{\s*+{_QUALIFIER}(?:,\s*+{_QUALIFIER})*+\}}\s*+(?:!.*)?|!.*)$")
_SCOPE = r"(?i:EXACT|RELATED|BROAD|NARROW)\b"
_SYNONYM = re.compile(rf'({_QUOTED})\s*+((?:{_SCOPE}|[\[{{!]|$|(?<=\s)[^\s"\[]++\s*+(?:\[|$)).*)')
_STRAY_QUOTES = re.compile(
    r'(".*?")\s++((?:EXACT|RELATED|BROAD|NARROW)(?:\s++[^\s"\[]++)?\s*+(?:\[.*|$))'
)
_DETAILS = re.compile(
    rf"({_SCOPE}(?![^\s\[{{!]))?\s*([^\s\[{{!]*)\s*(?:\[((?:{_QUOTED}|\\.|[^\]])*+)\]?)?\s*(\{{.*)?"
)
_DESCRIPTION = re.compile(rf"{_QUOTED}|\{{[^{{}}]*+\}}")
_COMMA = re.compile(r"(?<!\\),")
_IDENTIFIER = re.compile(r"(?:[^\s!{\"\\:]++|\\.|:\s*)*+")
_PLAIN_IDENTIFIER = re.compile(r"[\w:.-]++(?<!:)(?= |$)", re.ASCII)
_LITERAL = re.compile(rf"({_QUOTED})(?:@([\w-]+))?(.*)")
SYNONYM_TYPE = re.compile(rf"(\S+)\s+({_QUOTED})\s*({_SCOPE})?")


def name(value: str) -> Term:
    trailer = _TRAILER.search(value) if "!" in value or "{" in value else None
    if not trailer:
        return Term(unescape(value), True)
    return _qualified(Term(unescape(value[: trailer.start()].rstrip()), True), trailer[0].strip())


def synonym(value: str, scope: str | None, type_scopes: Mapping[str, str]) -> Term | None:
    """One that states no scope has that of its tag, or else of its type, or else is related."""
    match = _SYNONYM.fullmatch(value)
    # An odd quote after the apparent end means that the text went on.
    if not match or ('" ' in match[2] and not re.match(_SCOPE, match[2])):
        match = _STRAY_QUOTES.fullmatch(value) or match
    if not match:
        return None
    stated, kind, details = _details(match[2])
    scope = stated or scope or type_scopes.get(kind, "related")
    return Term(unescape(match[1][1:-1]), False, scope, *details)


@lru_cache(4096)
def _details(text: str) -> tuple[str, str, tuple[str | None, str | None, str | None]]:
    """The scope and type that follow a synonym, then its language, types and citations.

    Most of a file's synonyms end in one of a few ways.
    """
    found = _DETAILS.match(text)
    scope, kind, xrefs, qualifiers = found.groups("") if found else ("",) * 4
    kind = type_name(kind) if "/" in kind else kind
    cited = filter(None, map(identifier, _COMMA.split(_DESCRIPTION.sub("", xrefs))))
    term = _qualified(Term("", term_type=kind or None), qualifiers)
    return (
        scope.lower(),
        kind,
        (term.language, term.term_type, "\t".join(map(contract, cited)) or None),
    )


def annotation(value: str) -> tuple[str, str | None] | None:
    """What follows the property in a property_value, and its language."""
    if not value.startswith('"'):
        return identifier(value), None
    if not (literal := _LITERAL.fullmatch(value)):
        return None
    rest = literal[3][max(literal[3].find("{"), 0) :]
    return unescape(literal[1][1:-1]), literal[2] or _qualified(Term(""), rest).language


def identifier(value: str) -> str:
    if plain := _PLAIN_IDENTIFIER.match(value):
        return plain[0]
    match = _IDENTIFIER.match(value.lstrip())
    return unescape(match[0]).replace(": ", ":") if match else ""


def unescape(text: str) -> str:
    return _ESCAPE.sub(lambda m: _ESCAPED.get(m[1], m[1]), text) if "\\" in text else text


def _qualified(term: Term, qualifiers: str) -> Term:
    for key, value in _QUALIFIERS.findall(qualifiers) if qualifiers.startswith("{") else ():
        key, value = re.split("[:#/]", key)[-1].lower(), value.strip().strip('"')
        if key in ("lang", "language"):
            term = term._replace(language=value or None)
        elif key in ("has_synonym_type", "hassynonymtype"):
            term = with_types(term, [value])
    return term
