"""UMLS's families of sources. A translation copies its original, so is no independent source."""

import re
from collections import defaultdict

import numpy as np
import pandas as pd

from synestimate._base.arguments import as_names
from synestimate._base.files import File
from synestimate._base.notices import some
from synestimate.terminology.languages import language_key
from synestimate.terminology.log import Log
from synestimate.terminology.options import ReadingOptions
from synestimate.terminology.strings import encode, map_distinct, to_arrow

# Those whose names are not their original's with a language after it.
_FAMILIES = {
    "SCTSPA": "SNOMEDCT_US", "CPTSP": "CPT", "HCPT": "CPT", "MDRBPO": "MDR",
    "DMDICD10": "ICD10", "KCD5": "ICD10", "ICD10AE": "ICD10", "ICD10AMAE": "ICD10AM",
    "DMDUMD": "UMD", "RCDAE": "RCD", "RCDSA": "RCD", "RCDSY": "RCD",
    "ICPC2EDUT": "ICPC2EENG", "MTHICPC2EAE": "ICPC2EENG",
    "ICPC2ICD10DUT": "ICPC2ICD10ENG", "MTHICPC2ICD10AE": "ICPC2ICD10ENG",
}  # fmt: skip
_MRSAB_NAMES, _MRSAB_FAMILY = slice(2, 4), 5


def by_family(terms: pd.DataFrame, file: File, options: ReadingOptions, log: Log) -> pd.DataFrame:
    """Drop translations unless languages are chosen, and merge the rest of each family.

    Sources that the user chooses or merges are left as they are.
    """
    if options["sources"] is not None or terms.empty:
        return terms
    codes, distinct = encode(to_arrow(terms["source"]))
    sources = distinct.to_pylist()
    row_of = np.empty(len(sources), np.intp)
    row_of[codes] = np.arange(len(codes))
    languages = dict(zip(sources, terms["language"].iloc[row_of].tolist(), strict=True))
    sizes = dict(zip(sources, np.bincount(codes).tolist(), strict=True))
    declared = _declared(file)
    named = [name for members in options["merge"].values() for name in as_names(members)]
    merged, excluded = ({n.upper() for n in each} for each in (named, as_names(options["exclude"])))
    family = {
        source: declared.get(source) or _by_name(source, languages[source])
        for source in sources
        if source.upper() not in merged
    }

    wanted = set(map(language_key, as_names(options["languages"])))
    if not wanted and "ENG" in languages.values():
        foreign = sorted(s for s in family if languages[s] != "ENG" and family[s] != s)
        terms = log.drop(
            terms,
            np.isin(codes, [sources.index(source) for source in foreign]),
            "translations_dropped",
            f"of sources that translate another ({some(foreign)}); --languages keeps them",
        )
        excluded.update(map(str.upper, foreign))

    members = defaultdict(list)
    for source in sorted(family, key=lambda s: (languages[s] != "ENG", -sizes[s], s)):
        spoken = not wanted or language_key(languages[source]) in wanted
        if spoken and source.upper() not in excluded:
            members[family[source]].append(source)
    heads = {source: group[0] for group in members.values() for source in group[1:]}
    if not heads:
        return terms
    groups = [f"{some(group[1:], 3)} into {group[0]}" for group in members.values() if group[1:]]
    log.note(
        "sources_merged",
        f"Merged each family of sources, whose members copy one another: {'; '.join(groups)}. "
        "Those named in --sources stay apart.",
    )
    for source, head in heads.items():
        log.dropped[head] += log.dropped.pop(source, 0)
    return terms.assign(source=map_distinct(terms["source"], lambda name: heads.get(name, name)))


def _by_name(source: str, language: str) -> str:
    """MSH for MSHFRE, and LNC for LNC-DE-AT."""
    if source in _FAMILIES or language == "ENG":
        return _FAMILIES.get(source, source)
    return re.sub(rf"(?<=.)(?:_?{re.escape(language)}|-[A-Z]{{2}}-[A-Z]{{2}})$", "", source)


def _declared(file: File) -> dict[str, str]:
    """The families in the release's MRSAB.RRF, if that lies beside the file."""
    for name in ("MRSAB.RRF", "MRSAB.RRF.gz"):
        if (path := file.path.with_name(name)).is_file():
            with File(path, file.encoding).text() as lines:
                rows = [line.split("|") for line in lines if line.count("|") > _MRSAB_FAMILY]
            return {source: row[_MRSAB_FAMILY] for row in rows for source in row[_MRSAB_NAMES]}
    return {}
