from contextlib import contextmanager
from urllib.parse import urlencode

import pytest
from django.db.models import F

from curation.jobs.models import Job
from curation.jobs.running import run_job
from curation.library.labels.adding import NAME_KEPT
from curation.library.locking import writing
from curation.library.models import Item
from curation.review.bulk import batches, running
from curation.review.decisions.recording import needs_own_decision
from tests.articles import articles, unlabelled
from tests.curation.importing import undo
from tests.curation.labelling import change, merge
from tests.curation.suggesting import ordinary_items, suggest


def propose(person, action, *labels, **filters):
    reply = person.post(f"batches/?{urlencode(filters)}", action=action, labels=labels)
    assert reply.status_code == 201, reply.content
    return reply.json()


def then(person, batch, step):
    reply = person.post(f"batches/{batch['id']}/{step}/")
    assert reply.status_code == 202, reply.content
    return reply.json()


def labels(person):
    return [(item["labels"], item["state"], item["decided_by"]) for item in person.items()]


def test_it_counts_first_and_leaves_out_what_it_must(manager, reviewer, curator, collection):
    items = ordinary_items(manager, collection, [*unlabelled(5), *articles(2, 6)])  # Treatment, Diagnosis.
    Item.objects.filter(pk=items["1"]["id"]).update(audit=True)
    curator.decide(items["2"], "Diagnosis")
    curator.next(item=items["3"]["id"])
    before = labels(manager)
    batch = propose(reviewer, "add", "treatment")
    assert (batch["count"], batch["left_out"]) == (3, {"audit": 1, "answered": 1, "held": 1, "unchanged": 1})
    assert labels(manager) == before and reviewer.get("batches/").json()["results"] == []

    reviewer.decide(items["4"])  # Between the count and the confirmation.
    manager.imports(unlabelled(1, 8))
    before = labels(manager)
    for _ in range(2):
        assert then(reviewer, batch, "confirm")["job"]["result"]["labelled"] == 2
    assert {row: now for row, now in enumerate(labels(manager)) if now != before[row]} == {
        4: (["Treatment"], "open", "bulk"),
        6: (["Treatment", "Diagnosis"], "decided", "imported"),
    }
    logged = reviewer.get("decisions/", how="bulk").json()["results"]
    assert [(entry["username"], entry["judged"]) for entry in logged] == [("reviewer", ["Treatment"])] * 2

    for _ in range(2):
        assert then(reviewer, batch, "undo")["undo"]["result"] == {"undone": 2}
    then(reviewer, batch, "confirm")
    assert labels(manager) == before


def test_setting_removing_and_undoing_in_any_order(manager, reviewer, curator, collection):
    items = ordinary_items(manager, collection, unlabelled(3))
    both = then(reviewer, propose(reviewer, "set", "Treatment", "Diagnosis", q="NOT 3"), "confirm")
    assert propose(reviewer, "set", "Diagnosis", "Treatment")["left_out"] == {"unchanged": 2}
    removal = then(manager, propose(manager, "remove", "Diagnosis", label="Diagnosis"), "confirm")
    assert labels(manager) == [*[(["Treatment"], "decided", "bulk")] * 2, ([], "open", None)]
    assert propose(reviewer, "remove", "Diagnosis")["left_out"] == {"unchanged": 2}
    assert reviewer.post(f"batches/{removal['id']}/undo/").status_code == 403
    curator.decide(items["1"], "Mechanism")
    curator.next(item=items["2"]["id"])  # A hold does not stand in the way of an undo.
    then(manager, both, "undo")
    assert labels(manager)[:2] == [(["Mechanism"], "decided", "assisted"), ([], "open", "bulk")]


def test_items_for_several_curators_are_left_out(manager, curator, collection):
    ordinary_items(manager, collection, unlabelled(40))
    collection.overlap_share = 0.5
    collection.save(update_fields=["overlap_share"])
    shared = [item.pk for item in collection.items.all() if needs_own_decision(item)]
    curator.decide({"id": shared[0]}, "Treatment")
    batch = then(manager, propose(manager, "add", "Treatment"), "confirm")
    assert batch["left_out"] == {"several_curators": len(shared)} and 5 < len(shared) < 35
    assert batch["job"]["result"]["labelled"] == 40 - len(shared)


