import numpy as np
import pandas as pd
import pytest

import synestimate as se
from synestimate import text
from synestimate.text import ner
from synestimate.text.harvest import harvest, harvest_tagger
from synestimate.text.harvest.heads import head_shares
from synestimate.text.harvest.scopes import scope_among

TERMS = {"X:1": ["renal cyst", "kidney cyst"], "X:2": ["hepatic cyst"], "X:3": ["Wilson disease"]}
NOTES = [
    "Two Kidney Cysts were seen. One renal cyst lesion grew. The renal cyst lesion burst.",
    "A hepatic cyst lesion. Wilson disease (WD) is rare.",
]


@pytest.fixture(scope="module")
def normaliser():
    rows = [(concept, term) for concept, terms in TERMS.items() for term in terms]
    lexicon = text.read_lexicon(pd.DataFrame(rows, columns=["concept", "term"]))
    return text.build_normaliser("cosine", lexicon)


@pytest.fixture(scope="module")
def tagger():
    terms = ["kidney cyst", "renal cyst lesion", "hepatic cyst lesion", "Wilson disease", "rare"]
    return ner.train((), ner.Resources([ner.Dictionary("d", "d", terms)]), method="dictionary")


@pytest.fixture(scope="module")
def found(tagger, normaliser):
    return harvest(NOTES, tagger, normaliser, min_score=0, progress=False)


def test_only_unlisted_terms_are_proposed(found):
    table = found.proposals
    assert table[["term", "concept", "frequency", "example"]].to_numpy().tolist() == [
        ["WD", "X:3", 1, "Wilson disease (WD) is rare."],
        ["renal cyst lesion", "X:1", 2, "One renal cyst lesion grew."],
        ["hepatic cyst lesion", "X:2", 1, "A hepatic cyst lesion."],
    ]
    for row in table.itertuples():
        assert NOTES[int(row.document) - 1][row.start : row.end] == row.term
    assert table.scope.tolist() == ["exact", "related", "related"]


def test_concepts_that_lack_more_terms_come_earlier(tagger, normaliser, found):
    simulation = se.simulate(300, sources=4, seed=1)
    sizes = {"concept_classes": 1, "term_classes": 1, "effort": 0.1, "progress": False}
    lacking = se.fit(simulation.listed, concepts=simulation.concepts, **sizes).missing(None)
    least, most = lacking.concept.iloc[[-1, 0]].astype(int)
    for needy, other in (("X:1", "X:2"), ("X:2", "X:1")):
        labels = [{most: needy, least: other}.get(c, f"Y:{c}") for c in simulation.concepts]
        fit = se.fit(simulation.listed, concepts=np.array(labels), **sizes)
        ranked = harvest(NOTES, tagger, normaliser, fit=fit, min_score=0, progress=False)
        table = ranked.proposals.set_index("concept")
        assert table.index.get_loc(needy) < table.index.get_loc(other)
        assert table.missing[needy] == pytest.approx(lacking.missing.max(), rel=1e-3)
        assert "The fit lacks the concepts of 1 proposal" in ranked.notes[-1]
    stranger = se.fit(simulation.listed, concepts=simulation.concepts + 1000, **sizes)
    with pytest.raises(se.InputError, match="another terminology"):
        harvest(NOTES, tagger, normaliser, fit=stranger)


def test_as_a_source_listed_pairs_keep_the_terminologys_spelling(found):
    assert found.as_source("notes").to_numpy().tolist() == [
        ["X:1", "kidney cyst", "notes"],
        ["X:1", "renal cyst", "notes"],
        ["X:1", "renal cyst lesion", "notes"],
        ["X:2", "hepatic cyst", "notes"],
        ["X:2", "hepatic cyst lesion", "notes"],
        ["X:3", "WD", "notes"],
        ["X:3", "Wilson disease", "notes"],
    ]


def test_the_robot_template(found):
    assert found.robot_template()[["concept", "term", "related"]].to_numpy().tolist() == [
        ["ID", "A oboInOwl:hasExactSynonym", "A oboInOwl:hasRelatedSynonym"],
        ["X:3", "WD", ""],
        ["X:1", "", "renal cyst lesion"],
        ["X:2", "", "hepatic cyst lesion"],
    ]


