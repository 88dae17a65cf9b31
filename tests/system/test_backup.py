"""Backups and upgrades, through the real commands. `python -m tests.stored.make` renews the fixture."""

import json
import shutil
import stat
import subprocess
import sys
import threading
import zipfile

import pytest

from curation.backup.archive import MANIFEST
from tests.articles import articles
from tests.system.harness import REPOSITORY, Site, wait_for

pytestmark = pytest.mark.own_database

FIXTURES = sorted((REPOSITORY / "tests" / "stored").glob("*.zip"))
LATEST = FIXTURES[-1]
LATER_MIGRATION = """
from django.db import migrations

class Migration(migrations.Migration):
    dependencies = [("library", "{}")]
    operations = [migrations.RenameField("label", "description", "guideline")]
"""


@pytest.fixture
def new_site(tmp_path_factory):
    def make(database_url=""):
        site = Site(tmp_path_factory.mktemp("site"), database_url)
        site.environment["PYTHONPATH"] = str(REPOSITORY)
        return site

    return make


def succeeds(site, *arguments):
    result = site.run(*map(str, arguments))
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()


def refusal(site, *arguments):
    result = site.run(*map(str, arguments))
    assert result.returncode == 1 and "Traceback" not in result.stderr, result.stderr
    return result.stderr


def check_is_whole(site, fixture):
    expected = json.loads(fixture.with_suffix(".json").read_text())
    command = [sys.executable, "-m", "tests.stored.facts", expected["token"]]
    assert json.loads(subprocess.check_output(command, env=site.environment)) == expected["facts"]


def rows_of(archive, table):
    with zipfile.ZipFile(archive) as packed:
        columns = json.loads(packed.read(MANIFEST))["tables"][table]["columns"]
        return [
            dict(zip(columns, json.loads(line), strict=True)) for line in packed.open(f"tables/{table}.jsonl")
        ]


def contents(archive):
    """But for the order of JSON keys, which PostgreSQL does not keep."""
    with zipfile.ZipFile(archive) as packed:
        manifest = json.loads(packed.read(MANIFEST))
        files = {name: packed.read(name) for name in manifest["files"]}

    def parsed(value):
        return json.loads(value) if str(value).startswith(("{", "[")) else value

    return files | {
        table: (about["last_id"], [{k: parsed(v) for k, v in row.items()} for row in rows_of(archive, table)])
        for table, about in manifest["tables"].items()
    }


def altered(path, change):
    with zipfile.ZipFile(LATEST) as packed:
        entries = {name: packed.read(name) for name in packed.namelist()}
    manifest = json.loads(entries[MANIFEST])
    change(manifest, entries)
    with zipfile.ZipFile(path, "w") as packed:
        for name, content in (entries | {MANIFEST: json.dumps(manifest)}).items():
            packed.writestr(name, content)
    return path


def files_of(site):
    return {path: path.read_bytes() for path in site.home.rglob("*") if path.is_file()}


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.stem)
def test_each_releases_data_opens_whole(new_site, fixture):
    succeeds(site := new_site(), "restore", fixture)
    check_is_whole(site, fixture)


@pytest.mark.parametrize("fixture", FIXTURES[:-1], ids=lambda path: path.stem)
def test_an_earlier_releases_data_opens_whole_on_postgresql(new_site, postgres_url, fixture):
    succeeds(site := new_site(postgres_url), "restore", fixture)
    check_is_whole(site, fixture)


def test_data_moves_in_all_four_directions_unchanged(new_site, postgres_url):
    archives, team = [LATEST], new_site(postgres_url)
    succeeds(team, "migrate")
    for site, flags in ((new_site(), []), (team, []), (team, ["--replace"]), (last := new_site(), [])):
        succeeds(site, "restore", archives[-1], *flags)
        archives.append(site.folder / f"{len(archives)}.zip")
        succeeds(site, "backup", archives[-1])
    assert all(contents(archive) == contents(archives[1]) for archive in archives[2:])
    assert stat.S_IMODE(archives[-1].stat().st_mode) == 0o600

    def break_a_reference(manifest, entries):
        entries["tables/accounts_user.jsonl"], manifest["tables"]["accounts_user"]["rows"] = b"", 0

    broken = altered(team.folder / "broken.zip", break_a_reference)
    for site in (team, last):
        assert "Nothing was changed" in refusal(site, "restore", broken, "--replace")
        check_is_whole(site, LATEST)


