"""What each piece of evidence adds to the log odds that a match is right."""

WEIGHTS = {
    "always": 3.54,
    "one word": -0.15,
    "one common word": -0.46,
    "one very common word": -4.86,
    "one short word": 0.56,
    "three words": 0.84,
    "short symbol": -0.35,
    "derived": -0.9,
    "one derived word": -2.8,
    "one derived short word": -0.4,
    "of, rewritten": 0.68,
    "turned": -1.16,
    "of": -1.13,
    "in or to": -1.29,
    "the without of": -1.6,
    "verb": 0.29,
    "rewritten": -0.41,
    "unusual rule": -0.69,
    "unsafe rule": -0.06,
    "shortened": -1.21,
    "unlike": -2.26,
    "within names": -0.2,
    "shortened within names": -0.3,
    "rivals": -2.01,
    "shared end": -2.06,
    "shared start": -0.52,
    "parallel": 0.29,
    "taken": -1.69,
    "long list": -0.05,
    "adjectives": 2.57,
    "phrase in gap": -0.52,
    "over a comma": -1.11,
    "unfinished": -1.46,
    "inserted": -1.64,
    "hyphen before": -1.53,
    "hyphen after": -1.3,
    "modifies": -1.16,
    "one word modifies": 1.13,
    "adjective": 1.9,
    "ends in adjective": -0.09,
    "symbol": -4.26,
    "inexact": -0.7,
    "synonym": -0.51,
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
