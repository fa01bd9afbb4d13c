"""Grouping identifiers by the links between them, without letting a bad link join two concepts."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Set
from typing import NamedTuple

from synestimate.terminology.identifiers import prefix_of

Pairs = Collection[tuple[str, str]]
Graph = dict[str, set[str]]


class Matching(NamedTuple):
    """The concept of each entry with a sound link, those whose links conflict, and sound links."""

    concept_of: dict[str, str]
    ambiguous: set[str]
    neighbours: Graph


def match_entries(entries: Set[str], links: Pairs, denied: Pairs = ()) -> Matching:
    """Join the entries that links connect, directly or through identifiers that no file lists."""
    neighbours = _graph(links, denied)
    conflicts = list(_forks(entries, neighbours))
    _cut(neighbours, conflicts)
    conflicts += _separate(neighbours, denied)
    ambiguous = {node for node, _ in conflicts if node in entries}
    concept_of: dict[str, str] = {}
    subjects = {subject for subject, _ in links}
    for group in components(neighbours):
        members = [node for node in group if node in entries]
        if _is_chain(members, neighbours):
            ambiguous.update(members)
        elif len(group) > 1:
            concept_of.update(dict.fromkeys(members, _hub(group, neighbours, subjects)))
    return Matching(concept_of, ambiguous.difference(concept_of), neighbours)


def merge_linked(links: Pairs, denied: Pairs) -> dict[str, str]:
    """The concept of each identifier, where every link is believed unless a denial forbids it."""
    neighbours = _graph(links, denied)
    _separate(neighbours, denied)
    subjects = {subject for subject, _ in links}
    concept_of: dict[str, str] = {}
    for group in components(neighbours):
        concept_of.update(dict.fromkeys(group, _hub(group, neighbours, subjects)))
    return concept_of


def components(neighbours: Graph) -> Iterator[list[str]]:
    seen: set[str] = set()
    for start in neighbours:
        if start not in seen:
            seen.add(start)
            group = [start]
            for node in group:
                group.extend(neighbours[node] - seen)
                seen.update(neighbours[node])
            yield group


def _graph(links: Pairs, denied: Pairs) -> Graph:
    neighbours: Graph = defaultdict(set)
    for subject, target in links:
        if subject != target:
            neighbours[subject].add(target)
            neighbours[target].add(subject)
    _cut(neighbours, denied)
    return dict(neighbours)


def _cut(neighbours: Graph, links: Iterable[tuple[str, str]]) -> None:
    for one, other in links:
        neighbours.get(one, set()).discard(other)
        neighbours.get(other, set()).discard(one)


def _hub(group: list[str], neighbours: Graph, subjects: Set[str]) -> str:
    return min(group, key=lambda node: (-len(neighbours[node]), node not in subjects, node))


def _forks(entries: Set[str], neighbours: Graph) -> Iterator[tuple[str, str]]:
    """The links from one identifier to several of one vocabulary."""
    given = set(map(prefix_of, entries))
    for node, near in neighbours.items():
        rivals = defaultdict(list)
        for other in near if len(near) > 1 else ():
            prefix = prefix_of(other)
            # A hub such as Mondo may gather several entries of one source; an entry may not.
            # Nor does a link count that ends at an identifier which its own file no longer has.
            if other in entries:
                counts = node in entries
            else:
                counts = prefix not in given or len(neighbours[other]) > 1
            if counts:
                rivals[prefix].append(other)
        yield from ((node, other) for same in rivals.values() if len(same) > 1 for other in same)


def _separate(neighbours: Graph, denied: Pairs) -> list[tuple[str, str]]:
    """Cut the routes between each denied pair whole, as nothing tells which of their links errs."""
    cut: list[tuple[str, str]] = []
    while denied:
        group_of = {node: group[0] for group in components(neighbours) for node in group}
        denied = [(a, b) for a, b in denied if a != b and group_of.get(a, a) == group_of.get(b, b)]
        links = [link for pair in denied for link in _shortest_routes(neighbours, *pair)]
        _cut(neighbours, links)
        cut += [*links, *((other, one) for one, other in links)]
    return cut


def _shortest_routes(neighbours: Graph, start: str, end: str) -> Iterator[tuple[str, str]]:
    layers, seen = [{start}], {start}
    while end not in seen:
        layers.append({other for node in layers[-1] for other in neighbours[node]} - seen)
        seen |= layers[-1]
    ahead = {end}
    for layer in reversed(layers[:-1]):
        links = [(other, node) for node in ahead for other in neighbours[node] & layer]
        ahead = {other for other, _ in links}
        yield from links


def _is_chain(members: list[str], neighbours: Graph) -> bool:
    """Whether two entries of one vocabulary meet only by way of several links."""
    by_prefix = defaultdict(list)
    for member in members:
        by_prefix[prefix_of(member)].append(neighbours[member] | {member})
    return any(not set.intersection(*near) for near in by_prefix.values())
