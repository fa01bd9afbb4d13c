import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer

from synestimate import InputError, text
from synestimate.text import Example, Lexicon, Match, Query
from synestimate.text.language.words import stems
from synestimate.text.normalisers import registry
from synestimate.text.normalisers.first_version import RANKING_INPUTS
from synestimate.text.normalisers.index import TermIndex
from synestimate.text.normalisers.registry import NORMALISERS
from synestimate.text.normalisers.reranking.word_relations import find_word_relations
from synestimate.text.scoring import score

EXAMPLE = Path(__file__).parents[3] / "examples" / "ablation"
NAME = st.lists(st.sampled_from(["ab", "cd", "ef", "gh", "ij"]), min_size=1, max_size=4).map(
    " ".join
)
ENTRIES = st.lists(st.tuples(st.integers(0, 5), NAME), min_size=1, max_size=60)


def lexicon_of(entries):
    concept_of, concepts = pd.factorize(np.array([str(concept) for concept, _ in entries]))
    preferred = ~pd.Series(concept_of).duplicated().to_numpy()
    return Lexicon(concepts.tolist(), [term for _, term in entries], concept_of, preferred)


def example(mention, *concepts, context=""):
    return Example(Query(mention, mention, context), frozenset(concepts))


def first(normaliser, mention, context=""):
    return normaliser.rank([Query(mention, mention, context)], 1)[0][0].concept


@pytest.fixture(scope="module")
def lexicon():
    return text.read_lexicon(EXAMPLE / "terminology.csv")


@pytest.fixture(scope="module")
def training(lexicon):
    return text.examples_of(text.read_corpus(EXAMPLE / "train.txt"), lexicon)[0]


@pytest.fixture(scope="module", params=NORMALISERS)
def normaliser(request, lexicon, training):
    return text.build_normaliser(request.param, lexicon, training)


def test_every_term_finds_its_own_concept(normaliser, lexicon):
    ranked = normaliser.rank([Query(term) for term in lexicon.terms], 3)
    assert [each[0].concept for each in ranked] == [lexicon.concepts[c] for c in lexicon.concept_of]
    for matches in ranked:
        assert len({match.concept for match in matches}) == len(matches) <= 3
        assert np.all(np.diff([match.score for match in matches]) <= 1e-12)


def test_nothing_to_match_gives_a_row_without_a_concept(normaliser):
    table = text.normalize(normaliser, ["", "???", "qqqq", "腎臓", "breast and ovarian cancer"])
    assert table.concept.fillna("").tolist() == ["", "", "", "", "EX:05", "EX:06"]
    assert table.index.tolist() == [0, 1, 2, 3, 4, 4]
    assert text.normalize(normaliser, []).empty


def test_scores_are_probabilities_and_an_unlikely_concept_is_not_given(normaliser):
    mentions = ["heart of a sunken ship", "heart attacks", "stone of the kidney"]
    guessed = text.normalize(normaliser, mentions, top=5, min_score=0)
    assert guessed.score.groupby("place").sum(min_count=1).dropna().between(0.001, 0.999).all()
    given = text.normalize(normaliser, mentions)
    assert given.concept.isna().tolist() == [True, False, False]
    assert given.score[1:].tolist() == pytest.approx(
        guessed.score.groupby("place").max()[1:].tolist()
    )
    assert text.normalize(normaliser, mentions, min_score=1).concept.isna().all()


def test_words_that_only_resemble_a_name_have_no_concept():
    names = ["Angina, Stable", "Wiskott-Aldrich Syndrome", "Heart Diseases", "Marfan Syndrome"]
    lexicon = lexicon_of([*enumerate(names), (1, "WAS")])
    found = text.normalize(text.build_normaliser("reranker", lexicon), ["table", "was", "WAS"])
    assert found.name.fillna("").tolist() == ["", "", names[1]]


def test_symbols_and_a_few_taught_mentions_are_found_by_default():
    lexicon = lexicon_of([(0, "complement 3"), (0, "C3"), (1, "3C"), (2, "COPD"), (3, "pyrexia")])
    reranker = text.build_normaliser("reranker", lexicon, [example("high temperature", "3")])
    found = text.normalize(reranker, ["C3", "3C", "copd", "High temperatures"])
    assert found.concept.tolist() == ["0", "1", "2", "3"]


