from curation.celery import RUN_JOB, app
from curation.jobs import running
from curation.jobs.presence import Heartbeat


@app.task(name=RUN_JOB)
def run_job(job_id: int) -> None:
    Heartbeat.job_id = job_id
    try:
        running.run_job(job_id)
    finally:
        Heartbeat.job_id = None
