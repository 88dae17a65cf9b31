"""Adding a person's entries to the log. The server, not the client, says how each was made."""

from collections.abc import Sequence

from django.utils import timezone

from curation.accounts.models import User
from curation.jobs.models import Job
from curation.library.access import has_role
from curation.library.bulk import insert
from curation.library.documents import refuse_if_superseded
from curation.library.label_sets import LabelSet
from curation.library.labels.hierarchy import Hierarchy
from curation.library.locking import note_change, requires_writing
from curation.library.models import How, Item, Role
from curation.review.blindness import hides_others, how_answered
from curation.review.decisions.final_labels import BY_A_CURATOR, decisions_by_item, settle
from curation.review.models import Decision, Lease, Pick
from curation.review.queue.leases import free_for_reviewers, is_held_by_another, leases_on, release
from curation.review.queue.overlap import curators_wanted, stop_waiting
from curation.web.errors import Conflict


class Entries:
    """One unsaved decision for each item, for the caller to fill in and then `append`."""

    @requires_writing
    def __init__(self, items: Sequence[Item], user: User, job: Job | None = None) -> None:
        for sentence in {item.article_id: item for item in items if item.field}.values():
            refuse_if_superseded(sentence.article)
        self.items = items
        self.user = user
        self.job = job
        self.groups = Hierarchy(items[0].collection).groups.values()
        self.standing = decisions_by_item(items)
        # What a job does in their name neither reads nor ends their leases.
        self.leases = {} if job else leases_on(items, user)
        self.decisions = [self._begin(item, self.leases.get(item.pk)) for item in items]
        if items[0].collection.task.seeks_positives:
            last_item = items[0].collection.items.order_by("pk").values_list("pk", flat=True).last()
            for decision in self.decisions:
                decision.last_item = last_item

    def labels_asked(self, item: Item, offered: frozenset[int]) -> frozenset[int]:
        """Return those of the offered labels that were on offer when the item was served for this answer."""
        lease = self.leases.get(item.pk)
        answered = any(each.user_id == self.user.pk for each in self.standing[item.pk])
        if lease is None or (answered and item.held_by_id != self.user.pk):
            return offered
        return offered & LabelSet.of(lease.offered).members or offered

    def readable(self, item: Item) -> list[Decision]:
        """Return those of the item's standing decisions that the user may see."""
        standing = self.standing[item.pk]
        if hides_others(item, standing, self.leases.get(item.pk)):
            return [each for each in standing if each.user_id == self.user.pk]
        return standing

    def append(self) -> list[Decision]:
        insert(self.decisions)
        collection = self.items[0].collection
        done = self.items
        skipped = self.decisions[0].action == Decision.Action.SKIP
        if not skipped:
            for decision in self.decisions:
                self._take_in(decision)
            undisputed = [item for item in self.items if item.state != Item.State.DISPUTED]
            settle(self.items, self.standing, self.groups)
            free_for_reviewers(undisputed)
            # The next curator gets a document whole, not sentence by sentence behind this one.
            done = [item for item in done if not (item.field and item.state == Item.State.AWAITING)]
        if not self.job:
            release(collection, done, self.user)
        if not skipped or self.items[0].audit:  # A skipped audit counts too.
            note_change(collection)
        return self.decisions

    def _begin(self, item: Item, lease: Lease | None) -> Decision:
        decision = Decision(collection=item.collection, item=item, user=self.user, job=self.job)
        decision.how, decision.independent = how_answered(item, self.standing[item.pk], self.user, lease)
        if lease is None:
            if is_held_by_another(item, self.user):
                raise Conflict("Someone else is reviewing this item just now.", field="item")
            decision.revision = item.revision
            decision.pick = Pick.CHOSEN
            return decision
        decision.revision = lease.revision
        decision.pick = lease.pick
        decision.shown = lease.shown
        decision.outdated_text = lease.outdated_text
        decision.seconds = (timezone.now() - lease.served_at).total_seconds()
        if lease.adjudicating and has_role(self.user, item.collection, Role.REVIEWER):
            decision.how = How.ADJUDICATED
            decision.independent = False
        return decision

    def _take_in(self, decision: Decision) -> None:
        """Bring the item's standing decisions, and the number of answers that it waits for, up to date."""
        item = decision.item
        standing = self.standing[item.pk]
        wanted = curators_wanted(item.collection, item)
        if decision.undoes_id:
            standing[:] = [each for each in standing if each.pk != decision.undoes_id]
        elif decision.outdated_text is None:
            if decision.how in BY_A_CURATOR and not any(each.how in BY_A_CURATOR for each in standing):
                item.curators = wanted if item.state == Item.State.OPEN else 1
            standing.append(decision)
        stop_waiting(item, standing)
