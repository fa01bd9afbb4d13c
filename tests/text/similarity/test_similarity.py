"""Lin's similarity, against its definition worked out with sets."""

import gzip
import math
import statistics
from collections import Counter, defaultdict
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from synestimate._base.errors import InputError
from synestimate.text.similarity import index_corpus, lin, score_pairs, tokens

TEXT = "the cat sat\nthe dog sat\nsat bird the\na cat ran\na fish swam\nthe tabby cat sat\n"
WORDS = st.sampled_from("abcdef")
TERMS = st.lists(WORDS, min_size=1, max_size=3).map(" ".join)
LINES = st.lists(st.lists(WORDS | st.just(","), max_size=9).map(" ".join), max_size=12)


@pytest.fixture(scope="module")
def index():
    return index_corpus(texts=TEXT, phrases=["Tabby  cat", "tabby dog"])


def by_definition(lines, pairs, background):
    contexts, counts, seen = defaultdict(set), Counter(), Counter()
    for line in lines:
        padded = ["|", *line.split(), "|"]
        for start in range(1, len(padded) - 1):
            for end in range(start + 1, len(padded)):
                term = " ".join(padded[start:end])
                context = tuple(sorted([padded[start - 1], padded[end]]))
                contexts[term].add(context)
                counts[term] += 1
                seen[context] += term.isalpha()

    def information(some):
        return sum(math.log(seen.total() / max(seen[context], 1)) for context in some)

    def similarity(a, b):
        total = information(contexts[a]) + information(contexts[b])
        return 1.0 if a == b else 2 * information(contexts[a] & contexts[b]) / total

    words = sorted(filter(str.isalpha, counts), key=counts.get, reverse=True)
    common = {word for word in words if counts[word] >= counts[words[:background][-1]]}
    for head, other in pairs:
        value = score = math.nan
        if counts[head] and counts[other]:
            value = similarity(head, other)
            rest = [similarity(head, w) for w in common - {head} if (head, w) not in pairs]
            if rest and statistics.pstdev(rest) > 1e-9:
                score = (value - statistics.mean(rest)) / statistics.pstdev(rest)
        yield value, score, counts[head], counts[other]


@settings(max_examples=60)
@given(
    LINES,
    st.lists(st.tuples(WORDS | TERMS, WORDS | TERMS), min_size=1, max_size=8),
    st.integers(2, 7),
    st.integers(4, 60),
)
def test_any_corpus_in_pieces_of_any_size_gives_the_definition(
    tmp_path_factory, lines, pairs, background, piece
):
    lines = ["a b c", *lines]
    path = tmp_path_factory.getbasetemp() / "corpus.txt"
    path.write_text("\n".join(lines))
    with (
        patch.object(tokens, "PIECE_CHARACTERS", piece),
        patch.object(lin, "_BLOCK_ENTRIES", piece),
    ):
        index = index_corpus(path, phrases=[term for pair in pairs for term in pair])
        table = score_pairs(index, pairs, background=background)
    found = table[["similarity", "score", "headword_count", "synonym_count"]].astype(float)
    np.testing.assert_allclose(found, list(by_definition(lines, pairs, background)), atol=1e-7)


def test_absent_terms_are_missing_and_unrelated_ones_are_zero(index):
    pairs = [("dog", "Bird"), ("dog", "tabby cat"), ("dog", "fish"), ("dog", "wolf")]
    pairs += [("wolf", "dog"), ("wolf", "tabby dog"), ("fish", "dog"), ("dog", "a cat")]
    with pytest.warns(UserWarning, match="1 of the pairs have no score"):
        table = score_pairs(index, pairs)
    np.testing.assert_allclose(table.similarity, [1, 1, 0, np.nan, np.nan, np.nan, 0, np.nan])
    assert table.score.notna().tolist() == [True] * 3 + [False] * 5
    assert table.synonym_count.tolist() == [1, 1, 1, 0, 1, 0, 1, pd.NA]
    assert table.note.tolist()[2:] == [
        "rare",
        "synonym not in corpus",
        "headword not in corpus",
        "neither in corpus",
        "background does not vary",
        "not indexed",
    ]


def test_tokens():
    text = "Crohn’s _CAFE\u0301_ Guillain–Barré—a_b, hy\xadphen हिन्दी\r\n"
    expected = ["crohn's", "_", "café", "_", "guillain-barré", "—", "a_b", ",", "hyphen", "हिन्दी"]
    assert tokens.tokenise(text) == [*expected, "\n"]


def test_files_as_saved_give_the_same_scores(index, tmp_path):
    first, second = TEXT.split("\n", 1)
    (tmp_path / "1.txt").write_text(first.upper(), encoding="utf-8-sig")
    wrapped = f'<doc id="1" title="cat">\n\n{second}</doc>\n'.replace("\n", "\r\n")
    (tmp_path / "2.txt.gz").write_bytes(gzip.compress(wrapped.encode()))
    saved = index_corpus([tmp_path / "1.txt", str(tmp_path / "2.txt.gz")])
    pairs = [("cat", "dog"), ("the", "a")]
    pd.testing.assert_frame_equal(score_pairs(saved, pairs), score_pairs(index, pairs))
    assert saved.words == len(TEXT.split())


def test_paths_may_start_at_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "corpus.txt").write_text(TEXT)
    (tmp_path / "pairs.csv").write_text("headword,synonym\ndog,bird\n")
    table = score_pairs(index_corpus("~/corpus.txt"), "~/pairs.csv")
    assert table.similarity.tolist() == pytest.approx([1])


def test_a_table_keeps_its_columns_and_labels(index):
    given = pd.DataFrame({"Term": ["dog"], "concept": ["cat"], "score": [7]}, ["first"])
    table = score_pairs(index, given)
    assert table.input_score["first"] == 7
    assert table.score["first"] == score_pairs(index, [("cat", "dog")]).score[0]
    assert "input_score" in table.attrs["notes"][0]


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        (("cat", "dog"), "row 1: expected a headword and a synonym"),
        ([("cat", "dog"), ("cat", None)], "row 2"),
        ([], "is empty"),
        (pd.DataFrame({"headword": ["a"], "synonym": [" "]}), "row 0, column 'synonym'"),
        (pd.DataFrame({"cat": ["a"], "dog": ["b"]}), "need a header row"),
    ],
)
def test_bad_pairs(index, pairs, message):
    with pytest.raises(InputError, match=message):
        score_pairs(index, pairs)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"texts": ["...", ""]}, "no words"),
        ({"texts": ["a", None]}, "texts, row 2"),
        ({"paths": "absent.txt"}, "does not exist"),
        ({"texts": "a", "phrases": ["a " * 101]}, "Too many tokens"),
    ],
)
def test_bad_corpora(keywords, message):
    with pytest.raises(InputError, match=message):
        index_corpus(**keywords)
