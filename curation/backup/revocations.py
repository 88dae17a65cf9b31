"""Keeps revoked access revoked, and purged texts purged, when a backup is restored.

`take_snapshot` runs before the restore, and `reapply` holds the restored data to that snapshot. It only
ever takes away, but for a changed password. People and collections count as the same if their names and the
moments of their creation are, so another installation's backup is left as it is.
"""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from django.contrib.auth.hashers import make_password
from django.db import DatabaseError, transaction

from curation.accounts.models import Identity, PasswordLink, User
from curation.backup.saving import is_set_up
from curation.backup.schema import applied_migrations, apps_after, known_migrations
from curation.exchange.purge.keys import Trace, store_keys, traced_article
from curation.exchange.purge.services import PURGED_TITLES, purge
from curation.jobs.models import Job
from curation.jobs.services import cancel
from curation.learning.outside.endpoints import turn_all_off
from curation.library.models import Collection, Role
from curation.publishing.services import withdraw_all
from curation.webhooks.services import pause_all


@dataclass
class Access:
    """A person's ways in, and their roles by collection."""

    password: str
    is_active: bool
    is_admin: bool
    changed_at: datetime | None
    tokens: set[str] = field(default_factory=set)
    links: set[str] = field(default_factory=set)
    roles: dict[str, str] = field(default_factory=dict)
    identity: tuple[str, str] = ("", "")  # The issuer and the subject.


@dataclass
class Purge:
    collection: str
    by: str
    articles: list[Trace]
    deep_models: bool


@dataclass
class Snapshot:
    """Who had which access, and what had been purged. People and collections go by their keys."""

    people: dict[str, Access] = field(default_factory=dict)
    collections: set[str] = field(default_factory=set)
    purges: list[Purge] = field(default_factory=list)
    purged_keys: dict[str, set[int]] = field(default_factory=dict)  # By collection.
    was_readable: bool = True


def take_snapshot() -> Snapshot:
    """Read the present state through the models that the database has, which may be another release's."""
    try:
        if not is_set_up():
            return Snapshot()
        return _read(apps_after(known_migrations() & applied_migrations()))
    except DatabaseError:  # That is often why a backup is wanted.
        return Snapshot(was_readable=False)


def with_earlier(snapshot: Snapshot, earlier: Snapshot) -> Snapshot:
    """Add what was known before the last restore. What that backup merely lacked has not been revoked."""
    people = earlier.people | snapshot.people
    for key in earlier.people.keys() & snapshot.people.keys():
        before = earlier.people[key]
        now = snapshot.people[key]
        elsewhere = {place: role for place, role in before.roles.items() if place not in snapshot.collections}
        is_unchanged = now.changed_at == before.changed_at
        people[key] = before if is_unchanged else replace(now, roles=elsewhere | now.roles)
    purged_keys = {
        key: snapshot.purged_keys.get(key, set()) | earlier.purged_keys.get(key, set())
        for key in snapshot.purged_keys | earlier.purged_keys
    }
    return replace(
        snapshot,
        people=people,
        collections=snapshot.collections | earlier.collections,
        purges=earlier.purges + [each for each in snapshot.purges if each not in earlier.purges],
        purged_keys=purged_keys,
    )


def _read(apps: Any) -> Snapshot:
    users = {user.pk: user for user in apps.get_model("accounts.User").objects.all()}
    people = {
        pk: Access(user.password, user.is_active, user.is_superuser, _changed_at(user))
        for pk, user in users.items()
    }
    collections = {
        each.pk: _collection_key(each) for each in apps.get_model("library.Collection").objects.all()
    }
    for token in apps.get_model("accounts.Token").objects.all():
        people[token.user_id].tokens.add(token.digest)
    with suppress(LookupError):  # Earlier releases have no such table.
        for feed_key in apps.get_model("browsing.FeedKey").objects.all():
            people[feed_key.user_id].tokens.add(feed_key.digest)
    for link in apps.get_model("accounts.PasswordLink").objects.exclude(user=None):
        people[link.user_id].links.add(link.digest)
    with suppress(LookupError):  # Release 0.1 has no such table.
        for identity in apps.get_model("accounts.Identity").objects.exclude(user=None):
            people[identity.user_id].identity = (identity.issuer, identity.subject)
    for member in apps.get_model("library.Member").objects.all():
        people[member.user_id].roles[collections[member.collection_id]] = member.role
    purges = [
        Purge(
            collections[job.collection_id],
            _person_key(users[job.created_by_id]),
            job.params["articles"],
            job.params["deep_models"],
        )
        for job in apps.get_model("jobs.Job").objects.filter(kind="purge", params__has_key="articles")
    ]
    snapshot = Snapshot(
        {_person_key(users[pk]): people[pk] for pk in users}, set(collections.values()), purges
    )
    with suppress(LookupError):  # Release 0.1 has no such table.
        for collection, key in apps.get_model("exchange.PurgedKey").objects.values_list("collection", "key"):
            snapshot.purged_keys.setdefault(collections[collection], set()).add(key)
    return snapshot


