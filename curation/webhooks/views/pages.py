"""The pages about webhooks."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from curation.accounts.authentication import signed_in
from curation.library.models import Collection
from curation.library.views.pages import frame, render_in
from curation.web.forms.shown_once import redirect_with_secret, render_with_secret
from curation.web.pages import refusals_shown_on, submitted
from curation.webhooks import services
from curation.webhooks.models import SUBSCRIBABLE, Delivery, Event
from curation.webhooks.views.access import administered, webhook_for, with_counts

PER_PAGE = 25


class WebhookForm(forms.Form):
    url = forms.CharField(
        label="Address",
        max_length=services.LONGEST_URL,
        help_text=f"Such as {services.EXAMPLE_URL}. With http, messages travel unencrypted.",
    )
    events = forms.MultipleChoiceField(
        label="Send a message when",
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose at least one."},
    )

    def __init__(self, data: Any, collection: Collection) -> None:
        super().__init__(data)
        offered = [each for each in SUBSCRIBABLE if each != Event.DOCUMENT_SIGNED or collection.by_sentence]
        self.fields["events"].choices = [(each.value, each.label) for each in offered]  # type: ignore[attr-defined]


@never_cache
def webhooks(request: HttpRequest, slug: str) -> HttpResponse:
    collection = administered(request, slug)
    form = WebhookForm(submitted(request), collection)
    if form.is_valid():
        with refusals_shown_on(form):
            _, secret = services.add_webhook(collection, signed_in(request), **form.cleaned_data)
            return redirect_with_secret(request, reverse("team-webhooks", args=[slug]), secret)
    context = frame(request, collection) | {"form": form, "webhooks": with_counts(collection)}
    return render_with_secret(request, "webhooks/webhooks.html", context)


def log(request: HttpRequest, slug: str, webhook_id: int) -> HttpResponse:
    webhook = webhook_for(request, slug, webhook_id)
    page = Paginator(webhook.deliveries.order_by("-pk"), PER_PAGE).get_page(request.GET.get("page"))
    return render_in(
        request,
        webhook.collection,
        "webhooks/log.html",
        webhook=webhook,
        page=page,
        is_sending=not webhook.paused and any(map(Delivery.is_imminent, page)),
        days_kept=services.LOG_KEPT.days,
    )


@require_POST
def test(request: HttpRequest, slug: str, webhook_id: int) -> HttpResponse:
    services.send_test(webhook_for(request, slug, webhook_id))
    return redirect("team-webhook", slug, webhook_id)


@require_POST
def resume(request: HttpRequest, slug: str, webhook_id: int) -> HttpResponse:
    services.resume(webhook_for(request, slug, webhook_id))
    return redirect("team-webhook", slug, webhook_id)


@require_POST
def resend(request: HttpRequest, slug: str, webhook_id: int, delivery_id: int) -> HttpResponse:
    services.send_again(get_object_or_404(webhook_for(request, slug, webhook_id).deliveries, pk=delivery_id))
    return redirect("team-webhook", slug, webhook_id)


def remove(request: HttpRequest, slug: str, webhook_id: int) -> HttpResponse:
    webhook = webhook_for(request, slug, webhook_id)
    if request.method != "POST":
        return render_in(request, webhook.collection, "webhooks/remove.html", webhook=webhook)
    services.remove_webhook(webhook)
    messages.success(request, "The webhook has been removed.")
    return redirect("team-webhooks", slug)
