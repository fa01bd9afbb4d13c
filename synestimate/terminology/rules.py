"""The names of the cleaning rules, and the stop words that two of them mask."""

REWRITE_RULES = (
    "inversion",
    "possessives",
    "angular-brackets",
    "outer-brackets",
    "nos",
    "punctuation",
    "collapse",
)
SUPPRESSION_RULES = (
    "non-english",
    "at-sign",
    "single-character",
    "classification",
    "ec-numbers",
    "dosage",
    "term-types",
)
RULES = (*REWRITE_RULES, *SUPPRESSION_RULES)

# A stand-in for PubMed's list. It leaves out "a" and "i" (hepatitis A, type I) and the words that
# change a meaning: "with", "without", "or", "no", "not".
STOP_WORDS = (
    *("an", "and", "as", "at", "by", "due", "for", "from", "in", "into", "is", "its"),
    *("of", "on", "onto", "that", "the", "their", "to", "upon", "which"),
)
