"""Every choice about how terminology files are read."""

from collections.abc import Mapping, Sequence
from numbers import Real
from os import PathLike
from typing import Annotated, Any, Literal

from synestimate._base.arguments import as_names, check_choice
from synestimate._base.errors import InputError
from synestimate._base.options import Names, Option, with_defaults
from synestimate._base.paths import Location
from synestimate.terminology.rules import RULES
from synestimate.terminology.table_options import TableOptions, check_table_options

Format = Literal[
    "table", "lists", "obo", "obograph", "owl", "skos", "sssom", "umls", "mesh", "snomed",
    "medic", "hgnc", "gene_info", "mythes", "solr", "mark",
]  # fmt: skip
ROLES = (
    *("concept", "term", "source", "synonyms", "count", "item", "history"),
    *("preferred", "scope", "language", "term_type"),
)
SCOPES = ("exact", "related", "broad", "narrow")


class ReadingOptions(TableOptions, total=False):
    """The keywords of `read_terminology`, which everything that reads a terminology takes."""

    encoding: Annotated[str, Option("utf-8", "The files' text encoding.", "text", "NAME")]
    format: Annotated[
        Format | None, Option(None, "The format, where name and content do not tell.", "text")
    ]
    columns: Annotated[
        Mapping[str, str],
        Option({}, "A table's name for concept, term, source and so on.", "roles", flag="column"),
    ]
    clean: Annotated[
        Literal["fold", "biomedical", "none"], Option("fold", "How terms are compared.", "text")
    ]
    skip_rules: Annotated[Names, Option((), "Switch off these biomedical rules.", "names")]
    sources: Annotated[Names | None, Option(None, "Use only these sources.", "names")]
    exclude: Annotated[Names, Option((), "Leave out these sources.", "names")]
    merge: Annotated[
        Mapping[str, Names], Option({}, "Count sources as one, under a new name.", "groups")
    ]
    licensed: Annotated[
        Names, Option((), "Treat these sources as licensed, like UMLS and SNOMED CT.", "names")
    ]
    split_sources: Annotated[
        bool | None, Option(None, "Use the sources that an ontology's synonyms cite.", "switch")
    ]
    keep_suppressible: Annotated[
        bool, Option(False, "Keep the names that UMLS marks suppressible.", "switch")
    ]
    scopes: Annotated[
        Names, Option((), "Keep only these of exact, related, broad and narrow synonyms.", "names")
    ]
    languages: Annotated[Names, Option((), "Keep only these languages.", "names")]
    term_types: Annotated[Names, Option((), "Keep only these term types.", "names")]
    exclude_term_types: Annotated[Names, Option((), "Drop these term types.", "names")]
    prefixes: Annotated[Names, Option((), "Keep only these identifier prefixes.", "names")]
    mappings: Annotated[
        Location | Sequence[Location],
        Option((), "Align by an SSSOM file, or by an ontology's cross-references.", "paths"),
    ]
    predicates: Annotated[
        Names, Option((), "Join by these predicates, in place of the exact matches.", "names")
    ]
    min_confidence: Annotated[
        float, Option(0.5, "Leave out mappings whose confidence is lower.", "number")
    ]
    align: Annotated[
        Literal["auto", "ids", "mappings", "xrefs", "labels", "headword"],
        Option("auto", "How the files' concepts are matched.", "text"),
    ]
    unaligned: Annotated[
        Literal["keep", "drop"] | None,
        Option(None, "Unaligned entries. Kept, unless many would count twice.", "text"),
    ]


def reading_options(given: Mapping[str, Any]) -> ReadingOptions:
    """All of them, checked."""
    options = with_defaults(ReadingOptions, given)
    check_table_options(options)
    check_choice("A rule", as_names(options["skip_rules"]), RULES)
    check_choice("A column's role", options["columns"], ROLES)
    check_choice("A scope", [scope.lower() for scope in as_names(options["scopes"])], SCOPES)
    if options["skip_rules"] and options["clean"] != "biomedical":
        raise InputError("Rules can be switched off only with --clean biomedical.")
    paths = options["mappings"]
    for path in paths if isinstance(paths, list | tuple) else [paths]:
        if paths is not None and not isinstance(path, str | PathLike):
            raise InputError(f"`mappings` takes paths of files, but got {type(path).__name__}.")
    method, least = options["align"], options["min_confidence"]
    if method not in ("auto", "labels") and bool(options["mappings"]) != (method == "mappings"):
        raise InputError("--mappings and --align mappings go together.")
    if not isinstance(least, Real) or not 0 <= options["min_confidence"] <= 1:
        raise InputError(f"--min-confidence must be a number from 0 to 1, but is {least!r}.")
    return options
