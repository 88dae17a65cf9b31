"""The product as its users meet it: Chromium against `litcurate serve`."""

import csv
import gzip
import json
import re

from playwright.sync_api import expect

from tests.articles import articles, as_csv, as_pubmed_xml, true_label, unlabelled
from tests.system.harness import wait_for

KEYS = {"Treatment": "1", "Diagnosis": "2", "Prevention": "3"}
UNTIL_IDLE = """async () => {
    const guard = await import("/static/js/guard.js");
    while (guard.busy) await new Promise((resolve) => setTimeout(resolve, 20));
}"""


def open_tab(page, name):
    page.get_by_role("navigation", name="Collection").get_by_role("link", name=name).click()


def upload(page, name, content, ignore_labels=False):
    page.get_by_label("Files").set_input_files({"name": name, "mimeType": "", "buffer": content})
    page.get_by_label("Ignore this file's labels").set_checked(ignore_labels)
    with page.expect_navigation():
        page.get_by_role("button", name="Import").click()
    return page.locator(".job").first


def ticked(page):
    return page.locator(".choice:has(:checked) .name").all_inner_texts()


def look(page):
    """Wait until the page has finished saving, and then for as long as it takes a key to be a slip."""
    page.evaluate(UNTIL_IDLE)
    page.wait_for_timeout(400)


def press_for_next(page, key):
    before = page.locator("#desk").get_attribute("data-item")
    look(page)
    page.keyboard.press(key)
    expect(page.locator("#desk")).not_to_have_attribute("data-item", before)


