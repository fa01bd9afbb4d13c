"""`derive_calibration`: the known cases of folders of tables."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import pandas as pd

from synestimate._base.arguments import as_names
from synestimate._base.errors import InputError
from synestimate._base.notices import Notice, counted, some
from synestimate._base.options import Names
from synestimate._base.outputs import TABLE_ENDINGS
from synestimate._base.paths import Location, path_of
from synestimate._base.progress import Report, reporter
from synestimate.annotations.compressed import Annotations
from synestimate.annotations.forms import tabulate
from synestimate.answer.calibration import FEWEST_CASES
from synestimate.answer.cases import FEWEST_OVERLAPS, FEWEST_PAIRS, cases_of

_ENDINGS = (*TABLE_ENDINGS, ".xlsx", ".ods")
_A_CASE = (
    f"A case is a source of at least {FEWEST_PAIRS} pairs, {FEWEST_OVERLAPS} of them listed by two "
    "others, in a table with concepts."
)


def derive_calibration(
    folders: Location | Iterable[Location],
    *,
    biomedical: Names = (),
    domains: Mapping[str, Names] | None = None,
    progress: bool | Report | None = None,
) -> pd.DataFrame:
    """The known cases of real tables, as counts without terms, for `Fit.answer` to use.

    `attrs["warnings"]` names the tables that gave no case.

    Args:
        folders: of tables, or the tables' own files. A table's name is its file's, less the ending.
        biomedical: the tables to clean by the paper's rules. The rest are only case-folded.
        domains: the tables that count as one domain, as they share their makers or their kind.
            Any other table is a domain of its own.
    """
    paths, report = tables_in(folders), reporter(progress)
    cleaned = as_names(biomedical)
    domain_of = {name: key for key, names in (domains or {}).items() for name in as_names(names)}
    if unknown := sorted({*cleaned, *domain_of}.difference(paths)):
        raise InputError(f"There is no table {some(unknown)}; there are {some(paths, 20)}.")
    found = {}
    for number, (name, path) in enumerate(paths.items(), 1):
        report(f"Table {number} of {len(paths)}: {name}")
        data = read_cleaned(path, name in cleaned)
        if data.concepts and len(cases := cases_of(data, name, domain_of.get(name, name))):
            found[name] = cases
    if (count := sum(map(len, found.values()))) < FEWEST_CASES:
        raise InputError(
            f"These tables give {counted(count, 'case')}, and a calibration needs {FEWEST_CASES}. "
            + _A_CASE
        )
    table, idle = pd.concat(found.values(), ignore_index=True), sorted(paths.keys() - found.keys())
    left_out = Notice("table_without_cases", f"No case comes from {some(idle, 20)}. {_A_CASE}")
    table.attrs["warnings"] = [left_out] if idle else []
    return table


def read_cleaned(path: Path, biomedical: bool) -> Annotations:
    return tabulate(path, {"clean": "biomedical" if biomedical else "fold"}, keep_rows=True)


def tables_in(folders: Location | Iterable[Location]) -> dict[str, Path]:
    """By name, in sorted order. Folders within the folders are not searched."""
    several = isinstance(folders, Iterable) and not isinstance(folders, str)
    tables: dict[str, Path] = {}
    for given in map(path_of, folders if several else [folders]):  # type: ignore[arg-type]
        if not given.exists():
            raise InputError(f"{given} does not exist.")
        for path in filter(_is_table, given.iterdir()) if given.is_dir() else [given]:
            name = Path(path.name.removesuffix(".gz")).stem
            if tables.setdefault(name, path) != path:
                raise InputError(f"{tables[name]} and {path} have one name; rename one of them.")
    return dict(sorted(tables.items()))


def _is_table(path: Path) -> bool:
    return path.name.lower().endswith(_ENDINGS) and not path.name.startswith((".", "~$"))
