"""Which of the paper's six classes a corpus's or a dictionary's class is, if any."""

from collections.abc import Sequence

from synestimate._base.errors import InputError
from synestimate._base.notices import some

# In the order of the paper's priority list, each with the names that corpora use for it.
ROLES = {
    "disease": ("ds", "diseases", "disorder", "diseaseorphenotypicfeature"),
    "phenotype": ("ph", "phenotypes", "bf"),
    "gene": ("gg", "genes", "ggp", "protein", "geneorgeneproduct"),
    "chemical": ("cd", "chemicals", "ched", "drug", "chemicalentity"),
    "anatomy": ("an",),
    "organism": ("or", "organisms", "species", "organismtaxon"),
}
_ROLE_OF = {name: role for role, names in ROLES.items() for name in names}


def role_of(name: str) -> str:
    """A class that is none of the six has its own name, in lower case and as BRAT spells it."""
    plain = "_".join(name.casefold().split())
    return _ROLE_OF.get(plain, plain)


def place_among(name: str, classes: Sequence[str]) -> int:
    """The class of that name, or else of that role; −1 if there is none."""
    for spell in (str, str.casefold, role_of):
        if spell(name) in (spelt := list(map(spell, classes))):
            return spelt.index(spell(name))
    return -1


def by_priority(classes: Sequence[str], priority: Sequence[str] = ()) -> list[str]:
    """First the classes in `priority`, then the paper's in its order, and then the rest."""
    if unknown := [name for name in priority if place_among(name, classes) < 0]:
        raise InputError(
            f"The priority list has {some(unknown)}; the classes are {some(classes, 12)}."
        )
    chosen = [classes[place_among(name, classes)] for name in priority]
    known = [name for role in ROLES for name in classes if role_of(name) == role]
    return list(dict.fromkeys([*chosen, *known, *classes]))
