"""The dashboard and agreement calls."""

from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import CharField, ChoiceField, ListField

from curation.insight.agreement import Agreement, measure_agreement
from curation.insight.dashboard import Dashboard, dashboard
from curation.insight.frequencies import SAMPLES
from curation.library.access import collection_for
from curation.library.views.listed_labels import ListedLabelsSerializer
from curation.web.api import replies, validated
from curation.web.replies import serializer_for


class DashboardQuerySerializer(ListedLabelsSerializer):
    sample = ChoiceField(
        SAMPLES, required=False, help_text="For label frequencies: `random` picks, or `all` decided items."
    )


class AgreementQuerySerializer(ListedLabelsSerializer):
    curator = ListField(child=CharField(), required=False, help_text="Only among these usernames.")


@extend_schema(
    summary="Show the dashboard's figures",
    parameters=[DashboardQuerySerializer],
    responses=replies(200, Dashboard),
)
@api_view(["GET"])
def overview(request: Request, slug: str) -> Response:
    collection = collection_for(request, slug)
    figures = dashboard(collection, **validated(DashboardQuerySerializer, request.query_params))
    return Response(serializer_for(Dashboard)(figures).data)


@extend_schema(
    summary="Show how far curators agree",
    parameters=[AgreementQuerySerializer],
    responses=replies(200, Agreement),
)
@api_view(["GET"])
def agreement(request: Request, slug: str) -> Response:
    collection = collection_for(request, slug)
    params = validated(AgreementQuerySerializer, request.query_params)
    figures = measure_agreement(collection, params.get("curator", []), params["labels"])
    return Response(serializer_for(Agreement)(figures).data)
