import pytest

from curation.library.services import set_member
from tests.curation.conftest import Person


@pytest.fixture
def visitor(client, collection):
    """A reader, who is signed in on `client`."""
    person = Person("visitor")
    set_member(collection, username="visitor", role="reader")
    client.force_login(person.user)
    return person


@pytest.fixture
def papers(manager):
    """Four concluded articles and an open one, by PMID."""
    manager.post("sampling/", audit_share=0)
    rows = [
        ("Masks in schools", "Ferrets were not studied.", 2020, "Prevention"),
        ("Remdesivir trial", "Masks were worn.", 2022, "Treatment;Prevention"),
        ("Swabs & <b>saliva</b>", "A comparison.", 2021, "Diagnosis"),
        ("Undated steroids", "A cohort.", "", "Treatment"),
        ("Masks not yet read", "Nobody has decided.", 2023, ""),
    ]
    fields = ("title", "abstract", "year", "label")
    manager.imports([dict(zip(fields, row, strict=True), pmid=str(at)) for at, row in enumerate(rows, 1)])
    return {int(item["pmid"]): item for item in manager.items()}
