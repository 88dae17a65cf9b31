"""The decision log, as one member may read it."""

from collections.abc import Sequence
from functools import cache
from typing import Annotated, Any, TypedDict

from django.db.models import F, QuerySet
from rest_framework import serializers

from curation.accounts.models import User
from curation.library.label_sets import LabelSet
from curation.library.labels.snapshot import LabelSnapshot
from curation.library.models import Collection, How, Item
from curation.library.views.serializers import HowName, LabelNames, ReasonName
from curation.review.blindness import withheld_from
from curation.review.evidence.replies import EvidenceReply, logged_evidence
from curation.review.models import Decision
from curation.review.suggestions import by_name
from curation.review.views.replies import ActionName
from curation.web.api import MAX_ID


class LogFilterSerializer(serializers.Serializer):
    item = serializers.IntegerField(required=False, min_value=1, max_value=MAX_ID)
    username = serializers.CharField(required=False, max_length=150)
    action = serializers.ChoiceField(Decision.Action.choices, required=False)
    how = serializers.ChoiceField(How.choices, required=False)
    since = serializers.DateTimeField(required=False)


class LogSerializer(LogFilterSerializer):
    brief = serializers.BooleanField(
        default=False,
        help_text="Leave `judged` empty where `complete` is true. It may name thousands of labels.",
    )


class LogEntryReply(TypedDict):
    """An entry in the decision log."""

    id: int
    item: int
    pmid: str | None
    created_at: Annotated[str, serializers.DateTimeField()]
    username: str | None
    job: Annotated[int | None, "The job that made it, if no person did."]
    action: ActionName
    how: HowName
    undoes: int | None
    undone: bool
    withheld: Annotated[bool, "It is someone else's answer on an unfinished item."]
    labels: LabelNames | None
    judged: LabelNames | None
    first_ticked: Annotated[LabelNames | None, "If a merge of labels has since changed `labels`."]
    reason: ReasonName | None
    note: str | None
    seconds: float | None
    independent: Annotated[bool, "No peer's answer was open to them."]
    pick: Annotated[str, "Why the item was served."]
    revision: Annotated[int, "Of the item's text."]
    audit: bool
    shown_labels: LabelNames | None
    shown_scores: dict[str, float] | None
    quick_version: int | None
    deep_version: int | None
    first_judged: Annotated[
        LabelNames | None,
        "If a merge of labels has since changed the answer. Of over 50, the ticked and the merged ones.",
    ]
    outdated: Annotated[bool, "The article's text has been replaced since."]
    complete: Annotated[bool | None, "It judged every label that was on offer."]
    label_identifiers: Annotated[list[str | None] | None, "In the order of `labels`, if any has one."]
    evidence: EvidenceReply | None


LOG_COLUMNS = tuple(LogEntryReply.__annotations__)
LOOKUPS = {"username": "user__username__iexact", "since": "created_at__gte"}


def find_decisions(collection: Collection, reader: User, **filters: Any) -> QuerySet[Decision]:
    found = collection.decisions.filter(**{LOOKUPS.get(name, name): value for name, value in filters.items()})
    if filters.get("action") in Decision.ANSWERS:  # Being found would give a sealed answer away.
        found = found.exclude(withheld_from(reader, collection))
    return found.only("pk", "collection")


def log_entries(
    collection: Collection, reader: User, decisions: Sequence[Decision], *, brief: bool = False
) -> list[LogEntryReply]:
    # Joined for a page at a time, since counting the log with these joins would take ten times as long.
    joined = Decision.objects.filter(pk__in=[decision.pk for decision in decisions]).annotate(
        username=F("user__username"),
        pmid=F("item__article__pmid"),
        audit=F("item__audit"),
        undoing=F("undone_by"),
        withheld=withheld_from(reader, collection),
    )
    found = list(joined.order_by("pk"))
    items = Item.objects.select_related("article").in_bulk({each.item_id for each in found if each.evidence})
    labels = collection.label_snapshot()

    @cache
    def names_of(judged: LabelSet) -> list[str]:
        return [labels.names[label] for label in judged]

    return [
        _entry(
            each, items.get(each.item_id), labels, [] if brief and each.complete else names_of(each.judged)
        )
        for each in found
    ]


def _entry(decision: Any, item: Item | None, labels: LabelSnapshot, judged: list[str]) -> LogEntryReply:
    names = labels.names
    evidence = logged_evidence(decision, item, names) if item else {}
    readable = not decision.withheld
    shown = by_name(decision.shown, names) if readable and decision.shown and not decision.audit else None
    hides_action = decision.withheld and decision.action in Decision.ANSWERS  # Such as "out of scope".
    return {
        "id": decision.pk,
        "item": decision.item_id,
        "pmid": decision.pmid,
        "created_at": decision.created_at.isoformat(),
        "username": decision.username,
        "job": decision.job_id,
        "action": Decision.Action.LABEL if hides_action else decision.action,
        "how": decision.how,
        "undoes": decision.undoes_id,
        "undone": decision.undoing is not None,
        "withheld": decision.withheld,
        "labels": [names[label] for label in decision.labels] if readable else None,
        "judged": judged if readable else None,
        "first_ticked": decision.first_ticked if readable else None,
        "reason": decision.reason if readable else None,
        "note": decision.note if readable else None,
        "seconds": decision.seconds,
        "independent": decision.independent,
        "pick": decision.pick,
        "revision": decision.revision,
        "audit": decision.audit,
        "shown_labels": shown["labels"] if shown else None,
        "shown_scores": shown["scores"] if shown else None,
        "quick_version": shown["quick_version"] if shown else None,
        "deep_version": shown["deep_version"] if shown else None,
        "first_judged": decision.first_judged if readable else None,
        "outdated": decision.outdated_text is not None,
        "complete": decision.complete if readable else None,
        "label_identifiers": identifiers_of(decision.labels, labels) if readable else None,
        "evidence": evidence if readable else None,
    }


def identifiers_of(ids: Sequence[int], labels: LabelSnapshot) -> list[str | None]:
    """Return the labels' identifiers in their order, or nothing if none of them has one."""
    identifiers = [labels.labels[label].identifier or None for label in ids]
    return identifiers if any(identifiers) else []
