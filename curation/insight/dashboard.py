"""Gathers a collection's figures, for the Statistics page and the API alike."""

from dataclasses import dataclass
from typing import Annotated, TypedDict, cast

from classifiers.evaluation.intervals import Bootstrap
from curation.insight.anchoring import Anchoring, anchoring, compare_with_model
from curation.insight.correctness import measure_correctness
from curation.insight.frequencies import Frequencies, label_frequencies
from curation.insight.label_sets import LabelSets
from curation.insight.pace import measure_pace
from curation.insight.productivity import Productivity, productivity
from curation.insight.progress import Day, Forecast, decisions_by_day, progress
from curation.insight.recent import latest_picks
from curation.jobs.models import SCHEDULER, Job, Queue, Worker
from curation.jobs.serializers import JobSerializer
from curation.library.models import Collection

RECENT_JOBS = 3


class MeasuredText(TypedDict):
    documents: Annotated[int, "The uploaded ones that they came from."]
    in_documents: Annotated[int, "The other sentences came in imported tables and records."]
    with_product: int


class AuditQuality(TypedDict):
    """The task's headline: micro figures or, for compliance, those of non-compliant sentences."""

    source: Annotated[str, "Of the audit items' labels: `curators` or `imported`."]
    items: int
    text: Annotated[MeasuredText | None, "For sentences: what they were. The figures hold for no other text."]
    precision: float
    precision_interval: list[float]
    recall: float
    recall_interval: list[float]
    f1: float
    f1_interval: list[float]


@dataclass
class Dashboard:
    """All the figures of a collection."""

    productivity: Productivity
    progress: Forecast
    days: list[Day]
    quality: list[AuditQuality]
    agreement_with_model: Anchoring
    frequencies: Frequencies
    workers: Annotated[dict[str, bool], "Whether each is running."]
    jobs: Annotated[list[Job], JobSerializer(many=True)]


def dashboard(
    collection: Collection, sample: str | None = None, *, scripts: bool = True, labels: int | None = None
) -> Dashboard:
    """Work out every figure. Without `scripts`, the pace is that of people alone.

    `labels` is the most whose frequency is listed.
    """
    if collection.task.seeks_positives:  # Its queue draws no random sample.
        sample = sample or "all"
    sets = LabelSets(collection)
    picks = latest_picks(collection)
    bootstrap = Bootstrap()
    days = decisions_by_day(collection)
    work = measure_pace(collection, scripts=scripts)
    forecast = progress(collection, days, work)
    blind, assisted = compare_with_model(collection, picks, sets, bootstrap)
    return Dashboard(
        productivity=productivity(work, measure_correctness(collection, sets, bootstrap, blind.precision)),
        progress=forecast,
        days=days,
        quality=_quality(collection),
        agreement_with_model=anchoring(blind, assisted),
        frequencies=label_frequencies(collection, picks, sets, forecast.counts, sample, labels),
        workers=running_workers(),
        jobs=recent_jobs(collection),
    )


def running_workers() -> dict[str, bool]:
    served = Worker.served_queues()
    return {queue: queue in served for queue in (*Queue.values, SCHEDULER)}


def _quality(collection: Collection) -> list[AuditQuality]:
    metrics = collection.scoreboard.metrics if hasattr(collection, "scoreboard") else {}
    return [
        cast(
            AuditQuality,
            {"source": source, "items": figures["count"], "text": figures.get("text")}
            | collection.task.headline(figures),
        )
        for source, figures in sorted(metrics.items())
    ]


def recent_jobs(collection: Collection) -> list[Job]:
    """Return the jobs under way, the automatic ones that failed, and the last few that people started."""
    jobs = collection.jobs.order_by("-pk")
    # The PubMed page shows a failed check for retractions, to those who can act on it.
    failed = jobs.filter(created_by=None, state=Job.State.FAILED).exclude(kind="retractions")
    current = jobs.filter(state__in=Job.ACTIVE) | failed
    ended = jobs.exclude(created_by=None).exclude(state__in=Job.ACTIVE)
    return [*current.order_by("-state", "-pk")[: 3 * RECENT_JOBS], *ended[:RECENT_JOBS]]
