"""The six rules that rewrite a term by itself. Each maps a column of terms to a new one."""

import re
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from Stemmer import Stemmer

from synestimate.terminology.rules import STOP_WORDS
from synestimate.terminology.strings import best_terms, encode, fold, rewrite_where, to_mask

Rewrite = Callable[[pa.Array], pa.Array]

_APOSTROPHES = "'’ʼ`´′"
_STRUCTURE = re.compile(r"[()\[\]{}]|, ")
# Stereodescriptors, charges, oxidation states and isotopes: (R), (2S,3E), (+/-), (III), [14C].
_CHEMICAL = re.compile(r"(?:\d*+[RSEZDL]{1,2}+\*?+,?+)++|\d?[-+±−/]++|[IVX]{1,4}|\d++ ?[A-Z][a-z]?")
_READ_CODE = re.compile(r"\[(?:[DMQVX]|SO)\](?=[A-Za-z])")
_CONNECTIVE = re.compile(r"(?i)(?:and|or|but|with|without|of|in|to|by|due|not|including|except)\s")
_CONJUNCTION = re.compile(r"(?i)\s(?:and|or)\s")
_AFTER_NUMBER = re.compile(rf"\d+[{_APOSTROPHES}]*[-,]|X[XYO]*\b")
_NOS = re.compile(r"(?:,\s*|\s)(?:NOS(?=[\s,;)\]]|\.?$)|(?i:nos)\.?$|\(NOS\)|\[NOS\])")
_ENZYME = re.compile(
    r"(?i)nitric[ -]oxide|\b(?:inducible|endothelial|neuronal|constitutive|mitochondrial) nos\b"
    r"|\bnos (?:type )?(?:[123]|i{1,3}|inhibit\w*|activit\w*|genes?|proteins?|isoforms?|enzymes?"
    r"|expression|uncoupling)\b"
)
# Private-use characters stand in for punctuation that is kept, as RE2 cannot look around.
_KEPT = {
    ",": "\U000f0001",
    ".": "\U000f0002",
    "'": "\U000f0003",
    "(-)": "\U000f0004",
    "(+)": "\U000f0005",
    "%": "\U000f0006",
    "-": "\U000f0007",
    "/": "\U000f0008",
}
# A dash that is a sign: CD16- cell, CD4-CD8+ cell, ER-/PR+ tumour and p53-/- mouse.
_DASH = "[-‐‑–−]"
_MARKER = r"(?<![^\W_])(?:[A-Z][A-Za-z]{0,3}\d{1,3}[A-Za-z]{0,2}|cd\d+[a-z]?|ER|PR|DR|Rh|[Ll]in)"
_MINUS = re.compile(
    rf"({_MARKER}){_DASH}"
    rf"(?=$|[/)\],;]| (?!(?:and|or|to)\b)|(?:{_MARKER}{_DASH}){{0,8}}{_MARKER}(?:\+|{_DASH}(?!\w)))"
)
_ALLELES = re.compile(rf"(?<=\w)(\+|{_DASH})/(\+|{_DASH})(?!\w)")
# With two locants, order is meaning: 2-chloro-4-nitrophenol is not 4-chloro-2-nitrophenol.
_LOCANTS = r"(?:^| )\d[\d,']* \pL{4,}(?: .*)? \d[\d,']* \pL{4,}"
# Shorter words are mostly abbreviations, whose last letter is no plural: ALS is not AL.
_SHORTEST_STEMMED = 4
_PREFERENCE = 2**20


def _only(trigger: str, rewrite: Callable[[str], str]) -> Rewrite:
    return lambda terms: rewrite_where(terms, pc.match_substring_regex(terms, trigger), rewrite)


def _substitute(trigger: str, *steps: tuple[str, str]) -> Rewrite:
    def rewrite(terms: pa.Array) -> pa.Array:
        chosen = pc.match_substring_regex(terms, trigger)
        subset = terms.filter(chosen)
        for pattern, replacement in steps:
            subset = pc.replace_substring_regex(subset, pattern, replacement)
        return pc.replace_with_mask(terms, chosen, subset)

    return rewrite


def _outside_brackets(term: str) -> Iterator[re.Match[str]]:
    """The commas, and the opening and closing brackets, that no other bracket encloses."""
    depth = 0
    for mark in _STRUCTURE.finditer(term):
        depth = max(depth - (mark[0] in ")]}"), 0)
        if depth == 0:
            yield mark
        depth += mark[0] in "([{"


def invert(term: str) -> str:
    """Reverse the comma-separated parts, unless they are a list, a clause or locants."""
    parts, start = [], 0
    for mark in _outside_brackets(term):
        if mark[0] == ", " and not _joins_numbers(term[start : mark.start()], term[mark.end() :]):
            parts.append(term[start : mark.start()])
            start = mark.end()
    parts.append(term[start:])
    is_list = len(parts) > 2 and _CONJUNCTION.search(parts[-1])
    # "NOS, brain" is the enzyme, and would not be once NOS came last.
    if (
        is_list
        or any(map(_CONNECTIVE.match, parts[1:]))
        or (term[:3].upper() == "NOS" and not term[3:4].isalpha())
    ):
        return term
    # An inverted chemical name marks the join with a hyphen: "phenol, 2,4-dinitro-".
    return "".join(part if _is_open(part) else f"{part} " for part in reversed(parts)).rstrip()


def _is_open(part: str) -> bool:
    return part.endswith("-") and _hold_signs(part).rstrip().endswith("-")


def _hold_signs(term: str) -> str:
    """Put stand-ins for the dashes that are signs, as CD16- is not CD16."""

    def alleles(found: re.Match[str]) -> str:
        return _KEPT["/"].join(sign if sign == "+" else _KEPT["-"] for sign in found.groups())

    return _MINUS.sub(rf"\1{_KEPT['-']} ", _ALLELES.sub(alleles, term))


