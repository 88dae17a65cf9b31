"""Labels' identifiers, synonyms, parents and groups: editing them, and finding labels by them."""

import pytest

from curation.library.models import Label
from tests.curation.labelling import ask_to_merge, change, import_vocabulary, label_id, labels_of, merge

TREE = """id,name,synonyms,parents
MESH:D000001,Disease,,
MESH:D000002,Sjögren's Syndrome,Sicca Syndrome;SS,Disease
MESH:D000003,"Sclerosis, Systemic",Scleroderma;SS,Disease
MESH:D000004,"Scleroderma, Limited",CREST,"Sclerosis, Systemic"
"""


@pytest.fixture(autouse=True)
def tree(manager):
    import_vocabulary(manager, TREE)


def found(person, **query):
    return [label["name"] for label in person.get("labels/search/", **query).json()["results"]]


def test_a_search_finds_names_synonyms_and_identifiers_with_their_places(manager, curator):
    assert found(curator, q="sjogren") == found(curator, q="d000002") == ["Sjögren's Syndrome"]
    assert found(curator, q="systemic scler") == ["Sclerosis, Systemic"]
    assert found(curator, q="scleroderma") == ["Sclerosis, Systemic", "Scleroderma, Limited"]
    (crest,) = curator.get("labels/search/", q="crest").json()["results"]
    assert (crest["synonym"], crest["path"]) == ("CREST", ["Disease", "Sclerosis, Systemic"])
    change(manager, "Sclerosis, Systemic", retired=True)
    assert found(curator, broader="CREST") == ["Disease"]
    assert found(curator, narrower="Disease") == ["Scleroderma, Limited", "Sjögren's Syndrome"]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ({"parents": ["CREST"]}, "would form a cycle"),
        ({"parents": ["Disease"]}, "“Disease” under “Disease”"),
        ({"parents": ["SS"]}, "is a synonym of “Sjögren's Syndrome” and “Sclerosis, Systemic”"),
        ({"identifier": "D000002"}, "already stands for “Sjögren's Syndrome”"),
    ],
)
def test_a_bad_place_is_refused(manager, body, message):
    assert message in change(manager, "Disease", **body).json()["detail"]


@pytest.mark.slow
def test_a_change_of_synonyms_or_parents_refits_the_models(manager, catch_up):
    manager.imports([{"title": "Dry eyes and a dry mouth"}])
    catch_up()
    for body in ({"synonyms": ["Illness"]}, {"parents": ["Treatment"]}):
        assert change(manager, "Disease", **body).status_code == 200
        assert "refit" in catch_up()


def test_a_merge_hands_over_identifiers_synonyms_and_children_without_a_cycle(manager):
    merge(manager, "Disease", "Scleroderma, Limited")
    parents = {name: label["parents"] for name, label in labels_of(manager).items() if label["identifier"]}
    assert list(parents.values()) == [["Scleroderma, Limited"], [], ["Sclerosis, Systemic"]]
    merge(manager, "Sclerosis, Systemic", "Treatment")
    assert labels_of(manager)["Treatment"]["synonyms"] == ["Scleroderma", "SS"]
    assert (found(manager, q="D000003"), found(manager, broader="D000001")) == (["Treatment"], ["Treatment"])


def test_a_collection_is_made_with_its_labels_places_or_not_at_all(admin):
    labels = [{"name": "Trial", "parents": ["S:1"], "group": "Type"}, {"name": "Study", "identifier": "S:1"}]
    body = {"slug": "studies", "name": "Studies", "labels": labels}
    assert (
        admin.client.post("/api/v1/collections/", body | {"labels": labels[:1]}, format="json").status_code
        == 400
    )
    trial, _ = admin.client.post("/api/v1/collections/", body, format="json").json()["labels"]
    assert (trial["parents"], trial["group"]) == (["Study"], "Type")


def test_a_group_over_labels_that_articles_hold_together_is_confirmed_first(client, manager):
    manager.imports([{"title": "Both", "labels": ["Treatment", "Diagnosis"]}])
    client.force_login(manager.user)
    page, form = "/collections/covid/labels/group/", {"name": "Aim", "labels": "Treatment; Diagnosis; "}
    assert "Save anyway, and send the articles to a reviewer" in client.post(page, form).text
    assert manager.get("labels/groups/").json() == {"results": []}
    assert "asked about 1 article" in client.post(page, form | {"confirm": "on"}, follow=True).text
    assert ask_to_merge(manager, "Treatment", "Mechanism").status_code == 400
    assert manager.post("labels/groups/", name="Other", labels=["Treatment"]).status_code == 400
    renamed = manager.post("labels/groups/", name="aim", new_name="Goal", required=True).json()
    assert renamed == {"name": "Goal", "labels": ["Treatment", "Diagnosis"], "required": True, "to_review": 0}
    client.post(f"{page}?name=Goal", {"remove": ""})
    assert manager.items()[0]["labels"] == ["Treatment", "Diagnosis"]


def test_the_page_shows_one_level_at_a_time_and_edits_a_place(client, manager, collection):
    Label.objects.bulk_create(Label(collection=collection, name=f"Word {number}") for number in range(200))
    client.force_login(manager.user)
    page = "/collections/covid/labels/"
    top = client.get(page).text
    assert (top.count('class="row"'), "2 narrower" in top, "Systemic" in top) == (50, True, False)
    assert "Systemic" in client.get(page, {"under": label_id(manager, "Disease")}).text
    form = {
        "name": "Word 7",
        "colour": "red",
        "identifier": "W:7",
        "synonyms": "Seven",
        "parents": "CREST; Word 1",
    }
    assert (
        ">Scleroderma, Limited</a>, and elsewhere"
        in client.post(f"{page}{label_id(manager, 'Word 7')}/", form, follow=True).text
    )
    merging = client.get(f"{page}{label_id(manager, 'Word 8')}/merge/", {"named": "seven"})
    assert "Merge “Word 8” into “Word 7”?" in merging.text
    assert found(manager, broader="seven") == ["Scleroderma, Limited", "Word 1"]
