"""What a manager can ask of the models."""

from collections.abc import Iterable, Sequence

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

TITLES = {"lwan": "Train the LWAN", "quick": "Train a quick model", "tfidf": "Train the TF-IDF baseline"}


def start_training(
    collection: Collection,
    user: User,
    *,
    model: str = "lwan",
    encoder: str = "",
    preset: str = "default",
    seed: int = 0,
    warm_start: bool = False,
    augment: Iterable[str] = (),
    translators: Sequence[str] = (),
) -> Job:
    model = "lwan" if model == "blend" else model  # A live LWAN is always blended with the quick model.
    if (encoder or translators) and not user.is_admin:
        raise PermissionDenied("Only an admin may name an encoder or a translator.")
    if model != "lwan" and (encoder or warm_start or preset != "default"):
        raise Refused("Only the LWAN takes an encoder, a preset or a warm start.")
    if warm_start and not collection.deep_version:
        raise Refused("There is no live LWAN to start from.", field="warm_start")
    job = Job(collection=collection, created_by=user)
    if model == "quick" and not augment:
        job.kind, job.queue, job.title = "refit", Queue.INTERACTIVE, "Refit the quick model"
        return enqueue(job)
    job.kind, job.queue, job.title = "train", Queue.GPU, TITLES[model]
    job.params = {
        "model": model,
        "encoder": encoder,
        "preset": preset,
        "seed": seed,
        "start_from": collection.deep_version if warm_start else None,
        "augment": sorted(set(augment)),
        "translators": list(translators),
    }
    with writing(collection):
        if (count := trainable_items(collection)[:MIN_EXAMPLES].count()) < MIN_EXAMPLES:
            raise Refused(
                f"Training needs at least {MIN_EXAMPLES} labelled articles besides the audit items; "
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
