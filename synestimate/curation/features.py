"""What shows whether I would list a sibling's term. Nothing here tells whether I do."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from synestimate._base.arrays import Floats, Integers
from synestimate.answer.features import of_text
from synestimate.curation.holdings import PAIR, Holdings, has_pair
from synestimate.terminology.strings import to_arrow

# A term is compared with at most this many of mine, which keeps the work linear.
_MOST_COMPARED, _BLOCK = 30, 200_000
_MOST_NAMED_SIBLINGS = 24
_KNOTS = (0.25, 0.5, 0.75)
_SHAPES = (r"^[^a-z]*[A-Z]{2}[^a-z]*$", "^[A-Z]", ",", r"[(\[]", "-", "'", r"[^ -~]")


class Design(NamedTuple):
    """A row for each pair. Before any example, an effect is normal with this mean and spread."""

    matrix: sparse.csr_array
    means: Floats
    spreads: Floats


def design_of(pairs: pd.DataFrame, holdings: Holdings) -> Design:
    """`pairs` are those that siblings list, with `had`, `clash` and `scope`."""
    concept = holdings.classes.index.get_indexer(pairs["concept"])
    listed = _listed(pairs, holdings)
    own = holdings.own.drop_duplicates(PAIR)
    likeness = Likeness(pairs, own)
    siblings = np.log(np.diff(listed.indptr))
    largest = np.argsort(-listed.sum(axis=0), kind="stable")[:_MOST_NAMED_SIBLINGS]
    named = listed[:, largest].toarray()
    covering = _by_concept(listed, concept)
    agreement = _agreement(listed, concept, pairs["had"].to_numpy(float))
    text = of_text(to_arrow(pairs["key"]))
    twins = pairs.groupby(["concept", "order"])["key"].transform("size").to_numpy()
    rivals = pairs.groupby("key")["key"].transform("size").to_numpy()
    known = {
        # Where there are few examples, these effects decide the order.
        2.0: siblings,
        1.0: likeness.letters,
        0.7: pairs["is_name"],
        0.5: pairs["scope"] == "exact",
        -1.0: pairs["scope"].isin(["broad", "narrow"]),
        -0.5: pairs["clash"] != "",
    }
    amounts = [
        *text.T,
        *agreement,
        likeness.letters,
        likeness.words,
        likeness.familiar,
        likeness.together,
        np.log(np.diff(covering.indptr)[concept]),
        np.log(np.bincount(concept)[concept]),
        np.log(listed.multiply(covering[concept]).sum(axis=1) / np.exp(siblings)),
        np.log(twins),
        np.log(rivals),
    ]
    flags = [
        *(pairs["term"].str.contains(shape) for shape in _SHAPES),
        likeness.is_variant,
        likeness.is_initials,
        likeness.is_mutual,
        siblings > 0,
    ]
    curved = [column for amount in amounts for column in _curves(np.asarray(amount, float))]
    alone = named * (siblings == 0)[:, None]
    crossed = [named * _standard(each)[:, None] for each in (likeness.letters, agreement[0])]
    blocks: list[tuple[Any, Any, float]] = [
        (np.column_stack([np.ones(len(pairs))]), -2.0, 5.0),
        (np.column_stack([np.asarray(each, float) for each in known.values()]), list(known), 0.5),
        (np.column_stack([named, *(np.asarray(each, float) for each in flags)]), 0.0, 0.7),
        (np.column_stack([*curved, alone, *crossed]), 0.0, 0.3),
        (_common(likeness.all_words), 0.0, 0.3),
        (_common(likeness.new_words), 0.0, 0.4),
        (_common(likeness.lost_words), 0.0, 0.3),
        (_common(_tokens(pairs["term_type"].str.split("|"))), 0.0, 0.7),
        (_common(_tokens(pairs["language"].str.split("|"))), 0.0, 1.0),
    ]
    means, spreads = (
        np.concatenate([np.broadcast_to(block[place], block[0].shape[1]) for block in blocks])
        for place in (1, 2)
    )
    matrix = sparse.hstack([sparse.csr_array(block[0]) for block in blocks], "csr", float)
    return Design(matrix, means, spreads)


class Likeness:
    """Each pair against my *other* terms for its class, and against all my terms."""

    def __init__(self, pairs: pd.DataFrame, own: pd.DataFrame) -> None:
        size = len(pairs)
        keys, distinct = pd.factorize(pd.concat([pairs["key"], own["key"]]))
        texts = pd.Series(distinct, dtype="str")
        left = pd.DataFrame({"concept": pairs["concept"].array, "row": np.arange(size)})
        right = pd.DataFrame({"concept": own["concept"].array, "other": keys[size:]})
        both = left.merge(right.groupby("concept").head(_MOST_COMPARED), on="concept")
        both = both[keys[both["row"]] != both["other"]]
        row, other = both["row"].to_numpy(), both["other"].to_numpy()
        one = keys[row]

        def most(values: NDArray) -> Floats:
            found = np.zeros(size)
            np.maximum.at(found, row, values)
            return found

        split = texts.str.findall(r"\w+")
        words = _tokens(split)
        trigrams = _tokens(
            pd.Series([list(_trigrams(text)) for text in texts.tolist()], dtype=object)
        )
        overlap = _jaccard(trigrams, one, other)
        self.letters, self.words = most(overlap), most(_jaccard(words, one, other))
        self.all_words = words[keys[:size]]
        near = _matrix(row, other, (size, len(texts)))
        self.new_words = (self.all_words > near @ words).astype(float)
        nearest = np.flatnonzero(overlap == self.letters[row])
        nearest = nearest[np.unique(row[nearest], return_index=True)[1]]
        closest = _matrix(row[nearest], other[nearest], near.shape) @ words
        self.lost_words = (closest > self.all_words).astype(float)

        initials = pd.Series(["".join(word[0] for word in each) for each in split]).to_numpy()
        plain = texts.to_numpy()
        self.is_initials = most((initials[one] == plain[other]) | (initials[other] == plain[one]))
        bags = pd.factorize(split.map(sorted).str.join(" ").astype("str"))[0]
        self.is_variant = most(bags[one] == bags[other])

        # The rest look at my other classes, so a pair that I have must not count itself.
        had = pairs["had"].to_numpy(float)
        classes, names = pd.factorize(right["concept"])
        holders = _matrix(keys[size:], classes, (len(texts), len(names)))
        self.together = most(np.log1p(_shared(holders, one, other) - had[row]))
        uses = (holders.T @ words > 0).sum(axis=0)
        found = self.all_words.tocoo()
        is_new = np.isin(_cells(found), _cells(self.new_words.tocoo()))
        here = np.maximum(had[found.row], ~is_new)
        rarest = np.full(size, np.inf)
        np.minimum.at(rarest, found.row, uses[found.col] - here)
        self.familiar = np.log1p(np.where(np.isfinite(rarest), rarest, 0).clip(0))
        # In a thesaurus, a word that is a synonym of mine may have that one for a synonym too.
        reverse = pd.DataFrame({"concept": pairs["key"], "key": pairs["concept"].str.casefold()})
        self.is_mutual = has_pair(reverse, own.assign(concept=own["concept"].str.casefold()))
        self.is_mutual &= (reverse["concept"] != reverse["key"]).to_numpy()


def _listed(pairs: pd.DataFrame, holdings: Holdings) -> sparse.csr_array:
    """(pairs, siblings)"""
    rows = holdings.theirs.merge(pairs[PAIR].assign(row=np.arange(len(pairs))), on=PAIR)
    source = pd.Index(holdings.siblings).get_indexer(rows["source"])
    return _matrix(rows["row"].to_numpy(), source, (len(pairs), len(holdings.siblings)))


def _by_concept(listed: sparse.csr_array, concept: Integers) -> sparse.csr_array:
    places = np.arange(len(concept))
    return _matrix(concept, places, (concept.max() + 1, len(concept))) @ listed


def _agreement(listed: sparse.csr_array, concept: Integers, had: Floats) -> list[Floats]:
    """How many of the *other* terms for the class I have: of its siblings', and of all."""
    cell = listed.tocoo()
    group = pd.factorize(concept[cell.row] * listed.shape[1] + cell.col)[0]
    usual = (np.bincount(cell.col, had[cell.row]) + 1) / (np.bincount(cell.col) + 2)
    hits = np.bincount(group, had[cell.row])[group] - had[cell.row]
    rate = (hits + usual[cell.col]) / np.bincount(group)[group]
    best = np.zeros(len(had))
    np.maximum.at(best, cell.row, rate)
    others = np.bincount(concept, had)[concept] - had
    return [best, (others + had.mean()) / np.bincount(concept)[concept], np.log1p(others)]


