"""The arguments that name and shape the input, shared by every command that reads one."""

import functools
import inspect
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from typer import Argument, Option

from synestimate._base.errors import InputError
from synestimate._base.notices import tell

if TYPE_CHECKING:
    from synestimate.annotations import Annotations
    from synestimate.inference.result import Fit

Command = Callable[..., None]


class Request(NamedTuple):
    """The arguments for `annotate`."""

    data: Any
    keywords: dict[str, Any]

    @property
    def files(self) -> list[Path]:
        return self.data if isinstance(self.data, list) else []

    def read(self) -> "Annotations":
        """The table. What was read of it is told on standard error."""
        from synestimate.annotations import annotate
        from synestimate.annotations.inspection import counts_text

        data = annotate(self.data, **self.keywords)
        print(counts_text(data.reading), file=sys.stderr)
        tell(data.notes)
        return data

    def read_or_load(self) -> "Annotations | Fit":
        """The table, or the fit if that is what the one file holds."""
        from synestimate.annotations import annotate
        from synestimate.inference.result import Fit
        from synestimate.saved import fit_or_data

        if not isinstance(fit := fit_or_data(self.data), Fit):
            return self.read()
        # This refuses any option for reading, which would otherwise be ignored.
        annotate(fit.whole, **self.keywords)
        return fit


def _names(help: str, metavar: str = "NAME,...") -> Any:
    return Option(help=help, metavar=metavar, show_default=False)


def _request(
    files: Annotated[
        list[Path] | None,
        Argument(metavar="FILE", help="Tables or terminology files.", show_default=False),
    ] = None,
    example: Annotated[str | None, _names("Use a bundled table: diseases.", "NAME")] = None,
    encoding: Annotated[str, Option(help="The files' text encoding.", metavar="NAME")] = "utf-8",
    format: Annotated[
        str | None,
        _names(
            "table, lists, obo, obograph, owl, skos, sssom, umls, medic, mythes or solr, "
            "where a file's name and content do not tell.",
            "NAME",
        ),
    ] = None,
    column: Annotated[
        list[str] | None,
        _names("A table's name for concept, term, synonyms, source, count and so on.", "ROLE=NAME"),
    ] = None,
    clean: Annotated[
        str, Option(help="How terms are compared: fold, biomedical or none.", metavar="HOW")
    ] = "fold",
    skip_rules: Annotated[list[str] | None, _names("Switch off these biomedical rules.")] = None,
    sources: Annotated[list[str] | None, _names("Use only these sources.")] = None,
    exclude: Annotated[list[str] | None, _names("Leave out these sources.")] = None,
    merge: Annotated[list[str] | None, _names("Count sources as one.", "NEW=NAME,...")] = None,
    split_sources: Annotated[
        bool | None,
        Option(help="Use the sources that an ontology's synonyms cite.", show_default=False),
    ] = None,
    scopes: Annotated[
        list[str] | None, _names("Keep only these of exact, related, broad and narrow synonyms.")
    ] = None,
    languages: Annotated[list[str] | None, _names("Keep only these languages.")] = None,
    term_types: Annotated[list[str] | None, _names("Keep only these term types.")] = None,
    exclude_term_types: Annotated[list[str] | None, _names("Drop these term types.")] = None,
    prefixes: Annotated[list[str] | None, _names("Keep only these identifier prefixes.")] = None,
    mappings: Annotated[
        list[Path] | None, _names("Align by the exact matches in this SSSOM file.", "FILE")
    ] = None,
    align: Annotated[
        str, Option(help="Align by auto, ids, mappings, xrefs or headword.", metavar="HOW")
    ] = "auto",
    unaligned: Annotated[
        str | None,
        _names("keep or drop entries that are not aligned; with --mappings, drop.", "WHAT"),
    ] = None,
) -> Request:
    if not files and not example:
        raise InputError("Give one or more files, or --example diseases.")
    if files and example:
        raise InputError("Give either files or --example, not both.")
    data: Any = files
    if example:
        from synestimate.datasets import load_example

        data = load_example(example)
    merged: dict[str, list[str]] = {}
    for name, members in _assignments(merge, "--merge NEW=NAME,NAME"):
        merged.setdefault(name, []).extend(_split([members]))
    keywords = {
        "encoding": encoding,
        "format": format,
        "columns": dict(_assignments(column, "--column ROLE=NAME")),
        "clean": clean,
        "skip_rules": _split(skip_rules),
        "sources": _split(sources),
        "exclude": _split(exclude),
        "merge": merged,
        "split_sources": split_sources,
        "scopes": _split(scopes),
        "languages": _split(languages),
        "term_types": _split(term_types),
        "exclude_term_types": _split(exclude_term_types),
        "prefixes": _split(prefixes),
        "mappings": mappings,
        "align": align,
        "unaligned": unaligned,
    }
    return Request(data, {key: value for key, value in keywords.items() if value or value is False})


def _split(values: list[str] | None) -> list[str]:
    return [part.strip() for value in values or [] for part in value.split(",") if part.strip()]


def _assignments(values: list[str] | None, usage: str) -> Iterator[tuple[str, str]]:
    for value in values or []:
        name, _, assigned = map(str.strip, value.partition("="))
        if not name or not assigned:
            raise InputError(f"Expected {usage}, but got {value!r}.")
        yield name, assigned


def with_request(command: Command, *, without: tuple[str, ...] = ()) -> Command:
    """Replace a command's first parameter by the input options, which it gets as a `Request`."""
    shared = [p for p in inspect.signature(_request).parameters.values() if p.name not in without]
    own = list(inspect.signature(command, eval_str=False).parameters.values())[1:]

    @functools.wraps(command)
    def wrapper(**arguments: Any) -> None:
        request = _request(**{p.name: arguments.pop(p.name) for p in shared})
        command(request, **arguments)

    parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in (shared[0], *own, *shared[1:])]
    wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {p.name: p.annotation for p in parameters}
    return wrapper
