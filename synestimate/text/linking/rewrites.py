"""Which words stand for which, and which may be left out, as a terminology's synonyms show.

Two terms of a concept that differ in up to two words on each side give a rule, such as kidney →
renal, or hearing loss → deafness. The rule is then tried on every other term. Where it gives a name
of another concept, as increased → decreased would, that counts against it.
"""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from synestimate.text.bags import Bags, bag_of, spread, totals
from synestimate.text.language.families import family_of

# A set of terms that differ in one part gives a rule for each pair.
_MOST_ALTERNATIVES = 20
# In longer terms only neighbours make a pair.
_LONGEST_PAIRED = 5
# Taken from a rule's support, as one concept may be a coincidence.
_DISCOUNT, _CAUTION = 0.8, 2.0
_WEAKEST = 0.004
_MOST_PER_PART = 12
# Prose has more words for "something is wrong with" than curators list. Each has its `usual`.
_ABNORMAL = ("abnormal", "abnormal morphology")
_ALSO_ABNORMAL = {"abnormality": 0.2, "defect": 0.2, "manifestation": 0.08, "involvement": 0.08}
_MOST_WORDS, _MOST_AT_ONCE = 600_000, 1_000_000


class Names(NamedTuple):
    """Terms as bags: the families of all their words in turn, and for each term the rest."""

    families: np.ndarray
    size: np.ndarray
    bag: np.ndarray
    concept: np.ndarray


class Parts(NamedTuple):
    """The words, and then the pairs of words, that could be replaced in terms.

    Attributes:
        place: that of its first word among all the terms' words.
        taken: a bit for each of its words, by their places in the term.
    """

    term: np.ndarray
    bag: np.ndarray
    size: np.ndarray
    place: np.ndarray
    taken: np.ndarray


class Rules(NamedTuple):
    """Bags that may replace others, by `old`. A `new` of 0 leaves the old words out.

    Attributes:
        usual: from 0 to 1, how often concepts that have the words have them in both ways.
        safe: from 0 to 1, how often the result, where it is listed, is of the same concept.
    """

    old: np.ndarray
    new: np.ndarray
    usual: np.ndarray
    safe: np.ndarray


def parts_of(names: Names) -> Parts:
    term = np.repeat(np.arange(len(names.size)), names.size)
    own = np.arange(len(term))
    rank = own - totals(names.size)[term]
    later = names.size[term] - rank - 1
    # Of a very large terminology, only the shortest terms vary.
    fitting = np.cumsum(np.bincount(names.size[term])) <= _MOST_WORDS
    varies = names.size[term] <= max(fitting.sum() - 1, 2)
    partners = np.where(names.size[term] > _LONGEST_PAIRED, later > 0, later) * varies
    (other, one), own = spread(own + 1, partners), own[varies]
    return Parts(
        np.append(term[own], term[one]),
        np.append(names.families[own], names.families[one] + names.families[other]),
        np.repeat([1, 2], [len(own), len(one)]),
        np.append(own, one),
        np.append(1 << rank[own], 1 << rank[one] | 1 << rank[other]),
    )


