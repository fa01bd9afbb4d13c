"""The conventions that OBO, OBO Graphs and the syntaxes of OWL share."""

import json
import random
import sys
from xml.sax.saxutils import escape

import pytest

from synestimate import InputError
from synestimate.terminology.log import Log
from synestimate.terminology.options import reading_options
from synestimate.terminology.reading import open_inputs

OBO = "http://purl.obolibrary.org/obo/"
SPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "s": "http://www.w3.org/2004/02/skos/core#",
    "o": "http://www.geneontology.org/formats/oboInOwl#",
    "obo": OBO,
    "my": "http://example.org/my/",
}
TURTLE = "".join(f"@prefix {name}: <{iri}> .\n" for name, iri in SPACES.items())
FUNCTIONAL = "".join(f"Prefix({name}:=<{iri}>)\n" for name, iri in SPACES.items())


@pytest.fixture
def save(tmp_path):
    def run(name, text, encoding="utf-8"):
        (tmp_path / name).write_text(text, encoding)
        return tmp_path / name

    return run


def xml(body, prologue=""):
    spaces = " ".join(f'xmlns:{name}="{iri}"' for name, iri in SPACES.items())
    return f"{prologue}<rdf:RDF {spaces}>{body}</rdf:RDF>"


def labelled(body):
    return f'<owl:Class rdf:about="{OBO}X_1"><rdfs:label>oak</rdfs:label>{body}</owl:Class>'


def opened(path):
    return open_inputs(path, reading_options({}), Log())[0]


def in_every_syntax(synonyms):
    """One ontology, whose synonyms are (concept, text, scope, type)."""
    numbers = sorted({number for number, *_ in synonyms})
    obo, turtle, functional, rdf, nodes = "", TURTLE, FUNCTIONAL + "Ontology(\n", "", []
    for n in numbers:
        obo += f"[Term]\nid: X:{n}\nname: n{n}\n"
        turtle += f'obo:X_{n} a owl:Class ; rdfs:label "n{n}" .\n'
        functional += f"Declaration(Class(obo:X_{n}))\n"
        functional += f'AnnotationAssertion(rdfs:label obo:X_{n} "n{n}"^^xsd:string)\n'
        rdf += f'<owl:Class rdf:about="{OBO}X_{n}"><rdfs:label>n{n}</rdfs:label></owl:Class>'
        nodes.append({"id": f"{OBO}X_{n}", "lbl": f"n{n}", "meta": {"synonyms": (listed := [])}})
        for _, text, scope, kind in (each for each in synonyms if each[0] == n):
            quoted, has = json.dumps(text, ensure_ascii=False), f"has{scope.title()}Synonym"
            obo += f"synonym: {quoted} {scope.upper()} {kind} []\n"
            turtle += (
                f"obo:X_{n} o:{has} {quoted} . [] owl:annotatedSource obo:X_{n} ; "
                f"owl:annotatedProperty o:{has} ; owl:annotatedTarget {quoted} ; "
                f"o:hasSynonymType my:{kind} .\n"
            )
            functional += (
                f"AnnotationAssertion(Annotation(o:hasSynonymType my:{kind}) "
                f"o:{has} obo:X_{n} {quoted})\n"
            )
            rdf += (
                f'<rdf:Description rdf:about="{OBO}X_{n}"><o:{has}>{escape(text)}</o:{has}>'
                f'</rdf:Description><owl:Axiom><owl:annotatedSource rdf:resource="{OBO}X_{n}"/>'
                f'<owl:annotatedProperty rdf:resource="{SPACES["o"]}{has}"/>'
                f"<owl:annotatedTarget>{escape(text)}</owl:annotatedTarget>"
                f'<o:hasSynonymType rdf:resource="{SPACES["my"]}{kind}"/></owl:Axiom>'
            )
            listed.append({"pred": has, "val": text, "synonymType": SPACES["my"] + kind})
    graph = json.dumps({"graphs": [{"nodes": nodes}]})
    return {"obo": obo, "ttl": turtle, "ofn": functional + ")", "owl": xml(rdf), "json": graph}


def test_every_syntax_gives_the_same_terms(save, read):
    draw = random.Random(0)
    pieces = [*"\"'<>&!{}[]#@\\(é", " ", "a", " EXACT "]
    synonyms = [
        (
            draw.randrange(8),
            f"t{''.join(draw.choices(pieces, k=5))}{k}",
            draw.choice(["exact", "broad", "narrow", "related"]),
            draw.choice(["SHORT", "OLD_NAME"]),
        )
        for k in range(80)
    ]
    expected = sorted((f"X:{n}", *rest) for n, *rest in synonyms)
    for ending, text in in_every_syntax(synonyms).items():
        terms, log = read(save(f"x.{ending}", text))
        found = terms.loc[~terms.preferred, ["concept", "term", "scope", "term_type"]]
        assert sorted(found.itertuples(index=False, name=None)) == expected, ending
        assert (terms.preferred.sum(), log.warnings) == (8, [])


