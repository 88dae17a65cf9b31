"""The addresses of single sign-on. With no provider, each answers 404."""

from django.urls import path

from curation.accounts.sign_on import pages

site_pages = [
    path("", pages.own_identity, name="sign-on"),
    path("start/", pages.start, name="sign-on-start"),
    path("callback/", pages.callback, name="sign-on-callback"),
    path("waiting/", pages.waiting, name="sign-on-waiting"),
    path("newcomers/<int:newcomer_id>/", pages.newcomer, name="newcomer"),
]
