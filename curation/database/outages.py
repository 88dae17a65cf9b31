"""Telling a database that is down, full or locked from a mistake in a query."""

from django.db import DatabaseError, InterfaceError, OperationalError


def is_outage(error: BaseException | None) -> bool:
    if error is None or type(error) not in (DatabaseError, InterfaceError, OperationalError):
        return False
    cause = error.__cause__  # The driver's own error.
    return cause is not None and getattr(cause, "sqlite_errorname", "") != "SQLITE_ERROR"
