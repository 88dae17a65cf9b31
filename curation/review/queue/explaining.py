"""The model's evidence on a served item. The lease notes it, so that a decision can say who chose what."""

from collections.abc import Iterable, Mapping

from classifiers.data import Evidence, Span
from curation.accounts.models import User
from curation.library.locking import writing
from curation.library.models import Collection
from curation.library.services import LabelIndex
from curation.review.evidence.marking import note_proposed
from curation.review.likeliest import SMALL_SCHEME, labels_to_explain
from curation.review.models import Lease
from curation.review.suggestions import evidence_for, load_word_weights
from curation.web.errors import Refused


def explain_suggestion(lease: Lease) -> None:
    """Find the evidence that comes with the suggestion: in a large scheme, for the likeliest labels."""
    if not lease.shown:
        return
    offered = lease.snapshot.offered
    labels: Iterable[int] = offered
    if len(offered) > SMALL_SCHEME:
        scores = {
            int(label): score for label, score in lease.shown["scores"].items() if int(label) in offered
        }
        labels = labels_to_explain(scores, lease.shown["labels"])
    lease.evidence = _propose(lease, {label: lease.snapshot.names[label] for label in labels})


def explain_label(collection: Collection, user: User, item_id: int, name: str) -> list[Span]:
    """Return the model's evidence for one more label, if the item was served to them with a suggestion."""
    load_word_weights(collection)
    with writing(collection) as collection:
        index = LabelIndex(collection)
        (label,) = index.ids([name], field="label")
        leases = Lease.objects.filter(user=user, item=item_id)
        lease = leases.select_related("item__article", "item__suggestion").first()
        if lease is None:
            raise Refused("Only an item that you were served can be explained.")
        if not lease.shown or lease.item.audit or lease.revision != lease.item.revision:
            return []
        lease.item.collection = collection
        evidence = _propose(lease, {label: index.names[label]})
        lease.save(update_fields=["proposed"])
        return next(iter(evidence.values()), [])


def _propose(lease: Lease, names: Mapping[int, str]) -> Evidence:
    """Find the model's evidence for these labels, and note its sentences on the lease. It saves nothing."""
    evidence = evidence_for(lease.item, names)
    note_proposed(lease, {pk: evidence[name].sentence for pk, name in names.items() if evidence.get(name)})
    return evidence