def test_nothing_is_overwritten_unasked_or_by_a_bad_archive(new_site):
    site = new_site()
    assert "no data to back up" in refusal(site, "backup", "empty.zip")
    succeeds(site, "restore", LATEST)
    archive = site.folder / succeeds(site, "backup", ".")
    before, whole = files_of(site), archive.read_bytes()
    assert "--replace" in refusal(site, "backup", archive)
    assert "--replace" in refusal(site, "restore", archive)

    def escape(manifest, entries):
        manifest["files"].append("models/../../escaped")
        entries["models/../../escaped"] = b"?"

    def lose_rows(manifest, entries):
        entries["tables/review_decision.jsonl"] = b""

    for change, message in (
        (lambda manifest, _: manifest.update(format=2), "newer"),
        (lambda manifest, _: manifest["migrations"].append(["library", "9999_later"]), "newer"),
        (escape, "outside"),
        (lose_rows, "damaged"),
    ):
        assert message in refusal(site, "restore", altered(site.folder / "bad.zip", change), "--replace")
    middle = len(whole) // 2
    for damaged in (whole[:middle], whole[:middle] + bytes(8) + whole[middle + 8 :]):
        archive.write_bytes(damaged)
        assert "damaged" in refusal(site, "restore", archive, "--replace")
    assert files_of(site) == before and not list(site.folder.rglob("escaped"))

    (site.home / "litcurate.sqlite3").write_bytes(b"ruined" * 1000)
    (site.home / "restore.unfinished").touch()
    assert "interrupted" in refusal(site, "token", "admin")
    succeeds(site, "restore", LATEST, "--replace")
    assert files_of(site).keys() == before.keys()


def test_a_backup_that_would_not_be_whole_says_so(new_site):
    succeeds(site := new_site(), "restore", LATEST)
    assert "no folder" in refusal(site, "backup", "unmounted/")
    shutil.rmtree(site.home / "models" / "1")
    assert "models/1/" in refusal(site, "backup", "rows.zip")
    assert rows_of(site.folder / "rows.zip", "review_decision")
    site.sql("ALTER TABLE library_label DROP COLUMN description")
    assert "no such column" in refusal(site, "backup", "wrong.zip")
    assert not list(site.folder.glob("wrong.zip*"))


def test_a_job_that_was_running_is_queued_again_without_blame(new_site):
    def start_it(manifest, entries):
        jobs = rows_of(LATEST, "jobs_job")
        for job in jobs:
            if job["state"] == "queued":
                job |= {"state": "running", "attempts": 3, "worker": "old:1:a", "claim": "0" * 32}
        entries["tables/jobs_job.jsonl"] = "\n".join(json.dumps([*job.values()]) for job in jobs)

    site = new_site()
    succeeds(site, "restore", altered(site.folder / "busy.zip", start_it))
    assert site.sql("SELECT attempts, claim FROM jobs_job WHERE state = 'queued'") == [(2, None)]


def test_a_restore_waits_for_workers_on_other_hosts(new_site, postgres_url):
    succeeds(site := new_site(postgres_url), "migrate")
    site.sql("INSERT INTO jobs_worker VALUES ('far:1:a', 'gpu', now() + '1 hour')")
    assert "every host" in refusal(site, "restore", LATEST, "--replace")


