"""Marking the sentences that support a label."""

import json

import pytest

from classifiers.data import Span
from curation.library.services import create_collection
from curation.review.evidence.anchoring import locate
from curation.review.evidence.marking import note_proposed
from curation.review.evidence.standing import marked_sentences
from curation.review.models import Lease
from tests.curation.importing import counts, undo, upload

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


def sentences(*numbers, **more):
    return [{"text": SENTENCES[number], **more} for number in numbers]


def serve_with_proposals(person, item, **proposed):
    """Serves the item as if the model pointed at these sentences, by label."""
    person.next(item=item["id"])
    lease = Lease.objects.get(user=person.user, item=item["id"])
    ids = {name: pk for pk, name in lease.item.collection.label_names().items()}
    spans = {ids[name]: Span(**item["sentences"][number + 1]) for name, number in proposed.items()}
    note_proposed(lease, spans)
    lease.save()


def learnt(collection):
    names = collection.label_names()
    return {
        names[label]: len(spans)
        for _, by_label in marked_sentences(collection)
        for label, spans in by_label.items()
    }


def test_the_server_says_who_chose_a_sentence(collection, item, curator):
    serve_with_proposals(curator, item, Treatment=0, Prevention=1, Mechanism=2, Diagnosis=0)
    evidence = {"Treatment": sentences(0, 2), "Mechanism": sentences(2, rejected=True)}
    decision = curator.decide(item, "Treatment", "Prevention", "Mechanism", evidence=evidence)
    expected = {
        "Treatment": [(SENTENCES[0], "accepted", "model"), *picked(2)],
        "Prevention": [(SENTENCES[1], "suggested", "model")],
    }
    assert final(curator, item) == expected
    assert marked(decision) == expected | {"Mechanism": [(SENTENCES[2], "rejected", "model")]}
    assert marked(curator.decide(item, *decision["labels"], evidence=decision["evidence"])) == marked(
        decision
    )
    assert learnt(collection) == {"Treatment": 2}

    collection.items.update(audit=True)
    assert (list(final(curator, item)), learnt(collection)) == (["Treatment"], {})


@pytest.mark.parametrize(
    "evidence",
    [
        {"Diagnosis": sentences(0)},
        {"Unknown": sentences(0)},
        {"Treatment": [{"text": "Nothing of the kind."}]},
        {"Treatment": [{"field": "abstract", "start": 0, "end": 999}]},
        {"Treatment": [{"field": "abstract", "start": 2, "end": 3}]},
        {"Treatment": [{"field": "abstract", "start": 3}]},
        {"Treatment": [{"field": "abstract", "start": 40, "end": 56, "text": SENTENCES[1]}]},  # In UTF-16.
        {"Treatment": sentences(0, status="sure")},
        {"Treatment": sentences(0) * 501},
        {"Treatment": "Masks"},
        {"\x00": sentences(0)},
    ],
)
def test_bad_evidence_is_refused(collection, item, curator, evidence):
    reply = curator.post("decisions/", item=item["id"], labels=["Treatment"], evidence=evidence)
    assert (reply.status_code, collection.decisions.count()) == (400, 0)


def test_sealed_evidence_and_notes_are_neither_shown_nor_found(item, manager, reviewer, curator, peer):
    def found(person):
        searches = [
            {"q": "dose[note]"},
            {"note": "odd doses"},
            {"q": "masks -dose[note]"},
            {"evidence": "complete"},
        ]
        return [person.get("items/", **search).json()["count"] for search in searches]

    manager.post("sampling/", overlap_share=1)
    curator.decide(curator.next(), "Treatment", evidence={"Treatment": sentences(0)}, note="An odd dose.")
    assert found(peer) == found(manager) == [0, 0, 1, 0]
    for path in ("export.jsonl", "decisions.jsonl"):
        assert not {b"picked", b"odd dose"} & {
            word for word in (b"picked", b"odd dose") if word in peer.get(path).getvalue()
        }
    served = peer.next()
    assert (served["evidence"], served["answers"]) == ({}, [])

    peer.decide(
        served, "Treatment", "Prevention", evidence={"Treatment": sentences(1, 2), "Prevention": sentences(1)}
    )
    assert found(peer) == [1, 1, 0, 0]
    assert [len(answer["evidence"]) for answer in reviewer.next(item=item["id"])["answers"]] == [1, 2]
    manager.post("evidence/", required=True)
    reviewer.decide(item, "Treatment", evidence={"Treatment": sentences(1, rejected=True)})
    assert final(peer, item) == {"Treatment": picked(0, 2)}
    assert found(peer) == [1, 1, 0, 1]
    assert json.loads(peer.get("export.jsonl").getvalue())["note"] == "An odd dose."


