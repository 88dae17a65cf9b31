"""Retries, receivers that misbehave, and what an admin does about them."""

import re
import threading
import time
from datetime import timedelta

import pytest
from django.utils import timezone

from curation.backup import revocations
from curation.webhooks import posting, sending, services
from curation.webhooks.models import Delivery, Webhook
from tests.articles import articles, unlabelled
from tests.webhook_receiver import webhook_receiver


def let_the_wait_pass():
    Delivery.objects.exclude(due_at=None).update(due_at=timezone.now())


@pytest.fixture
def log(admin):
    return lambda receiver: admin.get(f"{receiver.path}deliveries/").json()["results"]


@pytest.fixture
def long_waits(monkeypatch):
    """No retry comes due by itself, however slow the machine is."""
    monkeypatch.setattr(sending, "WAITS", (timedelta(hours=1), timedelta(hours=2)))


def test_a_message_is_retried_under_one_id_then_given_up_then_sent_again(
    admin, subscribe, deliver, log, long_waits
):
    receiver = subscribe("job.finished")
    receiver.answer_with(500)
    admin.imports(unlabelled(1))
    for wait in sending.WAITS:
        deliver()
        delivery = Delivery.objects.get()
        assert wait <= delivery.due_at - delivery.attempted_at < wait * 1.5
        let_the_wait_pass()
    deliver()
    [entry] = log(receiver)
    assert (entry["state"], entry["attempts"], entry["status"], entry["due_at"]) == ("failed", 3, 500, None)
    assert admin.get(receiver.path).json()["failed"] == 1

    receiver.answer_with(200)
    assert admin.post(f"{receiver.path}resume/").json()["waiting"] == 1
    deliver()
    assert [(each["state"], each["problem"]) for each in log(receiver)] == [("delivered", "")]
    assert receiver.ids() == [entry["message_id"]] * 4
    assert receiver.messages() == receiver.messages()[:1] * 4


def test_no_item_joins_a_message_that_the_receiver_may_have_seen(admin, subscribe, deliver, log, long_waits):
    receiver = subscribe("item.decided")
    receiver.answer_with(503)
    admin.imports(articles(1))
    deliver()
    admin.post(f"{receiver.path}resume/")
    admin.imports(articles(1, 2))
    assert [len(entry["subject"]["items"]) for entry in log(receiver)] == [1, 1]


def test_a_redirect_is_not_followed(admin, subscribe, deliver, log):
    receiver = subscribe("job.finished")
    with webhook_receiver() as elsewhere:
        receiver.answer_with(307, f"Location: {elsewhere.url}")
        admin.post(f"{receiver.path}test/")
        deliver()
    [entry] = log(receiver)
    assert elsewhere.requests == [] and entry["state"] == "failed" and "redirect" in entry["problem"]


def dripping(start):
    yield start
    while True:
        yield b"x"
        time.sleep(0.01)


def test_a_reply_that_never_ends_is_left(admin, subscribe, deliver, log, monkeypatch):
    receiver = subscribe("job.finished")
    receiver.answer = lambda: dripping(b"HTTP/1.0 200 OK\r\n\r\n")
    admin.post(f"{receiver.path}test/")
    deliver()
    monkeypatch.setattr(posting, "MOST_SECONDS", 0.2)
    receiver.answer = lambda: dripping(b"HTTP/1.0 200 OK\r\nServer: ")
    admin.post(f"{receiver.path}test/")
    deliver()
    assert [entry["problem"] for entry in log(receiver)] == [
        "The receiver did not answer within 0.2 seconds.",
        "",
    ]


def test_a_silent_receiver_holds_up_no_other_and_a_dead_senders_message_is_sent_again(
    admin, subscribe, deliver, log, monkeypatch
):
    monkeypatch.setattr(posting, "MOST_SECONDS", 600)
    monkeypatch.setattr(sending, "CLAIM", timedelta(hours=1))
    silent, prompt = subscribe("job.finished"), subscribe("job.finished")
    speak = threading.Event()
    silent.answer = lambda: [b"HTTP/1.0 200 OK\r\n\r\n" * speak.wait()]
    admin.imports(unlabelled(1))
    dying = sending.Sender()
    dying.tick()
    try:
        first, second = (request for _, request in dying.under_way.values())
        assert second.result().status == 204 and not first.done()
    finally:
        speak.set()
        dying.threads.shutdown()
    deliver()
    assert len(prompt.requests) == 1  # Another sender leaves a claimed message alone, for a while.
    let_the_wait_pass()
    deliver()
    for receiver in (silent, prompt):
        [entry] = log(receiver)
        assert entry["state"] == "delivered" and receiver.ids() == [entry["message_id"]] * 2


