"""When two names are the same, for the normalisers, the taggers and the harvest alike.

A name is its sequence of `words`. These keep what tells names apart: signs, digits, Greek letters,
numerals and their letters. They fold what does not: case, accents, Unicode forms, other
punctuation, and the way that any of the former is written. So IL-1β is IL1 beta, CD16- is
CD16-negative, and type XIIIa is type 13A. `name_key` folds plurals too.

Most of that is seen in a token by itself. `readings` gives the rest, which needs its neighbours.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

# Accents, and marks that are not seen: a soft hyphen, and those of no width.
UNSEEN = "\u0300-\u036f\u00ad\u200b-\u200d\u2060\ufeff"
_UNSEEN = re.compile(f"[{UNSEEN}]")
_TOKEN = re.compile(r"[^\W_]+|[+±]")
_POSSESSIVE = re.compile(r"(?<=\w)['’][sS]\b")
_SIGNS = {"+": ("positive",), "±": ("positive", "negative")}

_GREEK_NAMES = """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron
pi rho sigma sigma tau upsilon phi chi psi omega"""
_GREEK = {chr(code): name for code, name in enumerate(_GREEK_NAMES.split(), ord("α"))}
# Letters that Unicode does not take apart, and those that are typed for Greek ones.
_LETTERS = str.maketrans(
    dict(zip("øłđıɑɣɛƐ∆ʼ", "oldiαγεεδ'", strict=True))
    | dict(zip("ØŁĐæÆœŒ", ("O", "L", "D", "ae", "AE", "oe", "OE"), strict=True))
)
# In German it follows a vowel in lower case, so IL-1ß and TGFß have a beta.
_SHARP_S_FOR_BETA = re.compile("(?<![aeiouy])ß")
_PIECE = re.compile(r"\d+|[α-ω]+|[^\dα-ω]+")
_LONGEST_GREEK_SYMBOL = 3
# As in TNFalpha and NFkappaB. The last four are too often inside other words, like synthetase.
_SPELT_GREEK = re.compile(
    "(alpha|beta|gamma|delta|epsilon|kappa|lambda|(?:theta|zeta|sigma|omega)$)"
)
_LONGEST_BESIDE_GREEK = 4

_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
NUMERALS = {"x" * (n // 10) + _UNITS[n % 10]: str(n) for n in range(1, 40)}
_NUMERAL = re.compile("([ivx]+)([a-h]?)")
# Unless they count something, these are chromosomes, words or abbreviations.
_DOUBTFUL = re.compile("x+[a-h]?|v[a-h]|via|vic|iv[cd]|.+[d-h]")
_COUNTED = re.compile(
    r"(?:type|factor|class|group|grade|stage|nerve|complex|collagen|subunit)s?[\s‐‑–-]\Z", re.I
)
_LONGEST_COUNTED = 10
_NOT_COUNTING = re.compile(r"if\b|via\b|x+[\s‐‑–-]*(?:linked|chromosom|ray|inactiv)", re.I)

_DASH = "[-‐‑–−]"
# One class comes first, so that the search can skip to it.
_IN_DOUBT = re.compile(
    r"[-+‐‑–−⁻(/xXvViI](?:(?<=[xXvViI])(?<=[\s‐‑–-].)[ivxIVX]*[a-hA-H]?(?![^\W_])"
    r"|(?<=[-+‐‑–−])ve(?![\w-])"
    r"|(?<=[^\W_]\()[-+‐‑–−]\)|(?<=[-‐‑–−⁻])|(?<=[-+‐‑–−⁻⁺]/))"
)
_WORD_BEFORE = re.compile(r"[^\W_]+\Z")
_LONGEST_BEFORE = 12
_SIGN_ENDS = re.compile(r"[^\S\n]|[/,;)\]]|\.(?!\w)|\n?\Z|\n\n")
_SUSPENDED = re.compile(r",?\s+(?:and|or|to)\b", re.I)
_PREFIXES = frozenset({"anti", "co", "de", "ex", "mid", "non", "post", "pre", "pro", "re", "sub"})
_LONGEST_MARKER = 5
_MARKER = re.compile(r"(?:[^\W\d_]\d+[^\W\d_]{0,2}|\blin)\Z", re.I)
_OTHER_ALLELE = re.compile(rf"/(?:\+|{_DASH})")
_FURTHER_MARKERS = re.compile(
    rf"(?:[^\W\d_]+\d\w*{_DASH}){{0,8}}[^\W\d_]+\d\w*(?:[+⁺⁻]|{_DASH}(?![^\W_]))"
)

# The first ending that fits is replaced.
_SINGULARS = (
    *(("ies", "y"), ("omata", "oma"), ("oses", "osis"), ("yses", "ysis"), ("stases", "stasis")),
    *(("itides", "itis"), ("sses", "ss"), ("uses", "us"), ("xes", "x"), ("shes", "sh")),
    *(("ae", "a"), ("ss", "ss"), ("us", "us"), ("is", "is"), ("s", ""), ("i", "us")),
)
_ENDINGS = tuple(ending for ending, _ in _SINGULARS)
_IRREGULAR = {"teeth": "tooth", "feet": "foot", "children": "child", "women": "woman", "men": "man"}


def words(text: str) -> list[str]:
    return [word for token in _tokens(text) for word in _words(token)]


def plain(text: str) -> str:
    """A name's words as one text, which has the same words."""
    return " ".join(words(text))


