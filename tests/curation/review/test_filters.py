import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from curation.library.models import Item
from curation.review.search import paging
from tests.articles import unlabelled
from tests.curation.suggesting import ordinary_items, suggest

PAGE = "/collections/covid/items/"
RECORDS = [
    {"pmid": "1", "title": "Vaccines", "abstract": "In <b>children</b>.", "year": 2019, "journal": "Nature"},
    {"pmid": "2", "title": "Masks", "abstract": "Worn.", "year": 2020, "label": "Prevention"},
    {"pmid": "3", "title": "<i>Zinc</i>", "abstract": "No use.", "year": 2021, "journal": "Nature Medicine"},
]


def found(person, **filters):
    return "".join(item["pmid"] for item in person.items(**filters))


def test_each_filter(manager, curator, collection):
    items = ordinary_items(manager, collection, RECORDS)
    job = manager.imports([{"pmid": "4", "title": "RETRACTED: Zinc", "label": "Treatment;Case Report"}])
    suggest(collection, "Treatment", {"1": 0.6, "2": 0.4, "3": 0.9})
    curator.decide(items["3"], "Treatment")
    cases = [
        ({"label": "prevention"}, "2"),
        ({"label": "Treatment"}, "34"),
        ({"state": "open"}, "1"),
        ({"decided_by": "imported"}, "24"),
        ({"username": "Curator"}, "3"),
        ({"username": "manager"}, ""),
        ({"suggested": "Treatment"}, "13"),
        ({"suggested": "Diagnosis"}, ""),
        ({"suggested": "Treatment", "min_confidence": 0.9}, "3"),
        ({"suggested": "Treatment", "min_confidence": 0, "max_confidence": 0.6}, "1"),
        ({"max_confidence": 0.7}, "1"),
        ({"min_confidence": 0.7}, "3"),
        ({"min_year": 2020}, "23"),
        ({"min_year": 2019, "max_year": 2019}, "1"),
        ({"journal": " nature "}, "1"),
        ({"job": job["id"]}, "4"),
        ({"flag": "retracted"}, "4"),
        ({"flag": "no_abstract"}, "4"),
        ({"flag": "deleted"}, ""),
        ({"q": "zinc", "label": "Treatment", "min_year": 2000, "username": "curator", "job": ""}, "3"),
    ]
    assert [(filters, found(curator, **filters)) for filters, _ in cases] == cases
    exported = b"".join(curator.get("export.jsonl", suggested="Treatment", max_year=2020).streaming_content)
    assert exported.count(b"\n") == 1


@pytest.mark.parametrize("filters", [{}, {"state": "open"}])
def test_a_search_that_stops_counting_still_pages_through_every_hit(
    manager, collection, monkeypatch, filters
):
    manager.imports(
        [{"pmid": str(n), "title": f"{'Zinc' if n % 7 < 2 else 'Iron'} {n}"} for n in range(1, 41)]
    )
    filters = {"q": "zinc", **filters}
    hits = [item.pk for item in paging.find_page(collection, filters, 50).items]
    assert len(hits) == 11
    monkeypatch.setitem(paging.MOST_COUNTED, connection.vendor, 4)
    monkeypatch.setattr(paging, "FIRST_WINDOW", 2)
    for place, pk in enumerate(hits):
        later = paging.find_page(collection, filters, 3, after=pk)
        assert ([item.pk for item in later.items], later.goes_on) == (hits[place + 1 :][:3], place < 7)
        earlier = paging.find_page(collection, filters, 3, before=pk)
        assert ([item.pk for item in earlier.items], earlier.goes_on) == (hits[:place][-3:], place > 3)
    reply = manager.get("items/", **filters).json()
    assert (reply["count"], reply["more_than_count"], len(reply["results"])) == (4, True, 11)
    reply = manager.get("items/", **filters, count_all=True).json()
    assert (reply["count"], "more_than_count" in reply) == (11, False)


