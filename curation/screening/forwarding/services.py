"""Setting up forwarding, and starting its imports, by hand or from the scheduler."""

from datetime import timedelta
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from curation.accounts.models import User
from curation.exchange.imports.services import new_import
from curation.jobs.models import Job, JobKind
from curation.jobs.services import enqueue
from curation.library.access import has_role, visible_collections
from curation.library.locking import writing
from curation.library.models import Collection, Item, Role
from curation.review.models import Decision
from curation.screening.forwarding.selectors import held_back, unsent
from curation.screening.models import Forwarded, Protocol, protocol_of
from curation.web.errors import Conflict, Refused

TIME_TO_UNDO = timedelta(seconds=30)  # A slip of the finger should not travel.
BETWEEN_IMPORTS = timedelta(minutes=5)
BETWEEN_LOOKS = timedelta(seconds=15)
RETRY_FAILED_AFTER = timedelta(hours=1)


def targets_for(user: User) -> QuerySet[Collection]:
    """Return the topics collections that the user manages."""
    return visible_collections(user, Role.MANAGER).filter(kind=Collection.Kind.TOPICS)


def find_target(user: User, slug: str) -> Collection:
    target = targets_for(user).filter(slug=slug).first()
    if target is None:
        raise Refused(f"You manage no topics collection called “{slug}”.", field="to")
    return target


def manages_both(user: User | None, source: Collection, target: Collection) -> bool:
    if user is None or not user.is_active:
        return False
    return has_role(user, source, Role.MANAGER) and has_role(user, target, Role.MANAGER)


def set_up(source: Collection, user: User, *, to: str, automatic: bool) -> None:
    """Choose where includes go. It lasts for as long as this user manages both collections."""
    _save(source, find_target(user, to), user, automatic=automatic)


def stop(source: Collection) -> None:
    """Send no more. What has been sent stays."""
    _save(source, None, None, automatic=False)


def has_ended(protocol: Protocol) -> bool:
    """Tell whether forwarding ended without being stopped, which its managers must be told."""
    return protocol.forwarded_by_id is not None and protocol.forward_to_id is None


def _save(source: Collection, target: Collection | None, user: User | None, *, automatic: bool) -> None:
    with writing(source):
        protocol = protocol_of(source)
        protocol.forward_to = target
        protocol.forwards_automatically = automatic
        protocol.forwarded_by = user
        protocol.forwarded_changes = 0
        protocol.forward_after = None
        protocol.save()


def send(source: Collection, user: User, *, again: bool = False) -> Job:
    """Start importing the includes that have not been sent or, with `again`, those that are held back."""
    target = protocol_of(source).forward_to
    if target is None:
        raise Refused("Choose a topics collection first.", field="to")
    if not manages_both(user, source, target):
        raise PermissionDenied("Only someone who manages both collections may send articles.")
    job = _start_import(source, target, user, (held_back if again else unsent)(source, target))
    if job is None:
        raise Conflict("There is no included article to send.")
    return job


def _start_import(source: Collection, target: Collection, user: User, items: QuerySet[Item]) -> Job | None:
    with writing(target):  # The source stays unlocked, so no screener waits.
        ids = sorted(items.values_list("article", flat=True))
        if not ids:
            return None
        what = f"included articles from {source.name} ({len(ids):,})"
        job = enqueue(new_import(target, user, what, source="included", collection=source.pk))
        Forwarded.objects.bulk_create(
            [Forwarded(source=source, target=target, article_id=pk, job=job) for pk in ids],
            batch_size=1000,
            update_conflicts=True,
            unique_fields=["target", "article_id"],
            update_fields=["job", "event", "kept"],
        )
        return job


def imports_between(source: Collection, target: Collection) -> QuerySet[Job]:
    """Return the target's imports of the source's includes, newest first."""
    sent = Forwarded.objects.filter(source=source, target=target)
    return target.jobs.filter(pk__in=sent.values("job")).order_by("-pk")


def forward_where_due() -> None:
    """End the forwarding that has lost its manager, and send new includes where that is automatic."""
    for protocol in Protocol.objects.exclude(forward_to=None).select_related(
        "collection", "forward_to", "forwarded_by"
    ):
        source, target, user = protocol.collection, protocol.forward_to, protocol.forwarded_by
        assert target and user
        # It finds nothing if a manager has set forwarding up anew meanwhile.
        unchanged = Protocol.objects.filter(pk=protocol.pk, forward_to=target, forwarded_by=user)
        if not manages_both(user, source, target):
            unchanged.update(forward_to=None, forwards_automatically=False)
        elif _is_due(protocol):
            unchanged.update(**_send_settled(source, target, user))


def _is_due(protocol: Protocol) -> bool:
    is_early = protocol.forward_after is not None and timezone.now() < protocol.forward_after
    has_news = protocol.forwarded_changes != protocol.collection.changes
    return protocol.forwards_automatically and has_news and not is_early


def _send_settled(source: Collection, target: Collection, user: User) -> dict[str, Any]:
    """Send the includes that have stood for a while. Return the protocol's fields on when to look again."""
    now = timezone.now()
    unfinished = Q(state__in=Job.ACTIVE) | Q(state=Job.State.FAILED, ended_at__gt=now - RETRY_FAILED_AFTER)
    half_done = source.jobs.filter(kind__in=[JobKind.IMPORT, JobKind.UNDO], state__in=Job.ACTIVE)
    if half_done.exists() or imports_between(source, target).filter(unfinished).exists():
        return {"forward_after": now + BETWEEN_LOOKS}
    items = unsent(source, target)
    if not items.exists():
        return {"forward_after": now + BETWEEN_LOOKS, "forwarded_changes": source.changes}
    recent = Decision.objects.filter(item=OuterRef("pk"), created_at__gt=now - TIME_TO_UNDO)
    job = _start_import(source, target, user, items.exclude(Exists(recent)))
    return {"forward_after": now + (BETWEEN_IMPORTS if job else BETWEEN_LOOKS)}
