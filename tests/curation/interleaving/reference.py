"""What the manual says that a collection holds, in plain Python. It imports nothing from the product.

Nothing is cached: an article's outcome is worked out from all that was ever said of it. So an undo is just a
flag, and whatever the product does to restore things must come to the same.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations, count
from typing import NamedTuple

from tests.curation.interleaving.records import Brief, Record

WEAKEST_FIRST = ["automatic", "imported", "bulk", "person", "adjudicated"]
_clock = count()


@dataclass(eq=False)
class Label(Brief):
    name: str
    retired: bool = False
    late: bool = False  # A file that never uses it says nothing about it.
    merged_into: Label | None = None
    siblings: Sequence[Label] = ()  # The other labels of its group.

    def __repr__(self):
        return f"<{self.name}>"

    @property
    def successor(self):
        return self.merged_into.successor if self.merged_into else self


@dataclass(eq=False)
class Write(Brief):
    """Something that can be undone as a whole: an import, an answer, a batch, a page of the grid."""

    kind: str
    id: object = None  # The product's.
    person: str = ""
    undone: bool = False
    names_only: bool = False  # An import that names articles, and brings no text.
    outdated: bool = False  # An automatic label whose text has been replaced, even if it came back.
    time: int = field(default_factory=_clock.__next__)

    def __repr__(self):
        return f"<{self.kind} {self.id}>"


@dataclass(eq=False)
class Answer:
    write: Write
    how: str
    verdicts: dict[Label, bool]
    abstract: str  # It stands only while the article has this text.
    whole: bool = False  # It judged all the labels that there were.
    action: str = "label"
    leaning: Sequence[Label] = ()  # The ticks of someone who is unsure.
    reason: str = ""
    evidence: dict[Label, list[str]] = field(default_factory=dict)
    time: int = field(default_factory=_clock.__next__)

    def __post_init__(self):
        """A yes to one of a group is a no to the others."""
        ticked = [label for label, applies in self.verdicts.items() if applies]
        self.verdicts = {other: False for label in ticked for other in label.siblings} | self.verdicts


class Outcome(NamedTuple):
    state: str
    verdicts: dict[Label, bool] = {}
    how: str | None = None

    @property
    def labels(self):
        return [label for label, applies in self.verdicts.items() if applies]


@dataclass(eq=False)
class Article(Brief):
    record: Record
    id: int = 0
    audit: bool = False
    texts: list[tuple[Write, str]] = field(default_factory=list)  # Each import, and its abstract.
    answers: list[Answer] = field(default_factory=list)
    curators: int = 1  # How many must answer.
    skipped: bool = False
    merged: Merge | None = None

    def __repr__(self):
        return repr(self.record)

    @property
    def abstract(self):
        """The last import's, or None if no import of it is left."""
        return next((text for write, text in reversed(self.texts) if not write.undone), None)

    def own_answers(self, abstract=None):
        """Those that stand on its text, or would on this one."""
        abstract = abstract or self.abstract
        return [each for each in self.answers if not each.write.undone and each.abstract == abstract]

    def note_text(self):
        for answer in self.answers:
            answer.write.outdated |= answer.how == "automatic" and answer.abstract != self.abstract

    def standing(self):
        """Oldest first, with those of the copy that was merged into it."""
        others = self.merged.dropped.own_answers() if self.merged else []
        return sorted([*self.own_answers(), *others], key=lambda answer: answer.time)

    def people(self):
        return {answer.write.person for answer in self.standing() if answer.how == "person"}

    def labels_shown_to(self, person):
        """Its labels or, while it has none, the ticks that this person may see."""
        state = self.outcome().state
        if state not in ("awaiting", "disputed"):
            return self.outcome().labels
        seen = [each for each in self.standing() if state == "disputed" or each.write.person == person]
        ticked = [label for answer in seen for label, applies in answer.verdicts.items() if applies]
        return ticked + [label.successor for answer in seen for label in answer.leaning]

    def outcome(self):
        outcome = conclude(self.standing(), self.curators)
        if self.merged and outcome.state != "awaiting" and self.merged.is_in_conflict():
            return Outcome("disputed")
        if any(other in outcome.labels for label in outcome.labels for other in label.siblings):
            return Outcome("disputed")
        return outcome


@dataclass(eq=False)
class Merge(Brief):
    kept: Article
    dropped: Article
    id: int
    curators_before: int = 1
    time: int = field(default_factory=_clock.__next__)

    def __repr__(self):
        return f"<{self.dropped} into {self.kept}>"

    def is_in_conflict(self):
        """Whether the two copies were answered differently, and nobody has settled it since."""
        later = [answer for answer in self.kept.standing() if answer.time > self.time]
        settling = [each for each in later if each.whole or each.action == "out-of-scope"]
        if any(answer.how == "adjudicated" for answer in settling):
            return False
        sides = [
            [each for each in copy.own_answers() if each not in later and each.how != "automatic"]
            for copy in (self.kept, self.dropped)
        ]
        if any(answer.how == "person" for answer in settling):
            again = {answer.write.person for answer in settling}
            sides = [
                [
                    each
                    for each in side
                    if each.how == "adjudicated" or (each.how == "person" and each.write.person not in again)
                ]
                for side in sides
            ]
        one, other = (conclude(side, 1) for side in sides)
        states = {one.state, other.state}
        if "out-of-scope" in states and (one.verdicts or other.verdicts):
            return True
        return "disputed" in states or bool(_differences(one.verdicts, other.verdicts))


