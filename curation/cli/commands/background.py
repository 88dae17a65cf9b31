"""The `worker` and `scheduler` commands."""

import gc
import os
import threading
import warnings
from argparse import Namespace
from contextlib import ExitStack, closing
from dataclasses import asdict
from typing import Any

from celery.exceptions import SecurityWarning
from django.conf import settings
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created
from django.utils.module_loading import import_string
from kombu.transport import TRANSPORT_ALIASES

from classifiers.hardware.machine import Machine
from curation.celery import IS_EMBEDDED, app
from curation.cli.runtime.spares import SpareWorkers, work_as_spare
from curation.cli.runtime.watchdog import die_with_supervisor
from curation.database.fair_sqlite3.base import DatabaseWrapper as FairSqlite
from curation.jobs.models import HOSTS, SCHEDULER, SILENCE_MEANS_DEAD
from curation.jobs.presence import Heartbeat
from curation.jobs.scheduler import Scheduler
lazy from curation.webhooks.sending import Sender

# Pages come first, and training last. Not by far: 2 gets two thirds of what another busy program gets, and 4
# two fifths. And curators wait while a starved worker holds the write lock.
NICENESS = {"instant": 0, "interactive": 2, "default": 2, "gpu": 4}
WARM_FOR = {"interactive": "refit", "default": "import"}  # So that no first job waits for its libraries.


def worker(arguments: Namespace) -> None:
    queue = arguments.hosted or arguments.queue
    if settings.LOW_PRIORITY and not arguments.spare:  # A spare has inherited it.
        os.nice(NICENESS[queue])
    die_with_supervisor()
    connection_created.connect(_never_hold_locks_for_long)
    FairSqlite.in_background = queue != "instant"
    if queue != "gpu":  # Idle library threads spin, and would take cores from the others.
        os.environ["OPENBLAS_NUM_THREADS"] = "1"
    if queue not in ("gpu", "instant"):  # Someone waits for a check, so its network gets every core.
        os.environ["OMP_NUM_THREADS"] = "1"
    gc.set_threshold(20_000)  # Jobs make rows by the thousand: collecting took a fifth of their time.
    if kind := WARM_FOR.get(queue):
        import_string(settings.JOB_RUNNERS[kind])
    if arguments.spare:
        Heartbeat(queue=None).start()
        work_as_spare(queue)
        return
    if queue == "gpu":
        Machine.here()  # Its imports must not race with those of the first job.
    Heartbeat(queue, arguments.alive_file, lambda: asdict(Machine.here()) if queue == "gpu" else None).start()
    with ExitStack() as stack:
        for spared in (queue, *(hosted for hosted, host in HOSTS.items() if host == queue)):
            stack.enter_context(closing(SpareWorkers(spared))).start()
        _consume(queue)


def _consume(queue: str) -> None:
    warnings.filterwarnings("ignore", category=SecurityWarning)  # About pickles, which we do not accept.
    os.environ["CELERY_SKIP_CHECKS"] = "1"
    if IS_EMBEDDED:
        TRANSPORT_ALIASES["sqla"] = "curation.jobs.embedded_broker:Transport"
    # A solo worker does not fork, which CUDA requires, and its models stay warm.
    quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.worker_main(["--quiet", "worker", "--pool=solo", f"--queues={queue}", *quiet])


def scheduler(arguments: Namespace) -> None:
    die_with_supervisor()
    connection_created.connect(_never_hold_locks_for_long)
    FairSqlite.in_background = True
    heartbeat = Heartbeat(SCHEDULER, arguments.alive_file)
    heartbeat.start()
    threading.Thread(target=Sender().run, daemon=True).start()
    Scheduler(heartbeat).run()


def _never_hold_locks_for_long(connection: BaseDatabaseWrapper, **_: Any) -> None:
    """Have PostgreSQL end idle transactions, so that a stalled host cannot keep a collection locked."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            limit = f"{SILENCE_MEANS_DEAD.total_seconds() / 3}s"
            cursor.execute("SET idle_in_transaction_session_timeout = %s", [limit])
