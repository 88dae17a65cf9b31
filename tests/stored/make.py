"""Writes this release's stored-data fixture: `python -m tests.stored.make`.

Run it again whenever the migrations change before a release. A released fixture is never touched again.
"""

import json
import os
import socket
from importlib.metadata import version
from pathlib import Path

import django
from django.conf import global_settings, settings

from tests.articles import articles, as_csv, true_label, unlabelled
from tests.promotions import LEAFLET, sentences
from tests.stored.facts import PASSWORD, Caller, facts
from tests.stored.later_features import add_later_features

AWKWARD = {
    "title": "Ménière’s <b>μ</b> 100% %s \\N 😷",
    "abstract": "One line.\nAnother,\twith \\ and ' and \".",
    "authors": ["Ødegård Å"],
    "year": 2021,
}


def main():
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    socket.gethostname = lambda: "host"  # Workers are named after it, in rows that the fixture keeps.
    django.setup()
    settings.PASSWORD_HASHERS = global_settings.PASSWORD_HASHERS
    from curation.backup.saving import save
    from curation.cli.database import migrate

    migrate()
    token = fill()
    release = ".".join(version("litcurate").split(".")[:2])
    archive = Path(__file__).with_name(f"{release}.zip")
    save(archive)
    archive.chmod(0o644)
    expected = {"token": token, "facts": facts(token)}
    archive.with_suffix(".json").write_text(json.dumps(expected, separators=(",", ":")) + "\n")


def fill():
    from django.core.files.uploadedfile import SimpleUploadedFile

    from curation.accounts.services import ensure_user, issue_token, set_password
    from curation.jobs.models import Job
    from curation.jobs.running import run_job
    from curation.learning import schedule

    user = ensure_user("admin", admin=True)
    set_password(user, PASSWORD)
    token = issue_token(user)
    admin = Caller(token)

    def finish(path, **body):
        job = admin.post(path, **body)["id"]
        run_job(job)
        assert Job.objects.get(pk=job).state == "done"
        return job

    def catch_up(**only):
        schedule.enqueue_due_work()
        while job := Job.objects.filter(state="queued", **only).order_by("kind").first():
            run_job(job.pk)
            schedule.enqueue_due_work()

    admin.post("collections/", slug="covid", name="COVID", scheme="litcovid")
    finish("collections/covid/imports/", records=[*articles(18), *unlabelled(8, 101), AWKWARD, {"year": 1}])
    admin.post("collections/covid/merges/", keep=19, drop=20)
    admin.post("collections/covid/queries/", query="masks", since="2024-02-29", paused=True)
    admin.post("collections/", slug="copy", name="Copy", scheme="compliance")
    finish("collections/copy/imports/", records=sentences()[::5])
    finish("collections/copy/documents/", text=LEAFLET)
    add_later_features(admin, finish)
    # Its ids stay spent.
    finish(f"jobs/{finish('collections/covid/imports/', records=articles(3, 201))}/undo/")
    catch_up(kind="refit")
    for number in range(3):
        item = admin.post("collections/covid/next/")
        labels = [true_label(item)] if item["pmid"] else []
        decision = admin.post(
            "collections/covid/decisions/", item=item["id"], labels=labels, key=f"k{number}"
        )
    admin.post(f"collections/covid/decisions/{decision['id']}/undo/")
    catch_up()
    admin.post("collections/covid/imports/", records=articles(2, 301))  # It is left queued.
    file = SimpleUploadedFile("later.csv", as_csv(articles(2, 401)))
    assert admin.client.post("/api/v1/collections/covid/imports/preview/", {"file": file}).status_code == 200
    return token


if __name__ == "__main__":
    main()
