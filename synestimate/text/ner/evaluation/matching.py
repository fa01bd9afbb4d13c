"""Pairing found mentions with annotated ones."""

from collections import defaultdict
from collections.abc import Sequence

# Start, end and class.
Labelled = tuple[int, int, str]

MATCHINGS = ("partial", "exact")


def pair(truth: Sequence[Labelled], found: Sequence[Labelled], matching: str) -> dict[int, int]:
    """As many pairs of one class as can be made, with each mention in one at most.

    Returns a place in `found` for each place in `truth` that has a partner. A partial match shares
    a character, and an exact one shares all.
    """
    groups: dict[object, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, mentions in enumerate((truth, found)):
        for place, mention in enumerate(mentions):
            groups[mention if matching == "exact" else mention[2]][side].append(place)
    pairs: dict[int, int] = {}
    for own, theirs in groups.values():
        pairs |= _overlapping({i: truth[i] for i in own}, {i: found[i] for i in theirs})
    return pairs


def _overlapping(truth: dict[int, Labelled], found: dict[int, Labelled]) -> dict[int, int]:
    """The mention that ends first takes, of those it overlaps, the one that ends first.

    Any other partner of that one would overlap the rest too, so no pair is lost.
    """
    events = sorted(
        (mention[edge], not edge, side, place)
        for side, mentions in enumerate((truth, found))
        for place, mention in mentions.items()
        for edge in (0, 1)
    )
    waiting: tuple[dict[int, int], dict[int, int]] = ({}, {})
    pairs = {}
    for _, starts, side, place in events:
        others = waiting[1 - side]
        if starts:
            waiting[side][place] = (truth, found)[side][place][1]
        elif waiting[side].pop(place, None) is not None and others:
            partner = min(others, key=others.__getitem__)
            del others[partner]
            pairs[partner if side else place] = place if side else partner
    return pairs
