"""Normalisers and taggers of version 1 keep what they knew, under today's words."""

from pathlib import Path

from synestimate import text
from synestimate.text import ner

FOLDER = Path(__file__).parent / "3865b8a" / "names"


def test_a_tagger_finds_its_terms_as_they_were_spelt_and_otherwise(tmp_path):
    as_listed = ["IL1β", "TNFalpha", "factor VIII", "CD16- monocyte", "Sjögren antigen", "SET"]
    names = [*as_listed, "IL1RI", "IL-1 beta", "TNF-α", "factor 8", "Sjogren antigens"]
    ner.save_tagger(tagger := ner.load_tagger(FOLDER / "tagger.npz"), tmp_path / "again.npz")
    for each in (tagger, ner.load_tagger(tmp_path / "again.npz")):
        assert [e.text for e in each.tag(f"We set {', '.join(names)}.")] == names


def test_a_normaliser_keeps_what_it_learnt():
    normaliser = text.load_normaliser(FOLDER / "normaliser.npz")
    found = text.normalize(normaliser, ["second", "bee", "wobble", "δ", "delta"], min_score=0)
    assert found.concept.tolist() == ["type II", "β chain", "SCA1", "α chain", "α chain"]
