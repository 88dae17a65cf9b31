"""What the calls on collections take and give, and the parts that other replies share."""

from collections.abc import Iterable
from functools import cached_property
from typing import Annotated, Any, TypedDict

from rest_framework import serializers

from curation.library.labels.adding import (
    BRANCH_HELP,
    MAX_BRANCH,
    MAX_DESCRIPTION,
    MAX_GROUP_NAME,
    MAX_IDENTIFIER,
    MAX_LABEL_NAME,
    MAX_LABELS,
    MAX_SYNONYMS,
)
from curation.library.labels.schemes import SCHEMES
from curation.library.models import COLOURS, Article, Collection, How, Label, Role

MOST_IN_FULL = 1000


class LabelSerializer(serializers.ModelSerializer):
    colour = serializers.ChoiceField(COLOURS)
    synonyms = serializers.ListField(child=serializers.CharField())
    parents = serializers.SerializerMethodField(help_text="The names of the broader labels.")
    group = serializers.CharField(help_text="An item has at most one label of a group. Empty for none.")
    replaced_by = serializers.ListField(
        child=serializers.CharField(), help_text="For an obsolete label, identifiers from its vocabulary."
    )
    former_names = serializers.ListField(child=serializers.CharField(), help_text="These find it too.")
    merged_names = serializers.ListField(child=serializers.CharField(), help_text="As do these.")

    class Meta:
        model = Label
        fields = (
            *("id", "name", "description", "identifier", "synonyms", "parents", "group", "key", "colour"),
            *("retired", "replaced_by", "former_names", "merged_names"),
        )

    @cached_property
    def _names(self) -> dict[int, str]:
        """The names that have been read so far, so that a whole list takes one query."""
        return {}

    def get_parents(self, label: Label) -> list[str]:
        names = self._names
        if not all(parent in names for parent in label.parents):
            names |= label.collection.label_names()
        return [names[parent] for parent in label.parents if parent in names]


class VocabularyFieldsSerializer(serializers.Serializer):
    identifier = serializers.CharField(required=False, allow_blank=True, max_length=MAX_IDENTIFIER)
    synonyms = serializers.ListField(
        child=serializers.CharField(max_length=MAX_LABEL_NAME), required=False, max_length=MAX_SYNONYMS
    )
    parents = serializers.ListField(
        child=serializers.CharField(),
        required=False,
        max_length=MAX_LABELS,
        help_text="The broader labels, by name or identifier.",
    )
    group = serializers.CharField(
        required=False,
        allow_blank=True,
        max_length=MAX_GROUP_NAME,
        help_text="An item has at most one label of a group.",
    )


class NewLabelSerializer(VocabularyFieldsSerializer):
    name = serializers.CharField(max_length=MAX_LABEL_NAME)
    description = serializers.CharField(default="", allow_blank=True, max_length=MAX_DESCRIPTION)
    colour = serializers.ChoiceField(COLOURS, required=False)
    key = serializers.CharField(required=False, allow_blank=True)
    retired = serializers.BooleanField(required=False)


class BranchField(serializers.CharField):
    def __init__(self, **options: Any) -> None:
        super().__init__(allow_blank=True, max_length=MAX_BRANCH, help_text=BRANCH_HELP, **options)


class NewCollectionSerializer(serializers.Serializer):
    slug = serializers.SlugField(max_length=50)
    name = serializers.CharField(max_length=200)
    kind = serializers.ChoiceField(
        Collection.Kind.choices, required=False, help_text="By default, as the labels suggest."
    )
    scheme = serializers.ChoiceField(list(SCHEMES), required=False)
    labels = serializers.ListField(child=NewLabelSerializer(), default=list, max_length=MAX_LABELS)
    file = serializers.FileField(required=False, help_text="A vocabulary, in place of a scheme or labels.")
    branch = BranchField(required=False)
    audit_share = serializers.FloatField(
        required=False, min_value=0, max_value=1, help_text="As `sampling/` sets it later."
    )
    evidence_required = serializers.BooleanField(default=False, help_text="As `evidence/` sets it later.")


class CollectionLabelsSerializer(serializers.ListSerializer):
    """A collection's labels. So many that they would make the reply slow are given in brief."""

    def get_attribute(self, collection: Collection) -> list[Label]:
        return collection.all_labels()

    def to_representation(self, labels: Any) -> Any:
        if len(labels) <= MOST_IN_FULL:
            return super().to_representation(labels)
        return [
            {"id": each.pk, "name": each.name, "identifier": each.identifier, "retired": each.retired}
            for each in labels
        ]


class CollectionSerializer(serializers.ModelSerializer):
    labels = CollectionLabelsSerializer(
        child=LabelSerializer(),
        help_text="Of over 1,000, each has only `id`, `name`, `identifier` and `retired`. See `labels/`.",
    )

    class Meta:
        model = Collection
        fields = (
            "slug",
            "name",
            "kind",
            "labels",
            "audit_share",
            "evidence_required",
            "quick_version",
            "deep_version",
        )


class CollectionFilterSerializer(serializers.Serializer):
    kind = serializers.ChoiceField(Collection.Kind.choices, required=False)


class MemberSerializer(serializers.Serializer):
    username = serializers.CharField(max_length=150)
    role = serializers.ChoiceField(Role.choices, default=Role.CURATOR)


def label_list(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), max_length=MAX_LABELS, **options)


type LabelNames = Annotated[list[str], label_list()]
type HowName = Annotated[str, serializers.ChoiceField(How.choices)]
type ReasonName = Annotated[str, "Why a sentence is non-compliant, or a record is excluded."]


class SpanReply(TypedDict):
    field: str
    start: Annotated[int, "In Unicode code points."]
    end: int


class ArticleReply(TypedDict):
    local_id: Annotated[str | None, "The `id` that it had in its file."]
    pmid: str | None
    doi: str | None
    title: str
    abstract: str
    journal: str
    year: int | None
    authors: list[str]
    keywords: list[str]
    publication_types: list[str]
    retracted: bool
    deleted: Annotated[bool, "From PubMed."]


def article_fields(article: Article, *, abstract: str | None = None) -> ArticleReply:
    return {
        "local_id": article.local_id or None,
        "pmid": article.pmid,
        "doi": article.doi or None,
        "title": article.title,
        "abstract": article.abstract if abstract is None else abstract,
        "journal": article.journal,
        "year": article.year,
        "authors": article.authors,
        "keywords": article.keywords,
        "publication_types": article.publication_types,
        "retracted": article.retracted,
        "deleted": article.deleted,
    }


def span_fields(spans: Iterable[tuple[str, int, int]]) -> list[SpanReply]:
    return [{"field": field, "start": start, "end": end} for field, start, end in spans]
