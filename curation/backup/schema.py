"""Which migrations a database has had, and the tables that follow from them."""

from collections.abc import Iterable

from django.apps.registry import Apps
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model

from curation.backup.archive import Migration

LEFT_OUT = (  # Of no use on another day.
    *("django_session", "jobs_worker", "accounts_passwordattempt"),
    *("monitoring_knownworker", "monitoring_jobcount"),  # Prometheus expects a counter to restart at zero.
)


def applied_migrations() -> set[Migration]:
    return set(MigrationRecorder(connection).applied_migrations())


def known_migrations() -> set[Migration]:
    return set(MigrationLoader(None).graph.nodes)


def pending_migrations() -> set[Migration]:
    return known_migrations() - applied_migrations()


def apps_after(migrations: Iterable[Migration]) -> Apps:
    return MigrationLoader(None).graph.make_state(list(migrations), at_end=True, real_apps=set()).apps


def stored_models(migrations: Iterable[Migration]) -> list[type[Model]]:
    """Return the models to back up, as those migrations left them.

    Each comes after those that it refers to, as triggers expect.
    """
    seen: set[type[Model]] = set()
    ordered = []

    def visit(model: type[Model]) -> None:
        if model not in seen:
            seen.add(model)
            for field in model._meta.local_fields:
                if isinstance(field.related_model, type):
                    visit(field.related_model)
            ordered.append(model)

    for model in apps_after(migrations).get_models(include_auto_created=True):
        visit(model)
    return [model for model in ordered if model._meta.managed and model._meta.db_table not in LEFT_OUT]
