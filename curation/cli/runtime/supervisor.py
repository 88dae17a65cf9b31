"""`serve`: starts every process, restarts those that die, and takes them all down with it."""

import logging
import os
import signal
import socket
import sys
import threading
import time
from functools import partial
from http.client import HTTPConnection, HTTPException

from django.conf import settings
from filelock import FileLock, Timeout

from curation.accounts.services import issue_password_link, needs_first_admin
from curation.celery import IS_EMBEDDED, app, broker_connection
from curation.cli.database import migrate
from curation.cli.runtime.children import Child, release_tagged
from curation.jobs.models import Job, Queue
lazy from curation.accounts.sign_on.protocol import settings_problem

logger = logging.getLogger(__name__)

HOST = "127.0.0.1"
TAG = "serve-"


def announce(port: int) -> None:
    address = settings.PUBLIC_URL or f"http://{HOST}:{port}"
    print(f"Litcurate is running at {address}/ with its data in {settings.HOME}", flush=True)
    if needs_first_admin():
        link = address + issue_password_link(None)
        print(f"Create the first admin with this one-time link: {link}", flush=True)
    if settings.SIGN_ON and (problem := settings_problem()):  # It starts anyway, for tokens and for a rescue.
        logger.warning("Single sign-on will not work. %s", problem)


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
        print("Starting Litcurate. Its address appears here when it is ready.", flush=True)
        migrate()
        release_tagged(TAG, crashed=True)  # The lock is ours, so the children of an earlier `serve` are dead.
        # The job rows say all that the embedded broker's file did, and a crash may have damaged it.
        for file in settings.HOME.glob(f"{settings.EMBEDDED_BROKER.name}*"):
            file.unlink()
        Job.objects.filter(state=Job.State.QUEUED).update(rung_at=None)
        if IS_EMBEDDED:  # Its tables must exist before workers race to make them.
            with broker_connection() as broker:
                for queue in Queue.values:
                    app.amqp.queues[queue].declare(channel=broker.default_channel)

    def _supervise(self) -> None:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
                signal.signal(number, lambda *_: setattr(self, "stopping", True))
        workers = [("worker", queue) for queue in Queue.values]
        commands = [("web", "--port", str(self.port)), ("scheduler",), *workers]
        announced = False
        try:
            self.children.extend(Child(TAG, *command) for command in commands)
            while not self.stopping:
                if not announced and (announced := self._web_answers()):
                    announce(self.port)
                self._restart_failed()
                time.sleep(0.25 if announced else 0.1)
        finally:
            for child in self.children:
                child.kill()
            release_tagged(TAG, crashed=False)

    def _restart_failed(self) -> None:
        for child in self.children:
            if not (failure := child.failure()):
                continue
            logger.warning("`%s` %s; restarting it", " ".join(child.arguments), failure)
            child.kill()
            # In a thread, because another child that has stalled may hold the database's write lock.
            threading.Thread(target=partial(release_tagged, child.tag, crashed=True), daemon=True).start()
            child.start()

    def _web_answers(self) -> bool:
        web = HTTPConnection(HOST, self.port, timeout=5)
        try:
            web.request("GET", "/healthz")
            return web.getresponse().status in (200, 503)  # Pages can be read on a full disk.
        except OSError, HTTPException:
            return False
        finally:
            web.close()
