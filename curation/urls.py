"""Every address of the site and the REST API."""

from django.urls import URLPattern, URLResolver, include, path
from drf_spectacular.views import SpectacularJSONAPIView, SpectacularSwaggerSplitView

from curation.accounts import api as accounts_api
from curation.accounts import pages as accounts
from curation.accounts import people
from curation.accounts.sign_on import urls as sign_on
from curation.browsing import urls as browsing
from curation.compliance import urls as compliance
from curation.demo.pages import demo
from curation.exchange import urls as exchange
from curation.exchange.imports.views import api as exchange_api
from curation.exchange.imports.views import undo
from curation.insight import urls as insight
from curation.jobs.health import healthz
from curation.labels import urls as labels
from curation.labels.vocabularies.views import new_collections
from curation.learning import urls as learning
from curation.library.views import api as library_api
from curation.library.views import deactivation
from curation.library.views import pages as library
from curation.publishing import urls as publishing
from curation.review import urls as review
from curation.screening import urls as screening
from curation.webhooks import urls as webhooks

collection_pages = [
    *review.collection_pages,
    *learning.collection_pages,
    *exchange.collection_pages,
    *compliance.collection_pages,
    *screening.collection_pages,
    *webhooks.collection_pages,
    *insight.collection_pages,
    *browsing.collection_pages,
    *labels.collection_pages,
    *publishing.collection_pages,
    path("team/", library.team, name="team"),
    path("team/<int:member_id>/remove/", library.remove_member, name="team-remove"),
]

collection_calls = [
    *insight.collection_calls,
    *browsing.collection_calls,
    *review.collection_calls,
    *learning.collection_calls,
    *exchange.collection_calls,
    *compliance.collection_calls,
    *screening.collection_calls,
    *webhooks.collection_calls,
    *labels.collection_calls,
    *publishing.collection_calls,
    path("", library_api.collection_detail, name="api-collection"),
    path("members/", library_api.members),
    path("members/<str:username>/", library_api.remove_member),
    path("jobs/", library_api.jobs),
]

calls: list[URLPattern | URLResolver] = [
    path("collections/", new_collections.call),
    path("collections/<slug:slug>/", include(collection_calls)),
    path("jobs/<int:job_id>/", library_api.job_detail),
    path("jobs/<int:job_id>/cancel/", library_api.cancel_job),
    path("jobs/<int:job_id>/rejected.csv", exchange_api.rejected, name="rejected"),
    path("jobs/<int:job_id>/undo/", undo.call),
    *publishing.calls,
    path("tokens/", accounts_api.tokens),
    path("tokens/<int:token_id>/", accounts_api.token),
    path("schema/", SpectacularJSONAPIView.as_view(), name="schema"),
    path("docs/", SpectacularSwaggerSplitView.as_view(template_name="api_docs.html"), name="api-docs"),
]

urlpatterns = [
    path("api/v1/", include(calls)),
    path("", library.collections, name="collections"),
    path("new/", new_collections.page, name="new-collection"),
    path("demo/", demo, name="demo"),
    path("collections/<slug:slug>/", include(collection_pages)),
    path("public/<slug:slug>/", include(publishing.public_pages)),
    path("jobs/<int:job_id>/", library.job_card, name="job"),
    path("jobs/<int:job_id>/cancel/", library.cancel_job, name="cancel-job"),
    path("jobs/<int:job_id>/undo/", undo.page, name="undo-import"),
    path("sign-in/", accounts.sign_in, name="sign-in"),
    path("sign-out/", accounts.sign_out, name="sign-out"),
    path("sign-on/", include(sign_on.site_pages)),
    path("welcome/<str:secret>/", accounts.welcome, name="welcome"),
    path("password/", accounts.change_password, name="password"),
    path("people/", people.people, name="people"),
    path("people/<int:person_id>/", people.person, name="person"),
    path("people/<int:person_id>/deactivate/", deactivation.deactivation, name="deactivate"),
    path("tokens/", accounts.tokens, name="tokens"),
    path("tokens/<int:token_id>/revoke/", accounts.revoke_token, name="revoke-token"),
    path("healthz", healthz),
]

handler400 = "curation.web.pages.bad_request"
handler403 = "curation.web.pages.forbidden"
handler404 = "curation.web.pages.not_found"
handler500 = "curation.web.pages.server_error"
