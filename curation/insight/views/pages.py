"""The Overview, Statistics and Agreement pages."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from curation.insight.agreement import measure_agreement
from curation.insight.dashboard import dashboard, recent_jobs, running_workers
from curation.insight.frequencies import SAMPLES
from curation.insight.label_counts import count_labels, publication_years, review_weeks
from curation.insight.pace import IDLE_AFTER, measure_pace
from curation.insight.progress import decisions_by_day, progress
from curation.insight.recent import FEWEST
from curation.insight.views import plots
from curation.learning.models import Doubt
from curation.learning.side_queues import unsettled
from curation.learning.views.plots import learning_curve
from curation.library.access import collection_and_role, collection_for
from curation.library.models import Collection, Role
from curation.library.services import LabelIndex
from curation.library.views.label_finder import LabelFinder, has_many_labels
from curation.library.views.listed_labels import COMMONEST
from curation.library.views.pages import render_in

SERVICE_NAMES = {
    "interactive": "Learning from decisions",
    "default": "Imports",
    "gpu": "Training",
    "instant": "Checking text",
    "scheduler": "Scheduler",
}


def overview(request: HttpRequest, slug: str) -> HttpResponse:
    collection, role = collection_and_role(request, slug)
    if role == Role.READER:
        return redirect("approved" if collection.by_sentence else "browse", slug)
    days = decisions_by_day(collection)
    workers = running_workers()
    return render_in(
        request,
        collection,
        "insight/overview.html",
        progress=progress(collection, days, measure_pace(collection, scripts=False)),
        day_plot=plots.day_plot(days),
        workers=workers,
        services=[(queue, SERVICE_NAMES[queue], running) for queue, running in workers.items()],
        jobs=recent_jobs(collection),
        **({} if collection.task.seeks_positives else _labels_found(request, collection)),
    )


def _labels_found(request: HttpRequest, collection: Collection) -> dict[str, Any]:
    years = publication_years(collection)
    by_year = bool(years) and request.GET.get("by", "year" if len(years) > 1 else "week") == "year"
    periods = years if by_year else review_weeks(collection)
    index = LabelIndex(collection)
    asked = request.GET.get("within", "").strip()
    within = index.ids([asked])[0] if asked in index else None
    found = count_labels(collection, periods, within)
    return {
        "within": within and index.names[within],
        "not_a_label": asked and not within and (index.ambiguity(asked) or f"“{asked}” is not a label."),
        "finder": has_many_labels(collection)
        and LabelFinder(collection).render("within", asked, {"id": "within"}),
        "unlisted": found.unlisted,
        "has_years": bool(years),
        "by_year": by_year,
        "periods": periods,
        "label_rows": plots.label_rows(found.counts, periods),
        "doubts": unsettled(collection, Doubt.Kind.SECOND_LOOK).count(),
    }


def statistics(request: HttpRequest, slug: str) -> HttpResponse:
    collection = collection_for(request, slug)
    sample = request.GET.get("sample")
    figures = dashboard(collection, sample if sample in SAMPLES else None, scripts=False, labels=COMMONEST)
    return render_in(
        request,
        collection,
        "insight/statistics.html",
        **vars(figures),
        day_plot=plots.day_plot(figures.days),
        pace_rows=plots.pace_rows(figures.productivity),
        curve=learning_curve(collection),
        frequency_rows=plots.frequency_rows(figures.frequencies),
        has_tree=bool(collection.label_snapshot().parents),
        idle_after=IDLE_AFTER,
        fewest=FEWEST,
    )


def agreement(request: HttpRequest, slug: str) -> HttpResponse:
    collection = collection_for(request, slug)
    curators = request.GET.getlist("curator")
    figures = measure_agreement(collection, curators, COMMONEST)
    ways = {"blind": figures.blind, "assisted": figures.assisted}
    measured = {name: way for name, way in ways.items() if way.items}
    return render_in(
        request,
        collection,
        "insight/agreement.html",
        curators=curators,
        most_answers=figures.most_answers,
        label_count=figures.label_count,
        fewest=FEWEST,
        ways=ways,
        measured=list(measured),
        label_rows=plots.agreement_rows([way.labels for way in measured.values()]),
        pair_rows=plots.agreement_rows([way.pairs for way in measured.values()]),
    )