def test_a_shared_name_is_given_with_its_share_of_the_probability():
    lexicon = lexicon_of([(n, term) for n in range(8) for term in (f"kind {n}", "gout")])
    reranker = text.build_normaliser("reranker", lexicon)
    found = text.normalize(reranker, "gout", top=8)
    assert found.score.tolist() == pytest.approx([found.score.mean()] * 8)
    assert found.score.max() < 1 / 8
    assert text.normalize(reranker, "gout", min_score=0.2).concept.isna().all()
    assert first(reranker, "gout", "This kind 5 is a gout.") == "5"


@pytest.mark.parametrize("least", [-0.1, 1.5, float("nan"), "high"])
def test_the_least_score_is_a_probability(lexicon, least):
    with pytest.raises(InputError, match="from 0 to 1"):
        text.normalize(Constant(lexicon), ["a"], min_score=least)


def test_a_loaded_normaliser_answers_alike(normaliser, tmp_path):
    mentions = ["cardiac weakness", "renal stones", "ovarian malignancy", "blood pressure"]
    text.save_normaliser(normaliser, tmp_path / "n.npz")
    loaded = text.load_normaliser(tmp_path / "n.npz")
    pd.testing.assert_frame_equal(
        *(text.normalize(n, mentions, top=3) for n in (loaded, normaliser))
    )


@settings(max_examples=40)
@given(ENTRIES, NAME, st.integers(1, 3))
def test_cosine_and_boolean_agree_with_scikit_learn(entries, mention, top):
    lexicon = lexicon_of([*entries, (6, "ab cd ef gh ij")])
    vectoriser = TfidfVectorizer(analyzer=stems)
    cosines = vectoriser.fit_transform(lexicon.terms) @ vectoriser.transform([mention]).T
    table = pd.DataFrame({"concept": lexicon.concept_of, "score": cosines.toarray()[:, 0]})
    has_all = [set(mention.split()) <= set(term.split()) for term in lexicon.terms]
    for kind, rows in (("cosine", table[table.score > 0]), ("boolean", table[has_all])):
        best = rows.groupby("concept").score.max()
        (found,) = text.build_normaliser(kind, lexicon).rank([Query(mention)], top)
        assert [m.score for m in found] == pytest.approx(best.nlargest(top).tolist())
        assert [m.score for m in found] == pytest.approx(
            [best[lexicon.place_of[m.concept]] for m in found]
        )


def test_a_name_wins_a_tie_however_many_synonyms_tie_with_it():
    entries = [(n, term) for n in range(300) for term in (f"x{n}", "gout")]
    lexicon = lexicon_of([*entries[:300], ("named", "gout"), *entries[300:]])
    assert first(text.build_normaliser("cosine", lexicon), "gout") == "named"


@settings(max_examples=8)
@given(ENTRIES, NAME, st.randoms(use_true_random=False))
def test_a_removed_synonym_leaves_no_trace(entries, mention, random):
    part = lexicon_of(entries).keep(np.array([random.random() < 0.5 for _ in entries]))
    fresh = Lexicon(part.concepts, part.terms, part.concept_of, part.preferred)
    for kind in NORMALISERS:
        built = (
            text.build_normaliser(kind, each, [example("ab kl", part.concepts[0])])
            for each in (part, fresh)
        )
        kept, expected = (each.rank([Query(mention)], 6)[0] for each in built)
        assert [match.score for match in kept] == pytest.approx([m.score for m in expected])


ORGANS = {"renal": "kidney", "hepatic": "liver", "cardiac": "heart", "pulmonary": "lung"}
FAULTS = ["cyst", "failure", "injury", "abscess"]


@pytest.fixture(scope="module")
def organs():
    return lexicon_of([(f"{o} {f}", f"{o} {f}") for o in ORGANS.values() for f in FAULTS])


def described(faults):
    return [example(f"{a} {f}", f"{organ} {f}") for a, organ in ORGANS.items() for f in faults]


def test_learnt_token_synonyms_carry_over_to_unseen_concepts(organs):
    learned = text.build_normaliser(
        "learned", organs, described(FAULTS[:2]), described(FAULTS[2:3])
    )
    cosine, unseen = text.build_normaliser("cosine", organs), described(FAULTS[3:])
    assert text.evaluate(learned, unseen).accuracy["all"] == 1
    assert text.evaluate(cosine, unseen).accuracy["all"] == 0.25


