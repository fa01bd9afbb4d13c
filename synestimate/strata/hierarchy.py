"""The branches of an ontology's is-a hierarchy, as strata."""

from collections import Counter

import pandas as pd

from synestimate._base.arguments import as_names, check_choice
from synestimate._base.errors import InputError
from synestimate._base.notices import Notice, counted
from synestimate._base.options import Names
from synestimate._base.paths import Location
from synestimate.terminology.entries import Terminology
from synestimate.terminology.hierarchy import Hierarchy
from synestimate.terminology.log import Log
from synestimate.terminology.options import reading_options
from synestimate.terminology.reading import open_inputs

SEVERAL = "(several branches)"
NO_BRANCH = "(no branch)"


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
    hierarchy = Hierarchy.of(opened)
    names = hierarchy.names
    if roots is not None and not as_names(roots):
        raise InputError("`roots` is empty.")
    tops = hierarchy.first_fork() if roots is None else hierarchy.find(as_names(roots))
    if not tops:
        raise InputError(f"The hierarchy of {opened.origin} never forks; name the roots to use.")

    branch_of, shared = dict.fromkeys(names, NO_BRANCH), set()
    for top, label in hierarchy.labels(tops).items():
        for concept in hierarchy.under(top, set(tops)):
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
