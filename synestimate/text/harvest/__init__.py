"""Proposing the terms that a terminology lacks, from the mentions in a corpus.

`mentions` keeps the links that could be terms, `judging`, `heads` and `scopes` weigh the unlisted
ones, and `proposals` ranks them. `harvesting` joins these.
"""

from synestimate.text.harvest.harvesting import harvest, harvest_tagger
from synestimate.text.harvest.proposals import Harvest

__all__ = ["Harvest", "harvest", "harvest_tagger"]
