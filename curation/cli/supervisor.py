"""`serve`: starts every process, restarts those that die, and takes them all down with it."""

import logging
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from http.client import HTTPConnection, HTTPException

from django.conf import settings
from django.db import Error, close_old_connections
from filelock import FileLock, Timeout

from curation.accounts.services import issue_password_link, needs_first_admin
from curation.celery import app
from curation.cli.database import migrate
from curation.jobs.models import Job, Queue
from curation.jobs.presence import worker_name
from curation.jobs.sweeping import release_dead_local_workers, release_worker

logger = logging.getLogger(__name__)

HOST = "127.0.0.1"
SUPERVISED = "LITCURATE_SUPERVISED"
SECONDS_BETWEEN_RESTARTS = 3


def announce(port: int) -> None:
    address = settings.PUBLIC_URL or f"http://{HOST}:{port}"
    print(f"Litcurate is running at {address}/ with its data in {settings.HOME}", flush=True)
    if needs_first_admin():
        print(
            f"Create the first admin with this one-time link: {address}{issue_password_link(None)}",
            flush=True,
        )


def die_with_supervisor() -> bool:
    """Standard input is a pipe from the supervisor, which closes however that process ends."""

    def watch() -> None:
        os.read(sys.stdin.fileno(), 1)
        os.killpg(0, signal.SIGKILL)

    if supervised := bool(os.environ.pop(SUPERVISED, "")):
        threading.Thread(target=watch, daemon=True).start()
    return supervised


class Child:
    def __init__(self, *arguments: str) -> None:
        self.arguments = arguments
        self.start()

    def start(self) -> None:
        self.started_at = time.monotonic()
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "curation.cli", *self.arguments],
            stdin=subprocess.PIPE,
            env=os.environ | {SUPERVISED: "1"},
            start_new_session=True,  # Ctrl-C reaches only the supervisor, and each group can be ended whole.
        )

    def kill(self) -> None:
        """Whatever was acknowledged is committed, and jobs resume, so nothing needs a gentler end."""
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()

    def release_job(self, *, crashed: bool) -> None:
        with suppress(Error):  # The sweep does the same, only later.
            close_old_connections()
            release_worker(worker_name(self.process.pid), crashed=crashed)


class Supervisor:
    def __init__(self, port: int) -> None:
        self.port = port
        self.children: list[Child] = []
        self.stopping = False

    def run(self) -> None:
        try:
            with FileLock(settings.HOME / "serve.lock", timeout=2):
                self._prepare()
                self._supervise()
        except Timeout:
            sys.exit(f"Another Litcurate is already serving {settings.HOME}. Stop it, or set LITCURATE_HOME.")

    def _prepare(self) -> None:
        try:
            socket.create_server((HOST, self.port)).close()
        except OSError as error:
            cause = os.strerror(error.errno or 0)
            sys.exit(f"Port {self.port} cannot be used: {cause}. Choose another with --port, or make's PORT.")
        migrate()
        release_dead_local_workers()
        # The embedded broker never deletes a message, and the job rows say all that its file did.
        for file in settings.HOME.glob(f"{settings.EMBEDDED_BROKER.name}*"):
            file.unlink()
        Job.objects.filter(state=Job.State.QUEUED).update(rung_at=None)
        if settings.BROKER_URL.startswith("sqla+"):  # Its tables must exist before workers race to make them.
            with app.connection_for_write() as connection:
                for queue in Queue.values:
                    app.amqp.queues[queue].declare(channel=connection.default_channel)

    def _supervise(self) -> None:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
                signal.signal(number, lambda *_: setattr(self, "stopping", True))
        commands = [
            ("web", "--port", str(self.port)),
            ("scheduler",),
            *(("worker", queue) for queue in Queue.values),
        ]
        announced = False
        try:
            self.children.extend(Child(*command) for command in commands)
            while not self.stopping:
                if not announced and (announced := self._web_answers()):
                    announce(self.port)
                self._restart_the_dead()
                time.sleep(0.1)
        finally:
            for child in self.children:
                child.kill()
            for child in self.children:
                child.release_job(crashed=False)

    def _restart_the_dead(self) -> None:
        for child in self.children:
            if (
                child.process.poll() is not None
                and time.monotonic() > child.started_at + SECONDS_BETWEEN_RESTARTS
            ):
                logger.warning(
                    "`%s` ended with status %s; restarting it",
                    " ".join(child.arguments),
                    child.process.returncode,
                )
                child.kill()
                child.release_job(crashed=True)
                child.start()

    def _web_answers(self) -> bool:
        connection = HTTPConnection(HOST, self.port, timeout=5)
        try:
            connection.request("GET", "/healthz")
            return connection.getresponse().status == 200
        except (OSError, HTTPException):
            return False
        finally:
            connection.close()
