"""Proposing the terms that a terminology lacks, from the mentions in a corpus."""

from synestimate.text.harvest.harvesting import harvest
from synestimate.text.harvest.preparing import harvest_tagger
from synestimate.text.harvest.result import Harvest

__all__ = ["Harvest", "harvest", "harvest_tagger"]