def conclude(answers, curators):
    """The strongest answer settles each label, and of equals the newest. People's answers must agree."""
    rulings = [answer for answer in answers if answer.how == "adjudicated"]
    by_people = [answer for answer in answers if answer.how == "person"]
    last_actions = {answer.write.person: answer.action for answer in by_people}
    views = [_overlay(each for each in by_people if each.write.person == name) for name in last_actions]
    contested = set().union(*(_differences(*pair) for pair in combinations(views, 2)))
    if rulings:
        if rulings[-1].action == "out-of-scope":
            return Outcome("out-of-scope")
        contested -= _overlay(rulings).keys()
    elif 0 < len(last_actions) < curators:
        return Outcome("awaiting")
    elif set(last_actions.values()) == {"out-of-scope"}:
        return Outcome("out-of-scope")
    elif contested or set(last_actions.values()) - {"label"}:
        return Outcome("disputed")
    ranked = sorted(answers, key=lambda answer: WEAKEST_FIRST.index(answer.how))
    if ranked and not (rulings or by_people) and ranked[-1].action == "unsure":  # A file's Maybe.
        return Outcome("disputed")
    verdicts = {label: applies for label, applies in _overlay(ranked).items() if label not in contested}
    sources = {label: answer.how for answer in ranked for label in answer.verdicts if label in verdicts}
    weakest = min(sources.values(), key=WEAKEST_FIRST.index, default=None)
    return Outcome("decided" if any(answer.whole for answer in answers) else "open", verdicts, weakest)


def _overlay(answers):
    return {label: applies for answer in answers for label, applies in answer.verdicts.items()}


def _differences(one, other):
    return {label for label in one.keys() & other.keys() if one[label] != other[label]}


class Reference:
    def __init__(self, names):
        self.labels = [Label(name) for name in names]
        self.curators = 1  # How many an article goes to.
        self.copies: dict[Record, Article] = {}  # Those that were merged away too.
        self.writes: list[Write] = []
        self.log: dict[int, tuple[str, str]] = {}  # Each answer that a person gave: who, and their note.

    @property
    def offered(self):
        return [label for label in self.labels if not label.retired]

    @property
    def merges(self):
        return [article.merged for article in self.copies.values() if article.merged]

    @property
    def articles(self):
        dropped = [merge.dropped for merge in self.merges]
        return [article for article in self.copies.values() if article not in dropped]

    def in_state(self, *states):
        return [article for article in self.articles if article.outcome().state in states]

    def begin(self, kind, **fields):
        self.writes.append(Write(kind, **fields))
        return self.writes[-1]

    def undoable(self, kind):
        return [write for write in self.writes if write.kind == kind and not write.undone]

    def answered_in(self, write):
        """The articles that hold an answer from this write."""
        holders = [copy for copy in self.copies.values() if any(a.write is write for a in copy.answers)]
        kept = {merge.dropped: merge.kept for merge in self.merges}
        return [kept.get(copy, copy) for copy in holders]

    def record_answer(self, article, write, how, verdicts, **fields):
        if how == "person" and not article.people():
            article.curators = self.curators if article.outcome().state == "open" else 1
        article.answers.append(Answer(write, how, verdicts, article.abstract, **fields))
        self.stop_waiting(article)

    def stop_waiting(self, article):
        """An article waits for no more answers than the overlap now asks for."""
        article.curators = min(article.curators, max(self.curators, len(article.people())))

    def join(self, merge):
        kept, dropped = merge.kept, merge.dropped
        merge.curators_before = kept.curators
        if "awaiting" in (kept.outcome().state, dropped.outcome().state):
            kept.curators = max(kept.curators, dropped.curators)
        kept.merged = merge

    def part(self, merge):
        kept = merge.kept
        kept.merged = None
        if not any(each.how == "person" and each.time > merge.time for each in kept.own_answers()):
            kept.curators = merge.curators_before
        for copy in (kept, merge.dropped):
            self.stop_waiting(copy)

    def is_spared_in_bulk(self, article, label, adding=True):
        """Whether a batch or the grid leaves it alone. `label` is None where all labels are set."""
        outcome = article.outcome()
        seen = any(
            answer.how in ("person", "adjudicated")
            or (answer.write.kind == "grid" and (label is None or label in answer.verdicts))
            or (answer.write.kind == "grid" and adding and any(map(answer.verdicts.get, label.siblings)))
            for answer in article.standing()
        )
        for_several = outcome.state == "open" and self.curators > 1
        return article.audit or for_several or seen or outcome.state in ("disputed", "out-of-scope")
