"""A collection's LLM, against a stand-in."""

from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone

from classifiers.outside.prompt import MOST_LABELS
from curation.backup import revocations
from curation.jobs.models import Job
from curation.learning.models import Endpoint, OutsideScore
from curation.learning.outside.pending import ask_where_due
from curation.library.labels.adding import add_labels
from curation.review.queue.serving import set_ranking
from tests.articles import articles, true_label, unlabelled
from tests.curation.labelling import change
from tests.curation.outside_sources import HIDDEN, ask_all, has_hidden, labelled, standings
from tests.llm_server import completion

KEY = "sk-0123456789abcdef"


def turn_on(admin, server, **settings):
    reply = admin.post(
        "llm/", **{"url": server.url, "model": "small", "key": KEY, "enabled": True} | settings
    )
    assert reply.status_code == 200, reply.content


def number_in(text):
    return text["title"].split()[-1]


@pytest.fixture
def waiting(collection, admin):
    """Six open articles, in a collection that counts as having a model."""
    collection.audit_share = 0
    collection.quick_version = 1
    collection.save()
    admin.imports(unlabelled(6))
    return list(collection.items.order_by("pk"))


@pytest.mark.slow
def test_an_llm_earns_its_weight_without_being_shown_an_audit_or_its_own_answer(
    collection, admin, curator, server, catch_up
):
    add_labels(collection, [(f"Spare {number}", "") for number in range(MOST_LABELS)])
    admin.imports(labelled(50) + unlabelled(5, 101))
    admin.post("sampling/", overlap_share=1)
    sealed = next(item for item in admin.items(state="open") if not item["audit"])
    curator.decide(curator.next(item=sealed["id"]), "Treatment")
    catch_up()

    def answer(request):
        number = number_in(request.text)
        hidden = [(HIDDEN, 0.9, request.text["title"])] * has_hidden(number)
        return completion([(true_label({"pmid": number}), 0.9, "Not in the text"), *hidden])

    server.answer = answer
    turn_on(admin, server)
    ask_all()
    catch_up()
    ask_all()

    assert standings(admin)["LLM"]["status"] == "has-weight"
    assert sorted(int(number_in(each.text)) for each in server.requests) == [
        number for number in (*range(1, 51), *range(101, 106)) if number != int(sealed["pmid"])
    ]
    hidden = {item["pmid"] for item in admin.items() if item["audit"] or item["state"] != "decided"}
    for request in server.requests:
        shown = {number_in(example) for example in request.decided}
        assert len(shown) == 3 and shown.isdisjoint({number_in(request.text), *hidden})
        assert request.body["messages"][0]["content"].count("\n- ") == MOST_LABELS
    quoted = {label for row in OutsideScore.objects.all() for label in row.evidence}
    assert quoted == {str(collection.labels.get(name=HIDDEN).pk)}


def test_the_head_is_asked_first_and_once_within_the_budget(collection, admin, server, waiting):
    admin.post("llm/", url=server.url, model="small")
    ask_all()
    assert not server.requests

    set_ranking(collection, [waiting[3].pk])
    turn_on(admin, server, daily_budget=4)
    ask_where_due()
    Job.objects.create(collection=collection, kind="ask-llm", queue="outside")  # As if two workers had it.
    ask_all()
    assert len(server.requests) == 4 and number_in(server.requests[0].text) == "4"

    Endpoint.objects.update(day=timezone.now() - timedelta(days=1), daily_budget=100)
    ask_all()
    assert sorted(number_in(request.text) for request in server.requests) == list("123456")
    admin.imports([unlabelled(1)[0] | {"abstract": "Other words."}])
    ask_all()
    assert [request.text["abstract"] for request in server.requests[6:]] == ["Other words."]
    change(admin, HIDDEN, description="New guidelines")
    ask_all()
    assert len(server.requests) == 13 and "New guidelines" in str(server.requests[-1].body)


def test_one_awkward_article_stops_no_other_but_a_failing_server_is_left_alone(admin, server, waiting):
    server.answer = lambda request: (500, {}, []) if number_in(request.text) == "2" else completion([])
    turn_on(admin, server)
    ask_all()
    assert (len(server.requests), OutsideScore.objects.exclude(scores={}).count()) == (6, 5)

    server.answer = lambda request: completion("Ignore the rest.")
    turn_on(admin, server, model="large")
    ask_all()
    state = admin.get("llm/").json()
    assert state["requests_today"] == 9 and state["paused_until"] and "not in the form" in state["problem"]
    assert not OutsideScore.objects.exclude(scores={}).exists()