def test_functional_syntax_keeps_languages_and_names_its_extra(save, read, monkeypatch):
    path = save(
        "x-edit.owl",
        f"# Edited by hand\n{FUNCTIONAL}Ontology(<urn:x:own> Import(<urn:x:other>)"
        "Declaration(Class(my:1))"
        'AnnotationAssertion(Annotation(o:hasSynonymType obo:OMO_0003000) s:altLabel my:1 "E"@de)'
        'AnnotationAssertion(s:altLabel my:1 "E"@en) AnnotationAssertion(rdfs:label my:1 "oak"))',
    )
    terms, log = read(path, exclude_term_types="abbreviation")
    assert sorted(zip(terms.term, terms.language.fillna(""), strict=True)) == [
        ("E", "en"),
        ("oak", ""),
    ]
    assert "urn:x:other" in log.notes[0]
    monkeypatch.setitem(sys.modules, "pyhornedowl", None)
    with pytest.raises(InputError, match=r"pip install .*\[owl\]"):
        read(path)


def test_all_that_lies_under_an_obsolete_class_is_obsolete(save, read):
    text = """o:ObsoleteClass a owl:Class ; rdfs:label "obsolete class" .
    my:1 a owl:Class ; rdfs:label "elm" ; s:altLabel "ulmus" .
    my:2 a owl:Class ; rdfs:label "ash" ; rdfs:subClassOf o:ObsoleteClass .
    my:3 a owl:Class ; rdfs:label "yew" ; rdfs:subClassOf my:2 .
    my:4 a owl:DeprecatedClass ; rdfs:label "fir" ."""
    terms, log = read(save("x.ttl", TURTLE + text))
    assert terms.term.tolist() == ["elm", "ulmus"]
    assert "3 obsolete entries" in log.notes[0]


def test_a_thesaurus_schema_is_not_among_its_concepts(save, read):
    text = """s:Concept a owl:Class ; rdfs:label "Concept" .
    my:Tree a owl:Class ; rdfs:label "tree" ; rdfs:subClassOf s:Concept .
    my:1 a my:Tree ; rdfs:label "elm" ; s:narrower my:2 . my:2 a s:Concept ; s:prefLabel "wych" ."""
    path = save("x.ttl", TURTLE + text)
    assert read(path)[0].term.tolist() == ["elm", "wych"]
    assert opened(path).parents == [(SPACES["my"] + "2", SPACES["my"] + "1")]


def test_terms_as_nodes_and_under_sub_properties(save, read):
    text = """my:1 a owl:Class ; rdfs:label "elm" ; my:latin "ulmus" ; my:synonym "unread" ;
      o:hasExactSynonym [ rdfs:label "Ulme"@de ; o:hasSynonymType my:T ], my:w, my:nowhere .
    my:w rdf:value "wych" .
    my:latin rdfs:subPropertyOf my:foreign .
    my:foreign rdfs:subPropertyOf o:hasBroadSynonym, my:latin .
    """
    terms, log = read(save("x.ttl", TURTLE + text))
    assert terms.fillna("")[["term", "scope", "language", "term_type"]].to_numpy().tolist() == [
        ["elm", "", "", ""],
        ["ulmus", "broad", "", "latin"],
        ["Ulme", "exact", "de", "T"],
        ["wych", "exact", "", ""],
    ]
    assert "node without a label" in log.warnings[0]
    assert "my/synonym" in log.notes[0]


def test_sub_properties_in_obo_and_its_graphs(save, read):
    obo = """idspace: sk http://www.w3.org/2004/02/skos/core#
[Term]\nid: X:1\nname: elm\nproperty_value: sk:altLabel "Ulme" xsd:string {lang="de"}
property_value: latin "ulmus" xsd:string\nproperty_value: IAO:0000116 "a note" xsd:string
[Typedef]\nid: latin\nxref: X:9\nis_a: IAO:0000118\n"""
    assert read(save("x.obo", obo), languages="en")[0].term.tolist() == ["elm", "ulmus"]
    values = [{"pred": f"{OBO}X_9", "val": "ulmus"}]
    graph = {
        "nodes": [{"id": f"{OBO}X_1", "lbl": "elm", "meta": {"basicPropertyValues": values}}],
        "edges": [{"sub": f"{OBO}X_9", "pred": "subPropertyOf", "obj": f"{OBO}IAO_0000118"}],
    }
    assert read(save("x.json", json.dumps(graph)))[0].term.tolist() == ["elm", "ulmus"]


