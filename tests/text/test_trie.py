import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from synestimate.text.trie import build_trie

SEQUENCES = st.lists(st.lists(st.integers(1, 3), min_size=1, max_size=4).map(tuple), max_size=8)


@given(SEQUENCES, st.lists(st.integers(0, 6), max_size=30), st.integers(1, 5))
def test_a_walk_finds_what_comparing_every_slice_does(sequences, text, longest):
    lengths = np.array([*map(len, sequences)], int)
    words = np.array([word for each in sequences for word in each], int)
    trie, ends = build_trie(words, lengths.cumsum() - lengths, lengths, 4)
    sequence_at = dict(zip(ends.tolist(), sequences, strict=True))
    found = [
        (start, sequence_at[node])
        for _, starts, nodes in trie.walk(np.array(text, int), np.arange(len(text)), longest)
        for start, node in zip(starts.tolist(), nodes.tolist(), strict=True)
        if node in sequence_at
    ]
    assert sorted(found) == sorted(
        (start, each)
        for each in set(sequences)
        for start in range(len(text))
        if len(each) <= longest and tuple(text[start : start + len(each)]) == each
    )
