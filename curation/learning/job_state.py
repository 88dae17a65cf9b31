"""What the scheduler and its automatic jobs tell each other, through a job's `params` and `result`."""

from typing import NamedTuple, NotRequired, Self, TypedDict

from classifiers.labels.scale import are_many
from curation.jobs.models import LARGE_UPDATES, Job, Queue
from curation.library.models import Collection


class Inputs(NamedTuple):
    """What a job depends on. It is due again once any of these differs. Stored as a list, in this order."""

    changes: int = 0  # One of the collection's two counters.
    model: object = None  # Jobs share their work only while this stays the same.
    workers: list[str] | None = None

    @classmethod
    def of(cls, job: Job) -> Self:
        return cls(*job.params["inputs"])


class Cursor(TypedDict, total=False):
    """The result of a chunked job, which it writes as it goes so that the others can keep clear."""

    after: int  # Its chunk is the pending items with `after` < id <= `until`.
    until: int
    items: int  # How many it has done.
    left: int  # How many no job had taken, when it last looked.
    more: bool  # See `has_more`.


class UpdateResult(TypedDict):
    version: int
    examples: int
    as_of: int  # The stamp on its suggestions.
    more: NotRequired[bool]  # See `has_more`.


def update_queue(collection: Collection) -> str:
    """Choose the queue for a collection's updates. With many labels they are slow, and so kept apart."""
    return LARGE_UPDATES if are_many(collection.label_snapshot().offered) else Queue.INTERACTIVE


def has_more(job: Job) -> bool:
    """Say whether the job gave way before its work was done, so that another must carry on."""
    return bool(job.result.get("more"))


def continued_update(job: Job) -> UpdateResult | None:
    """Return the result of the update that this one carries on from, if the inputs have not changed."""
    return job.params.get("continues") or None
