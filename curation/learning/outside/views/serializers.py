"""The shapes of the requests about outside sources."""

from typing import Annotated, Any

import msgspec
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from classifiers.outside.opinions import LONGEST_QUOTE
from classifiers.text.spans import MAX_PHRASES
from curation.learning.outside.endpoints import LONGEST_KEY, LONGEST_URL, MOST_EXAMPLES, MOST_REQUESTS
from curation.learning.outside.sources import PmidRecord, Record
from curation.web.api import MAX_ID

MOST_RECORDS = 10_000
MOST_SCORES = 1_000_000
MOST_QUOTES = 50_000

Name = Annotated[str, msgspec.Meta(pattern=r"^[^\x00\ud800-\udfff]{1,500}$")]
Score = Annotated[float, msgspec.Meta(ge=0, le=1)]
Id = Annotated[int, msgspec.Meta(ge=1, le=MAX_ID)]
Pmid = Id | Annotated[str, msgspec.Meta(pattern=r"^[0-9]{1,12}$")]
Quotes = str | Annotated[list[str], msgspec.Meta(max_length=MAX_PHRASES)]


class _Sent(msgspec.Struct, forbid_unknown_fields=True):
    scores: Annotated[dict[Name, Score], msgspec.Meta(min_length=1)]
    item: Id | None = None
    pmid: Pmid | None = None
    evidence: dict[Name, Quotes] | Quotes | None = None

    def __post_init__(self) -> None:
        if (self.item is None) == (self.pmid is None):
            raise ValueError("Give either `item` or `pmid`")

    def record(self) -> Record | PmidRecord:
        evidence = self.evidence or {}
        if not isinstance(evidence, dict):
            evidence = {max(self.scores, key=self.scores.__getitem__): evidence}
        quotes = {name: [its] if isinstance(its, str) else its for name, its in evidence.items()}
        if self.item is None:
            return PmidRecord(str(int(self.pmid or 0)), self.scores, quotes)
        return Record(self.item, self.scores, quotes)


class ScoredRecordSerializer(serializers.Serializer):
    item = serializers.IntegerField(required=False, min_value=1, max_value=MAX_ID)
    pmid = serializers.CharField(required=False, max_length=12, help_text="In place of `item`.")
    scores = serializers.DictField(
        child=serializers.FloatField(min_value=0, max_value=1),
        help_text="By label. A label that is left out is unknown, not absent.",
    )
    evidence = serializers.JSONField(
        required=False,
        help_text=f"By label: one quote or up to {MAX_PHRASES}, each of up to {LONGEST_QUOTE:,} characters. "
        "Without a label, it is for the one with the highest score.",
    )


@extend_schema_field(ScoredRecordSerializer(many=True))
class RecordsField(serializers.Field):
    """Checks the records with msgspec, since a serializer would take seconds over a million scores."""

    def to_internal_value(self, data: Any) -> list[Record | PmidRecord]:
        if not (isinstance(data, list) and 0 < len(data) <= MOST_RECORDS):
            raise serializers.ValidationError(f"Send a list of 1 to {MOST_RECORDS:,} records.")
        try:
            records = [sent.record() for sent in msgspec.convert(data, list[_Sent])]
        except (msgspec.ValidationError, UnicodeError) as error:
            raise serializers.ValidationError(str(error)) from None
        scores = sum(len(record.scores) for record in records)
        quotes = sum(len(its) for record in records for its in record.evidence.values())
        if scores > MOST_SCORES or quotes > MOST_QUOTES:
            message = f"Send at most {MOST_SCORES:,} scores and {MOST_QUOTES:,} quotes at a time."
            raise serializers.ValidationError(message)
        return records


class SentScoresSerializer(serializers.Serializer):
    source = serializers.CharField(  # type: ignore[assignment]
        max_length=100, help_text="The model's name. A new name is a new source."
    )
    records = RecordsField(help_text="Each replaces what this source last sent for its item.")
    held_out = serializers.BooleanField(
        required=False,
        help_text="Your word that the model was not trained or tuned on these items' answers. Without it, a "
        "score counts only if it arrives before its item has an answer, and never against imported labels.",
    )


class EndpointSerializer(serializers.Serializer):
    enabled = serializers.BooleanField(required=False, help_text="Off until you set it.")
    url = serializers.CharField(required=False, max_length=LONGEST_URL, help_text="Often ends in /v1.")
    model = serializers.CharField(required=False, max_length=200)
    key = serializers.CharField(
        required=False,
        allow_blank=True,
        max_length=LONGEST_KEY,
        help_text="If left out, the stored key stays, unless `url` changes. An empty one removes it.",
    )
    examples = serializers.IntegerField(required=False, min_value=0, max_value=MOST_EXAMPLES)
    daily_budget = serializers.IntegerField(required=False, min_value=0, max_value=MOST_REQUESTS)
