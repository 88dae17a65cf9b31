"""Documents, from upload to report."""

import hashlib

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from curation.jobs.models import Job, JobKind
from curation.jobs.running import run_job
from curation.learning.datasets import TRAINING_WEIGHTS, TrainingSet
from curation.learning.schedule import enqueue_due_work
from curation.library.models import Collection
from curation.library.services import create_collection
from curation.review.models import Decision
from tests.articles import unlabelled
from tests.curation.documents import add, find, opened, report, review_fully
from tests.curation.products import audit_from_now_on
from tests.promotions import LEAFLET, sentences


@pytest.fixture(autouse=True)
def team(copy, admin, reviewer, curator, peer):
    for person in (admin, reviewer, curator, peer):
        person.on(copy)


@pytest.fixture
def trained(admin, catch_up):
    assert admin.imports(sentences())["result"]["created"] == 66
    catch_up()


def test_claims_are_flagged_and_explained_and_the_rest_is_cleared_in_bulk(trained, curator, catch_up):
    document = add(curator)
    catch_up()
    sheet = opened(curator, document)
    assert [sentence["text"] for sentence in sheet["sentences"]] == [
        "Meadow syrup",
        "This syrup cures cancer.",
        "Take 2.5 mg b.i.d. with food.",
        "It comes in a glass jar.",
        "Reverses diabetes in a week",
        "Keep away from children",
    ]
    claim, other_claim, jar = (find(sheet, words) for words in ("cancer", "diabetes", "jar"))
    assert (claim["flagged"], other_claim["flagged"], jar["flagged"]) == (True, True, False)
    why = curator.get(f"items/{claim['id']}/explanation/").json()
    assert "cancer" in " ".join(claim["text"][span["start"] : span["end"]] for span in why["evidence"])
    assert "cures cancer" in why["similar"][0]["text"]
    assert why["similar"][0]["labels"] == ["non-compliant"]

    assert curator.decide(claim, "non-compliant", reason="misleading")["how"] == "assisted"
    cleared = curator.post(f"documents/{document}/clear/").json()["decisions"]
    assert {decision.how for decision in Decision.objects.filter(pk__in=cleared)} == {"bulk"}
    after = opened(curator, document)
    assert [find(after, words)["status"] for words in ("cancer", "diabetes", "jar")] == [
        "non-compliant",
        "unreviewed",
        "cleared",
    ]
    row = next(row for row in report(curator, document) if "cancer" in row["text"])
    assert (row["reason"], row["reviewer"], row["model_flagged"]) == ("Misleading", "curator", "true")
    assert row["model_version"]

    examples = TrainingSet.current(Collection.objects.get(slug="copy")).examples
    weights = {item.text: weight for item, weight in zip(examples.documents, examples.weights, strict=True)}
    assert weights[claim["text"]] == 1 > weights[jar["text"]]

    catch_up()
    assert curator.get("cut/").json()["sentences"] == 67

    undone = curator.post(f"documents/{document}/undo/", decisions=cleared).json()
    assert undone["counts"] == {"cleared": 0, "non_compliant": 1, "disputed": 0, "unreviewed": 5}


@pytest.mark.slow
def test_a_check_scores_a_draft_and_stores_nothing(trained, curator, copy, instant_worker, settings):
    before = copy.items.count(), copy.jobs.count()
    result = curator.post("check/", text="It comes in a glass jar. 🙂 This gum cures cancer").json()
    assert [sentence["flagged"] for sentence in result["sentences"]] == [False, True]
    claim = result["sentences"][1]
    assert claim["score"] < result["alpha"]
    assert "cancer" in " ".join(result["text"][span["start"] : span["end"]] for span in claim["evidence"])
    assert (copy.items.count(), copy.jobs.count()) == before
    assert not list(settings.HOME.rglob("question.json"))


@pytest.mark.slow
def test_moving_the_cut_moves_alpha(trained, admin, catch_up):
    before = admin.get("cut/").json()
    assert (before["recall"], before["sentences"], len(before["tradeoff"])) == (0.95, 66, 50)
    assert admin.post("cut/", recall=1.5).status_code == 400
    admin.post("cut/", recall=0.99)
    catch_up()
    assert admin.get("cut/").json()["alpha"] == pytest.approx(before["tradeoff"][-1]["alpha"], abs=1e-4)


