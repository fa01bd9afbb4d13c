"""The OBO flat file format, versions 1.0 to 1.4.

Only the tags that are used get parsed, so a fault elsewhere cannot make a file unreadable; the
existing parsers either stop at the first fault or leave synonyms unparsed.
"""

import re
from collections.abc import Iterable, Iterator

from synestimate._base.files import File
from synestimate.terminology.entries import Entry, Term, Terminology, from_entries, note_imports
from synestimate.terminology.identifiers import Prefixes, contract
from synestimate.terminology.log import Log

_SYNONYM_TAGS = {
    "synonym": "related",
    "exact_synonym": "exact",
    "related_synonym": "related",
    "broad_synonym": "broad",
    "narrow_synonym": "narrow",
}
_ID_TAGS = ("id", "alt_id", "replaced_by", "xref", "xref_analog", "is_obsolete", "is_a")
_TAGS = frozenset({"name", *_SYNONYM_TAGS, *_ID_TAGS})

_ESCAPE = re.compile(r"\\(.)")
_ESCAPED = {"n": "\n", "t": "\t", "W": " "}
_QUOTED = r'"(?:[^"\\]|\\.)*+"'
_QUALIFIER = rf'[\w:.#/-]++\s*+=\s*+(?:{_QUOTED}|[^",{{}}]*+)\s*+'
# A real modifier is a list of name=value; a real comment's mark stands apart from the name.
_TRAILER = re.compile(
    rf"\s(?:\{{\s*+{_QUALIFIER}(?:,\s*+{_QUALIFIER})*+\}}\s*+(?:!.*)?|!(?:\s.*)?)$"
)
_SCOPE = r"(?i:EXACT|RELATED|BROAD|NARROW)\b"
_SYNONYM = re.compile(rf"({_QUOTED})\s*+((?:{_SCOPE}|[\[{{!]|$).*)")
_STRAY_QUOTES = re.compile(
    r'(".*?")\s++((?:EXACT|RELATED|BROAD|NARROW)(?:\s++[^\s"\[]++)?\s*+(?:\[.*|$))'
)
_DETAILS = re.compile(rf"({_SCOPE})?\s*([^\s\[{{!]*)\s*(?:\[((?:{_QUOTED}|\\.|[^\]])*+))?")
_DESCRIPTION = re.compile(rf"{_QUOTED}|\{{[^{{}}]*+\}}")
_IDENTIFIER = re.compile(r"(?:\\.|:\s*|[^\s!{\"])*")


def read_obo(file: File, log: Log) -> Terminology:
    skipped: list[int] = []
    with file.text() as lines:
        terminology = from_entries(
            _entries(lines, skipped), str(file), file.stem, log, Prefixes(obo=True)
        )
    log.skipped(file, skipped, "not a well-formed name, synonym or [Term]")
    note_imports(terminology, log)
    return terminology


def _entries(lines: Iterable[str], skipped: list[int]) -> Iterator[Entry]:
    for start, clauses in _term_stanzas(lines, skipped):
        entry = Entry("")
        for number, tag, value in clauses:
            if not _add_clause(entry, tag, value):
                skipped.append(number)
        if entry.id:
            yield entry
        else:
            skipped.append(start)
    skipped.sort()


def _term_stanzas(
    lines: Iterable[str], skipped: list[int]
) -> Iterator[tuple[int, list[tuple[int, str, str]]]]:
    """The first line of each [Term], and the line, tag and value of each clause that is used."""
    clauses: list[tuple[int, str, str]] = []
    start, has_id = 0, False
    for number, line in _joined(lines):
        tag, colon, value = line.partition(":")
        tag = tag.rstrip().lower()
        if line[0] == "[":
            if start:
                yield start, clauses
            start, clauses, has_id = number if tag.startswith("[term]") else 0, [], False
        elif not start:
            continue
        elif tag in _TAGS and colon:
            if tag == "id" and has_id:  # The [Term] line is missing; the two are not one concept.
                yield start, clauses
                start, clauses = number, []
            has_id |= tag == "id"
            clauses.append((number, tag, value.strip()))
        elif not colon or tag.partition(" ")[0] in _TAGS:
            skipped.append(number)
    if start:
        yield start, clauses


def _joined(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Numbered lines, without empty ones and comments; a final backslash continues a line."""
    numbered = enumerate(lines, 1)
    for number, line in numbered:
        line = line.strip()
        if not line or line[0] == "!":
            continue
        while line[-1:] == "\\" and (len(line) - len(line.rstrip("\\"))) % 2:
            _, following = next(numbered, (0, ""))
            if following.partition(":")[0] in _TAGS or following.startswith("["):
                yield number, line  # A stray backslash must not swallow the next clause.
                number, line = number + 1, following.strip()
            else:
                line = line[:-1] + following.rstrip()
        if line:
            yield number, line


def _add_clause(entry: Entry, tag: str, value: str) -> bool:
    if tag in _SYNONYM_TAGS:
        synonym = _synonym(value, _SYNONYM_TAGS[tag])
        entry.terms.extend([synonym] if synonym else [])
        return synonym is not None
    if tag == "name":
        name = _TRAILER.sub("", value) if "!" in value or "{" in value else value
        entry.terms.append(Term(_unescape(name.rstrip()), preferred=True))
    elif tag == "is_obsolete":
        entry.obsolete = _identifier(value).lower() == "true"
    elif tag == "id":
        entry.id = _identifier(value)
    elif identifier := _identifier(value):
        lists = {"alt_id": entry.old_ids, "replaced_by": entry.replaced_by, "is_a": entry.parents}
        lists.get(tag, entry.xrefs).append(identifier)
    return True


def _synonym(value: str, default_scope: str) -> Term | None:
    match = _SYNONYM.fullmatch(value)
    # An odd quote after the apparent end means that the text went on.
    if not match or (match[2][:1] in "[{!" and '" ' in match[2]):
        match = _STRAY_QUOTES.fullmatch(value) or match
    details = match and _DETAILS.match(match[2])
    if not match or not details:
        return None
    scope, term_type, xrefs = details.groups()
    cited = map(_identifier, re.split(r"(?<!\\),", _DESCRIPTION.sub("", xrefs))) if xrefs else ()
    return Term(
        _unescape(match[1][1:-1]),
        scope=scope.lower() if scope else default_scope,
        term_type=term_type or None,
        cited="\t".join(filter(None, cited)) or None,
    )


def _identifier(value: str) -> str:
    match = _IDENTIFIER.match(value.lstrip())
    return contract(_unescape(match[0]).replace(": ", ":")) if match else ""


def _unescape(text: str) -> str:
    return _ESCAPE.sub(lambda m: _ESCAPED.get(m[1], m[1]), text) if "\\" in text else text
