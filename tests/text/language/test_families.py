import pytest

from synestimate.text.language.families import family_of


@pytest.mark.parametrize(
    "family",
    [
        "hypoplasia hypoplastic",
        "abnormal abnormality abnormally",
        "stenosis stenotic",
        "ventricle ventricular",
        "oedema edematous",
        "web webbed webbing",
        "fifth 5",
    ],
)
def test_one_family(family):
    assert len(set(map(family_of, family.split()))) == 1


@pytest.mark.parametrize(
    "apart", ["hepatic hepatitis hepatoma", "arthritis arthrosis", "hypertonia hypotonia"]
)
def test_endings_that_name_a_disease_stay(apart):
    assert len(set(map(family_of, apart.split()))) == len(apart.split())
