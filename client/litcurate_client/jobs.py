"""Waiting for a job, and saying what an import left out."""

import time

from tqdm.auto import tqdm

from litcurate_client.connection import Connection, logger
from litcurate_client.errors import JobFailed, warn
from litcurate_client.types import Job

FIRST_PAUSE = 0.1
LONGEST_PAUSE = 2
BAR = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}{postfix}"


def wait_for(connection: Connection, job_id: int, *, progress: bool | None, timeout: float | None) -> Job:
    started = time.monotonic()
    pause = FIRST_PAUSE
    notice = ""
    job: Job = connection.call("GET", f"jobs/{job_id}/")
    with tqdm(
        desc=job["title"], total=1, bar_format=BAR, disable=progress if progress is None else not progress
    ) as bar:
        while True:
            bar.n = job["progress"]
            bar.set_postfix_str(job["step"])
            if job["state"] not in ("queued", "running"):
                break
            if job["notice"] not in ("", notice):  # Such as that no worker is running.
                logger.warning("Job %s: %s", job_id, notice := job["notice"])
            if timeout is not None and time.monotonic() - started > timeout:
                raise TimeoutError(
                    f"Job {job_id} is still {job['state']}, and goes on. {job['notice']}".strip()
                )
            time.sleep(pause)
            pause = min(1.5 * pause, LONGEST_PAUSE)
            job = connection.call("GET", f"jobs/{job_id}/")
    if job["state"] != "done":
        raise JobFailed(job)
    if job["kind"] == "import":
        _warn_of_losses(job)
    return job


def _warn_of_losses(job: Job) -> None:
    result = job["result"]
    notes = []
    if rejected := result.get("rejected"):
        examples = " ".join(
            f"{each['position']}: {each['reason']}" for each in result.get("rejections", [])[:3]
        )
        notes.append(f"Rejected records: {rejected:,}. {examples} `client.rejected({job['id']})` lists them.")
    if overruled := result.get("overruled"):
        notes.append(
            f"Records whose articles keep other labels, since a stronger decision stands: {overruled:,}."
        )
    if without_pmid := result.get("without_pmid"):
        notes.append(f"Records stored without their PMID, since another work has it: {without_pmid:,}.")
    if left_out := result.get("left_out"):
        notes.append(f"Left out: {'; '.join(left_out)}")
    for note in filter(None, [*notes, *result.get("guesses", []), result.get("trouble")]):
        warn(f"Job {job['id']} ({job['title']}): {note}")
