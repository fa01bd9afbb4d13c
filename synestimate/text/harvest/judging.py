"""How probable it is that an unlisted mention, with just these words, is a name of its concept.

A link only claims that the concept is mentioned there. It may have caught part of a longer name,
or words that happen to stand together, so a normaliser gives a second opinion.
"""

import re

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from synestimate.text.harvest.heads import bare, head_of, head_shares
from synestimate.text.harvest.scopes import roots_of
from synestimate.text.language.names import words
from synestimate.text.language.words import is_content
from synestimate.text.lexicon import Lexicon
from synestimate.text.linking.linker import Linker
from synestimate.text.normalisers.asking import look_up
from synestimate.text.normalisers.base import Normaliser
from synestimate.text.normalisers.network import Features, shipped_network
from synestimate.text.queries import Query

_SUREST = 0.99
_JOINTS = frozenset({"of", "the", "a", "s", "in", "with"})
_ADJECTIVE = re.compile(r"(?:ic|al|ous|ive|ed|ing|ar|ary|ant|ent)$")


def judged(mentions: pd.DataFrame, linker: Linker, normaliser: Normaliser) -> pd.DataFrame:
    """The same mentions. The unlisted have new scores, and the normaliser's concepts."""
    unlisted, features = second_opinion(mentions, linker, normaliser)
    unlisted = unlisted.assign(score=expit(shipped_network("harvest").log_odds(features)))
    return pd.concat([mentions[mentions["listed"]], unlisted]).sort_index()


def second_opinion(
    every: pd.DataFrame, linker: Linker, normaliser: Normaliser
) -> tuple[pd.DataFrame, Features]:
    """The unlisted mentions with the normaliser's concepts, and the evidence for each."""
    mentions = every[~every["listed"]]
    lexicon, texts = linker.lexicon, mentions["looked_up"].unique().tolist()
    best = {
        text: parts[0].matches[0]
        for text, parts in zip(texts, look_up(normaliser, list(map(Query, texts)), 1), strict=True)
        if len(parts) == 1 and parts[0].matches
        if (place := lexicon.place_of.get(parts[0].matches[0].concept)) is not None
        if linker.wanted[place]
    }
    linked = mentions[["looked_up", "concept", "matched"]].to_numpy().tolist()
    opinions = pd.DataFrame(
        [best.get(text, (concept, 0.0, term)) for text, concept, term in linked],
        mentions.index,
        ["concept", "score", "term"],
    )
    agrees = opinions["concept"] == mentions["concept"]
    revised = mentions.assign(
        concept=opinions["concept"].astype("str"),
        matched=mentions["matched"].where(agrees, opinions["term"]),
        reason=mentions["reason"].where(
            agrees | (mentions["reason"] == "abbreviation"), "normalised"
        ),
    )
    features = {
        "link": _log_odds(mentions["score"]),
        "normaliser": _log_odds(opinions["score"]),
        "agrees": agrees,
        **_of_changes(mentions),
        **{name: each[mentions.index] for name, each in _of_company(every).items()},
        **_of_wording(mentions),
        **_of_neighbours(mentions, lexicon),
    }
    return revised, {name: np.asarray(each, float) for name, each in features.items()}


def _of_changes(mentions: pd.DataFrame) -> dict[str, list[bool]]:
    """How the words differ from those of the term that `link` matched."""
    shortened, swapped, beheaded = [], [], []
    for text, term, reason in mentions[["looked_up", "matched", "reason"]].to_numpy().tolist():
        own, listed, is_long = set(roots_of(text)), set(roots_of(term)), reason != "abbreviation"
        shortened.append(len(own) < len(listed))
        swapped.append(is_long and bool(own - listed) and bool(listed - own))
        # Acid lipase is no name of acid lipase disease.
        beheaded.append(is_long and shortened[-1] and own.isdisjoint(roots_of(head_of(term))))
    return {"shortened": shortened, "swapped": swapped, "beheaded": beheaded}


def _of_company(every: pd.DataFrame) -> dict[str, pd.Series]:
    """A document that is about a concept names it in several ways."""
    names = every.groupby(["document", "concept"])["key"].transform("nunique")
    return {
        "other_names": names > 1,
        "listed_in_document": every.groupby(["document", "concept"])["listed"].transform("any"),
        "listed_in_corpus": every.groupby("concept")["listed"].transform("any"),
    }


def _of_wording(mentions: pd.DataFrame) -> dict[str, pd.Series]:
    spelt, reason = mentions["looked_up"].map(words), mentions["reason"]
    return {
        **{each: reason == each for each in ("abbreviation", "rewritten", "derived", "reordered")},
        "one_word": spelt.map(len) == 1,
        "ends_in_adjective": mentions["looked_up"].map(_ADJECTIVE.search).notna(),
        "clause": spelt.map(lambda own: any(not is_content(w) and w not in _JOINTS for w in own)),
        "marks": mentions["term"].str.contains(r"[,;:/(]"),
        "long": spelt.map(len) > 2,
        "repeated": mentions["key"].duplicated(keep=False),
    }


def _of_neighbours(mentions: pd.DataFrame, lexicon: Lexicon) -> dict[str, pd.Series]:
    """Signs that the name goes on, to either side."""
    shares = head_shares(lexicon.terms)
    features = {"of_after": mentions["after"] == "of"}
    is_long = mentions["reason"] != "abbreviation"
    for side in ("before", "after"):
        word = mentions[side].str.lower()
        near = mentions[side].map(lambda own: bool(own) and is_content(own))
        features |= {
            f"word_{side}": near,
            f"known_word_{side}": near & word.map(bare).isin(shares.keys()),
            f"adjective_{side}": near & word.map(_ADJECTIVE.search).notna(),
            f"conjunction_{side}": is_long & word.isin(("and", "or")),
        }
    has_of = mentions["term"].str.contains(" of ")
    return features | {
        "head_after": features["word_after"] * mentions["after"].map(bare).map(shares).fillna(0),
        # In "deletion of chromosome 5" the object of "of" goes on.
        "object_goes_on": has_of & (features["word_after"] | features["conjunction_after"]),
    }


def _log_odds(scores: pd.Series) -> np.ndarray:
    return logit(scores.to_numpy(float).clip(1 - _SUREST, _SUREST))
