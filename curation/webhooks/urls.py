"""The addresses about webhooks."""

from django.urls import path

from curation.webhooks.views import api, pages

ONE = "webhooks/<int:webhook_id>/"

collection_pages = [
    path("webhooks/", pages.webhooks, name="team-webhooks"),
    path(ONE, pages.log, name="team-webhook"),
    path(f"{ONE}test/", pages.test, name="team-webhook-test"),
    path(f"{ONE}resume/", pages.resume, name="team-webhook-resume"),
    path(f"{ONE}remove/", pages.remove, name="team-webhook-remove"),
    path(f"{ONE}deliveries/<int:delivery_id>/resend/", pages.resend, name="team-webhook-resend"),
]

collection_calls = [
    path("webhooks/", api.webhooks),
    path(ONE, api.webhook),
    path(f"{ONE}test/", api.test),
    path(f"{ONE}resume/", api.resume),
    path(f"{ONE}deliveries/", api.deliveries),
    path(f"{ONE}deliveries/<int:delivery_id>/resend/", api.resend),
]
