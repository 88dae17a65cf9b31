"""Letting curators in between the batches of a long job."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.utils import timezone

from curation.review.models import Lease

STILL_REVIEWING = timedelta(seconds=30)
PAUSE = 2  # Times the batch's length.


@contextmanager
def giving_way() -> Iterator[None]:
    """Goes around a batch's transaction, and pauses after it while anyone is reviewing."""
    started = time.monotonic()
    yield
    held = time.monotonic() - started
    served_at = Lease.objects.order_by("-pk").values_list("served_at", flat=True).first()
    if served_at and timezone.now() - served_at < STILL_REVIEWING:
        time.sleep(PAUSE * held)
