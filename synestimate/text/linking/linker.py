"""A terminology made ready for linking, with any models that improve it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from synestimate._base.notices import Notice, counted
from synestimate.text.corpora.passages import Link, Passage
from synestimate.text.lexicon import Lexicon
from synestimate.text.linking.choosing import LIKELY
from synestimate.text.linking.index import Index
from synestimate.text.linking.links import as_links
from synestimate.text.linking.matching import found_of, weigh
from synestimate.text.linking.short_forms import with_short_forms
from synestimate.text.linking.trained import Models, with_models
from synestimate.text.linking.weights import WEIGHTS
from synestimate.text.ner.tokens import tokenise


@dataclass(frozen=True, eq=False, repr=False)
class Linker:
    """Finds concepts in text. `build_linker` makes one, and `load_linker` reads one.

    Attributes:
        lexicon: the concepts and their terms.
        index: what was learnt from those.
        wanted: whether each concept is in the chosen branches.
        models: the normaliser and the tagger, if there are any.
        notes, warnings: what building it did to the input, and what needs attention.
    """

    lexicon: Lexicon
    index: Index
    wanted: np.ndarray
    models: Models | None = None
    notes: Sequence[Notice] = ()
    warnings: Sequence[Notice] = ()

    def __repr__(self) -> str:
        return f"A linker to {counted(int(self.wanted.sum()), 'concept')}"

    def link_passages(
        self, passages: Sequence[Passage], min_score: float = LIKELY
    ) -> list[list[Link]]:
        """The links of each passage, all at once and in this process."""
        tokens = tokenise([passage.text for passage in passages])
        if not len(tokens):
            return [[] for _ in passages]
        weighed = weigh(tokens, self.index, self.lexicon, self.wanted, WEIGHTS)
        found = with_short_forms(found_of(tokens, self.lexicon, weighed), tokens)
        if self.models:
            found = with_models(found, tokens, self.models, self.lexicon, self.wanted)
        kept = [each for each in found if each.score >= min_score]
        return as_links(kept, tokens, passages, self.lexicon.names)
