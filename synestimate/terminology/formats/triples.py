"""The triples of RDF/XML, Turtle, N-Triples or OWL's functional syntax. No import is followed."""

import io
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from pyoxigraph import RdfFormat, parse

from synestimate._base.errors import InputError
from synestimate._base.files import File
from synestimate.terminology.formats.nesting import check_nesting
from synestimate.terminology.formats.rdf_xml import PlainXml
from synestimate.terminology.formats.vocabulary import STANDARD_PREFIXES
from synestimate.terminology.formats.xml_events import root_element

_OWL_SYNTAX = re.compile(r"(?:\s++|#.*+)*+(?:Prefix|Ontology)(?:\s*(\()|:)")


def triples(file: File, prefixes: dict[str, str]) -> Iterator[Any]:
    """Once they have all been taken, `prefixes` holds those that the file declares."""
    # Relative IRIs become identifiers, which must not show where the file lies.
    base = f"file:///{f'{file.folder + 1}/' if file.folder else ''}{quote(file.path.name)}"
    root = root_element(file)
    try:
        if root:
            _check_root(root, file)
            plain = PlainXml(file)
            yield from parse(
                io.BufferedReader(plain), RdfFormat.RDF_XML, base_iri=base, lenient=True
            )
            prefixes.update(plain.prefixes)
            return
        with file.text(flowing=True) as text:
            syntax = _OWL_SYNTAX.match(text.read(2**16))
        if syntax and not syntax[1]:
            raise _unread(file, "OWL's Manchester syntax")
        with file.text(flowing=True) as text:
            check_nesting(file, text)
        if syntax:
            converted = io.StringIO(_from_functional(file, prefixes))
            # The converter's order differs from run to run.
            found = parse(converted, RdfFormat.RDF_XML, base_iri=base, lenient=True)
            yield from sorted(
                found, key=lambda t: (t.subject.value, t.predicate.value, str(t.object))
            )
            return
        with file.text(flowing=True) as text:
            yield from (parser := parse(text, RdfFormat.TURTLE, base_iri=base, lenient=True))
            prefixes.update(parser.prefixes)
    except SyntaxError as error:
        raise InputError(
            f"{file} is not valid {'RDF/XML' if root else 'Turtle'}: {error.msg}"
        ) from None


def _check_root(root: str, file: File) -> None:
    if root == "Ontology":
        raise _unread(file, "OWL/XML")
    if root.lower() == "html":
        raise InputError(f"{file} is a web page. Download the raw file instead.")
    if file.suffix == ".xml" and root not in ("RDF", "Description", "Class", "Concept"):
        raise InputError(f"{file} is XML of <{root}>. Only RDF/XML and MeSH's XML are read.")


def _unread(file: File, syntax: str) -> InputError:
    return InputError(
        f"{file} is in {syntax}. Save it as RDF/XML, Turtle, functional syntax or OBO."
    )


def _from_functional(file: File, prefixes: dict[str, str]) -> str:
    try:
        from pyhornedowl import open_ontology_from_string
    except ImportError:
        raise InputError(
            f"{file} is in OWL's functional syntax, which needs an extra. In a checkout, run: "
            'pip install ".[owl]". Or save it as RDF/XML, Turtle or OBO.'
        ) from None
    with file.text(flowing=True) as text:
        content = text.read()
    # On the first line, so that an error has the file's own line number.
    standard = "".join(f"Prefix({name}:=<{iri}>)" for name, iri in STANDARD_PREFIXES.items())
    try:
        ontology = open_ontology_from_string(standard + content, "ofn")
        prefixes.update(iter(ontology.prefix_mapping))
        return ontology.save_to_string("rdf")
    except ValueError as error:
        line = re.search(r"line_col: \w+\(\((\d+)", str(error))
        problem = f"see line {line[1]}" if line else str(error)[:200]
        raise InputError(f"{file} is not valid in OWL's functional syntax: {problem}.") from None
