"""The REST calls that list, change, merge and group labels."""

from typing import Annotated, NotRequired, TypedDict

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from curation.accounts.authentication import signed_in
from curation.jobs.serializers import JobSerializer
from curation.labels.editing import add_label, edit_label, find_label
from curation.labels.groups import set_group
from curation.labels.merging import start_merge
from curation.library.access import collection_for
from curation.library.labels.adding import MAX_DESCRIPTION
from curation.library.labels.hierarchy import Hierarchy
from curation.library.models import COLOURS, Collection, Role
from curation.library.services import LabelIndex
from curation.library.views.serializers import LabelSerializer, VocabularyFieldsSerializer, label_list
from curation.web.api import replies, validated
from curation.web.paging import each, listing, page


class ConfirmSerializer(serializers.Serializer):
    confirm = serializers.BooleanField(
        required=False, help_text="Agree that items whose labels would break a group go to a reviewer."
    )


class LabelFieldsSerializer(VocabularyFieldsSerializer, ConfirmSerializer):
    name = serializers.CharField()
    description = serializers.CharField(required=False, allow_blank=True, max_length=MAX_DESCRIPTION)
    colour = serializers.ChoiceField(COLOURS, required=False)
    key = serializers.CharField(
        required=False, allow_blank=True, help_text="A label that has it gets this one's in exchange."
    )
    retired = serializers.BooleanField(required=False)


class LabelMergeSerializer(serializers.Serializer):
    into = serializers.CharField(help_text="The name of the label that stays.")


class GroupChangeSerializer(ConfirmSerializer):
    name = serializers.CharField()
    labels = label_list(required=False, help_text="All that it is to have. With none, the group is removed.")
    required = serializers.BooleanField(  # type: ignore[assignment]
        required=False, help_text="Whether an answer must have one of them."
    )
    new_name = serializers.CharField(required=False)


class GroupReply(TypedDict):
    name: str
    labels: Annotated[list[str], "An item has at most one of them. Retired ones are listed too."]
    required: bool
    to_review: NotRequired[Annotated[int, "How many items the change has sent to a reviewer."]]


class GroupsReply(TypedDict):
    results: list[GroupReply]


@extend_schema(summary="List the labels, retired ones too", **listing(LabelSerializer, "collections_labels"))
@extend_schema(
    methods=["POST"],
    summary="Add a label (manager)",
    request=LabelFieldsSerializer,
    responses=replies(201, LabelSerializer),
)
@api_view(["GET", "POST"])
def labels(request: Request, slug: str) -> Response:
    if request.method != "POST":
        return page(request, collection_for(request, slug, Role.READER).labels.all(), each(LabelSerializer))
    collection = collection_for(request, slug, Role.MANAGER)
    label = add_label(collection, **validated(LabelFieldsSerializer, request.data))
    return Response(LabelSerializer(label).data, status=201)


@extend_schema(methods=["GET"], summary="Show a label", responses=replies(200, LabelSerializer))
@extend_schema(
    methods=["PATCH"],
    summary="Change, retire or bring back a label (manager)",
    request=LabelFieldsSerializer,
    responses=replies(200, LabelSerializer),
)
@api_view(["GET", "PATCH"])
def label_detail(request: Request, slug: str, label_id: int) -> Response:
    if request.method != "PATCH":
        label = find_label(collection_for(request, slug, Role.READER), label_id)
        return Response(LabelSerializer(label).data)
    collection = collection_for(request, slug, Role.MANAGER)
    changes = validated(LabelFieldsSerializer, request.data, partial=True)
    return Response(LabelSerializer(edit_label(collection, label_id, **changes)).data)


@extend_schema(
    summary="Merge a label into another, for good (manager)",
    request=LabelMergeSerializer,
    responses=replies(202, JobSerializer),
)
@api_view(["POST"])
def merge(request: Request, slug: str, label_id: int) -> Response:
    collection = collection_for(request, slug, Role.MANAGER)
    into = validated(LabelMergeSerializer, request.data)["into"]
    (target,) = LabelIndex(collection).ids([into], field="into")
    job = start_merge(collection, signed_in(request), label_id, target)
    return Response(JobSerializer(job).data, status=202)


@extend_schema(methods=["GET"], summary="List the groups of labels", responses=replies(200, GroupsReply))
@extend_schema(
    methods=["POST"],
    summary="Make, change or remove a group of labels (manager)",
    request=GroupChangeSerializer,
    responses=replies(200, GroupReply),
)
@api_view(["GET", "POST"])
def groups(request: Request, slug: str) -> Response:
    if request.method != "POST":
        listed = _groups(collection_for(request, slug, Role.READER))
        return Response(GroupsReply(results=list(listed.values())))
    collection = collection_for(request, slug, Role.MANAGER)
    name, to_review = set_group(collection, **validated(GroupChangeSerializer, request.data))
    collection.refresh_from_db()
    group = _groups(collection).get(name, GroupReply(name=name, labels=[], required=False))
    return Response(group | {"to_review": to_review})


def _groups(collection: Collection) -> dict[str, GroupReply]:
    tree = Hierarchy(collection)
    return {
        name: GroupReply(
            name=name,
            labels=[tree.snapshot.names[pk] for pk in group.labels],
            required=name in collection.required_groups,
        )
        for name, group in sorted(tree.groups.items())
    }
