"""What each piece of evidence adds to the log odds that a match is right."""

WEIGHTS = {
    "always": 3.54,
    "one word": -0.18,
    "one common word": -0.46,
    "one very common word": -4.92,
    "one short word": 0.59,
    "three words": 0.91,
    "short symbol": -0.41,
    "derived": -0.92,
    "one derived word": -2.75,
    "one derived short word": -0.41,
    "of, rewritten": 0.52,
    "turned": -0.74,
    "of": -0.91,
    "in or to": -1.35,
    "the without of": -1.35,
    "verb": 0.33,
    "rewritten": -0.45,
    "unusual rule": -0.69,
    "unsafe rule": 0.02,
    "shortened": -1.34,
    "unlike": -2.47,
    "within names": -0.21,
    "shortened within names": -0.24,
    "rivals": -1.95,
    "shared end": -2.0,
    "shared start": -0.36,
    "parallel": 0.21,
    "taken": -1.68,
    "long list": 0.01,
    "adjectives": 2.5,
    "phrase in gap": -0.56,
    "over a comma": -1.14,
    "unfinished": -1.72,
    "inserted": -1.67,
    "hyphen before": -1.43,
    "hyphen after": -1.2,
    "modifies": -0.93,
    "one word modifies": 0.97,
    "runs on": -1.29,
    "verb form": -0.74,
    "adjective": 1.87,
    "ends in adjective": 0.09,
    "turned list": -0.83,
    "symbol": -4.26,
    "inexact": -0.67,
    "synonym": -0.49,
    "also as listed": 2.59,
}

# Annotators pass over some sound matches, or take a longer mention, so none is certain. These are
# the most for a name as listed, and for any other.
CEILINGS = (0.89, 0.7)

# The rest multiply a probability. For an abbreviation of which only the last words are a link.
PART_OF_LONG_FORM = 0.6
# For a name inside another, where the hierarchy does not have it as the broader one.
PHRASE_IN_NAME, WORD_IN_NAME = 0.7, 0.3
# For a match of the index that a tagger passed over, and a tagger's that the index lacks.
UNTAGGED, TAGGED_ALONE = 0.7, 0.7
