"""Single sign-on, against a real provider on loopback."""

import re
import socket
import threading
import time
from dataclasses import replace
from urllib.parse import parse_qs, urlsplit

import httpx
import pytest
from django.test import Client

from curation.accounts import services as accounts
from curation.accounts.models import Identity, User
from curation.accounts.sign_on import configuration, protocol, services, urls
from curation.accounts.sign_on.configuration import Provider
from curation.cli.commands import doctor
from curation.library.services import set_member
from curation.library.views.deactivation import deactivate
from curation.logs import redact
from curation.web.errors import Refused
from tests.curation.accounts.test_people import NEW, PASSWORD, act, is_signed_in, link_in, signs_in
from tests.curation.backup.test_revocations import undone_by_a_restore
from tests.sign_on_provider import PATIENCE, SignOnProvider

pytestmark = pytest.mark.django_db
SITE = "http://127.0.0.1"


@pytest.fixture(scope="module")
def running():
    with SignOnProvider() as provider:
        yield provider, Provider(provider.issuer, *provider.register(SITE), "Example ID")


@pytest.fixture
def provider(running, settings, monkeypatch):
    monkeypatch.setattr(protocol, "TIMEOUT", PATIENCE)
    provider, settings.SIGN_ON = running
    settings.PUBLIC_URL = SITE
    provider.faulty_claims, provider.key, provider.client_error = None, "published", "invalid_client"
    return provider


def answer_to(reply, subject):
    """Sign in at the provider that the reply leads to, and return where it sends the browser back."""
    url = reply.url if reply.status_code == 302 else reply["Refresh"].removeprefix("0; url=")
    answer = httpx.post(url, data={"sub": subject}, timeout=PATIENCE)
    assert answer.is_redirect, answer.text
    return answer.headers["Location"]


def come_back(reply, subject):
    return reply.client.get(answer_to(reply, subject), follow=True)


def sign_on(subject, **query):
    return come_back(Client().get("/sign-on/start/", query), subject)


def connected(person, provider, subject):
    services.connect(person.user, services.Claims(provider.issuer, subject))
    return sign_on(subject).client


def browser_of(person):
    browser = Client()
    browser.force_login(User.objects.get(pk=person.user.pk))
    return browser


def test_a_newcomer_has_nothing_until_admitted_and_put_on_a_team(provider, admin, collection):
    provider.describe("n-1", name="New <Comer>", email="new@example.org", email_verified=True)
    reply = sign_on("n-1")
    number = Identity.objects.get().pk
    assert "no access yet" in reply.text and f"request {number}" in reply.text
    assert not is_signed_in(reply.client) and reply.client.post("/api/v1/tokens/").status_code == 401

    ours, page = browser_of(admin), f"/sign-on/newcomers/{number}/"
    assert "1 waiting" in ours.get("/").text and "New &lt;Comer&gt;" in ours.get("/people/").text
    assert 'value="new@example.org"' in ours.get(page).text
    ours.post(page, {"username": "newcomer"})
    assert ours.post(page, {"username": "again"}).status_code == 404
    theirs = sign_on("n-1").client
    assert "Ask a manager" in theirs.get("/").text and theirs.get("/collections/covid/").status_code == 404
    set_member(collection, username="newcomer", role="curator")
    assert theirs.get("/collections/covid/").status_code == 200


def test_the_first_to_come_is_no_admin(provider):
    sign_on("first")
    assert not User.objects.exists() and accounts.needs_first_admin()


def test_a_namesake_never_becomes_a_person_or_takes_a_name(provider, admin, collection, settings):
    services.connect(admin.user, services.Claims(provider.issuer, "real", email="boss@example.org"))
    provider.describe("admin", name="admin", preferred_username="admin", email="boss@example.org")
    assert not is_signed_in(sign_on("admin").client)
    page = f"/sign-on/newcomers/{services.newcomers().get().pk}/"
    shown = browser_of(admin).get(page).text
    assert "is like that of" in shown and "Not verified" in shown and 'value="boss' not in shown
    assert "is taken" in browser_of(admin).post(page, {"username": "ADMIN"}).text

    provider.describe("squatter", preferred_username="expected")
    sign_on("squatter")
    with pytest.raises(Refused, match="Nobody is called"):
        set_member(collection, username="expected", role="manager")
    browser_of(admin).post(page, {"action": "dismiss"})
    assert services.newcomers().get().subject == "squatter"

    Identity.objects.filter(subject="real").update(issuer="https://earlier.invalid")
    assert not is_signed_in(sign_on("real").client)


