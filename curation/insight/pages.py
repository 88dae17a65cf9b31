from django.http import HttpRequest, HttpResponse

from curation.jobs.models import SCHEDULER, Job, Worker
from curation.library.access import collection_for
from curation.library.pages import render_in
from curation.library.selectors import state_counts


def overview(request: HttpRequest, slug: str) -> HttpResponse:
    collection = collection_for(request, slug)
    jobs = collection.jobs.order_by("-pk")
    automatic = jobs.filter(created_by=None, state__in=[*Job.ACTIVE, Job.State.FAILED])
    return render_in(
        request,
        collection,
        "insight/overview.html",
        counts=state_counts(collection),
        scheduler_is_down=SCHEDULER not in Worker.served_queues(),
        jobs=[*automatic, *jobs.exclude(created_by=None)[:5]],
    )