def test_obo_scopes_types_and_languages(save, read):
    text = """synonymtypedef: T1 "trade name" NARROW\nsynonymtypedef: EXACT_COPY "copy"
[Term]\nid: X:1\nname: elm !a tree\nname: orme {lang="fr"}\nsynonym: "a" T1 []
synonym: "b" EXACT T1 [A:1 "{lang=xx}"] {has_synonym_type="OMO:0003012"}
synonym: "c" EXACT_COPY []\nsynonym: "d" BROAD [] {source="A:1", lang="de"}\n"""
    path = save("x.obo", text)
    terms, _ = read(path, languages="en")
    assert terms.fillna("")[["term", "scope", "term_type"]].to_numpy().tolist() == [
        ["elm", "", ""],
        ["a", "narrow", "T1"],
        ["b", "exact", "OMO:0003012|T1"],
        ["c", "related", "EXACT_COPY"],
    ]
    for name, gone in {"TRADE_NAME": {"a", "b"}, "t1": {"a", "b"}, "Acronym": {"b"}}.items():
        assert set(terms.term) - set(read(path, exclude_term_types=name)[0].term) == gone
    assert "type acronymn" in read(path, exclude_term_types="acronymn")[1].warnings[0]


@pytest.mark.parametrize(
    ("body", "term", "language"),
    [
        (f'rdf:datatype="{SPACES["rdf"]}langString" xml:lang="de">Eiche', "Eiche", "de"),
        (f'rdf:datatype="{SPACES["rdf"]}PlainLiteral">a@b@it', "a@b", "it"),
        (f'rdf:datatype="{SPACES["rdf"]}XMLLiteral">&lt;i>Q.&lt;/i> robur', "Q. robur", ""),
        ('rdf:parseType="Literal" xml:lang="la"><i>Q.</i> &lt; <b>r</b>', "Q. < r", "la"),
        (">\n  red<!-- sic --> <![CDATA[<oak>]]>\n", "red <oak>", ""),
    ],
)
def test_literals_keep_their_language_and_lose_their_markup(save, read, body, term, language):
    terms, _ = read(save("x.rdf", xml(labelled(f"<s:altLabel {body}</s:altLabel>"))))
    assert terms.term.tolist() == ["oak", term]
    assert (terms.language[1] if "language" in terms else "") == language


@pytest.mark.parametrize("encoding", ["windows-1252", "UTF-16", "UTF-8"])
def test_xml_declares_its_own_encoding_and_entities(save, read, encoding):
    head = f"<?xml version='1.0' encoding='{encoding}'?><!DOCTYPE rdf:RDF [<!ENTITY e 'chêne'>]>"
    path = save("x.rdf", xml(labelled("<s:altLabel>&e; d’été</s:altLabel>"), head), encoding)
    assert read(path)[0].term.tolist() == ["oak", "chêne d’été"]


def test_an_ontology_hands_on_its_prefixes_and_mappings(save):
    obo = """idspace: my http://example.org/my/\n[Term]\nid: my:1\nname: elm
xref: A:1 {source="MONDO:relatedTo"}\nproperty_value: skos:exactMatch A:2\nequivalent_to: A:3\n"""
    turtle = """my:1 a owl:Class ; rdfs:label "elm" ; o:hasDbXref "A:1" ; s:exactMatch obo:A_2 ;
      owl:equivalentClass obo:A_3, [ a owl:Restriction ] .
    [] owl:annotatedSource my:1 ; owl:annotatedProperty o:hasDbXref ; owl:annotatedTarget "A:1" ;
      o:source "MONDO:relatedTo" ."""
    for path in (save("x.obo", obo), save("x.ttl", TURTLE + turtle)):
        ontology = opened(path)
        assert ontology.prefixes.expand("my:7") == "http://example.org/my/7"
        assert sorted(match[1:] for match in ontology.matches) == [
            ("owl:equivalentClass", "A:3"),
            ("skos:exactMatch", "A:2"),
            ("skos:relatedMatch", "A:1"),
        ]
    assert opened(save("x.owl", xml(labelled("")))).prefixes.declared["my"] == SPACES["my"]


def test_a_file_with_many_faults_is_refused(save, read):
    path = save("x.obo", "[Term]\nid: X:1\nname: elm\n" + "synonym: unquoted EXACT []\n" * 6)
    with pytest.raises(InputError, match=r"Too much of x.obo.*lines 4, 5"):
        read(path)