def learn_rules(names: Names, parts: Parts) -> Rules:
    gaps = pd.DataFrame(
        {
            "concept": np.append(names.concept[parts.term], names.concept),
            "rest": np.append(names.bag[parts.term] - parts.bag, names.bag),
            "part": np.append(parts.bag, np.zeros_like(names.bag)),
            "head": np.append(names.families[parts.place], np.zeros_like(names.bag)),
        }
    ).drop_duplicates(["concept", "rest", "part"])
    uses = gaps.drop_duplicates(["concept", "part"])["part"].value_counts()
    alternatives = gaps.groupby(["concept", "rest"])["part"].transform("size")
    gaps = gaps[alternatives.between(2, _MOST_ALTERNATIVES)]
    pairs = gaps.merge(gaps, on=["concept", "rest"], suffixes=("", "_new"))
    pairs = pairs[(pairs["part"] != 0) & ~_share_a_word(pairs)]
    support = pairs.drop_duplicates(["concept", "part", "part_new"]).value_counts(
        ["part", "part_new"], sort=False
    )
    old, new = (support.index.get_level_values(n).to_numpy(np.uint64) for n in (0, 1))
    of_old, of_new = (uses.reindex(each).to_numpy(float) for each in (old, new))
    # The text has the new words, so what matters most is what those usually mean.
    chances = np.where(new == 0, of_old, np.minimum(of_new, np.sqrt(of_old * of_new)))
    seen = support.to_numpy(float)
    usual = (seen - _DISCOUNT) / (chances + _CAUTION)
    order = np.lexsort((new, -seen * usual, old))
    order = order[usual[order] >= _WEAKEST]
    order = order[np.arange(len(order)) - old[order].searchsorted(old[order]) < _MOST_PER_PART]
    learnt = pd.DataFrame({"old": old, "new": new, "usual": usual, "seen": seen}).iloc[order]
    table = pd.concat([learnt, general_rules()]).sort_values(["old", "new", "usual"])
    table = table.drop_duplicates(["old", "new"], keep="last")
    old, new, usual, seen = (table[name].to_numpy() for name in ("old", "new", "usual", "seen"))
    against = _contradictions(names, parts, Rules(old, new, usual, np.ones(len(old))))
    return Rules(old, new, usual, seen / (seen + against + 1))


def general_rules() -> pd.DataFrame:
    def bags(phrases: list[str]) -> np.ndarray:
        return np.array([bag_of(map(family_of, each.split())) for each in phrases], np.uint64)

    old, new = zip(*product(_ABNORMAL, _ALSO_ABNORMAL), strict=True)
    usual = [_ALSO_ABNORMAL[word] for word in new]
    table = pd.DataFrame({"old": bags([*old]), "new": bags([*new]), "usual": usual, "seen": 10.0})
    return table[table["old"] != table["new"]]


def _share_a_word(pairs: pd.DataFrame) -> np.ndarray:
    """Such a pair is a shorter rule with a word of its context."""
    old, new = (
        [pairs[f"head{side}"].to_numpy(), (pairs[f"part{side}"] - pairs[f"head{side}"]).to_numpy()]
        for side in ("", "_new")
    )
    return np.any([(left == right) & (left != 0) for left in old for right in new], axis=0)


def _contradictions(names: Names, parts: Parts, rules: Rules) -> np.ndarray:
    """For each rule, the concepts of which it turns a term into one that only others list."""
    listed = Bags(np.unique(names.bag))
    own = Bags(np.unique(_owned(names.bag, names.concept)))
    found = [np.zeros(0, np.int64)]
    for part, rule, bag in rewritten(names.bag[parts.term], parts.bag, rules):
        concept = names.concept[parts.term[part]]
        wrong = listed.has(bag) & ~own.has(_owned(bag, concept))
        found.append(concept[wrong] * len(rules.old) + rule[wrong])
    rule = np.unique(np.concatenate(found)) % max(len(rules.old), 1)
    return np.bincount(rule, minlength=len(rules.old))


def _owned(bags: np.ndarray, concepts: np.ndarray) -> np.ndarray:
    return bags + (concepts.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)


def rewritten(
    wholes: np.ndarray, parts: np.ndarray, rules: Rules
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """In batches: the place of a part, that of a rule for it, and what its whole then becomes."""
    low, high = (rules.old.searchsorted(parts, side) for side in ("left", "right"))
    cuts = totals(high - low)[:-1] // _MOST_AT_ONCE
    for rows in np.split(np.arange(len(parts)), 1 + np.flatnonzero(np.diff(cuts))):
        rule, owner = spread(low[rows], (high - low)[rows])
        part = rows[owner]
        yield part, rule, wholes[part] - parts[part] + rules.new[rule]
