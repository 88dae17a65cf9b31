"""Request times add up over gunicorn's processes, and start afresh with the server."""

import os
import signal

import httpx
import psutil

from tests.metrics import BEARER, TOKEN, samples
from tests.system.harness import is_alive, wait_for


def test_every_process_counts_and_a_restart_begins_at_zero(site):
    def start():
        web = site.start("web", "--port", str(site.port), LITCURATE_METRICS_TOKEN=TOKEN)
        site.wait_until_ready()
        return psutil.Process(web.pid)

    def counted():
        text = httpx.get(f"{site.url}/metrics", headers=BEARER, timeout=60).raise_for_status().text
        assert samples(text, "litcurate_database_up") == {(): 1}
        return samples(text, "litcurate_request_duration_seconds_count").get(("GET", "/sign-in/", "2xx"), 0)

    def visit():
        for _ in range(5):
            httpx.get(f"{site.url}/sign-in/", timeout=60).raise_for_status()

    web = start()
    visit()
    assert counted() == 5
    first = wait_for(lambda: len(children := web.children()) == 2 and children)
    for process in first:  # So the next visits are certain to reach other processes.
        process.kill()
    wait_for(lambda: not set(first) & set(web.children()))
    visit()
    assert counted() == 10

    killed = [*web.children(), web]
    os.killpg(web.pid, signal.SIGKILL)
    wait_for(lambda: not any(map(is_alive, killed)))
    start()
    assert counted() == 0
