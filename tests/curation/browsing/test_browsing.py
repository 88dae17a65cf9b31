"""The pages that readers browse."""

import csv
import json
import random
from collections import Counter
from datetime import timedelta

import pytest
from django.contrib.auth.models import AnonymousUser
from django.utils import timezone

from curation.browsing import pages, summary
from curation.browsing.atom import feed_response
from curation.browsing.audience import Audience
from curation.browsing.selection import Selection
from curation.exchange.models import ImportEvent
from curation.jobs.models import Job
from curation.library.labels.hierarchy import Hierarchy
from curation.review.models import Decision, Suggestion
from tests.articles import unlabelled
from tests.curation.labelling import change, import_vocabulary

BROWSE = "/collections/covid/browse/"


def listed(reply):
    assert reply.status_code == 200
    return [int(row["entry"].citation["pmid"]) for row in reply.context["rows"]]


def counts(level):
    return {facet.label.name: facet.articles for facet in level.facets}


def test_concluded_articles_are_sorted_and_counted(client, visitor, papers):
    reply = client.get(BROWSE)
    assert listed(reply) == [2, 3, 1, 4]
    assert counts(reply.context["level"]) == {"Treatment": 2, "Prevention": 2, "Diagnosis": 1}
    assert reply.context["trend"]["text"] == "2020: 1 articles. 2021: 1 articles. 2022: 1 articles"
    assert "https://pubmed.ncbi.nlm.nih.gov/2/" in reply.text and "<b>" not in reply.text
    assert listed(client.get(BROWSE, {"sort": "oldest"})) == [1, 3, 2, 4]
    assert listed(client.get(BROWSE, {"q": "mask"})) == [1, 2]
    assert listed(client.get(BROWSE, {"q": "mask", "sort": "newest"})) == [2, 1]
    assert listed(client.get(BROWSE, {"min_year": 2021, "page": "x"})) == [2, 3]
    assert client.get(BROWSE, {"by": "week"}).context["trend"]["text"].endswith(": 4 articles")
    assert client.get(f"{BROWSE}{papers[1]['id']}/").status_code == 200
    assert client.get(f"{BROWSE}{papers[5]['id']}/").status_code == 404


def test_labels_combine_and_the_export_holds_the_same_articles(client, visitor, papers):
    facets = client.get(BROWSE, {"label": "treatment"}).context["level"].facets
    reply = client.get(f"{BROWSE}?{facets[1].query}")
    assert listed(reply) == listed(client.get(BROWSE, {"label": ["Treatment", "Prevention"]})) == [2]
    exported = b"".join(client.get(f"/api/v1/collections/covid/export.csv?{reply.context['export']}"))
    assert [row["pmid"] for row in csv.DictReader(exported.decode("utf-8-sig").splitlines())] == ["2"]


def test_a_parent_counts_each_article_below_it_once(client, visitor, manager, papers):
    import_vocabulary(manager, "name,parents\nCare,\nTreatment,Care\nPrevention,Care\n")
    assert counts(client.get(BROWSE).context["level"]) == {"Care": 3, "Diagnosis": 1}
    reply = client.get(BROWSE, {"label": "Care"})
    below = reply.context["level"].facets[0].below
    assert listed(reply) == [2, 1, 4] and counts(below) == {"Treatment": 2, "Prevention": 2}
    assert below.facets[0].query == "label=Treatment"
    above = client.get(BROWSE, {"label": "Treatment"}).context["level"].facets[0]
    assert (above.query, above.articles) == ("label=Care", None)
    assert counts(client.get(BROWSE, {"find": "prev"}).context["level"]) == {"Prevention": 2}


def test_counts_in_a_tangled_tree_are_those_of_plain_counting(collection):
    dice = random.Random(1)
    tree = Hierarchy(collection)
    tree.parents = {label: dice.sample(range(1, label), 2) for label in range(5, 60)}
    lists = [sorted(dice.sample(range(1, 60), dice.randrange(4))) for _ in range(300)]
    expected = Counter(label for labels in lists for label in tree.with_ancestors(labels))
    assert summary.count_labels(tree, ",".join(map(json.dumps, lists))) == expected


