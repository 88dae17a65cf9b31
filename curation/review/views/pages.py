"""The pages for reviewing, an item, a curator's history and sampling."""

from collections import defaultdict
from collections.abc import Mapping
from functools import partial
from typing import Any

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from curation.accounts.authentication import signed_in
from curation.jobs.models import Job
from curation.library.access import collection_for
from curation.library.models import Collection, Label, Role
from curation.library.selectors import items_of, state_counts
from curation.library.views.pages import render_in
from curation.review.blindness import hides_answers, note_lookup, readable_by
from curation.review.decisions.final_labels import PRECEDENCE, last_decision_id, standing_decisions
from curation.review.evidence.display import highlighted, highlighted_sections, quotes_by_label
from curation.review.evidence.marks import marks_in
from curation.review.evidence.standing import evidence_of
from curation.review.models import Decision
from curation.review.queue.sampling import set_sampling
from curation.review.search.pages import checkers_for
from curation.review.views.choices import scheme_fields
from curation.review.views.forms import HistoryForm, SamplingForm
from curation.review.views.replies import item_fields, with_details
from curation.web.pages import submitted

PAGE_SIZE = 30


def review(request: HttpRequest, slug: str) -> HttpResponse:
    return _desk(request, collection_for(request, slug), request.GET.get("queue", ""))


def adjudicate(request: HttpRequest, slug: str) -> HttpResponse:
    return _desk(request, collection_for(request, slug, Role.REVIEWER), "disputes")


def _desk(request: HttpRequest, collection: Collection, queue: str) -> HttpResponse:
    return render_in(
        request,
        collection,
        [f"{collection.task.name}/review.html", "review/review.html"],  # A task may have a page of its own.
        imports=collection.jobs.filter(kind="import", state__in=Job.ACTIVE),
        reasons=collection.reason_titles.items(),
        labels=collection.offered_labels(),
        scheme=partial(scheme_fields, collection),  # Only the page that reads it pays for it.
        queue=queue,
        since=last_decision_id(collection) if queue else 0,
    )


def item_detail(request: HttpRequest, slug: str, item_id: int) -> HttpResponse:
    collection = collection_for(request, slug)
    item = with_details(collection, collection.items.filter(pk=item_id)).first()
    if item is None:  # Links to an article outlive its merge.
        merged_into = collection.aliases.filter(merge__item__id=item_id).values("article")
        kept = get_object_or_404(collection.items, article__in=merged_into)
        messages.info(request, "That article has been merged into this one.")
        return redirect("item", slug, kept.pk)
    note_lookup(item, signed_in(request))
    abstract = "" if item.field else item.article.abstract
    marks = evidence_of([item]).get(item.pk, [])
    labels = collection.label_snapshot()
    decisions = readable_by(signed_in(request).pk, item, item.decisions.all())
    return render_in(
        request,
        collection,
        "review/item.html",
        item=item_fields(item, labels.names),
        title=highlighted(item.article.title, marks, "title"),
        sections=highlighted_sections(abstract, marks),
        quotes=quotes_by_label(marks, labels.labels),
        history=_with_labels(labels.labels, decisions.select_related("user", "job")),
        sealed=hides_answers(item),
        merged=item.article.aliases.filter(record__isnull=False).values_list("record", flat=True),
        checkers=checkers_for(request, collection),
    )


def history(request: HttpRequest, slug: str) -> HttpResponse:
    collection = collection_for(request, slug)
    form = HistoryForm(request.GET, collection)
    params = {name: value for name, value in form.cleaned_data.items() if value} if form.is_valid() else {}
    own = collection.decisions.filter(user=signed_in(request)).exclude(action=Decision.Action.UNDO)
    if "before" in params:
        own = own.filter(pk__lt=params.pop("before"))
    own = own.filter(**params).select_related("item__article").defer("item__article__abstract")
    rows = _with_labels(collection.label_snapshot().labels, own, PAGE_SIZE + 1)
    older = rows[PAGE_SIZE - 1][0].pk if len(rows) > PAGE_SIZE else None
    return render_in(
        request, collection, "review/history.html", form=form, rows=rows[:PAGE_SIZE], older=older
    )


def _with_labels(
    labels: Mapping[int, Label], decisions: QuerySet[Decision], limit: int | None = None
) -> list[tuple[Decision, dict[str, Any]]]:
    """Return the decisions, newest first, with their labels and evidence, and whether each was replaced."""
    shown = list(decisions.select_related("undone_by").order_by("-pk")[:limit])
    answers = defaultdict(list)
    for answer in standing_decisions().filter(
        item__in={decision.item_id for decision in shown}, user__in={decision.user_id for decision in shown}
    ):
        answers[answer.item_id, answer.user_id].append(answer)
    rows = []
    for decision in shown:
        judged = [] if decision.complete else decision.judged
        marks = [mark for mark in marks_in(decision.evidence) if mark.is_shown_on(decision.item)]
        details = {
            "quotes": quotes_by_label(marks, labels),
            "applied": [labels[pk] for pk in decision.labels],
            "denied": [labels[pk] for pk in judged if pk not in decision.labels],
            "replaced": any(
                _replaces(each, decision) for each in answers[decision.item_id, decision.user_id]
            ),
        }
        rows.append((decision, details))
    return rows


def _replaces(answer: Decision, earlier: Decision) -> bool:
    """Whether one person's answer leaves nothing standing of an earlier one of theirs."""
    if answer.pk <= earlier.pk or answer.side != earlier.side or earlier.action not in Decision.ANSWERS:
        return False
    is_partial = answer.action == Decision.Action.LABEL and not answer.complete
    covers = not is_partial or earlier.judged.members <= answer.judged.members
    return covers and PRECEDENCE[answer.how] <= PRECEDENCE[earlier.how]


def sampling(request: HttpRequest, slug: str) -> HttpResponse:
    collection = collection_for(request, slug, Role.MANAGER)
    form = SamplingForm(submitted(request), collection)
    if form.is_valid():
        set_sampling(collection, **form.cleaned_data)
        messages.success(request, "Saved.")
        return redirect("sampling", slug)
    return render_in(
        request,
        collection,
        "review/sampling.html",
        form=form,
        counts=state_counts(collection),
        audits=items_of(collection, audit=True).count(),
        team=collection.curating_members().filter(user__is_active=True).count(),
    )
