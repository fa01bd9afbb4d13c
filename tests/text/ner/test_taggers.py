import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from synestimate import InputError
from synestimate.text import ner
from synestimate.text.ner.hybrid.maxent import labeller_features
from synestimate.text.ner.hybrid.resolvers import ranks_of, resolve_by_priority
from synestimate.text.ner.hybrid.tagger import out_of_fold
from synestimate.text.ner.labels import annotate, labels_of
from synestimate.text.ner.tokens import Spans, tokenise
from synestimate.text.ner.vectors import learn_vectors

SENTENCE = "Mutations in MECP2 cause Rett syndrome."
PIECES = [
    "Crohn disease",
    "NOD2",
    "(CD)",
    " ",
    "\r\n",
    "\n\n",
    "😀",
    "𝛼",
    "e\u0301",
    ". ",
    "İ",
    "-",
]


def untrained(method="dictionary", **lists):
    dictionaries = [ner.Dictionary(type, type, terms) for type, terms in lists.items()]
    return ner.train((), ner.Resources(dictionaries), method=method)


def found(tagger, text):
    return [(entity.text, entity.type) for entity in tagger.tag(text)]


def sentences(text):
    tokens = tokenise([text])
    words = np.array(tokens.forms)[tokens.form_of]
    return [" ".join(each) for each in np.split(words, tokens.bounds[1:-1])]


def test_sentences_and_tokens():
    assert sentences("E. coli grew (Fig. 2). IL-2's level\nfell.\n\nnext") == [
        "E . coli grew ( Fig . 2 ) .",
        "IL - 2 's level fell .",
        "next",
    ]


def test_spacing_around_mentions_cannot_reach_a_tagger(taggers):
    tight, spaced = "In NOD2, FLG (eczema) fell.", "In NOD2 , FLG ( eczema ) fell ."
    assert sentences(tight) == sentences(spaced)
    first, second = taggers["crf"].tag_all([tight, spaced])
    assert [each[2:] for each in first] == [each[2:] for each in second] != []


@pytest.mark.parametrize("method", ner.METHODS)
def test_every_method_finds_names_that_only_the_dictionaries_have(taggers, method):
    assert found(taggers[method], SENTENCE) == [("MECP2", "gene"), ("Rett syndrome", "disease")]


def test_the_default_finds_names_that_nothing_lists(taggers):
    text = "Variants in ABCB4 cause Wilson disease. The proband had abdominal swelling."
    assert found(taggers["crf"], text) == [
        ("ABCB4", "gene"),
        ("Wilson disease", "disease"),
        ("abdominal swelling", "phenotype"),
    ]


def test_the_default_keeps_brackets_whole(taggers):
    text = "A deletion in SMN1 causes spinal muscular atrophy (SMA)."
    names = [name for name, _ in found(taggers["crf"], text)]
    assert "SMN1" in names
    assert all(name.count("(") == name.count(")") for name in names)


@pytest.mark.parametrize("method", ner.METHODS)
@settings(max_examples=25)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), max_size=4))
def test_offsets_are_into_the_text_and_no_text_affects_another(taggers, method, texts):
    tagger = taggers[method]
    for text, entities in zip(texts, tagger.tag_all(texts), strict=True):
        assert [e[:4] for e in entities] == [e[:4] for e in tagger.tag(text)]
        assert all(text[e.start : e.end] == e.text == e.text.strip() != "" for e in entities)
        edges = [edge for entity in entities for edge in entity[:2]]
        assert edges == sorted(edges)


@pytest.mark.parametrize("method", ["crf", "dictionary"])
def test_a_very_long_line(taggers, method):
    text = "😀" + f" {SENTENCE}" * 6000 + " and" * 1000 + " x" + "y" * 300_000
    genes = [e for e in taggers[method].tag(text) if e.text == "MECP2"]
    assert [e.start for e in genes] == list(range(15, 240_000, 40))


def test_dictionaries_take_the_longest_match_whatever_its_case_number_or_hyphens():
    tagger = untrained(
        disease=["kidney stone", "T-cell lymphoma"], anatomy=["kidney", "foot"], gene=["SET", "AS"]
    )
    assert found(tagger, "Kidney stones, T cell lymphomas; set SET as feet. Kidney. Stone") == [
        ("Kidney stones", "disease"),
        ("T cell lymphomas", "disease"),
        ("SET", "gene"),
        ("feet", "anatomy"),
        ("Kidney", "anatomy"),
    ]


@pytest.mark.parametrize("method", ["dictionary", "rules"])
def test_a_defined_short_form_takes_its_long_forms_class(method):
    tagger = untrained(method, disease=["Wilson disease"], gene=["WD"])
    assert {type for _, type in found(tagger, "Wilson disease (WD). WD is rare.")} == {"disease"}
    assert found(tagger, "WD is rare.") == [("WD", "gene")]


