import json

import pronto
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import synestimate as se

# 1 is the top and 2 its only child; 3 and 4 fork from it, and 6 is under both.
PARENTS = {1: [], 2: [1], 3: [2], 4: [2], 5: [3], 6: [5, 4], 7: []}
EXPECTED = {f"X:{n}": "(no branch)" for n in (1, 2, 7)}
EXPECTED |= {"X:3": "c3", "X:5": "c3", "X:4": "c4", "X:6": "(several branches)"}
IRI = "http://purl.obolibrary.org/obo/X_"


def obo(parents):
    return "format-version: 1.4\n" + "".join(
        f"\n[Term]\nid: X:{n}\nname: c{n}\n" + "".join(f"is_a: X:{p} ! c{p}\n" for p in above)
        for n, above in parents.items()
    )


def turtle(kind, label, link):
    return (
        "@prefix owl: <http://www.w3.org/2002/07/owl#> .\n"
        "@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .\n"
        "@prefix skos: <http://www.w3.org/2004/02/skos/core#> .\n"
    ) + "".join(
        f'<{IRI}{n}> a {kind} ; {label} "c{n}"@en, "k{n}"@fi ; '
        f"{link} owl:Thing, [a owl:Restriction]" + "".join(f", <{IRI}{p}>" for p in above) + " .\n"
        for n, above in PARENTS.items()
    )


GRAPH = {
    "nodes": [{"id": f"{IRI}{n}", "lbl": f"c{n}", "type": "CLASS"} for n in PARENTS],
    "edges": [
        {"sub": f"{IRI}7", "pred": "part_of", "obj": f"{IRI}3"},
        *(
            {"sub": f"{IRI}{n}", "pred": "is_a", "obj": f"{IRI}{p}"}
            for n in PARENTS
            for p in PARENTS[n]
        ),
    ],
}
FILES = {
    "x.obo": obo(PARENTS),
    "x.json": json.dumps({"graphs": [GRAPH]}),
    "owl.ttl": turtle("owl:Class", "rdfs:label", "rdfs:subClassOf"),
    "skos.ttl": turtle("skos:Concept", "skos:prefLabel", "skos:broader"),
    "medic.tsv": "DiseaseName\tDiseaseID\tParentIDs\n"
    + "".join(f"c{n}\tX:{n}\t{'|'.join(f'X:{p}' for p in PARENTS[n])}\n" for n in PARENTS),
}


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    def write(text, name="x.obo"):
        path = tmp_path_factory.mktemp("ontology") / name
        path.write_text(text)
        return path

    return write


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_branches(save, name):
    assert se.branches(save(FILES[name], name)).to_dict() == EXPECTED


def test_the_first_root_can_take_shared_concepts_and_an_inner_root_keeps_its_own(save):
    found = se.branches(save(obo(PARENTS)), ["C4", "x:5", "X:3"], several="first")
    assert found[["X:3", "X:5", "X:6"]].tolist() == ["c3", "c5", "c4"]
    assert "1 are in several" in found.attrs["notes"][0]


def test_old_identifiers_and_cycles(save):
    found = se.branches(save(obo({1: [2], 2: [1]}) + "alt_id: X:20\n"), "X:1")
    assert found.to_dict() == {"X:1": "c1", "X:2": "c1", "X:20": "c1"}


@settings(max_examples=10)
@given(st.lists(st.sets(st.integers(0, 11), max_size=2), min_size=8, max_size=8))
def test_branches_agree_with_pronto(save, links):
    parents = {0: [], 1: [0], 2: [0], 3: [0]}
    parents |= {n: [p for p in above if p < n] for n, above in enumerate(links, 4)}
    path = save(obo(parents))
    found = se.branches(path, ["X:1", "X:2", "X:3"])
    for term in pronto.Ontology(str(path), threads=1, encoding="utf-8").terms():
        tops = {above.name for above in term.superclasses()} & {"c1", "c2", "c3"}
        expected = "(several branches)" if len(tops) > 1 else min(tops, default="(no branch)")
        assert found[term.id] == expected


@pytest.mark.parametrize(
    ("parents", "roots", "message"),
    [
        ({1: []}, None, "no is-a links"),
        ({1: [], 2: [1]}, None, "never forks"),
        (PARENTS, "X:9", "no class"),
    ],
)
def test_refusals(save, parents, roots, message):
    with pytest.raises(se.InputError, match=message):
        se.branches(save(obo(parents)), roots)
