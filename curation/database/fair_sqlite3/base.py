"""SQLite has no queue: a writer that finds it busy sleeps ever longer, while newcomers slip in ahead.

So writers first wait for a file lock, which the kernel hands on at once, and frees when its holder dies.
SQLite's own lock still guards the data.
"""

import fcntl
from collections.abc import Callable
from io import FileIO
from typing import Any

from django.db.backends.sqlite3 import base

WRITES = ("INSERT", "UPDATE", "DELETE", "VACUUM")


class DatabaseWrapper(base.DatabaseWrapper):
    in_background = False  # Workers queue among themselves first, so a curator waits for one batch at most.

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._locks: list[FileIO] = []
        self.execute_wrappers.append(self._take_turn_for_lone_write)

    def _start_transaction_under_autocommit(self) -> None:
        try:
            self._take_turn()
            super()._start_transaction_under_autocommit()  # type: ignore[misc]
        except BaseException:
            self._end_turn()
            raise

    def _commit(self) -> None:
        super()._commit()  # type: ignore[misc]
        self._end_turn()  # After a failed commit, Django rolls back.

    def _rollback(self) -> None:
        try:
            super()._rollback()  # type: ignore[misc]
        finally:
            self._end_turn()

    def _close(self) -> None:
        try:
            super()._close()  # type: ignore[misc]
        finally:
            self._end_turn()

    def _take_turn_for_lone_write(self, execute: Callable[..., Any], sql: str, *arguments: Any) -> Any:
        if self._locks or not sql.startswith(WRITES):
            return execute(sql, *arguments)
        try:
            self._take_turn()
            return execute(sql, *arguments)
        finally:
            self._end_turn()

    def _take_turn(self) -> None:
        if self.is_in_memory_db():
            return
        for queue in ("background", "write") if self.in_background else ("write",):
            self._locks.append(FileIO(f"{self.settings_dict['NAME']}.{queue}.lock", "a"))
            fcntl.flock(self._locks[-1], fcntl.LOCK_EX)

    def _end_turn(self) -> None:
        while self._locks:
            self._locks.pop().close()
