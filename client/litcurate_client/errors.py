"""What the client raises and warns of. None of these holds the request, which holds the token."""

import warnings
from pathlib import Path

from litcurate_client.types import Job


class LitcurateError(Exception):
    """The base of the client's errors."""


class ApiError(LitcurateError):
    """The server refused a call. `problems` says why, by field, and `retry_after` is in seconds."""

    def __init__(
        self, status: int, detail: str, problems: dict[str, str], retry_after: float | None = None
    ) -> None:
        super().__init__(status, detail, problems, retry_after)
        self.status = status
        self.detail = detail
        self.problems = problems
        self.retry_after = retry_after

    def __str__(self) -> str:
        return f"{self.detail} (HTTP {self.status})"


class NoReply(LitcurateError):
    """No whole reply came. If the call was `sent`, the server may have carried it out."""

    def __init__(self, message: str, sent: bool) -> None:
        super().__init__(message, sent)
        self.sent = sent

    def __str__(self) -> str:
        return self.args[0]


class JobFailed(LitcurateError):
    """A job failed or was cancelled. Its `result` counts what it had stored by then."""

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.job = job

    def __str__(self) -> str:
        ending = "was cancelled." if self.job["state"] == "cancelled" else f"failed: {self.job['error']}"
        return f"Job {self.job['id']} ({self.job['title']}) {ending}"


class LitcurateWarning(UserWarning):
    """A call succeeded, but the server left something out."""


def warn(message: str) -> None:
    """Warn at the line of the caller's own code."""
    warnings.warn(message, LitcurateWarning, skip_file_prefixes=(str(Path(__file__).parent),))
