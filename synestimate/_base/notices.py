"""Warnings and notes: sentences for people, with the codes of `docs/notices.md` for programs."""

import sys
from collections.abc import Collection, Iterable
from itertools import islice
from typing import Any, Self


class Notice(str):
    """A sentence whose `code` stays the same from release to release, as its wording may not.

    Attributes:
        code: such as "two_sources".
        subjects: the estimators that the sentence names, for a report to call by their labels.
    """

    code: str
    subjects: tuple[str, ...]

    def __new__(cls, code: str, text: str, subjects: Iterable[str] = ()) -> Self:
        notice = super().__new__(cls, text)
        notice.code, notice.subjects = code, tuple(subjects)
        return notice

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.code, str(self), self.subjects)

    def about(self, what: str, subjects: Iterable[str] = ()) -> "Notice":
        """The same, said of one part of a result."""
        return Notice(self.code, f"{what}: {self}", (*subjects, *self.subjects))


def for_json(warnings: Iterable[Notice], notes: Iterable[Notice] | None = None) -> dict[str, Any]:
    """The sentences, and under `notices` each with its kind and code."""
    kinds = ({} if notes is None else {"note": list(notes)}) | {"warning": list(warnings)}
    coded = [
        {"kind": kind, "code": notice.code, "text": str(notice)}
        for kind, notices in kinds.items()
        for notice in notices
    ]
    return {f"{kind}s": notices for kind, notices in kinds.items()} | {"notices": coded}


def lines_of(notes: Iterable[Notice] = (), warnings: Iterable[Notice] = ()) -> list[str]:
    return [*(f"Note: {each}" for each in notes), *(f"Warning: {each}" for each in warnings)]


def tell(notes: Iterable[Notice] = (), warnings: Iterable[Notice] = ()) -> None:
    for line in lines_of(notes, warnings):
        print(line, file=sys.stderr)


def counted(number: int, singular: str, plural: str | None = None) -> str:
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


def some(items: Collection[object], most: int = 5) -> str:
    """The first few items, for a message."""
    shown = ", ".join(str(item) for item in islice(items, most))
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"
