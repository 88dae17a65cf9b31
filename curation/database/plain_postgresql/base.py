"""Compiling a query over a large collection takes PostgreSQL longer than running it."""

from django.db.backends.postgresql import base


class DatabaseWrapper(base.DatabaseWrapper):
    def init_connection_state(self) -> None:
        super().init_connection_state()
        with self.connection.cursor() as cursor:  # Not an option of the connection, which poolers refuse.
            cursor.execute("SET jit = off")