def test_kept_counts_follow_a_decision_and_its_undo(client, visitor, curator, papers, monkeypatch):
    monkeypatch.setattr(summary, "MANY", 1)
    assert listed(client.get(BROWSE)) == [2, 3, 1, 4]
    decision = curator.decide(curator.next(), "Prevention")
    assert listed(client.get(BROWSE)) == [5, 2, 3, 1, 4]
    curator.post(f"decisions/{decision['id']}/undo/")
    assert counts(client.get(BROWSE).context["level"])["Prevention"] == 2


def test_each_label_says_who_gave_it(client, visitor, manager, collection, papers):
    curated = manager.decide(papers[5], "Prevention", note="A private remark")
    batch = manager.post("batches/?q=swabs", action="add", labels=["Mechanism"]).json()
    manager.finish(manager.post(f"batches/{batch['id']}/confirm/"))
    Decision.objects.filter(item=papers[4]["id"]).update(how="automatic")
    collection.articles.filter(pmid="5").update(retracted=True)
    reply = client.get(BROWSE)
    sources = {
        int(row["entry"].citation["pmid"]): {
            label.name: source for source, labels in row["entry"].labels.items() for label in labels
        }
        for row in reply.context["rows"]
    }
    assert sources[5] == {"Prevention": "by a person"}
    assert sources[4] == {"Treatment": "by the model"}
    assert sources[3] == {"Diagnosis": "imported", "Mechanism": "by a person, in bulk"}
    for text in (reply.text, client.get(f"{BROWSE}{curated['item']}/").text):
        assert "Retracted" in text and "private remark" not in text and "manager" not in text


@pytest.mark.parametrize(
    ("query", "problem"),
    [
        ({"q": "remark[note]"}, "Notes cannot be searched"),
        ({"label": "Nothing"}, "is not a label"),
        ({"min_year": "soon"}, "valid integer"),
        ({"q": "\0"}, "Null characters"),
    ],
)
def test_a_faulty_search_is_explained(client, visitor, query, problem):
    assert problem in client.get(BROWSE, query).context["problem"]


def test_without_abstracts_nothing_gives_them_away(rf, collection, papers):
    audience = Audience(collection, abstracts=False, public=True, frame="base.html")

    def found(search):
        return len(summary.summarise(audience, Selection(search), "relevance").ids)

    assert [found(each) for each in ("masks", "ferrets", "ferrets[tiab]", "NOT ferrets")] == [1, 0, 0, 4]
    request = rf.get("/")
    request.user = AnonymousUser()
    for reply in (
        pages.show_articles(request, audience),
        pages.show_article(request, audience, papers[1]["id"]),
        feed_response(request, audience),
    ):
        assert "Masks in schools" in reply.text and "Ferrets" not in reply.text
    request = rf.get("/", {"q": "ferrets[ab]"})
    request.user = AnonymousUser()
    assert "Only titles and citations" in pages.show_articles(request, audience).text


def test_a_review_shows_only_included_papers(client, visitor, manager, review, copy):
    visitor.on(review)
    manager.on(review).imports(unlabelled(3))
    first, second, _ = manager.items()
    manager.decide(first, "include")
    manager.decide(second, "exclude")
    assert listed(client.get("/collections/review/browse/")) == [1]
    assert listed(client.get("/collections/review/browse/?label=exclude")) == []
    assert client.get(f"/collections/review/browse/{second['id']}/").status_code == 404
    assert visitor.on(copy).get("feed.atom").status_code == 400


