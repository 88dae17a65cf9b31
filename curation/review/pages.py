from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from curation.jobs.models import Job
from curation.library.access import collection_for
from curation.library.models import Reason
from curation.library.pages import render_in
from curation.review.finding.pages import checkers_for
from curation.review.serializers import item_fields, with_details


def review(request: HttpRequest, slug: str) -> HttpResponse:
    collection = collection_for(request, slug)
    imports = collection.jobs.filter(kind="import", state__in=Job.ACTIVE)
    template = "compliance/review.html" if collection.is_compliance else "review/review.html"
    return render_in(request, collection, template, imports=imports, reasons=Reason.choices)


def item_detail(request: HttpRequest, slug: str, item_id: int) -> HttpResponse:
    collection = collection_for(request, slug)
    item = get_object_or_404(with_details(collection, collection.items.all()), pk=item_id)
    names = collection.label_names()
    # While an item is open, an answer that someone took back could still sway a blind decision.
    decisions = (
        item.decisions.filter(user=request.user.pk) if item.state == item.State.OPEN else item.decisions
    )
    history = [
        (decision, [names[label] for label in decision.labels])
        for decision in decisions.select_related("user", "job", "undone_by").order_by("-pk")
    ]
    return render_in(
        request,
        collection,
        "review/item.html",
        item=item_fields(item, names),
        history=history,
        merged=item.article.aliases.filter(record__isnull=False).values_list("record", flat=True),
        checkers=checkers_for(request, collection),
    )
