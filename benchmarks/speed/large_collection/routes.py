"""Every page and call that answers GET, found in the URL configuration."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import httpx
from django.urls import URLResolver, get_resolver

from benchmarks.speed.large_collection.commands import SLUG
from benchmarks.speed.large_collection.report import Report
from benchmarks.support.serving import Site
from benchmarks.support.timing import seconds
from classifiers.promotion.rules import built_in_rules
from curation.accounts.models import User
from curation.accounts.services import issue_password_link
from curation.demo import COMPLIANCE_SLUG, demo_file
from curation.exchange.imports import staging
from curation.library.models import Collection, Item
from curation.webhooks.models import Delivery, Event

PARAMETER = re.compile(r"<(?:\w+:)?(\w+)>")
SEARCHES = (
    *("q=patients", "q=myocardial", "q=vaccine", "q=zzzznohit", "q=12345", 'q="heart failure"'),
    *("q=tumor OR cancer NOT lung", "state=open", "state=disputed", "decided_by=blind", "flag=no_abstract"),
    *("label=Neoplasms", "suggested=Neoplasms", "suggested=Neoplasms&min_confidence=0.4&max_confidence=0.6"),
    *("username=curator-1", "min_year=2020", "journal=Journal 7", "q=patients&label=Neoplasms"),
)
NO_SUCH_ID = 999_999_999
REPEATS = 5
SLOW = 3  # Seconds, beyond which one try will do.


def time_routes(site: Site, report: Report) -> None:
    """On the large collection or, if that has no such page, on the demonstration of compliance."""
    large = Collection.objects.get(slug=SLUG)
    _add_rare_rows(site, large)
    samples = [_samples(large), _samples(Collection.objects.get(slug=COMPLIANCE_SLUG))]
    queries = {"labels/<int:label_id>/merge/": f"?into={large.labels.all()[1].pk}"}
    with _client(site) as client:
        for route in _routes(get_resolver()):
            query = next((query for ending, query in queries.items() if route.endswith(ending)), "")
            for values in samples:
                statuses = {_time(client, site, path + query, report) for path in _filled(route, values)}
                if statuses & {200, 405}:  # The second says that it takes no GET.
                    break
            else:
                report.add(f"GET `/{route}`", None, "", note=f"not timed: it answered {min(statuses)}")


def _add_rare_rows(site: Site, collection: Collection) -> None:
    proposal = {"action": "add", "labels": ["Neoplasms"]}
    site.api(SLUG).call("batches/?q=tumor", **proposal)
    api = site.api(SLUG)
    api.call("publication/", preview=api.read("publication/preview/")["preview"])
    api.call("publication/confirm/")
    never = {"query": "none", "paused": True, "next_run_at": collection.created_at}
    collection.saved_queries.get_or_create(created_by=User.objects.get(username="admin"), defaults=never)
    if not collection.webhooks.exists():  # It wants no event, so it sends nothing. Its log is a busy month's.
        admin = User.objects.get(username="admin")
        webhook = collection.webhooks.create(url="http://127.0.0.1:1/", events=[], created_by=admin)
        sent = {"event": Event.ITEM_DECIDED, "state": Delivery.State.DELIVERED, "attempts": 1, "due_at": None}
        Delivery.objects.bulk_create(
            Delivery(webhook=webhook, subject={"items": [number]}, **sent) for number in range(50_000)
        )


def time_searches(site: Site, report: Report) -> None:
    with _client(site) as client:
        for query in SEARCHES:
            for root in ("/api/v1", ""):
                if (
                    status := _time(client, site, f"{root}/collections/{SLUG}/items/?{query}", report)
                ) != 200:
                    report.add(f"GET `{root}/…/items/?{query}`", None, "", note=f"it answered {status}")


def _client(site: Site) -> httpx.Client:
    return httpx.Client(base_url=site.url, cookies=site.cookies(), timeout=900)


def _time(client: httpx.Client, site: Site, path: str, report: Report) -> int:
    headers = {"Authorization": f"Token {site.token}"} if path.startswith("/api/") else {}
    replies, sizes = [], []

    def get() -> None:
        with client.stream("GET", path, headers=headers) as reply:
            replies.append(reply)
            sizes.append(sum(map(len, reply.iter_raw())))

    first, name = seconds(get), f"GET `{path.replace(f'collections/{SLUG}/', '…/')}`"
    if replies[0].status_code >= 500:
        report.add(name, None, "", note=f"FAILED with {replies[0].status_code}")
    elif replies[0].status_code == 200 and "Content-Disposition" in replies[0].headers:
        report.add(name, first, "s", note=f"{sizes[0] / 1e6:,.1f} MB")
    elif replies[0].status_code == 200:
        report.times(name, [first, *map(seconds, [get] * (REPEATS - 1) * (first < SLOW))])
    return replies[0].status_code


def _routes(resolver: URLResolver, prefix: str = "") -> Iterator[str]:
    for entry in resolver.url_patterns:
        route = f"{prefix}{entry.pattern}"
        yield from _routes(entry, route) if isinstance(entry, URLResolver) else [route]


def _filled(route: str, values: dict[str, Any]) -> set[str]:
    template = "/" + PARAMETER.sub(r"{\1}", route)
    known = defaultdict(lambda: NO_SUCH_ID, {name: value for name, value in values.items() if value})
    return {template.format_map(known | {"extension": extension}) for extension in ("jsonl", "csv")}


def _samples(collection: Collection) -> dict[str, Any]:
    """A value for each parameter of the routes."""
    admin, member = User.objects.get(username="admin"), collection.members.first()
    rows = {
        "item_id": collection.items.filter(state=Item.State.DECIDED).last(),
        "job_id": collection.jobs.filter(kind="import").last(),
        "decision_id": collection.decisions.last(),
        "document_id": collection.articles.last(),
        "label_id": collection.labels.first(),
        "product_id": collection.products.first(),
        "pair_id": collection.duplicates.first(),
        "batch_id": collection.batches.last(),
        "query_id": collection.saved_queries.first(),
        "webhook_id": collection.webhooks.first(),
        "upload": staging.stage(collection, admin, demo_file("abstracts.csv"), "abstracts.csv"),
        "member_id": member,
        "person_id": member and member.user,
        "token_id": admin.tokens.first(),
    }
    return {name: row and row.pk for name, row in rows.items()} | {
        "slug": collection.slug,
        "number": collection.quick_version,
        "username": member and member.user.username,
        "queue": "second-look",
        "scope": "abstracts",
        "key": built_in_rules()[0].key,
        "secret": member and issue_password_link(member.user).split("/")[-2],
    }