def test_a_sentence_takes_exactly_one_verdict(curator, admin):
    sentence = opened(curator, add(curator))["sentences"][0]
    for body in ({"labels": []}, {"labels": ["compliant", "non-compliant"]}):
        assert curator.post("decisions/", item=sentence["id"], **body).status_code == 400
    assert (
        curator.post("decisions/", item=sentence["id"], labels=["compliant"], reason="misleading").status_code
        == 400
    )
    both = {"text": "It cures gout.", "label": "compliant;non-compliant"}
    assert admin.imports([both, sentences()[0]])["result"]["rejected"] == 1
    assert admin.post("labels/", name="maybe").status_code == 400


def test_sign_off_needs_every_verdict_and_lapses_when_one_changes(curator, reviewer, client):
    document = add(curator)
    assert reviewer.post(f"documents/{document}/sign-off/", name="R").status_code == 409
    review_fully(reviewer, document)
    assert reviewer.post(f"documents/{document}/sign-off/", name="R", verdicts="stale").status_code == 409
    signed = reviewer.post(f"documents/{document}/sign-off/", name="R").json()
    assert (signed["sha256"], signed["non_compliant"]) == (hashlib.sha256(LEAFLET.encode()).hexdigest(), 1)
    assert {row["signed_off_by"] for row in report(curator, document)} == {"R"}
    assert "'=No" in {row["note"] for row in report(curator, document)}

    reviewer.decide(find(opened(reviewer, document), "diabetes"), "non-compliant")
    assert opened(reviewer, document)["sign_off"] is None
    client.force_login(curator.user)
    assert "Lapsed" in client.get(f"/collections/copy/documents/{document}/").text


@pytest.mark.parametrize("how", ["", "bulk", "automatic", "blind"])
def test_a_label_that_no_person_gave_clears_nothing(admin, reviewer, how):
    admin.imports([{"text": "It comes in a jar.", "label": "compliant", "decided_by": how}])
    document = admin.items()[0]["document"]
    assert opened(reviewer, document)["counts"]["unreviewed"] == 1
    assert report(reviewer, document)[0]["verdict"] == "unreviewed"
    assert reviewer.post(f"documents/{document}/sign-off/", name="R").status_code == 409


def test_a_revision_shows_what_changed_and_offers_the_earlier_verdicts(curator, peer):
    first = add(curator)
    review_fully(curator, first)
    text = LEAFLET.replace("It comes in a glass jar.", "It is very tasty.")
    unread = add(curator, text + "- Sold in shops\n", revises=first)
    third = add(curator, text, revises=unread)
    assert add(curator, text, revises=third) == third

    sheet = opened(curator, unread)
    assert [sentence["text"] for sentence in sheet["sentences"] if sentence["added"]] == [
        "It is very tasty.",
        "Sold in shops",
    ]
    (removed,) = sheet["removed"]
    assert (removed["text"], removed["after"]) == ("It comes in a glass jar.", find(sheet, "2.5 mg")["id"])
    assert (
        curator.post("decisions/", item=sheet["sentences"][0]["id"], labels=["compliant"]).status_code == 409
    )
    assert curator.post("documents/", text="Other.", revises=first).status_code == 409

    sheet = opened(curator, third)
    claim = find(sheet, "cancer")
    assert (sheet["version"], sheet["counts"]["unreviewed"]) == (3, 6)
    assert (claim["flagged"], claim["earlier"]["reason"]) == (True, "unapproved-use")
    curator.post(f"documents/{third}/clear/", flagged=True)
    assert curator.decide(claim, "non-compliant")["how"] == "assisted"
    assert peer.post("documents/next/").status_code == 204
    assert len({item["group"] for item in peer.items()}) == 1


