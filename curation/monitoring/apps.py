"""Connecting monitoring to the jobs and workers, which lie below it and so cannot call it."""

from django.apps import AppConfig
from django.db.models.signals import post_delete, post_save

from curation.jobs.signals import job_ended


class MonitoringConfig(AppConfig):
    name = "curation.monitoring"

    def ready(self) -> None:
        from curation.monitoring import recording  # Models cannot be imported until the apps have loaded.

        # Even without a token, which a worker on another host need not have.
        job_ended.connect(recording.count_job)
        post_save.connect(recording.note_worker_started, "jobs.Worker")
        post_delete.connect(recording.note_worker_gone, "jobs.Worker")