def test_who_may_open_each_page(provider, admin, manager, settings):
    number = services.recognise(services.Claims(provider.issuer, "waits")).pk
    visitors = [Client(), browser_of(manager), browser_of(admin)]
    expected = {
        "": [302, 200, 200],
        "start/": [302] * 3,
        "callback/": [302] * 3,
        "waiting/": [302] * 3,
        f"newcomers/{number}/": [302, 403, 200],
    }
    assert len(expected) == len(urls.site_pages)
    assert {
        path: [each.get(f"/sign-on/{path}").status_code for each in visitors] for path in expected
    } == expected
    assert visitors[1].post(f"/sign-on/newcomers/{number}/", {"username": "friend"}).status_code == 403
    assert act(visitors[1], admin, "disconnect").status_code == 403
    settings.SIGN_ON = None
    assert {visitors[2].get(f"/sign-on/{path}").status_code for path in expected} == {404}


def test_connecting_while_signed_in_needs_the_password_and_a_free_identity(provider, curator, peer):
    accounts.set_password(curator.user, PASSWORD)
    connected(peer, provider, "taken")
    ours = browser_of(curator)
    assert "not your current password" in ours.post("/sign-on/", {"current": "wrong"}).text
    assert "another account" in come_back(ours.post("/sign-on/", {"current": PASSWORD}), "taken").text
    leaving = ours.post("/sign-on/", {"current": PASSWORD})
    assert "prompt=login" in leaving["Refresh"]
    assert "You can now sign in" in come_back(leaving, "mine").text
    assert "Sign out curator" in sign_on("mine").text and signs_in(Client(), "curator")


def test_a_link_connects_once_even_someone_who_was_waiting(provider, admin):
    sign_on("guest-1")
    link = link_in(browser_of(admin).post("/people/", {"username": "guest"}))
    first, second = (Client().post(link, {"action": "connect"}) for _ in range(2))
    assert "Sign out guest" in come_back(first, "guest-1").text and not services.newcomers().exists()
    assert "has been used" in come_back(second, "other").text and not is_signed_in(second.client)


def test_the_first_admins_link_works_with_no_password(provider, settings):
    settings.PASSWORDS = False
    leaving = Client().post(accounts.issue_password_link(None), {"action": "connect", "username": "boss"})
    assert come_back(leaving, "boss-1").client.get("/people/").status_code == 200
    assert not accounts.needs_first_admin()


def test_disconnecting_ends_sessions_and_spares_the_last_admin(provider, admin, curator):
    accounts.set_password(curator.user, PASSWORD)
    ours, theirs = connected(admin, provider, "a"), connected(curator, provider, "c")
    assert act(ours, admin, "disconnect").status_code == 409
    assert "password goes on" in ours.get(f"/people/{curator.user.pk}/", {"confirm": "disconnect"}).text
    assert is_signed_in(theirs) and act(ours, curator, "disconnect").status_code == 302
    assert not is_signed_in(theirs) and "no access yet" in sign_on("c").text
    assert signs_in(theirs, "curator") and is_signed_in(theirs)


def test_a_reset_or_a_deactivation_ends_the_identity_for_good(provider, admin, curator, peer):
    ours, reset, leaver = browser_of(admin), connected(peer, provider, "p"), connected(curator, provider, "c")
    act(ours, peer, "reset")
    deactivate(curator.user)
    assert act(ours, curator, "disconnect").status_code == 409
    refused = sign_on("c")
    assert "deactivated" in refused.text and not services.newcomers().exists()
    act(ours, curator, "reactivate")
    assert not any(
        map(is_signed_in, (reset, leaver, refused.client, sign_on("c").client, sign_on("p").client))
    )


