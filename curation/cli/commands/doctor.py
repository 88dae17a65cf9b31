"""`litcurate doctor`: what is wrong, and how to mend it. It changes nothing, and downloads nothing."""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from django.conf import settings
from django.db import Error, connection
from django.urls import reverse
lazy import torch

from classifiers.neural import encoders
from classifiers.tasks.registry import TASKS
from curation.accounts.services import needs_first_admin
from curation.accounts.sign_on.services import current_provider
from curation.backup.schema import pending_migrations
from curation.celery import IS_EMBEDDED, broker_connection
from curation.cli.database import why_unusable
from curation.database.outages import storage_problem
from curation.database.requirements import why_unsuitable
from curation.home import local_url
from curation.jobs.models import SCHEDULER, Queue, Worker
from curation.jobs.storage import database_problem, folder_problem
from curation.learning.models import ModelVersion
from curation.learning.registry.versions import is_whole
from curation.logs import redact
lazy from classifiers.neural.device import gpu_problem
lazy from curation.accounts.sign_on.protocol import settings_problem

OK, NOTE, PROBLEM = "ok", "note", "PROBLEM"
LEAST_FREE = 1e9
COMFORTABLY_FREE = 5e9  # A base-size encoder, with a training's checkpoints.


class Finding(NamedTuple):
    level: str
    text: str
    remedy: str = ""


def doctor() -> None:
    """Print a line for each check, and exit with 1 if any found a problem."""
    levels = []

    def report(subject: str, finding: Finding) -> None:
        levels.append(finding.level)
        print(f"{finding.level:8}{subject:10}{redact(finding.text)}", flush=True)
        if finding.remedy:
            print(f"{'':18}{finding.remedy}")

    report("Database", database := _database())
    report("Broker", _broker())
    if database.level == OK:
        report("Workers", _workers())
        report("Models", _models())
        report("Admin", _admin())
    if settings.SIGN_ON:
        report("Sign-on", _sign_on())
    report("GPU", _gpu())
    for finding in _encoders():
        report("Encoder", finding)
    report("Disk", _disk())
    sys.exit(int(PROBLEM in levels))


def _database() -> Finding:
    is_sqlite = connection.vendor == "sqlite"
    name = f"{connection.display_name}, {connection.settings_dict['NAME']}"
    try:
        if reason := why_unsuitable():
            return Finding(PROBLEM, name, reason)
        pending = pending_migrations()
        unwritable = "" if pending else database_problem()
    except (Error, OSError) as error:
        remedy = storage_problem(error) or (
            "Check the file's permissions. If it is damaged: `litcurate restore FILE --replace`."
            if is_sqlite
            else "Start PostgreSQL, and check LITCURATE_DATABASE_URL."
        )
        return Finding(PROBLEM, f"It cannot be used: {_first_line(error)}", remedy)
    if reason := why_unusable() or unwritable:
        return Finding(PROBLEM, name, reason)
    if pending:
        remedy = "Run `litcurate migrate`, or `litcurate serve`, which does that first."
        return Finding(PROBLEM, f"{name}, lacks {len(pending)} migrations.", remedy)
    return Finding(OK, name)


def _broker() -> Finding:
    if IS_EMBEDDED:
        return Finding(OK, "Embedded")
    try:
        with broker_connection() as broker:
            return Finding(OK, broker.as_uri())
    except Exception as error:  # Each transport has its own errors.
        remedy = "Start Redis, and check LITCURATE_BROKER_URL. Review goes on meanwhile, and jobs wait."
        return Finding(PROBLEM, f"It cannot be used: {_first_line(error)}", remedy)


def _workers() -> Finding:
    served = Worker.served_queues()
    commands = {queue: f"worker {queue}" for queue in Queue.values} | {SCHEDULER: "scheduler"}
    if missing := [f"`litcurate {command}`" for queue, command in commands.items() if queue not in served]:
        remedy = "Start these, or everything with `litcurate serve`."
        return Finding(PROBLEM, f"Not running: {', '.join(missing)}.", remedy)
    return Finding(OK, "Every queue has one, and the scheduler runs.")


def _models() -> Finding:
    live = [version for version in ModelVersion.objects.select_related("collection") if version.is_live]
    if damaged := [f"version {each.number} of {each.collection.slug}" for each in live if not is_whole(each)]:
        remedy = "Check that every host shares one data folder. Then retrain or roll back on the Models page."
        return Finding(PROBLEM, f"Missing or damaged: {', '.join(damaged)}.", remedy)
    return Finding(OK, f"{len(live)} live, none damaged.")


def _admin() -> Finding:
    if needs_first_admin():
        remedy = "`litcurate link NAME --admin` prints a link for one."
        return Finding(NOTE, "No admin can sign in.", remedy)
    return Finding(OK, "An admin can sign in.")


def _sign_on() -> Finding:
    if problem := settings_problem():
        return Finding(PROBLEM, problem, "Meanwhile, `litcurate link NAME --keep-tokens` lets an admin in.")
    callback = (settings.PUBLIC_URL or local_url(settings.HOME)) + reverse("sign-on-callback")
    return Finding(OK, f"{current_provider().issuer} answers. It must allow the redirect URI {callback}")


def _gpu() -> Finding:
    if torch.cuda.is_available():
        if problem := gpu_problem():
            remedy = "Check `nvidia-smi`. For an older GPU, install a build of PyTorch for an earlier CUDA."
            return Finding(NOTE, problem, remedy)
        return Finding(OK, torch.cuda.get_device_name())
    if shutil.which("nvidia-smi"):
        remedy = (
            "Check `nvidia-smi`, CUDA_VISIBLE_DEVICES, and that the driver supports CUDA "
            f"{torch.version.cuda}."
            if torch.version.cuda
            else "Install PyTorch's CUDA build in place of this CPU build."
        )
        return Finding(NOTE, "There is an NVIDIA driver, but PyTorch finds no GPU.", remedy)
    return Finding(OK, "None on this host, so deep models train on the CPU.")


def _encoders() -> Iterator[Finding]:
    uses = {encoders.default_encoder(task): "Training needs it." for task in TASKS.values()}
    uses[settings.EMBEDDER] = "Without it, suggestions come from words alone."
    uses.setdefault(encoders.findings_embedder(settings.EMBEDDER), "Compliance findings need it.")
    for name, use in uses.items():
        source = encoders.resolve(name)
        if encoders.is_at_hand(name):
            yield Finding(OK, f"{source} loads with no network.")
        elif Path(source).is_absolute():
            yield Finding(PROBLEM, f"{source} holds no encoder. {use}", "Correct LITCURATE_EMBEDDER.")
        else:
            remedy = f"It is downloaded when first needed. To fetch it now: `hf download {source}`."
            yield Finding(NOTE, f"{source} is not cached. {use}", remedy)


def _disk() -> Finding:
    home = settings.HOME
    if problem := folder_problem():
        return Finding(PROBLEM, str(home), problem)
    free = shutil.disk_usage(home).free
    text = f"{free / 1e9:,.1f} GB free in {home}"
    if free < COMFORTABLY_FREE:
        remedy = "Free some space, or move the folder and set LITCURATE_HOME. Training can need 5 GB."
        return Finding(PROBLEM if free < LEAST_FREE else NOTE, text, remedy)
    if home.stat().st_mode & 0o007:
        return Finding(NOTE, f"{text}, which other users can open.", f"Run `chmod 700 {home}`.")
    return Finding(OK, text)


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__
