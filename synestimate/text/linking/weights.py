"""What each piece of evidence adds to the log odds that a match is right."""

WEIGHTS = {
    "always": 3.62,
    "one word": -0.2,
    "one common word": -0.47,
    "one very common word": -4.86,
    "one short word": 0.58,
    "three words": 0.84,
    "symbol": -4.19,
    "short symbol": -0.36,
    "derived": -0.94,
    "one derived word": -2.79,
    "one derived short word": -0.4,
    "of, rewritten": 0.65,
    "turned": -1.17,
    "of": -1.17,
    "in or to": -1.31,
    "the without of": -1.59,
    "verb": 0.3,
    "rewritten": -0.38,
    "unusual rule": -0.71,
    "unsafe rule": -0.06,
    "shortened": -1.36,
    "unlike": -2.29,
    "within names": -0.22,
    "shortened within names": -0.23,
    "rivals": -2.04,
    "shared end": -1.97,
    "shared start": -0.49,
    "parallel": 0.11,
    "taken": -1.5,
    "long list": -0.2,
    "adjectives": 2.21,
    "phrase in gap": -0.36,
    "over a comma": -1.12,
    "unfinished": -1.46,
    "inserted": -1.66,
    "hyphen before": -1.6,
    "hyphen after": -1.31,
    "modifies": -1.18,
    "one word modifies": 1.17,
    "adjective": 1.9,
    "ends in adjective": -0.1,
    "inexact": -0.67,
    "synonym": -0.54,
    "also as listed": 2.54,
}

# Annotators pass over some sound matches, or take a longer mention, so none is certain. These are
# the most for a name as listed, and for any other.
CEILINGS = (0.89, 0.71)

# The rest multiply a probability. For an abbreviation of which only the last words are a link.
PART_OF_LONG_FORM = 0.6
# For a name inside another, where the hierarchy does not have it as the broader one.
PHRASE_IN_NAME, WORD_IN_NAME = 0.7, 0.3
# For a match of the index that a tagger passed over.
UNTAGGED = 0.4
