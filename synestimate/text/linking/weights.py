"""What each piece of evidence adds to the log odds that a match is right."""

WEIGHTS = {
    "always": 3.58,
    "one word": -0.17,
    "one common word": -0.47,
    "one very common word": -4.84,
    "one short word": 0.58,
    "three words": 0.85,
    "short symbol": -0.35,
    "derived": -0.93,
    "one derived word": -2.79,
    "one derived short word": -0.4,
    "of, rewritten": 0.67,
    "turned": -1.18,
    "of": -1.12,
    "in or to": -1.27,
    "the without of": -1.58,
    "verb": 0.31,
    "rewritten": -0.44,
    "unusual rule": -0.69,
    "unsafe rule": -0.09,
    "shortened": -1.2,
    "unlike": -2.22,
    "within names": -0.19,
    "shortened within names": -0.3,
    "rivals": -2.01,
    "shared end": -2.0,
    "shared start": -0.54,
    "parallel": 0.25,
    "taken": -1.52,
    "long list": -0.24,
    "adjectives": 2.2,
    "phrase in gap": -0.29,
    "over a comma": -1.11,
    "unfinished": -1.42,
    "inserted": -1.66,
    "hyphen before": -1.58,
    "hyphen after": -1.29,
    "modifies": -1.17,
    "one word modifies": 1.14,
    "adjective": 1.91,
    "ends in adjective": -0.09,
    "symbol": -4.29,
    "inexact": -0.66,
    "synonym": -0.53,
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
