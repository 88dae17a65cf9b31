"""A pipeline that knows only what a webhook tells it."""

import json

from hypothesis.stateful import invariant

from curation.webhooks.payloads import body_of
from curation.webhooks.services import add_webhook
from tests.curation.interleaving.machine import Machine

CONCLUDED = ("decided", "out-of-scope")


class WebhookSteps(Machine):
    """No sender runs, so its address is never called."""

    def __init__(self, people, reached):
        super().__init__(people, reached)
        wanted = {"url": "http://127.0.0.1:1/", "events": ["item.decided"]}
        self.webhook, _ = add_webhook(self.site.collection, people["manager"].user, **wanted)
        self.mirror = {}

    @invariant()
    def the_pipeline_knows_each_conclusion_and_no_other_answer(self):
        for delivery in self.webhook.deliveries.order_by("-pk"):  # Retries may bring them in any order.
            body = body_of(delivery)
            for item in json.loads(body)["data"]["items"] if body else ():
                self.mirror.pop(item["id"], None)
                if delivery.event == "item.decided":
                    self.mirror[item["id"]] = (item["state"], item["label_ids"], item["decided_by"] or "")
                else:
                    assert "labels" not in item
        self.webhook.deliveries.all().delete()
        concluded = self.site.collection.items.filter(state__in=CONCLUDED)
        assert self.mirror == {item.pk: (item.state, item.labels, item.decided_by) for item in concluded}
