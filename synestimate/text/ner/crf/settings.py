"""The default tagger's settings. `benchmarks/ner_settings.py` compares them with their rivals."""

from typing import NamedTuple


class Settings(NamedTuple):
    """How the network is built and trained, and how its scores become mentions.

    Attributes:
        units: the size of a token's input, and of each direction's output.
        passes: over the corpus; fewer are made over a large one.
        feature_dropout: high, so that the network learns to do without knowing a word.
        least_score: of a mention that is reported.
        long_form_weight: how far a short form leans to the class of its long form.
    """

    units: int = 48
    passes: int = 30
    feature_dropout: float = 0.6
    least_score: float = 0.4
    long_form_weight: float = 2.0
