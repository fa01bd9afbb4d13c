"""Entries that failed to meet those of other sources, and so would count twice in an estimate.

Two concepts are twins if they share a term and no source has both.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse

from synestimate._base.notices import Notice, counted, some
from synestimate.terminology.accounts import UNJOINED
from synestimate.terminology.identifiers import prefix_of
from synestimate.terminology.log import Log
from synestimate.terminology.strings import among, encode, encode_sorted, fold, to_arrow

Accounts = Mapping[str, Mapping[str, int]]

_FEWEST_TWINS = 10
# Twins for each joined entry. Under identifiers of one kind they are more often mere homonyms.
_NOTED, _TOO_MANY, _TOO_MANY_IF_ALIKE = 0.05, 1 / 3, 2
_FEWEST_ENTRIES, _HARDLY_ANY = 20, 0.02
_REMEDY = (
    "Correct the identifiers, give --mappings or --align labels, or leave the source out. If such "
    "entries are concepts of their own, give --unaligned keep."
)


class Twins:
    """Made from each pair's sources, concept and term, in the order of the concepts."""

    def __init__(
        self,
        sources: Sequence[str],
        rows: sparse.csr_array,
        concept_of: NDArray,
        term_of: NDArray,
        ids: pa.Array,
    ) -> None:
        self.sources, self.ids = sources, ids
        starts = rows.indptr[np.searchsorted(concept_of, np.arange(len(ids) + 1))]
        entries = (np.ones(rows.nnz, bool), rows.indices.copy(), starts)
        self.has = has = sparse.csr_array(entries, shape=(len(ids), len(sources)))
        has.sum_duplicates()
        self.single = np.diff(has.indptr) == 1
        self.sizes = np.bincount(has.indices, minlength=len(sources))
        alone = np.bincount(has.indices[has.indptr[:-1][self.single]], minlength=len(sources))
        self.joined = self.sizes - alone

        # A term of more concepts than there are sources, such as "other", tells nothing.
        holders = np.bincount(term_of)
        shared = np.flatnonzero(((holders > 1) & (holders <= len(sources)))[term_of])
        # Comparing only neighbours in each term's list of concepts keeps the work linear.
        shared = shared[np.argsort(term_of[shared], kind="stable")]
        pairs = np.stack([shared[:-1], shared[1:]])
        pairs = concept_of[pairs[:, term_of[pairs[0]] == term_of[pairs[1]]]]
        pairs = pairs[:, has[pairs[0]].multiply(has[pairs[1]]).sum(axis=1) == 0]
        self.one, self.other = pairs = np.hstack([pairs, pairs[::-1]])
        named, places = np.unique(pairs, return_inverse=True)
        kinds = np.array(list(map(_kind, ids.take(named).to_pylist())), object)
        own, others = kinds[places].reshape(pairs.shape)
        self.unlike, self.coded = own != others, own != ""
        self.both_coded = self.coded & (others != "")

    @classmethod
    def of(cls, terms: pd.DataFrame) -> Self:
        source_of, sources = encode_sorted(to_arrow(terms["source"]))
        concept_of, ids = encode_sorted(to_arrow(terms["concept"]))
        term_of, texts = encode(fold(to_arrow(terms["term"])))
        codes = concept_of.astype(np.int64) * len(texts) + term_of
        pairs, pair_of = np.unique(codes, return_inverse=True)
        rows = sparse.csr_array((np.ones(len(terms), bool), (pair_of, source_of)))
        return cls(sources.to_pylist(), rows, pairs // len(texts), pairs % len(texts), ids)

    def count(self, chosen: NDArray) -> NDArray:
        """For each source, its concepts that have one of these twins."""
        return self.has[np.unique(self.one[chosen])].sum(axis=0)

    def excess(self, chosen: NDArray) -> NDArray:
        twins = self.count(chosen)
        return np.where(twins >= _FEWEST_TWINS, twins / np.maximum(self.joined, 1), 0)

    def describe(self, source: int, chosen: NDArray) -> str:
        own = np.flatnonzero(chosen & self._of(source)[self.one])
        own = own[np.unique(self.one[own], return_index=True)[1]]
        shown = own[np.argsort(~self.single[self.one[own]], kind="stable")[:3]]
        examples = ", ".join(
            f"{self.ids[self.one[k]]} with {self.ids[self.other[k]]}" for k in shown
        )
        return (
            f"{self.joined[source]:,} of its {counted(self.sizes[source], 'concept')} are in "
            f"another source, and {len(own):,} share a term with a concept that they are not "
            f"joined to, such as {examples}"
        )

    def _of(self, source: int) -> NDArray[np.bool_]:
        return self.has[:, [source]].toarray()[:, 0]

    def obstacle(self, accounts: Accounts) -> Notice | None:
        """Why no estimate can be made, if a source that has no links to go by is out of line."""
        unlinked = np.array([not _is_linked(accounts.get(name, {})) for name in self.sources])
        for chosen, most in ((self.unlike, _TOO_MANY), (self.coded, _TOO_MANY_IF_ALIKE)):
            if (excess := self.excess(chosen) * unlinked).max() > most:
                source = int(excess.argmax())
                return Notice(
                    "mostly_unaligned",
                    f"{self.sources[source]} is poorly aligned: {self.describe(source, chosen)}. "
                    f"Each such concept would count twice, and inflate the estimate. {_REMEDY}",
                )
        possible = np.minimum(self.sizes, len(self.ids) - self.sizes + self.joined)
        apart = (possible >= _FEWEST_ENTRIES) & (self.joined <= _HARDLY_ANY * possible)
        for source in map(int, np.flatnonzero(apart & unlinked)):
            own = self._of(source) & self.single
            names, others = (self.ids.filter(rows).to_pylist() for rows in (own, ~own))
            kinds = set(map(_kind, _sample(names)))
            if np.mean([_kind(name) in kinds for name in _sample(others)]) <= _HARDLY_ANY:
                return Notice(
                    "mostly_unaligned",
                    f"{self.sources[source]} is not aligned: {self.joined[source]:,} of its "
                    f"{counted(self.sizes[source], 'concept')} are in another source. Its "
                    f"identifiers ({some(names, 3)}) are unlike theirs ({some(others, 3)}), so "
                    f"what it lists would count as found once. {_REMEDY}",
                )
        return None

    def warning(self) -> Notice | None:
        chosen = self.unlike & self.both_coded
        if (excess := self.excess(chosen)).max() <= _NOTED:
            return None
        source = int(excess.argmax())
        return Notice(
            "possible_twins",
            f"Some entries of {self.sources[source]} may lack a mapping: "
            f"{self.describe(source, chosen)}. Any two that are one concept count twice.",
        )


def without_double_counting(terms: pd.DataFrame, log: Log) -> pd.DataFrame:
    """Drop a linked source's unaligned entries if many have twins, until few twins are left."""
    entries = terms.drop_duplicates(["source", "source_id"])
    routes = {name: own.value_counts() for name, own in entries.groupby("source")["route"]}
    linked = {name for name, own in routes.items() if _is_linked({**own, "entries": own.sum()})}
    if not linked:
        return terms
    # A concept is named after the subject of its links, whose source is likely the user's own.
    joined = entries[~entries["route"].isin(UNJOINED)]
    owned = joined["source"][joined["names_concept"]].value_counts()
    while linked:
        twins = Twins.of(terms)
        chosen = twins.coded & twins.single[twins.one]
        excess = dict(zip(twins.sources, twins.excess(chosen), strict=True))
        over = [name for name in sorted(linked) if excess.get(name, 0) > _TOO_MANY]
        if not over:
            break
        linked.remove(source := min(over, key=lambda name: (owned.get(name, 0), -excess[name])))
        log.warn(
            "entries_unaligned",
            f"The unaligned entries of {source} were dropped, as many would count twice: "
            f"{twins.describe(twins.sources.index(source), chosen)}. The estimate leaves out "
            f"concepts of the kind that only {source} has. --align labels joins entries that "
            "have one name, and --unaligned keep keeps them all.",
        )
        alone = among(terms["concept"], twins.ids.filter(twins.single).to_pylist())
        reason = f"of {source} that are not aligned"
        terms = log.drop(terms, alone & (terms["source"] == source), "unaligned_dropped", reason)
    return terms


def _is_linked(routes: Mapping[str, int]) -> bool:
    """Whether it was aligned as the user asked, or else by more than a stray link."""
    own = routes.get("stated match", 0) + routes.get("cross-reference", 0)
    kept = routes.get("entries", 0) - sum(n for k, n in routes.items() if k.startswith("dropped"))
    return bool(routes.get("mapping") or routes.get("label") or own > _HARDLY_ANY * kept)


def _sample(names: list[str]) -> list[str]:
    return names[:: len(names) // 1000 + 1]


def _kind(identifier: str) -> str:
    """Its vocabulary, or else its shape; empty for a word, such as a thesaurus's headword."""
    if not re.search(r"\d|://", identifier):
        return ""
    return prefix_of(identifier) or re.sub(r"\d.*", "0", identifier)
