"""The page and the REST call by which a manager requires evidence."""

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from curation.library.access import collection_for
from curation.library.models import Role
from curation.library.views.pages import render_in
from curation.review.evidence.requirement import set_evidence_required, takes_evidence
from curation.web.api import replies, validated
from curation.web.pages import submitted


class EvidenceRuleSerializer(serializers.Serializer):
    required = serializers.BooleanField(  # type: ignore[assignment]
        help_text="Each label needs a sentence that a person has confirmed."
    )


class EvidenceRuleForm(forms.Form):
    required = forms.BooleanField(required=False, label="Require a sentence for each label")


@extend_schema(
    methods=["GET"],
    summary="Show whether evidence is required",
    responses=replies(200, EvidenceRuleSerializer),
)
@extend_schema(
    methods=["POST"],
    summary="Require evidence, or make it optional (manager)",
    request=EvidenceRuleSerializer,
    responses=replies(200, EvidenceRuleSerializer),
)
@api_view(["GET", "POST"])
def rule(request: Request, slug: str) -> Response:
    collection = collection_for(request, slug, Role.MANAGER if request.method == "POST" else Role.CURATOR)
    if request.method == "POST":
        collection = set_evidence_required(collection, **validated(EvidenceRuleSerializer, request.data))
    return Response({"required": collection.evidence_required})


def rule_page(request: HttpRequest, slug: str) -> HttpResponse:
    collection = collection_for(request, slug, Role.MANAGER)
    if not takes_evidence(collection):
        raise Http404
    form = EvidenceRuleForm(submitted(request), initial={"required": collection.evidence_required})
    if form.is_valid():
        required = set_evidence_required(collection, **form.cleaned_data).evidence_required
        messages.success(request, f"Evidence is now {'required' if required else 'optional'}.")
        return redirect("evidence", slug)
    return render_in(request, collection, "review/evidence.html", form=form)
