"""What missing synonyms cost on real text. Most of it needs the extra, `synestimate[text]`."""

from importlib import import_module
from typing import Any

from synestimate._base.errors import InputError

# Names are imported on first use, so that what needs no extra works without it.
_EXPORTS = {
    "Ablation": "ablation_result",
    "Example": "mentions",
    "Lexicon": "lexicon",
    "Match": "normalisers.base",
    "Normaliser": "normalisers.base",
    "Query": "mentions",
    "ablate": "ablation",
    "build_normaliser": "normalisers.registry",
    "evaluate": "scoring",
    "examples_of": "mentions",
    "find_abbreviations": "abbreviations",
    "index_corpus": "similarity",
    "load_normaliser": "normalisers.storage",
    "normalize": "linking",
    "plot_ablation": "ablation_plot",
    "read_corpus": "corpora.reading",
    "read_lexicon": "lexicon",
    "save_normaliser": "normalisers.storage",
    "score_pairs": "similarity",
}
_EXTRA_MODULES = ("sparse_dot_topn",)

__all__ = sorted(_EXPORTS)


class MissingExtraError(InputError, ImportError):
    """A package of the `text` extra is not installed."""


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    try:
        return getattr(import_module(f"{__name__}.{_EXPORTS[name]}"), name)
    except ModuleNotFoundError as error:
        if error.name not in _EXTRA_MODULES:
            raise
        raise MissingExtraError(
            f"This needs synestimate[text], as {error.name} is not installed. "
            'In a checkout, run: pip install ".[text]"'
        ) from None


def __dir__() -> list[str]:
    return __all__
