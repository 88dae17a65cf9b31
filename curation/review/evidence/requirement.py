"""A manager's rule that each label which a person applies needs a sentence that a person has confirmed."""

from collections.abc import Sequence

from curation.jobs.models import Job, JobKind
from curation.library.locking import writing
from curation.library.models import Collection
from curation.library.services import LabelIndex
from curation.review.decisions.final_labels import strongest_first
from curation.review.evidence.standing import supporting
from curation.review.models import Decision
from curation.web.errors import Conflict, Refused

NO_EVIDENCE_HERE = "Decisions in this collection have no evidence, but they can have a note."
NAMES_IN_MESSAGE = 10


def takes_evidence(collection: Collection) -> bool:
    return not collection.task.binary


def set_evidence_required(collection: Collection, *, required: bool) -> Collection:
    """Turn the rule on or off. The decisions that have been made stay as they are."""
    if required and not takes_evidence(collection):
        raise Refused(NO_EVIDENCE_HERE, field="required")
    with writing(collection) as collection:
        automations = collection.automations
        if required and automations.filter(state__in=automations.model.CURRENT).exists():
            raise Conflict("Automation labels articles without evidence. Stop it first.", field="required")
        if required and collection.jobs.filter(kind=JobKind.BULK, state__in=Job.ACTIVE).exists():
            raise Conflict("Articles are being labelled in bulk. Wait until that ends.", field="required")
        collection.evidence_required = required
        collection.save(update_fields=["evidence_required"])
    return collection


def refuse_if_evidence_required(collection: Collection, way: str) -> None:
    """Refuse a way of applying labels in which nobody marks a sentence, such as "in bulk"."""
    if collection.evidence_required:
        raise Conflict(f"This collection requires evidence for each label, so none can be applied {way}.")


def check_required_evidence(decision: Decision, readable: Sequence[Decision], index: LabelIndex) -> None:
    """Refuse an answer with a label that neither it nor an answer that its author can see supports."""
    # A retired label is only kept, and an answer on replaced text does not count.
    labels = [label for label in decision.labels if label in index.offered]
    if not decision.collection.evidence_required or decision.outdated_text or not labels:
        return
    marks = supporting(decision.item, labels, [decision, *sorted(readable, key=strongest_first)])
    supported = {mark.label for mark in marks if mark.is_confirmed}
    if lacking := [f"“{index.names[label]}”" for label in labels if label not in supported]:
        more = f" and {len(lacking) - NAMES_IN_MESSAGE} more" if len(lacking) > NAMES_IN_MESSAGE else ""
        names = ", ".join(lacking[:NAMES_IN_MESSAGE]) + more
        raise Refused(f"Evidence is required. Pick or accept a sentence for {names}.", field="evidence")
