"""The pages on which rules are read and edited."""

from dataclasses import asdict

from django import forms
from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from classifiers.promotion.rules import SCOPES
from classifiers.tasks.compliance import Compliance
from curation.accounts.authentication import signed_in
from curation.compliance.access import compliance_collection
from curation.compliance.products.access import collection_to_change
from curation.compliance.rules import services
from curation.compliance.rules.in_force import built_in_rule, rules_of
from curation.compliance.rules.replies import MAX_EXPLANATION, MAX_TITLE, NOTICE, rule_fields
from curation.library.models import Role
from curation.library.views.pages import render_in
from curation.web.pages import refusals_shown_on, submitted

CHECKED_AGAIN = "Unsigned documents are being checked again."


class RuleForm(forms.Form):
    title = forms.CharField(max_length=MAX_TITLE)
    explanation = forms.CharField(
        max_length=MAX_EXPLANATION, label="What it asks", widget=forms.Textarea({"rows": 3})
    )
    phrases = forms.CharField(
        required=False,
        help_text="One per line. Capitals and word endings do not matter.",
        widget=forms.Textarea({"rows": 5}),
    )
    reason = forms.ChoiceField(choices=Compliance.fixed_reasons, label="Reason that it suggests")
    scope = forms.ChoiceField(choices=SCOPES, label="Applies to")
    citation = forms.CharField(required=False, max_length=MAX_TITLE, help_text="The regulation or policy.")

    def clean_phrases(self) -> list[str]:
        return str(self.cleaned_data["phrases"]).splitlines()


def rules(request: HttpRequest, slug: str) -> HttpResponse:
    collection = collection_to_change(request, slug)
    form = RuleForm(submitted(request))
    if form.is_valid():
        with refusals_shown_on(form):
            added = services.add_rule(collection, signed_in(request), **form.cleaned_data)
            return _back_to_list(request, slug, added.key, f"The rule was added. {CHECKED_AGAIN}")
    last_changes = {row.key: row for row in collection.rules.select_related("changed_by")}
    rows = [
        (
            rule_fields(rule),
            collection.reason_title(rule.reason),
            SCOPES[rule.scope],
            last_changes.get(rule.key),
        )
        for rule in rules_of(collection)
    ]
    return render_in(request, collection, "compliance/rules/list.html", rows=rows, form=form, notice=NOTICE)


def edit(request: HttpRequest, slug: str, key: str) -> HttpResponse:
    collection = compliance_collection(request, slug, Role.MANAGER)
    rule = services.find_rule(collection, key)
    form = RuleForm(submitted(request), initial=asdict(rule) | {"phrases": "\n".join(rule.phrases)})
    if form.is_valid():
        with refusals_shown_on(form):
            services.edit_rule(collection, signed_in(request), key, **form.cleaned_data)
            return _back_to_list(request, slug, key, f"The rule was saved. {CHECKED_AGAIN}")
    return render_in(request, collection, "compliance/rules/edit.html", rule=rule_fields(rule), form=form)


@require_POST
def switch(request: HttpRequest, slug: str, key: str) -> HttpResponse:
    collection = collection_to_change(request, slug)
    if request.POST.get("to") not in ("on", "off"):
        raise BadRequest
    services.edit_rule(collection, signed_in(request), key, enabled=request.POST["to"] == "on")
    return _back_to_list(request, slug, key, f"The rule is {request.POST['to']}. {CHECKED_AGAIN}")


@require_POST
def remove(request: HttpRequest, slug: str, key: str) -> HttpResponse:
    services.remove_rule(collection_to_change(request, slug), key)
    done = "is as it came" if built_in_rule(key) else "was deleted"
    return _back_to_list(request, slug, key, f"The rule {done}. {CHECKED_AGAIN}")


def _back_to_list(request: HttpRequest, slug: str, key: str, message: str) -> HttpResponse:
    messages.success(request, message)
    return redirect(f"{reverse('rules', args=[slug])}#{key}")
