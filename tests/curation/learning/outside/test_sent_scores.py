"""Scores that are sent by REST, in each of the three tasks."""

import random

import pytest

from classifiers.outside import PATIENCE
from curation.learning.models import OutsideScore
from curation.learning.outside.scores import counted
from curation.review.models import Suggestion
from tests.articles import articles, true_label, unlabelled
from tests.curation.labelling import label_id, merge
from tests.curation.outside_sources import HIDDEN, has_hidden, knowing, labelled, send, standings


def at_random(item):
    return {"scores": {HIDDEN: random.Random(item["id"]).random()}}


@pytest.mark.slow
def test_a_source_earns_its_weight_and_never_reaches_an_audit(client, collection, manager, curator, catch_up):
    manager.imports(labelled(120) + unlabelled(30, 201))
    items = manager.items()
    quote = {"evidence": {HIDDEN: "No such words"}}
    sent = send(manager, "Copier", items, lambda item: knowing(item) | quote)
    assert sent == {"source": "Copier", "stored": 30, "late": 120, "dropped_quotes": 150}
    send(manager, "Dice", items, at_random, held_out=True)
    catch_up()
    before = dict(Suggestion.objects.values_list("item", "scores"))
    send(manager, "Ours", items, lambda item: knowing(item) | {"evidence": item["title"][:12]}, held_out=True)
    catch_up()

    found = standings(curator)
    assert [each["status"] for each in found.values()] == ["untested", "no-weight", "has-weight"]
    (audit,) = found["Ours"]["comparisons"]
    assert audit["alone"]["value"] == audit["with_it"]["value"] == 1 > audit["without_it"]["value"]
    client.force_login(curator.user)
    assert "the quick model, with Ours" in client.get("/collections/covid/models/").text
    for item in manager.items(state="open"):
        served = curator.next(item=item["id"])
        if item["audit"]:
            assert not served["suggestion"] and not served["evidence"]
        else:
            assert (HIDDEN in served["suggestion"]["labels"]) == has_hidden(item["pmid"])
            assert bool(Suggestion.objects.get(item=item["id"]).quotes) == has_hidden(item["pmid"])

    path = f"/api/v1/collections/covid/sources/{found['Ours']['id']}/"
    assert manager.client.delete(path).status_code == 204
    catch_up()
    assert dict(Suggestion.objects.values_list("item", "scores")) == before
    assert not Suggestion.objects.exclude(quotes={}).exists()


@pytest.mark.slow
def test_a_source_that_sends_only_its_likely_labels_is_seen_to_miss_some(collection, manager, catch_up):
    collection.audit_share = 0.5
    collection.save()
    manager.imports(labelled(40))
    items = manager.items()
    finds = next(item["id"] for item in items if item["audit"] and has_hidden(item["pmid"]))

    def likely(item):
        return {"scores": {true_label(item): 0.9} | ({HIDDEN: 0.9} if item["id"] == finds else {})}

    send(manager, "Ours", items, likely, held_out=True)
    assert standings(manager)["Ours"]["scored"] == 40
    catch_up()
    (audit,) = standings(manager)["Ours"]["comparisons"]
    assert 0.5 < audit["alone"]["value"] < 1


def test_a_score_counts_only_for_the_text_that_it_read_and_before_any_answer(collection, manager):
    manager.imports(unlabelled(5))
    items = decided, rewritten, imported, kept, dropped = sorted(
        manager.items(), key=lambda item: item["pmid"]
    )
    manager.decide(dropped, HIDDEN)
    assert send(manager, "Ours", items, lambda item: {"scores": {HIDDEN: 0.2}})["late"] == 1
    manager.post(f"decisions/{manager.decide(decided, HIDDEN)['id']}/undo/")
    assert send(manager, "ours", [decided], lambda item: {"scores": {HIDDEN: 1}})["late"] == 1
    manager.imports([unlabelled(1, 2)[0] | {"abstract": "Other words."}, *articles(1, 3)])
    assert manager.post("merges/", keep=kept["id"], drop=dropped["id"]).status_code in (200, 201)
    scores = counted(collection.outside_sources.values_list("pk", flat=True)).values_list("item", "scores")
    assert list(scores) == [(decided["id"], {str(label_id(manager, HIDDEN)): 0.2})]
    assert {rewritten["id"], imported["id"]} <= set(OutsideScore.objects.values_list("item", flat=True))


