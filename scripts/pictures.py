"""The docs' pictures: plots that a page's code saves, and the top of a report that it writes."""

import shutil
from pathlib import Path

import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo
from playwright.sync_api import sync_playwright

from scripts.pages import agree

_WINDOW = {"width": 840, "height": 2000}
_LAST_PART = ".ladder"
_TEXT_UNTIL = """(last) => {
  getSelection().setBaseAndExtent(document.body, 0, last, last.childNodes.length);
  return getSelection().toString();
}"""
_WORDS = "Description"
_THUMBNAIL = (16, 16)
_GREY_LEVELS = 6


def made(name: str, folder: Path) -> Path:
    """The picture of that name in `folder`, taken first if the code wrote a report instead."""
    picture = folder / name
    if picture.with_suffix(".html").exists():
        _photograph(picture.with_suffix(".html"), picture)
    if not picture.exists():
        raise RuntimeError(f"The page's code saves neither {name} nor {picture.stem}.html.")
    return picture


def _photograph(report: Path, picture: Path) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport=_WINDOW, device_scale_factor=1.5, offline=True)
        page.goto(report.as_uri())
        last = page.locator(_LAST_PART)
        box = last.bounding_box()
        height = box["y"] + box["height"] + 10
        page.screenshot(path=picture, clip=_WINDOW | {"x": 0, "y": 0, "height": height})
        notes = PngInfo()
        notes.add_text(_WORDS, last.evaluate(_TEXT_UNTIL))
    with Image.open(picture) as image:
        image.convert("RGB").save(picture, pnginfo=notes, optimize=True)


def alike(shown: Path, fresh: Path) -> bool:
    """Reports by their words, as fonts differ between machines; plots as seen from afar."""
    with Image.open(shown) as old, Image.open(fresh) as new:
        if _WORDS in new.info:
            return agree(old.info.get(_WORDS, ""), new.info[_WORDS])
        a, b = (np.array(each.convert("L").resize(_THUMBNAIL), float) for each in (old, new))
        return np.allclose(old.size, new.size, rtol=0.05) and abs(a - b).mean() <= _GREY_LEVELS
