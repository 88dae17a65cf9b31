"""The REST calls that preview, import, take back and export a vocabulary."""

from typing import Any

from django.http import StreamingHttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from curation.accounts.authentication import signed_in
from curation.exchange.formats.streams.encodings import ENCODINGS
from curation.jobs.serializers import JobFilterSerializer, JobSerializer
from curation.labels.api import ConfirmSerializer
from curation.labels.vocabularies import services
from curation.labels.vocabularies.exporting import scheme_as_csv
from curation.labels.vocabularies.planning import Choices
from curation.labels.vocabularies.running import forecast_undo
from curation.labels.vocabularies.undoing import VocabularyUndoReply
from curation.library.access import collection_for
from curation.library.labels.adding import IMPORT_LABELS
from curation.library.models import Role
from curation.library.views.api import job_page
from curation.library.views.serializers import BranchField
from curation.web.api import MAX_ID, replies, validated
from curation.web.downloads import download, file_replies
from curation.web.errors import Refused
from curation.web.paging import listing

RESULT = (
    "The job's `result` counts the labels `added`, `renamed`, `moved`, `obsolete`, `missing`, `kept`, "
    "`regrouped`, `identified`, `restored`, `described` and `unchanged`, and the items `to_review`. It lists "
    "`notes`, and `changes` with `change`, `name`, `identifier`, `before`, `after` and `articles`."
)


class VocabularySerializer(serializers.Serializer):
    file = serializers.FileField(
        required=False, help_text="CSV, TSV, XLSX, OBO or MeSH's XML, gzipped or not."
    )
    preview = serializers.IntegerField(
        required=False, min_value=1, max_value=MAX_ID, help_text="A preview's job, in place of its file."
    )
    encoding = serializers.ChoiceField(
        list(ENCODINGS), required=False, help_text="By default it is detected."
    )
    branch = BranchField(required=False)
    only_existing = serializers.BooleanField(required=False, help_text="Add no labels.")
    retire_missing = serializers.BooleanField(
        required=False, help_text="Retire the labels of this vocabulary that the file lacks."
    )
    overwrite = serializers.BooleanField(required=False, help_text="Replace what people have edited here.")

    def validate(self, data: dict[str, Any]) -> dict[str, Any]:
        if ("file" in data) == ("preview" in data):
            raise serializers.ValidationError("Give either a file or a preview.")
        if "preview" in data and "encoding" in data:
            raise serializers.ValidationError({"encoding": "A previewed file has been read already."})
        return data


class VocabularyImportSerializer(VocabularySerializer, ConfirmSerializer):
    pass


@extend_schema(
    summary="List the imports of vocabularies, newest first (manager)",
    **listing(JobSerializer, "collections_labels_imports", JobFilterSerializer),
)
@extend_schema(
    methods=["POST"],
    summary="Import a vocabulary or a newer release, or do what a preview showed (manager)",
    description=RESULT,
    request=VocabularyImportSerializer,
    responses=replies(202, JobSerializer),
)
@api_view(["GET", "POST"])
def imports(request: Request, slug: str) -> Response:
    collection = collection_for(request, slug, Role.MANAGER)
    if request.method != "POST":
        return job_page(request, collection.jobs.filter(kind=IMPORT_LABELS))
    params = validated(VocabularyImportSerializer, request.data)
    options = {name: params.pop(name) for name in ("encoding", "confirm") if name in params}
    if file := params.pop("file", None):
        choices = Choices.typed(**params)
        job = services.import_file(collection, signed_in(request), file, file.name, choices, **options)
    else:
        previewed = services.find_import(collection, params.pop("preview"))
        if any(params.values()):
            raise Refused("A preview is imported with its own choices. Preview it again to change them.")
        job = services.import_previewed(previewed, signed_in(request))
    return Response(JobSerializer(job).data, status=202)


@extend_schema(
    summary="Show what importing a vocabulary would change, without changing it (manager)",
    description=RESULT,
    request=VocabularySerializer,
    responses=replies(202, JobSerializer),
)
@api_view(["POST"])
def preview(request: Request, slug: str) -> Response:
    collection = collection_for(request, slug, Role.MANAGER)
    params = validated(VocabularySerializer, request.data)
    encoding = params.pop("encoding", "")
    if file := params.pop("file", None):
        choices = Choices.typed(**params)
        job = services.preview_file(
            collection, signed_in(request), file, file.name, choices, encoding=encoding
        )
    else:
        earlier = services.find_import(collection, params.pop("preview"))
        job = services.preview_again(earlier, signed_in(request), Choices.typed(**params))
    return Response(JobSerializer(job).data, status=202)


@extend_schema(
    methods=["GET"],
    summary="Show what undoing the import of a vocabulary would do (manager)",
    responses=replies(200, VocabularyUndoReply),
)
@extend_schema(
    methods=["POST"],
    summary="Undo the import of a vocabulary (manager)",
    request=None,
    responses=replies(202, JobSerializer),
)
@api_view(["GET", "POST"])
def undo(request: Request, slug: str, import_id: int) -> Response:
    job = services.find_import(collection_for(request, slug, Role.MANAGER), import_id)
    if request.method != "POST":
        return Response(forecast_undo(job))
    return Response(JobSerializer(services.undo_import(job, signed_in(request))).data, status=202)


@extend_schema(
    summary="Download the labels as a table that imports again", responses=file_replies(["text/csv"])
)
@api_view(["GET"])
def export(request: Request, slug: str) -> StreamingHttpResponse:
    collection = collection_for(request, slug, Role.READER)
    return download(scheme_as_csv(collection), "text/csv", f"{slug}-labels.csv")