def test_offsets_follow_their_words_when_the_abstract_changes(item, manager, curator, peer):
    curator.decide(item, "Treatment", evidence={"Treatment": sentences(0, 2)})
    peer.next(item=item["id"])
    changed = f"BACKGROUND: {SENTENCES[0].upper()} {SENTENCES[1]} Mortality fell (p > 0.05)."
    job = manager.imports([RECORD | {"abstract": changed}])
    assert final(curator, item) == {"Treatment": [(SENTENCES[0].upper(), "picked", "person")]}
    logged = curator.get("decisions/").json()["results"][0]["evidence"]["Treatment"]
    assert [mark["start"] for mark in logged] == [12, None]

    stale = item["sentences"][2]
    assert (
        peer.post(
            "decisions/", item=item["id"], labels=["Treatment"], evidence={"Treatment": [stale]}
        ).status_code
        == 409
    )
    peer.decide(item, "Treatment", evidence={"Treatment": [stale | {"text": SENTENCES[1]}]})
    assert final(curator, item)["Treatment"][1:] == picked(1)
    undo(manager, job)
    assert final(curator, item) == {"Treatment": picked(0, 1, 2)}


@pytest.mark.parametrize(
    ("quote", "text", "expected"),
    [
        ("It's “safe”.", 'Aim: it\u2019s  "safe". So.', 'it\u2019s  "safe".'),
        ("Caf\u00e9 helps.", "Yes. Cafe\u0301 helps.", "Cafe\u0301 helps."),
        ("It rose by 1.5 mg.", "It rose by 15 mg.", None),
        ("It changed by -2.", "It changed by 2.", None),
        ("It is safe.", "It is unsafe.", None),
        ("It is safe", "It is safer.", None),
    ],
)
def test_a_quote_is_found_only_with_the_same_words(quote, text, expected):
    span = locate(quote, {"abstract": text}, Span("abstract", 1, len(quote) + 1))
    assert (span and text[span.start : span.end]) == expected


def test_evidence_survives_merges_of_labels_and_of_articles(collection, item, manager, curator):
    manager.imports([{"pmid": "2", "title": "A preprint", "abstract": f"{SENTENCES[2]} {SENTENCES[1]}"}])
    preprint = manager.items()[1]
    curator.decide(item, "Treatment", judged=["Treatment"], evidence={"Treatment": sentences(0)})
    curator.decide(item, "Prevention", judged=["Prevention"], evidence={"Prevention": sentences(1)})
    curator.decide(
        preprint,
        "Treatment",
        "Prevention",
        evidence={"Treatment": sentences(2), "Prevention": sentences(2, rejected=True)},
    )
    ids = dict(collection.labels.values_list("name", "pk"))
    manager.finish(manager.post(f"labels/{ids['Prevention']}/merge/", into="Treatment"))
    assert final(curator, item) == {"Treatment": picked(0, 1)}
    merge = manager.post("merges/", keep=item["id"], drop=preprint["id"]).json()
    assert final(curator, item) == {"Treatment": picked(0, 1, 2)}
    manager.post(f"merges/{merge['merge']}/undo/")
    assert (final(curator, item), final(curator, preprint)) == (
        {"Treatment": picked(0, 1)},
        {"Treatment": picked(2)},
    )


def test_required_evidence(collection, item, manager, curator):
    assert (
        manager.post("evidence/", required=True).json()
        == curator.get("evidence/").json()
        == {"required": True}
    )
    serve_with_proposals(curator, item, Treatment=0)
    refusal = curator.post(
        "decisions/",
        item=item["id"],
        labels=["Treatment", "Prevention"],
        evidence={"Prevention": sentences(1)},
    )
    assert refusal.json()["detail"] == "Evidence is required. Pick or accept a sentence for “Treatment”."
    for path, body in (
        ("batches/", {"action": "add", "labels": ["Treatment"]}),
        ("grid/next/", {"label": "Treatment"}),
        ("automation/", {"promise": 0.9}),
    ):
        assert "requires evidence" in manager.post(path, **body).json()["detail"]
    curator.decide(item, "Treatment", action="unsure")
    curator.decide(item, "Treatment", evidence={"Treatment": sentences(0)})
    curator.decide(item, "Treatment", note="Its sentence stays.")
    manager.imports([{"pmid": "2", "title": "Without evidence", "labels": ["Treatment"]}])
    assert [found["pmid"] for found in manager.items(evidence="missing")] == ["2"]