def test_a_second_sender_lets_no_message_overtake_one_that_is_under_way(
    admin, subscribe, deliver, monkeypatch
):
    monkeypatch.setattr(sending, "CLAIM", timedelta(hours=1))
    receiver = subscribe("job.finished")
    ids = [admin.post(f"{receiver.path}test/").json()["message_id"] for _ in range(2)]
    other = sending.Sender()
    other.tick()
    other.threads.shutdown()
    deliver()
    assert receiver.ids() == ids[:1]
    Delivery.objects.filter(message_id=ids[0]).update(due_at=timezone.now() + timedelta(hours=5))  # A retry.
    deliver()
    assert receiver.ids() == ids


def test_a_restore_pauses_webhooks_and_another_installation_cannot_resume_them(
    admin, subscribe, deliver, settings
):
    receiver = subscribe("job.finished")
    assert "webhooks" in str(revocations.reapply(revocations.Snapshot()))
    admin.imports(unlabelled(1))
    assert admin.post(f"{receiver.path}test/").status_code == 409
    own_key, settings.SECRET_KEY = settings.SECRET_KEY, "that of a test machine"
    assert "another installation" in admin.post(f"{receiver.path}resume/").json()["detail"]
    deliver()
    assert receiver.requests == []
    settings.SECRET_KEY = own_key
    assert not admin.post(f"{receiver.path}resume/").json()["paused"]
    deliver()
    assert [message["type"] for message in receiver.messages()] == ["job.finished"]


def test_the_secret_is_shown_once_and_removal_ends_everything(collection, client, admin, deliver):
    client.force_login(admin.user)
    with webhook_receiver() as receiver:
        fields = {"url": f"{receiver.url}?job=1", "events": ["item.decided"]}
        page = client.post("/collections/covid/webhooks/", fields, follow=True)
        receiver.secret = re.search(r"whsec_[^<]+", page.text)[0]
        path = f"/collections/covid/webhooks/{Webhook.objects.get().pk}/"
        client.post(f"{path}test/")
        deliver()
        assert receiver.messages()[0]["type"] == "webhook.test" and receiver.requests[0].path == "/hook?job=1"
        assert "Delivered" in client.get(path).text
        later = (client.get("/collections/covid/webhooks/").text, admin.get("webhooks/").text)
        assert receiver.secret[6:] not in str([later, Webhook.objects.values()[0]])
        admin.imports(articles(1))
        client.post(f"{path}remove/")
        deliver()
    collection.refresh_from_db()
    assert len(receiver.requests) == 1 and not Delivery.objects.exists() and not collection.has_webhooks


@pytest.mark.parametrize(
    ("field", "value"),
    [
        *(("url", url) for url in ("ftp://127.0.0.1:1/", "127.0.0.1", "http://127.0.0.1:0/", "http://")),
        *(("url", url) for url in ("http://me:pw@127.0.0.1:1/", "http://127.0.0.1:1/\nX", "http://[")),
        *(("events", events) for events in ([], ["item.reopened"], "job.finished")),
    ],
)
def test_bad_input_is_refused(admin, field, value):
    reply = admin.post(
        "webhooks/", **{"url": "http://127.0.0.1:1/", "events": ["job.finished"], field: value}
    )
    assert reply.status_code == 400 and field in str(reply.json()["problems"])
    assert not Webhook.objects.exists()


def test_old_messages_are_pruned_but_not_before_they_have_been_sent(admin, subscribe, deliver, log):
    receiver = subscribe("item.decided")
    long_ago = timezone.now() - services.LOG_KEPT
    admin.imports(articles(1))
    Delivery.objects.update(created_at=long_ago)  # As in an old backup.
    admin.imports(articles(1, 2))
    services.prune_logs()
    deliver()
    services.prune_logs()
    assert len(receiver.messages()[0]["data"]["items"]) == 2 and len(log(receiver)) == 1
    Delivery.objects.update(attempted_at=long_ago)
    services.prune_logs()
    assert log(receiver) == []
