"""Webhooks, in real processes."""

import threading

from tests.articles import unlabelled
from tests.system.harness import wait_for
from tests.webhook_receiver import webhook_receiver


def test_messages_arrive_signed_and_outlive_a_killed_sender(site):
    site.start("web", "--port", str(site.port))
    site.start("worker", "default")
    scheduler = site.start("scheduler")
    admin = site.api("admin", "--admin")
    site.wait_until_ready()
    admin.create_collection()
    with webhook_receiver() as receiver:
        webhook = admin.call("webhooks/", url=receiver.url, events=["job.finished", "item.decided"])
        receiver.secret = webhook["secret"]
        killed = threading.Event()
        receiver.answer = lambda: [b"HTTP/1.0 200 OK\r\n\r\n" * killed.wait(180)]
        job = admin.call("imports/", records=unlabelled(2))
        wait_for(lambda: receiver.requests)
        item = admin.call("decisions/", item=admin.call("next/")["id"], labels=["Treatment"])["item"]
        scheduler.kill()
        scheduler.wait()
        killed.set()
        site.sql("UPDATE webhooks_delivery SET due_at = created_at")  # Saves waiting for its claim to end.
        site.start("scheduler")
        wait_for(lambda: admin.read(f"webhooks/{webhook['id']}/deliveries/", state="delivered")["count"] == 2)
    data = {message["type"]: message["data"] for message in receiver.messages()}
    assert (data["job.finished"]["id"], data["job.finished"]["state"]) == (job["id"], "done")
    assert [(each["id"], each["labels"]) for each in data["item.decided"]["items"]] == [(item, ["Treatment"])]
    assert len(set(receiver.ids())) == 2 and receiver.ids().count(receiver.ids()[0]) > 1