def test_the_commands_link_is_a_reset_with_single_sign_on_too(provider, curator, peer):
    accounts.set_password(curator.user, PASSWORD)
    for person in (curator, peer):
        services.connect(person.user, services.Claims(provider.issuer, person.user.username))
        accounts.issue_token(person.user)
        link = accounts.issue_password_link(person.user, ends_tokens=True, from_command=True)
        Client().post(link, NEW)
        assert not person.user.tokens.exists()
    assert not is_signed_in(sign_on("curator").client)  # Whoever knew the old password may have connected it.
    assert is_signed_in(sign_on(peer.user.username).client)  # It is their first password.


def test_a_restore_revives_no_identity(provider, admin, curator, peer, reviewer):
    for person in (curator, peer, reviewer):
        services.connect(person.user, services.Claims(provider.issuer, person.user.username))
    with undone_by_a_restore() as ended:
        deactivate(curator.user)
        services.disconnect(peer.user)
    assert ended["disconnected sign-on identities"] == 1
    assert "deactivated" in sign_on("curator").text and "no access yet" in sign_on(peer.user.username).text
    assert is_signed_in(sign_on("reviewer").client)


def test_with_passwords_off_only_the_commands_link_rescues_and_only_an_admin(
    provider, admin, curator, settings
):
    accounts.set_password(admin.user, PASSWORD)
    settings.PASSWORDS = False
    ours = browser_of(admin)
    assert 'type="password"' not in Client().get("/sign-in/").text + ours.get("/sign-on/").text
    assert not signs_in(Client(), "admin")
    assert ours.post("/password/", {"current": PASSWORD, **NEW}).status_code == 403
    for person, from_command, rescued in ((curator, True, False), (admin, False, False), (admin, True, True)):
        link, browser = accounts.issue_password_link(person.user, from_command=from_command), Client()
        assert 'type="password"' not in browser.get(link).text and browser.post(link, NEW).status_code == 403
        browser.post(link, {"action": "rescue"})
        assert is_signed_in(browser) == rescued
    assert Client().get(link).status_code == 404


@pytest.mark.parametrize(
    ("claims", "key", "accepted"),
    [
        ({}, "published", True),
        ({"name": "\0\n" * 300, "email": ["odd"]}, "published", True),
        ({}, "another", False),
        ({"iss": "https://other.invalid"}, "published", False),
        ({"aud": "another-client"}, "published", False),
        ({"nonce": "another"}, "published", False),
        ({"exp": int(time.time()) - 600}, "published", False),
        ({"sub": ""}, "published", False),
    ],
    ids=["sound", "odd names", "signature", "issuer", "audience", "nonce", "expiry", "subject"],
)
def test_the_id_token_is_checked(provider, curator, claims, key, accepted):
    services.connect(curator.user, services.Claims(provider.issuer, "c"))
    provider.faulty_claims, provider.key = claims, key
    reply = sign_on("c")
    assert is_signed_in(reply.client) == accepted == ("was not valid" not in reply.text)


def test_an_answer_works_once_and_only_in_the_browser_that_asked(provider, curator):
    services.connect(curator.user, services.Claims(provider.issuer, "c"))
    ours, other = Client(), Client()
    answer = answer_to(ours.get("/sign-on/start/"), "c")
    assert "not started in this browser" in other.get(answer, follow=True).text and not is_signed_in(other)
    assert "Sign out curator" in ours.get(answer, follow=True).text
    assert "no longer valid" in ours.get(answer, follow=True).text


def test_only_our_own_pages_can_come_next(provider, curator):
    services.connect(curator.user, services.Claims(provider.issuer, "c"))
    for wanted, reached in (("/tokens/?a=1&b=2", "/tokens/?a=1&b=2"), ("//other.invalid/", "/")):
        leaving = Client().get("/sign-on/start/", {"next": wanted})
        assert leaving.client.get(answer_to(leaving, "c")).url == reached


