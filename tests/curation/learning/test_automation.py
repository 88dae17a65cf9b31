import pytest
from django.db import connection

from curation.learning import schedule
from curation.learning.datasets import TrainingSet
from curation.library.models import Collection, Item
from tests.articles import articles, true_label, unlabelled
from tests.promotions import sentences


@pytest.fixture(autouse=True)
def words_alone(settings, tmp_path, monkeypatch):
    monkeypatch.setattr(schedule, "REST", 0)
    settings.EMBEDDER = str(tmp_path / "absent")


@pytest.fixture
def ready(manager, collection, catch_up):
    manager.imports(articles(150))
    Collection.objects.update(audit_share=0.5)
    manager.imports(unlabelled(200, 1000))
    catch_up()
    if connection.vendor == "postgresql":  # Autovacuum sees no test's rows, and would plan for empty tables.
        connection.cursor().execute("ANALYZE")


def audit(person, count, answer=true_label):
    for _ in range(count):
        item = person.post("queues/audits/next/").json()
        assert (item["audit"], item["suggestion"]) == (True, None)
        person.decide(item, answer(item))


def latest(person):
    return person.get("automation/").json()["latest"]


def automatic():
    return Item.objects.filter(decided_by="automatic")


def test_nothing_is_automated_until_audits_certify_it_and_all_can_be_withdrawn(
    ready, manager, curator, collection, catch_up, client
):
    client.force_login(manager.user)
    outlook = {entry["promise"]: entry for entry in manager.get("automation/").json()["outlook"]}
    assert outlook[0.8]["share"] > 0.5
    assert "Automation is off" in client.get("/collections/covid/automation/").text
    pinned = manager.post("automation/", promise=0.8).json()["latest"]["quick_version"]
    audit(curator, 3)
    catch_up()
    waiting = latest(manager)
    assert (waiting["state"], waiting["evidence"]["audits"], automatic().count()) == ("waiting", 3, 0)
    missing = waiting["evidence"]["audits_needed"] - 3
    assert f"{missing} more audit answers" in client.get("/collections/covid/automation/").text

    for _ in range(4):  # More refits than are kept.
        item = curator.next(item=Item.objects.filter(audit=False, state="open").first().pk)
        curator.decide(item, true_label(item))
        catch_up()
    audit(curator, missing)
    catch_up()
    assert (latest(manager)["state"], latest(manager)["quick_version"]) == ("active", pinned)
    assert "It passed its test on" in client.get("/collections/covid/automation/").text
    made = [item for item in manager.items() if item["decided_by"] == "automatic"]
    assert len(made) > 50
    assert all(item["labels"] == [true_label(item)] and not item["audit"] for item in made)
    examples = TrainingSet.current(collection).examples
    assert not {document.key for document in examples.documents} & {str(item["id"]) for item in made}

    curator.decide(curator.next(item=made[0]["id"]), "Case Report")
    assert manager.post("automation/withdraw/").json()["automatic"] == 0
    catch_up()
    states = dict(Item.objects.values_list("pk", "state"))
    assert [states[item["id"]] for item in made] == ["decided"] + ["open"] * (len(made) - 1)


@pytest.mark.slow
def test_fresh_audits_that_contradict_the_promise_pause_it(ready, manager, curator, catch_up):
    audit(curator, 40)
    manager.post("automation/", promise=0.8)
    catch_up()
    before = automatic().count()
    audit(curator, 15, answer=lambda item: "Case Report")
    manager.imports(unlabelled(30, 5000))
    catch_up()
    assert (latest(manager)["state"], automatic().count()) == ("paused", before)
    assert before > 0
    manager.post("automation/", promise=0.8)
    catch_up()
    assert latest(manager)["evidence"]["audits"] == 0


@pytest.mark.slow
def test_skipped_audits_count_as_wrong_and_a_failed_test_spends_them(ready, manager, curator, catch_up):
    audit(curator, 25)
    for _ in range(15):
        curator.post("skips/", item=curator.post("queues/audits/next/").json()["id"])
    manager.post("automation/", promise=0.8)
    catch_up()
    assert (latest(manager)["state"], automatic().count()) == ("refused", 0)
    manager.post("automation/", promise=0.8)
    catch_up()
    assert latest(manager)["evidence"]["audits"] == 0


@pytest.mark.slow
def test_a_changed_text_loses_its_automatic_label_and_a_new_label_pauses(ready, manager, curator, catch_up):
    audit(curator, 40)
    manager.post("automation/", promise=0.8)
    catch_up()
    item = next(item for item in manager.items() if item["decided_by"] == "automatic")
    manager.imports([{"pmid": item["pmid"], "title": "Erratum", "abstract": "Withdrawn."}])
    catch_up()
    assert not automatic().filter(pk=item["id"]).exists()
    manager.post("labels/", name="Late")
    catch_up()
    assert latest(manager)["state"] == "paused"
    other = automatic().first()
    manager.imports([{"pmid": other.article.pmid, "title": "Erratum", "abstract": "Withdrawn."}])
    catch_up()
    assert not automatic().filter(pk=other.pk).exists()
    assert {entry["audits"] for entry in manager.get("automation/").json()["outlook"]} == {0}


