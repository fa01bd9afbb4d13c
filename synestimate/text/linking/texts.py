"""Whatever a caller has as texts, as one stream of passages."""

import os
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import groupby
from os import PathLike
from typing import Any, TypeAlias

import pandas as pd

from synestimate._base.errors import InputError
from synestimate._base.notices import Notice, counted
from synestimate.text.corpora.documents import Corpus, Document
from synestimate.text.corpora.passages import Passage, passages_of
from synestimate.text.corpora.streaming import read_passages

Text: TypeAlias = str | PathLike[str] | Document | Passage
Texts: TypeAlias = Text | Corpus | Iterable[Text] | Mapping[Any, str]

_FILE_NAME = re.compile(r"\S+\.(?:txt|pubtator|conll|opennlp|ann|gz)", re.IGNORECASE)
_LONGEST_PATH = 1000
_MOST_NAMED = 20


class Skipped:
    """Reports the documents that cannot be read, for the `skip` of `read_passages`."""

    def __init__(self, warn: Callable[[Notice], None] = warnings.warn) -> None:
        self.warn, self.count, self.any_read = warn, 0, False
        self._waiting: list[tuple[str, InputError]] = []

    def __call__(self, name: str, error: InputError) -> None:
        self.count += 1
        if self.count <= _MOST_NAMED:
            self._waiting.append((name, error))

    def watch(self, passages: Iterable[Passage]) -> Iterator[Passage]:
        """The same passages. If every document is bad, that is an error."""
        for passage in passages:
            self.any_read = True
            self._report()
            yield passage
        if self._waiting and not self.any_read:
            raise self._waiting[0][1]
        self._report()
        if self.count > _MOST_NAMED:
            said = f"Skipped {counted(self.count, 'document')} in all that could not be read."
            self.warn(Notice("document_skipped", said))

    def _report(self) -> None:
        for name, error in self._waiting:
            self.warn(Notice("document_skipped", f"Skipped the document {name!r}. {error}"))
        self._waiting.clear()


def as_passages(texts: Texts) -> Iterator[Passage]:
    """A text is named by its key in a mapping or a Series, and else by its place, from 1."""
    named: Iterable[tuple[Any, Any]]
    if isinstance(texts, Mapping | pd.Series):
        named = texts.items()
    elif isinstance(texts, str | PathLike | Document | Passage):
        named = [(1, texts)]
    elif isinstance(texts, Corpus):
        named = enumerate(texts.documents)
    elif isinstance(texts, Iterable) and not isinstance(texts, pd.DataFrame | bytes):
        named = enumerate(texts, 1)
    else:
        raise InputError(
            f"Expected texts, paths or one column of a table, but got {type(texts).__name__}."
        )
    skipped = Skipped()
    return skipped.watch(_passages(named, skipped))


def _passages(named: Iterable[tuple[Any, Any]], skip: Skipped) -> Iterator[Passage]:
    for are_paths, group in groupby(named, lambda pair: _is_path(pair[1])):
        if are_paths:
            yield from read_passages([path for _, path in group], skip=skip)
            continue
        for name, each in group:
            if isinstance(each, Passage):
                yield each
            elif isinstance(each, Document):
                yield from passages_of(each.id, [each.text])
            elif isinstance(each, str):
                yield from passages_of(str(name), [each])
            else:
                skip(str(name), InputError(f"Text {name} must be a string; got {each!r:.40}."))


def _is_path(text: object) -> bool:
    """A string is one if it is a text file's name, or has a dot or a slash and exists."""
    if not isinstance(text, str):
        return isinstance(text, PathLike)
    if len(text) > _LONGEST_PATH or not any(map(str.isalnum, text)):
        return False
    marked = "." in text or "/" in text or os.sep in text
    return marked and bool(_FILE_NAME.fullmatch(text) or os.path.exists(os.path.expanduser(text)))
