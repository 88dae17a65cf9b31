"""The page and the call that create collections, whose labels may be a vocabulary, and the call's list."""

import uuid
from typing import Any

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from curation.accounts.authentication import require_admin, signed_in
from curation.labels.vocabularies import uploads
from curation.labels.vocabularies.creating import create_from_labels, create_from_vocabulary, read_upload
from curation.labels.vocabularies.planning import Choices
from curation.library.access import visible_collections
from curation.library.models import Role
from curation.library.services import create_collection
from curation.library.views.forms import CollectionForm
from curation.library.views.serializers import (
    CollectionFilterSerializer,
    CollectionSerializer,
    NewCollectionSerializer,
)
from curation.review.evidence.requirement import set_evidence_required
from curation.review.queue.sampling import set_sampling
from curation.web.api import replies, validated
from curation.web.errors import Refused
from curation.web.pages import refusals_shown_on
from curation.web.paging import each, listing
from curation.web.paging import page as page_of


def page(request: HttpRequest) -> HttpResponse:
    require_admin(request)
    form = (
        CollectionForm(request.POST.copy(), request.FILES) if request.method == "POST" else CollectionForm()
    )
    if form.is_valid():
        data = form.cleaned_data
        with refusals_shown_on(form):
            if data["scheme"] == "file":
                return _from_file(request, form)
            collection = create_collection(
                **{name: data[name] for name in ("slug", "name", "scheme", "labels")}
            )
            if collection.task.has_criteria and data["labels"]:
                messages.info(request, "With the labels Include and Exclude, this is a screening collection.")
            first_step = "products" if collection.by_sentence else "imports"
            return redirect("criteria" if collection.task.has_criteria else first_step, collection.slug)
    return render(request, "library/new_collection.html", {"form": form})


def _from_file(request: HttpRequest, form: Any) -> HttpResponse:
    data = form.cleaned_data
    vocabulary = read_upload(data["file"]) if data["file"] else uploads.kept(data["upload"])
    try:
        choices = Choices.typed(branch=data["branch"])
        collection, notes = create_from_vocabulary(vocabulary, choices, slug=data["slug"], name=data["name"])
    except Refused as refusal:
        if refusal.field == "branch":  # They try another, and need not send a large file again.
            form.data["upload"] = uuid.uuid4() if data["file"] else data["upload"]
            form.fields["file"].help_text = "Your file has been read. Choose one only to use another."
            uploads.keep(form.data["upload"], vocabulary)
        raise
    for note in notes:
        messages.info(request, note)
    return redirect("labels", collection.slug)


@extend_schema(
    summary="List your collections",
    **listing(CollectionSerializer, "collections", CollectionFilterSerializer),
)
@extend_schema(
    methods=["POST"],
    summary="Create a collection from a scheme, from labels or from a vocabulary's file (admin)",
    request=NewCollectionSerializer,
    responses=replies(201, CollectionSerializer),
)
@api_view(["GET", "POST"])
def call(request: Request) -> Response:
    if request.method == "GET":
        wanted = validated(CollectionFilterSerializer, request.query_params)
        visible = visible_collections(signed_in(request), Role.READER).filter(**wanted)
        return page_of(request, visible, each(CollectionSerializer))
    require_admin(request)
    data = validated(NewCollectionSerializer, request.data)
    file, labels, branch = data.pop("file", None), data.pop("labels"), data.pop("branch", "")
    if file and (labels or "scheme" in data):
        raise Refused("Give only one of a scheme, labels and a file.", field="file")
    if branch and not file:
        raise Refused("A branch is a part of a file.", field="branch")
    audit_share, evidence_required = data.pop("audit_share", None), data.pop("evidence_required")
    vocabulary = read_upload(file) if file else None
    with transaction.atomic():
        if vocabulary:
            collection, _ = create_from_vocabulary(vocabulary, Choices.typed(branch=branch), **data)
        else:
            collection = create_from_labels(labels, **data)
        if audit_share is not None:
            collection = set_sampling(collection, audit_share=audit_share)
        if evidence_required:
            collection = set_evidence_required(collection, required=True)
    return Response(CollectionSerializer(collection).data, status=201)
