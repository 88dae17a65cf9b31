"""The grid: a page of confident suggestions for one label, accepted together."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.db.models import Count, Q, QuerySet, Window
from django.utils import timezone

from curation.accounts.models import User
from curation.library.labels.aliases import label_named_wholly
from curation.library.labels.hierarchy import Hierarchy
from curation.library.locking import writing
from curation.library.models import Collection, How, Item
from curation.library.search.json_lookups import Lists
from curation.library.services import LabelIndex
from curation.review.bulk.exemptions import with_exemptions
from curation.review.decisions.final_labels import standing_decisions
from curation.review.decisions.recording import decide_in_bulk, undo_all
from curation.review.evidence.requirement import refuse_if_evidence_required
from curation.review.models import Decision, Lease, Pick
from curation.review.queue.availability import skipped_by
from curation.review.queue.leases import hold_all, release_all
from curation.review.search.filters import suggesting
from curation.review.views.replies import with_details
from curation.web.errors import Conflict, Refused

PAGE = 18
CONFIDENT = 0.7
KEY_START = "grid:"  # A decision's key is this, the page's own key, its label and its item.
UNDOABLE_FOR = timedelta(days=1)
UNDOABLE_PAGES = 20


def grid_label(collection: Collection, name: str) -> int:
    if collection.by_sentence:
        raise Refused("Sentences are reviewed in their documents, not in a grid.")
    index = LabelIndex(collection)
    (label,) = index.ids_to_add([name], field="label")
    if not label_named_wholly(index, name):
        # A no to a part of the label is no verdict on the whole.
        raise Conflict(
            f"“{name}” was merged into “{index.names[label]}”. Load the page again.", field="label"
        )
    return label


def guideline(collection: Collection, label: int) -> str:
    return collection.labels.values_list("description", flat=True).get(pk=label)


def take_page(
    collection: Collection, user: User, label: int, *, min_confidence: float, without: Sequence[int]
) -> tuple[list[Lease], int]:
    """Holds the most confident ones in place of whatever they held. Also says how many there are in all."""
    refuse_if_evidence_required(collection, "in the grid")

    def best(collection: Collection) -> dict[int, int]:
        offered = _undecided(collection, user, label).exclude(skipped_by(user.pk)).exclude(pk__in=without)
        confident = suggesting(offered, {label}).filter(confidence__gte=min_confidence)
        return dict(confident.order_by("-confidence", "pk").values_list("pk", Window(Count("*")))[:PAGE])

    # The scan is slow in a large collection, so it runs outside the lock.
    while found := best(collection):
        with writing(collection) as collection:
            if leases := _hold(collection, user, label, list(found)):  # Unless someone else was quicker.
                return leases, max(found.values())
    release_all(collection, user)
    return [], 0


def accept(
    collection: Collection,
    user: User,
    label: int,
    *,
    ticked: Sequence[int],
    unticked: Sequence[int],
    key: str,
) -> list[Decision]:
    """Judges this label alone, and passes over whatever has changed or been answered since it was shown."""
    if set(ticked) & set(unticked):
        raise Refused("An item cannot be both ticked and unticked.", field="unticked")
    keys = {pk: f"{KEY_START}{key}:{label}:{pk}" for pk in (*ticked, *unticked)}
    with writing(collection) as collection:
        if earlier := list(collection.decisions.filter(user=user, key__in=keys.values()).order_by("pk")):
            return earlier
        leases = Lease.objects.filter(user=user, item__in=keys, item__collection=collection)
        served = {lease.item_id: lease for lease in leases}
        if unseen := keys.keys() - served.keys():
            raise Refused(f"Item {min(unseen)} was not shown to you. Load the page again.")
        items = [
            item
            for item in _undecided(collection, user, label).filter(pk__in=keys).order_by("pk")
            if served[item.pk].revision == item.revision and served[item.pk].shown
        ]
        name = [collection.label_names()[label]]
        return decide_in_bulk(items, user, labels=name, judged=name, but=unticked, keys=keys)


def accepted_pages(collection: Collection, user: User) -> list[dict[str, Any]]:
    """The `label` and `decisions` of the last pages that they accepted and can undo, oldest first."""
    since = timezone.now() - UNDOABLE_FOR
    own = standing_decisions().filter(collection=collection, user=user, created_at__gt=since)
    from_grid = own.filter(how=How.BULK, key__startswith=KEY_START).order_by("-created_at", "-pk")
    names = collection.label_names()
    pages: dict[str, dict[str, Any]] = {}
    for pk, key, labels, judged in from_grid.values_list("pk", "key", "labels", "judged")[
        : UNDOABLE_PAGES * PAGE
    ]:
        page = pages.setdefault(str(key).rpartition(":")[0], {"label": "", "decisions": []})
        page["decisions"].append(pk)
        if judged:  # A merge of labels may have left it no verdict.
            page["label"] = names[(labels or judged)[0]]  # A tick judges the label's whole group.
    return [page for page in pages.values() if page["label"]][:UNDOABLE_PAGES][::-1]


def undo(
    collection: Collection, user: User, label: int, decisions: Sequence[int]
) -> tuple[list[Lease], list[int]]:
    """Takes back an accepted page and holds it again. Also says which of its items were unticked."""
    with writing(collection) as collection:
        undone = undo_all(collection, user, decisions)
        if any(each.how != How.BULK or not _is_about(each, label) for each in undone):
            raise Refused("Those are not decisions from this label's grid.", field="decisions")
        is_offered = collection.offered_labels().filter(pk=label).exists()
        leases = _hold(collection, user, label, [each.item_id for each in undone]) if is_offered else []
        return leases, [decision.item_id for decision in undone if not decision.labels]


def _is_about(decision: Decision, label: int) -> bool:
    from_grid = decision.key and decision.key.startswith(KEY_START)
    return decision.judged in ([label], []) or bool(from_grid and decision.labels == [label])


def _undecided(collection: Collection, user: User, label: int) -> QuerySet[Any]:
    # By its index on the state, SQLite would read them in random order, which is far slower.
    waiting = collection.items.exclude(state__in=sorted(set(Item.State.values) - {Item.State.OPEN}))
    judged = Q(Lists("judged", label))
    group = Hierarchy(collection).group_of.get(label)
    return with_exemptions(collection, user, waiting, label, judged, group).filter(exemption="")


def _hold(collection: Collection, user: User, label: int, ids: list[int]) -> list[Lease]:
    items = with_details(collection, _undecided(collection, user, label).filter(pk__in=ids))
    items = suggesting(items, {label}).order_by("-confidence", "pk")
    return hold_all(page, user, Pick.CHOSEN) if (page := list(items)) else []
