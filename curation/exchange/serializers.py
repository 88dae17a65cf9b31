"""The shapes of import calls."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from curation.exchange.datasets import DATASETS
from curation.exchange.fetching import MAX_QUERY
from curation.exchange.formats.mapping import ROLES
from curation.exchange.services import MAX_PMIDS
from curation.library.search import MAX_QUERY_LENGTH

FILE_OPTIONS = ("label", "ignore_labels", "mapping", "fetch_abstracts")
OPTIONS_BY_SOURCE = {
    "file": FILE_OPTIONS,
    "upload": FILE_OPTIONS,
    "records": ("label", "ignore_labels", "fetch_abstracts"),
    "pmids": ("label", "ignore_labels", "fetch_abstracts"),
    "query": ("label", "ignore_labels", "fetch_abstracts", "since"),
    "dataset": ("ignore_labels",),
    "text": ("ignore_labels",),
    "collection": ("label", "ignore_labels", "q"),
    "missing_abstracts": (),
}


@extend_schema_field({"type": "object", "additionalProperties": {"type": "string", "enum": list(ROLES)}})
class MappingField(serializers.JSONField):
    """JSON text in a multipart request."""

    def to_internal_value(self, data: Any) -> Any:
        roles = serializers.DictField(child=serializers.ChoiceField(ROLES))
        mapping = roles.run_validation(super().to_internal_value(data))
        return {serializers.CharField().run_validation(name): role for name, role in mapping.items()}


class PreviewSourceSerializer(serializers.Serializer):
    file = serializers.FileField(required=False, allow_empty_file=True, help_text="Send it as multipart.")
    upload = serializers.UUIDField(required=False, help_text="From a preview, instead of the file again.")
    mapping = MappingField(required=False, help_text="Roles for any of a table's columns, by their names.")

    def validate(self, data: dict[str, Any]) -> dict[str, Any]:
        sources = [source for source in OPTIONS_BY_SOURCE if source in self.fields]
        given = [source for source in sources if data.get(source, False) is not False]
        if len(given) != 1:
            raise serializers.ValidationError(f"Give exactly one of: {', '.join(sources)}.")
        for name, value in data.items():
            if value and name not in ("key", *given, *OPTIONS_BY_SOURCE[given[0]]):
                raise serializers.ValidationError({name: [f"It does not go with `{given[0]}`."]})
        return data


class ImportSerializer(PreviewSourceSerializer):
    records = serializers.ListField(
        required=False, allow_empty=False, help_text="With `title`, `abstract`, ..."
    )
    pmids = serializers.ListField(
        child=serializers.CharField(max_length=100), required=False, allow_empty=False, max_length=MAX_PMIDS
    )
    query = serializers.CharField(required=False, max_length=MAX_QUERY, help_text="In PubMed's own syntax.")
    since = serializers.DateField(required=False, help_text="Leave out what entered PubMed before this day.")
    dataset = serializers.ChoiceField(list(DATASETS), required=False, help_text="A public labelled set.")
    text = serializers.CharField(
        required=False, trim_whitespace=False, help_text="A document, for a compliance collection."
    )
    collection = serializers.SlugField(required=False, help_text="Copy that collection's articles.")
    q = serializers.CharField(
        default="", allow_blank=True, max_length=MAX_QUERY_LENGTH, help_text="Only those that match."
    )
    missing_abstracts = serializers.BooleanField(
        default=False, help_text="Fetch the collection's articles that have a PMID and no abstract."
    )
    label = serializers.CharField(  # type: ignore[assignment]
        default="", allow_blank=True, max_length=200, help_text="For every record. Only it is judged."
    )
    ignore_labels = serializers.BooleanField(default=False)
    fetch_abstracts = serializers.BooleanField(default=False, help_text="For records with a PMID and none.")
    key = serializers.CharField(
        required=False, max_length=200, help_text="Of your own making. A repeat returns the first job."
    )


class ColumnSerializer(serializers.Serializer):
    name = serializers.CharField()
    role = serializers.CharField()
    samples = serializers.ListField(child=serializers.CharField())


class RejectionSerializer(serializers.Serializer):
    position = serializers.CharField()
    reason = serializers.CharField()


class PreviewSerializer(serializers.Serializer):
    upload = serializers.UUIDField(help_text="Stands for the file for a day.")
    name = serializers.CharField()
    format = serializers.CharField()
    columns = ColumnSerializer(many=True)
    mapping = MappingField()
    records = serializers.ListField(child=serializers.DictField(), help_text="The first few.")
    rejections = RejectionSerializer(many=True)
    unknown_labels = serializers.ListField(child=serializers.CharField(), help_text="In those records.")
    error = serializers.CharField(allow_null=True, help_text="Why it cannot be read with this mapping.")
