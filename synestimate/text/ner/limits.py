"""How large the input of a tagger may be."""

MAX_CLASSES = 60
# Each dictionary is one bit of a mask.
MAX_DICTIONARIES = 32
MAX_TERM_TOKENS = 20
MAX_TRAINING_CHARACTERS = 20_000_000
MAX_UNLABELLED_CHARACTERS = 200_000_000
MAX_SHUFFLES = 1_000_000
# Longer sentences and texts are tagged in parts.
LONGEST_SENTENCE_TOKENS = 250
LONGEST_PASSAGE_CHARACTERS = 200_000
