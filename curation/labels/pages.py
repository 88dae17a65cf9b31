"""The pages that list, edit, group, retire and merge labels."""

from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlencode

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.views.decorators.http import require_POST

from curation.accounts.authentication import signed_in
from curation.labels.editing import edit_label, find_label, refuse_if_labels_are_fixed
from curation.labels.forms import GroupForm, LabelForm, MergeForm, NewLabelsForm
from curation.labels.groups import set_group
from curation.labels.listing import ROWS, listing, replacements
from curation.labels.merging import check_merge, start_merge
from curation.labels.places import refuse_if_labels_are_flat
from curation.labels.usage import effects_of, uses
from curation.learning.automation.services import current
from curation.library.access import collection_for
from curation.library.labels.adding import MERGE, add_labels
from curation.library.labels.hierarchy import Hierarchy
from curation.library.labels.schemes import comparable
from curation.library.models import Collection, Label, Role
from curation.library.views.label_finder import MOST_IN_A_MENU
from curation.library.views.pages import render_in
from curation.review.decisions.regrouping import BreaksGroups
from curation.web.errors import Refused
from curation.web.pages import refusals_shown_on, submitted

MANY = 12  # With more, the page has a filter and shorter rows.


def labels(request: HttpRequest, slug: str) -> HttpResponse:
    collection = collection_for(request, slug, Role.MANAGER if request.method == "POST" else Role.CURATOR)
    if collection.task.has_criteria:
        return redirect("criteria", slug)
    form = NewLabelsForm(submitted(request))
    if form.is_valid():
        with refusals_shown_on(form):
            added = add_labels(collection, form.cleaned_data["labels"])
            messages.success(
                request, f"Added “{added[0].name}”." if len(added) == 1 else f"Added {len(added)} labels."
            )
            return redirect("labels", slug)
    tree = Hierarchy(collection)
    unfinished = {pk for pk, label in tree.snapshot.labels.items() if label.merging_into_id}
    latest = {job.params["source"]: job for job in collection.jobs.filter(kind=MERGE).order_by("pk")}
    return render_in(
        request,
        collection,
        "labels/labels.html",
        form=form,
        many=len(tree.snapshot.labels) > MANY,
        count=len(tree.snapshot.offered),
        groups=sorted(tree.groups.values(), key=lambda group: group.name),
        jobs=[job for source, job in latest.items() if source in unfinished],
        merging=[source for source, job in latest.items() if job.is_active],
        **listing(tree, request.GET),
    )


def group(request: HttpRequest, slug: str) -> HttpResponse:
    """Make a group, or change or remove the one that the address names."""
    collection = collection_for(request, slug, Role.MANAGER)
    refuse_if_labels_are_flat(collection)
    tree = Hierarchy(collection)
    name = request.GET.get("name", "")
    if name and name not in tree.groups:
        raise Http404
    members = [tree.snapshot.names[pk] for pk in tree.groups[name].labels] if name else []
    initial = {"name": name, "labels": members, "required": name in collection.required_groups}
    if name and "remove" in request.POST:
        set_group(collection, name, labels=[], confirm=_confirmed(request))
        messages.success(request, f"Removed the group “{name}”. Its labels stay.")
        return redirect("labels", slug)
    form = GroupForm(submitted(request), collection, initial)
    if form.is_valid():
        with _refusals_or_question(form):
            fields = form.cleaned_data
            typed = fields.pop("name")
            if comparable(typed) in map(comparable, tree.groups.keys() - {name}):
                raise Refused(f"There is already a group called “{typed}”.", field="name")
            saved, sent = set_group(
                collection, name or typed, new_name=typed, confirm=_confirmed(request), **fields
            )
            asked = f" A reviewer is asked about {sent:,} article{pluralize(sent)}." if sent else ""
            messages.success(request, f"Saved the group “{saved}”.{asked}")
            return redirect("labels", slug)
    return render_in(request, collection, "labels/group.html", form=form, name=name)


def edit(request: HttpRequest, slug: str, label_id: int) -> HttpResponse:
    collection = collection_for(request, slug, Role.MANAGER)
    if collection.task.has_criteria:
        return redirect("criteria", slug)
    label = find_label(collection, label_id)
    tree = Hierarchy(collection)
    others = [each for pk, each in tree.snapshot.labels.items() if not each.retired and pk != label.pk]
    form = LabelForm(submitted(request), label, others, tree.snapshot.names)
    if form.is_valid():
        with _refusals_or_question(form):
            saved = edit_label(collection, label_id, confirm=_confirmed(request), **form.cleaned_data)
            return _back_to(request, saved, "Saved")
    return render_in(
        request,
        collection,
        "labels/edit.html",
        label=label,
        form=form,
        merge_field=MergeForm(None, label)["named" if len(others) > MOST_IN_A_MENU else "into"],
        has_others=bool(others),
        groups=sorted(tree.groups),
        replacements=replacements(label, tree),
    )


def retire(request: HttpRequest, slug: str, label_id: int) -> HttpResponse:
    collection = collection_for(request, slug, Role.MANAGER)
    if request.method == "POST":
        return _set_retired(request, collection, label_id, retired=True)
    refuse_if_labels_are_fixed(collection)
    label = find_label(collection, label_id)
    shown = {"label": label, "uses": uses(label), "automation": current(collection)}
    narrower = len(Hierarchy(collection).narrower(label.pk))
    return render_in(request, collection, "labels/retire.html", narrower=narrower, **shown)


@require_POST
def bring_back(request: HttpRequest, slug: str, label_id: int) -> HttpResponse:
    return _set_retired(request, collection_for(request, slug, Role.MANAGER), label_id, retired=False)


def merge(request: HttpRequest, slug: str, label_id: int) -> HttpResponse:
    collection = collection_for(request, slug, Role.MANAGER)
    source = find_label(collection, label_id)
    target = MergeForm(submitted(request) or request.GET, source).target()
    if request.method == "POST":
        start_merge(collection, signed_in(request), source.pk, target.pk)
        return redirect("labels", slug)
    check_merge(source, target)
    shown = {"source": source, "target": target, "effects": effects_of(source, target)}
    shown["narrower"] = len(Hierarchy(collection).narrower(source.pk))
    return render_in(request, collection, "labels/merge.html", automation=current(collection), **shown)


def _set_retired(
    request: HttpRequest, collection: Collection, label_id: int, *, retired: bool
) -> HttpResponse:
    try:
        label = edit_label(collection, label_id, retired=retired, confirm=_confirmed(request))
    except BreaksGroups as question:
        return render_in(request, collection, "labels/confirm.html", question=str(question))
    return _back_to(request, label, "Retired" if retired else "Brought back")


def _confirmed(request: HttpRequest) -> bool:
    return "confirm" in request.POST


@contextmanager
def _refusals_or_question(form: forms.Form) -> Iterator[None]:
    """Show a refusal on the form. One that a confirmation would lift adds a box to tick."""
    with refusals_shown_on(form):
        try:
            yield
        except BreaksGroups:
            form.fields["confirm"] = forms.BooleanField(
                label="Save anyway, and send the articles to a reviewer", required=False
            )
            raise


def _back_to(request: HttpRequest, label: Label, done: str) -> HttpResponse:
    messages.success(request, f"{done} “{label.name}”.")
    page = reverse("labels", args=[label.collection.slug])
    if (count := label.collection.labels.count()) <= MANY:
        return redirect(page)
    # In a long list, the row that changed says more than the message at the top.
    search = f"?{urlencode({'q': label.name})}" if label.parents or count > ROWS else ""
    return redirect(f"{page}{search}#label-{label.pk}")
