import json
import socket

import pytest

from synestimate import InputError, annotate

OBO = "http://purl.obolibrary.org/obo/"
RDF_XML = """\
<?xml version="1.0"?>
<!DOCTYPE rdf:RDF [<!ENTITY obo "http://purl.obolibrary.org/obo/">{entities}]>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
  xmlns:owl="http://www.w3.org/2002/07/owl#" xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#"
  xmlns:o="http://www.geneontology.org/formats/oboInOwl#">
<owl:Ontology rdf:about="&obo;x.owl"><owl:imports rdf:resource="{imports}"/></owl:Ontology>
<owl:ObjectProperty rdf:about="&obo;R_1"><rdfs:label>part of</rdfs:label></owl:ObjectProperty>
<owl:Class rdf:about="&obo;X_1">
  <rdfs:label xml:lang="en">fever</rdfs:label>
  <rdfs:seeAlso rdf:resource="not an IRI"/>
  <o:hasExactSynonym>pyrexia</o:hasExactSynonym>
  <o:hasBroadSynonym xml:lang="fr">fièvre</o:hasBroadSynonym>
</owl:Class>
<owl:Axiom>
  <owl:annotatedSource rdf:resource="&obo;X_1"/>
  <owl:annotatedProperty rdf:resource="http://www.geneontology.org/formats/oboInOwl#hasExactSynonym"/>
  <owl:annotatedTarget>pyrexia</owl:annotatedTarget>
  <o:hasDbXref>A:1</o:hasDbXref><o:hasDbXref>B:1</o:hasDbXref>
  <o:hasSynonymType rdf:resource="&obo;x#technical"/>
</owl:Axiom>
<owl:Class rdf:about="&obo;X_2"><rdfs:label>ague</rdfs:label>
  <owl:deprecated>true</owl:deprecated></owl:Class>
</rdf:RDF>
"""


def owl(entities="", imports="other.owl"):
    return RDF_XML.format(entities=entities, imports=imports)


def rows(terms, *columns):
    return sorted(terms[list(columns)].fillna("").itertuples(index=False, name=None))


def atom(cui, text, source, language="ENG", kind="SY", suppress="N", status="S"):
    return f"{cui}|{language}|{status}|L1|PF|S1|Y|A1||||{source}|{kind}|1|{text}|0|{suppress}||\n"


def test_owl(write, read):
    path = write("x.owl", owl())
    terms, log = read(path)
    assert rows(terms, "concept", "term", "preferred", "scope", "language", "term_type") == [
        ("X:1", "fever", True, "", "en", ""),
        ("X:1", "fièvre", False, "broad", "fr", ""),
        ("X:1", "pyrexia", False, "exact", "", "technical"),
    ]
    assert log.dropped["x"] == 1
    assert annotate(path, split_sources=True).sources == ("A", "B")


def test_owl_imports_and_entities_are_not_fetched(write, read):
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/other.owl"
        _, log = read(write("x.owl", owl(imports=address)))
        assert any("did not follow its imports" in note for note in log.notes)
        with pytest.raises(InputError, match="entity 'far' is external"):
            read(write("y.owl", owl(entities=f'<!ENTITY far SYSTEM "{address}">')))
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("x.owl", owl().partition("<owl:Axiom>")[0], "cut short"),
        ("x.owl", owl(entities='<!ENTITY two "&obo;&obo;">'), "made of other entities"),
        ("x.owl", "Prefix(:=<http://example.org/>)\nOntology(\nClass(", "functional.*line 3"),
        ("x.owl", "Prefix: : <http://example.org/>\nOntology:", "Manchester"),
        ("x.owl", '<?xml version="1.0"?>\n<Ontology xmlns="a:"/>', "OWL/XML"),
        ("x.owl", "<!DOCTYPE html>\n<html><p>Sign in", "web page"),
        ("x.xml", '<?xml version="1.0"?>\n<ClaML><Class/></ClaML>', "XML of <ClaML>"),
        ("c2030.bin", "*NEWRECORD\nRECTYPE = C\nNM = a, b\n", "MeSH's ASCII"),
        ("m.nt", "<a:1> <http://id.nlm.nih.gov/mesh/vocab#term> <a:2> .\n", "MeSH's RDF"),
        ("c.txt", "id\teffectiveTime\tactive\tmoduleId\tx\n1\t2\t1\t3\t4\n", "sct2_Description"),
        ("x.ttl", "@prefix a: <a:> .\na:b a:c", "line 2"),
        ("x.json", '{"graphs": [', "not valid JSON"),
        ("x.json", "[1, 2]", "not OBO Graph JSON"),
        ("MRSTY.RRF", "C1|T1|A1|Body Part|AT1||\n", "not an MRCONSO"),
        ("x.dat", "no-such-code\nword|1\n(n)|term\n", "starts with its encoding"),
    ],
)
def test_broken_files_name_the_cause(write, read, name, text, message):
    with pytest.raises(InputError, match=message):
        read(write(name, text))


