import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from synestimate import InputError, annotate, inspect
from synestimate.terminology.matching import match_entries
from synestimate.text.lexicon import read_lexicon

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
    data = annotate(files, mappings=mappings, unaligned="drop")
    assert data.sources == ("doid", "mesh", "ncit")
    assert data.concepts.ids.tolist() == ["MONDO:1"]
    assert data.pair_count == 4
    assert data.reading.dropped.tolist() == [1, 2, 0]
    assert "understates how many are unseen" in data.warnings[0]

    kept = annotate(files, mappings=[mappings])
    assert kept.concepts.ids.tolist() == ["DOID:2", "MESH:D2", "MESH:D3", "MONDO:1"]
    assert any("1 ambiguous (DOID:2)" in note for note in kept.notes)
    assert any("1 joined by mapping; 2 alone (D2, D3)" in note for note in kept.notes)


@pytest.mark.parametrize("align", ["xrefs", "auto"])
def test_cross_references(files, align):
    data = annotate(files[:2], align=align)
    assert data.concepts.ids.tolist() == ["DOID:1", "DOID:2", "MESH:D2", "MESH:D3"]
    assert any("1 ambiguous (DOID:2)" in note for note in data.notes)


def test_prefixes_are_those_of_the_files_and_not_of_the_hub(files, write):
    files[0] = write("doid.obo", DOID + "[Term]\nid: HP:1\nname: imported\n")
    mappings = write("mondo.sssom.tsv", SSSOM + "MONDO:1\tskos:exactMatch\tHP:1\t\n")
    data = annotate(files[:2], mappings=mappings, prefixes="DOID", unaligned="drop")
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


def table(source, ids, names):
    """A name and a synonym that is the source's own, for each entry."""
    rows = [
        (own, term, source, term == name)
        for own, name in zip(ids, names, strict=True)
        for term in (name, f"{source} calls it {name}")
    ]
    return pd.DataFrame(rows, columns=["concept", "term", "source", "preferred"])


def numbered(source, spelling, numbers):
    return table(source, map(spelling.format, numbers), [f"thing {n}" for n in numbers])


@pytest.mark.parametrize("spelling", ["{}", "T{:03}", "ID:{}"])
def test_identifiers_that_are_equal_by_chance_are_refused(read, spelling):
    ids, names = [spelling.format(n) for n in range(12)], list("abcdefghijkl")
    one = table("one", ids, names)
    assert read([one, table("two", ids, names)])[0]["concept"].nunique() == 12
    files = [one, table("two", ids, [names[0], *names[:0:-1]])]
    with pytest.raises(InputError, match=r"10 of those entries share no term.*--align ids"):
        read(files)
    assert read(files, align="ids")[0]["concept"].nunique() == 12


def test_an_import_in_common_leaves_cross_references_in_use(write, read):
    imported = "[Term]\nid: BFO:1\nname: entity\n"
    mesh = "[Term]\nid: MESH:D1\nname: heat\n"
    _, log = read([write("doid.obo", DOID + imported), write("mesh.obo", mesh + imported)])
    assert log.accounts["mesh"] == {"entries": 2, "identifier": 1, "cross-reference": 1}


def test_an_ontology_as_mappings_joins_by_what_it_calls_exact(write, read):
    hub = """\
    [Term]
    id: M:1
    name: m
    xref: A:1 {source="MONDO:equivalentTo"}
    xref: A:2
    xref: B:1 {source="MONDO:relatedTo"}
    property_value: skos:exactMatch C:1
    xref: D:1
    """
    files = [numbered(name, name + ":{}", [1, 2]) for name in "ABCD"]
    for predicates, joined in ((None, "ACD"), ("skos:exactMatch", "AC")):
        terms, _ = read(files, mappings=write("m.obo", hub), predicates=predicates)
        assert set(terms["source_id"][terms["concept"] == "M:1"]) == {f"{s}:1" for s in joined}


def test_a_files_own_matches_join_through_a_hub_but_merge_none_of_its_entries(write, read):
    def ontology(prefix, hubs):
        stanza = "[Term]\nid: {}:{}\nname: n\nproperty_value: skos:exactMatch Q:{}\n"
        return write(f"{prefix}.obo", "".join(stanza.format(prefix, *e) for e in enumerate(hubs)))

    _, log = read([ontology("A", [1, 2, 2]), ontology("B", [1])])
    assert log.accounts["A"] == {"entries": 3, "stated match": 1, "alone": 2}


