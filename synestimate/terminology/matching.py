"""Grouping identifiers by the links between them, without letting a bad link join two concepts."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Set
from typing import NamedTuple

from synestimate.terminology.identifiers import prefix_of


class Matching(NamedTuple):
    """The concept of each entry that has a sound link, and the entries whose links conflict."""

    concept_of: dict[str, str]
    ambiguous: set[str]


def match_entries(entries: Set[str], links: Iterable[tuple[str, str]]) -> Matching:
    """Join the entries that links connect, directly or through identifiers that no file lists."""
    neighbours: dict[str, set[str]] = defaultdict(set)
    subjects = set()
    for subject, target in links:
        if subject != target:
            subjects.add(subject)
            neighbours[subject].add(target)
            neighbours[target].add(subject)
    # A link that leads nowhere, such as one to a vocabulary that was not given, decides nothing.
    relevant = {
        n for n, near in neighbours.items() if n in entries or n in subjects or len(near) > 1
    }

    def forks(node: str) -> bool:
        # A hub such as Mondo may gather several entries of one source; an entry may not.
        near = neighbours[node] & relevant
        rivals = near if node in entries else {other for other in near if other not in entries}
        return len(rivals) > 1 and max(Counter(map(prefix_of, rivals)).values()) > 1

    forked = set(filter(forks, neighbours))
    sound = {node: near - forked for node, near in neighbours.items() if node not in forked}
    matching = Matching({}, {node for node in forked if node in entries})
    for group in _components(sound):
        members = [node for node in group if node in entries]
        if _is_chain(members, sound):
            matching.ambiguous.update(members)
        else:
            hub = min(group, key=lambda node: (-len(sound[node]), node not in subjects, node))
            if len(group) > 1:
                matching.concept_of.update(dict.fromkeys(members, hub))
    return matching


def _components(neighbours: Mapping[str, set[str]]) -> Iterator[list[str]]:
    seen: set[str] = set()
    for start in neighbours:
        if start not in seen:
            seen.add(start)
            group = [start]
            for node in group:
                group.extend(neighbours[node] - seen)
                seen.update(neighbours[node])
            yield group


def _is_chain(members: list[str], neighbours: Mapping[str, set[str]]) -> bool:
    """Whether two entries of one vocabulary meet only by way of several links."""
    by_prefix = defaultdict(list)
    for member in members:
        by_prefix[prefix_of(member)].append(neighbours[member] | {member})
    return any(not set.intersection(*near) for near in by_prefix.values())
