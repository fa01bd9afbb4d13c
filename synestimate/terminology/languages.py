"""Comparing language tags: ENG in UMLS, en-GB in RDF."""

import re

_UMLS = {
    "ara": "ar", "baq": "eu", "chi": "zh", "cze": "cs", "dan": "da", "dut": "nl", "eng": "en",
    "est": "et", "fin": "fi", "fre": "fr", "ger": "de", "gre": "el", "heb": "he", "hun": "hu",
    "ice": "is", "ita": "it", "jpn": "ja", "kor": "ko", "lav": "lv", "lit": "lt", "nor": "no",
    "pol": "pl", "por": "pt", "rus": "ru", "scr": "hr", "spa": "es", "swe": "sv", "tur": "tr",
    "ukr": "uk", "english": "en",
}  # fmt: skip


def language_key(tag: str) -> str:
    primary = re.split(r"[-_]", tag.strip().lower())[0]
    return _UMLS.get(primary, primary)
