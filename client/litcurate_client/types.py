"""The shapes of what is sent and received. A reply is a plain dict, and may have more keys than these."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NotRequired, SupportsFloat, SupportsInt, TypedDict

type State = Literal["open", "awaiting", "decided", "disputed", "out-of-scope", "superseded"]
type How = Literal["blind", "assisted", "adjudicated", "bulk", "imported", "automatic"]


class Filters(TypedDict, total=False):
    q: str
    state: State
    label: str
    suggested: str
    narrower: Literal["exclude"]
    min_confidence: float
    max_confidence: float
    decided_by: How
    username: str
    reason: str
    note: str
    evidence: Literal["complete", "missing"]
    min_year: int
    max_year: int
    journal: str
    job: int
    flag: Literal["retracted", "deleted", "text_changed", "no_abstract"]


class ImportOptions(TypedDict, total=False):
    label: str
    ignore_labels: bool
    fetch_abstracts: bool
    decisions: bool
    source_name: str


class FileOptions(ImportOptions, total=False):
    encoding: str
    mapping: Mapping[str, str]


class DecisionOptions(TypedDict, total=False):
    action: Literal["label", "unsure", "out-of-scope"]
    judged: Sequence[str]
    reason: str
    note: str
    evidence: Mapping[str, Any]
    first: bool


class ScoredRecord(TypedDict):
    """Another model's scores for one item, which is named by `item` or by `pmid`."""

    item: NotRequired[SupportsInt]
    pmid: NotRequired[str | int]
    scores: Mapping[str, SupportsFloat]
    evidence: NotRequired[Mapping[str, str | Sequence[str]] | str | Sequence[str]]


class Job(TypedDict):
    id: int
    collection: str
    kind: str
    title: str
    state: Literal["queued", "running", "done", "failed", "cancelled"]
    progress: float
    step: str
    seconds_left: float | None
    notice: str
    error: str
    result: dict[str, Any]


class Rejection(TypedDict):
    position: str
    reason: str


class Suggestion(TypedDict):
    labels: list[str]
    scores: dict[str, float]


class Item(TypedDict):
    id: int
    local_id: str | None
    pmid: str | None
    doi: str | None
    title: str
    abstract: str
    journal: str
    year: int | None
    authors: list[str]
    keywords: list[str]
    publication_types: list[str]
    retracted: bool
    deleted: bool
    state: State
    labels: list[str]
    ruled_out: list[str]
    decided_by: How | None
    audit: bool
    suggestion: Suggestion | None
    reason: str
    note: str
    evidence: dict[str, list[dict[str, Any]]]
    text: NotRequired[str]  # A sentence has this and the two below.
    document: NotRequired[int]
    group: NotRequired[str]


class ServedItem(Item):
    choices: list[str]
    more_choices: int
    evidence_required: bool


class Decision(TypedDict):
    id: int
    item: int
    action: str
    labels: list[str]
    how: How
    reason: str
    note: str
    outdated: bool


class SentScores(TypedDict):
    source: str
    stored: int
    late: int
    dropped_quotes: int
    unknown_pmids: list[str]
