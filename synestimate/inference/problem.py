"""What is to be fitted, and what a step of fitting it costs."""

from dataclasses import dataclass

from synestimate.model.priors import Prior
from synestimate.model.structure import SizePrior, Structure, cached_structure
from synestimate.model.table import Table

Size = tuple[int, int]


@dataclass(frozen=True)
class Problem:
    """A number of classes that is None is to be chosen. `effort` scales the search's length.

    `to_mode` asks for the posterior's mode, as in `ascend`.
    """

    table: Table
    prior: Prior
    size_prior: SizePrior | None
    concept_classes: int | None = None
    term_classes: int | None = None
    effort: float = 1.0
    to_mode: bool = False
    two_stage: bool = False

    def structure(self, concept_classes: int, term_classes: int) -> Structure:
        kind = (self.table.design.shape[1] - 1, self.size_prior, self.two_stage)
        return cached_structure(concept_classes, term_classes, *kind)

    def admits(self, size: Size) -> bool:
        asked = (self.concept_classes, self.term_classes)
        return all(wanted in (None, found) for wanted, found in zip(asked, size, strict=True))

    @property
    def rough_tolerance(self) -> float:
        """A gain in ELBO too small to matter while models are compared."""
        return 0.02 + 5e-6 * min(self.table.seen_pairs, 200 * len(self.table.counts))

    def sweep_cost(self, size: Size) -> float:
        """The work of one sweep, in units of about a nanosecond of one core."""
        table, (concept_classes, term_classes) = self.table, size
        if self.two_stage:
            rows, cases = table.coverage.rows, table.coverage.design
            entries = rows.nnz * (3 + concept_classes) + 8 * rows.shape[0] * concept_classes
            return 3e5 + entries + len(cases) * 20 * (concept_classes + term_classes)
        concepts = 0 if table.multisets is None else table.multisets.nnz + 2 * len(table.counts)
        patterns = len(table.design) * (10 + table.design.shape[1] / 4) * term_classes
        return 3e5 + concepts * (8 + concept_classes) + patterns * concept_classes

    def curvature_cost(self, size: Size) -> float:
        """The work of one curvature correction, in the same units."""
        if self.two_stage:
            return self.structure(*size).cell_count * self.sweep_cost(size)
        parameters = self.structure(*size).free_parameters
        return parameters**2 * (len(self.table.counts) / 50 + parameters / 4)
