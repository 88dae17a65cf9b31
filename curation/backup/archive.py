"""A backup is a ZIP file: a manifest, each table as JSON Lines, and the data folder's files.

Its tables are those of the migrations that the manifest names, not of today's models. So a later release
can build the same tables, fill them, and then migrate as it would in an upgrade.
"""

from dataclasses import dataclass

FORMAT = 1
MANIFEST = "litcurate-backup.json"
FOLDERS = ("models", "jobs", "uploads")


class BackupError(Exception):
    """In plain words."""


@dataclass(frozen=True)
class Manifest:
    format: int
    release: str
    created_at: str
    migrations: list[list[str]]  # App and name.
    tables: dict[str, dict]  # Each one's `columns`, its number of `rows`, and the `last_id` ever given out.
    files: list[str]


def table_entry(table: str) -> str:
    return f"tables/{table}.jsonl"
