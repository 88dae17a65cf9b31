"""The pages about a collection's models."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from classifiers.model import MIN_EXAMPLES
from curation.accounts.authentication import require_admin, signed_in
from curation.jobs.models import Job, JobKind
from curation.learning import services, side_queues
from curation.learning.access import suggesting_collection
from curation.learning.datasets import trainable_items
from curation.learning.models import Doubt, Policy
from curation.learning.outside.views.pages import sources_in
from curation.learning.registry import archives, versions
from curation.learning.schedule import AUTOMATIC
from curation.learning.views import plots
from curation.learning.views.forms import ArchiveForm, NameForm, PolicyForm, TrainingForm
from curation.library.models import Collection, Item, Role
from curation.library.selectors import with_articles
from curation.library.views.pages import render_in
from curation.web.pages import refusals_shown_on, submitted

DOUBTS_LISTED = 30


def models(request: HttpRequest, slug: str) -> HttpResponse:
    collection = suggesting_collection(
        request, slug, Role.MANAGER if request.method == "POST" else Role.CURATOR
    )
    form = TrainingForm(submitted(request), collection)
    if form.is_valid():
        with refusals_shown_on(form):
            services.start_training(collection, signed_in(request), **form.cleaned_data)
            return redirect("models", slug)
    jobs = collection.jobs.order_by("-pk")
    board = getattr(collection, "scoreboard", None)
    sources = sources_in(collection)
    training = jobs.filter(kind=JobKind.TRAIN).first()
    automatic = jobs.filter(created_by=None, kind__in=AUTOMATIC, state__in=[*Job.ACTIVE, Job.State.FAILED])
    return render_in(
        request,
        collection,
        "learning/models.html",
        form=form,
        live_deep=collection.versions.numbered(collection.deep_version),
        policy=Policy.of(collection),
        sources=sources,
        helping=[row["source"].name for row in sources if row["status"] == "has-weight"],
        newest_deep=collection.versions.deep().first(),
        training=training and training.is_active,
        last_training=training,
        jobs=[training, *automatic] if training else automatic,
        fewest_examples=MIN_EXAMPLES,
        trainable=trainable_items(collection).count(),
        versions=collection.versions.defer("details", "mistakes"),
        plots=[plots.learning_curve(collection), board and plots.calibration(board.metrics)],
        mistakes=_with_items(collection, board.mistakes if board else []),
    )


def version_detail(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    collection = suggesting_collection(request, slug)
    version = get_object_or_404(collection.versions, number=number)
    form = NameForm(submitted(request))
    if request.method == "POST" and (user := require_admin(request)) and form.is_valid():
        return redirect("imports", archives.start_collection_from(version, user, **form.cleaned_data).slug)
    return render_in(
        request,
        collection,
        "learning/version.html",
        version=version,
        form=form,
        plots=[plots.training_loss(version), plots.calibration(version.metrics)],
        mistakes=_with_items(collection, version.mistakes),
    )


def _with_items(collection: Collection, mistakes: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Add each mistake's item. One that is open again is left out, since it must stay blind."""
    decided = with_articles(collection, collection.items.filter(state=Item.State.DECIDED))
    items = decided.in_bulk([mistake["item"] for mistake in mistakes])
    return [mistake | {"item": items[mistake["item"]]} for mistake in mistakes if mistake["item"] in items]


def make_live(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    collection = suggesting_collection(request, slug, Role.MANAGER)
    version = get_object_or_404(collection.versions, number=number)
    if request.method != "POST":
        return _confirm_switch(request, collection, number, version=version)
    versions.choose(version)
    effect = (
        "All suggestions are being made again with it."
        if version.has_weight
        else "It adds nothing to the quick model, so curators get the quick model's suggestions."
    )
    messages.success(request, f"Version {number} is live. {effect}")
    return redirect("models", slug)


def roll_back(request: HttpRequest, slug: str) -> HttpResponse:
    collection = suggesting_collection(request, slug, Role.MANAGER)
    if request.method != "POST":
        if (earlier := Policy.of(collection).rollback_to) is None:
            return redirect("models", slug)
        return _confirm_switch(request, collection, earlier, back=True)
    number = versions.roll_back(collection)
    messages.success(
        request,
        f"Version {number} is live again." if number else "Only the quick model makes suggestions now.",
    )
    return redirect("models", slug)


def _confirm_switch(request: HttpRequest, collection: Collection, number: int, **shown: Any) -> HttpResponse:
    shown |= {"number": number, "changes": versions.changes_suggestions(collection, number)}
    return render_in(request, collection, "learning/confirm_switch.html", **shown)


def policy(request: HttpRequest, slug: str) -> HttpResponse:
    collection = suggesting_collection(request, slug, Role.MANAGER)
    form = PolicyForm(submitted(request), collection)
    if form.is_valid():
        with refusals_shown_on(form):
            services.set_policy(collection, signed_in(request), **form.cleaned_data)
            messages.success(request, "Saved. The queue follows within seconds.")
            return redirect("policy", slug)
    return render_in(request, collection, "learning/policy.html", form=form, archive_form=ArchiveForm())


@require_POST
def adopt(request: HttpRequest, slug: str) -> HttpResponse:
    collection = suggesting_collection(request, slug)
    user = require_admin(request)
    form = ArchiveForm(request.POST, request.FILES)
    if form.is_valid():
        with refusals_shown_on(form):
            version = archives.adopt_archive(collection, user, **form.cleaned_data)
            return redirect("version", slug, version.number)
    return render_in(
        request, collection, "learning/policy.html", form=PolicyForm(None, collection), archive_form=form
    )


def second_look(request: HttpRequest, slug: str) -> HttpResponse:
    collection = suggesting_collection(request, slug)
    names = collection.label_names()
    doubts = side_queues.unsettled(collection, Doubt.Kind.SECOND_LOOK)
    listed = list(doubts[:DOUBTS_LISTED])
    items = with_articles(collection, collection.items.all()).in_bulk([doubt.item_id for doubt in listed])
    rows = [
        {
            "item": items[doubt.item_id],
            "answer": [names[label] for label in items[doubt.item_id].labels],
            "suggested": [names[label] for label in doubt.labels],
            "source": items[doubt.item_id].decided_by,
        }
        for doubt in listed
    ]
    rechecks = side_queues.unsettled(collection, Doubt.Kind.RECHECK).count()
    return render_in(
        request, collection, "learning/second_look.html", rows=rows, count=doubts.count(), rechecks=rechecks
    )
