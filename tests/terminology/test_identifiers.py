import pandas as pd
import pytest

from synestimate.terminology.identifiers import OBO, Prefixes, contract

OWL = "@prefix s: <http://www.w3.org/2004/02/skos/core#> .\n"


@pytest.mark.parametrize(
    ("iri", "short"),
    [
        (f"{OBO}APOLLO_SV_00000001", "APOLLO_SV:00000001"),
        (f"{OBO}NCBITaxon_species_group", "NCBITaxon:species_group"),
        (f"{OBO}FBbt_7", "FBbt:7"),
        ("https://id.nlm.nih.gov/mesh/D1", "MESH:D1"),
        ("http://identifiers.org/doid/DOID:4", "doid:4"),
        ("http://example.org/1", "http://example.org/1"),
    ],
)
def test_built_in_prefixes(iri, short):
    assert contract(iri) == short


def test_a_files_own_prefixes_come_first_unless_they_are_shorter():
    own = Prefixes({"obo": OBO, "my_Hp": f"{OBO}HP_", "ncit": f"{OBO}ncit#"}, obo=True)
    assert [own.contract(OBO + end) for end in ("HP_1", "CL_1")] == ["my_Hp:1", "CL:1"]
    assert [own.expand(name) for name in ("my_Hp:1", "NCIT:C1")] == [f"{OBO}HP_1", f"{OBO}NCIT_C1"]


@pytest.fixture
def concepts(tmp_path, read):
    def run(files, mappings=None):
        for name, text in files.items():
            (tmp_path / name).write_text(text)
        if mappings:
            (tmp_path / "m.tsv").write_text(mappings)
        paths = [tmp_path / name for name in files]
        return read(paths, mappings=mappings and tmp_path / "m.tsv")[0]

    return run


def test_each_source_keeps_its_own_identifier_and_iri(concepts):
    iri = "http://ncicb.nci.nih.gov/xml/owl/EVS/Thesaurus.owl#C1"
    files = {
        "a.ttl": f'{OWL}<{iri}> s:prefLabel "x" .',
        "b.obo": "[Term]\nid: NCIT:C1\nname: x\n",
        "c.csv": "id,name\nnci:C1,x\n",
    }
    terms = concepts(files)
    assert terms["concept"].nunique() == 1
    assert terms["source_id"].tolist() == ["NCIT:C1", "NCIT:C1", "nci:C1"]
    assert terms["iri"].fillna("").tolist() == [iri, f"{OBO}NCIT_C1", ""]


@pytest.mark.parametrize(
    ("other", "text", "number"),
    [
        ("b.csv", "id,name\nMy_Ont:A1,x\n", 1),
        ("my_ont.csv", "id,name\nA1,x\n", 1),
        ("b.ttl", OWL + '@prefix b: <http://a.org/> . b:A1 s:prefLabel "x" .', 1),
        ("b.ttl", OWL + '@prefix My_Ont: <http://b.org/> . My_Ont:A1 s:prefLabel "x" .', 2),
        ("b.obo", "idspace: B http://a.org/\n[Term]\nid: B:A1\nname: x\n", 1),
        ("b.obo", "[Term]\nid: My_Ont:A1\nname: x\n", 2),
    ],
)
def test_iris_decide_and_a_table_takes_the_prefixes_of_others(concepts, other, text, number):
    own = OWL + '@prefix My_Ont: <http://a.org/> . My_Ont:A1 s:prefLabel "x" .'
    assert concepts({"a.ttl": own, other: text})["concept"].nunique() == number


def test_a_prefix_with_an_underscore_meets_its_purl(concepts):
    files = {
        "a.obo": "[Term]\nid: MY_ONT:A1\nname: x\n",
        "b.csv": f"id,name\n{OBO}MY_ONT_A1,x\n",
    }
    assert concepts(files)["concept"].tolist() == ["MY_ONT:A1"] * 2


@pytest.mark.parametrize(
    ("prefix", "base", "number"),
    [("pheno", f"{OBO}HP_", 1), ("HP", "http://example.org/hotels/", 2)],
)
def test_a_curie_map_comes_before_built_in_prefixes(concepts, prefix, base, number):
    files = {"a.obo": "[Term]\nid: HP:1\nname: x\n", "b.csv": "id,name\nB:1,x\n"}
    head = f"#curie_map:\n#  {prefix}: {base}\n#  B: http://b.org/\n"
    rows = f"subject_id\tpredicate_id\tobject_id\n{prefix}:1\tskos:exactMatch\tB:1\n"
    assert concepts(files, head + rows)["concept"].nunique() == number


def test_own_identifiers_outlast_a_table_that_was_written_out(concepts, read):
    terms = concepts({"a.obo": "[Term]\nid: FBbt:1\nname: x\n", "b.csv": "id,name\nfbbt:1,x\n"})
    own = ["concept", "source_id", "iri"]
    pd.testing.assert_frame_equal(read(terms)[0][own], terms[own])
