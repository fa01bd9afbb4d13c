"""The branches of an ontology's is-a hierarchy, as strata."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

import pandas as pd

from synestimate._base.arguments import as_names, check_choice
from synestimate._base.errors import InputError
from synestimate._base.notices import Notice, counted, some
from synestimate._base.options import Names
from synestimate._base.paths import Location
from synestimate.terminology.entries import Terminology
from synestimate.terminology.identifiers import standardise
from synestimate.terminology.log import Log
from synestimate.terminology.options import reading_options
from synestimate.terminology.reading import open_inputs
from synestimate.terminology.strings import fold_term

SEVERAL = "(several branches)"
NO_BRANCH = "(no branch)"

Children = Mapping[str, list[str]]


def branches(
    ontology: Location,
    roots: Names | None = None,
    *,
    several: str = "apart",
    encoding: str = "utf-8",
    format: str | None = None,
) -> pd.Series:
    """The branch that each concept of an ontology is in, for use as `strata`.

    A concept is in the branch of every root that it reaches by is-a links without passing another
    root. One that reaches none is in "(no branch)". Alternative identifiers are included.

    Args:
        ontology: an OBO, OBO Graph JSON, OWL, SKOS or MEDIC file.
        roots: the identifier or name at the top of each branch. By default, the first level from
            the top of the hierarchy that has more than one class.
        several: a concept in more than one branch is set "apart", in "(several branches)", or
            goes to the "first" of them in `roots`.
    """
    check_choice("several", [several], ("apart", "first"))
    log = Log()
    opened, *_ = open_inputs(
        ontology, reading_options({"encoding": encoding, "format": format}), log
    )
    if not isinstance(opened, Terminology) or not opened.parents:
        raise InputError(f"{opened.origin} has no is-a links, so it has no branches.")
    children = defaultdict(list)
    for child, parent in opened.parents:
        children[parent].append(child)
    names = _names(opened)
    tops = _first_fork(children) if roots is None else _find(as_names(roots), names, opened.origin)
    if not tops:
        raise InputError(f"The hierarchy of {opened.origin} never forks; name the roots to use.")

    branch_of, shared = dict.fromkeys(names, NO_BRANCH), set()
    for top, label in _labels(tops, names).items():
        for concept in _descendants(top, children, set(tops)):
            if branch_of[concept] == NO_BRANCH:
                branch_of[concept] = label
            else:
                shared.add(concept)
    if several == "apart":
        branch_of.update(dict.fromkeys(shared, SEVERAL))
    placed = f"put in {SEVERAL}" if several == "apart" else "each put in the first"
    note = Notice(
        "branch_counts",
        f"{opened.origin} has {counted(len(tops), 'branch', 'branches')}. Of its {len(names):,} "
        f"concepts, {len(shared):,} are in several and were {placed}; "
        f"{Counter(branch_of.values())[NO_BRANCH]:,} are in none.",
    )
    old = {old: branch_of[new] for old, new in opened.alternatives.items() if new in branch_of}
    result = pd.Series(old | branch_of, name="stratum").rename_axis("concept")
    result.attrs = {"notes": [note], "warnings": log.warnings}
    return result


def _names(ontology: Terminology) -> dict[str, str]:
    """Each class's name, in English if it has several; its identifier if it has none."""
    terms = ontology.terms[ontology.terms["preferred"]]
    if "language" in terms:
        terms = terms.sort_values("language", key=lambda tags: tags.str[:2].eq("en"), kind="stable")
    linked = (concept for link in ontology.parents for concept in link)
    names = {concept: concept for concept in (*ontology.terms["concept"].tolist(), *linked)}
    return names | dict(zip(terms["concept"].tolist(), terms["term"].tolist(), strict=True))


def _first_fork(children: Children) -> list[str]:
    level = set(children).difference(*children.values())
    passed: set[str] = set()
    while len(level) == 1:
        passed |= level
        level = set(children.get(level.pop(), ())) - passed
    return sorted(level)


def _find(roots: list[str], names: Mapping[str, str], origin: str) -> list[str]:
    by_id = {fold_term(standardise(concept)): concept for concept in names}
    by_name = defaultdict(list)
    for concept, name in names.items():
        by_name[fold_term(name)].append(concept)
    found = []
    for root in roots:
        key = fold_term(standardise(root.strip()))
        matches = [by_id[key]] if key in by_id else by_name[fold_term(root)]
        if not matches:
            raise InputError(f"{origin} has no class with the identifier or name {root!r}.")
        if len(matches) > 1:
            raise InputError(f"{root!r} names {some(matches)} in {origin}; give an identifier.")
        found.extend(matches)
    if not found:
        raise InputError("`roots` is empty.")
    return list(dict.fromkeys(found))


def _labels(tops: list[str], names: Mapping[str, str]) -> dict[str, str]:
    uses = Counter(fold_term(names[top]) for top in tops)
    return {
        top: names[top] if uses[fold_term(names[top])] == 1 else f"{names[top]} ({top})"
        for top in tops
    }


def _descendants(top: str, children: Children, stops: set[str]) -> Iterable[str]:
    found, waiting = {top}, [top]
    while waiting:
        new = [c for c in children.get(waiting.pop(), ()) if c not in found and c not in stops]
        found.update(new)
        waiting.extend(new)
    return found
