"""The commands that docker-compose.yml names, on real PostgreSQL and Redis."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
import yaml

from tests.articles import articles, as_csv, as_pubmed_xml, true_label
from tests.programs import program
from tests.system.harness import REPOSITORY, free_port, wait_for
from tests.system.teamwork import review_everything_at_once


@pytest.fixture
def postgres_url():
    initdb = program("initdb", folders=sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True))
    folder, port = tempfile.mkdtemp(), free_port()
    owner = {"user": "postgres"} if os.getuid() == 0 else {}  # PostgreSQL refuses to run as root.
    if owner:
        shutil.chown(folder, "postgres")

    def run(*command):
        subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL, **owner)

    pg_ctl = [Path(initdb).with_name("pg_ctl"), "-D", "data", "-l", "log"]
    run(initdb, "-D", "data", "-U", "litcurate", "-A", "trust", "-E", "UTF8", "--locale=C.UTF-8", "--no-sync")
    run(*pg_ctl, "-o", f"-h 127.0.0.1 -p {port} -k {folder} -F", "start")
    yield f"postgres://litcurate@127.0.0.1:{port}/postgres"
    run(*pg_ctl, "-m", "immediate", "stop")
    shutil.rmtree(folder)


@pytest.fixture
def redis_url(tmp_path):
    port = free_port()
    command = [program("redis-server"), "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as redis:
        yield f"redis://127.0.0.1:{port}"
        redis.kill()


def test_the_whole_loop(postgres_url, redis_url, site):
    site.environment |= {"LITCURATE_DATABASE_URL": postgres_url, "LITCURATE_BROKER_URL": redis_url}
    services = yaml.safe_load((REPOSITORY / "docker-compose.yml").read_text())["services"]
    local = {"0.0.0.0": "127.0.0.1", "8000": str(site.port)}
    commands = {
        name: [local.get(word, word) for word in service["command"][1:]]
        for name, service in services.items()
        if "command" in service
    }
    site.run(*commands.pop("migrate")).check_returncode()
    for command in commands.values():
        site.start(*command)
    site.wait_until_ready()
    assert site.setup_link()

    admin = site.api("admin", "--admin")
    admin.create_collection()
    assert admin.upload(as_csv(articles(30)))["created"] == 30
    assert admin.upload(as_csv(articles(30, 101)), ignore_labels="true")["created"] == 30
    twins = [admin.call("imports/", records=articles(5, 201), ignore_labels=True) for _ in range(2)]
    assert sum(admin.finish(job)["created"] for job in twins) == 5
    assert admin.upload(as_pubmed_xml(articles(5, 201)))["unchanged"] == 5

    def waiting():
        return [item for item in admin.read("items/", state="open")["results"] if not item["audit"]]

    wait_for(
        lambda: all(
            item["suggestion"] and item["suggestion"]["labels"] == [true_label(item)] for item in waiting()
        )
    )
    training = admin.call("trainings/", model="lwan")
    decided = review_everything_at_once(site, admin, curators=3)
    assert len(decided) == 35
    assert admin.finish(training)["metrics"]["imported"]["per_label"].keys() >= {"Treatment", "Diagnosis"}

    rows = [json.loads(line) for line in admin.get("collections/covid/export.jsonl").text.splitlines()]
    assert {row["id"]: row["labels"] for row in rows if row["checked_by_person"]} == decided
    wait_for(lambda: admin.live_version("quick")["examples"] == sum(not row["audit"] for row in rows))
    wait_for(lambda: {job["state"] for job in admin.read("jobs/")["results"]} == {"done"})
    with_masks = sum("masks" in f"{row['title']} {row['abstract']}".lower() for row in rows)
    assert admin.read("items/", q="mask")["count"] == with_masks > 0
    assert not list((site.folder / "home").glob("*.sqlite3"))


@pytest.mark.skipif(
    not os.environ.get("LITCURATE_TEST_REQUIRE_PROGRAMS"),
    reason="It repeats tests/app, so only .ci/run runs it.",
)
def test_the_apps_own_tests_pass_on_postgresql(postgres_url):
    command = [sys.executable, "-m", "pytest", "-q", "tests/app"]
    environment = os.environ | {"LITCURATE_TEST_DATABASE_URL": postgres_url}
    result = subprocess.run(command, cwd=REPOSITORY, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout[-5000:]
