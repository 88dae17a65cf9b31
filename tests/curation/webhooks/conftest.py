from concurrent.futures import wait
from contextlib import ExitStack

import pytest

from curation.webhooks.sending import Sender
from tests.webhook_receiver import webhook_receiver


@pytest.fixture
def subscribe(admin):
    """Adds a webhook with a receiver of its own, and returns that with the webhook's `path`."""
    with ExitStack() as stack:

        def subscribe(*events):
            receiver = stack.enter_context(webhook_receiver())
            reply = admin.post("webhooks/", url=receiver.url, events=events)
            assert reply.status_code == 201, reply.content
            receiver.secret, receiver.path = reply.json()["secret"], f"webhooks/{reply.json()['id']}/"
            return receiver

        yield subscribe


@pytest.fixture
def deliver():
    """Plays the sender until nothing is due."""
    sender = Sender()

    def deliver():
        for _ in range(20):  # A tick that finds a message outdated starts no request.
            sender.tick()
            wait([request for _, request in sender.under_way.values()])

    yield deliver
    sender.threads.shutdown()