def test_skos(write, read):
    path = write(
        "x.ttl",
        """\
        @prefix s: <http://www.w3.org/2004/02/skos/core#> .
        @prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
        @prefix : <http://example.org/> .
        :all a s:ConceptScheme ; s:prefLabel "everything" .
        :1 a s:Concept ; s:prefLabel "barrow"@en-GB, "kumpu"@fi ; s:hiddenLabel "barow" ;
           xl:altLabel [ xl:literalForm "tumulus"@en ] .
        :2 a :Topic ; s:prefLabel "cairn"@en .
        """,
    )
    assert rows(read(path, languages="ENG")[0], "concept", "term", "preferred", "term_type") == [
        ("http://example.org/1", "barow", False, "hidden"),
        ("http://example.org/1", "barrow", True, ""),
        ("http://example.org/1", "tumulus", False, ""),
        ("http://example.org/2", "cairn", True, ""),
    ]


def test_obo_graph(write, read):
    synonym = {"pred": "hasNarrowSynonym", "val": "FUO", "synonymType": f"{OBO}x#ABBR"}
    nodes = [
        {"id": f"{OBO}X_1", "lbl": "fever", "meta": {"synonyms": [synonym], "xrefs": "odd"}},
        {"id": f"{OBO}X_2", "lbl": "ague", "type": "CLASS", "meta": {"deprecated": True}},
        {"id": f"{OBO}R_1", "lbl": "part of", "type": "PROPERTY"},
        {"id": f"{OBO}x#ABBR", "lbl": "abbreviation"},
        {"id": f"{OBO}X_3", "lbl": 5},
    ]
    terms, log = read(write("x.json", json.dumps({"graphs": [{"nodes": nodes}]})))
    assert rows(terms, "concept", "term", "scope", "term_type") == [
        ("X:1", "FUO", "narrow", "ABBR"),
        ("X:1", "fever", "", ""),
    ]
    assert "skipped node 5" in log.warnings[0]


def test_umls(write, read):
    lines = [
        atom("C1", '"Bubble boy', "MSH", kind="MH", status="P"),
        atom("C1", "NA", "NCI"),
        "C1|ENG|cut short\n\n",
        atom("C1", "null", "NCI", suppress="O"),
        atom("C2", "None", "MSHFRE", language="FRE").rstrip(),
    ]
    path = write("MRCONSO.RRF", "".join(lines))
    terms, log = read(path, sources=["MSH", "NCI", "MSHFRE"])
    assert rows(terms, "concept", "term", "source", "preferred", "language", "term_type") == [
        ("C1", '"Bubble boy', "MSH", True, "ENG", "MH"),
        ("C1", "NA", "NCI", False, "ENG", "SY"),
        ("C2", "None", "MSHFRE", False, "FRE", "SY"),
    ]
    assert "skipped line 3:" in log.warnings[0]
    assert log.dropped["NCI"] == 1
    assert read(path, languages="en", exclude_term_types="mh")[0].term.tolist() == ["NA"]
    assert read(path, term_types="MH")[0].source.tolist() == ["MSH"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "ctd.tsv",
            "# A database, with terms\n#\n# Fields:\n"
            "# DiseaseName\tDiseaseID\tAltDiseaseIDs\tDefinition\tSynonyms\n#\n"
            'Fever\tMESH:D1\tOMIM:5|DO:DOID:9\t"Hot\tPyrexia|Heat, Bodily\nCough\tMESH:D2\t\t\t\n',
        ),
        (
            "ctd.csv",
            "# Fields:\n# DiseaseName,DiseaseID,AltDiseaseIDs,Synonyms\n#\n"
            'Fever,MESH:D1,DO:DOID:9,"Pyrexia|Heat, Bodily"\nCough,MESH:D2,,\n',
        ),
    ],
)
def test_medic(write, read, name, text):
    terms, _ = read([write(name, text), write("do.csv", "id,name\nDOID:9,ague\n")])
    assert rows(terms, "concept", "term", "preferred") == [
        ("MESH:D1", "Fever", True),
        ("MESH:D1", "Heat, Bodily", False),
        ("MESH:D1", "Pyrexia", False),
        ("MESH:D1", "ague", False),
        ("MESH:D2", "Cough", True),
    ]


