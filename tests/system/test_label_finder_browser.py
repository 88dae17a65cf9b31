"""The box that finds one of many labels, by keyboard and by mouse."""

from playwright.sync_api import expect

from tests.system.phone import misfits_on_a_phone

NAMES = ["Pain, Abdominal", "Headache", *(f"Topic {number}" for number in range(60))]


def test_a_label_is_found_by_typing(site, admin_page):
    page, api = admin_page, site.api("admin")
    labels = [{"name": name, "description": f"About {name}."} for name in NAMES]
    api.post("collections/", json={"slug": "covid", "name": "Many", "labels": labels}).raise_for_status()
    api.upload(b'title,label\nA sore belly,"Pain, Abdominal"\nA sore head,Headache\n')

    page.goto("/collections/covid/items/")
    page.get_by_label("Label", exact=True).press_sequentially("abdominal pa")
    page.keyboard.press("Enter")  # It waits for the matches, and sends no form.
    expect(page.get_by_label("Label", exact=True)).to_have_value(NAMES[0])
    page.keyboard.press("Enter")
    expect(page.locator(".tally")).to_contain_text("Label: Pain, Abdominal")

    page.goto("/collections/covid/batches/new/")
    page.get_by_label("Set all labels").check()
    box = page.locator("#id_labels")
    box.fill("head")
    page.get_by_role("option", name="Headache").click()
    box.fill(f"{box.input_value()}topic")
    expect(page.locator(".matches")).to_contain_text("48 more")
    assert misfits_on_a_phone(page) == []
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(box).to_have_value("Headache; Topic 1; ")

    page.goto("/collections/covid/grid/")
    page.get_by_label("Label", exact=True).press_sequentially("heada")
    page.keyboard.press("Enter")
    expect(page.locator("#guideline")).to_have_text("About Headache.")
