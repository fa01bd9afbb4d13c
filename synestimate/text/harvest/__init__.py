"""Proposing the terms that a terminology lacks, from the mentions in a corpus.

`harvesting` finds the mentions and their concepts; `proposals` ranks those that are not listed.
"""

from synestimate.text.harvest.harvesting import harvest, harvest_tagger
from synestimate.text.harvest.proposals import Harvest

__all__ = ["Harvest", "harvest", "harvest_tagger"]
