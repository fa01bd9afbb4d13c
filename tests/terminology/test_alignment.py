import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from synestimate import InputError, annotate, inspect
from synestimate.terminology.matching import match_entries

DOID = """\
[Term]
id: DOID:1
name: fever
synonym: "pyrexia" EXACT []
xref: MSH:D1 ! Fever
[Term]
id: DOID:2
name: cold
xref: MESH:D2
xref: MESH:D3
"""
MESH = "id\tname\tsynonyms\nD1\tFever\theat\nD2\tCold\t\nD3\tChill\t\n"
NCIT = """\
@prefix n: <http://ncicb.nci.nih.gov/xml/owl/EVS/Thesaurus.owl#> .
n:C1 a <http://www.w3.org/2002/07/owl#Class> ; n:P90 "Pyrexia" .
<http://example.org/own/7> <http://www.w3.org/2004/02/skos/core#prefLabel> "glow" .
"""
SSSOM = """\
#curie_map:
#  OWN: "http://example.org/own/"
subject_id\tpredicate_id\tobject_id\tpredicate_modifier
MONDO:1\tskos:exactMatch\tDOID:1\t
MONDO:1\tskos:exactMatch\tmesh:D1\t
MONDO:1\tskos:exactMatch\tNCIT:C1\t
MONDO:1\tskos:exactMatch\tOWN:7\t
MONDO:1\tskos:exactMatch\tMESH:D2\tNot
MONDO:1\tskos:broadMatch\tMESH:D3\t
MONDO:2\tskos:exactMatch\tDOID:2\t
MONDO:3\tskos:exactMatch\tDOID:2\t
"""


@pytest.fixture
def files(write):
    return [write("doid.obo", DOID), write("mesh.tsv", MESH), write("ncit.owl", NCIT)]


def test_mappings(files, write):
    mappings = write("mondo.sssom.tsv", SSSOM)
    data = annotate(files, mappings=mappings)
    assert data.sources == ("doid", "mesh", "ncit")
    assert data.concepts.ids.tolist() == ["MONDO:1"]
    assert data.pair_count == 4
    assert data.reading.dropped.tolist() == [1, 2, 0]
    assert any("1 ambiguous (DOID:2)" in note for note in data.notes)
    assert any("2 unaligned (D2, D3)" in note for note in data.notes)
    assert "only concepts of the kind that the mappings cover" in data.warnings[0]

    kept = annotate(files, mappings=[mappings], unaligned="keep")
    assert kept.concepts.ids.tolist() == ["DOID:2", "MESH:D2", "MESH:D3", "MONDO:1"]
    assert "inflates the estimate" in kept.warnings[0]


@pytest.mark.parametrize("align", ["xrefs", "auto"])
def test_cross_references(files, align):
    data = annotate(files[:2], align=align)
    assert data.concepts.ids.tolist() == ["DOID:1", "DOID:2", "MESH:D2", "MESH:D3"]
    assert any("1 ambiguous (DOID:2)" in note for note in data.notes)


def test_prefixes_are_those_of_the_files_and_not_of_the_hub(files, write):
    files[0] = write("doid.obo", DOID + "[Term]\nid: HP:1\nname: imported\n")
    mappings = write("mondo.sssom.tsv", SSSOM + "MONDO:1\tskos:exactMatch\tHP:1\t\n")
    data = annotate(files[:2], mappings=mappings, prefixes="DOID")
    assert data.concepts.ids.tolist() == ["MONDO:1"]
    assert data.source_sizes.tolist() == [2, 2]


def test_imports_that_are_left_out_do_not_choose_the_method(write):
    imported = "[Term]\nid: HP:1\nname: imported\n"
    paths = [
        write("doid.obo", DOID + imported),
        write("mesh.obo", "[Term]\nid: MESH:D1\nname: fever\n" + imported),
    ]
    assert annotate(paths, prefixes=["DOID", "MESH"]).pair_count == 3


