"""UMLS, MeSH, SNOMED CT, genes and thesauri, as their makers ship them."""

import gzip
import random
from itertools import pairwise

import pandas as pd
import pytest

from synestimate import InputError

RF2 = "id\teffectiveTime\tactive\tmoduleId\t"
DESCRIPTIONS = RF2 + "conceptId\tlanguageCode\ttypeId\tterm\tcaseSignificanceId\r\n"


@pytest.fixture
def save(tmp_path):
    def run(name, content):
        raw = content if isinstance(content, bytes) else content.encode()
        (tmp_path / name).write_bytes(gzip.compress(raw) if name.endswith(".gz") else raw)
        return tmp_path / name

    return run


def atom(cui, text, source, language="ENG", suppress="N"):
    return f"{cui}|{language}|S|L1|PF|S1|Y|A1||||{source}|SY|1|{text}|0|{suppress}||\n"


def pairs(terms, first="concept"):
    return sorted(zip(terms[first], terms.term, strict=True))


def test_umls_parts_are_joined_wherever_they_are_cut(save, read):
    whole = "".join(atom(f"C{k // 2}", f"ééé {k}", "AB"[k % 2]) for k in range(12)).encode()
    expected, draw = read(save("whole.RRF", whole))[0], random.Random(0)
    for turn in range(5):
        cuts = [0, *sorted([whole.index("é".encode()) + 1, draw.randrange(60, len(whole))]), None]
        parts = [
            save(f"MRCONSO.RRF.a{letter}.gz", whole[start:end])
            for letter, (start, end) in zip("abc", pairwise(cuts), strict=True)
        ]
        pd.testing.assert_frame_equal(read(draw.sample(parts, 1 + turn % 3))[0], expected)
    parts[1].unlink()
    with pytest.raises(InputError, match=r"MRCONSO.RRF.ab is not beside"):
        read(parts[0])
    with pytest.raises(InputError, match="cut short"):
        read(save("other.RRF.aa", whole[:-30]))


def test_suppressible_names_are_kept_only_if_asked_for(save, read):
    path = save("MRCONSO.RRF", "".join(atom("C1", mark, "A", suppress=mark) for mark in "NEYO"))
    terms, log = read(path)
    assert (terms.term.tolist(), log.dropped["A"]) == (["N"], 3)
    assert read(path, keep_suppressible=True)[0].term.tolist() == ["N", "E", "Y"]


def test_a_family_of_umls_sources_is_one_source(save, read):
    listed = {"MDR": "ENG", "MDRITA": "ITA", "LNC-IT-CH": "ITA", "NCI": "ENG", "OWN": "ENG"}
    path = save("MRCONSO.RRF", "".join(atom("C1", s.lower(), s, lat) for s, lat in listed.items()))
    terms, log = read(path)
    assert terms.source.tolist() == ["MDR", "NCI", "OWN"]
    assert log.dropped == {"MDRITA": 1, "LNC-IT-CH": 1}
    assert read(path, languages=["en", "it"])[0].source.tolist()[:3] == ["MDR", "MDR", "LNC-IT-CH"]
    assert read(path, languages="it")[0].source.tolist() == ["MDRITA", "LNC-IT-CH"]
    assert read(path, sources=["MDR", "MDRITA"])[0].source.tolist() == ["MDR", "MDRITA"]
    save("MRSAB.RRF", "C8|C9|OWN24|OWN|Ours|NCI|24|\nC6|C7|NCI24|NCI|Theirs|NCI|24|\n")
    assert read(path)[0].source.tolist() == ["MDR", "NCI", "NCI"]


