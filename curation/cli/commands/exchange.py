"""Importing into a collection, and exporting from it. Neither needs a running server."""

import gc
import json
import sys
import time
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from curation.accounts.models import User
from curation.cli.database import migrate
from curation.exchange.exports.streams import export_items, export_log
from curation.exchange.formats.writers.registry import WRITERS
from curation.exchange.imports.params import ImportResult
from curation.exchange.imports.services import import_file
from curation.jobs.models import Job
from curation.jobs.running import run_job
from curation.jobs.services import cancel
from curation.library.access import has_role
from curation.library.models import Collection, Role
from curation.review.search.serializers import ItemSearchSerializer
from curation.web.errors import Refused

IMPORT_CHOICES = ("label", "ignore_labels", "fetch_abstracts", "encoding", "decisions", "source_name")
SEARCH = tuple(ItemSearchSerializer().fields)


def import_files(arguments: Namespace) -> None:
    """Import each file, and print one JSON line for it. The others still go in if one fails."""
    collection, user = _collection_and_user(arguments, Role.MANAGER)
    choices = {name: getattr(arguments, name) for name in IMPORT_CHOICES}
    failed = False
    with _errors_exit():
        for path in arguments.files:
            path.stat()  # A mistyped name is found before anything is imported.
        for path in arguments.files:
            with path.open("rb") as file:
                job = import_file(collection, user, file, path.name, mapping=dict(arguments.map), **choices)
            _finish(job)
            for position, reason in job.rejected_records.values_list("position", "reason").iterator():
                print(f"{path}: left out {position}: {reason}", file=sys.stderr)
            result: ImportResult = job.result
            for note in [*result.get("guesses", []), *result.get("left_out", [])]:
                print(f"{path}: {note}", file=sys.stderr)
            if job.state != Job.State.DONE:
                failed = True
                print(f"{path}: {job.error or 'The import was cancelled.'}", file=sys.stderr)
            counts = {name: value for name, value in result.items() if isinstance(value, int)}
            print(json.dumps({"file": str(path), "job": job.pk, "state": job.state, **counts}), flush=True)
    sys.exit(int(failed))


def _finish(job: Job) -> None:
    """Run the job here, unless a worker gets to it first."""
    try:
        while job.is_active:
            run_job(job.pk)
            job.refresh_from_db()
            time.sleep(0.3 if job.is_active else 0)
    except KeyboardInterrupt:
        cancel(job)
        raise
    job.remove_folder()


def export(arguments: Namespace) -> None:
    collection, user = _collection_and_user(arguments, Role.CURATOR if arguments.log else Role.READER)
    to_reader = not has_role(user, collection, Role.CURATOR)
    out: Path | None = arguments.out
    extension = arguments.format or (_format_of(out) if out else "jsonl")
    given = {name: value for name in SEARCH if (value := getattr(arguments, name))}
    search = ItemSearchSerializer(data=given)
    if not search.is_valid():
        problems = (f"--{name.replace('_', '-')}: {errors[0]}" for name, errors in search.errors.items())
        sys.exit(" ".join(problems))
    with _errors_exit():
        if arguments.log and search.validated_data:
            raise Refused("The decision log is exported whole: leave out the search.")
        content, _ = (
            export_log(collection, user, extension)
            if arguments.log
            else export_items(collection, extension, to_reader=to_reader, **search.validated_data)
        )
        if out is None:
            sys.stdout.buffer.writelines(content)
            return
        with out.open("wb") as file:
            file.writelines(content)


def _format_of(path: Path) -> str:
    return max((name for name in WRITERS if path.name.lower().endswith(f".{name}")), key=len, default="")


def _collection_and_user(arguments: Namespace, role: Role) -> tuple[Collection, User]:
    migrate()
    gc.set_threshold(20_000)  # As in the workers: rows are made by the thousand.
    collection = Collection.objects.filter(slug=arguments.slug).first()
    if collection is None:
        known = ", ".join(Collection.objects.order_by("slug").values_list("slug", flat=True)) or "none"
        sys.exit(f"There is no collection “{arguments.slug}”. There are: {known}.")
    wanted = {"username__iexact": arguments.user} if arguments.user else {"is_superuser": True}
    user = User.objects.filter(**wanted, is_active=True).order_by("pk").first()
    if user is None or not has_role(user, collection, role):
        sys.exit(f"Name a {role} of this collection with --user.")
    return collection, user


@contextmanager
def _errors_exit() -> Iterator[None]:
    try:
        yield
    except Refused as refusal:
        sys.exit(str(refusal))
    except BrokenPipeError:  # `head` has had enough.
        sys.exit(1)
    except OSError as error:
        if not error.filename:  # Such as a full disk, which `main` explains.
            raise
        sys.exit(f"{error.filename}: {error.strerror}")
