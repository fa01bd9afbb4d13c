"""`synestimate cases`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from synestimate._base.notices import tell
from synestimate.cli.flags import Progress, assignments, names_in
from synestimate.cli.outputs import TABLE


def cases(
    folders: Annotated[
        list[Path], Argument(metavar="FOLDER", help="Folders of tables, or tables.")
    ],
    biomedical: Annotated[
        list[str] | None,
        Option(help="Clean these tables by the paper's rules.", metavar="NAME,..."),
    ] = None,
    domain: Annotated[
        list[str] | None,
        Option(help="Count these tables as one domain; may be repeated.", metavar="NEW=NAME,..."),
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Write to this CSV or Parquet."), TABLE
    ] = None,
    progress: Progress = True,
) -> None:
    """Derive a calibration for `fit --calibration` from the known cases of real tables."""
    from synestimate.answer.deriving import derive_calibration
    from synestimate.terminology.export import write_table

    domains: dict[str, list[str]] = {}
    for name, members in assignments(domain, "--domain NEW=NAME,NAME"):
        domains.setdefault(name, []).extend(names_in([members]))
    table = derive_calibration(
        folders, biomedical=names_in(biomedical), domains=domains, progress=progress
    )
    tell(warnings=table.attrs["warnings"])
    write_table(table, output)
