"""Full-text search of titles and abstracts: words, "phrases", AND, OR and NOT, or a PMID or DOI."""

import re

from django.db import connection
from django.db.models import Q, QuerySet, TextChoices, TextField, Value
from django.db.models.expressions import RawSQL
from django.db.models.functions import Cast, Replace

from curation.library.identity import hashed
from curation.library.models import Collection, Item
from curation.library.services import LabelIndex

MAX_QUERY_LENGTH = 300

# Both name what the search migration indexes. Only letters and digits ever reach either query language.
ARTICLES_WITH_PHRASE = {
    "sqlite": """SELECT rowid FROM library_search WHERE library_search MATCH '"' || %s || '"'""",
    "postgresql": "SELECT id FROM library_article WHERE search @@ phraseto_tsquery('litcurate', %s)",
}
TERM = re.compile(r'["“][^"”]*["”]|\S+')
WORD = re.compile(r"[^\W_]+")
# "[1, 2]" as " 1, 2,", because Django cannot look inside a JSON list on SQLite.
LABELS_AS_TEXT = Replace(
    Replace(Cast("labels", TextField()), Value("["), Value(" "), output_field=TextField()),
    Value("]"),
    Value(","),
    output_field=TextField(),
)


class Flag(TextChoices):
    RETRACTED = "retracted", "Retracted"
    DELETED = "deleted", "Deleted from PubMed"
    TEXT_CHANGED = "text_changed", "Text changed"
    NO_ABSTRACT = "no_abstract", "No abstract"


def find_items(
    collection: Collection,
    *,
    q: str = "",
    state: str = "",
    label: str = "",
    decided_by: str = "",
    flag: str = "",
    job: int | None = None,
) -> QuerySet[Item]:
    exact = {"state": state, "decided_by": decided_by}
    items = collection.items.filter(**{field: value for field, value in exact.items() if value})
    if q:
        identified = _identified(collection, q)
        items = items.filter(Q(article__in=identified) if identified else _matching(collection, q))
    if label:
        items = items.alias(listed=LABELS_AS_TEXT).filter(
            listed__contains=f" {LabelIndex(collection).ids([label], field='label')[0]},"
        )
    if flag:
        items = items.filter(
            Q(article__abstract="") if flag == Flag.NO_ABSTRACT else Q((f"article__{flag}", True))
        )
    if job:
        items = items.filter(article__in=collection.articles.filter(arrivals__job=job))
    return items.order_by("pk")


def _identified(collection: Collection, query: str) -> list[int]:
    lookups = [
        rows.filter(key).values_list(column, flat=True)
        for rows, column in ((collection.articles, "pk"), (collection.aliases, "article"))
        for key in (Q(pmid=query), Q(doi_key=hashed(query.casefold())))
    ]
    return list(lookups[0].union(*lookups[1:]))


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