@pytest.mark.parametrize(
    ("name", "text", "concept"),
    [
        ("medic.txt", "D1|100||Fever|Pyrexia\n", "D1"),
        ("species.tsv", "species:ncbi:1\tFever|Pyrexia\n", "species:ncbi:1"),
        ("terms.tsv", "ID\tName\tSynonyms\tNotes\n007\tFever\tPyrexia | \tx\n", "007"),
        ("terms.csv", "id,name,synonyms,obsolete\n7,Fever,Pyrexia,\n8,Ague,Chills,TRUE\n", "7"),
        (
            "genes.tsv",
            "HGNC ID\tApproved symbol\tStatus\tAlias symbols\n"
            "HGNC:1\tFever\tApproved\tPyrexia, \nHGNC:2\tOld\tSymbol Withdrawn\t\n",
            "HGNC:1",
        ),
    ],
)
def test_dictionaries(write, read, name, text, concept):
    terms, _ = read(write(name, text))
    assert rows(terms, "concept", "term") == [(concept, "Fever"), (concept, "Pyrexia")]


def test_mythes_uses_its_declared_encoding(write, read):
    text = (
        "ISO8859-1\nCafé|2\n(noun)|bistro|café|shop (generic term)\n(noun)|12\n"
        "stray line\nhot|2\n(adj)|warm (similar term)|cold (antonym)\n"
    )
    terms, log = read(write("th.dat", text, "latin-1"))
    assert rows(terms, "concept", "term", "scope") == [
        ("café", "12", "exact"),
        ("café", "bistro", "exact"),
        ("café", "shop", "broad"),
        ("hot", "warm", "related"),
    ]
    assert "skipped line 5:" in log.warnings[0]
    assert "line 6: fewer meanings" in log.warnings[1]
    assert log.dropped["th"] == 2


def test_solr(write, read):
    text = "# rules\nsofa, Couch\n\ni-pod, i pod => ipod\na\\,b => c\\=>d\nx => y => z\n"
    terms, log = read(write("synonyms.txt", text))
    assert rows(terms, "concept", "term") == [
        ("a,b", "c=>d"),
        ("couch", "sofa"),
        ("i pod", "ipod"),
        ("i-pod", "ipod"),
        ("sofa", "Couch"),
    ]
    assert "skipped line 6:" in log.warnings[0]


def test_sssom_labels(write, read):
    text = (
        "# license: none\nsubject_id\tsubject_label\tpredicate_id\tobject_id\tobject_label\n"
        'M:1\ttype #1\tskos:exactMatch\tA:1\t"two\nlines, ""quoted"""\n'
        "M:1\ttype #1\tskos:broadMatch\tA:2\twide\n"
    )
    assert rows(read(write("m.tsv", text))[0], "concept", "term", "source") == [
        ("M:1", 'two\nlines, "quoted"', "A"),
        ("M:1", "type #1", "M"),
    ]


def test_scope_and_prefix_filters_keep_names(write, read):
    text = '[Term]\nid: X:1\nname: a\nsynonym: "b" EXACT []\nsynonym: "c" BROAD []\n'
    path = write("x.obo", text + "[Term]\nid: BFO:1\nname: entity\n")
    terms, log = read(path, scopes="EXACT", prefixes="x")
    assert terms.term.tolist() == ["a", "b"]
    assert log.dropped["x"] == 2


def test_ncit_marks_obsolete_concepts_by_their_status(write, read):
    text = """\
    @prefix n: <http://ncicb.nci.nih.gov/xml/owl/EVS/Thesaurus.owl#> .
    @prefix owl: <http://www.w3.org/2002/07/owl#> .
    n:C1 a owl:Class ; n:P90 "old" ; n:P310 "Obsolete_Concept" .
    n:C2 a owl:Class ; n:P90 "new" ; n:P310 "Header_Concept" .
    """
    terms, log = read(write("ncit.ttl", text))
    assert terms.term.tolist() == ["new"]
    assert log.dropped["ncit"] == 1