@pytest.mark.parametrize("extension", ["csv", "xlsx", "jsonl", "ris", "bioc.xml", "bioc.json"])
def test_an_export_imports_with_its_evidence_and_notes(collection, item, admin, extension):
    collection.labels.filter(name="Treatment").update(identifier="D013812")
    serve_with_proposals(admin, item, Treatment=0, Prevention=1)
    evidence = {"Treatment": [item["sentences"][0], *sentences(0, 2)]}
    admin.decide(item, "Treatment", "Prevention", evidence=evidence, note="=Dose;\n-unclear")
    before, file = final(admin, item), admin.get(f"export.{extension}").getvalue()
    assert extension == "xlsx" or b"D013812" in file
    assert counts(upload(admin, file)) == [0, 0, 1, 0]

    other = create_collection(slug="other", name="Other", scheme="litcovid")
    admin.on(other).post("sampling/", audit_share=0)
    assert (counts(upload(admin, file)), counts(upload(admin, file))) == ([1, 0, 0, 0], [0, 0, 1, 0])
    [copy] = admin.items()
    assert (final(admin, copy), copy["note"]) == (before, "=Dose;\n-unclear")
    assert learnt(other) == {"Treatment": 3}


def test_bioc_offsets_count_from_the_start_of_the_document(item, curator):
    curator.decide(item, "Treatment", evidence={"Treatment": [item["sentences"][0], *sentences(2)]})
    [document] = json.loads(curator.get("export.bioc.json").getvalue())["documents"]
    whole = f"{RECORD['title']} {RECORD['abstract']}"
    places = [each["locations"][0] for passage in document["passages"] for each in passage["annotations"]]
    assert [whole[place["offset"] :][: place["length"]] for place in places] == [
        RECORD["title"],
        SENTENCES[2],
    ]


def test_a_record_with_bad_evidence_is_rejected_and_a_foreign_column_is_not_read(item, manager):
    record = RECORD | {"labels": ["Treatment"]}
    bad = [{"Treatment": ["Other words."]}, {"Prevention": [SENTENCES[0]]}, {"Treatment": [{"start": -1}]}]
    job = manager.imports([record | {"evidence": each} for each in (*bad, {"Treatment": [SENTENCES[1]]})])
    assert (counts(job), final(manager, item)) == ([0, 1, 0, 3], {"Treatment": picked(1)})
    assert counts(upload(manager, b"title,labels,evidence\nMasks,Prevention,IDA\n")) == [1, 0, 0, 0]


def test_the_pages_show_evidence_as_text(client, collection, manager, curator):
    manager.imports([{"title": "Masks", "abstract": "AIM: To see. RESULTS: A <b>rise</b> in 😷. No more."}])
    [item] = manager.items()
    curator.decide(item, "Treatment", evidence={"Treatment": [{"text": "A <b>rise</b> in 😷."}]})
    client.force_login(curator.user)
    page, history = (
        client.get(f"/collections/covid/{path}").text for path in (f"items/{item['id']}/", "history/")
    )
    assert "<mark>A &lt;b&gt;rise&lt;/b&gt; in 😷.</mark> No more." in page
    assert page.count("Picked by a person") == 2 * history.count("Picked by a person") == 2


def test_a_purge_takes_its_words_from_an_article_that_it_was_once_merged_with(item, admin):
    admin.imports([{"title": "Without an abstract"}])
    other = admin.items()[1]
    merge = admin.post("merges/", keep=other["id"], drop=item["id"]).json()
    admin.decide(other, "Treatment", evidence={"Treatment": [*sentences(1), {"text": other["title"]}]})
    admin.post(f"merges/{merge['merge']}/undo/")
    assert SENTENCES[1] in admin.get("decisions/").text
    assert admin.post(f"items/{item['id']}/purge/").status_code == 202
    assert SENTENCES[1] not in admin.get("decisions/").text
    assert final(admin, other) == {"Treatment": [(other["title"], "picked", "person")]}
