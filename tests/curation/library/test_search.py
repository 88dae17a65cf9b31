"""What a search finds. CI repeats these on PostgreSQL, which holds the two databases to the same hits."""

import os
from importlib import import_module
from itertools import islice

import pytest
from django.db import connection
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from benchmarks.support import corpora
from curation.library.models import Article
from curation.library.services import create_collection
from curation.library.storing import overwrite
from curation.review.search.filters import find_items
from curation.review.search.snippets import Matcher, excerpt
from curation.web.errors import Refused

RECORDS = [
    {
        "pmid": "1",
        "title": "Vaccines for COVID-19",
        "abstract": "A trial in children.",
        "doi": "10.1000/A(B)",
        "authors": ["Müller, Anna B."],
        "journal": "The New England Journal of Medicine",
        "year": 2020,
        "publication_types": ["Clinical Trial, Phase II"],
    },
    {
        "pmid": "2",
        "title": "Masks",
        "abstract": "Children in a trial of the masks, with IL-6 ≥1.5 µg/m².",
        "authors": ["Tester A", "Muller CD"],
        "journal": "Lancet (London, England)",
        "year": 2021,
        "keywords": ["Face coverings"],
    },
    {"pmid": "3", "title": "Guillain–Barré syndrome", "abstract": "After a vaccine: TNF-α, and AIDS."},
    {
        "pmid": "4",
        "title": "First aid and vaccination",
        "abstract": "Studies of TNF-alpha/IL-60 by Li et al.",
    },
]
EXPECTED = {
    "": "1234",
    "vaccine": "13",
    "VACCINES": "13",
    '"vaccine"': "3",
    "vaccin*": "134",
    "vac*": "134",
    "study": "4",
    "child": "12",
    '"aids"': "3",
    "ALS": "",
    "children AND trial": "12",
    "“trial in child”": "1",
    '"trial in chil*"': "1",
    '"trial in children': "1",
    '"of the"': "2",
    "the": "2",
    '"masks children"': "",  # From the title into the abstract.
    "masks OR syndrome": "23",
    "masks OR syndrome vaccine": "23",
    "(masks OR syndrome) vaccine": "3",
    "((masks OR syndrome": "23",
    "vaccine NOT children": "3",
    "NOT vaccine": "24",
    "masks OR NOT trial": "234",
    "NOT (vaccine OR masks)": "4",
    "OR masks AND": "2",
    "covid-19": "1",
    '"COVID 19"': "1",
    "IL-6": "2",
    "IL‐6*": "24",
    "TNF-α": "34",
    "tnf-alpha": "34",
    "Α": "3",
    "guillain-barre": "3",
    "BARRE\u0301": "3",
    "1.5": "2",
    "μg/m": "2",
    "60": "4",
    "2": "2",
    "PMID: 3": "3",
    "10.1000/a(b)": "1",
    "https://doi.org/10.1000/A(B)": "1",
    "*": "",
    "vaccin* -child": "34",
    'vaccin* -"first aid" -(syndrome)': "1",
    "IL -6": "2",
    "vaccin* –child": "34",
    "trial -2020[dp] -32109013": "2",
    "trial -10.1000/a(b)[doi]": "2",
    "vaccine[ti": "1",
    '"COVID-19/prevention and control"[Mesh]': "1",
    '"Syndrome, Guillain-Barre"[mh]': "3",
    "https://pubmed.ncbi.nlm.nih.gov/?term=vaccin*+NOT+covid%5Bti%5D&sort=date": "34",
    "masks | syndrome": "23",
    "mask[tiab]": "2",
    "vaccine[Title]": "1",
    "vaccine [ab]": "3",
    '"first aid"[ti] OR children[ti]': "4",
    "(masks OR trial)[ti]": "2",
    "trial NOT covid vaccine[ti]": "2",
    "vaccin*[ti] -aid[ti]": "1",
    "[Masks]": "2",
    '"trial -in [la] children"': "",
    '"trial -in children"': "1",
    "Muller[au]": "12",
    "Müller AB[au] AND trial": "1",
    "Anna Muller[Author]": "1",
    "muller c[au]": "2",
    "muller[1au]": "1",
    "N Engl J Med[ta]": "1",
    '"The Lancet"[Journal]': "2",
    "2020[dp]": "1",
    "trial NOT 2020[dp]": "2",
    "vaccine OR NOT 2019:2021[dp]": "134",
    '("2021/01/01"[Date - Publication] : "3000"[Date - Publication])': "2",
    "clinical trial[pt]": "1",
    "face covering[ot]": "2",
    "vaccines[MeSH Terms] OR face coverings[mh:noexp]": "123",
    "1 3": "13",
    "PMID: 1, PMID: 4; 99": "14",
    "1 OR 10.1000/a(b) OR 2": "12",
    "1[pmid] 2[uid] NOT masks": "1",
    "trial NOT 10.1000/a(b)[doi]": "2",
    "https://pubmed.ncbi.nlm.nih.gov/3/?from=x www.ncbi.nlm.nih.gov/pubmed/4": "34",
    "masks OR https://doi.org/10.1000/A%28B%29": "12",
}
seeded = settings(derandomize=True, max_examples=150, deadline=None, suppress_health_check=list(HealthCheck))


