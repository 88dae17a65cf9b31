"""Connecting webhooks to the packages below them, which cannot call them."""

from importlib import import_module

from django.apps import AppConfig


class WebhooksConfig(AppConfig):
    name = "curation.webhooks"

    def ready(self) -> None:
        import_module("curation.webhooks.outbox")  # Its receivers need the models, which have now loaded.
