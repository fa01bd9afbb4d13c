"""An ontology's is-a hierarchy: finding classes in it, and what lies under them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Self

from synestimate._base.errors import InputError
from synestimate._base.notices import some
from synestimate.terminology.entries import Terminology
from synestimate.terminology.identifiers import standardise
from synestimate.terminology.strings import fold_term


@dataclass(frozen=True, eq=False)
class Hierarchy:
    """`names` has each class's name, in English if it has several, or else its identifier."""

    origin: str
    names: Mapping[str, str]
    children: Mapping[str, list[str]]

    @classmethod
    def of(cls, ontology: Terminology) -> Self:
        children = defaultdict(list)
        for child, parent in ontology.parents:
            children[parent].append(child)
        terms = ontology.terms
        named = terms[terms["preferred"]] if "preferred" in terms else terms[:0]
        if "language" in named:
            named = named.sort_values(
                "language", key=lambda tags: tags.str[:2].eq("en"), kind="stable"
            )
        linked = (concept for link in ontology.parents for concept in link)
        names = {concept: concept for concept in (*terms["concept"].tolist(), *linked)}
        names |= dict(zip(named["concept"].tolist(), named["term"].tolist(), strict=True))
        return cls(ontology.origin, names, dict(children))

    @property
    def roots(self) -> set[str]:
        return set(self.children).difference(*self.children.values())

    def first_fork(self) -> list[str]:
        """The first level from the top that has more than one class."""
        level, passed = self.roots, set[str]()
        while len(level) == 1:
            passed |= level
            level = set(self.children.get(level.pop(), ())) - passed
        return sorted(level)

    def find(self, wanted: Collection[str]) -> list[str]:
        """The class that each identifier or name stands for."""
        by_id = {fold_term(standardise(concept)): concept for concept in self.names}
        by_name = defaultdict(list)
        for concept, name in self.names.items():
            by_name[fold_term(name)].append(concept)
        found = []
        for each in wanted:
            key = fold_term(standardise(each.strip()))
            matches = [by_id[key]] if key in by_id else by_name[fold_term(each)]
            if not matches:
                raise InputError(
                    f"{self.origin} has no class with the identifier or name {each!r}."
                )
            if len(matches) > 1:
                raise InputError(
                    f"{each!r} names {some(matches)} in {self.origin}; give an identifier."
                )
            found.extend(matches)
        return list(dict.fromkeys(found))

    def labels(self, tops: Collection[str]) -> dict[str, str]:
        """Their names, with the identifier where two are alike."""
        names = self.names
        uses = Counter(fold_term(names[top]) for top in tops)
        return {
            top: names[top] if uses[fold_term(names[top])] == 1 else f"{names[top]} ({top})"
            for top in tops
        }

    def under(self, top: str, stops: Collection[str] = ()) -> set[str]:
        """A class, and all that reach it without passing one of `stops`."""
        found, waiting = {top}, [top]
        while waiting:
            below = self.children.get(waiting.pop(), ())
            new = [child for child in below if child not in found and child not in stops]
            found.update(new)
            waiting.extend(new)
        return found
