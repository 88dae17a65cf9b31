"""The Celery app. The job row is the truth; a message only tells a worker to look at it."""

from celery import Celery
from django.conf import settings

RUN_JOB = "litcurate.run_job"

app = Celery("litcurate", include=["curation.jobs.tasks"])
app.conf.update(
    broker_url=settings.BROKER_URL,
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    task_ignore_result=True,
    task_publish_retry=False,  # The sweep rings again; a page must not wait for a broker that is down.
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_prefetch_multiplier=1,
    worker_redirect_stdouts=False,
)
