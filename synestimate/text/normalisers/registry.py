"""The normalisers by name, and building one."""

from collections.abc import Sequence
from importlib import import_module
from inspect import isabstract

from synestimate._base.arguments import whole
from synestimate._base.errors import InputError
from synestimate._base.limits import MAX_SEED
from synestimate._base.notices import Notice
from synestimate.text.examples import Example, as_examples
from synestimate.text.lexicon import Lexicon, read_lexicon
from synestimate.text.normalisers.base import Normaliser
from synestimate.text.normalisers.boolean import Boolean
from synestimate.text.normalisers.cosine import Cosine
from synestimate.text.normalisers.learned import LearnedRanking
from synestimate.text.normalisers.reranking.normaliser import Reranker
from synestimate.text.normalisers.variant import VariantGeneration

Kind = str | type[Normaliser]

NORMALISERS: dict[str, type[Normaliser]] = {
    "boolean": Boolean,
    "variants": VariantGeneration,
    "cosine": Cosine,
    "learned": LearnedRanking,
    "reranker": Reranker,
}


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
    lexicon: Lexicon,
    training: Sequence[Example] = (),
    development: Sequence[Example] = (),
    *,
    seed: int = 0,
) -> Normaliser:
    """Index a lexicon, and learn from the examples if there are any."""
    chosen = normaliser_class(kind)
    training = as_examples("training", training)
    development = as_examples("development", development)
    check_training(chosen, training, seed)
    normaliser = chosen(read_lexicon(lexicon))
    if training or development:
        normaliser.train(training, development, seed)
    return normaliser
