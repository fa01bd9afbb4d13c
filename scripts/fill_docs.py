"""Run the Python blocks of pages, and put what they print and draw into the docs."""

import argparse
import shutil
import tempfile
from pathlib import Path

from scripts import pictures
from scripts.pages import Page, agree, tolerance_of

ROOT = Path(__file__).parents[1]


def pages_that_show() -> list[Path]:
    paths = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    return [path for path in paths if Page.read(path).shown_until]


def fill(path: Path, folder: Path) -> None:
    """The page's code runs in `folder`."""
    page = Page.read(path)
    printed = page.run(folder)
    for picture in page.pictures:
        picture.parent.mkdir(exist_ok=True)
        shutil.copyfile(pictures.made(picture.name, folder), picture)
    path.write_text(page.filled(printed), "utf-8")


def stale(path: Path, folder: Path) -> list[str]:
    """What the page shows that its code no longer gives."""
    page = Page.read(path)
    found = [
        f"{path.name} shows\n{output['text']}but its code prints\n{fresh}"
        for output, fresh in zip(page.outputs, page.run(folder), strict=True)
        if not agree(output["text"], fresh, tolerance_of(output))
    ]
    return found + [
        f"{picture.name} is not what the code of {path.name} draws"
        for picture in page.pictures
        if not (picture.exists() and pictures.alike(picture, pictures.made(picture.name, folder)))
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="*", type=Path, help="by default, all that show any")
    for each in parser.parse_args().pages or pages_that_show():
        with tempfile.TemporaryDirectory() as scratch:
            fill(each, Path(scratch))
        print(f"Filled {each}")
