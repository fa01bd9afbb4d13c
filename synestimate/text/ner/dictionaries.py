"""Dictionaries: terminology files, or plain lists of terms."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from synestimate._base.arguments import each_of
from synestimate._base.errors import InputError
from synestimate._base.files import File
from synestimate._base.limits import MAX_TERM_TOKENS, MAX_TERMS, check_limit
from synestimate._base.notices import Notice, counted
from synestimate._base.paths import Location, path_of
from synestimate.terminology.delimited import first_lines
from synestimate.terminology.formats.detect import detect_format
from synestimate.terminology.header import SEPARATORS, column_key, known_names, split_line
from synestimate.terminology.log import Log
from synestimate.terminology.options import reading_options
from synestimate.terminology.reading import read_terms
from synestimate.text.language.variant_matching import VariantIndex
from synestimate.text.ner.tokens import TOKEN_PATTERN

MODIFIER = "modifier"
_DEFINITION = re.compile(r'def: *"((?:[^"\\]|\\.)*)"')
_TOKEN = re.compile(TOKEN_PATTERN)
_LIST_SUFFIXES = ("", ".txt", ".lst", ".list", ".dic", ".dict")


@dataclass(frozen=True, eq=False)
class Dictionary:
    """Terms of one class, or of `MODIFIER` for words of quality. Definitions teach word vectors."""

    name: str
    type: str
    terms: Sequence[str] = field(repr=False)
    definitions: Sequence[str] = field(default=(), repr=False)
    notes: Sequence[Notice] = field(default=(), repr=False)

    def __post_init__(self) -> None:
        if not isinstance(self.type, str) or not self.type.strip():
            raise InputError(f"The dictionary {self.name!r} needs the name of a class.")
        if isinstance(self.terms, str):
            raise InputError(f"The terms of the dictionary {self.name!r} must be a list of texts.")
        terms = list(each_of(self.terms, str, f"a list of texts as the terms of {self.name!r}"))
        check_limit(len(terms), MAX_TERMS, f"terms in the dictionary {self.name!r}")
        tidy = dict.fromkeys(" ".join(term.split()) for term in terms)
        object.__setattr__(self, "terms", list(filter(None, tidy)))
        if not self.terms:
            raise InputError(f"The dictionary {self.name!r} has no terms.")

    @cached_property
    def variants(self) -> VariantIndex:
        return VariantIndex(self.terms)


def read_dictionary(
    type: str, path: Location, *, name: str | None = None, encoding: str = "utf-8"
) -> Dictionary:
    """Read what `read_terminology` reads, or a text file with a term on each line."""
    file, log = File(path_of(path), encoding), Log()
    format = detect_format(file)
    if _is_list(file, format):
        with file.text() as lines:
            terms = [line for line in lines if line.strip()]
        terms = terms[1:] if terms and column_key(terms[0]) in ("term", "terms") else terms
        log.note("read_as_list", f"{file}: read {counted(len(terms), 'term')}, one from each line.")
    else:
        terms = _terminology_terms(file, format, log)
    if long := sum(len(term) > 2 * MAX_TERM_TOKENS and _is_too_long(term) for term in terms):
        amount = counted(long, "term")
        log.note(
            "terms_too_long", f"{file}: will not match {amount} of over {MAX_TERM_TOKENS} tokens."
        )
    definitions = _definitions(file) if format == "obo" else []
    return Dictionary(name or file.stem, type, terms, definitions, [*log.notes, *log.warnings])


def _terminology_terms(file: File, format: str, log: Log) -> list[str]:
    try:
        table = read_terms(file.path, reading_options({"encoding": file.encoding}), log)
    except InputError as error:
        if format != "table":
            raise
        # The table reader's remedies are options that a dictionary does not have.
        problem = str(error).partition(" Name the right one with --column")[0]
        raise InputError(
            f"{problem} It was read as a table, which needs the columns concept and term. "
            "A plain list of terms is a .txt file without tabs."
        ) from None
    return table["term"].tolist()


def _is_list(file: File, format: str) -> bool:
    """Commas are no sign of columns here, as many terms have them."""
    if file.suffix not in _LIST_SUFFIXES or format not in ("table", "solr"):
        return False
    lines = [line.strip() for line in first_lines(file)]
    headed = any(known_names(split_line(line, mark)) > 1 for line in lines for mark in SEPARATORS)
    return not headed and not any("\t" in line for line in lines)


def _is_too_long(term: str) -> bool:
    return len(_TOKEN.findall(term)) - term.count("-") - term.count("'") > MAX_TERM_TOKENS


def _definitions(file: File) -> list[str]:
    with file.text() as lines:
        return [found[1] for line in lines if (found := _DEFINITION.match(line))]
