"""Asking to publish a collection, confirming that, and withdrawing it."""

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac

from curation.accounts.models import User
from curation.library.locking import writing
from curation.library.models import Collection
from curation.publishing.models import Publication
from curation.web.errors import Conflict, Refused


def publications() -> QuerySet[Publication]:
    return Publication.objects.select_related("collection", "asked_by", "confirmed_by").order_by("pk")


def publication_of(collection: Collection) -> Publication | None:
    return publications().filter(collection=collection).first()


def preview_code(collection: Collection, *, abstracts: bool) -> str:
    """Return the code that a preview hands out, so that nothing is asked for that was not previewed."""
    return salted_hmac(__name__, f"{collection.pk} {abstracts}", algorithm="sha256").hexdigest()[:16]


def ask(collection: Collection, user: User, *, abstracts: bool, preview: str) -> Publication:
    """Ask an admin to publish. To ask for less than is public takes effect at once."""
    if not constant_time_compare(preview, preview_code(collection, abstracts=abstracts)):
        raise Refused(f"First preview it {_with(abstracts)} abstracts.", field="preview")
    with writing(collection):
        publication = publication_of(collection) or Publication(collection=collection)
        publication.asked_by = user
        publication.asked_at = timezone.now()
        publication.abstracts_asked = abstracts
        publication.abstracts &= abstracts
        publication.save()
        return publication


def confirm(collection: Collection, admin: User, *, abstracts: bool) -> None:
    """Make public what was asked for. The admin says what that is, since it may just have changed."""
    with writing(collection):
        publication = publication_of(collection)
        if publication is None:
            raise Conflict("Nobody is asking to publish this collection.")
        if publication.abstracts_asked != abstracts:
            asked = _with(publication.abstracts_asked)
            raise Conflict(f"The request is to publish it {asked} abstracts.", field="abstracts")
        if publication.is_waiting:
            publication.confirmed_by = admin
            publication.confirmed_at = timezone.now()
            publication.abstracts = abstracts
            publication.save()


def withdraw(collection: Collection) -> None:
    """Make the collection private, and drop any request."""
    with writing(collection):
        Publication.objects.filter(collection=collection).delete()


def withdraw_abstracts(collection: Collection) -> None:
    """Hide the abstracts, and drop any request for them. The rest stays as it is."""
    with writing(collection):
        Publication.objects.filter(collection=collection).update(abstracts_asked=False, abstracts=False)


def withdraw_all() -> int:
    """Make every collection private after a restore, since any may have been withdrawn since the backup."""
    return Publication.objects.all().delete()[0]


def _with(abstracts: bool) -> str:
    return "with" if abstracts else "without"