def pmids(collection, query):
    return "".join(find_items(collection, q=query).values_list("article__pmid", flat=True))


@pytest.mark.slow
def test_search(manager, collection):
    manager.imports(RECORDS)
    assert {query: pmids(collection, query) for query in EXPECTED} == EXPECTED
    assert {q: "".join(item["pmid"] for item in manager.items(q=q)) for q in EXPECTED} == EXPECTED


@pytest.mark.parametrize(
    "query", ["english [la]", "mask[tibab]", '"hip pain"[tiab:~2]', "2020/03[dp]", "recent[dp]"]
)
def test_what_is_not_stored_is_refused_and_not_searched_for_as_words(manager, query):
    assert manager.get("items/", q=query).status_code == 400


def test_a_word_inside_chinese_text_is_found_and_marked(manager, collection):
    abstract = "儿童接种COVID-19疫苗后，佩戴口罩。" + "结果良好。" * 40
    manager.imports(
        [{"pmid": "1", "title": "新冠研究", "abstract": abstract}, {"pmid": "2", "title": "苗疫 백신을"}]
    )
    expected = {
        "疫苗": "1",
        "苗": "12",
        "口罩 covid-19": "1",
        "研究[ti]": "1",
        "口罩[ti]": "",
        "罩口": "",
        "백신": "2",
    }
    assert {query: pmids(collection, query) for query in expected} == expected
    assert [abstract[start:end] for start, end in Matcher("口罩 covid").spans(abstract)] == ["COVID", "口罩"]
    overwrite(collection.items.get(article__pmid="1"), {"abstract": "没有结果。"})
    assert [pmids(collection, query) for query in ("疫苗", "结果", "新冠")] == ["", "1", "1"]


def test_the_upgrade_indexes_stored_chinese_text_again(manager, collection):
    upgrade = import_module("curation.library.migrations.0004_search_by_character")
    manager.imports([{"pmid": "1", "title": "新冠疫苗", "abstract": "Masks"}])
    as_released = {
        "sqlite": [
            upgrade.entries("article", upgrade.STORED, remove=True),
            upgrade.sqlite_rows(upgrade.texts("article"), upgrade.STORED),
        ],
        "postgresql": [
            "DROP FUNCTION litcurate_spaced CASCADE",
            "UPDATE library_search SET words = to_tsvector('simple', '新冠疫苗 masks')",
        ],
    }
    with connection.cursor() as cursor:
        for statement in as_released[connection.vendor]:
            cursor.execute(statement)
        assert [pmids(collection, query) for query in ("疫苗", "masks")] == ["", "1"]
        for statement in upgrade.STATEMENTS[connection.vendor]:
            cursor.execute(statement)
    assert [pmids(collection, query) for query in ("疫苗", "masks")] == ["1", "1"]


def test_each_collection_has_its_own_hits(admin, collection):
    other = create_collection(slug="other", name="Other", scheme="litcovid")
    admin.imports(RECORDS[:1])
    admin.on(other).imports(RECORDS)
    assert [pmids(collection, query) for query in ("vaccine", "NOT vaccine")] == ["1", ""]
    assert pmids(other, "vaccine") == "13"


def test_the_index_follows_changes_and_keeps_nothing_deleted(manager, collection):
    manager.imports(RECORDS)
    overwrite(collection.items.get(article__pmid="1"), {"title": "Boosters"})
    assert [pmids(collection, query) for query in ("booster", "vaccine", "trial")] == ["1", "3", "12"]
    Article.objects.all().delete()
    everything = " WHERE library_search MATCH 'a* OR b* OR v*'" if connection.vendor == "sqlite" else ""
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT count(*) FROM library_search{everything}")
        assert cursor.fetchone() == (0,)


def test_sentences_are_searched_one_by_one(admin, copy):
    admin.finish(admin.on(copy).post("documents/", text="It cures gout. Cured meats are safe. It is safe."))
    found = {
        q: [item["text"][:5] for item in admin.items(q=q)] for q in ("cure", "safe NOT meat", "gout safe")
    }
    assert found == {"cure": ["It cu"], "safe NOT meat": ["It is"], "gout safe": []}


