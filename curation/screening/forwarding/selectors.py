"""Which includes have been sent to a topics collection, and which of those are no longer included."""

from functools import reduce
from operator import or_

from django.db.models import Exists, OuterRef, Q, QuerySet

from classifiers.tasks.screening import INCLUDE
from curation.exchange.models import ImportEvent
from curation.jobs.models import Job
from curation.library.models import Collection, Item
from curation.library.search.json_lookups import Lists
from curation.screening.models import Forwarded


def included(source: Collection) -> QuerySet[Item]:
    """Return the concluded includes. An item that awaits a second screener or a reviewer is none."""
    include = source.labels.values_list("pk", flat=True).get(name=INCLUDE)
    return source.items.filter(Lists("labels", include), state=Item.State.DECIDED)


def unsent(source: Collection, target: Collection) -> QuerySet[Item]:
    """Return the includes that have never been sent, and those that a failed import did not reach."""
    return included(source).exclude(_among(source, _sent(source, target)))


def held_back(source: Collection, target: Collection) -> QuerySet[Item]:
    """Return the includes whose import the target has undone or cancelled, or that it has purged."""
    sent = _sent(source, target)
    has_arrived = Exists(ImportEvent.objects.filter(pk=OuterRef("event")))
    standing = sent.filter(has_arrived | Q(event=None, job__state__in=Job.ACTIVE))
    return included(source).filter(_among(source, sent)).exclude(_among(source, standing))


def _sent(source: Collection, target: Collection) -> QuerySet[Forwarded]:
    sent = Forwarded.objects.filter(source=source, target=target)
    return sent.exclude(event=None, job__state=Job.State.FAILED)


def _among(source: Collection, sent: QuerySet[Forwarded]) -> Q:
    """Return a condition on the source's items: it was sent, or a copy that has been merged into it."""
    ids = sent.values("article_id")
    return Q(article__in=ids) | Q(article__in=source.aliases.filter(copy_id__in=ids).values("article"))


def no_longer_included(source: Collection) -> Q:
    """Return a condition on what was forwarded. An article that has left the source meets it too."""
    includes = included(source)
    merged = {"article__aliases__collection": source, "article__aliases__copy_id": OuterRef("article_id")}
    is_included = Exists(includes.filter(article=OuterRef("article_id"))) | Exists(includes.filter(**merged))
    return Q(~is_included, source=source)


def sources_of(target: Collection) -> list[Collection]:
    sources = Forwarded.objects.filter(target=target).values("source")
    return list(Collection.objects.filter(pk__in=sources).order_by("name"))


def withdrawn(target: Collection) -> QuerySet[Item]:
    """Return the target's items that are there only for an include that no longer stands.

    Those that a manager has chosen to keep, or that a curator has put out of scope, are settled.
    """
    sources = sources_of(target)
    if not sources:
        return target.items.none()
    any_source = reduce(or_, map(no_longer_included, sources))
    events = (
        Forwarded.objects.filter(any_source, target=target, kept=False).exclude(event=None).values("event")
    )
    brought = ImportEvent.objects.filter(pk__in=events, is_new=True).values("article")
    others = ImportEvent.objects.filter(article=OuterRef("article")).exclude(pk__in=events)
    items = Item.objects.filter(~Exists(others), article__in=brought)
    return items.exclude(state=Item.State.OUT_OF_SCOPE)
