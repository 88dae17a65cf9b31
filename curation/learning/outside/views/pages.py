"""The pages about outside sources."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from classifiers.outside import PATIENCE, prompt
from curation.accounts.authentication import require_admin
from curation.learning.models import Endpoint
from curation.learning.outside import endpoints
from curation.learning.outside.pending import count_set_aside
from curation.learning.outside.sources import remove_source
from curation.learning.outside.standing import standing_of
from curation.learning.outside.views.api import removable_source
from curation.library.access import collection_for
from curation.library.models import Collection
from curation.library.views.pages import render_in
from curation.web.pages import refusals_shown_on, submitted
lazy from curation.learning.outside.questions import sample_question

LIMITS = frozendict(example_length=prompt.LONGEST_EXAMPLE, most_labels=prompt.MOST_LABELS)


class EndpointForm(forms.Form):
    url = forms.CharField(
        label="Address",
        max_length=endpoints.LONGEST_URL,
        help_text="Of any OpenAI-compatible server, such as https://llm.example.org/v1. "
        "With http, the text and the key travel unencrypted.",
    )
    model = forms.CharField(
        max_length=200, help_text="Changing the model or the address discards the answers so far."
    )
    key = forms.CharField(
        required=False,
        max_length=endpoints.LONGEST_KEY,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text="It is never shown again. Leave it empty if the server needs none.",
    )
    forgets_key = forms.BooleanField(required=False, label="Remove the stored key")
    daily_budget = forms.IntegerField(
        label="Most requests a day",
        min_value=0,
        max_value=endpoints.MOST_REQUESTS,
        help_text="Failed requests count too. The day begins at midnight UTC.",
    )
    examples = forms.IntegerField(
        label="Decided examples in each request", min_value=0, max_value=endpoints.MOST_EXAMPLES
    )
    enabled = forms.BooleanField(required=False, label="Send this text to the server")

    def __init__(self, data: Any, endpoint: Endpoint) -> None:
        shown = ("url", "model", "daily_budget", "examples", "enabled")
        super().__init__(data, initial={name: getattr(endpoint, name) for name in shown})
        if endpoint.sealed_key:
            self.fields[
                "key"
            ].help_text = "Leave it empty to keep the stored key. A new address needs it again."
        else:
            del self.fields["forgets_key"]

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        without_key = "" if data.pop("forgets_key", False) else None
        return data | {"key": data.get("key") or without_key}


def sources_in(collection: Collection) -> list[dict[str, Any]]:
    """List the sources as `learning/outside/table.html` shows them."""
    found = collection.outside_sources.select_related("endpoint")
    return [
        {
            "source": source,
            "set_aside": count_set_aside(source.endpoint) if hasattr(source, "endpoint") else 0,
            **standing_of(source),
        }
        for source in found
    ]


def sources(request: HttpRequest, slug: str) -> HttpResponse:
    collection = collection_for(request, slug)
    return render_in(
        request,
        collection,
        "learning/outside/sources.html",
        sources=sources_in(collection),
        patience=PATIENCE,
        **LIMITS,
    )


def llm(request: HttpRequest, slug: str) -> HttpResponse:
    collection = collection_for(request, slug)
    user = require_admin(request)
    endpoint = getattr(collection, "endpoint", None) or Endpoint()
    form = EndpointForm(submitted(request), endpoint)
    if form.is_valid():
        with refusals_shown_on(form):
            is_on = endpoints.set_endpoint(collection, user, **form.cleaned_data).enabled
            messages.success(
                request, "Saved. The LLM is on." if is_on else "Saved. Nothing is sent to the LLM."
            )
            return redirect("outside-sources", slug)
    sample = sample_question(collection, endpoint.examples) if "sample" in request.GET else None
    return render_in(request, collection, "learning/outside/llm.html", form=form, sample=sample, **LIMITS)


def remove(request: HttpRequest, slug: str, source_id: int) -> HttpResponse:
    source = removable_source(request, slug, source_id)
    if request.method != "POST":
        shown = {"source": source, **standing_of(source)}
        return render_in(request, source.collection, "learning/outside/confirm_removal.html", **shown)
    remove_source(source)
    messages.success(request, f"“{source.name}” has been removed.")
    return redirect("outside-sources", slug)