@transaction.atomic
def reapply(snapshot: Snapshot) -> Counter[str]:
    """Revoke and purge again, and count the things of each kind that the backup would have brought back."""
    ended: Counter[str] = Counter()
    users = {_person_key(user): user for user in User.objects.all()}
    for key in users.keys() & snapshot.people.keys():
        user = users[key]
        access = snapshot.people[key]
        if not _is_later(_changed_at(user), access.changed_at):
            ended += _revoke_access(user, access) + _revoke_roles(user, access, snapshot.collections)
    PasswordLink.objects.filter(user=None).delete()  # Each start makes a new one while it is needed.
    ended["LLMs, until an admin turns them on again"] = turn_all_off()
    ended["publications, until they are asked for and confirmed again"] = withdraw_all()
    ended["webhooks, until an admin resumes them"] = pause_all()
    collections = {_collection_key(each): each for each in Collection.objects.all()}
    for key in collections.keys() & snapshot.purged_keys.keys():  # The backup may be older than the article.
        store_keys(collections[key], snapshot.purged_keys[key])
    for earlier in snapshot.purges:
        if collection := collections.get(earlier.collection):
            by = users.get(earlier.by) or User.objects.earliest("pk")
            ended += _purge_again(collection, earlier, by)
    return +ended


def _revoke_access(user: User, access: Access) -> Counter[str]:
    revoked_tokens, _ = user.tokens.exclude(digest__in=access.tokens).delete()
    revoked_keys, _ = user.feed_keys.exclude(digest__in=access.tokens).delete()
    spent_links, _ = PasswordLink.objects.filter(user=user).exclude(digest__in=access.links).delete()
    issuer, subject = access.identity
    disconnected, _ = Identity.objects.filter(user=user).exclude(issuer=issuer, subject=subject).delete()
    ended = Counter(
        {
            "deactivated people": int(user.is_active and not access.is_active),
            "admins' rights": int(user.is_superuser and not access.is_admin),
            "old passwords": int(user.has_usable_password() and user.password != access.password),
            "revoked API tokens": revoked_tokens,
            "revoked feed keys": revoked_keys,
            "spent links": spent_links,
            "disconnected sign-on identities": disconnected,
        }
    )
    user.is_active &= access.is_active
    user.is_superuser &= access.is_admin
    if user.is_active:
        user.password = access.password
    elif user.has_usable_password():
        user.password = make_password(None)
    user.access_changed_at = access.changed_at
    user.save()
    return ended


def _revoke_roles(user: User, access: Access, known_collections: set[str]) -> Counter[str]:
    ended: Counter[str] = Counter()
    for member in user.memberships.select_related("collection"):
        key = _collection_key(member.collection)
        if key not in known_collections:
            continue
        if key not in access.roles:
            member.delete()
            ended["roles"] += 1
        elif Role.values.index(access.roles[key]) < Role.values.index(member.role):
            member.role = access.roles[key]
            member.save(update_fields=["role"])
            ended["roles"] += 1
    return ended


def _purge_again(collection: Collection, earlier: Purge, by: User) -> Counter[str]:
    ended: Counter[str] = Counter()
    for trace in earlier.articles:
        if article := traced_article(collection, trace):
            # An unfinished import's file may hold the text, and a purge does not wait for one.
            for job in collection.jobs.filter(kind__in=PURGED_TITLES, state__in=Job.ACTIVE):
                cancel(job)
                ended["unfinished imports beside a purged text"] += 1
            purge(article, by, deep_models=earlier.deep_models)
            ended["purged texts"] += 1
    return ended


def _changed_at(user: Any) -> datetime | None:
    """Return when their access last changed. Release 0.1 did not record it, so the last sign-in stands in."""
    return getattr(user, "access_changed_at", None) or user.last_login


def _is_later(moment: datetime | None, other: datetime | None) -> bool:
    return moment is not None and (other is None or moment > other)


def _person_key(user: Any) -> str:
    return f"{user.username} {user.date_joined.isoformat()}"


def _collection_key(collection: Any) -> str:
    return f"{collection.slug} {collection.created_at.isoformat()}"