@pytest.mark.slow
def test_operators_follow_boolean_logic(manager, collection):
    words = ["red", "green", "blue"]
    having = {
        word: {str(number) for number in range(1, 9) if number >> bit & 1} for bit, word in enumerate(words)
    }
    titles = {pmid: " ".join(word for word in words if pmid in having[word]) for pmid in "12345678"}
    records = [{"pmid": pmid, "title": f"Colours {title}"} for pmid, title in titles.items()]
    records[-1]["abstract"] = " ".join(words)  # Its title has none of them.
    manager.imports(records)
    terms = [(word, found | {"8"}) for word, found in having.items()]
    terms += [(f'"{word}"[ti]', found) for word, found in having.items()]

    def combine(parts):
        return st.one_of(
            parts.map(lambda a: (f"NOT {a[0]}", set(titles) - a[1])),
            st.builds(lambda a, b: (f"({a[0]} {b[0]})", a[1] & b[1]), parts, parts),
            st.builds(lambda a, b: (f"({a[0]} OR {b[0]})", a[1] | b[1]), parts, parts),
        )

    @seeded
    @given(st.recursive(st.sampled_from(terms), combine, max_leaves=8))
    def check(case):
        assert set(pmids(collection, case[0])) == case[1]

    check()


@pytest.mark.slow
def test_any_typed_string_is_safe(manager, collection):
    manager.imports(RECORDS)
    tags = ["[ti]", "[au]", "[ta]", "[mh]", "[pmid]", "[doi]", "10.1/"]
    syntax = st.sampled_from(
        [*"\"'()*:^-+%\\&|!<>{}[]é\u0301İß口", " OR ", " NOT ", " AND ", "NEAR", "masks", " ", *tags]
    )

    @seeded
    @given(
        st.lists(syntax | st.characters(exclude_categories=["Cs"], min_codepoint=1), max_size=16).map("".join)
    )
    def check(query):
        try:
            assert set(pmids(collection, query)) <= set("1234")
        except Refused as refusal:
            assert "before a *" in str(refusal) or "cannot be searched here" in str(refusal)
            return
        title = RECORDS[2]["title"]
        assert "".join(piece["text"] for piece in excerpt(title, Matcher(query).spans(title))) == title

    check()
    deepest = "".join(f"NOT y OR x{level} NOT z NOT (" for level in range(10)) + "masks"
    widest = " OR ".join(f"a{number}" for number in range(120)) + " OR masks"
    assert (pmids(collection, deepest), pmids(collection, widest)) == ("1234", "2")
    assert pmids(collection, "é" * 1000) == pmids(collection, "a-" * 500) == ""
    with pytest.raises(Refused, match="levels of brackets"):
        pmids(collection, "(" * 1000)
    assert (
        manager.get("items/", q="a\0").status_code == manager.get("items/", q="a" * 1001).status_code == 400
    )


@pytest.mark.skipif("LITCURATE_TEST_DATA" not in os.environ, reason="LITCURATE_TEST_DATA is not set.")
@pytest.mark.slow
def test_the_index_and_the_highlights_agree_on_real_abstracts(manager, collection):
    rows = corpora.table("litcovid", "train")
    unusual = islice((row for row in rows if not (row["title"] + row["abstract"]).isascii()), 150)
    manager.imports(
        [{name: row[name] for name in ("pmid", "title", "abstract")} for row in [*rows[:150], *unusual]]
    )
    texts = list(collection.articles.values_list("pmid", "title", "abstract"))
    queries = ["COVID-19", "SARS-CoV-2", "IL-6", "2019-nCoV", "therapies", "virus", "95%", "0.05", '"of the"']
    for query in [*queries, "infect*", '"intensive care unit"', "patient's", "a", "and/or"]:
        matcher = Matcher(query)
        marked = {pmid for pmid, *fields in texts if any(map(matcher.spans, fields))}
        assert set(find_items(collection, q=query).values_list("article__pmid", flat=True)) == marked != set()


def test_an_excerpt_marks_what_was_wanted():
    text = "Filler words. " * 30 + "The Vaccines of Barré, not masks. " + "More filler. " * 30
    spans = Matcher('vaccine "of barre" NOT masks').spans(text)
    pieces = excerpt(text, spans)
    assert [piece["text"] for piece in pieces if piece["marked"]] == ["Vaccines", "of Barré"]
    shown = "".join(piece["text"] for piece in pieces)
    assert shown[:2] + shown[-2:] == "…  …" and f" {shown[2:-2]} " in text
