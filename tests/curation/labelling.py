"""Changing labels through the API."""

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import F

from curation.library.labels.adding import NAME_KEPT
from curation.library.models import Label


def label_id(person, name):
    return Label.objects.get(collection__slug=person.slug, name=name).pk


def change(person, label, **body):
    path = f"/api/v1/collections/{person.slug}/labels/{label_id(person, label)}/"
    return person.client.patch(path, body, format="json")


def swap(person, one, other):
    for old, new in ((one, "Meanwhile"), (other, one), ("Meanwhile", other)):
        assert change(person, old, name=new).status_code == 200
        a_day_passes()


def a_day_passes():
    Label.objects.update(names_left_at=F("names_left_at") - NAME_KEPT)


def ask_to_merge(person, source, target):
    return person.post(f"labels/{label_id(person, source)}/merge/", into=target)


def merge(person, source, target):
    job = person.finish(ask_to_merge(person, source, target))
    assert job["state"] == "done", job


def download(person, number=None):
    number = number or person.get("").json()["quick_version"]
    return b"".join(person.get(f"models/{number}/download/").streaming_content)


def adopt(person, content):
    path = f"/api/v1/collections/{person.slug}/models/imports/"
    return person.client.post(path, {"file": SimpleUploadedFile("model.zip", content)})


def send_vocabulary(person, content, path="labels/imports/", **options):
    """Uploads a vocabulary, and returns its job once that has ended."""
    body = {"file": SimpleUploadedFile("terms", content.encode() if isinstance(content, str) else content)}
    return person.finish(person.client.post(f"/api/v1/collections/{person.slug}/{path}", body | options))


def import_vocabulary(person, content, **options):
    job = send_vocabulary(person, content, **options)
    assert job["state"] == "done", job["error"]
    return job


def labels_of(person):
    return {label["name"]: label for label in person.get("labels/", limit=1000).json()["results"]}
