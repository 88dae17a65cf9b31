import sys

from django.conf import settings
from django.core.management import call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock


def migrate() -> None:
    try:
        with FileLock(settings.HOME / "migrate.lock"):  # `token` may be run while `serve` is starting.
            executor = MigrationExecutor(connection)
            if executor.migration_plan(executor.loader.graph.leaf_nodes()):
                call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
    except OperationalError as error:
        sys.exit(f"The database cannot be used: {error}")