def test_new_this_week_is_ranked_without_suggestions_for_a_reader(client, visitor, manager, collection):
    manager.post("sampling/", audit_share=0)

    def run(query, records):
        job = Job.objects.filter(pk=manager.imports(records)["id"])
        job.update(params=job.get().params | {"saved": {"pk": query}})
        return job

    manager.imports(unlabelled(1, 20))
    run(1, unlabelled(1, 10)).update(ended_at=timezone.now() - timedelta(days=8))
    run(1, unlabelled(5) + unlabelled(1, 10) + unlabelled(1, 20))
    run(1, unlabelled(1, 3))
    run(2, unlabelled(1, 2))
    assert ImportEvent.objects.filter(article__pmid="2").count() == 2
    items = {int(item["pmid"]): item for item in manager.items()}
    manager.decide(items[1], "Treatment")
    manager.decide(items[5], action="out-of-scope")
    label = collection.labels.get(name="Mechanism").pk
    Suggestion.objects.create(
        item_id=items[3]["id"],
        revision=1,
        as_of=1,
        quick_version=1,
        confidence=0.9,
        scores={},
        labels=[label],
    )
    reply = client.get(f"{BROWSE}new/")
    assert listed(reply) == [1, 2, 4, 3] and "Mechanism" not in reply.text
    client.force_login(manager.user)
    assert listed(client.get(f"{BROWSE}new/")) == [1, 3, 2, 4]


def as_visitor(rf, collection, **query):
    request = rf.get("/", query)
    request.user = AnonymousUser()
    audience = Audience(collection, abstracts=False, public=True, frame="base.html")
    return pages.show_articles(request, audience).text


def test_a_visitor_cannot_tell_whether_a_private_article_is_here(rf, collection, manager, papers):
    manager.imports([{"pmid": "77", "title": "A trial of 2019 patients", "label": "Treatment"}])
    for pmid in (5, 6):  # The first is not concluded, and the second is not here.
        assert "A trial of" in as_visitor(rf, collection, q=f"{pmid} OR 2019")
    assert "Remdesivir" in as_visitor(rf, collection, q="2 5")


def test_a_visitors_search_reads_every_article_only_a_few_times(rf, client, visitor, collection, papers):
    search = "masks OR a[au] OR b[ta] OR c[pt]"
    assert "in schools" in as_visitor(rf, collection, q=search)
    assert "at most 3" in as_visitor(rf, collection, q=f"{search} OR d[au]")
    assert listed(client.get(BROWSE, {"q": f"{search} OR d[au]"})) == [1, 2]


def test_a_retired_label_is_found_by_name(client, visitor, manager, papers):
    assert not client.get(BROWSE).context["can_find"]
    assert change(manager, "Diagnosis", retired=True).status_code == 200
    assert "Find a label" in client.get(BROWSE).text
    assert counts(client.get(BROWSE, {"find": "diag"}).context["level"]) == {"Diagnosis": 1}
    assert "Find a label" in client.get(BROWSE, {"q": "swabs"}).text  # It has no other label.


def test_a_very_deep_tree_is_shown(client, visitor, manager, papers):
    chain = "".join(f"Rank {rank + 1},Rank {rank}\n" for rank in range(150))
    import_vocabulary(manager, f"name,parents\nRank 0,\n{chain}Diagnosis,Rank 150\n")
    assert listed(client.get(BROWSE, {"label": "Diagnosis"})) == [3]


def test_the_trend_says_how_many_are_too_old_for_it(client, visitor, collection, papers):
    collection.articles.filter(pmid="1").update(year=1950)
    assert "1 is from before 2003." in client.get(BROWSE).text


@pytest.mark.parametrize("search", ["...", "NOT", "NOT masks[ti]", "2022:2020[dp]", '"', "(((", "β*", "中"])
def test_an_odd_search_is_answered(rf, visitor, collection, papers, search):
    assert "Order" in (page := as_visitor(rf, collection, q=search)) or "Nothing matches" in page
    assert visitor.get("feed.atom", q=search).status_code == 200
