"""Reviewing with a large vocabulary in Chromium, by keyboard: the tree, a group, evidence and a note."""

from playwright.sync_api import expect

from tests.articles import unlabelled
from tests.system.test_browser import look, press_for_next, ticked
from tests.system.test_review_page_browser import SIZES
from tests.system.test_workspace_browser import open_desk

TOPICS = [f"Topic {number}" for number in range(60)]
LABELS = [
    *({"name": name} for name in TOPICS),
    {"name": "Neoplasms", "identifier": "MESH:D009369", "synonyms": ["Tumours"]},
    {"name": "Lung Neoplasms", "parents": ["Neoplasms"]},
    *({"name": name, "group": "Study type"} for name in ("Cohort", "Trial")),
]


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def test_typing_the_tree_a_required_group_evidence_a_note_and_undo(site, admin_page):
    page, api = admin_page, site.api("admin")
    api.post("collections/", json={"slug": "covid", "name": "Many", "labels": LABELS}).raise_for_status()
    api.call("sampling/", audit_share=1)
    api.call("evidence/", required=True)
    api.call("labels/groups/", name="Study type", required=True)
    api.finish(api.call("imports/", records=unlabelled(2)))
    open_desk(page)
    item = page.locator("#desk").get_attribute("data-item")

    page.keyboard.type("/tumours\n")
    expect(page.locator("#answer")).to_have_text("Neoplasms")
    page.keyboard.type("/D009369>")
    expect(page.get_by_role("checkbox", name="Lung Neoplasms")).to_be_focused()
    expect(page.locator(".tree-place")).to_have_text("Neoplasms")
    press(page, "Enter")
    assert ticked(page) == ["Lung Neoplasms"]

    look(page)
    press(page, "Enter")
    expect(page.locator("#view")).to_contain_text("Study type")
    press(page, "Space")
    page.keyboard.type("/trial\n")
    expect(page.locator("#answer")).to_have_text("Trial, Lung Neoplasms")

    press(page, ",")
    page.keyboard.type("Small cells only\n")
    expect(page.locator("#title")).to_be_focused()
    press(page, "Enter")
    expect(page.locator("#marking")).to_contain_text("Trial")
    press(page, "ArrowDown", "Enter")
    page.locator("#abstract .candidate").last.click()
    press(page, "Enter")
    press_for_next(page, "Enter")
    saved = api.read(f"items/{item}/")
    assert saved["note"] == "Small cells only"
    assert {name: [mark["start"] for mark in marks] for name, marks in saved["evidence"].items()} == {
        "Trial": [0],
        "Lung Neoplasms": [saved["sentences"][-1]["start"]],
    }

    press_for_next(page, "u")
    expect(page.locator("#noted")).to_have_text("Small cells only")
    expect(page.locator("mark.confirmed")).to_have_count(2)
    for box in page.locator(".choice", has_text="Topic").locator("input").all()[:40]:
        box.evaluate("box => box.click()")
    for width, height in SIZES:
        page.set_viewport_size({"width": width, "height": height})
        for top in (0, 400):
            page.evaluate("top => scrollTo(0, top)", top)
            expect(page.locator("#save")).to_be_in_viewport(ratio=1)