def test_a_later_release_upgrades_with_a_backup_and_the_earlier_one_then_keeps_off(new_site, tmp_path):
    migrations = shutil.copytree(REPOSITORY / "curation", tmp_path / "curation") / "library" / "migrations"
    last = max(migrations.glob("0*.py")).stem
    (migrations / "9999_later.py").write_text(LATER_MIGRATION.format(last))
    site, fresh, later = new_site(), new_site(), {"PYTHONPATH": f"{tmp_path}:{REPOSITORY}"}
    succeeds(site, "restore", LATEST)
    earlier, site.environment = site.environment, site.environment | later
    fresh.environment |= later
    succeeds(site, "token", "admin")
    succeeds(fresh, "restore", LATEST)
    for each in (site, fresh):
        guidelines = [text for (text,) in each.sql("SELECT guideline FROM library_label ORDER BY id")]
        assert guidelines == [row["description"] for row in rows_of(LATEST, "library_label")]

    site.environment = earlier
    for command in (
        ["serve", "--port", site.port],
        ["web", "--port", site.port],
        ["worker", "gpu"],
        ["migrate"],
    ):
        assert "newer Litcurate" in refusal(site, *command)
    (automatic,) = (site.home / "before-upgrades").iterdir()
    succeeds(site, "restore", automatic, "--replace")
    assert len(succeeds(site, "export", "covid").splitlines()) == 26


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_a_backup_during_imports_shows_one_moment(empty_site, new_site, request, database):
    site = empty_site
    site.environment["LITCURATE_EMBEDDER"] = "/nonexistent"
    if database == "postgresql":
        site.environment["LITCURATE_DATABASE_URL"] = request.getfixturevalue("postgres_url")
    site.serve()
    admin, stop = site.api("admin", "--admin"), threading.Event()
    admin.create_collection()

    def keep_importing():
        for first in range(1, 10**6, 20):
            admin.call("imports/", records=articles(20, first))
            if stop.wait(0.05):
                return

    (importer := threading.Thread(target=keep_importing)).start()
    try:
        wait_for(lambda: admin.read("items/", limit=1)["count"])
        succeeds(site, "backup", archive := site.folder / "live.zip")
    finally:
        stop.set()
        importer.join()
    assert "Stop all" in refusal(site, "restore", archive, "--replace")
    site.close()

    imports = [job for job in rows_of(archive, "jobs_job") if job["kind"] == "import"]
    created = sum(json.loads(job["result"]).get("created", 0) for job in imports)
    for table in ("library_article", "library_item", "review_decision", "exchange_arrival"):
        assert len(rows_of(archive, table)) == created > 0
    succeeds(copy := new_site(), "restore", archive)
    unfinished = [job for job in imports if job["state"] != "done"]
    assert len(list(copy.home.glob("jobs/*/upload"))) == len(unfinished)


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_a_token_that_was_revoked_since_stays_revoked_through_two_restores(new_site, request, database):
    site = new_site(request.getfixturevalue("postgres_url") if database == "postgresql" else "")
    imports = "from curation.accounts.services import *; admin = User.objects.get(username='admin')"
    succeeds(site, "restore", LATEST)
    succeeds(site, "shell", "-c", f"{imports}; revoke_token(admin, admin.tokens.get().pk)")
    for _ in range(2):
        assert "stay ended: revoked API tokens (1)" in succeeds(site, "restore", LATEST, "--replace")
    assert succeeds(site, "shell", "-v0", "-c", f"{imports}; print(admin.tokens.count())") == "0"


def test_a_documents_own_file_comes_back_with_a_backup(new_site):
    imports = "from curation.library.models import *; data = bytes(range(256)) * 512"
    succeeds(site := new_site(), "restore", LATEST)
    keep = "[Upload.objects.first().parts.create(data=data) for _ in range(20)]"
    succeeds(site, "shell", "-c", f"{imports}; {keep}")
    succeeds(copy := new_site(), "restore", site.folder / succeeds(site, "backup", "."))
    count = "print(sum(part.data == data for part in UploadPart.objects.all()))"
    assert succeeds(copy, "shell", "-v0", "-c", f"{imports}; {count}") == "20"
