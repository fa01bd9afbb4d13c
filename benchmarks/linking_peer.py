"""Run FastHPOCR on a PubTator file, and write its mentions. This runs in the peer's own Python.

Usage: linking_peer.py INDEX OUTPUT TEXTS
"""

import csv
import sys
from collections import defaultdict

if __name__ == "__main__":
    from FastHPOCR.HPOAnnotator import HPOAnnotator

    index, output, texts = sys.argv[1:]
    annotator, passages = HPOAnnotator(index), defaultdict(list)
    with open(texts, encoding="utf-8") as lines:
        for cells in (line.rstrip("\n").split("|", 2) for line in lines):
            if cells[1:2] in (["t"], ["a"]):
                passages[cells[0]].append(cells[2])
    with open(output, "w", encoding="utf-8", newline="") as stream:
        rows = csv.writer(stream)
        rows.writerow(["document", "start", "end", "text", "concept", "label"])
        for id, parts in passages.items():
            rows.writerows(
                [id, each.startOffset, each.endOffset, each.textSpan, each.hpoUri, each.hpoLabel]
                for each in annotator.annotate(" ".join(parts))
            )