@pytest.mark.parametrize("texts", [[], [""], ["Nothing here."]])
def test_nothing_to_find(tagger, normaliser, texts):
    found = harvest(texts, tagger, normaliser, progress=False)
    assert (found.documents, len(found.proposals), len(found.as_source())) == (len(texts), 0, 0)
    assert len(found.robot_template()) == 1


def test_unlikely_mentions_are_left_out_and_counted(tagger, normaliser):
    found = harvest(NOTES, tagger, normaliser, progress=False)
    assert found.proposals.term.tolist() == ["WD"]
    assert "Left out 3 mentions with a score below 0.28." in found.notes


def test_a_terminology_is_enough_and_a_passing_abbreviation_ranks_low():
    notes = ["Wilson disease (WD) is rare.", "It was a liver cyst.", "So was this liver cyst."]
    names = [
        (f"Y:{n}", f"{organ} {n}")
        for n in ("abscess", "injury", "failure", "fibrosis")
        for organ in ("liver", "hepatic")
    ]
    rows = [(concept, term) for concept, terms in TERMS.items() for term in terms] + names
    linker = text.build_linker(pd.DataFrame(rows, columns=["concept", "term"]), progress=False)
    table = harvest(notes, linker, progress=False).proposals
    assert table[["term", "label"]].to_numpy().tolist() == [
        ["liver cyst", "hepatic cyst"],
        ["WD", "Wilson disease"],
    ]
    assert (table.priority / table.score).tolist() == pytest.approx([1, 0.6])
    common = harvest(notes[:1] * 10, linker, progress=False).proposals
    assert common.priority[1] > 0.9 * common.score[1]


@pytest.mark.parametrize(
    ("mention", "reason", "scope"),
    [
        ("cancers of the breast", "tagged", "exact"),
        ("breast malignancy", "tagged", "exact"),
        ("sporadic breast cancer", "tagged", "narrow"),
        ("breast cancer risk", "tagged", "related"),
        ("cancer", "normalised", "broad"),
        ("BRCA1 deficiency", "tagged", "related"),
        ("mastopathic", "derived", "related"),
    ],
)
def test_scopes(mention, reason, scope):
    assert scope_among(mention, reason, ["breast cancer", "mastopathy"]) == scope


def test_without_a_corpus_variants_are_found(normaliser):
    rules = harvest_tagger(normaliser.lexicon)
    found = harvest("A cyst of the kidney.", rules, normaliser, progress=False)
    assert found.proposals[["term", "concept"]].to_numpy().tolist() == [
        ["cyst of the kidney", "X:1"]
    ]


@pytest.fixture(scope="module")
def linker():
    terms = ["aspartoacylase deficiency", "myotonic dystrophy", "anemia", "Wilms tumor"]
    terms += ["retinoschisis, familial"]
    rows = pd.DataFrame({"concept": [f"X:{n}" for n in range(len(terms))], "term": terms})
    return text.build_linker(rows, progress=False)


def test_an_abbreviation_of_part_of_a_name_is_not_proposed(linker):
    note = "A deficient aspartoacylase (ASPA), and myotonic dystrophy (DM)."
    found = harvest(note, linker, min_score=0, progress=False)
    assert set(found.proposals.term) == {"deficient aspartoacylase", "DM"}
    assert "Left out 1 mention by an abbreviation of only part of the name." in found.notes


def test_a_clause_is_not_proposed(linker):
    found = harvest("This retinoschisis is familial.", linker, min_score=0, progress=False)
    assert found.proposals.empty
    assert "Left out 1 mention without the form of a name." in found.notes


def test_a_proposal_loses_the_capital_of_its_sentence_and_keeps_its_own(linker):
    table = harvest("Anaemia came. Wilms tumour came too.", linker, progress=False).proposals
    assert set(table.term) == set(table.looked_up) == {"anaemia", "Wilms tumour"}


def test_heads_are_found_in_inverted_and_numbered_names():
    terms = ["Wilson disease, juvenile", "diseases of bone", "bone disease 2", "bone cyst"]
    shares = head_shares(terms)
    assert (shares["disease"], shares["bone"], shares["cyst"]) == (1, 0, 0)
