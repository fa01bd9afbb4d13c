"""When a table is unlike the cases that calibrate its answer."""

from synestimate._base.notices import Notice, counted, some
from synestimate.annotations.compressed import Annotations
from synestimate.answer.cases import FEWEST_OVERLAPS
from synestimate.answer.ranges import Unseen

CODES = ("outside_cases", "few_domains", "outsized_concept")
_ENOUGH_DOMAINS = 5


def cautions_of_answer(unseen: Unseen, data: Annotations) -> list[Notice]:
    evidence, calibration, cautions = unseen.evidence, unseen.calibration, []
    if evidence.outsized and (concepts := data.concepts):
        sizes = concepts.multisets.sum(axis=1)[concepts.multiset_of]
        named = [f"{concepts.ids[place]} ({sizes[place]:,} terms)" for place in evidence.outsized]
        cautions.append(
            Notice(
                "outsized_concept",
                f"Far larger than any other concept: {some(named)}. The answer counts these terms "
                "as seen, and infers nothing from them. The model does, so if this is a catch-all "
                "or a faulty join, remove it.",
            )
        )
    if reasons := _differences(unseen):
        cautions.append(
            Notice(
                "outside_cases",
                f"This table lies outside the known cases: {'; '.join(reasons)}. The answer's "
                "range has not been tested on tables like it.",
            )
        )
    if calibration.domains < _ENOUGH_DOMAINS:
        cautions.append(
            Notice(
                "few_domains",
                f"The calibration has only {counted(calibration.domains, 'domain')}, so its range "
                "is too narrow for a table of another kind.",
            )
        )
    return cautions


def _differences(unseen: Unseen) -> list[str]:
    evidence, reasons = unseen.evidence, []
    ratio, reach = float(unseen.basis("pairs").ratio), unseen.step("pairs").reach
    if ratio > reach:
        reasons.append(
            f"its overlaps point to {ratio:,.1f} unseen pairs for each seen one, and theirs to at "
            f"most {reach:,.1f} in 99 of 100"
        )
    if evidence.overlaps < FEWEST_OVERLAPS:
        reasons.append(
            f"its sources share {counted(evidence.overlaps, 'pair')}, and theirs at least "
            f"{FEWEST_OVERLAPS}"
        )
    if evidence.sources > (most := int(unseen.calibration.cases.sources.max())):
        reasons.append(f"it has {evidence.sources:,} sources, and they have at most {most:,}")
    return reasons
