"""Kombu's SQLite transport as a worker uses it: it costs nothing while idle, and its file does not grow."""

import sqlite3
from queue import Empty
from typing import Any

from kombu.transport import sqlalchemy
from sqlalchemy.exc import IntegrityError


class Channel(sqlalchemy.Channel):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._watcher = sqlite3.connect(self.session.bind.url.database, timeout=60)
        self._empty_at: dict[str, int] = {}

    def _get_or_create(self, queue: str) -> Any:
        try:
            return super()._get_or_create(queue)
        except IntegrityError:  # Another process has just made this queue. Kombu guards only against threads.
            self.session.rollback()
            return super()._get_or_create(queue)

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        # This moves when another connection commits, and takes a hundredth of the time of a look.
        (version,) = self._watcher.execute("PRAGMA data_version").fetchone()
        if self._empty_at.get(queue) == version:
            raise Empty
        try:
            return super()._get(queue)
        except Empty:
            self._empty_at[queue] = version
            self._query_all(queue).filter_by(visible=False).delete(synchronize_session=False)
            self.session.commit()
            raise

    def close(self) -> None:
        super().close()
        self._watcher.close()


class Transport(sqlalchemy.Transport):
    Channel = Channel
    polling_interval = 0.1
