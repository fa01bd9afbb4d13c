"""What a file saved by version 0.1.0 lacks, or should not show: codes, licences, paths."""

import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from synestimate._base.notices import Notice
from synestimate._base.paths import told_apart
from synestimate.terminology.licences import LICENSED_IDENTIFIER, LICENSED_NAME

# Version 0.1.0 saved no codes. These are its sentences, and stay as they are when ours change.
_FIRST_WORDING = {
    "empty_source_dropped": "listing nothing",
    "unlisted_dropped": "rows? that no source lists",
    "not_cleaned": "The input has no terms, so the cleaning rules",
    "source_without_overlap": "All that such a source lists counts as found",
    "source_contained": "If one copies the other they are not",
    "stratum_spellings_joined": "^Took the strata ",
    "identifier_twins": "Concepts whose identifiers differ only in case",
    "few_overlaps": "so the answer rests largely on the prior",
    "two_sources": "With two sources there is no way to check that",
    "classes_unidentified": "so the total depends on the prior however many",
    "mostly_unseen": "So long an extrapolation depends on the model's",
    "ascent_unconverged": "The fit did not converge within its limit on",
    "search_cut_short": "The search stopped at its limit on work",
    "solutions_disagree": "Solutions that fit about equally well put the",
    "curvature_doubtful": "The posterior has flat or skewed directions, so",
    "prior_unused": "so the prior that was given for it has no effect",
    "size_prior_matters": "If classes of concepts may differ in how many",
    "multimodal": "The summary pools the chains equally, whatever",
    "chains_unconverged": "The chains have not converged well enough: the",
    "classes_unmixed": "so do not read much into the class profiles",
    "divergences": "transitions diverged",
    "size_held_fixed": "NUTS holds the numbers of classes fixed, though",
    "items_scaled_down": "items had been seen, in the same proportions",
    "prior_conflict": "The model can explain so large a gap only by",
    "smallest_sources_merged": "^The two-stage model sums",
    "strata_unused": "that the data lack",
    "no_header": " has no header",
    "branch_counts": "are in several and were",
    "no_stratum": "If what few sources list is likelier to lack",
    "empty_stratum": "No source lists anything in",
    "small_strata_joined": "strata of under",
    "alignment_counts": "^Aligned by identifier| entries aligned by ",
    "old_identifiers_resolved": "to live concepts",
    "prefix_added": r", and so on\.$",
    "plain_number_identifiers": "If each file numbers its own concepts,",
    "file_unaligned": "If its identifiers have no prefix, name the",
    "entries_unaligned": "Unaligned or ambiguous entries",
    "unaligned_dropped": "that are not aligned",
    "not_split": "terms cite another terminology; --split-sources",
    "cited_sources": "An aggregator's attributions are incomplete: it",
    "uncited_dropped": "that cite no other terminology",
    "suppressed": "under the suppression rules",
    "cleaning_counts": "Times that each cleaning rule applied",
    "comments_skipped": "skipped comments, at row",
    "obsolete_dropped": r"obsolete( entry| entries)?\.$",
    "termless_dropped": " without (any term|a term|a label)",
    "several_prefixes": "--prefixes leaves out those that it only imports",
    "old_identifiers_doubtful": "being still in use or claimed by several",
    "nothing_to_filter": "The input gives no",
    "filtered": r"^Dropped \S+ rows? (whose |.* under other identifier prefixes)",
    "several_languages": "so translations count as synonyms; --languages",
    "loose_scopes": "--scopes exact leaves them out",
    "meanings_missing": "fewer meanings follow than announced",
    "antonyms_dropped": "marked as antonyms",
    "malformed_skipped": r": skipped (lines?|node) \d",
    "columns_unused": "did not use these columns|these columns are not sources",
    "synonyms_not_split": "If semicolons or line breaks separate several,",
    "imports_not_followed": "did not follow its imports",
    "mappings_left_out": "that are negated or not exact matches",
    "repeats_dropped": "that repeat the headword",
    "lone_flag_column": "for a source that lists the rows marked 1",
    "no_synonyms": "If it should have synonyms, check its format",
    "read_as_solr": "For a table, give --format table",
    "xrefs_as_mappings": "took its cross-references for exact matches",
    "source_spellings_joined": "^Took the sources ",
    "sources_left_out": "Left out, as asked",
    "sources_merged": "^Merged .* into ",
    "header_repeated": "skipped the header where it repeats, at row",
    "comment_read_as_data": "starts with # but has several cells, so it was",
    "row_labels": "took the first column, which has no name, for",
    "lines_above_header": r" above row \d+\.$",
    "other_sheets": "Save a sheet as a file of its own to include it",
    "date_among_text": "Spreadsheets turn names such as MARCH1 into",
}


def codes_of(*groups: Iterable[Notice]) -> dict[str, str]:
    return {str(notice): notice.code for group in groups for notice in group}


def restored(sentences: Iterable[str], codes: Mapping[str, str]) -> tuple[Notice, ...]:
    return tuple(Notice(codes.get(text) or _first_code(text), text) for text in sentences)


def _first_code(text: str) -> str:
    found = (code for code, wording in _FIRST_WORDING.items() if re.search(wording, text))
    return next(found, "unknown")


def maybe_licensed(record: Mapping[str, Any], notes: Iterable[str]) -> list[str]:
    """Version 0.1.0 did not record formats, so one sign of a licensed one counts for all sources.

    Aligning by mappings or cross-references renames concepts, and so may have left no sign.
    """
    about = record["data"]
    said = " ".join([*about["sources"], *about["notes"], *notes])
    identifier = re.compile(rf"{LICENSED_IDENTIFIER}|C[L\d]\d{{6}}$")
    suspect = (
        LICENSED_NAME.search(said)
        or re.search(r"(?i)\.rrf|aligned by (mappings|cross-references)", said)
        or any(map(identifier.match, record.get("concepts", {}).get("ids", [])))
    )
    return about["sources"] if suspect and "concepts" in record else []


def short_names(record: Mapping[str, Any], sources: Iterable[str]) -> dict[str, str]:
    """Version 0.1.0 called files of one name by their paths as they were typed."""
    absolute = [name for name in sources if Path(name).is_absolute()]
    if "codes" in record or not absolute:
        return {}
    paths = list(map(Path, absolute))
    return dict(zip(absolute, told_apart(paths, [path.stem for path in paths]), strict=True))


def renamed(record: Any, names: Mapping[str, str]) -> Any:
    """With the new names in tables and sentences too."""
    if not names:
        return record
    text = json.dumps(record)
    for old in sorted(names, key=len, reverse=True):
        text = text.replace(json.dumps(old)[1:-1], json.dumps(names[old])[1:-1])
    return json.loads(text)
