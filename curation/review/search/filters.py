"""What the filters mean, for the list, its export, its queue and bulk labelling alike."""

from collections.abc import Set
from typing import Any

from django.db.models import Exists, F, OuterRef, Q, QuerySet, TextChoices, Value

from curation.accounts.models import User
from curation.library.labels.hierarchy import Hierarchy
from curation.library.models import Collection, Item, JournalKey
from curation.library.search.branch_lookups import highest_number, lists_any
from curation.library.search.fields import listed
from curation.library.search.index import in_notes, matching
from curation.library.services import LabelIndex
from curation.library.views.label_finder import SEPARATOR
from curation.review.blindness import SHOWS_WHO_ANSWERED, with_public_notes
from curation.review.evidence.standing import fully_supported
from curation.review.models import Decision
from curation.web.errors import Refused

MOST_REASONS = 100
MOST_LABELS = 10
EXCLUDE = "exclude"  # As `narrower`, it makes a label's filter find that label alone.


class Flag(TextChoices):
    RETRACTED = "retracted", "Retracted"
    DELETED = "deleted", "Deleted from PubMed"
    TEXT_CHANGED = "text_changed", "Text changed"
    NO_ABSTRACT = "no_abstract", "No abstract"


class Support(TextChoices):
    """Whether each of an item's labels has a sentence that a person has picked or accepted."""

    COMPLETE = "complete", "For every label"
    MISSING = "missing", "Missing for a label"


def find_items(
    collection: Collection,
    *,
    q: str = "",
    state: str = "",
    label: str = "",
    reason: str = "",
    suggested: str = "",
    narrower: str = "",
    min_confidence: float | None = None,
    max_confidence: float | None = None,
    decided_by: str = "",
    username: str = "",
    min_year: int | None = None,
    max_year: int | None = None,
    journal: str = "",
    job: int | None = None,
    flag: str = "",
    note: str = "",
    evidence: str = "",
    documents: list[int] | None = None,
) -> QuerySet[Item]:
    """Return the items that pass the filters, which `ItemSearchSerializer` has validated."""
    items: QuerySet[Any] = collection.items.filter(
        **_given(state=state, decided_by=decided_by, reason=reason)
    )
    if q:
        items = items.filter(matching(collection, q, with_public_notes(collection)))
    if note:
        items = items.filter(in_notes(collection, note, with_public_notes(collection)))
    if evidence:
        supported = Q(pk__in=listed(fully_supported(collection)))
        items = items.filter(supported if evidence == Support.COMPLETE else ~supported & ~Q(labels=[]))
    for name in label_names_in(collection, label):
        items = items.filter(lists_any("labels", _branch(collection, name, "label", narrower)))
    bounded = min_confidence is not None or max_confidence is not None
    if (suggested or bounded) and collection.task.seeks_positives:
        raise Refused("This collection shows no suggestions, so it cannot be searched by them.")
    if suggested or bounded:
        items = suggesting(
            items, _branch(collection, suggested, "suggested", narrower) if suggested else None
        )
    if bounded:
        items = items.filter(
            confidence__range=(min_confidence or 0, 1 if max_confidence is None else max_confidence)
        )
    if username:
        people = list(User.objects.filter(username__iexact=username))
        answers = collection.decisions.filter(user__in=people, action__in=Decision.ANSWERS)
        # Not `standing_decisions()`, whose join costs a look-up for each and misleads PostgreSQL.
        answers = answers.exclude(Exists(Decision.objects.filter(undoes=OuterRef("pk"))))
        items = items.filter(SHOWS_WHO_ANSWERED, pk__in=answers.values("item"))
    if documents is not None:
        items = items.filter(article__in=listed(documents))
    if job:
        items = items.filter(article__in=collection.jobs.filter(pk=job).values("import_events__article"))
    # Articles are wide, so each of these is answered from an index of its own.
    for condition in _about_articles(min_year, max_year, journal, flag):
        articles = collection.articles.alias(journal_key=JournalKey("journal")).filter(condition)
        items = items.filter(article__in=articles.values("pk"))
    return items.order_by("pk")


def reasons_to_find(collection: Collection) -> dict[str, str]:
    """Return the titles, by name, of the reasons on offer and of those that only earlier decisions have."""
    if collection.task.fixed_reasons or not collection.task.label_with_reason:
        return collection.reason_titles
    given = collection.items.filter(state=Item.State.DECIDED).exclude(reason="").order_by("reason")
    return collection.reason_titles | dict(given.values_list("reason", "reason").distinct()[:MOST_REASONS])


def label_names_in(collection: Collection, text: str) -> list[str]:
    """Split the `label` filter into its names. A synonym or an identifier may itself hold the separator."""
    if SEPARATOR not in text or text in LabelIndex(collection):
        return [text] if text else []
    names = list(dict.fromkeys(filter(None, map(str.strip, text.split(SEPARATOR)))))
    if len(names) > MOST_LABELS:
        raise Refused(f"A search combines at most {MOST_LABELS} labels.", field="label")
    return names or [text]


def label_id(collection: Collection, name: str, field: str) -> int:
    return LabelIndex(collection).ids([name], field=field)[0]


def _branch(collection: Collection, name: str, field: str, narrower: str) -> set[int]:
    """Return the labels that a filter finds: the one that it names, and all below it."""
    label = label_id(collection, name, field)
    return {label} if narrower == EXCLUDE else Hierarchy(collection).with_descendants([label])


def suggesting(items: QuerySet[Item], labels: Set[int] | None) -> QuerySet[Any]:
    """Keep the items for which any of the labels is suggested, with their highest score as `confidence`.

    None means any suggestion, and the score of its least sure label.
    """
    items = items.filter(suggestion__revision=F("revision"), audit=False)
    if labels is None:
        return items.alias(confidence=F("suggestion__confidence"))
    items = items.filter(lists_any("suggestion__labels", labels))
    return items.alias(confidence=highest_number("suggestion__scores", labels))


def _about_articles(min_year: int | None, max_year: int | None, journal: str, flag: str) -> list[Q]:
    conditions = [Q(**_given(year__gte=min_year, year__lte=max_year))]
    if journal:
        name = " ".join(journal.split())
        spellings = {name, name.lower(), name.upper(), name.title()}  # SQLite lowers only A to Z.
        conditions.append(Q(journal_key__in=[JournalKey(Value(spelling)) for spelling in spellings]))
    if flag:
        conditions.append(Q(abstract="") if flag == Flag.NO_ABSTRACT else Q((flag, True)))
    return [condition for condition in conditions if condition]


def _given(**lookups: Any) -> dict[str, Any]:
    return {lookup: value for lookup, value in lookups.items() if value not in ("", None)}