def _curves(amount: Floats) -> Iterator[Floats]:
    """A line, and a bend at each quartile."""
    yield (standard := _standard(amount))
    for knot in np.unique(np.quantile(standard, _KNOTS)):
        if standard.min() < knot < standard.max():
            yield np.maximum(standard - knot, 0)


def _standard(amount: Floats) -> Floats:
    return np.clip((amount - amount.mean()) / max(amount.std(), 1e-9), -4, 4)


def _trigrams(text: str) -> Iterator[str]:
    padded = f" {text} "
    return (padded[start : start + 3] for start in range(len(text)))


def _tokens(lists: pd.Series) -> sparse.csr_array:
    """(rows, distinct tokens), of 0 and 1."""
    flat = lists.reset_index(drop=True).explode().dropna()
    codes, distinct = pd.factorize(flat)
    return _matrix(flat.index.to_numpy(), codes, (len(lists), len(distinct)))


def _cells(matrix: sparse.coo_array) -> Integers:
    return matrix.row.astype(np.int64) * matrix.shape[1] + matrix.col


def _common(matrix: sparse.csr_array) -> sparse.csr_array:
    return matrix[:, np.flatnonzero(matrix.sum(axis=0) > 2)]


def _matrix(rows: NDArray, columns: NDArray, shape: tuple[int, int]) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(rows), bool), (rows, columns)), shape).astype(float)


def _shared(matrix: sparse.csr_array, one: Integers, other: Integers) -> Floats:
    blocks = (slice(start, start + _BLOCK) for start in range(0, max(len(one), 1), _BLOCK))
    return np.concatenate([matrix[one[b]].multiply(matrix[other[b]]).sum(axis=1) for b in blocks])


def _jaccard(matrix: sparse.csr_array, one: Integers, other: Integers) -> Floats:
    shared, sizes = _shared(matrix, one, other), np.diff(matrix.indptr)
    return shared / np.maximum(sizes[one] + sizes[other] - shared, 1)
