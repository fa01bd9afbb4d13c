"""How large an input may be. `docs/limits.md` has the same figures, and a test holds it to that."""

from synestimate._base.errors import InputError

# Sizes are of what is unpacked.
MAX_FILE_BYTES = 8 * 2**30
MAX_SPREADSHEET_BYTES = 2 * 2**30
MAX_CORPUS_BYTES = 2**30
MAX_LINE_BYTES = 4 * 2**20
# Prose, JSON and RDF need no line breaks, but then have spaces, quotes or tags.
MAX_FLOWING_LINE_BYTES = 2**30
MAX_WORD_BYTES = 4 * 2**20
MAX_DEPTH = 500

MAX_COLUMNS = 2048
MAX_ROWS = 50_000_000
MAX_SOURCES = 1024
# Past this, a count has no exact double-precision value.
MAX_COUNT = 2**53
# Distinct patterns times sources: the one dense array that a fit needs.
MAX_PATTERN_CELLS = 500_000_000

MAX_PARAMETERS = 4000
MAX_DRAWS = 100_000
MAX_SEED = 2**32 - 1
MAX_STRATA = 500
MAX_LISTINGS = 500_000_000
MAX_REPLICATES = 1_000_000

MAX_FORMULA_CHARACTERS = 1000
MAX_EFFECTS = 200
# Distinct rows times lists, and that times the effects that differ by list.
MAX_COVARIATE_CELLS = 1_000_000
MAX_DESIGN_CELLS = 20_000_000

MAX_LOG_LINEAR_LISTS = 20
# Patterns times parameters.
MAX_LOG_LINEAR_CELLS = 25_000_000
MAX_LOG_LINEAR_MODELS = 40_000

MAX_EXPERIMENTS = 10_000
MAX_REDUNDANCY_MENTIONS = 10**9
MAX_OUTCOMES = 50_000_000

MAX_TERMS = 5_000_000
MAX_MENTIONS = 1_000_000
MAX_MENTION_CHARACTERS = 1000
MAX_TOP = 1000
MAX_HARVESTED_MENTIONS = 10_000_000
MAX_PHRASE_TOKENS = 100
# Contexts are numbered in 32 bits, and there cannot be more of them than occurrences.
MAX_OCCURRENCES = 2_000_000_000

MAX_CLASSES = 60
# Each dictionary is one bit of a mask.
MAX_DICTIONARIES = 32
MAX_TERM_TOKENS = 20
MAX_TRAINING_CHARACTERS = 20_000_000
MAX_UNLABELLED_CHARACTERS = 200_000_000
MAX_SHUFFLES = 1_000_000


def check_limit(amount: int, limit: int, what: str, remedy: str = "") -> None:
    if amount > limit:
        raise InputError(
            f"Too many {what}: {amount:,}, and the limit is {limit:,}. {remedy}".strip()
        )
