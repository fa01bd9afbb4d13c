"""The input and the model, as the commands that read or fit one take them."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from typer import Argument, Option

from synestimate._base.errors import InputError
from synestimate._base.notices import tell
from synestimate._base.options import with_defaults
from synestimate.cli.flags import Flags, Progress
from synestimate.fitting.options import FittingOptions, SharedOptions
from synestimate.terminology.options import ReadingOptions

if TYPE_CHECKING:
    from synestimate.annotations.compressed import Annotations
    from synestimate.results.fit import Fit

_OF_STRATA = (
    "This file holds strata, and the command describes one fit. Give it to `synestimate report`, "
    "or choose a stratum in Python, as in se.load(path).fits[name]."
)


class Request(NamedTuple):
    """The arguments for `annotate`."""

    data: Any
    keywords: ReadingOptions

    @property
    def encoding(self) -> str:
        return with_defaults(ReadingOptions, self.keywords)["encoding"]

    @property
    def files(self) -> list[Path]:
        return self.data if isinstance(self.data, list) else []

    def read(self, covariates: str | None = None) -> "Annotations":
        """The table. What was read of it is told on standard error."""
        from synestimate.annotations.forms import annotate_for
        from synestimate.annotations.inspection import counts_text

        data = annotate_for(self.data, covariates, {**self.keywords})
        print(counts_text(data.reading), file=sys.stderr)
        tell(data.notes)
        return data

    def read_or_load(
        self, auditing: bool = False, covariates: str | None = None
    ) -> "Annotations | Fit":
        """The table, or the fit if that is what the one file holds."""
        from synestimate.annotations.forms import annotate, saved_files

        # What opens saved fits takes long to load.
        if not saved_files(self.data):
            return self.read(covariates)
        from synestimate.api import loaded
        from synestimate.results.fit import Fit
        from synestimate.strata.answers import NO_AUDIT
        from synestimate.strata.pooling import Strata

        if isinstance(given := loaded(self.data), Strata):
            raise InputError(NO_AUDIT if auditing else _OF_STRATA)
        if not isinstance(given, Fit):
            return self.read(covariates)
        # This refuses any option for reading, which would otherwise be ignored.
        annotate(given.whole, **self.keywords)
        return given


def _request(
    options: ReadingOptions,
    files: Annotated[
        list[Path] | None,
        Argument(metavar="FILE", help="Tables or terminology files.", show_default=False),
    ] = None,
    example: Annotated[
        str | None, Option(help="Use a bundled table: diseases.", metavar="NAME")
    ] = None,
) -> Request:
    if not files and not example:
        raise InputError("Give one or more files, or --example diseases.")
    if files and example:
        raise InputError("Give either files or --example, not both.")
    if example:
        from synestimate.datasets import load_example

        return Request(load_example(example), options)
    return Request(files, options)


def _with_progress(options: FittingOptions, progress: Progress = True) -> FittingOptions:
    return options | {"progress": progress}


def _with_nuts(
    options: FittingOptions,
    nuts: Annotated[bool, Option("--nuts", help="The same as --method nuts.")] = False,
    progress: Progress = True,
) -> FittingOptions:
    if nuts and options.get("method") == "variational":
        raise InputError("--nuts contradicts --method variational.")
    return _with_progress(options | {"method": "nuts"} if nuts else options, progress)


READING = Flags(ReadingOptions, build=_request)
FITTING = Flags(FittingOptions, build=_with_nuts)
COMPARING = Flags(SharedOptions, without=["draws"], build=_with_progress)
Input = Annotated[Request, READING]
