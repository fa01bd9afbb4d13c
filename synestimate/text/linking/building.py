"""From a terminology, and any corpus or models, to a linker."""

from collections.abc import Collection
from dataclasses import replace
from os import PathLike
from typing import TypeAlias

import numpy as np

from synestimate._base.arguments import check_kind, names_of, whole
from synestimate._base.errors import InputError
from synestimate._base.limits import MAX_SEED, MAX_TERM_TOKENS
from synestimate._base.notices import Notice, counted, some
from synestimate._base.progress import Report, reporter
from synestimate.text.corpora.classes import as_spelt, of_types, place_among
from synestimate.text.corpora.documents import Corpus, describe_problems
from synestimate.text.corpora.files import Locations
from synestimate.text.corpora.reading import read_annotated
from synestimate.text.examples import Splits, read_splits
from synestimate.text.lexicon import Lexicon, LexiconSource, read_lexicon
from synestimate.text.linking.ancestry import in_branches
from synestimate.text.linking.index import build_index
from synestimate.text.linking.linker import Linker
from synestimate.text.linking.storage import load_linker
from synestimate.text.linking.trained import Models
from synestimate.text.ner.labels import check_training_size
from synestimate.text.ner.registry import train
from synestimate.text.ner.resources import Dictionary, Resources
from synestimate.text.ner.tagger import Tagger, check_tagger
from synestimate.text.normalisers.base import Normaliser

LinkerSource: TypeAlias = Linker | LexiconSource

_CLASS = "term"


def build_linker(
    terminology: LinkerSource,
    *,
    branch: str | Collection[str] = (),
    training: Corpus | Locations | None = None,
    tagger: Tagger | None = None,
    normaliser: Normaliser | str | None = None,
    types: str | Collection[str] = (),
    seed: int = 0,
    progress: bool | Report | None = None,
) -> Linker:
    """Learn from a terminology's own synonyms how its names vary, and index them.

    Args:
        terminology: a `Lexicon`, or what `read_lexicon` reads. Or a linker, or its .npz file,
            which keeps whatever the other arguments do not replace.
        branch: the identifiers or names of classes. Only they and those under them are reported.
        training: annotated documents, from which a tagger and a normaliser are learnt.
        tagger: finds further mentions, in place of one that is learnt.
        normaliser: gives those their concepts, or without a tagger reviews the index's. A name,
            such as "cosine", is built and trained here; the default is the reranker.
        types: the only classes to use, of the tagger or else of the training corpus.
        seed: for what training draws at random.
        progress: True, False, or a function for each line. By default only long work reports.
    """
    whole("seed", seed, 0, MAX_SEED)
    report, branches = reporter(progress), names_of(branch or (), "branches")
    types = names_of(types, "classes")
    if types and tagger is None and training is None:
        raise InputError("--types chooses among the classes of --tagger or --train; give one.")
    if tagger is not None:
        check_tagger(tagger)
    classes = _classes(tagger, types) if tagger else [_CLASS]
    check_kind(normaliser, Normaliser | str | None, "a normaliser, or the name of one")
    if training is not None and not isinstance(training, Corpus):
        training = read_annotated(training, types=() if tagger else types)
    elif training and types and not tagger:
        training = of_types(training, types)
    if training and not tagger:
        check_training_size(training.documents)

    # Indexing and training take time, so what can fail is tried first.
    given = load_linker(saved) if (saved := saved_index(terminology)) else terminology
    lexicon = given.lexicon if isinstance(given, Linker) else read_lexicon(given)
    wanted = in_branches(lexicon, branches)
    if isinstance(normaliser, Normaliser):
        _check_concepts(normaliser, lexicon)
    notes, warnings = [*lexicon.notes], [*lexicon.warnings]
    splits = _examples(training, lexicon, notes, warnings)
    if isinstance(given, Linker):
        linker = replace(given, wanted=wanted) if branches else given
    else:
        report("Indexing the terminology")
        linker = Linker(lexicon, build_index(lexicon), wanted)
        notes += _left_out(linker)
    if not (tagger or training or normaliser):
        return replace(linker, notes=notes, warnings=warnings)

    old = linker.models
    if not isinstance(normaliser, Normaliser):
        # Only now is the `text` extra needed.
        from synestimate.text import build_normaliser

        if old and not (normaliser or splits.training):
            normaliser = old.normaliser
        else:
            report("Building the normaliser")
            kind = normaliser or "reranker"
            normaliser = build_normaliser(kind, lexicon, splits.training, seed=seed)
    if training and not tagger:
        tagger = train_tagger(lexicon, training, seed, report)
    elif old and not tagger:
        tagger, classes = old.tagger, list(old.types)
    if len(classes) > 1 and not types:
        said = f"Using all of {', '.join(classes)}; choose with --types."
        warnings.append(Notice("all_classes_used", said))
    return replace(
        linker, models=Models(normaliser, tagger, classes), notes=notes, warnings=warnings
    )


def saved_index(terminology: object) -> str | PathLike[str] | None:
    """The path, if this is one that names a saved linker."""
    alone = (
        terminology[0] if isinstance(terminology, list) and len(terminology) == 1 else terminology
    )
    named = isinstance(alone, str | PathLike) and str(alone).lower().endswith(".npz")
    return alone if named and isinstance(alone, str | PathLike) else None


def train_tagger(lexicon: Lexicon, corpus: Corpus, seed: int, report: Report) -> Tagger:
    """A tagger with the terminology as its dictionary, and all the corpus's classes as one."""
    documents = [
        document._replace(mentions=tuple(m._replace(type=_CLASS) for m in document.mentions))
        for document in corpus.documents
    ]
    dictionary = Dictionary("terminology", _CLASS, lexicon.terms)
    resources = Resources([dictionary], [document.text for document in documents])
    return train(documents, resources, seed=seed, progress=report)


def _left_out(linker: Linker) -> list[Notice]:
    terms = linker.lexicon.terms
    rows = np.setdiff1d(np.arange(len(terms)), linker.index.term).tolist()
    said = (
        f"Cannot find {counted(len(rows), 'term')} with over {MAX_TERM_TOKENS} words, or with only "
        f"numbers and words such as 'and': {some([repr(terms[row][:40]) for row in rows], 3)}."
    )
    return [Notice("terms_too_long", said)] if rows else []


def _classes(tagger: Tagger, types: Collection[str]) -> list[str]:
    if unknown := [name for name in types if place_among(name, tagger.classes) < 0]:
        raise InputError(
            f"The tagger has no class {some(unknown)}; it has {some(tagger.classes, 12)}."
        )
    return [as_spelt(name, tagger.classes) for name in types] or list(tagger.classes)


def _check_concepts(normaliser: Normaliser, lexicon: Lexicon) -> None:
    if strange := [each for each in normaliser.lexicon.concepts if each not in lexicon.place_of]:
        raise InputError(
            f"The normaliser has concepts that this terminology lacks ({some(strange, 3)}); "
            "train it again."
        )


def _examples(
    corpus: Corpus | None, lexicon: Lexicon, notes: list[Notice], warnings: list[Notice]
) -> Splits:
    if corpus and not any(mention.identifiers for mention in corpus.mentions):
        said = "The corpus names no concepts, so the normaliser is not trained."
        notes += [*corpus.notes, Notice("training_unused", said)]
        warnings += describe_problems(corpus.problems)
        corpus = None
    splits = read_splits(lexicon, None, corpus, None)
    notes += splits.notes
    warnings += [*describe_problems(splits.problems), *splits.warnings]
    return splits