def test_an_audit_document_is_blind_and_cannot_be_cleared_in_bulk(trained, copy, curator, admin, catch_up):
    audit_from_now_on(curator)
    document = add(curator)
    catch_up()
    sheet = curator.post("documents/next/").json()
    assert {(sentence["risk"], sentence["flagged"]) for sentence in sheet["sentences"]} == {(None, False)}
    claim = find(opened(curator, document), "cancer")
    assert curator.get(f"items/{claim['id']}/explanation/").json() == {"evidence": [], "similar": []}
    assert curator.post(f"documents/{document}/clear/").status_code == 400
    assert curator.decide(claim, "non-compliant")["how"] == "blind"
    catch_up()
    metrics = Collection.objects.get(pk=copy.pk).scoreboard.metrics
    assert metrics["curators"]["per_label"]["non-compliant"]["recall"] == 1


@pytest.mark.slow
def test_a_draft_may_share_small_print_with_an_audit_document(trained, copy, curator, peer, instant_worker):
    claims = "This balm ends joint pain overnight. It regrows lost hair within days."
    standard = (
        "These statements have not been evaluated by the Food and Drug Administration. "
        "This product is not intended to diagnose, treat, cure, or prevent any disease."
    )
    own = "Offer void where the law forbids it. Meadow Farms is not liable for misuse."
    audit_from_now_on(curator)
    sheet = opened(curator, add(curator, f"{claims} {standard} {own}"))
    for person in (curator, peer):
        for draft in (
            standard,
            f"It works. {standard}",
            f"This gum cures cancer in a week. {standard} {own}",
        ):
            assert person.post("check/", text=draft).status_code == 200
        for copied in (f"{claims} {standard}", f"{claims} {own} We add one more sentence."):
            assert person.post("check/", text=copied).status_code == 409
    verdicts = [curator.decide(find(sheet, words), "compliant") for words in ("balm", "Offer")]
    assert [each["how"] for each in verdicts] == ["blind", "assisted"]


def test_two_reviewers_never_hold_one_document(curator, peer):
    documents = {add(curator), add(curator, "It cures gout. It is green.")}
    mine, theirs = (person.post("documents/next/").json()["id"] for person in (curator, peer))
    assert {mine, theirs} == documents
    seen = opened(peer, mine)["sentences"]
    assert all(sentence["held_by_another"] for sentence in seen)
    assert peer.post("decisions/", item=seen[0]["id"], labels=["compliant"]).status_code == 409
    assert peer.post(f"documents/{mine}/clear/").status_code == 400
    curator.post(f"documents/{mine}/skip/")
    assert curator.post("documents/next/").status_code == 204


def test_the_import_call_tells_documents_from_tables(admin):
    def upload(name, content):
        body = {"file": SimpleUploadedFile(name, content)}
        return admin.finish(admin.client.post("/api/v1/collections/copy/imports/", body))

    assert "document" in upload("ad.txt", b"Title\n\nIt cures gout. It is green.")["result"]
    assert upload("ad.txt", b"Title\n\nIt cures gout. It is green.")["result"]["unchanged"] == 1
    assert upload("rows.txt", b"text\tlabel\nIt is red. Really.\tCompliant\n")["result"]["created"] == 1
    assert [item["text"] for item in admin.items(q="is")] == ["It is green.", "It is red. Really."]
    assert upload("old.doc", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600))["state"] == "failed"


def test_articles_can_be_sent_on_and_a_corrected_abstract_is_a_new_version(admin, collection, copy):
    records = unlabelled(3)
    admin.on(collection).imports(records)
    job = admin.finish(admin.on(copy).post("imports/", collection="covid", q=str(records[0]["pmid"])))
    assert job["result"]["created"] == 1
    first = admin.items()[0]["document"]
    sheet = opened(admin, first)
    assert sheet["sentences"][0]["text"] == records[0]["title"]
    admin.decide(sheet["sentences"][0], "compliant")

    corrected = records[0] | {"abstract": records[0]["abstract"] + " It cures gout."}
    assert admin.imports([corrected])["result"]["updated"] == 1
    assert admin.imports([corrected])["result"]["unchanged"] == 1
    sheet = opened(admin, opened(admin, first)["replaced_by"])
    assert [sentence["text"] for sentence in sheet["sentences"] if sentence["added"]] == ["It cures gout."]
    assert sheet["sentences"][0]["earlier"]["status"] == "cleared"


