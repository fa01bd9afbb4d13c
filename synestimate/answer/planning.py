"""How narrow an audit of some size will make the range, said before any concept is looked at."""

from dataclasses import dataclass

import numpy as np

from synestimate._base import arguments
from synestimate.annotations.compressed import Annotations
from synestimate.answer.audit import FEWEST_AUDITED, Audit
from synestimate.answer.calibration import shipped
from synestimate.answer.evidence import Evidence
from synestimate.answer.pairs import Pairs
from synestimate.answer.ranges import Unseen, tails_of
from synestimate.answer.sampling import Frame
from synestimate.answer.sheet import concepts_of

# How unevenly concepts of one chance lack terms: the shape of a gamma distribution.
_SHAPE = 0.5
_REHEARSALS, _DRAWS = 25, 400


@dataclass(frozen=True, eq=False)
class Plan:
    """Rehearses audits on invented terms, of which there are as many as the answer expects."""

    unseen: Unseen
    frame: Frame
    level: float

    @classmethod
    def of(cls, data: Annotations, evidence: Evidence | None, level: float) -> "Plan":
        """The `evidence` is a saved fit's, which may have been taken from terms that it lacks."""
        concepts_of(data)
        pairs, level = Pairs.of(data), arguments.between("level", level, 0, 1)
        return cls(Unseen(evidence or Evidence.of(pairs), shipped()), Frame.of(pairs), level)

    def width(self, concepts: int) -> float:
        """The upper / lower that is expected for the pairs of the seen concepts."""
        seen, (low, high) = self.unseen.evidence.pairs, tails_of(self.level)
        pairs = self.unseen.estimate("pairs")
        # The two estimates err apart, so their difference alone could be nothing.
        lacking = max(pairs - self.unseen.estimate("apart"), pairs / 4)
        widths = []
        for seed in range(_REHEARSALS):
            rng, drawn = np.random.default_rng(seed), self.frame.order(seed)[:concepts]
            means = lacking * self.frame.chances[drawn] * rng.gamma(_SHAPE, 1 / _SHAPE, len(drawn))
            _, lower, upper = Audit(self.frame, drawn, rng.poisson(means).astype(float)).unseen(
                _DRAWS
            )
            widths.append((seen + np.quantile(upper, high)) / (seen + np.quantile(lower, low)))
        return float(np.median(widths))

    def concepts_needed(self, width: float) -> int:
        """The first of 10, 20, ... 100, 130, 160, ... that is expected to give this width."""
        width, size = arguments.between("width", width, 1, np.inf), FEWEST_AUDITED
        while size < self.unseen.evidence.concepts and self.width(size) > width:
            size = size + 10 if size < 100 else int(float(f"{size * 1.26:.2g}"))
        return min(size, self.unseen.evidence.concepts)
