"""The page on which a team reads its criteria, and a manager edits them."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from curation.library.models import Item, Role
from curation.library.views.pages import render_in
from curation.screening.access import screening_collection
from curation.screening.criteria.forms import CriteriaForm
from curation.screening.criteria.services import criteria_of, set_criteria
from curation.web.pages import refusals_shown_on, submitted


def criteria(request: HttpRequest, slug: str) -> HttpResponse:
    collection = screening_collection(
        request, slug, Role.MANAGER if request.method == "POST" else Role.CURATOR
    )
    form = CriteriaForm(submitted(request), collection)
    is_empty = not collection.items.exists()
    if form.is_valid():
        with refusals_shown_on(form):
            set_criteria(collection, **form.changes())
            advice = " Import your search results here. Known papers can be added on the Criteria tab."
            messages.success(request, f"Saved the criteria.{advice if is_empty else ''}")
            return redirect("imports" if is_empty else "criteria", slug)
    return render_in(
        request,
        collection,
        "screening/criteria.html",
        form=form,
        criteria=criteria_of(collection),
        is_empty=is_empty,
        awaiting=collection.items.filter(state=Item.State.AWAITING).count(),
        team=collection.curating_members().filter(user__is_active=True).count(),
    )