def name_key(text: str) -> str:
    """The form in which two names count as the same."""
    return " ".join(word for token in _tokens(text) for word in _key_words(token))


def token_key(token: str) -> tuple[str, ...]:
    """The words of `name_key` that one token of a text gives by itself."""
    if token.isascii() and token.isalnum():
        return _key_words(token)
    return tuple(word for each in _TOKEN.findall(_unaccented(token)) for word in _key_words(each))


def readings(text: str) -> Iterator[tuple[int, int, str]]:
    """(start, end, words) of each minus, mark around a sign, and numeral that needs context."""
    for found in _IN_DOUBT.finditer(text):
        (start, end), written = found.span(), found[0]
        if written[0].isalpha():
            counts = _COUNTED.search(text, max(0, start - _LONGEST_COUNTED), start)
            if counts and not _NOT_COUNTING.match(text, start):
                yield start, end, " ".join(_numeral(written.lower()))
        elif len(written) > 1:  # As in CD16(-) and Rh +ve.
            yield start, end, "positive" if "+" in written else "negative"
        elif written == "/":
            yield start, end, ""
        elif written == "⁻" or _is_minus(text, start):
            yield start, end, "negative"


def with_readings(text: str) -> str:
    """The text with its `readings` in place, so that each token can be read by itself."""
    parts, done = [], 0
    for start, end, read in readings(text):
        parts += [text[done:start], read]
        done = end
    return " ".join([*parts, text[done:]])


def _is_minus(text: str, place: int) -> bool:
    """Whether a dash is a sign, as in CD16- cell, CD4-CD8+ cell, p53-/- and (-)-catechin."""
    before = text[max(0, place - _LONGEST_BEFORE) : place]
    if _OTHER_ALLELE.match(text, place + 1):
        return True
    if not _SIGN_ENDS.match(text, place + 1):
        return bool(_MARKER.search(before) and _FURTHER_MARKERS.match(text, place + 1))
    if not (found := _WORD_BEFORE.search(before)):
        in_brackets = before.endswith("(") and text.startswith(")", place + 1)
        return in_brackets or before.endswith(("+/", "-/", "−/", "–/", "+"))
    word = found[0].lower()
    if word.startswith("cd") and _MARKER.search(word):
        return True
    if _SUSPENDED.match(text, place + 1) or word in _PREFIXES:
        return False
    if not word.isalpha() or not text[place + 1 : place + 2].strip("\n.;)]/"):
        return True
    # A space after the hyphen of X- linked or alpha- thalassemia is a slip.
    return 1 < len(word) <= _LONGEST_MARKER and word not in _GREEK.values()


def _tokens(text: str) -> list[str]:
    # A superscript minus would become an ordinary one.
    text = text if text.isascii() else _unaccented(text.replace("⁻", " negative "))
    return _TOKEN.findall(_POSSESSIVE.sub("", with_readings(text)))


def _unaccented(text: str) -> str:
    apart = _UNSEEN.sub("", unicodedata.normalize("NFKD", text)).translate(_LETTERS)
    return unicodedata.normalize("NFC", apart)


@lru_cache(maxsize=2**17)
def _words(token: str) -> tuple[str, ...]:
    if token in _SIGNS:
        return _SIGNS[token]
    folded = _SHARP_S_FOR_BETA.sub("β", token).casefold()
    return tuple(
        word
        for piece in _PIECE.findall(folded)
        for part in _greek_apart(piece)
        for word in ([part] if _DOUBTFUL.fullmatch(part) else _numeral(part))
    )


def _greek_apart(piece: str) -> list[str]:
    if piece[0] in _GREEK:
        is_word = len(piece) > _LONGEST_GREEK_SYMBOL
        return [piece] if is_word else [_GREEK[letter] for letter in piece]
    parts = _SPELT_GREEK.split(piece)
    is_symbol = max(map(len, parts[::2])) <= _LONGEST_BESIDE_GREEK
    return list(filter(None, parts)) if is_symbol else [piece]


def _numeral(word: str) -> list[str]:
    """The number and the letter of a Roman numeral; any other word as it is."""
    found = _NUMERAL.fullmatch(word)
    if not found or found[1] not in NUMERALS:
        return [word]
    return [NUMERALS[found[1]], *found[2]]


@lru_cache(maxsize=2**17)
def _key_words(token: str) -> tuple[str, ...]:
    is_plural_symbol = len(token) > 2 and token.endswith("s") and token[:-1].isupper()
    return tuple(map(singular, _words(token[:-1] if is_plural_symbol else token)))


def singular(word: str) -> str:
    if len(word) > 3 and word.endswith(_ENDINGS):
        for ending, replacement in _SINGULARS:
            if word.endswith(ending):
                return word.removesuffix(ending) + replacement
    return _IRREGULAR.get(word, word)
