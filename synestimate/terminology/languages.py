"""Comparing language tags: ENG in UMLS, en-GB in RDF."""

import re

# The codes of UMLS, then those of ISO 639-3 that differ, then names.
_CODES = {
    "ara": "ar", "baq": "eu", "chi": "zh", "cze": "cs", "dan": "da", "dut": "nl", "eng": "en",
    "est": "et", "fin": "fi", "fre": "fr", "ger": "de", "gre": "el", "heb": "he", "hun": "hu",
    "ice": "is", "ita": "it", "jpn": "ja", "kor": "ko", "lav": "lv", "lit": "lt", "nor": "no",
    "pol": "pl", "por": "pt", "rus": "ru", "scr": "hr", "spa": "es", "swe": "sv", "tur": "tr",
    "ukr": "uk",
    "ces": "cs", "deu": "de", "ell": "el", "eus": "eu", "fra": "fr", "hrv": "hr", "isl": "is",
    "nld": "nl", "zho": "zh",
    "chinese": "zh", "dutch": "nl", "english": "en", "french": "fr", "german": "de",
    "italian": "it", "japanese": "ja", "portuguese": "pt", "russian": "ru", "spanish": "es",
}  # fmt: skip


def language_key(tag: str) -> str:
    primary = re.split(r"[-_ ]", tag.strip().lower())[0]
    return _CODES.get(primary, primary)