def test_a_record_may_name_its_article_by_pmid(copy, review, manager):
    manager.on(review).imports(unlabelled(4))
    ids = {item["pmid"]: item["id"] for item in manager.items()}
    manager.post("merges/", keep=ids["3"], drop=ids["4"])

    def post(*pmids):
        records = [{"pmid": pmid, "scores": {"include": int(pmid) / 10}} for pmid in pmids]
        return manager.post("suggestions/", source="Ours", records=records)

    reply = post("01", 2, "4", "9").json()
    assert (reply["stored"], reply["unknown_pmids"]) == (2, ["4", "9"])
    include = str(label_id(manager, "include"))
    stored = {row.item_id: row.scores[include] for row in OutsideScore.objects.all()}
    assert stored == {ids["1"]: 0.1, ids["2"]: 0.2}
    assert post("2", 2).json()["detail"] == "PMID 2 has two records."
    manager.slug = "covid"
    assert (
        manager.post("suggestions/", source="Ours", records=[{"pmid": 1, "scores": {HIDDEN: 1}}]).json()[
            "stored"
        ]
        == 0
    )
    manager.on(copy)
    assert "no PMID" in post("1").json()["detail"]


def test_scores_follow_a_merge_of_labels(manager):
    manager.imports(unlabelled(3))
    scores = iter([{HIDDEN: 0.9, "Treatment": 0.2}, {HIDDEN: 0.8}, {"Treatment": 0.1}])
    send(manager, "Ours", manager.items(), lambda item: {"scores": next(scores)})
    merge(manager, HIDDEN, "Treatment")
    target = str(label_id(manager, "Treatment"))
    assert [row.scores for row in OutsideScore.objects.order_by("pk")] == [{target: 0.9}, {target: 0.8}, {}]


@pytest.mark.parametrize(
    "bad",
    [
        {"scores": {HIDDEN: 1.5}},
        {"scores": {HIDDEN: True}},
        {"scores": {"Nothing": 1}},
        {"scores": {}},
        {"item": 10**9},
        {"item": "first"},
        {"item": None},
        {"pmid": "2"},
        {"item": None, "pmid": "PMC2"},
        {"score": 1},
        {"evidence": {"Nothing": "Masks"}},
    ],
)
def test_a_bad_record_refuses_them_all(collection, manager, bad):
    manager.imports(unlabelled(2))
    first, second = ({"item": item["id"], "scores": {HIDDEN: 1}} for item in manager.items())
    reply = manager.post("suggestions/", source="Ours", records=[first, second | bad])
    assert reply.status_code == 400 and "records" in reply.json()["problems"]
    assert not collection.outside_sources.exists()


@pytest.mark.slow
def test_a_source_orders_a_screening_queue_only_while_there_are_finds(client, review, manager, catch_up):
    manager.on(review).imports(unlabelled(200))
    items = manager.items()
    wanted = {item["id"] for item in items if has_hidden(item["pmid"])}
    send(manager, "Ours", items, lambda item: {"scores": {"exclude": 0.1 if item["id"] in wanted else 0.9}})

    def screen(some):
        for item in some:
            manager.decide(item, "include" if item["id"] in wanted else "exclude")
        catch_up()
        head = review.items.filter(state="open").order_by("rank").values_list("pk", flat=True)[:30]
        return [pk in wanted for pk in head]

    head = screen(items[:60])
    assert standings(manager)["Ours"]["comparisons"][0]["alone"]["value"] == 1
    assert sum(head) >= 15 and not all(head)
    served = manager.next()
    assert not served["suggestion"]
    screen([served])
    client.force_login(manager.user)
    assert "another model" in client.get("/collections/review/prisma/").text

    screen([item for item in items[60:] if item["id"] not in {*wanted, served["id"]}][:PATIENCE])
    ranks = list(review.items.order_by("pk").values_list("rank", flat=True))
    manager.client.delete(f"/api/v1/collections/review/sources/{review.outside_sources.get().pk}/")
    catch_up()
    assert list(review.items.order_by("pk").values_list("rank", flat=True)) == ranks


@pytest.mark.slow
def test_a_source_flags_the_sentences_that_rules_and_models_miss(copy, manager, catch_up):
    records = [
        {"text": f"Batch {number} is for {true_label({'pmid': number})}.", "label": ""}
        for number in range(1, 181)
    ]
    for number, record in enumerate(records[:150], 1):
        record["label"] = "non-compliant" if has_hidden(number) else "compliant"
    manager.on(copy).imports(records)
    items = manager.items()
    risky = {item["id"] for item in items if has_hidden(item["text"].split()[1])}
    send(
        manager,
        "Ours",
        items,
        lambda item: {"scores": {"non-compliant": 1 * (item["id"] in risky)}},
        held_out=True,
    )
    catch_up()
    flagged = {
        each.item_id
        for each in Suggestion.objects.all()
        if each.labels == [label_id(manager, "non-compliant")]
    }
    assert flagged == risky & {item["id"] for item in items if item["state"] == "open"} != set()
