import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

RECORDS = [
    {"pmid": "1", "title": "Vaccines for COVID-19", "abstract": "A trial in children.", "doi": "10.1000/AB"},
    {"pmid": "2", "title": "Masks", "abstract": "Children in a trial of the masks.", "label": "Prevention"},
    {"pmid": "3", "title": "Guillain-Barré syndrome", "abstract": "After a vaccine."},
]


@pytest.mark.parametrize(
    ("query", "pmids"),
    [
        ("", "123"),
        ("vaccine", "13"),
        ("children AND trial", "12"),
        ('"trial in children"', "1"),
        ("masks OR syndrome", "23"),
        ("vaccine NOT children", "3"),
        ("NOT vaccine", "2"),
        ("covid-19", "1"),
        ("barré", "3"),
        ("2", "2"),
        ("10.1000/ab", "1"),
        ("*", ""),
    ],
)
def test_search(manager, query, pmids):
    manager.imports(RECORDS)
    assert "".join(item["pmid"] for item in manager.items(q=query)) == pmids


def test_paging_and_state(manager):
    manager.imports(RECORDS)
    page = manager.client.get(manager.get("items/", state="open", limit=1).json()["next"]).json()
    assert (page["count"], [item["pmid"] for item in page["results"]], page["next"]) == (2, ["3"], None)


def test_filters(manager):
    manager.imports(RECORDS)
    job = manager.imports([{"pmid": "4", "title": "RETRACTED: Zinc", "label": "Treatment;Case Report"}])
    filters = [
        {"label": "prevention"},
        {"label": "Case Report"},
        {"decided_by": "imported"},
        {"job": job["id"]},
    ]
    filters += [{"flag": "retracted"}, {"flag": "no_abstract"}, {"flag": "deleted"}]
    found = ["".join(item["pmid"] for item in manager.items(**wanted)) for wanted in filters]
    assert found == ["2", "4", "24", "4", "4", "4", ""]
    assert list(manager.get("items/", label="Surgery").json()["problems"]) == ["label"]


@settings(derandomize=True, max_examples=60, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    st.lists(st.sampled_from([*"\"'()*:^-%\\ é\0", " OR ", " NOT ", "NEAR", "x"]), max_size=12).map("".join)
)
def test_any_typed_string_is_safe(curator, query):
    assert curator.get("items/", q=query).status_code == (400 if "\0" in query else 200)