def test_learning_is_undone_if_it_only_harms_the_development_set(organs):
    mention = "cyst of the liver"
    misleading, honest = [example(mention, "kidney cyst")], [example(mention, "liver cyst")]
    assert first(text.build_normaliser("learned", organs, misleading), mention) == "kidney cyst"
    stopped = text.build_normaliser("learned", organs, misleading, honest)
    assert first(stopped, mention) == "liver cyst"
    assert len(stopped.history) == 4


def test_the_reranker_learns_to_read_the_document(tmp_path):
    lexicon = lexicon_of(
        [(f"{n}{k}", term) for n in range(130) for k in "ab" for term in (f"{k}{k}x{n}", f"s{n}")]
    )
    examples = [
        example(f"s{n}", f"{n}{k}", context=f"we saw {k}{k}x{n} or s{n}")
        for n, k in enumerate(np.random.default_rng(0).choice(["a", "b"], 130))
    ]
    text.save_normaliser(text.build_normaliser("reranker", lexicon, examples[:110]), tmp_path / "n")
    trained, plain = (
        text.load_normaliser(tmp_path / "n"),
        text.build_normaliser("reranker", lexicon),
    )
    queries = [each.query for each in examples[110:]]
    for each in (trained, plain):
        assert text.evaluate(each, examples[110:]).accuracy["all"] == 1
    assert text.normalize(trained, queries).score.min() > text.normalize(plain, queries).score.max()


def test_a_network_that_only_ranks_keeps_its_order(organs, tmp_path, monkeypatch):
    """As version 2 saved one: it has no names for its inputs, and likes the least close best."""
    inputs = np.array(RANKING_INPUTS)
    old = {"centre": np.zeros(54), "scale": np.ones(54), "direct": -50.0 * (inputs == "closeness")}
    old |= {"inner": np.zeros((54, 1)), "bias": np.zeros(1), "outer": np.zeros(1)}
    fresh = text.build_normaliser("reranker", organs)
    with monkeypatch.context() as patch:
        patch.setattr(registry, "_VERSION", 2)
        patch.setattr(fresh, "state", lambda state=fresh.state: {**state(), **old})
        text.save_normaliser(fresh, tmp_path / "n.npz")
    loaded = text.load_normaliser(tmp_path / "n.npz")
    then, now = (each.rank([Query("big liver cyst")], 16)[0] for each in (loaded, fresh))
    assert now[0].concept == then[-1].concept == "liver cyst"
    assert sum(m.score for m in then) == pytest.approx(sum(m.score for m in now))


def test_swapped_and_optional_words_are_read_from_synonyms():
    forms = ("renal {}", "kidney {}", "renal {} disease")
    lexicon = lexicon_of([(fault, form.format(fault)) for fault in FAULTS for form in forms])
    index = TermIndex(lexicon, str.split)
    swaps, optional = find_word_relations(index.vectors, lexicon.concept_of)
    words = np.array(list(index.vocabulary))
    assert set(words[swaps.nonzero()[0]]) == {"renal", "kidney"}
    assert words[optional > 0].tolist() == ["disease"]


def test_scores_against_counting():
    examples = [example("", "a"), example("", "a", "b"), example("", "c"), example("", "d")]
    given = [frozenset(each) for each in ("a", "b", "", "de")]
    expected = {"accuracy": 1 / 4, "lenient_accuracy": 2 / 4, "precision": 3 / 4, "recall": 3 / 5}
    assert score(examples, given) == pytest.approx({"mentions": 4, "f1": 2 / 3, **expected})


def test_groups_of_mentions(organs):
    examples = [example(m, "lung cyst") for m in ("lung cyst", "Lung-cyst", "cyst", "cyst")]
    table = text.evaluate(text.build_normaliser("cosine", organs), examples, examples[:1])
    assert table.mentions.to_dict() == {"all": 4, "unique": 2, "unseen": 2, "unique unseen": 1}
    assert table.accuracy.tolist() == [0.5, 0.5, 0, 0]


class Constant(text.Normaliser):
    def rank(self, queries, top):
        return [[Match("EX:13", 1.0, "fever")] for _ in queries]


