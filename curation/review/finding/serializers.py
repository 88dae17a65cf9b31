from rest_framework import serializers

from curation.library.models import How, Item
from curation.library.search import MAX_QUERY_LENGTH, Flag
from curation.web.api import MAX_ID


class ItemSearchSerializer(serializers.Serializer):
    q = serializers.CharField(
        required=False,
        allow_blank=True,
        max_length=MAX_QUERY_LENGTH,
        help_text='Words, "a phrase", OR, NOT, a PMID or a DOI.',
    )
    state = serializers.ChoiceField(Item.State.choices, required=False, allow_blank=True)
    label = serializers.CharField(required=False, allow_blank=True, help_text="A final label.")  # type: ignore[assignment]
    decided_by = serializers.ChoiceField(How.choices, required=False, allow_blank=True)
    flag = serializers.ChoiceField(Flag.choices, required=False, allow_blank=True)
    job = serializers.IntegerField(
        required=False, min_value=1, max_value=MAX_ID, help_text="Only those that this import brought."
    )
