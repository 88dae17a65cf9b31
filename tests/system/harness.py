"""Real processes on free loopback ports."""

import os
import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import httpx
import psutil

REPOSITORY = Path(__file__).parents[2]
LITCURATE = str(Path(sys.executable).with_name("litcurate"))
PASSWORD = "plum-orbit-7"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if value := condition():
                return value
        time.sleep(0.2)
    raise AssertionError(f"Still waiting after {seconds} s")


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


class Site:
    """One installation: a data folder, a port, and the processes started for them."""

    def __init__(self, folder):
        self.folder, self.port, self.command = folder, free_port(), LITCURATE
        self.url, self.log = f"http://127.0.0.1:{self.port}", folder / "log"
        self.environment = os.environ | {"LITCURATE_HOME": str(folder / "home")}
        self.processes, self.clients = [], []

    def start(self, *arguments):
        with self.log.open("a") as log:
            options = {"stdout": log, "stderr": log, "stdin": subprocess.DEVNULL, "start_new_session": True}
            process = subprocess.Popen(
                [self.command, *arguments], cwd=self.folder, env=self.environment, **options
            )
        self.processes.append(process)
        return process

    def run(self, *arguments):
        command = [self.command, *arguments]
        return subprocess.run(command, cwd=self.folder, env=self.environment, capture_output=True, text=True)

    def serve(self):
        process = self.start("serve", "--port", str(self.port))
        self.wait_until_ready()
        return process

    def wait_until_ready(self):
        wait_for(lambda: httpx.get(f"{self.url}/healthz").status_code == 200, 60)

    def setup_link(self):
        return wait_for(lambda: re.search(r"http\S+/welcome/\S+", self.log.read_text()), 30)[0]

    def api(self, user, *flags):
        token = self.run("token", user, *flags).stdout.removesuffix("\n")
        headers = {"Authorization": f"Token {token}"}
        self.clients.append(Api(base_url=f"{self.url}/api/v1/", headers=headers, timeout=60))
        return self.clients[-1]

    def close(self):
        for client in self.clients:
            client.close()
        for process in self.processes:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


class Api(httpx.Client):
    def call(self, path, **body):
        reply = self.post(f"collections/covid/{path}", json=body)
        assert reply.is_success, reply.text
        return reply.json() if reply.content else None

    def read(self, path, **query):
        return self.get(f"collections/covid/{path}", params=query).raise_for_status().json()

    def create_collection(self):
        body = {"slug": "covid", "name": "COVID", "kind": "topics", "scheme": "litcovid"}
        self.post("collections/", json=body).raise_for_status()

    def job(self, job):
        return self.get(f"jobs/{job['id']}/").json()

    def finish(self, job):
        wait_for(lambda: self.job(job)["state"] not in ("queued", "running"))
        ended = self.job(job)
        assert ended["state"] == "done", ended
        return ended["result"]

    def upload(self, content, **fields):
        reply = self.post("collections/covid/imports/", files={"file": ("upload", content)}, data=fields)
        return self.finish(reply.raise_for_status().json())

    def live_version(self, kind):
        return next(
            (v for v in self.read("models/")["results"] if v["live"] and v["kind"] == kind),
            {"examples": None},
        )
