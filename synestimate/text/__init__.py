"""What missing synonyms cost on real text. The normalisers need the extra, `synestimate[text]`.

No module imports from a line below its own:

    archives, counts, trie, bags                   saved files, token vectors, finding many phrases
    language/, corpora/                            English, and formats
    lexicon, queries, examples                     a terminology, and mentions to look up in it
    normalisers/, ner/                             mention → concept, and text → mentions
    linking/, scoring                              text → concepts, and judging a normaliser
    harvest/, ablation, similarity/                the experiments
"""

from typing import Any

import lazy_loader

from synestimate._base.errors import InputError

_EXTRA_MODULES = ("sparse_dot_topn",)

# The stub beside this file lists the names. What needs no extra works without it.
_imported, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


class MissingExtraError(InputError, ImportError):
    """A package of the `text` extra is not installed."""


def __getattr__(name: str) -> Any:
    try:
        return _imported(name)
    except ModuleNotFoundError as error:
        if error.name not in _EXTRA_MODULES:
            raise
        raise MissingExtraError(
            f"This needs synestimate[text], as {error.name} is not installed. "
            'In a checkout, run: pip install ".[text]"'
        ) from None
