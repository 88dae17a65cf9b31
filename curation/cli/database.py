"""Getting the data ready for a command, or refusing to touch it."""

import fcntl
import os
import sys
from contextlib import suppress

from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, connection
from filelock import FileLock

from classifiers.hardware.machine import Machine
from curation.backup.archive import BackupError
from curation.backup.restoring import unfinished_marker
from curation.backup.saving import is_set_up, save
from curation.backup.schema import applied_migrations, known_migrations, pending_migrations
from curation.database.outages import storage_problem
from curation.database.requirements import why_unsuitable
from curation.home import note_embedder, upgrade_backups

KEPT_UPGRADE_BACKUPS = 2
NEWER = (
    "A newer Litcurate has changed this database, so this one will not touch it. Install the newer one "
    "again, or go back to a backup with `litcurate restore FILE --replace`."
)
UNFINISHED = "A restore was interrupted. Run it again: `litcurate restore FILE --replace`."


def lock_data(*, alone: bool = False) -> None:
    """Share the data folder's lock until this process ends. A restore takes it `alone`."""
    lock = os.open(settings.HOME / "in-use.lock", (os.O_RDWR if alone else os.O_RDONLY) | os.O_CREAT, 0o600)
    try:
        fcntl.flock(lock, (fcntl.LOCK_EX if alone else fcntl.LOCK_SH) | fcntl.LOCK_NB)
    except BlockingIOError:
        sys.exit(
            f"Litcurate is running on {settings.HOME}. Stop all of its processes first."
            if alone
            else "A restore is under way. Wait for it to end."
        )


def why_unusable() -> str:
    if unfinished_marker().exists():
        return UNFINISHED
    with suppress(DatabaseError):  # Each command has its own way with a database that is down.
        if applied_migrations() - known_migrations():
            return NEWER
    return ""


def open_data() -> None:
    lock_data()
    if reason := why_unusable():
        sys.exit(reason)
    connection.close()


def refuse_unsuitable() -> None:
    """Exit if the database lacks what Litcurate needs. A backup skips this, since it is the way out."""
    with suppress(DatabaseError):
        if reason := why_unsuitable():
            sys.exit(reason)


def refuse_unmigrated() -> None:
    """Exit if migrations are pending. Processes started one by one leave them to `litcurate migrate`."""
    refuse_unsuitable()
    with suppress(DatabaseError):
        if pending_migrations():
            sys.exit("The database is not ready for this version. Run `litcurate migrate` first.")
    connection.close()


def migration_lock() -> FileLock:
    refuse_unsuitable()
    return FileLock(settings.HOME / "migrate.lock")  # `token` may be run while `serve` is starting.


def migrate(*, back_up: bool = True) -> None:
    try:
        with migration_lock():
            if pending_migrations():
                if not is_set_up():
                    _choose_embedder()
                if back_up:
                    back_up_before_upgrade()
                call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
    except DatabaseError as error:
        sys.exit(storage_problem(error) or f"The database cannot be used: {error}")


def _choose_embedder() -> None:
    """Give a new installation the best embedder for its hardware. A later change would embed all again."""
    if os.environ.get("LITCURATE_EMBEDDER"):
        return
    if (best := Machine.here().best_embedder()) != settings.EMBEDDER:
        note_embedder(settings.HOME, best)


def back_up_before_upgrade() -> None:
    if connection.vendor != "sqlite" or not pending_migrations() or not is_set_up():
        return
    # Named by the migrations so far, so that an upgrade that keeps failing cannot push out the good one.
    path = upgrade_backups(settings.HOME) / f"migration-{len(applied_migrations())}.zip"
    path.parent.mkdir(exist_ok=True)
    print(f"Backing up to {path} before upgrading the database.", file=sys.stderr)
    try:
        save(path)
    except BackupError as error:
        sys.exit(f"{error} The database was not upgraded.")
    for old in sorted(path.parent.glob("migration-*.zip"), key=os.path.getmtime)[:-KEPT_UPGRADE_BACKUPS]:
        old.unlink()