def test_the_provider_is_given_the_public_address(provider, settings):
    settings.PUBLIC_URL = "https://curate.example.org"
    asked = parse_qs(urlsplit(Client().get("/sign-on/start/").url).query)
    assert asked["redirect_uri"] == ["https://curate.example.org/sign-on/callback/"]


def test_a_silent_provider_is_given_up_on(settings, monkeypatch):
    monkeypatch.setattr(protocol, "TIMEOUT", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        settings.SIGN_ON = Provider(f"http://127.0.0.1:{silent.getsockname()[1]}", "id", "secret")
        reply = Client().get("/sign-on/start/", {"next": "/tokens/"}, follow=True)
        assert "not answering" in reply.text and reply.redirect_chain[0][0] == "/sign-in/?next=/tokens/"
        assert "does not answer" in protocol.settings_problem()


@pytest.mark.slow
def test_no_more_requests_wait_for_the_provider_than_there_are_turns(provider, monkeypatch):
    monkeypatch.setattr(protocol, "_turns", threading.Semaphore(0))
    assert "not answering" in Client().get("/sign-on/start/", follow=True).text


@pytest.mark.parametrize("error", ["invalid_client", "unauthorized_client"])  # Keycloak gives the second.
def test_doctor_names_the_redirect_uri_or_the_problem(provider, settings, error):
    provider.client_error = error
    assert doctor._sign_on().text.endswith(f"{SITE}/sign-on/callback/")
    settings.SIGN_ON = replace(settings.SIGN_ON, client_id="unknown")
    assert doctor._sign_on().level == doctor.PROBLEM


def test_wrong_settings_are_named_and_secrets_are_not_logged(provider, settings, caplog):
    right = settings.SIGN_ON
    assert protocol.settings_problem() == ""
    for change, said in (
        ({"issuer": right.issuer + "/"}, "must be exactly"),
        ({"issuer": right.issuer + "/realm"}, "status 404"),
        ({"client_secret": "not-the-right-secret"}, "refuses the client"),
    ):
        settings.SIGN_ON = replace(right, **change)
        assert said in protocol.settings_problem()
    leaving = Client().get("/sign-on/start/")
    answer = answer_to(leaving, "c")
    leaving.client.get(answer)
    code, logged = (
        re.search(r"code=([^&]+)", answer)[1],
        "".join(record.getMessage() for record in caplog.records if record.name.startswith("curation")),
    )
    assert "refuses the client" in logged
    for text in (logged, redact(f"{answer} not-the-right-secret"), repr(settings.SIGN_ON)):
        assert code not in text and "not-the-right-secret" not in text


CLIENT = {"OIDC_CLIENT_ID": "litcurate", "OIDC_CLIENT_SECRET": "hunter-two"}


@pytest.mark.parametrize(
    ("environment", "said"),
    [
        (CLIENT, "also needs LITCURATE_OIDC_ISSUER"),
        ({"OIDC_ISSUER": "https://id.invalid"}, "CLIENT_ID and LITCURATE_OIDC_CLIENT_SECRET"),
        ({"OIDC_ISSUER": "id.invalid", **CLIENT}, "must look like"),
        ({"OIDC_ISSUER": "http://id.invalid", **CLIENT}, "must start with https"),
        ({"OIDC_ISSUER": "https://id.invalid/.well-known/openid-configuration", **CLIENT}, "with no query"),
        ({"PASSWORDS": "off"}, "nobody could sign in"),
        ({"PASSWORDS": "never"}, "on or off"),
    ],
)
def test_half_set_settings_stop_the_start(monkeypatch, environment, said):
    for name, value in environment.items():
        monkeypatch.setenv(f"LITCURATE_{name}", value)
    with pytest.raises(SystemExit, match=said):
        configuration.passwords_allowed(configuration.configured_provider())


def test_one_address_cannot_start_without_end(provider, settings, monkeypatch):
    settings.PUBLIC_PAGES_PER_MINUTE = 2
    monkeypatch.setattr("curation.web.throttling.WINDOW_SECONDS", 10**12)
    places = [Client().get("/sign-on/start/").url for _ in range(3)]
    assert [place.startswith(provider.issuer) for place in places] == [True, True, False]
