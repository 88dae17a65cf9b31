"""When two records are the same article.

The same PMID is the same article, and so is the same DOI unless the PMIDs differ. A file's own id is
often just a row number, so it counts only together with the title. Failing all those, the whole text
must be the same, with no identifier that says otherwise.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from hashlib import blake2b
from operator import attrgetter

from django.db.models import Min

from curation.database.rows import among, fetch
from curation.library.models import Alias, Article, Collection, Item

KEYS = ("pmid", "doi_key", "local_key", "text_key")
MAX_NAMESAKES = 20  # Keeps matching linear when thousands of records share a text or a DOI.
SAME_TITLE_OVERLAP = 0.8  # Of the shorter title's words.


def hashed(*parts: str) -> int:
    return int.from_bytes(blake2b("\0".join(parts).encode(), digest_size=8).digest(), signed=True)


def set_keys(article: Article) -> None:
    article.doi_key = hashed(article.doi.casefold()) if article.doi else None
    heading = article.title or article.abstract
    article.local_key = hashed(article.local_id, heading) if article.local_id else None
    # A title alone, such as "Reply", is too weak a match.
    body = article.abstract or f"{article.journal} {article.year} {article.authors[:1]}"
    article.text_key = hashed(article.title, body)


def random_draw(article: Article) -> float:
    """Between 0 and 1. It depends on the article alone, so an audit item is one in every collection."""
    return hashed("draw", split_key(article)) % 2**53 / 2**53


def split_key(article: Article) -> str:
    return article.group or article.pmid or str(article.doi_key or article.text_key)


class KnownItems:
    """The stored items that a batch of incoming articles could be, and those added since."""

    def __init__(self, collection: Collection, incoming: Sequence[Article]) -> None:
        self._by_key: dict[tuple[str, object], list[tuple[Item, Article | Alias]]] = defaultdict(list)
        article_ids: set[int] = set()
        aliases: set[Alias] = set()
        all_have_pmids, has_merged = all(article.pmid for article in incoming), collection.aliases.exists()
        for key in KEYS:
            if not (values := set(map(attrgetter(key), incoming)) - {None}):
                continue
            having = {f"{key}__in": among(values)}
            found = collection.articles.filter(**having).values_list("pk", "pmid", key)
            namesakes: Counter[object] = Counter()
            for pk, pmid, value in sorted(found):
                # One with another PMID could never match, so it is not worth loading.
                if (key == "pmid" or not (pmid and all_have_pmids)) and namesakes[value] < MAX_NAMESAKES:
                    namesakes[value] += 1
                    article_ids.add(pk)
            aliases.update(collection.aliases.filter(**having).defer("record") if has_merged else ())
        items = first_items(collection, article_ids | {alias.article_id for alias in aliases})
        self.items = items
        for item in items.values():
            self.add(item)
        for alias in sorted(aliases, key=lambda alias: alias.pk):
            self.add(items[alias.article_id], alias)

    def add(self, item: Item, alias: Alias | None = None) -> None:
        known_as = alias or item.article
        for key in KEYS:
            if (value := getattr(known_as, key)) is not None:
                namesakes = self._by_key[key, value]
                if len(namesakes) < MAX_NAMESAKES:
                    namesakes.append((item, known_as))

    def find(self, article: Article) -> tuple[Item | None, bool]:
        """Also says whether it was found under an alias."""
        for key in KEYS:
            for item, known_as in self._by_key.get((key, getattr(article, key)), ()):
                is_alias = isinstance(known_as, Alias)
                if not _contradicts(known_as if is_alias else item.article, article, key):
                    return item, is_alias
        return None, False


def first_items(collection: Collection, article_ids: Iterable[int]) -> dict[int, Item]:
    """By article, the item that stands for it: in a compliance collection, its first sentence."""
    if not article_ids:
        return {}
    items = Item.objects.filter(article__in=article_ids)
    if collection.is_compliance:
        items = Item.objects.filter(pk__in=items.values("article").annotate(first=Min("pk")).values("first"))
    return {item.article_id: item for item in fetch(items.select_related("article").order_by("pk"))}


def _contradicts(ours: Article | Alias, theirs: Article, matched_by: str) -> bool:
    """Whether something stronger than what matched tells the two apart."""
    if matched_by == "doi_key" and _differ(ours.local_id, theirs.local_id) and _titles_unlike(ours, theirs):
        return True  # The abstracts of a conference supplement often share its DOI.
    return any(_differ(getattr(ours, key), getattr(theirs, key)) for key in KEYS[: KEYS.index(matched_by)])


def _differ(ours: object, theirs: object) -> bool:
    return bool(ours and theirs and ours != theirs)


def _titles_unlike(ours: Article | Alias, theirs: Article) -> bool:
    first, second = (set(re.findall(r"\w+", title.casefold())) for title in (ours.title, theirs.title))
    return len(first & second) < SAME_TITLE_OVERLAP * min(len(first), len(second))