def test_exact_matches_outrank_the_subtypes_that_medic_gathers(write):
    medic = "DiseaseName\tDiseaseID\tAltDiseaseIDs\nFever\tMESH:D1\tOMIM:5|DO:DOID:2\n"
    links = [("1", "DOID:1"), ("1", "MESH:D1"), ("2", "DOID:2"), ("5", "OMIM:5")]
    rows = "".join(f"MONDO:{hub}\tskos:exactMatch\t{entry}\n" for hub, entry in links)
    mappings = write("m.tsv", f"subject_id\tpredicate_id\tobject_id\n{rows}")
    data = annotate([write("doid.obo", DOID), write("ctd.tsv", medic)], mappings=mappings)
    assert data.concepts.ids.tolist() == ["MONDO:1", "MONDO:2"]
    assert data.source_sizes.tolist() == [1, 3]


def test_an_ontology_that_seldom_cites_others_is_one_source(write):
    plain = "".join(f"[Term]\nid: X:{n}\nname: n{n}\n" for n in range(20))
    path = write("x.obo", plain + 'synonym: "s" EXACT [A:1, B:1, Wikipedia:S]\n')
    whole = inspect(path)
    assert (whole.pairs, whole.sources.index.tolist()) == (21, ["x"])
    assert annotate(path, split_sources=True).sources == ("A", "B")


def test_a_shared_string_aligns_nothing(files):
    with pytest.raises(InputError, match="never overlap"):
        annotate(files, align="ids")


def test_shared_identifiers_in_any_spelling(write):
    first = write("a/terms.csv", "concept,term\nhp:1,fever\nhp:1,heat\n")
    second = write("b/terms.csv", "concept,term\nhttp://purl.obolibrary.org/obo/HP_1,Fever\n")
    data = annotate([first, second])
    assert len(data.sources) == 2
    assert data.concepts.ids.tolist() == ["HP:1"]


def test_plain_numbers_are_doubted(write):
    paths = [write(f"{name}.csv", "concept,term\n1,fever\n1,heat\n") for name in "ab"]
    assert "plain numbers" in annotate(paths).warnings[0]


def test_a_list_of_names_with_a_numeric_column_is_no_capture_table(write):
    names = write("icd.csv", "code,name,level\nDOID:1,Fever,3\n")
    assert annotate([write("doid.obo", DOID), names]).sources == ("doid", "icd")


def test_headwords(write):
    data = annotate(
        [
            write("th.dat", "UTF-8\nSofa|1\n(n)|couch|settee\n"),
            write("synonyms.txt", "sofa, couch\n"),
            write("book.csv", "Headword,Synonym\nSOFA,Settee\n"),
        ]
    )
    assert data.concepts.ids.tolist() == ["couch", "sofa"]
    assert data.pair_count == 3


def test_a_hub_may_gather_entries_but_a_chain_may_not():
    gathered = match_entries({"A:1", "A:2"}, [("M:1", "A:1"), ("M:1", "A:2")])
    assert gathered.concept_of == {"A:1": "M:1", "A:2": "M:1"}
    chain = [("A:1", "B:1"), ("B:1", "C:1"), ("C:1", "A:2")]
    assert match_entries({"A:1", "A:2", "B:1", "C:1"}, chain).concept_of == {}
    bridged = [("M:1", "A:1"), ("M:1", "U:1"), ("M:2", "U:1"), ("M:2", "B:1")]
    assert match_entries({"A:1", "B:1"}, bridged).concept_of == {"A:1": "M:1", "B:1": "M:2"}


IDS = st.sampled_from([f"{prefix}:{n}" for prefix in "ABM" for n in range(4)])


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.tuples(IDS, IDS), max_size=10), st.randoms(use_true_random=False))
def test_matching_ignores_the_order_of_links(links, random):
    entries = {f"{prefix}:{n}" for prefix in "AB" for n in range(4)}
    matching = match_entries(entries, links)
    assert matching == match_entries(entries, random.sample(links, len(links)))
    assert not matching.ambiguous & set(matching.concept_of)