def test_a_journal_with_accents_is_found_in_upper_or_lower_case(manager):
    journals = ["Revista Española de Cardiología", "Deutsches Ärzteblatt", "MÉDECINE"]
    manager.imports([record | {"journal": name} for record, name in zip(RECORDS, journals, strict=True)])
    for case in (str, str.upper, str.lower):
        assert [found(manager, journal=case(name)) for name in journals] == ["1", "2", "3"]


@pytest.mark.parametrize(
    ("filters", "field"),
    [
        ({"q": "masks OR co*"}, "q"),
        ({"q": '"vitamin d*"'}, "q"),
        ({"label": "Surgery"}, "label"),
        ({"suggested": "Surgery"}, "suggested"),
        ({"suggested": "Treatment", "min_confidence": 90}, "min_confidence"),
        ({"suggested": "Treatment", "min_confidence": "nan"}, "min_confidence"),
        ({"min_year": 2021, "max_year": 2020}, "min_year"),
        ({"state": "lost"}, "state"),
        ({"job": 10**30}, "job"),
    ],
)
def test_a_bad_filter_is_named_by_call_and_page(curator, client, filters, field):
    assert list(curator.get("items/", **filters).json()["problems"]) == [field]
    client.force_login(curator.user)
    page = client.get(PAGE, filters)
    assert list(page.context["form"].errors) == [field] and "rows" not in page.context


def test_no_filter_tells_of_an_audit_score_or_a_sealed_answer(manager, curator, peer, collection):
    items = ordinary_items(manager, collection, unlabelled(2))
    suggest(collection, "Treatment", {"1": 0.9})
    Item.objects.filter(pk=items["1"]["id"]).update(audit=True)  # As when the audit share has just risen.
    collection.overlap_share = 1
    collection.save(update_fields=["overlap_share"])
    peer.decide(items["2"], "Diagnosis")
    probes = [
        {"suggested": "Treatment"},
        {"min_confidence": 0},
        {"label": "Diagnosis"},
        {"username": "peer"},
        {"decided_by": "assisted"},
    ]
    assert [found(reader, **probe) for reader in (curator, manager) for probe in probes] == [""] * 10
    curator.decide(items["2"], "Diagnosis")
    assert found(curator, username="peer", label="Diagnosis") == "2"


def test_the_page_marks_matches_and_keeps_text_as_text(manager, client, collection):
    ordinary_items(manager, collection, RECORDS)
    collection.articles.filter(pmid="1").update(title="<script>Child</script>")
    client.force_login(manager.user)
    page = client.get(PAGE, {"q": 'child OR "<img>"', "state": "", "max_year": 2020}).text
    assert "&lt;script&gt;<mark>Child</mark>&lt;/script&gt;" in page and "<mark>children</mark>" in page
    assert "<img>" not in page and "1 found" in page
    assert "review/?queue=search&amp;q=child+OR+%22%3Cimg%3E%22&amp;max_year=2020" in page


@pytest.mark.slow
def test_pages_run_both_ways_in_a_fixed_number_of_queries(manager, client, collection):
    manager.imports(unlabelled(70))
    client.force_login(manager.user)
    address, seen, counts = "?q=NOT+zinc", [], set()
    for direction in ("next", "next", "prev", "prev"):
        with CaptureQueriesContext(connection) as queries:
            page = client.get(PAGE + address)
        assert not any("OFFSET" in query["sql"] for query in queries)
        counts.add(len(queries))
        seen.append((page.context["rows"][0]["pmid"], len(page.context["rows"]), page.context["count"]))
        address = re.search(rf'rel="{direction}" href="([^"]+)"', page.text)[1].replace("&amp;", "&")
    assert seen == [("1", 30, 70), ("31", 30, 70), ("61", 10, 70), ("31", 30, 70)]
    assert len(counts) == 1 and max(counts) < 20
    assert 'rel="prev"' not in client.get(PAGE + address).text
    assert client.get(PAGE, {"after": 10**17}).context["rows"][0]["pmid"] == "1"
    rest = manager.client.get(manager.get("items/", limit=69).json()["next"]).json()
    assert (rest["count"], [item["pmid"] for item in rest["results"]], rest["next"]) == (70, ["70"], None)
