"""The classes of mention: which a corpus has, which names mean one class, and which come first.

A class's *role* is the one of Collier et al.'s six that it stands for, as ggp does for gene.
"""

from collections import Counter
from collections.abc import Collection, Sequence

from synestimate._base.errors import InputError
from synestimate._base.limits import MAX_CLASSES, check_limit
from synestimate._base.notices import Notice, counted, some
from synestimate.text.corpora.documents import Corpus, Document

# In the order of Collier et al.'s priority list, each with the names that corpora use for it.
ROLES = {
    "disease": ("ds", "diseases", "disorder", "diseaseorphenotypicfeature"),
    "phenotype": ("ph", "phenotypes", "bf"),
    "gene": ("gg", "genes", "ggp", "protein", "geneorgeneproduct"),
    "chemical": ("cd", "chemicals", "ched", "drug", "chemicalentity"),
    "anatomy": ("an",),
    "organism": ("or", "organisms", "species", "organismtaxon"),
}
# The class of a mention whose tag has no type.
UNTYPED_CONLL, UNTYPED_OPENNLP = UNTYPED = ("entity", "default")
MODIFIER = "modifier"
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


def place_to_label(name: str, classes: Sequence[str]) -> int:
    """As `place_among`, but where there is one class, and either side is untyped, it is that."""
    untyped = len(classes) == 1 and (classes[0] in UNTYPED or name in UNTYPED)
    return 0 if untyped and role_of(name) != MODIFIER else place_among(name, classes)


def as_spelt(name: str, classes: Sequence[str]) -> str:
    """What these classes call it, such as ggp for gene; the name itself if they lack it."""
    return [*classes, name][place_among(name, classes)]


def by_priority(classes: Sequence[str], priority: Sequence[str] = ()) -> list[str]:
    """First the classes in `priority`, then those of `ROLES` in its order, and then the rest."""
    if unknown := [name for name in priority if place_among(name, classes) < 0]:
        raise InputError(
            f"The priority list has {some(unknown)}; the classes are {some(classes, 12)}."
        )
    chosen = [classes[place_among(name, classes)] for name in priority]
    known = [name for role in ROLES for name in classes if role_of(name) == role]
    return list(dict.fromkeys([*chosen, *known, *classes]))


def types_in(documents: Sequence[Document]) -> list[str]:
    return sorted({mention.type for document in documents for mention in document.mentions})


def classes_of(documents: Sequence[Document]) -> list[str]:
    """The same, for a tagger, which needs one at least and can learn only so many."""
    classes = types_in(documents)
    if not classes:
        raise InputError("There is no annotated mention to learn from or to score against.")
    check_limit(len(classes), MAX_CLASSES, "classes", "Choose some with --types.")
    return classes


def of_types(corpus: Corpus, types: Collection[str]) -> Corpus:
    """The corpus with only the mentions of these classes, in any letter case."""
    wanted = {name.casefold() for name in types}
    present = Counter(mention.type for mention in corpus.mentions)
    others = {name: count for name, count in present.items() if name.casefold() not in wanted}
    if len(others) == len(present):
        raise InputError(
            f"No mention is of type {some(types)}. The types are {some(sorted(present), 12)}."
        )
    documents = [
        document._replace(mentions=tuple(m for m in document.mentions if m.type not in others))
        for document in corpus.documents
    ]
    notes = list(corpus.notes)
    if others:
        amount = counted(sum(others.values()), "mention")
        notes.append(
            Notice(
                "other_types_left_out",
                f"Left out {amount} of other types: {some(sorted(others), 12)}.",
            )
        )
    if absent := wanted - {name.casefold() for name in present}:
        notes.append(Notice("type_absent", f"No mention is of type {some(sorted(absent))}."))
    return Corpus(documents, corpus.problems, notes)


def twins_joined(corpus: Corpus) -> Corpus:
    """Classes that differ only in case are one, under the commonest spelling."""
    uses = Counter(mention.type for mention in corpus.mentions)
    spelling = {name.casefold(): name for name, _ in reversed(uses.most_common())}
    twins = [f"{name} as {own}" for name in uses if (own := spelling[name.casefold()]) != name]
    if not twins:
        return corpus
    documents = [
        each._replace(
            mentions=tuple(m._replace(type=spelling[m.type.casefold()]) for m in each.mentions)
        )
        for each in corpus.documents
    ]
    said = f"Read classes that differ only in case as one: {some(twins)}."
    return Corpus(documents, corpus.problems, [*corpus.notes, Notice("class_twins", said)])
