"""A document with its sentences, verdicts and sign-offs: what the review page and the report both show."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from django.db import models
from django.http import Http404

from classifiers.tasks import COMPLIANT, NON_COMPLIANT
from curation.accounts.models import User
from curation.compliance.models import SignOff
from curation.compliance.revisions import Changes, changes_in, non_compliant_id
from curation.library.models import BY_A_PERSON, Article, Collection, How, Item, Upload
from curation.review.final_labels import standing_decisions, strongest_first
from curation.review.models import Decision


class Status(models.TextChoices):
    """Only a person clears a sentence."""

    CLEARED = "cleared", "Cleared"
    NON_COMPLIANT = "non-compliant", "Non-compliant"
    DISPUTED = "disputed", "For a reviewer"
    UNREVIEWED = "unreviewed", "Not reviewed"


def find_document(collection: Collection, document_id: int) -> Article:
    article = collection.articles.filter(pk=document_id).first() if collection.is_compliance else None
    if article is None:
        raise Http404("This collection has no such document.")
    return article


def status_of(decided_by: str, state: str, non_compliant: bool) -> Status:
    if state == Item.State.DISPUTED:
        return Status.DISPUTED
    if decided_by not in (*BY_A_PERSON, How.BULK):
        return Status.UNREVIEWED
    return Status.NON_COMPLIANT if non_compliant else Status.CLEARED


class Sheet:
    def __init__(self, collection: Collection, document_id: int) -> None:
        self.collection, self.article = collection, find_document(collection, document_id)
        self.upload: Upload | None = getattr(self.article, "upload", None)
        self.non_compliant = non_compliant_id(collection)
        self.sentences = list(self.article.items.select_related("suggestion").order_by("pk"))
        for sentence in self.sentences:
            sentence.collection = collection

    def status(self, sentence: Item) -> Status:
        if (
            sentence.decided_by == How.BULK
            and not self.article.title
            and not self.deciding[sentence.pk].user_id
        ):
            return Status.UNREVIEWED  # A table of lone sentences said so.
        return status_of(sentence.decided_by, sentence.state, self.non_compliant in sentence.labels)

    def is_flagged(self, sentence: Item, suggested: list[int] | None) -> bool:
        """A verdict on the same words in an earlier version outweighs the model, unless it came in bulk."""
        if self.was_looked_at(sentence):
            earlier = self.changes.earlier[sentence.pk]
            return self.non_compliant in earlier.labels or earlier.state == Item.State.DISPUTED
        return self.non_compliant in (sentence.labels or suggested or [])

    def was_looked_at(self, sentence: Item) -> bool:
        earlier = self.changes.earlier.get(sentence.pk)
        return earlier is not None and earlier.decided_by != How.BULK

    def dissent(self, sentence: Item) -> list[str]:
        """Each person's last verdict, where it is not the one that stands."""
        if Item.hides_answers(sentence.state, sentence.curators):
            return []
        last = {decision.user: decision for decision in self._decisions.get(sentence.pk, []) if decision.user}
        return [
            self._described(decision, user.username)
            for user, decision in last.items()
            if decision.labels != sentence.labels or sentence.state == Item.State.DISPUTED
        ]

    def awaiting_answer(self, sentence: Item, user: User) -> Decision | None:
        """Their own verdict on a sentence that still needs someone else's."""
        if sentence.state != Item.State.AWAITING:
            return None
        return next((each for each in self._decisions[sentence.pk][::-1] if each.user_id == user.pk), None)

    def _described(self, decision: Decision, name: str) -> str:
        verdict = NON_COMPLIANT if self.non_compliant in decision.labels else COMPLIANT
        if decision.action == Decision.Action.UNSURE:
            verdict = decision.action
        return ", ".join(
            filter(None, [f"{name}: {verdict}", decision.get_reason_display().lower(), decision.note])
        )

    @property
    def audit(self) -> bool:
        return any(sentence.audit for sentence in self.sentences)

    @property
    def counts(self) -> dict[str, int]:
        found = Counter(self.status(sentence) for sentence in self.sentences)
        return {status.name.lower(): found[status] for status in Status}

    @cached_property
    def changes(self) -> Changes:
        return changes_in(self.article, self.sentences)

    @cached_property
    def deciding(self) -> dict[int, Decision]:
        """By sentence, the decision that its verdict comes from."""
        return {
            sentence.pk: min(self._decisions[sentence.pk], key=strongest_first)
            for sentence in self.sentences
            if sentence.decided_by and sentence.pk in self._decisions
        }

    @cached_property
    def _decisions(self) -> dict[int, list[Decision]]:
        by_sentence: dict[int, list[Decision]] = {}
        for decision in standing_decisions().filter(item__article=self.article).select_related("user"):
            by_sentence.setdefault(decision.item_id, []).append(decision)
        return by_sentence

    @property
    def sha256(self) -> str:
        """Of the file or, for a record, of its title and abstract."""
        return (
            self.upload.sha256 if self.upload else _digest(f"{self.article.title}\n{self.article.abstract}")
        )

    @cached_property
    def verdicts(self) -> str:
        return hash_of_verdicts((self.status(item), item) for item in self.sentences)

    @cached_property
    def sign_offs(self) -> list[SignOff]:
        return list(self.article.sign_offs.select_related("user"))

    @property
    def standing_sign_off(self) -> SignOff | None:
        return next((entry for entry in self.sign_offs if entry.verdicts == self.verdicts), None)

    @property
    def next_version(self) -> int | None:
        return Article.objects.filter(previous=self.article).values_list("pk", flat=True).first()


def hash_of_verdicts(verdicts: Iterable[tuple[Status, Item]]) -> str:
    return _digest(repr([(status.value, item.reason, item.note) for status, item in verdicts]))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