def test_rules_find_variants_and_modified_parts_of_the_body():
    tagger = untrained(
        "rules",
        disease=["Cyst, Renal"],
        phenotype=["fever"],
        anatomy=["liver"],
        modifier=["enlarged"],
    )
    assert found(tagger, "Renal cysts and an enlarged liver, but the liver worked.") == [
        ("Renal cysts", "disease"),
        ("enlarged liver", "phenotype"),
        ("liver", "anatomy"),
    ]


def test_the_priority_list_merges_spans_under_the_foremost_class():
    hypotheses = [Spans.of([(0, 2, 1), (5, 6, 2), (9, 9, 2)]), Spans.of([(1, 1, 2), (6, 7, 1)])]
    assert resolve_by_priority(hypotheses).rows() == [(0, 2, 1), (5, 7, 1), (9, 9, 2)]


def test_the_user_can_reorder_the_priority_list():
    resources = ner.Resources([ner.Dictionary(t, t, ["insulin"]) for t in ("chemical", "gene")])
    for priority, winner in (((), "gene"), (["Chemical"], "chemical")):
        tagger = ner.train((), resources, method="dictionary", priority=priority)
        assert found(tagger, "insulin") == [("insulin", winner)]


def test_the_three_ranking_heuristics():
    exact, left, right, wrong = ranks_of(
        Spans.of([(1, 3, 0), (0, 1, 0), (3, 4, 0), (1, 3, 1)]), Spans.of([(1, 3, 0)]), 5
    )
    assert exact > left > right > wrong


def test_a_resolver_sees_labels_from_a_model_that_did_not_learn_them():
    """These mentions can be memorised but not predicted."""
    rng = np.random.default_rng(0)
    texts = [" ".join(map("".join, rng.choice([*"bcdfghklmnp"], (6, 7)))) for _ in range(40)]
    starts = 8 * rng.integers(6, size=40)
    documents = [
        ner.Document("", text, (ner.Mention("", ((start, start + 7),), "x"),))
        for text, start in zip(texts, starts, strict=True)
    ]
    tokens, truth, _ = annotate(documents, ["x"])
    assert (
        ner.evaluate(ner.train(documents, method="priority", progress=False), documents).f1() > 0.9
    )
    features = labeller_features(tokens, Spans.of([]), 0)
    held_out = out_of_fold(tokens, features, labels_of(truth, tokens.bounds), 5, 0)
    assert len({*held_out.rows()} & {*truth.rows()}) < 15


def test_words_with_the_same_contexts_have_near_vectors():
    lines = [f"we gave {drug} by mouth" for drug in ("aspirin", "codeine")]
    lines += [f"a scan of the {organ} showed" for organ in ("liver", "spleen")]
    learnt = learn_vectors(["\n\n".join(lines * 5)])
    aspirin, codeine, liver = learnt.vectors[learnt.places(["Aspirin", "codeine", "liver"])]
    assert aspirin @ codeine > 0.9 > 0.3 > aspirin @ liver


def test_leaving_out_a_dictionary_is_never_having_had_it(resources, corpus):
    taggers = [
        ner.train(corpus.documents[:3], each, progress=False)
        for each in (resources.without("genes"), ner.Resources(resources.dictionaries[1:]))
    ]
    assert taggers[0].tag(SENTENCE) == taggers[1].tag(SENTENCE) != []


@pytest.mark.parametrize("method", ner.METHODS)
def test_a_saved_tagger_tags_the_same(taggers, method, example, tmp_path):
    text = (example / "notes.txt").read_text()
    ner.save_tagger(taggers[method], tmp_path / "tagger.npz")
    assert ner.load_tagger(tmp_path / "tagger.npz").tag(text) == taggers[method].tag(text) != []


def test_damaged_and_newer_files_are_refused(taggers, tmp_path):
    path = tmp_path / "tagger.npz"
    ner.save_tagger(taggers["crf"], path)
    with np.load(path) as stored:
        arrays = dict(stored)
    newer = json.dumps(json.loads(arrays["header"].tobytes()) | {"version": 99}).encode()
    for change, message in (
        ({"header": np.frombuffer(newer, np.uint8)}, "version 99"),
        ({"state/weights/table": arrays["state/weights/table"][:3]}, "damaged"),
        ({"state/weights/bias": np.array([print], object)}, "damaged"),
    ):
        np.savez(path, **arrays | change)
        with pytest.raises(InputError, match=message):
            ner.load_tagger(path)
    for content in (b"", b"text", path.read_bytes()[:500]):
        path.write_bytes(content)
        with pytest.raises(InputError):
            ner.load_tagger(path)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"corpus": [ner.Document("a", "text")]}, "no annotated mention"),
        ({"corpus": [ner.Document("a", "b", (ner.Mention("", ((0, 9),), "x"),))]}, "0 to 9"),
        ({"corpus": ["text"]}, "Expected a corpus"),
        ({"method": "dictionary"}, "needs a dictionary"),
        ({"method": "bert"}, "must be one of"),
    ],
)
def test_bad_training_input(arguments, message):
    with pytest.raises(InputError, match=message):
        ner.train(**arguments)
