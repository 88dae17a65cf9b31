"""A regulatory reviewer's day: Chromium against `litcurate serve`, from upload to report."""

import csv
import io
import re

import docx
from playwright.sync_api import expect

from tests.promotions import LEAFLET, sentences
from tests.system.harness import wait_for
from tests.system.phone import misfits_on_a_phone
from tests.system.test_browser import look

MARKUP = "Keep <img src=x onerror=alert(1)> away from children."
# Timed in the page, so that a busy machine cannot draw the gap out.
DOUBLE_ENTER = """async () => {
    const enter = { key: "Enter", bubbles: true };
    const press = () => document.body.dispatchEvent(new KeyboardEvent("keydown", enter));
    press();
    await new Promise((resolve) => setTimeout(resolve, 150));
    press();
}"""


def ignore_later_scores(page):
    """Keep new scores from redrawing the document, which makes the page ask for a key again."""
    page.route(re.compile(r"/api/.*/documents/\d+/$"), lambda route: route.abort())


def word_file():
    document, file = docx.Document(), io.BytesIO()
    for line in ("This syrup cures cancer. It comes in a glass jar.", "It reverses diabetes.", MARKUP):
        document.add_paragraph(line)
    document.save(file)
    return {"name": "syrup.docx", "mimeType": "", "buffer": file.getvalue()}


def test_from_upload_to_report(site, admin_page):
    page, api = admin_page, site.api("admin")
    api.post("collections/", json={"slug": "covid", "name": "Copy", "kind": "compliance"}).raise_for_status()
    api.finish(api.call("imports/", records=sentences()))
    wait_for(lambda: api.live_version("quick").get("encoder"))

    page.goto("/collections/covid/documents/")
    page.get_by_label("File", exact=True).set_input_files(word_file())
    page.get_by_role("button", name="Add and review").click()
    current, status = page.locator("#copy [aria-current]"), page.locator("#desk .status")
    expect(page.locator("#copy [data-look=flagged]")).to_have_count(2)
    expect(current).to_have_text("This syrup cures cancer.")
    expect(current.locator("mark").first).to_be_visible()
    expect(page.locator("#copy")).to_contain_text(MARKUP)
    (document,) = api.read("documents/")["results"]
    wait_for(lambda: api.read(f"documents/{document['id']}/")["check"]["state"] == "done")
    wait_for(lambda: not any(job["state"] in ("queued", "running") for job in api.read("jobs/")["results"]))
    ignore_later_scores(page)
    page.reload()
    expect(current).to_have_text("This syrup cures cancer.")
    page.keyboard.press("j")
    expect(current).to_have_text("It reverses diabetes.")
    page.keyboard.press("m")
    page.keyboard.type("A disease claim")
    page.keyboard.press("Enter")
    page.keyboard.press("ArrowUp")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("3")
    expect(current).to_have_text("This syrup cures cancer.")
    look(page)
    page.keyboard.press("c")
    expect(status).to_contain_text("No flags are left")
    page.keyboard.press("u")
    expect(current).to_have_text("This syrup cures cancer.")
    look(page)
    page.keyboard.press("Enter")
    expect(status).to_contain_text("Saved: non-compliant. No flags")
    look(page)
    page.keyboard.press("a")
    expect(page.locator("#copy [data-look=cleared]")).to_have_count(2)

    page.get_by_role("link", name="Report and sign-off").click()
    page.get_by_label("Your name").fill("The admin")
    page.get_by_role("button", name="Sign off version 1").click()
    expect(page.locator("#sign-off")).to_contain_text("changes are needed")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").click()
    rows = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    assert [(row["verdict"], row["decided_by"], row["reason"], row["note"]) for row in rows] == [
        ("non-compliant", "assisted", "Unapproved use", ""),  # Enter took the finding's reason.
        ("cleared", "bulk", "", ""),
        ("non-compliant", "assisted", "Unapproved use", "A disease claim"),
        ("cleared", "bulk", "", ""),
    ]

    page.get_by_role("main").get_by_role("link", name="Review").click()
    page.get_by_role("link", name="Add a new version").click()
    page.get_by_label("Or paste its text").fill("It comes in a glass jar. It reverses diabetes.")
    page.get_by_role("button", name="Add and review").click()
    expect(page.locator("#copy del")).to_have_text(["This syrup cures cancer.", MARKUP])
    expect(page.locator("#confirm")).to_contain_text("Reconfirm as non-compliant")

    assert api.finish(api.call("trainings/", model="gan-bert"))["examples"] > 50
    page.goto("/collections/covid/models/")
    expect(page.locator("#cut-outcome")).to_contain_text("Aiming at 95%")
    page.get_by_role("link", name="Check text").click()
    page.get_by_label("Draft").fill(LEAFLET)
    page.wait_for_load_state()  # The box is there before the script that hears the key.
    page.keyboard.press("Control+Enter")
    expect(page.locator("#outcome")).to_have_text(re.compile("[23] of 6 sentences flagged"))
    expect(page.locator("[data-look=flagged]", has_text="cures cancer")).to_be_visible()


