"""Small files, under the names that the docs give to their inputs."""

import gzip
import shutil
from pathlib import Path

import numpy as np
import pandas as pd

import synestimate as se

ROOT = Path(__file__).parents[1]
SOURCES = ["MSH", "NCI", "SNOMEDCT_US", "ICD10CM"]
_RATES = se.Parameters([1.0], [[1.0]], [[[0.6, 0.5, 0.45, 0.4]]], gamma=0.4)


def sample_terms():
    wide = se.simulate(240, _RATES, seed=0).table.set_axis(["concept", "term", *SOURCES], axis=1)
    wide["concept"] = [f"MONDO:{int(each[8:]) + 5551:07}" for each in wide.concept]
    wide["term"] = [f"sign {int(each[5:]):x}q" for each in wide.term]
    long = wide.melt(["concept", "term"], var_name="source")
    return long[long.pop("value") == 1].sort_values(["concept", "term"], ignore_index=True)


def write_samples(folder):
    terms = sample_terms()
    terms.to_csv(folder / "terms.csv", index=False)
    concepts = terms.concept.unique()
    chapters = pd.DataFrame({"concept": concepts, "chapter": np.resize(["I", "II"], len(concepts))})
    chapters.to_csv(folder / "chapters.csv", index=False)
    quick = {"concept_classes": 1, "term_classes": 1, "draws": 200, "progress": False}
    (fit := se.fit(terms, **quick)).save(folder / "fit.nc")
    fit.audit_sheet(20).assign(found=["none", "a term"] * 10).to_csv(folder / "filled.csv")
    _write_terminologies(folder, terms, chapters)
    _write_lists(folder)
    (folder / "known").mkdir()
    se.simulate(400, sources=4, unseen=0.1).table.to_csv(folder / "known/t.csv", index=False)
    _write_texts(folder)
    return folder


def _write_terminologies(folder, terms, chapters):
    rows = (
        f"C{concept[-7:]}|ENG|S|L1|PF|S1|N|A1||||{source}|SY|1|{term}|0|N||\n"
        for concept, term, source in terms.itertuples(index=False)
    )
    (folder / "MRCONSO.RRF").write_text("".join(rows))

    tops = {"I": "MONDO:0004992", "II": "MONDO:0005550"}
    stanzas = ["format-version: 1.2", "[Term]\nid: MONDO:0000001\nname: disease"]
    for top, name in zip(tops.values(), ("cancer", "infectious disease"), strict=True):
        stanzas.append(f"[Term]\nid: {top}\nname: {name}\nis_a: MONDO:0000001")
    for concept, chapter in chapters.itertuples(index=False):
        cited = terms[terms.concept == concept].groupby("term").source.agg(":1, ".join)
        lines = [f"[Term]\nid: {concept}\nname: {cited.index[0]}\nis_a: {tops[chapter]}"]
        lines += [f'synonym: "{term}" EXACT [{by}:1]' for term, by in cited.items()]
        stanzas.append("\n".join(lines))
    (folder / "mondo.obo").write_text("\n\n".join(stanzas) + "\n")

    doid, mesh, ncit = (
        terms[terms.source == source].groupby(terms.concept.str[-7:]).term.agg(list)
        for source in SOURCES[:3]
    )
    (folder / "doid.obo").write_text(
        "".join(
            f"[Term]\nid: DOID:{n}\nname: {name}\n" + "".join(f'synonym: "{s}" []\n' for s in rest)
            for n, (name, *rest) in doid.items()
        )
    )
    table = mesh.explode().rename(lambda n: f"MESH:{n}")
    table.to_csv(folder / "mesh.tsv", sep="\t")
    classes = "".join(
        f'<owl:Class rdf:about="http://purl.obolibrary.org/obo/NCIT_{n}">'
        + "".join(f"<s:altLabel>{name}</s:altLabel>" for name in names)
        + "</owl:Class>\n"
        for n, names in ncit.items()
    )
    (folder / "ncit.owl").write_text(
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" '
        'xmlns:owl="http://www.w3.org/2002/07/owl#" '
        f'xmlns:s="http://www.w3.org/2004/02/skos/core#">\n{classes}</rdf:RDF>'
    )
    matches = (
        f"{concept}\tskos:exactMatch\t{prefix}:{concept[-7:]}\n"
        for concept in chapters.concept
        for prefix in ("DOID", "MESH", "NCIT")
    )
    header = "subject_id\tpredicate_id\tobject_id\n"
    (folder / "mondo.sssom.tsv").write_text(header + "".join(matches))


def _write_lists(folder):
    listed = np.random.default_rng(0).random((400, 4)) < [0.5, 0.4, 0.4, 0.3]
    lists = pd.DataFrame(listed.astype(int), columns=["police", "border", "clinic", "shelter"])
    lists = lists[listed.any(axis=1)]
    lists.to_csv(folder / "lists.csv", index=False)
    # Strata so thick are not pooled, which would take seconds to compile.
    regions = np.resize(["north", "south"], len(lists))
    lists.assign(region=regions, count=2).to_csv(folder / "deaths.csv", index=False)


def _write_texts(folder):
    for name in ("ablation", "ner", "curation", "link"):
        shutil.copytree(ROOT / "examples" / name, folder / name)
    words = ("tumor", "neoplasm", "deafness", "hearing loss")
    prose = "".join(f"the {word} was found\nsevere {word} in children\n" for word in words)
    (folder / "corpus.txt.gz").write_bytes(gzip.compress(prose.encode()))
    (folder / "more").mkdir()
    (folder / "more/a.txt").write_text(prose)
    (folder / "pairs.csv").write_text("headword,synonym\ntumor,neoplasm\ndeafness,hearing loss\n")
