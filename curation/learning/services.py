"""What a manager can ask of the models."""

from django.core.exceptions import PermissionDenied

from classifiers.model import MIN_EXAMPLES
from curation.accounts.models import User
from curation.jobs.models import Job, Queue
from curation.jobs.services import enqueue
from curation.learning.examples import trainable_items
from curation.learning.models import ModelVersion
from curation.library.locking import writing
from curation.library.models import Collection
from curation.web.errors import Conflict, Refused

TRAINABLE_KINDS = ("lwan", "blend", "quick")


def start_training(
    collection: Collection, user: User, *, model: str = "lwan", encoder: str = "", seed: int = 0
) -> Job:
    """`lwan` and `blend` are the same request, since a live LWAN is always blended with the quick model."""
    if encoder and not user.is_admin:
        raise PermissionDenied("Only an admin may name an encoder.")
    job = Job(collection=collection, created_by=user)
    if model == "quick":
        if encoder:
            raise Refused("The quick model uses the server's embedder; it takes no encoder.", field="encoder")
        job.kind, job.queue, job.title = "refit", Queue.INTERACTIVE, "Refit the quick model"
        return enqueue(job)
    job.kind, job.queue, job.title = "train", Queue.GPU, "Train the LWAN"
    job.params = {"encoder": encoder or None, "seed": seed}
    with writing(collection):
        if (count := trainable_items(collection)[:MIN_EXAMPLES].count()) < MIN_EXAMPLES:
            raise Refused(
                f"The LWAN needs at least {MIN_EXAMPLES} labelled articles besides the audit items; "
                f"this collection has {count}. Review or import some more."
            )
        if under_way := collection.jobs.filter(kind="train", state__in=Job.ACTIVE).first():
            if under_way.params == job.params:
                return under_way
            raise Conflict(f"Training job {under_way.pk} is under way. Cancel it, or wait for it to end.")
        return enqueue(job)


def make_live(version: ModelVersion) -> None:
    pointer = "quick_version" if version.is_quick else "deep_version"
    Collection.objects.filter(pk=version.collection_id).update(**{pointer: version.number})