@pytest.mark.slow
def test_a_new_import_is_audited_before_it_is_automated(ready, manager, curator, catch_up):
    audit(curator, 40)
    manager.imports(unlabelled(100, 3000))
    manager.post("automation/", promise=0.8)
    catch_up()
    assert latest(manager)["state"] == "waiting"
    audit(curator, 30)
    catch_up()
    before = automatic().count()
    manager.imports(unlabelled(30, 5000))
    catch_up()
    assert (latest(manager)["fresh"]["awaited"] > 0, automatic().count()) == (True, before)
    for item in Item.objects.filter(audit=True, state="open"):
        served = curator.next(item=item.pk)
        curator.decide(served, true_label(served))
    catch_up()
    assert automatic().count() > before > 0


@pytest.mark.slow
def test_a_newer_model_needs_new_audits_and_replaces_the_old_labels(ready, manager, curator, catch_up):
    audit(curator, 40)
    manager.post("automation/", promise=0.8)
    catch_up()
    manager.post("automation/stop/")
    manager.post("automation/", promise=0.85)
    catch_up()
    assert latest(manager)["evidence"]["audits"] == 0
    audit(curator, Item.objects.filter(audit=True, state="open").count())
    catch_up()
    assert {note[-4:] for note in automatic().values_list("note", flat=True)} == {"85%."}


@pytest.mark.slow
def test_a_second_answer_is_not_blind(ready, curator):
    item = curator.post("queues/audits/next/").json()
    assert [curator.decide(item, label)["how"] for label in ("Mechanism", "Treatment")] == [
        "blind",
        "assisted",
    ]


@pytest.mark.slow
def test_for_compliance_it_only_passes_sentences_and_clears_none(admin, copy, catch_up):
    admin.on(copy).imports(sentences())
    Collection.objects.update(audit_share=0.5)
    verdicts = {f"Now {row['text']}": row["label"] for row in sentences()}
    admin.imports([{"text": text} for text in verdicts])
    catch_up()
    admin.post("automation/", promise=0.7)
    catch_up()
    assert latest(admin)["evidence"]["audits_needed"] == 9
    audit(admin, copy.items.filter(audit=True).count(), answer=lambda item: verdicts[item["text"]])
    catch_up()
    passed = [item for item in admin.items() if item["decided_by"] == "automatic"]
    assert {item["labels"][0] for item in passed} == {"compliant"}
    assert admin.get(f"documents/{passed[0]['document']}/").json()["counts"]["cleared"] == 0


@pytest.mark.slow
def test_only_concluded_audits_count_under_overlap(ready, manager, reviewer, curator, peer, catch_up):
    audit(curator, 40)
    manager.post("automation/", promise=0.8)
    catch_up()
    manager.post("sampling/", overlap_share=1)

    def standing():
        catch_up()
        return (
            latest(manager)["state"],
            latest(manager)["fresh"]["audits"],
            latest(manager)["fresh"]["errors"],
        )

    audit(curator, 15, answer=lambda item: "Case Report")
    assert standing() == ("active", 0, 0)
    audit(peer, 15)
    assert standing() == ("active", 0, 0)
    for _ in range(15):
        reviewer.decide(reviewer.post("queues/disputes/next/").json(), "Case Report")
    state, audits, errors = standing()
    assert (state, errors) == ("paused", audits)


@pytest.mark.slow
def test_a_pause_shows_wherever_people_look_until_a_manager_answers_it(
    ready, manager, curator, catch_up, client
):
    audit(curator, 40)
    manager.post("automation/", promise=0.8)
    catch_up()
    audit(curator, 15, answer=lambda item: "Case Report")
    catch_up()

    def pages(person):
        client.force_login(person.user)
        return [client.get(path).text for path in ("/", "/collections/covid/")]

    assert ["Automation has paused" in page and "Withdraw them" not in page for page in pages(curator)] == [
        True
    ] * 2
    assert ["automation/?confirm=withdraw" in page for page in pages(manager)] == [True] * 2
    manager.post("automation/", promise=0.8)  # Until it is certified, the contradicted labels stand.
    assert ["Automation has paused" in page for page in pages(manager)] == [True] * 2
    client.post("/collections/covid/automation/", {"action": "withdraw"})
    assert automatic().count() == 0
    assert ["Automation has paused" in page for page in pages(manager)] == [False] * 2
