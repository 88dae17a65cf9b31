from django.contrib.auth.decorators import login_not_required
from django.db import Error
from django.http import HttpRequest, JsonResponse

from curation.jobs.models import SCHEDULER, Queue, Worker


@login_not_required
def healthz(request: HttpRequest) -> JsonResponse:
    """Ready once the database answers: review goes on, and jobs wait, while a worker is down."""
    try:
        served = Worker.served_queues()
    except Error:
        return JsonResponse({"database": False}, status=503)
    return JsonResponse(
        {"database": True, "workers": {queue: queue in served for queue in (*Queue.values, SCHEDULER)}}
    )