def _joins_numbers(before: str, after: str) -> bool:
    """Whether the comma is that of "1, 2-dichloroethane" or of the karyotype "46, XY"."""
    return before.rstrip(_APOSTROPHES)[-1:].isdigit() and bool(_AFTER_NUMBER.match(after))


def strip_outer_brackets(term: str) -> str:
    """Drop a bracketed first or last part that stands apart and is not chemical notation."""
    term = _READ_CODE.sub("", term, count=1) if _READ_CODE.match(term) else term
    marks = [mark.start() for mark in _outside_brackets(term) if mark[0] != ", "]
    if len(marks) < 2:
        return term
    for start, end in (marks[-2:], marks[:2]):
        before, inside, after = term[:start], term[start + 1 : end], term[end + 1 :]
        apart = (before.endswith(" ") and not after) or (after.startswith(" ") and not before)
        if apart and term[start] + term[end] in ("()", "[]") and not _CHEMICAL.fullmatch(inside):
            return (before + after).strip(" ,")
    return term


def remove_nos(term: str) -> str:
    """Drop "NOS" (not otherwise specified), unless it is nitric oxide synthase."""
    return term if _ENZYME.search(term) else _NOS.sub("", term)


_keep_signs = _only(rf"{_DASH}(?:$|[ /)\],;]|[A-Za-z]+\d*[-+‐‑–−])|/{_DASH}", _hold_signs)
_remove_punctuation = _substitute(
    rf"[\pP`´^|~ʼ{_KEPT['-']}{_KEPT['/']}]",
    # Twice, as the matches in "1,2,3" overlap.
    *[(rf"([\d{_APOSTROPHES}]),(\d)", rf"\1{_KEPT[',']}\2"), (r"(\d)\.(\d)", rf"\1{_KEPT['.']}\2")]
    * 2,
    (rf"(\d)[{_APOSTROPHES}]([^\pL]|$)", rf"\1{_KEPT[chr(39)]}\2"),
    (r"\([-−]\)", _KEPT["(-)"]),
    (r"\(\+\)", _KEPT["(+)"]),
    ("%", _KEPT["%"]),
    # What joins the letters of one word goes without a trace: O'nyong, A.I.D.S., e-NOS.
    (rf"[{_APOSTROPHES}]", ""),
    (r"\b(\pL)\.(\pL)\.(?:(\pL)\.)?(?:(\pL)\.)?(?:(\pL)\.)?(?:(\pL)\.)?", r"\1\2\3\4\5\6"),
    (r"(\pL)-NOS\b", r"\1NOS"),
    (r"[\pP^|~]+", " "),
    *[(stand_in, kept) for kept, stand_in in _KEPT.items()],
)

# In the order in which they run: brackets and NOS must go before what is left is inverted.
REWRITES: dict[str, Rewrite] = {
    "angular-brackets": _substitute("<", (r"<[^<>\s=](?:[^<>]*[^<>\s-])?>", "")),
    "nos": _only(r"(?i)[ ,(\[]nos\b", remove_nos),
    "outer-brackets": _only(r"^[(\[]|[)\]]$", strip_outer_brackets),
    "inversion": _only(", ", invert),
    "possessives": _substitute(
        f"[{_APOSTROPHES}]",
        (rf"(\pL)[{_APOSTROPHES}]([sS])\b", r"\1\2"),
        (rf"(\pL[sS])[{_APOSTROPHES}]([ ,]|$)", r"\1\2"),
    ),
    "punctuation": lambda terms: _remove_punctuation(_keep_signs(terms)),
}
_single_spaces = _substitute(
    r"[\t-\r\x{85}\x{a0}\x{1680}-\x{3000}]|^ | $|  ", (r"[\s\v\x{85}\pZ]+", " "), ("^ | $", "")
)


def tidy(terms: pa.Array) -> pa.Array:
    """Single spaces between words, and none around them."""
    return _single_spaces(terms)


def signatures(terms: pa.Array) -> NDArray[np.uint64]:
    """A 64-bit hash of each term's bag of stems, without its stop words."""
    folded = fold(terms)
    words = pc.split_pattern(folded, " ")
    starts = words.offsets.to_numpy()[:-1]
    word_of, vocabulary = encode(words.flatten())
    spellings = vocabulary.to_pylist()
    stem = Stemmer("english", 0).stemWord
    stems = [stem(word) if len(word) >= _SHORTEST_STEMMED else word for word in spellings]
    hashes = pd.util.hash_array(np.array(stems, object), categorize=False)[word_of]

    term_of = pc.list_parent_indices(words).to_numpy()
    stop = to_mask(pc.is_in(vocabulary, pa.array(STOP_WORDS, vocabulary.type)))[word_of]
    hashes[stop & ~np.logical_and.reduceat(stop, starts)[term_of]] = 0
    ordered = np.flatnonzero(to_mask(pc.match_substring_regex(folded, _LOCANTS))[term_of])
    hashes[ordered] *= (2 * (ordered - starts[term_of[ordered]]) + 1).astype(np.uint64)
    return np.add.reduceat(hashes, starts)


def collapse(concept_of: NDArray, terms: pa.Array, preferred: NDArray[np.bool_]) -> pa.Array:
    """Spell each group as its preferred name is spelt, or else as its shortest term."""
    term_of, distinct = encode(terms)
    keys = pd.DataFrame({"concept": concept_of, "signature": signatures(distinct)[term_of]})
    group_of = keys.groupby(["concept", "signature"], sort=False).ngroup().to_numpy()
    merit = _PREFERENCE * preferred - pc.utf8_length(terms).to_numpy()
    return best_terms(group_of, terms, merit).take(group_of)