@pytest.mark.slow
def test_a_collection_trains_only_its_own_kinds(admin, collection, trained):
    assert "gan-bert" in admin.post("trainings/", model="lwan").json()["detail"]
    assert admin.finish(admin.post("trainings/", model="naive-bayes"))["result"]["examples"] == 66
    assert admin.on(collection).post("trainings/", model="gan-bert").status_code == 400


@pytest.mark.slow
def test_scores_that_come_before_the_rules_clear_nothing_and_do_not_speak_for_them(
    trained, curator, catch_up
):
    document = add(curator)
    for _ in range(3):  # One job leads to another.
        enqueue_due_work()
        for job in Job.objects.filter(state="queued").exclude(kind=JobKind.CHECK_DOCUMENTS):
            run_job(job.pk)
    sheet = opened(curator, document)
    assert sheet["check"]["state"] == "pending"
    assert find(sheet, "cancer")["findings"][0]["why"].startswith("No rule has read this sentence yet.")
    assert find(sheet, "jar")["risk"] is not None and not find(sheet, "jar")["flagged"]
    assert curator.post(f"documents/{document}/clear/").json()["decisions"] == []
    catch_up()
    opened(curator, document)
    assert curator.post(f"documents/{document}/clear/").json()["decisions"]


@pytest.mark.slow
def test_bulk_clearing_spares_what_is_unscored_and_hides_no_later_flag(
    trained, curator, catch_up, monkeypatch
):
    monkeypatch.delitem(TRAINING_WEIGHTS, "bulk")  # Or the model would learn from the mistake.
    first = add(curator)
    opened(curator, first)
    assert curator.post(f"documents/{first}/clear/").json()["decisions"] == []
    assert len(curator.post(f"documents/{first}/clear/", flagged=True).json()["decisions"]) == 6
    second = add(curator, LEAFLET + "- Sold in shops\n", revises=first)
    catch_up()
    claim = find(opened(curator, second), "cancer")
    assert (claim["earlier"]["decided_by"], claim["flagged"]) == ("bulk", True)


def test_a_claim_that_is_put_back_and_a_dispute_are_flagged(curator, peer):
    first = add(curator)
    review_fully(curator, first)
    jar = find(opened(curator, first), "jar")
    curator.decide(jar, "compliant")
    peer.decide(find(opened(peer, first), "jar"), "non-compliant", note="It is a tin")
    assert find(opened(peer, first), "jar")["dissent"] == [
        "curator: compliant",
        "peer: non-compliant, It is a tin",
    ]
    second = add(curator, LEAFLET.replace("This syrup cures cancer.", ""), revises=first)
    sheet = opened(curator, add(curator, LEAFLET, revises=second))
    assert [find(sheet, words)["flagged"] for words in ("cancer", "jar", "food")] == [True, True, False]
    assert curator.get("progress/").json()["disputed"] == 0


def test_pasted_text_is_never_taken_for_markup_and_its_spacing_does_not_move_it(curator):
    text = "Use when LDL <normal and it cures gout. Tag is </p> ok."
    assert opened(curator, add(curator, text))["text"] == text
    add(curator, text + "\n\n")
    assert len({item["group"] for item in curator.items()}) == 1


@pytest.mark.parametrize("extension", ["jsonl", "csv"])
def test_an_export_comes_back_as_the_same_sentences(admin, extension):
    def load():
        file = SimpleUploadedFile(f"export.{extension}", content)
        return admin.finish(admin.client.post(f"/api/v1/collections/{admin.slug}/imports/", {"file": file}))

    def sentences_here():
        return [
            [item[name] for name in ("text", "group", "labels", "reason", "note")] for item in admin.items()
        ]

    admin.decide(find(opened(admin, add(admin)), "cancer"), "non-compliant", reason="misleading", note="No")
    before, content = sentences_here(), admin.get(f"export.{extension}").getvalue()
    assert (load()["result"]["unchanged"], sentences_here()) == (6, before)
    admin.on(create_collection(slug="other", name="Other", scheme="compliance"))
    assert (load()["result"]["created"], sentences_here()) == (6, before)
