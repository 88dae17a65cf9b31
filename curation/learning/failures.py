from collections.abc import Iterator
from contextlib import contextmanager

from classifiers.model import ModelError
from curation.jobs.running import JobFailed


@contextmanager
def model_errors_fail_the_job() -> Iterator[None]:
    try:
        yield
    except ModelError as error:
        raise JobFailed(str(error)) from error
