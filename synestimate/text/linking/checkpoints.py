"""The finished batches of a run, each in a file named after all that made it."""

import json
from collections.abc import Sequence
from contextlib import suppress
from hashlib import blake2b
from importlib.metadata import version
from pathlib import Path

from synestimate._base.errors import WriteError
from synestimate._base.paths import Location, path_of
from synestimate._base.writing import write_bytes
from synestimate.text.corpora.passages import Link, Passage
from synestimate.text.linking.weights import WEIGHTS

_FORMAT = {"format": "synestimate links", "version": 1}
_ENDING = ".links.json"


class Checkpoints:
    """Another terminology, model, text or release gives other names, so nothing stale is read."""

    def __init__(self, folder: Location, fingerprint: str, min_score: float) -> None:
        self.folder = path_of(folder)
        self._about = repr((version("synestimate"), WEIGHTS, min_score, fingerprint))

    def read(self, batch: Sequence[Passage]) -> list[list[Link]] | None:
        """None for a batch that is not done, or whose file is damaged."""
        with suppress(OSError, ValueError, LookupError, TypeError):
            saved = json.loads(self._path(batch).read_bytes())
            if _FORMAT.items() <= saved.items() and len(saved["links"]) == len(batch):
                return [list(map(Link._make, each)) for each in saved["links"]]
        return None

    def write(self, batch: Sequence[Passage], links: list[list[Link]]) -> None:
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise WriteError(f"Cannot make the folder {self.folder}: {error.strerror}.") from None
        try:
            write_bytes(self._path(batch), json.dumps(_FORMAT | {"links": links}).encode())
        except WriteError:
            with suppress(OSError):
                self.folder.rmdir()
            raise

    def _path(self, batch: Sequence[Passage]) -> Path:
        digest = blake2b(self._about.encode(), digest_size=16)
        for _, text, offset in batch:
            digest.update(f"{offset} {len(text)} {text}".encode(errors="surrogatepass"))
        return self.folder / f"{digest.hexdigest()}{_ENDING}"


def clear(folder: Path) -> None:
    """Remove the batches, and the folder unless it holds something else."""
    for path in folder.glob(f"*{_ENDING}"):
        path.unlink()
    with suppress(OSError):
        folder.rmdir()
