"""The client for one server."""

import csv
import io
import os
from collections.abc import Mapping
from typing import Any, Self

from litcurate_client.collection import Collection
from litcurate_client.connection import Connection
from litcurate_client.jobs import wait_for
from litcurate_client.types import Job, Rejection


class Client:
    """Calls a Litcurate server. `url` and `token` default to LITCURATE_URL and LITCURATE_TOKEN.

    `timeout` is the seconds of silence after which a reply counts as lost. `progress` shows or hides the
    progress bars, which by default appear in a terminal or a notebook.
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        retries: int = 5,
        timeout: float = 300,
        progress: bool | None = None,
    ) -> None:
        url = os.environ.get("LITCURATE_URL", "") if url is None else url
        token = os.environ.get("LITCURATE_TOKEN", "") if token is None else token
        self._connection = Connection(url, token, retries=retries, timeout=timeout)
        self._progress = progress

    def __repr__(self) -> str:
        return f"Client({self._connection.url!r})"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def collection(self, slug: str) -> Collection:
        """Return a handle on a collection. This makes no call."""
        return Collection(self._connection, slug, self.wait)

    def create_collection(self, slug: str, name: str, **fields: Any) -> Collection:
        """Create a collection from a `scheme`, `labels` or a `kind`."""
        self.call("POST", "collections/", {"slug": slug, "name": name, **fields})
        return self.collection(slug)

    def wait(self, job: Job | int, *, timeout: float | None = None) -> Job:
        """Wait until a job is done, and return it. Raise `JobFailed` if it fails or is cancelled."""
        job_id = job["id"] if isinstance(job, dict) else job
        return wait_for(self._connection, job_id, progress=self._progress, timeout=timeout)

    def rejected(self, job: Job | int) -> list[Rejection]:
        """List all the records that an import rejected."""
        file = io.BytesIO()
        self._connection.download(f"jobs/{job['id'] if isinstance(job, dict) else job}/rejected.csv", file)
        rows = csv.DictReader(io.TextIOWrapper(file, "utf-8-sig", newline=""))
        return [Rejection(position=row["position"], reason=row["reason"]) for row in rows]

    def call(self, method: str, path: str, body: Mapping[str, Any] | None = None, **query: Any) -> Any:
        """Make any other call, by its path under /api/v1/, and return its JSON."""
        return self._connection.call(method.upper(), path, body, query=query)