def test_mesh(save, read):
    def concept(ui, preferred, *terms, relation=""):
        listed = "".join(
            f'<Term IsPermutedTermYN="{"NY"["," in t]}"><String>{t}</String></Term>' for t in terms
        )
        return (
            f'<Concept PreferredConceptYN="{preferred}"><ConceptUI>{ui}</ConceptUI>'
            f"<ConceptRelationList>{relation}</ConceptRelationList>"
            f"<TermList>{listed}</TermList></Concept>"
        )

    narrower = (
        '<ConceptRelation RelationName="NRW"><Concept1UI>M1</Concept1UI>'
        "<Concept2UI>M2</Concept2UI></ConceptRelation>"
    )
    text = (
        '<?xml version="1.0"?><!DOCTYPE DescriptorRecordSet SYSTEM "absent.dtd">'
        '<DescriptorRecordSet LanguageCode="eng"><DescriptorRecord><DescriptorUI>D1</DescriptorUI>'
        "<DescriptorName><String>Red Oak</String></DescriptorName><SeeRelatedList>"
        "<DescriptorUI>D2</DescriptorUI><DescriptorName><String>Elm</String></DescriptorName>"
        f"</SeeRelatedList><ConceptList>{concept('M1', 'Y', 'Red Oak', 'Oak, Red')}"
        f"{concept('M2', 'N', 'Pin Oak', relation=narrower)}</ConceptList>"
        "</DescriptorRecord></DescriptorRecordSet>"
    )
    terms, _ = read(save("desc.xml.gz", text), languages="en")
    assert terms.fillna("")[["concept", "term", "scope", "term_type"]].to_numpy().tolist() == [
        ["MESH:D1", "Red Oak", "", ""],
        ["MESH:D1", "Oak, Red", "exact", "PM"],
        ["MESH:D1", "Pin Oak", "narrow", "ET"],
    ]
    for field in ("UI", "Name"):
        text = text.replace(f"Descriptor{field}", f"SupplementalRecord{field}")
    assert pairs(read(save("supp", text.replace("Descriptor", "Supplemental")))[0]) == pairs(terms)


def test_snomed_keeps_the_latest_active_rows_of_active_concepts(save, read):
    rows = [
        (1, 20200131, 1, 70, "900000000000003001", "Oak (organism)"),
        (2, 20210131, 0, 70, "900000000000013009", "Oke"),
        (2, 20200131, 1, 70, "900000000000013009", "Oke"),
        (3, 20200131, 1, 70, "900000000000013009", '"Royal" oak'),
        (4, 20200131, 1, 80, "900000000000013009", "Elm"),
    ]
    text = DESCRIPTIONS + "".join("{}\t{}\t{}\t9\t{}\ten\t{}\t{}\t9\r\n".format(*r) for r in rows)
    path = save("sct2_Description_Full-en_INT_20210131.txt", text)
    terms, log = read(path)
    assert terms.term.tolist() == ["Oak (organism)", '"Royal" oak', "Elm"]
    assert terms.preferred.tolist() == [True, False, False]
    assert "concepts_unchecked" in [note.code for note in log.notes]
    renamed = read(save("trees.txt", text))[0]
    assert renamed.licensed.all()
    assert pairs(renamed) == pairs(terms)
    concepts = "70\t20200131\t1\t9\t9\n80\t20200131\t1\t9\t9\n80\t20210131\t0\t9\t9\n"
    save("sct2_Concept_Full_INT_20210131.txt", f"{RF2}definitionStatusId\n{concepts}")
    terms, log = read(path)
    assert (set(terms.concept), log.dropped.total()) == ({"SCTID:70"}, 3)


GENE_COLUMNS = (
    "tax_id GeneID Symbol LocusTag Synonyms dbXrefs chromosome map_location description "
    "type_of_gene Symbol_from_nomenclature_authority Full_name_from_nomenclature_authority "
    "Nomenclature_status Other_designations Modification_date"
)


