"""The addresses of checklists and sign-offs."""

from django.urls import path

from curation.compliance.approval import api, pages

collection_pages = [
    path("documents/<int:document_id>/checklist/", pages.confirm_line, name="confirm-line"),
    path("required-sign-offs/", pages.required_sign_offs, name="required-sign-offs"),
    path("approved/", pages.approved, name="approved"),
]

collection_calls = [
    path("documents/<int:document_id>/checklist/", api.checklist),
    path("documents/<int:document_id>/sign-off/", api.sign_off),
    path("required-sign-offs/", api.required_sign_offs),
]
