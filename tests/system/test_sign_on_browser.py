"""Single sign-on in Chromium, with passwords off, against a real provider on loopback."""

import re
import time

import pytest
from playwright.sync_api import expect

from tests.sign_on_provider import SignOnProvider
from tests.system.test_every_page import MARKUP, problems_on


@pytest.fixture
def provider(site):
    with SignOnProvider() as provider:
        client_id, secret = provider.register(site.url)
        site.environment |= {
            "LITCURATE_OIDC_ISSUER": provider.issuer,
            "LITCURATE_OIDC_CLIENT_ID": client_id,
            "LITCURATE_OIDC_CLIENT_SECRET": secret,
            "LITCURATE_OIDC_NAME": "Example ID",
            "LITCURATE_PASSWORDS": "off",
        }
        site.start("web", "--port", str(site.port))
        site.wait_until_ready()
        yield provider
    assert secret not in site.log.read_text() and "code=" not in site.log.read_text()


@pytest.fixture
def new_page(site, browser):
    contexts = []

    def open_one():
        contexts.append(browser.new_context(base_url=site.url))
        return contexts[-1].new_page()

    yield open_one
    for context in contexts:
        context.close()


def authorise(page, subject):
    page.get_by_label("Subject").fill(subject)
    page.get_by_role("button", name="Authorize", exact=True).click()


def leave_for_the_provider(page):
    page.get_by_role("link", name="Sign in with Example ID").click()


def check(page, heading):
    expect(page.get_by_role("heading", name=heading, level=1)).to_be_visible()
    assert not problems_on(page), heading


def test_the_whole_flow_and_its_failures(site, provider, new_page):
    admin, newcomer = new_page(), new_page()
    admin.goto(site.setup_link())
    check(admin, "Create the first admin")
    admin.get_by_label("Username").fill("admin")
    admin.get_by_role("button", name="Continue with Example ID").click()
    authorise(admin, "first")
    expect(admin.get_by_role("button", name="Sign out admin")).to_be_visible()

    address = "a.very.long.address.that.must.wrap@department.clinic.example.org"
    provider.describe("second", name=MARKUP, email=address, email_verified=True)
    newcomer.goto("/")
    check(newcomer, "Sign in")
    expect(newcomer.locator("[type=password]")).to_have_count(0)
    leave_for_the_provider(newcomer)
    authorise(newcomer, "second")
    check(newcomer, "You have no access yet")

    admin.reload()
    admin.get_by_role("link", name="1 waiting").click()
    check(admin, "People")
    admin.get_by_role("link", name="Request").click()
    check(admin, "Request")
    admin.get_by_label("Username").fill("second")
    admin.get_by_role("button", name="Admit").click()
    check(admin, "second")

    newcomer.goto("/tokens/")
    leave_for_the_provider(newcomer)
    newcomer.wait_for_url(re.compile("state="))
    newcomer.goto(re.sub(r"state=\w+", "state=wrong", newcomer.url))
    authorise(newcomer, "second")
    expect(newcomer.get_by_role("alert")).to_contain_text("not started in this browser")

    provider.faulty_claims = {"exp": int(time.time()) - 600}
    newcomer.goto("/tokens/")
    leave_for_the_provider(newcomer)
    authorise(newcomer, "second")
    expect(newcomer.get_by_role("alert")).to_contain_text("had expired")

    provider.faulty_claims = None
    leave_for_the_provider(newcomer)
    authorise(newcomer, "second")
    newcomer.wait_for_url("/tokens/")
    newcomer.get_by_role("link", name="Sign-on").click()
    check(newcomer, "Single sign-on")

    provider.stop()
    admin.get_by_role("button", name="Sign out").click()
    leave_for_the_provider(admin)
    expect(admin.get_by_role("alert")).to_contain_text("not answering")
    admin.goto(site.run("link", "admin").stdout.strip())
    admin.get_by_role("button", name="Sign in without the provider").click()
    expect(admin.get_by_role("link", name="People")).to_be_visible()
