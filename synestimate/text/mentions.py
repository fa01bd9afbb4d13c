"""From annotated documents to what a normaliser is asked, and what it should answer."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from synestimate._base.errors import InputError
from synestimate._base.limits import MAX_MENTION_CHARACTERS
from synestimate.text.abbreviations import abbreviates, expand, is_short_form, long_forms_of
from synestimate.text.composites import is_coordination
from synestimate.text.corpora.documents import Corpus, Document, Problem
from synestimate.text.lexicon import Lexicon
from synestimate.text.words import plain

_BRACKETED = re.compile(r"\s*\(\s*([^();,]+?)\s*[);,]")


class Query(NamedTuple):
    """A mention to look up.

    Attributes:
        text: the mention, with its abbreviations spelt out.
        written: the mention as it stands; empty if that is `text`.
        context: the text of its document, if it has one.
    """

    text: str
    written: str = ""
    context: str = ""


class Example(NamedTuple):
    """A query with its right concepts; one that the lexicon lacks keeps the corpus's spelling."""

    query: Query
    concepts: frozenset[str]


def queries_of(document: Document) -> list[Query]:
    """A query for each of the document's mentions."""
    long_forms = _long_forms(document)
    for mention in document.mentions:
        check_length(mention.text, f"{mention.file}, line {mention.line}")
    spelt = {mention.text: expand(mention.text, long_forms) for mention in document.mentions}
    return [Query(spelt[m.text], m.text, document.text) for m in document.mentions]


def check_length(text: str, where: str) -> None:
    if len(text) > MAX_MENTION_CHARACTERS:
        raise InputError(
            f"{where}: the mention has {len(text):,} characters, "
            f"and the limit is {MAX_MENTION_CHARACTERS:,}."
        )


def _long_forms(document: Document) -> dict[str, str]:
    long_forms = long_forms_of(document.text)
    # A mention's own bracket defines it even where the letters do not fit: myotonic dystrophy (DM).
    written = {mention.text for mention in document.mentions}
    for mention in document.mentions:
        following = _BRACKETED.match(document.text, mention.spans[-1][1])
        short = following[1] if following else ""
        fits = is_short_form(short) and len(short) < len(mention.text) and not short.islower()
        if fits and short in written and not short.istitle():
            long_forms.setdefault(short, mention.text)
            # Schwartz and Hearst take the shortest form, which loses "hereditary" from HH.
            if abbreviates(short, mention.text) and not is_coordination(mention.text):
                long_forms[short] = mention.text
    # One that is never defined may still have its long form among the mentions.
    simple = [text for text in written if not is_coordination(text)]
    for short in sorted(each for each in written - long_forms.keys() if each.isupper()):
        if fitting := [long for long in simple if abbreviates(short, long)]:
            long_forms[short] = min(fitting, key=lambda long: (len(long), long))
    return long_forms


def examples_of(corpus: Corpus, lexicon: Lexicon) -> tuple[list[Example], list[Problem]]:
    """The mentions that have identifiers, and every problem of the corpus with this lexicon."""
    if not (isinstance(corpus, Corpus) and isinstance(lexicon, Lexicon)):
        raise InputError("examples_of takes what read_corpus returns, and what read_lexicon does.")
    examples, problems = [], list(corpus.problems)
    for document in corpus.documents:
        for mention, query in zip(document.mentions, queries_of(document), strict=True):
            place = (mention.file, mention.line)
            resolved = {each: lexicon.resolve(each) for each in mention.identifiers}
            lacking = [each for each, concept in resolved.items() if concept is None]
            problems.extend(Problem(*place, "unknown identifier", each) for each in lacking)
            if resolved:
                concepts = frozenset(concept or each for each, concept in resolved.items())
                examples.append(Example(query, concepts))
            else:
                problems.append(Problem(*place, "no identifier", repr(mention.text)))
    return examples, problems


def as_examples(name: str, values: Any) -> list[Example]:
    listed = list(values) if isinstance(values, Iterable) else [values]
    if not all(isinstance(each, Example) for each in listed):
        raise InputError(
            f"{name} must be a list of Example, as from: "
            "examples, problems = examples_of(corpus, lexicon)."
        )
    return listed


def first_of_each(examples: Sequence[Example]) -> list[int]:
    """The places of the unique mentions: the first with each spelt-out text and concepts."""
    places: dict[tuple[str, frozenset[str]], int] = {}
    for place, (query, concepts) in enumerate(examples):
        places.setdefault((plain(query.text), concepts), place)
    return list(places.values())
