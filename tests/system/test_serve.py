import os
import signal
import socket
import stat

import httpx
import psutil

from tests.articles import articles, unlabelled
from tests.system.harness import free_port, is_alive, wait_for
from tests.system.teamwork import review_everything_at_once


def test_defaults_are_private_and_ctrl_c_stops_everything(site):
    server = site.serve()
    assert site.setup_link().startswith(site.url)
    wait_for(lambda: all(httpx.get(f"{site.url}/healthz").json()["workers"].values()))
    family = psutil.Process(server.pid).children(recursive=True)
    listening = {c.laddr for p in family for c in p.net_connections() if c.status == psutil.CONN_LISTEN}
    assert listening == {("127.0.0.1", site.port)}
    for name in ("", "secret_key", "litcurate.sqlite3"):
        assert stat.S_IMODE((site.folder / "home" / name).stat().st_mode) & 0o077 == 0
    assert "URLconf" not in httpx.get(f"{site.url}/absent").text
    assert "already serving" in site.run("serve", "--port", str(free_port())).stderr

    os.killpg(server.pid, signal.SIGINT)
    assert server.wait(30) == 0
    wait_for(lambda: not any(map(is_alive, family)), 10)

    with socket.create_server(("127.0.0.1", site.port)):
        assert f"Port {site.port} cannot be used" in site.run("serve", "--port", str(site.port)).stderr


def test_decisions_and_jobs_survive_kill_9(site):
    server = site.serve()
    admin = site.api("admin", "--admin")
    admin.create_collection()
    admin.finish(admin.call("imports/", records=unlabelled(60)))
    wait_for(lambda: admin.live_version("quick")["examples"] == 0)
    decided = review_everything_at_once(site, admin, curators=4)
    assert len(decided) == 60

    family = psutil.Process(server.pid).children(recursive=True)
    web = [process for process in family if "web" in process.cmdline()]
    assert not any("torch" in mapped.path for process in web for mapped in process.memory_maps())

    job = admin.call("imports/", records=articles(10_000, 1000))
    wait_for(lambda: admin.job(job)["result"].get("created"))
    for process in web:
        process.kill()
    server.kill()
    wait_for(lambda: not any(map(is_alive, family)), 10)

    site.serve()
    assert admin.finish(job)["created"] == 10_000
    assert admin.read("items/")["count"] == 10_060
    assert {item["id"]: item["labels"] for item in admin.read("items/", limit=60)["results"]} == decided


def test_a_dead_worker_is_restarted(site):
    server = site.serve()
    (worker,) = [child for child in psutil.Process(server.pid).children() if "default" in child.cmdline()]
    worker.kill()
    admin = site.api("admin", "--admin")
    admin.create_collection()
    assert admin.finish(admin.call("imports/", records=articles(2)))["created"] == 2
