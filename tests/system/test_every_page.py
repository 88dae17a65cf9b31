"""Every page, full of markup that users typed: accessible in both themes, fit for a phone, and text only."""

import json
import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.articles import articles, unlabelled
from tests.curation.products import labelling
from tests.curation.routing import RULES
from tests.system.crawling import crawl
from tests.system.harness import wait_for
from tests.system.phone import misfits_on_a_phone

MARKUP = '"><img src=x class=injected>'
LONG_LABEL = "Electroencephalography and neuropsychological outcomes"
LONG_USERNAME = "maximiliane.oberhauser@clinic.example.org"
LONG_FILE = "embase_export_2024-03-18_immunocompromised_vaccination_deduplicated_final.csv"
WCAG_AA = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"], "resultTypes": ["violations"]}
NO_PAGES_OF_THEIR_OWN = {
    "healthz",
    "collections/<slug:slug>/models/rollback/",  # It shares the template of `live/`.
    "jobs/<int:job_id>/",
    "public/<slug:slug>/feed.atom",
    "collections/<slug:slug>/publishing/<slug:scope>/feed.atom",
    "collections/<slug:slug>/documents/reading/<int:job_id>/",
}
# The other shared pages are only opened in a screening collection, since they differ in words alone.
CHECKED_IN_SCREENING = {
    *(f"collections/<slug:slug>/{page}" for page in ("", "review/", "adjudicate/", "items/")),
    *(route for _, route, _, area in RULES if area.startswith("screening")),
}


def problems_on(page):
    found = []
    for scheme, rules in (
        ("light", WCAG_AA),
        ("dark", WCAG_AA | {"runOnly": ["color-contrast", "link-in-text-block"]}),
    ):
        page.emulate_media(color_scheme=scheme)
        for violation in Axe().run(page, options=rules).response["violations"]:
            found.append((scheme, violation["id"], violation["nodes"][0]["html"][:150]))
    if page.locator(".injected").count():
        found.append("markup became an element")
    if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
        found.append("it scrolls sideways")
    return found + misfits_on_a_phone(page)


def fill_with_markup(site):
    admin, (first, second) = site.api("admin"), site.curators(2).values()
    labels = [
        {"name": name, "description": MARKUP}
        for name in ("Treatment", "Diagnosis", "Prevention", LONG_LABEL, MARKUP)
    ]
    name = f"Immunocompromised patients: a living systematic review {MARKUP}"
    admin.post("collections/", json={"slug": "covid", "name": name, "labels": labels}).raise_for_status()
    site.api(LONG_USERNAME)
    admin.call("members/", username=LONG_USERNAME, role="reviewer")
    records = [
        record
        | {"title": f"{MARKUP} {record['title']}", "journal": MARKUP, "keywords": [MARKUP], "year": 2021}
        for record in articles(40) + unlabelled(30, 41)
    ]
    admin.finish(admin.call("imports/", records=records))
    for file in (
        (MARKUP, b"title\nMasks\n"),
        (LONG_FILE, b"title,doi\nGloves,10.1002/14651858.CD013665.pub3\n"),
    ):
        admin.finish(admin.post("collections/covid/imports/", files={"file": file}).json())
    items = admin.read("items/", limit=100)["results"]
    scored = [{"item": item["id"], "scores": {"Treatment": 0.7}} for item in items]
    admin.call("suggestions/", source=MARKUP, records=scored, held_out=True)
    admin.call("llm/", url="http://127.0.0.1:1/v1", model=MARKUP)
    unheard = f"http://127.0.0.1:1/{LONG_FILE}?{MARKUP.replace(' ', '/')}"
    webhook = admin.call("webhooks/", url=unheard, events=["document.signed"])
    admin.call(f"webhooks/{webhook['id']}/test/")  # It is tried only once, so its log holds still.
    wait_for(lambda: admin.read("")["quick_version"])
    admin.call("sampling/", overlap_share=1)
    for number in range(2):
        admin.call("members/", username=f"curator{number}")
    for person, label in [(first, "Treatment"), (second, MARKUP), (admin, MARKUP), (first, MARKUP)] * 2:
        person.call("decisions/", item=person.call("next/")["id"], labels=[label], note=MARKUP)
    admin.call("sampling/", overlap_share=0)
    admin.post(
        "collections/", json={"slug": "copy", "name": "Copy", "scheme": "compliance"}
    ).raise_for_status()
    first_label, second_label = (
        {"file": (MARKUP, labelling("Rinse", json.dumps(words)[1:-1]).read())} for words in (MARKUP, "Wash")
    )
    product = admin.post("collections/copy/products/", data={"name": MARKUP}, files=first_label).json()["id"]
    admin.post(f"collections/copy/products/{product}/versions/", files=second_label).raise_for_status()
    rule = dict.fromkeys(("title", "explanation", "citation"), MARKUP)
    rule |= {"reason": "misleading", "phrases": [MARKUP]}
    admin.post("collections/copy/rules/", json=rule).raise_for_status()
    document = {
        "title": MARKUP,
        "text": f"It cures gout {MARKUP} for good. Ask your doctor.",
        "product": product,
    }
    admin.finish(admin.post("collections/copy/documents/", json=document).json())
    fill_a_review(admin, first, records[40:50])


