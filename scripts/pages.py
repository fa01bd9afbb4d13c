"""What a page of the docs shows of its code: printed output, and pictures."""

import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

_CODE = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
_OUTPUT = re.compile(
    r"^(?:<!-- within (?P<percent>\d+)% -->\n+)?```output\n(?P<text>.*?)^```",
    re.MULTILINE | re.DOTALL,
)
_PICTURE = re.compile(r"!\[[^\]]*\]\(([^):]+\.png)\)")
_NUMBER = re.compile(r"(?<![\w.])-?\d+(?:,\d{3})*(?:\.\d+)?(?:e[-+]?\d+)?")
_END_OF_BLOCK = "\f"
TOLERANCE = 0.05


@dataclass(frozen=True)
class Page:
    path: Path
    text: str

    @classmethod
    def read(cls, path: Path) -> "Page":
        return cls(path, path.read_text("utf-8"))

    @property
    def outputs(self) -> list[re.Match[str]]:
        return list(_OUTPUT.finditer(self.text))

    @property
    def pictures(self) -> list[Path]:
        return [self.path.parent / link for link in _PICTURE.findall(self.text)]

    @property
    def shown_until(self) -> int:
        """Where the last output or picture starts, or 0. No code after it need run."""
        shown = [*self.outputs, *_PICTURE.finditer(self.text)]
        return max((each.start() for each in shown), default=0)

    def run(self, folder: Path) -> list[str]:
        """For each output, what the Python block above it prints. A page has its own process."""
        blocks = list(_CODE.finditer(self.text, 0, self.shown_until))
        program = "".join(f"{block[1]}print(end={_END_OF_BLOCK!r})\n" for block in blocks)
        (folder / "page.py").write_text(program, "utf-8")
        # pandas fits its tables to the terminal.
        settings = os.environ | {"COLUMNS": "100", "PYTHONUTF8": "1", "MPLBACKEND": "agg"}
        done = subprocess.run(
            [sys.executable, "page.py"], cwd=folder, env=settings, capture_output=True
        )
        if done.returncode:
            raise RuntimeError(f"The code of {self.path} failed:\n{done.stderr.decode()}")
        printed = done.stdout.decode().split(_END_OF_BLOCK)
        above = (sum(b.start() < output.start() for b in blocks) - 1 for output in self.outputs)
        return [re.sub(r" +\n", "\n", printed[place]).strip("\n") + "\n" for place in above]

    def filled(self, printed: list[str]) -> str:
        text = self.text
        for output, new in reversed(list(zip(self.outputs, printed, strict=True))):
            text = text[: output.start("text")] + new + text[output.end("text") :]
        return text


def tolerance_of(output: re.Match[str]) -> float:
    return int(output["percent"]) / 100 if output["percent"] else TOLERANCE


def agree(shown: str, fresh: str, tolerance: float = TOLERANCE) -> bool:
    """The same words, and numbers that differ no more than they do between machines."""
    old, new = ("".join(_NUMBER.sub("#", text).split()) for text in (shown, fresh))
    numbers = zip(_NUMBER.findall(shown), _NUMBER.findall(fresh), strict=False)
    return old == new and all(_close(*pair, tolerance) for pair in numbers)


def _close(old: str, new: str, tolerance: float) -> bool:
    a, b = (float(number.replace(",", "")) for number in (old, new))
    return abs(a - b) <= max(tolerance * max(abs(a), abs(b)), 1.001 * min(_step(old), _step(new)))


def _step(number: str) -> float:
    """How far the least difference could move a rounded number, which has two digits or more."""
    digits, _, exponent = number.replace(",", "").lstrip("-").partition("e")
    whole, point, decimals = digits.partition(".")
    zeros = min(len(whole) - len(whole.rstrip("0")), max(len(whole) - 2, 0))
    return 10.0 ** (int(exponent or 0) + (-len(decimals) if point else zeros))
