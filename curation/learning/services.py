"""What a manager can ask of the models."""

from collections.abc import Iterable, Sequence

from django.core.exceptions import PermissionDenied
from django.utils import timezone

from classifiers.kinds import KINDS, kinds_for
from classifiers.model import MIN_EXAMPLES
from curation.accounts.models import User
from curation.jobs.models import Job, JobKind, Queue
from curation.jobs.services import enqueue
from curation.learning.datasets import trainable_items
from curation.learning.job_state import update_queue
from curation.learning.models import Policy, Recipe
from curation.learning.training.outlook import refuse_unfetchable, training_machine
from curation.library.locking import note_change, writing
from curation.library.models import Collection
from curation.library.services import LabelIndex
from curation.review.decisions.final_labels import last_decision_id
from curation.web.errors import Conflict, Refused


def start_training(
    collection: Collection,
    user: User,
    *,
    model: str = "",
    encoder: str = "",
    preset: str = "default",
    seed: int = 0,
    warm_start: bool = False,
    augment: Iterable[str] = (),
    translators: Sequence[str] = (),
    scheduled: bool = False,
) -> Job:
    """Queue a training, or return the one under way if it has the same recipe."""
    if model in ("", "blend"):  # A live deep model is always blended with the quick model.
        model = collection.task.deep_kind
    if model not in (suitable := kinds_for(collection.task)):
        raise Refused(f"A {collection.kind} collection trains one of: {', '.join(suitable)}.", field="model")
    kind = KINDS[model]
    machine = training_machine()
    at_hand = machine.encoders if machine else []
    if (translators or encoder not in ("", *at_hand)) and not (user.is_admin or scheduled):
        raise PermissionDenied("Only an admin may name a translator, or an encoder that is not at hand.")
    if encoder and not kind.blendable:
        raise Refused(f"A {model} model takes no encoder here.", field="encoder")
    if preset != "default" and not kind.fine_tuned:
        raise Refused(f"A {model} model has no presets.", field="preset")
    live = collection.versions.numbered(collection.deep_version)
    if warm_start and not (live and live.kind == model == "lwan"):
        raise Refused("A warm start trains an LWAN from the live one.", field="warm_start")
    if model == "quick" and not augment:
        return _start_update(collection, user)
    # A scheduled training fails as a job instead, since nobody would see its refusal.
    if machine and kind.fine_tuned and not (encoder or warm_start or scheduled):
        refuse_unfetchable(collection, preset, machine)
    recipe = Recipe(
        model=model,
        encoder=encoder,
        preset=preset,
        seed=seed,
        start_from=collection.deep_version if warm_start else None,
        augment=sorted(set(augment)),
        translators=list(translators),
    )
    job = Job(collection=collection, created_by=user, kind=JobKind.TRAIN, queue=Queue.GPU, params=recipe)
    job.title = f"Train {kind.title}, on schedule" if scheduled else f"Train {kind.title}"
    with writing(collection):
        if (count := trainable_items(collection)[:MIN_EXAMPLES].count()) < MIN_EXAMPLES:
            raise Refused(
                f"Training needs at least {MIN_EXAMPLES} labelled {collection.item_noun}s besides the audit "
                f"{collection.item_noun}s; this collection has {count}. Review or import some more."
            )
        if under_way := collection.jobs.filter(kind=JobKind.TRAIN, state__in=Job.ACTIVE).first():
            if under_way.params == job.params:
                return under_way
            raise Conflict(f"Training job {under_way.pk} is under way. Cancel it, or wait for it to end.")
        if kind.blendable:
            note_training(collection)
        return enqueue(job)


def _start_update(collection: Collection, user: User) -> Job:
    """Queue a fit of the quick model from scratch: as a rebuild, if updates would wait minutes for it."""
    if collection.versions.incremental().numbered(collection.quick_version):
        job = Job(kind=JobKind.REBUILD, queue=Queue.GPU, title="Rebuild the quick model")
    else:
        job = Job(kind=JobKind.UPDATE, queue=update_queue(collection), title="Update the quick model")
    job.collection = collection
    job.created_by = user
    return enqueue(job)


def note_training(collection: Collection) -> None:
    """Restart the count of hours and decisions until the next scheduled training."""
    Policy.store(collection, trained_at=timezone.now(), trained_until=last_decision_id(collection))


def set_policy(
    collection: Collection, user: User, *, label: str | None = None, **settings: str | int
) -> Policy:
    """Change those of strategy, label, every_hours and after_decisions that are given."""
    with writing(collection):
        policy = Policy.of(collection)
        for name, value in settings.items():
            setattr(policy, name, value)
        if label is not None:
            policy.label_id = LabelIndex(collection).ids([label])[0] if label else None
        if policy.strategy == "most-likely" and not policy.label_id:
            raise Refused("Say which label's likeliest items come first.", field="label")
        policy.trained_at = policy.trained_at or timezone.now()
        policy.set_by = user
        policy.save()
        note_change(collection)
    return policy
