"""Full-text search of titles and abstracts: words, "phrases", AND, OR and NOT, or a PMID or DOI."""

import re

from django.db import connection
from django.db.models import Q, QuerySet
from django.db.models.expressions import RawSQL

from curation.library.identity import hashed
from curation.library.models import Collection, Item

MAX_QUERY_LENGTH = 300

# Both name what the search migration indexes. Only letters and digits ever reach either query language.
ARTICLES_WITH_PHRASE = {
    "sqlite": """SELECT rowid FROM library_search WHERE library_search MATCH '"' || %s || '"'""",
    "postgresql": "SELECT id FROM library_article WHERE search @@ phraseto_tsquery('litcurate', %s)",
}
TERM = re.compile(r'["“][^"”]*["”]|\S+')
WORD = re.compile(r"[^\W_]+")


def find_items(collection: Collection, *, q: str = "", state: str = "") -> QuerySet[Item]:
    items = collection.items.filter(state=state) if state else collection.items.all()
    if q:
        by_identifier = (
            collection.articles.filter(pmid=q)
            .values("pk")
            .union(collection.articles.filter(doi_key=hashed(q.casefold())).values("pk"))
        )
        identified = [row["pk"] for row in by_identifier]
        items = items.filter(Q(article__in=identified) if identified else _matching(collection, q))
    return items.order_by("pk")


def _matching(collection: Collection, query: str) -> Q:
    any_of, all_of, negated = Q(pk__in=[]), Q(), False
    for term in TERM.findall(query):
        if term == "OR":
            any_of, all_of = any_of | all_of, Q()
        elif term == "NOT":
            negated = True
        elif term != "AND" and (words := WORD.findall(term)):
            if collection.is_compliance:  # The index knows documents, not their sentences.
                found = Q(text__icontains=term.strip('"“”'))
            else:
                found = Q(article__in=RawSQL(ARTICLES_WITH_PHRASE[connection.vendor], [" ".join(words)]))
            all_of &= ~found if negated else found
            negated = False
    return any_of | all_of
