"""The REST call for a review's criteria."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from curation.library.models import MAX_REASON, Role
from curation.review.views.serializers import MAX_OVERLAP
from curation.screening.access import screening_collection
from curation.screening.criteria import services
from curation.screening.criteria.services import CriteriaReply
from curation.web.api import replies, validated


def _text(longest: int) -> serializers.CharField:
    return serializers.CharField(required=False, allow_blank=True, max_length=longest)


def _list(most: int, longest: int, help_text: str) -> serializers.ListField:
    entry = serializers.CharField(max_length=longest)
    return serializers.ListField(child=entry, required=False, max_length=most, help_text=help_text)


class CriteriaChangesSerializer(serializers.Serializer):
    question = _text(services.MAX_QUESTION)
    inclusion = _text(services.MAX_CRITERIA)
    exclusion = _text(services.MAX_CRITERIA)
    reasons = _list(services.MAX_REASONS, MAX_REASON, "To exclude a record, on the keys 1 to 9 and 0.")
    include_terms = _list(services.MAX_TERMS, services.MAX_TERM, "To highlight. A last * is any ending.")
    exclude_terms = _list(services.MAX_TERMS, services.MAX_TERM, "Likewise, in another colour.")
    screeners = serializers.IntegerField(
        required=False, allow_null=True, min_value=1, max_value=MAX_OVERLAP, help_text="For each record."
    )


@extend_schema(methods=["GET"], summary="Show a review's criteria", responses=replies(200, CriteriaReply))
@extend_schema(
    methods=["POST"],
    summary="Change those of a review's criteria that are given (manager)",
    request=CriteriaChangesSerializer,
    responses=replies(200, CriteriaReply),
)
@api_view(["GET", "POST"])
def criteria(request: Request, slug: str) -> Response:
    collection = screening_collection(
        request, slug, Role.MANAGER if request.method == "POST" else Role.CURATOR
    )
    if request.method == "POST":
        changes = validated(CriteriaChangesSerializer, request.data)
        collection = services.set_criteria(collection, **changes)
    return Response(services.criteria_of(collection))