def test_it_neither_uses_nor_ends_its_authors_lease(manager, collection):
    ordinary_items(manager, collection, unlabelled(1))
    suggest(collection, "Treatment", {"1": 0.9})
    manager.next()
    then(manager, propose(manager, "add", "Diagnosis"), "confirm")
    assert list(collection.decisions.values_list("shown", "seconds")) == [(None, None)]
    assert collection.items.get().held_by == manager.user


def test_a_large_batch_runs_in_steps_resumes_and_can_be_stopped(manager, collection, monkeypatch):
    ordinary_items(manager, collection, unlabelled(10))
    monkeypatch.setattr(batches, "AT_ONCE", 5)
    monkeypatch.setattr(running, "STEP", 3)
    batch = then(manager, propose(manager, "add", "Treatment"), "confirm")
    job = Job.objects.filter(pk=batch["job"]["id"])
    assert batch["job"]["state"] == "queued"
    after_each_step = iter(
        [lambda: job.update(state="queued", claim=None), lambda: then(manager, batch, "undo")]
    )

    @contextmanager
    def interrupted(collection):
        with writing(collection) as fresh:
            yield fresh
        next(after_each_step, list)()

    monkeypatch.setattr(running, "writing", interrupted)
    for labelled in (3, 6):
        run_job(batch["job"]["id"])
        assert job.get().result["labelled"] == collection.decisions.count() == labelled
    run_job(job.get().undoing.pk)
    assert labels(manager) == [([], "open", None)] * 10 and job.get().state == "cancelled"


def test_sentences_take_one_verdict(admin, copy):
    admin.finish(admin.on(copy).post("documents/", text="It cures gout. It is red."))
    assert admin.post("batches/", action="add", labels=["compliant"]).status_code == 400
    then(admin, propose(admin, "set", "non-compliant", q="cures"), "confirm")
    assert labels(admin) == [(["non-compliant"], "decided", "bulk"), ([], "open", None)]


def test_refusals(manager, reviewer, collection):
    ordinary_items(manager, collection, unlabelled(2))
    collection.labels.filter(name="Mechanism").update(retired=True)
    for names in ([], ["Treatment", "Diagnosis"], ["Surgery"], ["Mechanism"]):
        assert list(manager.post("batches/", action="add", labels=names).json()["problems"]) == ["labels"]
    assert "lable" in manager.post("batches/?lable=Treatment", action="set", labels=[]).json()["detail"]
    assert manager.post("batches/", action="set", labels=[], q="masks").status_code == 400
    path = f"batches/{propose(manager, 'set')['id']}"
    assert (reviewer.post(f"{path}/confirm/").status_code, manager.post(f"{path}/undo/").status_code) == (
        403,
        409,
    )
    assert manager.post(f"batches/{propose(manager, 'set', q='zinc')['id']}/confirm/").status_code == 400


def test_a_proposal_never_reaches_a_label_that_took_its_name(manager, collection):
    ordinary_items(manager, collection, unlabelled(2))
    batch = propose(manager, "add", "Treatment")
    change(manager, "Treatment", name="Therapy")
    assert change(manager, "Diagnosis", name="Treatment").status_code == 409
    collection.batches.update(created_at=F("created_at") - NAME_KEPT)
    assert manager.post(f"batches/{batch['id']}/confirm/").status_code == 409
    assert not collection.decisions.exists()


def test_by_page(manager, client, collection):
    ordinary_items(manager, collection, unlabelled(3))
    client.force_login(manager.user)
    form = "/collections/covid/batches/new/?q=NOT+3"
    assert "Choose a label." in client.post(form, {"action": "add"}).text
    address = client.post(form, {"action": "add", "label": "Treatment", "labels": "Diagnosis"}).url
    assert "Add “Treatment” to 2 articles?" in client.get(address).text
    assert "2 labelled" in client.post(address, follow=True).text
    assert "Undo this batch" in client.get("/collections/covid/batches/").text
    assert "2 taken back" in client.post(f"{address}undo/", follow=True).text
    assert labels(manager) == [([], "open", None)] * 3