def test_from_an_empty_server_to_exported_labels(site, admin_page):
    page, api = admin_page, site.api("admin")
    page.get_by_role("link", name="New collection").click()
    page.get_by_label("Name").fill("COVID")
    page.get_by_role("button", name="Create collection").click()

    train = gzip.compress(as_csv(articles(60)))
    expect(upload(page, "train.csv.gz", train)).to_contain_text("60 created")
    expect(upload(page, "test.csv", as_csv(articles(40, 101)), ignore_labels=True)).to_contain_text(
        "40 created"
    )
    expect(upload(page, "train.csv.gz", train)).to_contain_text("0 created · 0 updated · 60 unchanged")
    assert api.upload(as_pubmed_xml(articles(3, 201)))["created"] == 3
    assert api.finish(api.call("imports/", records=unlabelled(2, 301)))["created"] == 2
    wait_for(
        lambda: (
            {
                bool(item["suggestion"] or item["audit"])
                for item in api.read("items/", state="open")["results"]
            }
            == {True}
        )
    )
    imported_examples = api.live_version("quick")["examples"]

    open_tab(page, "Models")
    page.get_by_role("button", name="Retrain").click()
    training = page.locator(".job", has_text="Train the deep model")
    expect(training).to_contain_text("Epoch", timeout=240_000)  # The worker may still be loading torch.
    training.get_by_text("Cancel", exact=True).click()
    training.get_by_role("button", name="Cancel the training").click()
    expect(training).to_contain_text("Cancelled")

    open_tab(page, "Review")
    expect(page.locator("#desk")).to_be_visible()
    first, suggested = page.locator("#title").inner_text(), ticked(page)
    expect(page.locator("mark").first).to_be_visible()
    expect(page.locator(".choice:has(:checked) .confidence")).to_have_text(re.compile(r"\d+%"))
    page.keyboard.press("7")
    press_for_next(page, "Enter")
    expect(page.locator("#desk .status")).to_have_text(f"Saved: {suggested[0]}, Case Report")
    press_for_next(page, "s")
    page.reload()
    expect(page.locator("#desk")).to_be_visible()
    press_for_next(page, "u")
    press_for_next(page, "u")
    assert (page.locator("#title").inner_text(), ticked(page)) == (first, [*suggested, "Case Report"])
    page.keyboard.press("7")

    decided = {}
    for _ in range(15):
        pmid = page.locator("#title").inner_text().split()[-1]
        label, is_audit = true_label({"pmid": pmid}), "audit article" in page.locator("#mode").text_content()
        if is_audit:
            assert (ticked(page), page.locator("mark").count()) == ([], 0)
            assert "%" not in page.locator("#labels").inner_text()
            page.keyboard.press(KEYS[label])
        assert ticked(page) == [label]
        decided[pmid] = ([label], "blind" if is_audit else "assisted")
        press_for_next(page, "Enter")
    assisted = sum(how == "assisted" for _, how in decided.values())
    assert 0 < assisted < 15
    wait_for(lambda: api.live_version("quick")["examples"] == imported_examples + assisted)

    open_tab(page, "Models")
    page.get_by_role("button", name="Retrain").click()
    expect(training).to_contain_text(f"trained on {imported_examples + assisted} articles", timeout=240_000)
    training.get_by_role("link").click()
    expect(page.locator("h1")).to_contain_text("LWAN")
    expect(page.locator("caption")).to_have_text(
        [re.compile("imported labels"), re.compile("curators decided")]
    )
    expect(page.locator(".metrics").first.get_by_role("row", name="Treatment")).to_contain_text(
        re.compile(r"\d\.\d{3}")
    )
    assert sum(version["kind"] == "lwan" for version in api.read("models/")["results"]) == 1

    open_tab(page, "Overview")
    page.get_by_text("Export", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("link", name="JSON Lines", exact=True).click()
    rows = [json.loads(line) for line in download.value.path().read_text().splitlines()]
    assert {
        row["pmid"]: (row["labels"], row["decided_by"]) for row in rows if row["checked_by_person"]
    } == decided
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV", exact=True).click()
    table = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    assert len(table) == len(rows) == 105


DROP = """text => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], "notes.csv"));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def test_a_dropped_file_is_previewed_mapped_imported_and_undone(site, admin_page):
    page, api = admin_page, site.api("admin")
    api.create_collection()
    api.finish(api.call("imports/", records=[{"pmid": "1", "title": "Masks in schools: a draft"}]))
    page.goto("/collections/covid/imports/")
    page.evaluate(DROP, "Headline;Number\nMasks in schools;1\n<mark>Masks</mark> at work;2\n")
    expect(page.get_by_role("alert")).to_contain_text("no column of text")
    page.get_by_label("Headline").select_option("title")
    expect(page.locator(".first-records li")).to_contain_text(
        ["Masks in schools", "<mark>Masks</mark> at work"]
    )
    page.get_by_label("Number").select_option("pmid")
    expect(page.locator(".first-records li").first).to_contain_text("PMID 1")
    page.get_by_label("Give every record this label").select_option("Prevention")
    assert api.read("items/")["count"] == 1
    page.get_by_role("button", name="Import").click()
    job = page.locator(".job").first
    expect(job).to_contain_text("1 created · 1 updated")
    expect(job).to_have_attribute("data-state", "done")
    assert [item["labels"] for item in api.read("items/", q="masks")["results"]] == [["Prevention"]] * 2

    page.reload()
    job.get_by_text("Undo", exact=True).click()
    job.get_by_role("button", name="Undo this import").click()
    expect(job).to_contain_text("1 removed · 1 restored")
    expect(page.locator(".job").nth(1)).to_contain_text("Undone")
    assert [(item["title"], item["labels"]) for item in api.read("items/")["results"]] == [
        ("Masks in schools: a draft", [])
    ]


def test_the_demo_a_dropped_connection_and_the_api_reference(site, admin_page):
    page = admin_page
    page.get_by_role("button", name="Try the demo").click()
    expect(page.locator("#citation")).to_contain_text("Fictional")
    expect(page.locator("mark").first).to_be_visible()

    page.keyboard.press("7")
    chosen = ticked(page)
    page.context.set_offline(True)
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    page.context.set_offline(False)
    assert ticked(page) == chosen
    press_for_next(page, "Enter")
    expect(page.get_by_role("alert")).to_be_hidden()

    current = page.locator("#desk").get_attribute("data-item")
    look(page)
    page.keyboard.down("Enter")
    expect(page.locator("#desk")).not_to_have_attribute("data-item", current)
    for _ in range(5):
        page.keyboard.down("Enter")
        page.wait_for_timeout(100)
    page.keyboard.up("Enter")
    items = page.request.get("/api/v1/collections/litcurate-demo/items/?limit=100").json()["results"]
    assert sum(item["decided_by"] in ("blind", "assisted") for item in items) == 2

    page.goto("/api/v1/docs/")
    expect(page.get_by_text("List your collections")).to_be_visible()
