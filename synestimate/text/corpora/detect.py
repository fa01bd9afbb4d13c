"""Which format a corpus or a text has: the one stated, its name's, or its signature's."""

import re
from pathlib import Path

from synestimate._base.errors import InputError
from synestimate._base.files import File, check_text
from synestimate.text.corpora.files import is_empty, lenient_text
from synestimate.text.corpora.inline import OPENNLP_TAG, looks_like_conll
from synestimate.text.corpora.pubtator import PUBTATOR_TEXT

FORMATS = ("text", "brat", "pubtator", "conll", "opennlp")

_SUFFIXES = {".pubtator": "pubtator", ".opennlp": "opennlp"}
_SUFFIXES |= dict.fromkeys((".conll", ".iob", ".iob2", ".bio"), "conll")
# Tagged as prose, these would give mentions in the markup, at offsets into no text.
_MARKUP = {
    "BioC XML": r"(?:<[?!][^>]*>\s*)*<collection\b",
    "HTML": r"(?i)(?:<[?!][^>]*>\s*)*<(?:html\b|!doctype html)",
    "XML": r"<\?xml\s|<!DOCTYPE\s",
    "BioC JSON": r'(?s)(?:\[\s*)?\{\s*".*"passages"\s*:',
    "JSON": r'(?:\[\s*)?\{\s*"[^"\n]*"\s*:',
    "RTF": r"\{\\rtf",
    "PDF": r"%PDF-",
}
_MARKUP_SUFFIXES = {".xml": "XML", ".nxml": "XML", ".html": "HTML", ".htm": "HTML"}
_HEAD_CHARACTERS, _HEAD_LINES = 50_000, 5


def check_format(format: str | None) -> None:
    if format and format.lower() not in FORMATS:
        raise InputError(f"The format must be one of {', '.join(FORMATS)}; got {format!r}.")


def format_of(path: Path, encoding: str, given: str | None = None, *, prose: bool = False) -> str:
    """Where `prose` is expected, it may quote a format: a stray tag or line is no signature."""
    check_format(given)
    if given:
        return given.lower()
    if path.is_dir() or (path.suffix in (".ann", ".txt") and path.with_suffix(".ann").is_file()):
        return "brat"
    if is_empty(path):
        return "text"
    file = File(path, encoding)
    if file.suffix in _SUFFIXES:
        return _SUFFIXES[file.suffix]
    # Of several texts in a file, one may be bad and the others of use.
    with lenient_text(file) if prose else file.text(flowing=True) as stream:
        head = stream.read(_HEAD_CHARACTERS)
    if not prose or head.count("\0") > head.count("\n"):
        check_text(head, file)
    _refuse_markup(head.lstrip(), file)
    lines = [line for line in head.split("\n") if line.strip()]
    if any(map(PUBTATOR_TEXT.match, lines[: 1 if prose else _HEAD_LINES])):
        return "pubtator"
    tagged = sum(bool(OPENNLP_TAG.search(line)) for line in lines)
    if tagged > (max(1, len(lines) / 2) if prose else 0):
        return "opennlp"
    return "conll" if looks_like_conll(lines) else "text"


def _refuse_markup(head: str, file: File) -> None:
    signed = (name for name, signature in _MARKUP.items() if re.match(signature, head))
    if name := next(signed, _MARKUP_SUFFIXES.get(file.suffix)):
        raise InputError(
            f"{file} is {name}, which is not read. Export it as plain text, PubTator or BRAT. "
            "To take it as it stands, markup and all, give --format text."
        )