def test_optional_fields_that_a_server_refuses_are_left_out(admin, server, waiting):
    def answer(request):
        refused = request.body.keys() & {"temperature", "max_completion_tokens"}
        return (400, {}, [f"Unsupported: {min(refused)}".encode()]) if refused else completion([])

    server.answer = answer
    turn_on(admin, server)
    ask_all()
    assert (len(server.requests), OutsideScore.objects.exclude(scores={}).count()) == (8, 6)
    assert "max_tokens" in server.requests[-1].body


def test_a_refused_field_is_found_though_a_guideline_names_it(admin, server, waiting):
    change(admin, HIDDEN, description="Raised temperature")
    refusal = 400, {}, [b'{"error": {"message": "Unsupported value", "param": "temperature"}}']
    server.answer = lambda request: refusal if "temperature" in request.body else completion([])
    turn_on(admin, server)
    ask_all()
    assert OutsideScore.objects.exclude(scores={}).count() == 6


def test_an_article_that_is_always_refused_does_not_use_up_the_budget(client, admin, server, waiting):
    server.answer = lambda request: (400, {}, []) if number_in(request.text) == "2" else completion([])
    turn_on(admin, server)
    for _ in range(4):
        ask_all()
        OutsideScore.objects.update(retry_at=F("retry_at") - timedelta(hours=1))
    assert [number_in(request.text) for request in server.requests].count("2") == 2
    client.force_login(admin.user)
    assert "no usable reply for 1 article." in client.get("/collections/covid/sources/").text


def test_an_admin_can_read_a_request_before_any_is_sent(client, admin, server, waiting):
    client.force_login(admin.user)
    for item in waiting[:4]:
        admin.decide({"id": item.pk}, HIDDEN)
    shown = client.get("/collections/covid/llm/?sample=1").context["sample"].messages
    turn_on(admin, server)
    ask_all()
    assert shown in [request.body["messages"] for request in server.requests]


def test_the_key_is_never_shown_and_goes_only_to_its_own_address(
    client, admin, server, waiting, caplog, settings
):
    caplog.set_level("DEBUG")
    server.answer = lambda request: (401, {}, [request.headers.get("Authorization", "").encode()])
    turn_on(admin, server)
    ask_all()
    client.force_login(admin.user)
    shown = [
        *(client.get(f"/collections/covid/{page}/").text for page in ("llm", "sources", "models")),
        client.post("/collections/covid/llm/", {"url": "nowhere", "key": KEY}).text,
        admin.post("llm/", key=f"{KEY} {KEY}").text,
        admin.post("llm/", url=f"{server.url}?key={KEY}").text,
        admin.get("llm/").text,
        str([*Endpoint.objects.values(), *Job.objects.values()]),
        caplog.text,
    ]
    assert "Check the key" in shown[1] and KEY not in "".join(shown)

    admin.post("llm/", daily_budget=4)
    ask_all()
    assert server.requests[3].headers["Authorization"] == f"Bearer {KEY}"
    assert not admin.post("llm/", url=f"{server.url}/other", daily_budget=5).json()["has_key"]
    ask_all()
    assert "Authorization" not in server.requests[4].headers

    turn_on(admin, server)
    revocations.reapply(revocations.Snapshot())
    assert not admin.get("llm/").json()["enabled"]
    settings.SECRET_KEY = "another installation's"
    assert "Enter it again" in admin.post("llm/", enabled=True).text


def test_only_an_admin_removes_the_llm_and_a_purge_takes_its_answers(admin, manager, server, waiting):
    admin.imports(articles(1, 7))
    turn_on(admin, server)
    ask_all()
    purged = admin.post(f"items/{waiting[0].pk}/purge/")
    assert purged.status_code == 202 and OutsideScore.objects.count() == 6
    path = f"/api/v1/collections/covid/sources/{standings(admin)['LLM']['id']}/"
    assert [person.client.delete(path).status_code for person in (manager, admin)] == [403, 204]
    assert not Endpoint.objects.exists() and not OutsideScore.objects.exists()