def fill_a_review(admin, curator, records):
    body = {"slug": "review", "name": f"Review {MARKUP}", "scheme": "screening"}
    admin.post("collections/", json=body).raise_for_status()
    admin.slug = curator.slug = "review"
    admin.call("members/", username="curator0")
    texts = dict.fromkeys(("question", "inclusion", "exclusion"), MARKUP)
    lists = {"reasons": [MARKUP, LONG_LABEL], "include_terms": [MARKUP], "exclude_terms": ["2021"]}
    admin.call("screening/criteria/", **texts, **lists, screeners=2)
    admin.finish(admin.call("imports/", records=records))
    included, excluded = {"labels": ["include"]}, {"labels": ["exclude"], "reason": MARKUP}
    for answers in ((excluded, excluded), (included, included), (included, excluded)):
        for person, answer in zip((admin, curator), answers, strict=True):
            person.call("decisions/", item=person.call("next/")["id"], note=MARKUP, **answer)


@pytest.mark.own_server
def test_every_page(site, admin_page):
    page, problems, visited = admin_page, {}, set()
    page.set_default_timeout(120_000)
    fill_with_markup(site)
    page.set_viewport_size({"width": 820, "height": 1100})

    def check(name):
        if found := problems_on(page):
            problems[name] = found

    page.goto("/collections/covid/imports/")
    page.get_by_label("Files").set_input_files(
        {"name": MARKUP, "mimeType": "", "buffer": f"title\n{MARKUP}\n".encode()}
    )
    page.wait_for_url(re.compile(r"imports/.+"))
    admin = site.api("admin")
    first, *_, last = (label["id"] for label in admin.read("labels/")["results"])
    batch = admin.call("batches/", action="set", labels=[MARKUP])["id"]
    terms = {"file": (MARKUP, f"id,name,parents\nX:1,Again {MARKUP},Treatment\n".encode())}
    vocabulary = admin.post("collections/covid/labels/imports/", files=terms).json()
    admin.finish(vocabulary)
    admin.call("publication/", preview=admin.read("publication/preview/")["preview"])
    admin.call("publication/confirm/")
    admin.call(
        "publication/", abstracts=True, preview=admin.read("publication/preview/", abstracts=True)["preview"]
    )
    unlinked = [
        f"/collections/covid/labels/imports/{vocabulary['id']}/",
        page.url,
        f"/collections/covid/batches/{batch}/",
        "/collections/covid/items/?q=img",
        "/collections/covid/batches/new/",
        "/collections/covid/withdrawn/",
        f"/collections/covid/labels/{first}/merge/?into={last}",
        f"/collections/covid/models/{admin.read('')['quick_version']}/live/",
        f"/jobs/{admin.read('imports/')['results'][0]['id']}/undo/",
        "/sign-in/",
    ]
    for route, address in crawl(page, "/", *unlinked):
        visited.add(route)
        if route in CHECKED_IN_SCREENING or not address.startswith("/collections/review/"):
            check(address)

    page.goto("/collections/covid/review/")
    expect(page.locator("#title")).to_contain_text("class=injected")
    for key in "?e":
        page.keyboard.press(key)
        expect(page.get_by_role("dialog")).to_be_visible()
        check(f"the dialog behind {key}")
        page.keyboard.press("Escape")
    page.goto("/nowhere/")
    check("not found")

    assert not problems, "\n".join(map(str, problems.items()))
    pages = {route for method, route, *_ in RULES if method == "GET" and not route.startswith("api/")}
    assert pages - visited == NO_PAGES_OF_THEIR_OWN
