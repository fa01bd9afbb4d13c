"""Every choice about how input is read."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from synestimate._base.errors import InputError
from synestimate._base.paths import Location
from synestimate.terminology.cleaning.rules import RULES
from synestimate.terminology.sources import Names, SourceChoice, as_names

FORMATS = (
    "table",
    "lists",
    "obo",
    "obograph",
    "owl",
    "skos",
    "sssom",
    "umls",
    "medic",
    "mythes",
    "solr",
)
ROLES = (
    *("concept", "term", "source", "synonyms", "count"),
    *("preferred", "scope", "language", "term_type"),
)
SCOPES = ("exact", "related", "broad", "narrow")


@dataclass(frozen=True)
class Options:
    """The input keywords of `annotate`, `fit`, `inspect` and `read_terminology`.

    Attributes:
        clean: how terms are compared: "fold", "biomedical" or "none".
        skip_rules: the biomedical rules to switch off.
        encoding: the text encoding of the files.
        format: the files' format, where name and content do not tell.
        columns: a table's own name for each role, such as {"concept": "Code"}.
        sources: the only sources to use.
        exclude: sources to leave out.
        merge: for each new source, those that it replaces.
        split_sources: whether an ontology's sources are those that its synonyms cite.
        scopes: the only synonym scopes to keep.
        languages: the only languages to keep.
        term_types: the only term types to keep.
        exclude_term_types: term types to drop.
        prefixes: the only identifier prefixes to keep.
        mappings: SSSOM files, or ontologies whose cross-references serve as mappings.
        align: "auto", "ids", "mappings", "xrefs" or "headword".
        unaligned: whether to "keep" or "drop" entries that are not aligned.
    """

    clean: str = "fold"
    skip_rules: Names = ()
    encoding: str = "utf-8"
    format: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    sources: Names | None = None
    exclude: Names = ()
    merge: Mapping[str, Names] = field(default_factory=dict)
    split_sources: bool | None = None
    scopes: Names = ()
    languages: Names = ()
    term_types: Names = ()
    exclude_term_types: Names = ()
    prefixes: Names = ()
    mappings: Location | Sequence[Location] = ()
    align: str = "auto"
    unaligned: str | None = None

    def __post_init__(self) -> None:
        check_choice("clean", [self.clean], ("fold", "biomedical", "none"))
        check_choice("A rule", as_names(self.skip_rules), RULES)
        check_choice("format", [self.format or "table"], FORMATS)
        check_choice("A column's role", self.columns, ROLES)
        check_choice("A scope", [scope.lower() for scope in as_names(self.scopes)], SCOPES)
        check_choice("align", [self.align], ("auto", "ids", "mappings", "xrefs", "headword"))
        check_choice("unaligned", [self.unaligned or "keep"], ("keep", "drop"))
        if self.skip_rules and self.clean != "biomedical":
            raise InputError("Rules can be switched off only with --clean biomedical.")
        if self.align != "auto" and bool(self.mappings) != (self.align == "mappings"):
            raise InputError("--mappings and --align mappings go together.")

    @classmethod
    def given(cls, keywords: Mapping[str, Any]) -> "Options":
        """The options that a caller passed, where None stands for the default."""
        if unknown := set(keywords) - set(cls.__dataclass_fields__):
            raise TypeError(f"There is no keyword {', '.join(sorted(unknown))}.")
        return cls(**{name: value for name, value in keywords.items() if value is not None})

    @property
    def choice(self) -> SourceChoice:
        return SourceChoice(self.sources, self.exclude, self.merge)

    def changed(self) -> list[str]:
        """The options that are not at their defaults."""
        return [name for name, default in vars(Options()).items() if getattr(self, name) != default]


def check_choice(what: str, values: Collection[str], allowed: Collection[str]) -> None:
    for value in values:
        if value not in allowed:
            raise InputError(f"{what} must be one of {', '.join(allowed)}; got {value!r}.")