def test_rxnorm_aligns_and_its_lost_entries_are_counted(write, read):
    row = "{}|ENG||||||1||||RXNORM|IN|1|{}||{}||\n"
    rows = [(7, "aspirin", "N"), (7, "ASA", "O"), (8, "old", "O"), (8, "older", "E")]
    release = write("RXNCONSO.RRF", "".join(row.format(*each) for each in rows))
    _, log = read([release, table("mine", ["RxNorm:7"], ["aspirin"])])
    assert log.accounts["RXNORM"] == {"entries": 2, "identifier": 1, "dropped: suppressible": 1}


def test_labels_join_and_the_joining_term_is_not_counted(tmp_path):
    one = table("one", "1234", ["gout", "cold", "cold", "mole"])
    two = table("two", "1234", ["Mole", "Gout", "cold", "flu"])
    extra = pd.DataFrame([("1", "podagra", "one", False)], columns=one.columns)
    files = [pd.concat([one, extra]), pd.concat([two, extra.assign(concept="2", source="two")])]
    seen = inspect(files, align="labels")
    assert (seen.concepts, seen.overlap.loc["one", "two"]) == (6, 1)
    assert seen.sources["dropped"].tolist() == [2, 2]
    assert seen.alignment.loc["two"].to_dict() == {
        "entries": 4,
        "label": 2,
        "alone": 1,
        "ambiguous": 1,
    }
    assert "gout" in read_lexicon(files, align="labels").terms


def test_labels_obey_a_denial_and_need_no_marked_names(tmp_path, read):
    rows = [(f"{s}:{n}", f"{word} {n}", s) for s in "AB" for n in (1, 2) for word in ("x", "y")]
    path = tmp_path / "m.tsv"
    path.write_text(SSSOM.splitlines()[2] + "\nA:2\tskos:exactMatch\tB:2\tNot\n")
    both = pd.DataFrame(rows, columns=["concept", "term", "source"])
    terms, _ = read(both, align="labels", mappings=path)
    assert set(terms["concept"]) == {"A:1", "A:2", "B:2"}
    assert terms["term"][terms["concept"] == "A:1"].tolist() == ["y 1", "y 1"]


@pytest.mark.parametrize("spelling", ["X:D{}", "d-{}"])
def test_a_source_that_hardly_aligns_is_refused(spelling):
    good = [numbered("a", "D{}", range(60)), numbered("b", "D{}", range(30, 90))]
    odd = [numbered("c", "D{}", range(2)), numbered("c", spelling, range(2, 50))]
    whole = pd.concat([*good, *odd])
    with pytest.raises(InputError, match=f"c is poorly aligned: 2 of its 50.*{spelling[:-2]}"):
        annotate(whole)
    assert "mostly_unaligned" in [warning.code for warning in inspect(whole).warnings]
    assert len(annotate(whole, unaligned="keep").concepts.ids) == 138
    strange = table("c", map(spelling.format, range(40)), map("other {}".format, range(40)))
    with pytest.raises(InputError, match="c is not aligned"):
        annotate([*good, strange])


def test_terms_that_many_concepts_have_are_no_sign_of_misalignment():
    def sparse(source, numbers, shift):
        rows = [(f"C:{n}", f"t{(n + shift * (n > 91)) % 3}", source) for n in numbers]
        return pd.DataFrame(rows, columns=["concept", "term", "source"])

    files = [sparse("a", range(100), 0), sparse("b", range(90, 190), 1)]
    assert len(annotate(files).concepts.ids) == 190


@pytest.mark.parametrize(("mapped", "kept"), [(40, 60), (15, 15)])
def test_unmapped_entries_are_kept_unless_they_would_count_twice(tmp_path, mapped, kept):
    files = [numbered("sibling", "S:{}", range(60, 120)), numbered("mine", "Z:{}", range(100))]
    rows = "".join(f"Z:{n}\tskos:exactMatch\tS:{n}\n" for n in range(60, 60 + mapped))
    (path := tmp_path / "m.tsv").write_text(f"subject_id\tpredicate_id\tobject_id\n{rows}")
    seen = inspect(files, mappings=path)
    assert seen.sources["concepts"].to_dict() == {"mine": 100, "sibling": kept}
    assert [w.code for w in seen.warnings] == ["entries_unaligned"] * (kept < 60)


def test_a_fork_into_one_vocabulary_spares_the_other_links():
    links = [("M:1", "A:1"), ("M:1", "A:2"), ("M:1", "B:1")]
    assert set(match_entries({"M:1", "A:1", "A:2", "B:1"}, links).concept_of) == {"M:1", "B:1"}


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