def test_a_search_that_finds_nothing_counts_nothing(manager, reviewer, collection):
    ordinary_items(manager, collection, unlabelled(2))
    for query in ("zzzznohit", "--"):
        batch = propose(reviewer, "add", "Treatment", q=query)
        assert (batch["count"], batch["left_out"]) == (0, {})


def test_removing_says_what_is_recorded(manager, client, collection):
    ordinary_items(manager, collection, [*unlabelled(2), *articles(1, 3)])
    client.force_login(manager.user)
    for label, said, had_it in (
        ("Prevention", "None of them has the label now", "2 marked as not “Prevention” · 0 had it"),
        ("Treatment", "It comes off the 1 that has it", "3 marked as not “Treatment” · 1 had it"),
    ):
        address = client.post("/collections/covid/batches/new/", {"action": "remove", "label": label}).url
        assert said in client.get(address).text
        assert had_it in client.post(address, follow=True).text
    listed = client.get("/collections/covid/items/", {"state": "open"}).text
    assert (listed.count("Not Prevention"), "No label applies" in listed) == (2, False)


@pytest.mark.parametrize(("action", "names"), [("remove", ["Treatment"]), ("set", [])])
def test_a_retired_label_can_be_taken_off_and_is_never_added(manager, client, collection, action, names):
    ordinary_items(manager, collection, [*articles(1, 3), *unlabelled(1, 4)])
    pending = propose(manager, "add", "Treatment")
    change(manager, "Treatment", retired=True)
    assert "is retired" in manager.post(f"batches/{pending['id']}/confirm/").json()["detail"]
    assert "is retired" in manager.post("imports/", records=unlabelled(1, 5), label="Treatment").text
    client.force_login(manager.user)
    assert '<option value="Treatment">' in client.get("/collections/covid/batches/new/").text
    assert len(manager.items(label="Treatment")) == 1
    then(manager, propose(manager, action, *names, label="Treatment"), "confirm")
    assert manager.items(label="Treatment") == []


def test_pending_batches_outlive_a_merge_of_labels(manager, reviewer, collection):
    ordinary_items(manager, collection, unlabelled(1))
    additions = [propose(reviewer, "add", name) for name in ("Prevention", "Treatment")]
    removals = [propose(reviewer, "remove", name) for name in ("Treatment", "Diagnosis")]
    merge(manager, "Treatment", "Diagnosis")
    for batch in removals:
        assert "would remove both" in reviewer.post(f"batches/{batch['id']}/confirm/").json()["detail"]
    assert [then(reviewer, batch, "confirm")["labels"] for batch in additions] == [
        ["Prevention"],
        ["Diagnosis"],
    ]
    assert labels(manager) == [(["Diagnosis", "Prevention"], "open", "bulk")]


def test_an_undone_batch_stays_undone_when_replaced_text_comes_back(manager, collection):
    (record,) = unlabelled(1)
    ordinary_items(manager, collection, [record])
    batch = then(manager, propose(manager, "add", "Treatment"), "confirm")
    wrong = manager.imports([record | {"abstract": "Glaciers retreat faster on southern slopes. " * 3}])
    assert labels(manager) == [([], "open", None)]
    then(manager, batch, "undo")
    undo(manager, wrong)
    assert labels(manager) == [([], "open", None)]


def test_a_batch_gives_its_note_to_each_decision(manager, collection):
    manager.post("sampling/", audit_share=0)
    manager.imports([{"title": "Masks"}, {"title": "Gloves"}])
    batch = manager.post(
        "batches/", action="set", labels=["Prevention"], note="From the hygiene list."
    ).json()
    assert manager.post(f"batches/{batch['id']}/confirm/").status_code < 300
    assert [item["note"] for item in manager.items(note="hygiene")] == ["From the hygiene list."] * 2
