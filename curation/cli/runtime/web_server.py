"""The web server: gunicorn, with its settings."""

import ctypes
import gc
import platform
import sys
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import connections
from gunicorn.app.base import BaseApplication

from curation.celery import app
from curation.cli.runtime.watchdog import die_with_supervisor
from curation.monitoring.processes import share_metrics_between_processes

M_MMAP_THRESHOLD = -3  # These two are from glibc's malloc.h.
M_ARENA_MAX = -8


class WebServer(BaseApplication):
    def __init__(self, host: str, port: int) -> None:
        self.settings = {
            "bind": f"{host}:{port}",
            "workers": 2,
            "threads": 8,
            "preload_app": True,
            "keepalive": 75,  # Longer than clients keep an idle connection, or a call may meet it closing.
            "graceful_timeout": 5,
            "loglevel": "warning",
            "post_fork": lambda server, worker: die_with_supervisor(),  # They hold the port too.
            "control_socket_disable": True,
        }
        if platform.libc_ver()[0] == "glibc":  # Or each thread keeps the memory of its largest request.
            ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)
            ctypes.CDLL(None).mallopt(M_MMAP_THRESHOLD, 2**20)
        # A thread that holds the write lock must win the interpreter back after each of its queries.
        sys.setswitchinterval(0.001)
        super().__init__()

    def load_config(self) -> None:
        for name, value in self.settings.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        if settings.METRICS_TOKEN:
            share_metrics_between_processes()
        import curation.urls  # noqa: F401  Before the fork, so that no first request waits for it.

        app.connection_for_write().get_transport_cls()  # Imports the broker's library, and no more.
        connections.close_all()  # A connection must not be shared with the forked processes.
        application = get_wsgi_application()
        gc.freeze()  # So the forks keep sharing this memory, and no request pauses to have it scanned.
        return application
