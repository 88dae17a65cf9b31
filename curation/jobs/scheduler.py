"""The scheduler's tick. It is no Celery task, so a busy queue or a lost broker cannot hold it up."""

import logging
import time

from django.conf import settings
from django.db import close_old_connections
from django.utils.module_loading import import_string

logger = logging.getLogger(__name__)

SECONDS_BETWEEN_TICKS = 0.5


def run_scheduler() -> None:
    steps = [import_string(path) for path in settings.SCHEDULER_STEPS]
    while True:
        for step in steps:
            try:
                close_old_connections()
                step()
            except Exception:
                logger.exception("The scheduler's step %s failed", step.__name__)
        time.sleep(SECONDS_BETWEEN_TICKS)