@pytest.mark.parametrize("header", [GENE_COLUMNS.replace(" ", "\t"), f"Format: {GENE_COLUMNS}"])
def test_gene_info_aligns_with_hgnc(save, read, header):
    genes = (
        '1\t7\tAB1\t-\tNA|AB\tHGNC:HGNC:3\t1\t-\t5" binder\tx\tAB1\t5" binder\tO\tb, c|d\t2020\n'
        "1\t8\tNEWENTRY\t-\t-\t-\t-\t-\tRecord for submissions\tx\t-\t-\t-\t-\t2020\n"
    )
    path = save("genes.gz", f"#{header}\n{genes}")
    terms, _ = read(path)
    assert terms.term.tolist() == ["AB1", '5" binder', "NA", "AB", "b, c", "d"]
    assert (set(terms.concept), terms.preferred.sum()) == ({"NCBIGene:7"}, 1)
    hgnc = save("hgnc.txt", "hgnc_id\tsymbol\talias_symbol\nHGNC:3\tAB1\tAB\n")
    assert read([path, hgnc])[0].concept.nunique() == 1


@pytest.mark.parametrize(
    "text",
    [
        'hgnc_id\tsymbol\tname\talias_symbol\tprev_name\nHGNC:1\tA\tn\t"B|C"\t"x, y|z"\n',
        "HGNC ID\tApproved symbol\tApproved name\tPrevious symbols\tAlias names\n"
        'HGNC:1\tA\tn\tB, C\t"x, y", "z"\n',
        "HGNC ID\tApproved symbol\tApproved name\tAlias symbol\tAlias name\n"
        "HGNC:1\tA\tn\tB\tx, y\nHGNC:1\tA\tn\tC\tx, y\nHGNC:1\tA\tn\tB\tz\n",
    ],
)
def test_hgnc_in_each_of_its_forms(save, read, text):
    assert sorted(read(save("genes.txt", text))[0].term) == ["A", "B", "C", "n", "x, y", "z"]


def test_flat_medic_with_a_name_on_each_line(save, read):
    terms, log = read(save("d.txt", "MESH:D1|OMIM:2||gout\nMESH:D1|OMIM:2||podagra\n"))
    assert (terms.preferred.tolist(), log.warnings) == ([True, False], [])
    assert pairs(read(save("d.csv", "x||a, b|c\n"), format="medic")[0]) == [
        ("x", "a, b"),
        ("x", "c"),
    ]


def test_mythes_labels_in_other_languages(save, read):
    text = (
        "UTF-8\n|1\n-|lost\npies|2\n-|kundel (pot., żart.)|ssak (książk.) (pojęcie nadrzędne)|"
        "jamnik (pojęcie podrzędne)|kot (antonim)\n(антоним)|кот\n"
    )
    terms, log = read(save("words", text))
    assert pairs(terms, "scope") == [("broad", "ssak"), ("exact", "kundel"), ("narrow", "jamnik")]
    assert log.dropped["words"] == 3


def test_solr_is_known_by_its_name_or_its_arrow_and_otherwise_asked_for(save, read):
    text = "oak, quercus\nid, label, tag\nelm, ulmus\n"
    assert read(save("synonyms_en.txt", text))[0].concept.nunique() == 7
    for path in (save("trees.txt", text), save("synonyms.txt", "id, label\noak, quercus\n")):
        with pytest.raises(InputError, match="--format solr"):
            read(path)
        assert "id" in set(read(path, format="solr")[0].concept)
    weighted = save("w.txt", "oak => quercus|0.8, a\\|1, b|c\n")
    assert read(weighted)[0].term.tolist() == ["quercus", "a|1", "b|c"]
    prolog = save("wn_s.pl", "s(1,1,'o''clock',r,1,0).\ns(1,2,'hour',r,1,0).\ns(2,1,'x',n,1,0).\n")
    assert pairs(read(prolog)[0]) == [("hour", "o'clock"), ("o'clock", "hour")]
    assert pairs(read(save("my-synonyms.txt", "concept,term\n1,a\n1,b\n"))[0])[0] == ("1", "a")


def test_a_stated_format_is_obeyed(save, read):
    table = "id,name,synonyms,subject_id,object_id\n1,oak,quercus,7,8\n"
    assert read(save("t.obo", table), format="table")[0].term.tolist() == ["oak", "quercus"]
    with pytest.raises(InputError, match="hgnc_id"):
        read(save("t.csv", table), format="hgnc")
