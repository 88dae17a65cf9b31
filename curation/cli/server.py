"""The commands that need the database."""

import gc
import os
import sys
import warnings
from argparse import Namespace

from celery.exceptions import SecurityWarning
from django.conf import settings
from django.utils.module_loading import import_string

from curation.accounts import services as accounts
from curation.accounts.models import User
from curation.celery import app
from curation.cli.database import migrate
from curation.cli.supervisor import Supervisor, announce, die_with_supervisor
from curation.jobs.models import SCHEDULER
from curation.jobs.presence import Heartbeat
from curation.jobs.scheduler import run_scheduler
from curation.web.errors import Refused

WORKER_NICENESS = {
    "instant": 0,
    "interactive": 5,
    "default": 5,
    "gpu": 15,
}  # Pages come first, and training last.
WARM_FOR = {"interactive": "refit", "default": "import"}  # So that no first job waits for its libraries.


def serve(arguments: Namespace) -> None:
    Supervisor(arguments.port).run()


def token(arguments: Namespace) -> None:
    print(accounts.issue_token(_user(arguments)))


def link(arguments: Namespace) -> None:
    print((settings.PUBLIC_URL or "http://127.0.0.1:8000") + accounts.issue_password_link(_user(arguments)))


def _user(arguments: Namespace) -> User:
    migrate()
    try:
        return accounts.ensure_user(arguments.user, admin=arguments.admin)
    except Refused as refusal:
        sys.exit(str(refusal))


def web(arguments: Namespace) -> None:
    from curation.cli.web_server import WebServer

    if not die_with_supervisor():
        announce(arguments.port)
    WebServer(arguments.host, arguments.port).run()


def worker(arguments: Namespace) -> None:
    from kombu.transport.sqlalchemy import Transport as SqlTransport

    die_with_supervisor()
    os.nice(WORKER_NICENESS[arguments.queue])
    if arguments.queue != "gpu":  # Idle library threads spin, and would take cores from the others.
        os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    warnings.filterwarnings("ignore", category=SecurityWarning)  # About pickles, which we do not accept.
    os.environ["CELERY_SKIP_CHECKS"] = "1"
    gc.set_threshold(
        20_000
    )  # Jobs make rows by the thousand; by default a fifth of their time is collection.
    SqlTransport.polling_interval = 0.25  # The embedded broker's; as an option, it would go to SQLAlchemy.
    if kind := WARM_FOR.get(arguments.queue):
        import_string(settings.JOB_RUNNERS[kind])
    Heartbeat(arguments.queue).start()
    # A solo worker does not fork, which CUDA requires, and its models stay warm.
    quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.worker_main(["--quiet", "worker", "--pool=solo", f"--queues={arguments.queue}", *quiet])


def scheduler(arguments: Namespace) -> None:
    die_with_supervisor()
    Heartbeat(SCHEDULER).start()
    run_scheduler()
