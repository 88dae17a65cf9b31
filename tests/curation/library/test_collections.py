import pytest
from django.core.management import call_command

from curation.library.models import Collection
from tests.articles import articles


def create(admin, **body):
    return admin.client.post("/api/v1/collections/", {"slug": "new", "name": "New", **body}, format="json")


def test_own_labels_get_keys_in_order(admin):
    reply = create(
        admin, kind="topics", labels=[{"name": "Heart", "description": "Cardiology"}, {"name": "Lung"}]
    )
    assert reply.status_code == 201
    labels = [(label["name"], label["description"], label["key"]) for label in reply.json()["labels"]]
    assert labels == [("Heart", "Cardiology", "1"), ("Lung", "", "2")]


@pytest.mark.parametrize(
    ("body", "status", "field"),
    [
        ({}, 400, "labels"),
        ({"scheme": "nope"}, 400, "scheme"),
        ({"scheme": "litcovid", "slug": "covid"}, 409, "slug"),
        ({"labels": [{"name": "A"}, {"name": " a"}]}, 400, "labels"),
        ({"labels": [{"name": "A;B"}]}, 400, "labels"),
        ({"labels": [{"name": "A"}, {}]}, 400, "labels.1.name"),
        ({"labels": ["A"]}, 400, "labels.0"),
    ],
)
def test_a_bad_collection_is_refused_by_field_and_leaves_nothing(admin, body, status, field):
    reply = create(admin, **body)
    assert (reply.status_code, list(reply.json()["problems"])) == (status, [field])
    assert Collection.objects.count() == 1


@pytest.mark.parametrize("body", ["{", "[]", "null", "[" * 100_000, '{"slug": "\\u0000"}'], ids=range(5))
def test_malformed_json_is_a_400(admin, body):
    reply = admin.client.post("/api/v1/collections/", body, content_type="application/json")
    assert reply.status_code == 400
    assert reply.json()["detail"]


def test_labels_can_be_typed_on_the_page(client, admin):
    client.force_login(admin.user)
    form = {
        "name": "COVID",
        "scheme": "own",
        "labels": "Heart: Cardiology: all of it\r\n\r\n HLA-B*57:01 \r\n",
    }
    assert client.post("/new/", form).url == "/collections/covid-2/imports/"
    labels = Collection.objects.get(slug="covid-2").labels.values_list("name", "description")
    assert list(labels) == [("Heart", "Cardiology: all of it"), ("HLA-B*57:01", "")]


@pytest.mark.slow
def test_users_text_stays_text_on_every_page(client, admin, collection, catch_up):
    markup = "<img src=x>"
    admin.post("labels/", name=markup, description=markup)
    admin.post("labels/", name="items")
    marked = [record | {"title": markup, "abstract": markup, "label": markup} for record in articles(30)]
    admin.imports(
        [*marked, *articles(30, 31)]
    )  # A file with one label alone would be no sample to measure on.
    catch_up()
    collection.refresh_from_db()
    client.force_login(admin.user)
    item, version = collection.items.first().pk, collection.quick_version
    for page in ("review/", "items/", f"items/{item}/", "labels/", "models/", f"models/{version}/"):
        reply = client.get(f"/collections/covid/{page}")
        assert markup not in reply.text
        assert (r"\u003Cimg src=x\u003E" if page == "review/" else "&lt;img src=x&gt;") in reply.text, page
        assert "default-src 'self'" in reply["Content-Security-Policy"]


@pytest.mark.slow
def test_the_openapi_schema_is_valid(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yml")
    assert "/api/v1/collections/{slug}/decisions/" in (tmp_path / "schema.yml").read_text()