def test_notes_tables_and_a_double_enter_on_a_phone(site, admin_page):
    def add(text, **body):
        document = api.finish(api.call("documents/", text=text, title="Balm", **body))["document"]
        page.goto(f"/collections/covid/review/?document={document}")
        expect(current).to_be_visible()
        return document

    def press(key):
        look(page)
        page.keyboard.press(key)

    def write(note):
        page.keyboard.press("m")
        page.keyboard.type(note)
        page.keyboard.press("Enter")

    page, api = admin_page, site.api("admin")
    current = page.locator("#copy [aria-current]")
    page.set_viewport_size({"width": 390, "height": 720})
    page.on("dialog", lambda dialog: dialog.accept())
    ignore_later_scores(page)
    api.post("collections/", json={"slug": "covid", "name": "Copy", "kind": "compliance"}).raise_for_status()
    api.call("sampling/", audit_share=0)
    text = "It is green. It cures gout. It is ~~not~~ mild.\n\nUse\tBalm\tPlacebo\nInfants\t{}\t{}"
    first = add(text.format("✓", "✗"))
    expect(page.locator("#copy th")).to_have_text(["Use", "Balm", "Placebo", "Infants"])
    expect(page.locator("#copy s")).to_have_text("not", use_inner_text=True)
    page.get_by_text("It is green.").click()
    press("c")
    expect(current).to_have_text("It cures gout.")
    press("3")
    expect(page.locator("#desk .status")).to_contain_text("Saved: non-compliant")
    expect(current).not_to_have_text("It cures gout.")
    page.locator("#copy td .sentence", has_text="✓").click()
    expect(page.locator("#facts")).to_contain_text("Infants")
    write("Checked")
    page.reload()
    expect(current).to_be_visible()
    for _ in range(3):  # Flagged ones go once only they are left, and new scores may change which they are.
        if api.read(f"documents/{first}/")["counts"]["unreviewed"]:
            press("a")
            look(page)
    expect(page.locator("#tally")).to_contain_text("none to review")
    page.get_by_text("It is green.").click()
    write("Seen")
    page.get_by_role("link", name="Report and sign-off").click()
    expect(page.locator("#sentences q")).to_have_text(["Seen", "Checked"])
    assert not misfits_on_a_phone(page)

    second = add(text.format("✗", "✓"), revises=first)
    expect(page.locator("#notes")).to_contain_text("0 removed, 2 changed")
    page.get_by_text("It is green.").click()
    page.get_by_role("button", name="Next change").click()
    expect(current).to_have_text("✗")
    page.keyboard.press("n")
    expect(current).to_have_text("✓")
    page.get_by_text("It is green.").click()
    page.evaluate(DOUBLE_ENTER)
    expect(current).to_have_text("It cures gout.")
    look(page)
    assert api.read(f"documents/{second}/")["counts"]["unreviewed"] == 8
    assert not misfits_on_a_phone(page)
