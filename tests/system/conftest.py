import os

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.programs import program
from tests.servers import Postgres, Redis, new_database
from tests.system.harness import PASSWORD, Site


@pytest.fixture
def postgres_url():
    with Postgres() as postgres:
        yield postgres.url


@pytest.fixture
def redis_url():
    with Redis() as redis:
        yield redis.url


@pytest.fixture
def site(request, tmp_path):
    site = Site(tmp_path)
    if server := os.environ.get("LITCURATE_TEST_DATABASE_URL"):
        own = request.node.get_closest_marker("own_database")
        site.environment["LITCURATE_DATABASE_URL"] = "" if own else new_database(server)
    yield site
    site.close()
    log = site.log.read_text() if site.log.exists() else ""
    print(log)
    assert "Traceback" not in log


@pytest.fixture
def page(site):
    """Chromium, which must meet no script error and ask no other host for anything."""
    chromium = program("chromium", "chromium-browser", "google-chrome")
    problems = []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(base_url=site.url)
        expect.set_options(timeout=60_000)
        page.on("pageerror", problems.append)
        page.on("console", lambda line: "Content Security" in line.text and problems.append(line.text))
        page.on("request", lambda request: site.url in request.url or problems.append(request.url))
        yield page
    assert problems == []


@pytest.fixture
def admin_page(site, page):
    site.serve()
    page.goto(site.setup_link())
    page.get_by_label("Username").fill("admin")
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password again").fill(PASSWORD)
    page.get_by_role("button", name="Save and sign in").click()
    return page
