"""Products, their prescribing information, their documents and their claims."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from curation.compliance.models import DocumentCheck, Product, SentenceCheck
from curation.compliance.products.claims import cleared_claims
from curation.compliance.products.documents import follow_newest
from curation.compliance.products.replies import document_product
from curation.jobs.models import Job
from curation.jobs.running import run_job
from curation.library.models import Article, Collection, Item
from curation.library.services import create_collection
from tests.curation.documents import add, find, opened
from tests.curation.products import add_product, audit_from_now_on, labelling, upload

CLAIM = "Night-time awakenings fell by 22%."
PIECE = f"{CLAIM} Rinse your mouth afterwards."
CORRECTION = ("fell by 22%", "fell by 15%")


@pytest.fixture(autouse=True)
def team(copy, manager, reviewer, curator, peer):
    for person in (manager, reviewer, curator, peer):
        person.on(copy)


@pytest.fixture
def product(team, manager):
    return add_product(manager)


def checked_against(document):
    found = document_product(Article.objects.get(pk=document))
    return found and (found["id"], found["version"])


def judge(person, document, label, words="awakenings"):
    return person.decide(find(opened(person, document), words), label)


def sign(reviewer, document):
    opened(reviewer, document)
    reviewer.post(f"documents/{document}/clear/", flagged=True)
    for kind in reviewer.get(f"documents/{document}/").json()["open_lines"]:
        reviewer.post(f"documents/{document}/checklist/", kind=kind, answer="conveyed")
    reply = reviewer.post(f"documents/{document}/sign-off/", name="R")
    assert reply.status_code == 201, reply.content


def library(person, product):
    return [claim["text"] for claim in person.get(f"products/{product}/claims/").json()["results"]]


def test_a_product_shows_the_sections_that_were_found_and_those_that_were_not(manager, curator, client):
    added = upload(
        manager, "products/", name=" <b>Drug</b> ", file=labelling('"clinical_studies"', '"x"')
    ).json()
    assert {"indication", "boxed-warning"} <= {section["kind"] for section in added["sections"]}
    assert added["sections_not_found"] == ["studies"]
    assert curator.get("products/").json()["results"] == [
        {"id": added["id"], "name": "<b>Drug</b>", "version": 1}
    ]
    client.force_login(curator.user)
    page = client.get(f"/collections/copy/products/{added['id']}/").text
    assert "Not found: Clinical Studies." in page and "<b>Drug" not in page and "New version" not in page


def test_bad_files_and_repeated_names_are_refused_and_store_nothing(manager, product):
    unreadable = upload(manager, "products/", name="Other", file=SimpleUploadedFile("a.json", b'{"a": 1'))
    assert (unreadable.status_code, [*unreadable.json()["problems"]]) == (400, ["file"])
    assert upload(manager, "products/", name="LORVANEX", file=labelling()).status_code == 409
    assert upload(manager, f"products/{product}/versions/", file=labelling()).status_code == 409
    assert [each.versions.count() for each in Product.objects.all()] == [1]


def test_a_product_is_renamed_and_removed_only_while_no_document_names_it(manager, product):
    address = f"/api/v1/collections/copy/products/{product}/"
    assert manager.client.patch(address, {"name": "lorvanex"}).json()["name"] == "lorvanex"
    document = add(manager, PIECE, product=product)
    assert manager.client.delete(address).status_code == 409
    assert manager.post(f"documents/{document}/product/", product=None).json() == {"product": None}
    assert manager.client.delete(address).status_code == 204


def test_a_document_takes_only_its_own_collections_products(manager, curator, copy):
    foreign = add_product(manager.on(create_collection(slug="other", name="Other", scheme="compliance")))
    document = add(curator, PIECE)
    for path, more in (("documents/", {"text": "More."}), (f"documents/{document}/product/", {})):
        reply = curator.post(path, **more, product=foreign)
        assert (reply.status_code, [*reply.json()["problems"]]) == (400, ["product"])
    assert curator.get(f"products/{foreign}/").status_code == 404


def test_a_product_that_is_removed_before_the_document_is_read_fails_the_import(manager, product):
    started = manager.post("documents/", text=PIECE, product=product)
    manager.client.delete(f"/api/v1/collections/copy/products/{product}/")
    assert manager.finish(started)["state"] == "failed"
    assert not Article.objects.exists()


def test_a_new_version_keeps_its_product_unless_told_otherwise(manager, product, client):
    first = add(manager, PIECE, product=product)
    second = add(manager, f"{PIECE} More.", revises=first)
    client.force_login(manager.user)
    address = f"/collections/copy/documents/{second}/revise/"
    assert f'value="{product}" selected' in client.get(address).text
    client.post(address, {"text": f"{PIECE} Most.", "product": ""})
    run_job(Job.objects.latest("pk").pk)
    third = Article.objects.latest("pk").pk
    assert [checked_against(each) for each in (first, second, third)] == [(product, 1), (product, 1), None]
    assert manager.post(f"documents/{first}/product/", product=None).status_code == 409


def test_a_version_that_an_import_of_records_makes_keeps_its_product(manager, product):
    record = {"pmid": "1", "title": "A trial", "abstract": PIECE}
    manager.imports([record])
    manager.post(f"documents/{Article.objects.get().pk}/product/", product=product)
    manager.imports([record | {"abstract": f"{PIECE} More."}])
    assert checked_against(Article.objects.get(version=2).pk) == (product, 1)


def test_the_same_text_again_gains_a_product_but_never_swaps_one(manager, product):
    document = add(manager, PIECE)
    said = [
        manager.finish(manager.post("documents/", text=PIECE, product=each))["result"]["explanation"]
        for each in (product, add_product(manager, "Other"))
    ]
    assert "now checked against Lorvanex" in said[0] and "keeps its product" in said[1]
    assert checked_against(document) == (product, 1)


def test_new_prescribing_information_moves_open_documents_and_lists_signed_ones(
    manager, reviewer, curator, product, copy, client
):
    signed, still_open = (add(curator, text, product=product) for text in (PIECE, "Ask your doctor."))
    sign(reviewer, signed)
    SentenceCheck.objects.update_or_create(
        item=Item.objects.get(text=CLAIM),
        defaults={"score": 0, "support": {"text": "awakenings fell by 22% with"}},
    )
    before = Collection.objects.get(pk=copy.pk).text_changes
    added = upload(manager, f"products/{product}/versions/", file=labelling(*CORRECTION)).json()
    assert Collection.objects.get(pk=copy.pk).text_changes > before
    ((change,), (affected,)) = added["changes"], added["affected"]
    assert "22%" in change["removed"][0] and "15%" in change["added"][0]
    assert (affected["id"], affected["changed_sections"]) == (signed, ["Clinical Studies"])
    assert affected["unsupported"] == [CLAIM]
    assert [checked_against(each) for each in (signed, still_open)] == [(product, 1), (product, 2)]
    client.force_login(reviewer.user)
    assert f"<q>{CLAIM}</q>" in client.get(f"/collections/copy/products/{product}/").text

    judge(reviewer, signed, "non-compliant")  # Its sign-off lapses.
    follow_newest(copy)
    assert checked_against(signed) == (product, 2)
    assert manager.get(f"products/{product}/").json()["affected"] == []


def test_only_a_reviewer_who_confirms_it_changes_a_signed_documents_product(reviewer, curator, product):
    document = add(curator, PIECE)
    sign(reviewer, document)
    path = f"documents/{document}/product/"
    assert curator.post(path, product=product, end_sign_off=True).status_code == 403
    assert reviewer.post(path, product=product).status_code == 409
    assert add(curator, PIECE, product=product) == document
    assert checked_against(document) is None
    assert reviewer.post(path, product=product, end_sign_off=True).status_code == 200
    assert curator.get(f"documents/{document}/").json()["sign_off_status"] == "lapsed"
    assert checked_against(document) == (product, 1)


def test_a_claim_leaves_the_library_with_its_verdict(reviewer, curator, product):
    document = add(curator, PIECE, product=product)
    verdict = judge(curator, document, "compliant")
    assert library(curator, product) == [CLAIM]
    assert cleared_claims(Product.objects.get(), except_document=Article.objects.get()) == []
    curator.post(f"decisions/{verdict['id']}/undo/")
    assert library(curator, product) == []

    judge(curator, document, "compliant")
    other = add(curator, f"Breathe. {CLAIM}", product=product)
    objection = judge(reviewer, other, "non-compliant")
    assert library(curator, product) == []
    reviewer.post(f"decisions/{objection['id']}/undo/")
    assert library(curator, product) == [CLAIM]


@pytest.mark.slow
def test_a_purge_takes_a_claim_out_of_the_findings_that_quote_it(manager, curator, product, catch_up):
    def stored():
        return str([*SentenceCheck.objects.values_list(), *DocumentCheck.objects.values_list()])

    claim = "In the zebra trial, night-time awakenings fell by 22% with Lorvanex."
    source = add(curator, claim, product=product)
    judge(curator, source, "compliant")
    add(curator, claim.replace("zebra", "major"), product=product)
    catch_up()
    assert "zebra" in stored()
    assert manager.post(f"documents/{source}/purge/").status_code == 202
    assert library(curator, product) == [] and "zebra" not in stored()
    Job.objects.filter(kind="purge").delete()  # It cannot rewrite the database inside a test's transaction.
    catch_up()
    assert SentenceCheck.objects.count() == 1


@pytest.mark.slow
def test_a_new_rule_reaches_open_documents_and_leaves_signed_ones(manager, reviewer, product, catch_up):
    def flagged_by(key):
        return [each.item.article_id for each in SentenceCheck.objects.all() if key in str(each.findings)]

    signed, still_open = (add(manager, f"{verb} your mouth.", product=product) for verb in ("Rinse", "Wash"))
    catch_up()
    sign(reviewer, signed)
    rule = {"title": "Style", "explanation": "Avoid it.", "reason": "misleading", "phrases": ["mouth"]}
    key = manager.post("rules/", **rule).json()["key"]
    catch_up()
    assert flagged_by(key) == [still_open]
    manager.client.patch(f"/api/v1/collections/copy/rules/{key}/", {"enabled": False})
    catch_up()
    assert flagged_by(key) == []


def test_sealed_and_audit_answers_are_no_claims(manager, curator, peer, product):
    audit_from_now_on(curator)
    judge(curator, add(curator, "Audited awakenings fell.", product=product), "compliant")
    manager.post("sampling/", audit_share=0, overlap_share=1)
    document = add(curator, CLAIM, product=product)
    judge(curator, document, "compliant")
    assert library(peer, product) == []
    opened(curator, document)
    judge(peer, document, "compliant")
    assert library(peer, product) == [CLAIM]


def test_checks_ignore_a_claim_until_it_is_cleared_against_the_newest_labelling(manager, curator, product):
    document = add(curator, PIECE, product=product)
    judge(curator, document, "compliant")
    upload(manager, f"products/{product}/versions/", file=labelling(*CORRECTION))
    assert (library(curator, product), cleared_claims(Product.objects.get())) == ([CLAIM], [])
    judge(curator, add(curator, f"Breathe. {CLAIM}", product=product), "compliant")
    assert [claim.text for claim in cleared_claims(Product.objects.get())] == [CLAIM]


def test_the_first_document_is_never_an_audit(manager):
    manager.post("sampling/", audit_share=1)
    first = add(manager, PIECE)
    documents = [
        first,
        add(manager, f"{PIECE} "),
        add(manager, "Other."),
        add(manager, "New.", revises=first),
    ]
    assert [Item.objects.filter(article=each)[0].audit for each in documents] == [False, False, True, False]


def test_the_demos_drug_advertisement_has_a_product_and_is_no_audit(client, admin):
    client.force_login(admin.user)
    client.post("/demo/")
    for job in Job.objects.filter(params__source="document").order_by("pk"):
        run_job(job.pk)
    document = Article.objects.get(checked_against__version__product__name="Lorvanex (fictional)")
    assert "Lorvanex" in document.title and not document.items.filter(audit=True).exists()
