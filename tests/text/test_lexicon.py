import pandas as pd

from synestimate import text


def test_a_prefix_may_be_missing_but_not_different_or_ambiguous():
    table = pd.DataFrame({"concept": ["MESH:D1", "HP:7", "DOID:7"], "term": ["a", "b", "c"]})
    resolve = text.read_lexicon(table).resolve
    assert [resolve(each) for each in ("D1", "msh:D1", "NCIT:D1", "7", "HP:7")] == [
        *("MESH:D1", "MESH:D1", None, None, "HP:7")
    ]


def test_every_concept_keeps_a_name_and_no_synonym_repeats_it():
    table = pd.DataFrame(
        {"concept": list("11122"), "term": ["GOUT", "gout", "podagra", "piles", "hemorrhoids"]}
    )
    lexicon = text.read_lexicon(table.assign(preferred=[0, 1, 0, 0, 0]))
    assert lexicon.terms == ["gout", "podagra", "piles", "hemorrhoids"]
    assert lexicon.keep(False).terms == ["gout", "piles"]
    assert lexicon.has_term("Podagra")
    assert not lexicon.keep(False).has_term("Podagra")
    assert len(lexicon.notes) == 2
