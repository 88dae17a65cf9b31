"""What is served, stored and predicted where a scheme has too many labels to list."""

import pytest

from curation.library.labels.adding import add_labels
from curation.review.likeliest import MOST_EXPLAINED, NEXT_LIKELIEST, OTHER_LABELS, deep_scores_to_store
from curation.review.models import Decision, Suggestion
from tests.articles import articles, true_label, unlabelled
from tests.curation.labelling import merge

COUNT = 120


@pytest.fixture
def large(collection):
    add_labels(collection, [(f"Topic {number}", "") for number in range(COUNT - 7)])
    return collection


@pytest.mark.slow
def test_only_the_likeliest_are_sent_and_the_rest_on_request(large, manager, catch_up, instant_worker):
    manager.post("sampling/", audit_share=0)
    manager.imports(articles(30) + unlabelled(2, 31))
    catch_up()
    item = manager.next()
    suggestion = item["suggestion"]
    kept = len(suggestion["labels"]) + NEXT_LIKELIEST
    assert true_label(item) in suggestion["labels"]
    assert list(suggestion["scores"]) == item["choices"]
    assert (len(item["choices"]), item["more_choices"]) == (kept, COUNT - kept)
    assert len(suggestion["evidence"]) <= MOST_EXPLAINED

    every = manager.post(f"items/{item['id']}/scores/").json()
    assert len(every["scores"]) == len(every["thresholds"]) == COUNT
    left_out = [score for name, score in every["scores"].items() if name not in item["choices"]]
    assert max(left_out) <= min(suggestion["scores"].values()) + 0.01

    records = [{"title": item["title"], "abstract": item["abstract"]}]
    brief, whole = (manager.post("predict/", records=records, all_scores=on).json() for on in (False, True))
    assert brief["results"][0]["labels"] == whole["results"][0]["labels"] == suggestion["labels"]
    assert len(brief["thresholds"]) == len(brief["results"][0]["scores"]) == kept
    assert whole["results"][0]["scores"] == every["scores"]
    assert brief["results"][0]["evidence"][true_label(item)] == suggestion["evidence"][true_label(item)]

    # A sentence that the model proposes on request is the model's, too.
    other = next(name for name in every["scores"] if name not in item["choices"])
    sentence = manager.post(f"items/{item['id']}/evidence/", label=other).json()["evidence"][-1]
    decision = manager.decide(item, other, evidence={other: [sentence]})
    assert [mark["status"] for mark in decision["evidence"][other]] == ["accepted"]
    logged = Decision.objects.get(pk=decision["id"])
    assert (len(logged.judged), len(logged.shown["scores"])) == (COUNT, kept)
    assert all(len(each.scores) == len(each.labels) + NEXT_LIKELIEST for each in Suggestion.objects.all())


def test_audit_items_list_the_same_labels_and_disputes_those_at_issue(large, manager, curator, peer):
    manager.post("sampling/", audit_share=1, overlap_share=1)
    manager.imports(unlabelled(2))
    first = curator.next()
    assert curator.next(after=first["id"])["choices"] == first["choices"]
    assert curator.post(f"items/{first['id']}/evidence/", label="Treatment").json() == {"evidence": []}
    assert curator.post(f"items/{first['id']}/scores/").status_code == 409

    curator.decide(first, "Topic 100", "Treatment")
    assert peer.next(item=first["id"])["choices"] == first["choices"]
    peer.decide(first, "Topic 90", "Treatment")
    disputed = manager.post("queues/disputes/next/").json()
    assert disputed["choices"] == ["Treatment", "Topic 90", "Topic 100"]
    assert [answer["judged"] for answer in disputed["answers"]] == [disputed["choices"]] * 2


def test_a_deep_score_keeps_the_chosen_and_the_likeliest():
    stored = deep_scores_to_store({label: label / 1000 for label in range(300)}, [5])
    assert stored.keys() == {"5", *map(str, range(200, 300)), OTHER_LABELS}
    assert stored[OTHER_LABELS] == 0.1


def test_a_merge_keeps_only_the_judged_labels_that_it_concerns(large, manager):
    manager.imports([{"title": "A paper", "labels": ["Treatment"]}])
    manager.post("labels/", name="Replacement")
    merge(manager, "Topic 1", "Replacement")
    [entry] = manager.get("decisions/").json()["results"]
    assert (entry["first_ticked"], entry["first_judged"]) == (["Treatment"], ["Treatment", "Topic 1"])
