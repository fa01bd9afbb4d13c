"""The normalisers by name: building one, and keeping it with its lexicon in a file."""

from collections.abc import Sequence
from importlib import import_module
from inspect import isabstract

import numpy as np

from synestimate._base.arguments import whole
from synestimate._base.errors import InputError
from synestimate._base.limits import MAX_SEED
from synestimate._base.notices import Notice
from synestimate._base.paths import Location, path_of
from synestimate.text.archives import open_archive, save_archive
from synestimate.text.examples import Example, as_examples
from synestimate.text.lexicon import Lexicon, LexiconSource, read_lexicon
from synestimate.text.normalisers.base import Normaliser, State
from synestimate.text.normalisers.first_version import upgraded, with_inputs
from synestimate.text.normalisers.learned import LearnedRanking
from synestimate.text.normalisers.reranking.normaliser import Reranker
from synestimate.text.normalisers.untrained import Boolean, Cosine, VariantGeneration

Kind = str | type[Normaliser]

NORMALISERS: dict[str, type[Normaliser]] = {
    "boolean": Boolean,
    "variants": VariantGeneration,
    "cosine": Cosine,
    "learned": LearnedRanking,
    "reranker": Reranker,
}
# Saved weights depend on tokens and features, so a change to those needs a new version.
_VERSION = 3
_STATE = "state/"
_FOR_EXPORTS = ("scopes", "own_identifiers", "sources")


def normaliser_class(kind: Kind) -> type[Normaliser]:
    """The class for a built-in name, for "module:Class", or the class itself."""
    found: object = kind
    if isinstance(kind, str):
        found = _imported(kind) if ":" in kind else NORMALISERS.get(kind.lower())
    if not (isinstance(found, type) and issubclass(found, Normaliser)) or isabstract(found):
        raise InputError(
            f"A normaliser must be one of {', '.join(NORMALISERS)}, or a subclass of Normaliser "
            f"that defines rank (as module:Class on the command line); got {kind!r}."
        )
    return found


def _imported(path: str) -> object:
    module, _, name = path.partition(":")
    try:
        return getattr(import_module(module), name, None)
    except (ImportError, TypeError, ValueError) as error:
        raise InputError(f"Cannot import {path}: {error}. Is its folder on PYTHONPATH?") from None


def name_of(kind: type[Normaliser]) -> str:
    return next((name for name, own in NORMALISERS.items() if own is kind), kind.__name__)


def check_training(kind: type[Normaliser], training: Sequence[Example], seed: int) -> None:
    if kind.needs_training and not training:
        raise InputError(
            f"The normaliser {name_of(kind)!r} needs training mentions with identifiers (--train)."
        )
    whole("seed", seed, 0, MAX_SEED)


def unused_training(kinds: Sequence[type[Normaliser]]) -> list[Notice]:
    """A note, if none of these normalisers has a use for training mentions."""
    if any(kind.train is not Normaliser.train for kind in kinds):
        return []
    return [
        Notice(
            "training_unused",
            f"Nothing is learnt from the training mentions by {', '.join(map(name_of, kinds))}.",
        )
    ]


def build_normaliser(
    kind: Kind,
    lexicon: LexiconSource,
    training: Sequence[Example] = (),
    development: Sequence[Example] = (),
    *,
    seed: int = 0,
) -> Normaliser:
    """Index a lexicon, and learn from the examples if there are any.

    Args:
        kind: reranker, boolean, variants, cosine or learned; or a subclass of `Normaliser`.
        lexicon: a `Lexicon`, or what `read_lexicon` reads.
        training: what to learn from, as `examples_of` gives it.
        development: more of the same, by which the learned ranking stops early.
        seed: for what training draws at random.
    """
    chosen = normaliser_class(kind)
    training = as_examples("training", training)
    development = as_examples("development", development)
    check_training(chosen, training, seed)
    normaliser = chosen(read_lexicon(lexicon))
    if training or development:
        normaliser.train(training, development, seed)
    return normaliser


def save_normaliser(normaliser: Normaliser, path: Location) -> None:
    """Write a normaliser to a NumPy .npz file, which holds no code.

    The file holds the whole lexicon, so the terminology's licence applies to it.
    """
    lexicon = normaliser.lexicon
    header = {
        "normaliser": name_of(type(normaliser)),
        "concepts": list(lexicon.concepts),
        "terms": list(lexicon.terms),
        "parents": list(lexicon.parents),
        "alternatives": dict(lexicon.alternatives),
        **{name: getattr(lexicon, name) for name in _FOR_EXPORTS},
    }
    arrays = {
        "concept_of": lexicon.concept_of,
        "preferred": lexicon.preferred,
        **{_STATE + name: np.asarray(array) for name, array in normaliser.state().items()},
    }
    save_archive(path, "normaliser", _VERSION, header, arrays)


def load_normaliser(path: Location, kind: Kind | None = None) -> Normaliser:
    """Read what `save_normaliser` wrote.

    A plug-in's class must be given as `kind`: a file never chooses code to import.
    """
    with open_archive(path, "normaliser", _VERSION) as (header, arrays):
        chosen = _class_for(header["normaliser"], kind, path_of(path).name)
        normaliser = chosen(
            Lexicon(
                header["concepts"],
                header["terms"],
                arrays["concept_of"],
                arrays["preferred"],
                header["alternatives"],
                parents=[(child, parent) for child, parent in header.get("parents", ())],
                **{name: header[name] for name in _FOR_EXPORTS if header["version"] > 1},
            )
        )
        state: State = {k.removeprefix(_STATE): arrays[k] for k in arrays if k.startswith(_STATE)}
        if header["version"] == 1 and issubclass(chosen, LearnedRanking | Reranker):
            state = upgraded(state, normaliser.lexicon)
        if header["version"] < 3 and issubclass(chosen, Reranker):
            state = with_inputs(state)
        normaliser.restore(state)
    return normaliser


def _class_for(saved: str, kind: Kind | None, file: str) -> type[Normaliser]:
    chosen = normaliser_class(kind) if kind else NORMALISERS.get(saved)
    if chosen is None or name_of(chosen) != saved:
        raise InputError(f"{file} holds the normaliser {saved!r}; name that one to load it.")
    return chosen