def test_a_plug_in_loads_only_when_its_class_is_given(lexicon, tmp_path):
    text.save_normaliser(text.build_normaliser(Constant, lexicon), tmp_path / "n.npz")
    with pytest.raises(InputError, match="holds the normaliser 'Constant'"):
        text.load_normaliser(tmp_path / "n.npz")
    loaded = text.load_normaliser(tmp_path / "n.npz", Constant)
    assert text.normalize(loaded, "anything").name.tolist() == ["pyrexia"]


def test_damaged_pickled_and_newer_files_are_refused(lexicon, tmp_path, monkeypatch):
    path = tmp_path / "n.npz"
    with monkeypatch.context() as patch:
        patch.setattr(registry, "_VERSION", 99)
        text.save_normaliser(text.build_normaliser("cosine", lexicon), path)
    with pytest.raises(InputError, match="version 99"):
        text.load_normaliser(path)
    path.write_bytes(path.read_bytes()[:-40])
    np.savez(tmp_path / "pickled.npz", header=np.array([{}], object))
    for bad in (path, tmp_path / "pickled.npz", EXAMPLE / "test.txt"):
        with pytest.raises(InputError, match="not a saved normaliser"):
            text.load_normaliser(bad)


@pytest.mark.parametrize(
    ("mentions", "top", "message"),
    [
        (["a", None], 1, "Mention 2 must be text"),
        (["a" * 1001], 1, "limit"),
        (["a"], 0, "top"),
        (["a"], 1.5, "top"),
        (pd.DataFrame({"mention": ["a"]}), 1, "one column of text, not a DataFrame"),
        (None, 1, "must be a list"),
    ],
)
def test_bad_mentions(lexicon, mentions, top, message):
    with pytest.raises(InputError, match=message):
        text.normalize(Constant(lexicon), mentions, top=top)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda lexicon: text.normalize("cosine", ["a"]), "from build_normaliser"),
        (lambda lexicon: text.evaluate(Constant(lexicon), ([], [])), "examples must be a list"),
        (lambda lexicon: text.build_normaliser("learned", lexicon, "a.txt"), "training must be"),
        (lambda lexicon: text.build_normaliser("cosine", lexicon, seed=0.5), "seed must be"),
    ],
)
def test_wrong_arguments_are_named(lexicon, call, message):
    with pytest.raises(InputError, match=message):
        call(lexicon)


def test_a_terminology_may_be_given_by_its_path():
    cosine = text.build_normaliser("cosine", EXAMPLE / "terminology.csv")
    assert first(cosine, "heart attack") == "EX:01"


def test_a_query_changes_neither_the_index_nor_another_querys_answer(lexicon):
    queries = [Query(each) for each in ("zzz heart", "", "yyy zzz renal stones", "heart attack")]
    together = text.build_normaliser("cosine", lexicon).rank(queries, 3)
    cosine = text.build_normaliser("cosine", lexicon)
    assert [cosine.rank([query], 3)[0] for query in queries] == together
    assert [cosine.rank([query], 1)[0] for query in queries] == [each[:1] for each in together]
    assert together[3][0].score == pytest.approx(1)
    assert "zzz" not in cosine.index.vocabulary


def returning(lexicon, ranked):
    return type("Mine", (text.Normaliser,), {"rank": lambda *_: ranked})(lexicon)


@pytest.mark.parametrize("ranked", [None, [], [None], [["EX:01"]], [Match("EX:01", 1, "a")]])
def test_a_plug_in_that_returns_the_wrong_shape_is_told_so(lexicon, ranked):
    with pytest.raises(InputError, match=r"Mine\.rank must"):
        text.normalize(returning(lexicon, ranked), ["a"])


def test_a_plug_in_may_give_another_identifier_of_the_concept():
    lexicon = Lexicon(["D1"], ["gout"], np.array([0]), np.array([True]), {"OMIM:5": "D1"})
    ranked = [[Match(each, 1, "gout")] for each in ("MESH:D1", "OMIM:5", "D2")]
    table = text.normalize(returning(lexicon, ranked), ["a", "b", "c"])
    assert table.concept.tolist() == ["D1", "D1", "D2"]


def test_without_the_extra_the_command_says_what_to_install():
    script = (
        "import sys; sys.modules['sparse_dot_topn'] = None; from synestimate.cli import main; "
        "main(['normalize', 'terms.csv', '--mentions', 'mentions.txt'])"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 2
    assert done.stderr.startswith("Error: This needs synestimate[text]")
