"""Marking the sentences that support a label."""

import pytest

SENTENCES = ["Le 𝛽-blocker was given to 40 patients.", "Masks were worn.", "Mortality fell (p < 0.05)."]
RECORD = {"pmid": "1", "title": "Étude of 😷 care", "abstract": " ".join(SENTENCES)}


@pytest.fixture
def item(collection, manager):
    collection.audit_share = 0
    collection.save()
    manager.imports([RECORD])
    return manager.get(f"items/{manager.items()[0]['id']}/").json()


def marked(reply):
    return {
        label: [(mark["text"], mark["status"], mark["chosen_by"]) for mark in marks]
        for label, marks in reply["evidence"].items()
    }


def final(person, item):
    reply = person.get(f"items/{item['id']}/").json()
    for marks in reply["evidence"].values():
        assert all(reply[mark["field"]][mark["start"] : mark["end"]] == mark["text"] for mark in marks)
    return marked(reply)


def picked(*numbers):
    return [(SENTENCES[number], "picked", "person") for number in numbers]


def test_evidence_is_part_of_the_decision_and_follows_an_undo(item, curator):
    curator.decide(item, "Treatment", evidence={"treatment": [item["sentences"][1]]})
    second = curator.decide(item, "Treatment", evidence={"Treatment": [{"text": SENTENCES[2]}]})
    assert marked(second) == final(curator, item) == {"Treatment": picked(2)}
    undone = curator.post(f"decisions/{second['id']}/undo/").json()
    assert (marked(undone), marked(undone["undone"])) == ({"Treatment": picked(0)}, {"Treatment": picked(2)})
    curator.decide(item, "Treatment", "Prevention")
    assert final(curator, item) == {"Treatment": picked(0)}
    curator.decide(item, "Treatment", evidence={"Treatment": []})
    assert final(curator, item) == {}
